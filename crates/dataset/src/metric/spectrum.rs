//! Eigenvectors and eigenvalues.

use knn::matrix::{from_eigenpairs, product};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

/// The positive part of a symmetric matrix, scaled so that its eigenvalues average 1.
pub struct Spectrum {
    pub values: DVector<f64>,
    pub vectors: DMatrix<f64>,
}

impl Spectrum {
    /// `None` if no eigenvalue is positive.
    pub fn of(matrix: DMatrix<f64>) -> Option<Self> {
        let n = matrix.nrows();
        let largest = Some(matrix.amax()).filter(|size| size.is_normal())?;
        let eigen = (matrix / largest).try_symmetric_eigen(f64::EPSILON, 100 * n)?;
        let positive = eigen.eigenvalues.map(|value| value.max(0.0));
        let values = &positive / positive.mean();
        positive.mean().is_normal().then_some(Self { values, vectors: eigen.eigenvectors })
    }

    /// The matrix with the same eigenvectors, and a function of each eigenvalue.
    pub fn map(&self, function: impl Fn(f64) -> f64) -> DMatrix<f64> {
        from_eigenpairs(&self.vectors, self.values.map(function).as_slice())
    }
}

/// `count` orthonormal vectors that nearly span the leading eigenvectors of Σ v vᵀ over the columns v.
///
/// It is subspace iteration from a random start (Halko, Martinsson and Tropp 2011).
pub fn leading_vectors(columns: &DMatrix<f64>, count: usize) -> DMatrix<f64> {
    let mut random = common::stream(0, &[]);
    let mut basis = DMatrix::from_fn(columns.nrows(), count, |_, _| random.random_range(-1.0..1.0));
    let transposed = columns.transpose();
    for _ in 0..2 {
        basis = product(columns, &product(&transposed, &basis));
    }
    basis.qr().q()
}
