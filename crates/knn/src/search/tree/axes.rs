//! Principal axes. A Euclidean distance is the same along any axes, but the tree's boxes are not:
//! where columns are correlated, they fit the points far better along these.

use crate::Metric;
use crate::matrix::product;
use nalgebra::DMatrix;

/// With fewer points than this, a tree is too shallow to gain.
const FEWEST: usize = 512;
/// The most points whose covariance is taken. Axes need only be roughly right.
const MOST_SAMPLED: usize = 1024;
/// Turning must raise the sum of the squared variances by this share, beyond what luck would.
const LEAST_GAIN: f64 = 0.25;

/// The metric's matrix A, followed by a turn to the principal axes, where that is worth its cost.
pub fn turned_matrix(metric: &Metric, points: &[f64]) -> Option<DMatrix<f64>> {
    let n = metric.dimension();
    let count = points.len() / n;
    // The eigenvectors take about as long as n³/500 queries.
    if metric.p() != 2.0 || n < 4 || count < FEWEST.max(n.saturating_pow(3) / 25) {
        return None;
    }
    let size = (count / 8).min(MOST_SAMPLED);
    let mut sample = DMatrix::from_fn(n, size, |axis, j| points[count / size * j * n + axis]);
    let mean = sample.column_mean();
    sample.column_iter_mut().for_each(|mut point| point -= &mean);
    let images = product(metric.matrix(), &(&sample / sample.amax()));
    let scatter = product(&images, &images.transpose());

    let (before, after) = (scatter.diagonal().norm_squared(), scatter.norm_squared());
    let luck = scatter.trace().powi(2) / size as f64;
    let pays = after.is_normal() && after - before - luck > LEAST_GAIN * before;
    let axes = pays.then(|| scatter.try_symmetric_eigen(f64::EPSILON, 100 * n))??.eigenvectors;
    // The sketches' error bound needs orthonormal axes. Underflow in the solver can spoil them.
    let errors = axes.tr_mul(&axes) - DMatrix::identity(n, n);
    let is_turn = errors.iter().all(|error| error.abs() <= 8.0 * n as f64 * f64::EPSILON);
    is_turn.then(|| product(&axes.transpose(), metric.matrix()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, uniforms};

    #[test]
    fn only_correlated_points_are_turned_and_no_length_changes() {
        let metric = Metric::unweighted(6, 2.0).unwrap();
        let mut points = uniforms(&mut seeded(1), 6000);
        assert_eq!(turned_matrix(&metric, &points), None);
        points
            .chunks_mut(6)
            .for_each(|point| (1..6).for_each(|axis| point[axis] += point[axis - 1]));
        let turn = turned_matrix(&metric, &points).unwrap();
        assert!((turn.tr_mul(&turn) - DMatrix::identity(6, 6)).amax() < 1e-14);
        assert_eq!(turned_matrix(&Metric::unweighted(6, 3.0).unwrap(), &points), None);
    }

    #[test]
    fn columns_of_very_different_sizes_never_give_a_distorting_turn() {
        let metric = Metric::unweighted(8, 2.0).unwrap();
        for seed in 0..200 {
            let mut points = uniforms(&mut seeded(seed), 8 * FEWEST);
            for point in points.chunks_mut(8) {
                (1..8).for_each(|axis| point[axis] += point[axis - 1]);
                point[4..].iter_mut().for_each(|x| *x *= 1e-76 * 0.1f64.powi(seed as i32 % 8));
            }
            if let Some(turn) = turned_matrix(&metric, &points) {
                let errors = turn.tr_mul(&turn) - DMatrix::identity(8, 8);
                assert!(errors.iter().all(|error| error.abs() < 1e-13), "seed {seed}");
            }
        }
    }
}
