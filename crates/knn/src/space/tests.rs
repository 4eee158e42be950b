use super::*;
use crate::testing::{EXPONENTS, random_matrix, rows, seeded, uniforms};
use nalgebra::DMatrix;

/// The norm of every shift of `offset` that can be as short as `reach`.
fn shifted_norms(metric: &Metric, periods: &[f64], offset: &[f64], reach: f64) -> Vec<f64> {
    let mut shifts = vec![vec![]];
    for (i, (x, period)) in offset.iter().zip(periods).enumerate() {
        let span = reach * metric.inverse().row(i).abs().sum();
        let steps = ((-span - x) / period).floor() as i32..=((span - x) / period).ceil() as i32;
        let extend = |start: &Vec<f64>, z| [start, &[x + f64::from(z) * period][..]].concat();
        shifts = steps.flat_map(|z| shifts.iter().map(move |start| extend(start, z))).collect();
    }
    shifts.iter().map(|shift| metric.norm(shift)).collect()
}

fn assert_least(found: f64, norms: impl Iterator<Item = f64>) {
    let least = norms.fold(f64::INFINITY, f64::min);
    assert!((found - least).abs() <= 1e-11 * least, "{found} is not {least}");
}

#[test]
fn torus_distances_are_least_over_all_shifts() {
    let mut random = seeded(2);
    for p in EXPONENTS {
        for (n, shear) in [(1, 0.5), (2, 0.0), (2, 0.5), (2, 9.0), (3, 0.4), (3, 2.0), (4, 0.5)] {
            let metric = Metric::new(p, &random_matrix(&mut random, n, shear)).unwrap();
            let periods: Vec<f64> = uniforms(&mut random, n).iter().map(|u| 0.5 + u).collect();
            let space = Space::new(metric.clone(), Some(&periods)).unwrap();
            let origin = vec![0.0; n];
            let width = 2.0 * space.injectivity_radius();
            let shifts = shifted_norms(&metric, &periods, &origin, width);
            assert_least(width, shifts.into_iter().filter(|norm| *norm > 0.0));
            for _ in 0..12 {
                let x: Vec<f64> = uniforms(&mut random, n).iter().map(|u| 9.0 * u - 4.0).collect();
                let distance = space.distance(&x, &origin);
                assert_least(distance, shifted_norms(&metric, &periods, &x, distance).into_iter());
                assert_eq!(distance, space.distance(&origin, &x));
            }
        }
    }
}

#[test]
fn so_they_are_where_shifts_crowd_along_a_line() {
    // The shortest shift is forty times shorter than any across it.
    for p in [1.0, 3.0, f64::INFINITY] {
        let metric = Metric::new(p, &rows([[60.0, 78.001], [0.02, 0.04]])).unwrap();
        let space = Space::new(metric.clone(), Some(&[1.0; 2])).unwrap();
        for x in [[0.045, 0.0], [0.31, 0.57], [-0.2, 0.04]] {
            let distance = space.distance(&x, &[0.0; 2]);
            assert_least(distance, shifted_norms(&metric, &[1.0; 2], &x, distance).into_iter());
        }
    }
}

#[test]
fn a_whole_number_shear_gives_the_plain_torus() {
    let mut random = seeded(3);
    for (n, p) in [(2, 1.0), (8, 1.5), (8, f64::INFINITY), (32, 2.0)] {
        let shear =
            DMatrix::from_fn(n, n, |i, j| f64::from(i <= j) * (1 + 5 * (j.max(i) - i)) as f64);
        let shear = shear.map(|entry| entry.min(if n > 8 { 1.0 } else { 11.0 }));
        let torus = |metric| Space::new(metric, Some(&vec![1.0; n])).unwrap();
        let sheared = torus(Metric::new(p, &shear).unwrap());
        let plain = torus(Metric::unweighted(n, p).unwrap());
        let x = uniforms(&mut random, n);
        let origin = vec![0.0; n];
        let image = &shear * nalgebra::DVector::from_column_slice(&x);
        let expected = plain.distance(image.as_slice(), &origin);
        assert!((sheared.distance(&x, &origin) - expected).abs() < 1e-9);
        assert!((sheared.injectivity_radius() - 0.5).abs() < 1e-9);
    }
}

#[test]
fn far_coordinates_wrap_exactly() {
    let space = Space::new(Metric::unweighted(1, 2.0).unwrap(), Some(&[1.0])).unwrap();
    assert_eq!(space.distance(&[1e300], &[-0.75]), 0.25);
}

#[test]
fn hopeless_tori_are_refused() {
    let torus = |p, matrix: &DMatrix<f64>| {
        Space::new(Metric::new(p, matrix).unwrap(), Some(&vec![1.0; matrix.nrows()])).map(|_| ())
    };
    assert_eq!(torus(2.0, &rows([[1.0, 1e30], [0.0, 1.0]])), Err(MetricError::TooCostly(2)));
    let dense = random_matrix(&mut seeded(4), 32, 0.3);
    assert_eq!(torus(1.0, &dense), Err(MetricError::TooCostly(32)));
    let mut sparse = DMatrix::identity(32, 32);
    sparse[(3, 20)] = 0.7;
    assert_eq!(torus(1.0, &sparse), Ok(()));
    let flat = Metric::unweighted(2, 2.0).unwrap();
    assert_eq!(Space::new(flat, Some(&[1.0, 0.0])).unwrap_err(), MetricError::Periods(2));
}
