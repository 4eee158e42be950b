//! What an ill-conditioned matrix of weights costs in accuracy.

use knn::Metric;
use knn::matrix::product;
use nalgebra::DMatrix;

/// A bound on what rounding does to tr(H B Bᵀ), where B = A⁻¹. It does not depend on the units.
pub(super) fn trace_rounding(h: &DMatrix<f64>, metric: &Metric) -> f64 {
    let (a, b, n) = (metric.matrix(), metric.inverse(), metric.dimension());
    let rounding = n as f64 * f64::EPSILON;
    // B is the inverse of (I + residual) A, so it is off by B · residual, and det A by its trace.
    let residual =
        (product(a, b) - DMatrix::identity(n, n)).abs() + product(&a.abs(), &b.abs()) * rounding;
    let image = product(h, b);
    let of_inverse = 2.0 * image.abs().dot(&product(&b.abs(), &residual));
    let of_determinant = 2.0 * residual.trace() / n as f64 * image.dot(b).abs();
    of_inverse + of_determinant + rounding * product(&h.abs(), &b.abs()).dot(&b.abs())
}
