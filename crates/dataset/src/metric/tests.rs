use crate::testing::grid;
use crate::{Dataset, LearnedMetric, learn_metric};
use common::Unobserved;
use knn::matrix::product;
use nalgebra::DMatrix;
use sim::{Fourier, FourierClass, Problem, Wave};

/// Two classes with opposite waves, so f is uniform and H ∝ Σ amplitude² · frequency frequencyᵀ.
fn opposite_waves() -> (Fourier, DMatrix<f64>) {
    let class = |sign: f64| {
        let wave = |frequency: [_; 2], amplitude: f64| Wave {
            frequency: frequency.to_vec(),
            amplitude: sign * amplitude,
            phase: 0.0,
        };
        FourierClass { prior: 0.5, waves: vec![wave([2, 1], 0.5), wave([0, 1], 0.4)] }
    };
    let h = DMatrix::from_row_slice(2, 2, &[1.0, 0.5, 0.5, 0.41]);
    (Fourier::new(2, &[class(1.0), class(-1.0)]).unwrap(), h)
}

/// c2 ∝ tr(H (AᵀA)⁻¹), as a multiple of its least value.
fn excess_ratio(h: &DMatrix<f64>, matrix: &DMatrix<f64>) -> f64 {
    let inverse = matrix.tr_mul(matrix).try_inverse().unwrap();
    product(h, &inverse).trace() / (2.0 * h.determinant().sqrt())
}

#[test]
fn the_matrix_approaches_the_best_one() {
    let (problem, h) = opposite_waves();
    let sample = problem.sample(12_000, &mut common::stream(1, &[]));
    let data = Dataset::new(2, &sample.points, &sample.labels).unwrap();
    let learned = learn_metric(&data, &Unobserved).unwrap();
    assert!((learned.matrix.determinant() - 1.0).abs() < 1e-9);
    assert!(excess_ratio(&h, &DMatrix::identity(2, 2)) > 1.7);
    assert!(excess_ratio(&h, &learned.matrix) < 1.05);
    assert!((&learned.h / learned.h.trace() - &h / h.trace()).amax() < 0.08);
}

#[test]
fn it_finds_the_columns_that_matter_whatever_their_units() {
    let noise = grid(300, 8, 1000, 2, 1);
    let side = |x: &[f64]| usize::from(x[2] > x[5]);
    let labels: Vec<usize> = noise.points().as_slice().chunks(8).map(side).collect();
    let mut points = noise.points().to_vec();
    points.chunks_mut(8).for_each(|x| (x[0], x[2], x[7]) = (7.0, 1.7e12 + x[2], 1e9 * x[7]));
    let data = Dataset::new(8, &points, &labels).unwrap();
    let LearnedMetric { importance, directions, .. } = learn_metric(&data, &Unobserved).unwrap();
    assert!(importance[2] + importance[5] > 0.9 && importance[0] == 0.0, "{importance:?}");
    assert!(directions[0].loadings[2] * directions[0].loadings[5] < -0.45);
}

#[test]
fn degenerate_tables_get_a_usable_matrix() {
    let twice: Vec<f64> =
        grid(40, 1, 100, 2, 1).points().as_slice().iter().flat_map(|x| [*x, 2.0 * x]).collect();
    let lone: Vec<usize> = (0..40).map(|row| usize::from(row == 0)).collect();
    let tables = [
        Dataset::new(2, &twice, &lone).unwrap(),
        grid(6, 40, 100, 2, 2),
        grid(2, 1, 100, 2, 3),
        grid(300, 3, 1, 2, 4),
        grid(300, 2, 2, 3, 5),
        grid(30, 3, 100, 1, 6),
    ];
    for data in tables {
        let learned = learn_metric(&data, &Unobserved).unwrap();
        assert!((learned.matrix.determinant() - 1.0).abs() < 1e-6);
        assert!(learned.h.iter().chain(&learned.importance).all(|value| value.is_finite()));
    }
}

#[test]
fn a_wide_table_is_learned_within_its_leading_directions() {
    let noise = grid(600, 100, 1000, 2, 1);
    let side = |x: &[f64]| usize::from(x[..20].iter().sum::<f64>() > x[20..40].iter().sum());
    let labels: Vec<usize> = noise.points().as_slice().chunks(100).map(side).collect();
    let data = Dataset::new(100, noise.points().as_slice(), &labels).unwrap();
    let learned = learn_metric(&data, &Unobserved).unwrap();
    assert!((learned.matrix.determinant() - 1.0).abs() < 1e-6);
    let loadings = &learned.directions[0].loadings;
    let along = loadings[..20].iter().sum::<f64>() - loadings[20..40].iter().sum::<f64>();
    assert!(along.abs() > 0.7 * 40f64.sqrt(), "{along}");
}
