//! Coordinates for the symmetric weight matrices.

use knn::matrix::map_eigenvalues;
use nalgebra::DMatrix;

/// The symmetric A with determinant 1 whose logarithm has these coordinates: first those in an
/// orthogonal basis of diagonals with zero trace, then the entries above the diagonal.
pub fn from_logarithm(n: usize, coordinates: &[f64]) -> DMatrix<f64> {
    let mut logarithm = DMatrix::zeros(n, n);
    for (last, coordinate) in (1..n).zip(coordinates) {
        let unit = coordinate * (2.0 / (last * (last + 1)) as f64).sqrt();
        (0..last).for_each(|i| logarithm[(i, i)] += unit);
        logarithm[(last, last)] -= unit * last as f64;
    }
    let above = (0..n).flat_map(|j| (0..j).map(move |i| (i, j)));
    for ((i, j), &coordinate) in above.zip(&coordinates[n - 1..]) {
        logarithm[(i, j)] = coordinate;
        logarithm[(j, i)] = coordinate;
    }
    map_eigenvalues(logarithm, libm::exp)
}

/// The inverse of [`from_logarithm`].
pub fn logarithm(matrix: &DMatrix<f64>) -> Vec<f64> {
    let n = matrix.nrows();
    let logarithm = map_eigenvalues(matrix.clone(), libm::log);
    let diagonal = |last: usize| {
        let sum: f64 = (0..last).map(|i| logarithm[(i, i)] - logarithm[(last, last)]).sum();
        sum / ((2 * last * (last + 1)) as f64).sqrt()
    };
    let above = (0..n).flat_map(|j| (0..j).map(move |i| (i, j)));
    (1..n).map(diagonal).chain(above.map(|entry| logarithm[entry])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_undo_exponentials() {
        let coordinates = [0.3, -0.2, 0.1, 0.5, -0.4];
        let matrix = from_logarithm(3, &coordinates);
        assert!((matrix.determinant() - 1.0).abs() < 1e-12);
        assert!(logarithm(&matrix).iter().zip(coordinates).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
