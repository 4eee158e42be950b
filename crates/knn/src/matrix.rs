//! Matrix arithmetic that gives the same bits on every processor.

use nalgebra::DMatrix;

/// The product `left · right`. nalgebra's own fuses operations where the processor allows.
///
/// # Panics
/// If the shapes do not match.
pub fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    assert_eq!(left.ncols(), right.nrows(), "the shapes of a product must match");
    let (rows, inner) = left.shape();
    let mut result = DMatrix::zeros(rows, right.ncols());
    if rows > 0 && inner > 0 {
        let factors = right.as_slice().chunks_exact(inner);
        lanes::vectorised!(for (column, factor) in
            result.as_mut_slice().chunks_exact_mut(rows).zip(factors)
        {
            apply(left.as_slice(), factor, column);
        });
    }
    result
}

/// Writes `matrix · vector` to `image`, for a matrix stored column after column.
#[inline(always)]
pub(crate) fn apply(matrix: &[f64], vector: &[f64], image: &mut [f64]) {
    let rows = image.len();
    let (groups, rest) = vector.as_chunks::<4>();
    let mut columns = matrix.chunks_exact(rows);
    image.fill(0.0);
    // Four columns at a time spare three quarters of the stores, and add in the same order.
    for [a, b, c, d] in groups {
        let [w, x, y, z] = [(); 4].map(|()| &columns.next().unwrap_or_default()[..rows]);
        for i in 0..rows {
            image[i] = image[i] + w[i] * a + x[i] * b + y[i] * c + z[i] * d;
        }
    }
    for (column, factor) in columns.zip(rest) {
        for (sum, entry) in image.iter_mut().zip(column) {
            *sum += entry * factor;
        }
    }
}

/// A function of a symmetric matrix: its eigenvectors, with the function of each eigenvalue.
pub fn map_eigenvalues(matrix: DMatrix<f64>, function: impl Fn(f64) -> f64) -> DMatrix<f64> {
    let eigen = matrix.symmetric_eigen();
    from_eigenpairs(&eigen.eigenvectors, eigen.eigenvalues.map(function).as_slice())
}

/// Σ λ v vᵀ over the columns v of `vectors` and their `values` λ. It is exactly symmetric.
pub fn from_eigenpairs(vectors: &DMatrix<f64>, values: &[f64]) -> DMatrix<f64> {
    let n = vectors.nrows();
    // Only −0 leaves every term as it is, a zero's sign included.
    let mut sum = DMatrix::repeat(n, n, -0.0);
    for (j, column) in sum.as_mut_slice().chunks_exact_mut(n.max(1)).enumerate() {
        lanes::vectorised!(for (vector, value) in vectors.as_slice().chunks_exact(n).zip(values) {
            let factor = vector[j];
            column.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += entry * factor * value);
        });
    }
    sum
}

/// The symmetric square root of H / (det H)^(1/n), or `None` unless H is positive definite.
///
/// Only the symmetric part of H counts. An eigenvalue within rounding error of zero counts as zero.
pub fn unit_determinant_root(h: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    if !h.is_square() || h.is_empty() || !(h / h.amax()).iter().all(|entry| entry.is_finite()) {
        return None;
    }
    let n = h.nrows() as f64;
    let eigen = symmetric_part(&(h / h.amax())).symmetric_eigen();
    let values = eigen.eigenvalues;
    if values.min() <= 4.0 * n * f64::EPSILON * values.max() {
        return None;
    }
    let mean = libm::exp(values.iter().map(|value| libm::log(*value)).sum::<f64>() / n);
    // `from_eigenpairs` rounds differently, and the oldest shards are keyed by the bits of this root.
    let mut stretched = eigen.eigenvectors.clone();
    for (mut column, value) in stretched.column_iter_mut().zip(&values) {
        column *= (value / mean).sqrt();
    }
    Some(symmetric_part(&product(&stretched, &eigen.eigenvectors.transpose())))
}

fn symmetric_part(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    (matrix + matrix.transpose()) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_matrix, rows, seeded};

    #[test]
    fn the_root_squares_to_the_rescaled_matrix() {
        let mut random = seeded(1);
        for n in (1..=12).cycle().take(240) {
            let factor = random_matrix(&mut random, n, 0.7);
            let h = factor.tr_mul(&factor) + DMatrix::identity(n, n) * 0.01;
            let root = unit_determinant_root(&(&h * 1e-200)).unwrap();
            let expected = &h / libm::pow(h.determinant(), 1.0 / n as f64);
            assert!((product(&root, &root) - &expected).amax() < 1e-11 * expected.amax());
            assert_eq!(root, root.transpose());
        }
    }

    #[test]
    fn squaring_the_eigenvalues_squares_the_matrix() {
        let factor = random_matrix(&mut seeded(2), 9, 0.7);
        let matrix = symmetric_part(&factor);
        let square = map_eigenvalues(matrix.clone(), |value| value * value);
        assert!((product(&matrix, &matrix) - &square).amax() < 1e-12 * square.amax());
        assert_eq!(square, square.transpose());
    }

    #[test]
    fn only_positive_definite_matrices_have_a_root() {
        for diagonal in [-2.0, 0.0, 0.5, 1.0, f64::NAN] {
            assert_eq!(unit_determinant_root(&rows([[diagonal, 1.0], [1.0, diagonal]])), None);
        }
        assert_eq!(unit_determinant_root(&DMatrix::zeros(2, 2)), None);
    }

    #[test]
    fn products_need_not_be_square() {
        let left = rows([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        assert_eq!(product(&left, &rows([[1.0], [0.0], [-2.0]])), rows([[-5.0], [-8.0]]));
    }
}
