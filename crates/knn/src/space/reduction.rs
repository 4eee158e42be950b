//! Short, nearly orthogonal bases of a lattice.

use crate::matrix::product;
use nalgebra::DMatrix;

/// A basis b_j, as columns, with its Gram–Schmidt form b_j = b*_j + Σ_{i<j} μ_ij b*_i.
#[derive(Debug)]
pub struct ReducedBasis {
    pub vectors: DMatrix<f64>,
    pub orthogonal: DMatrix<f64>,
    pub mu: DMatrix<f64>,
    /// The whole numbers that combine the original vectors into these.
    pub change: DMatrix<f64>,
}

impl ReducedBasis {
    /// The reduction of Lenstra, Lenstra and Lovász, or `None` if doubles cannot carry it.
    pub fn reduced(original: &DMatrix<f64>) -> Option<Self> {
        // Rounding could make the reduction cycle, and larger multiples would lose their digits.
        const MOST_STEPS: usize = 200_000;
        const LARGEST_MULTIPLE: f64 = 1e9;
        let n = original.ncols();
        let identity = DMatrix::identity(n, n);
        let mut basis = Self {
            vectors: original.clone(),
            orthogonal: original.clone(),
            mu: identity.clone(),
            change: identity,
        };
        let mut j = 0;
        for _ in 0..MOST_STEPS {
            basis.shorten(j);
            let square = |j| basis.orthogonal.column(j).norm_squared();
            if !square(j).is_normal() || basis.change.column(j).amax() > LARGEST_MULTIPLE {
                return None;
            }
            if j > 0 && square(j) < (0.99 - basis.mu[(j - 1, j)].powi(2)) * square(j - 1) {
                basis.vectors.swap_columns(j - 1, j);
                basis.change.swap_columns(j - 1, j);
                j -= 1;
            } else if j + 1 < n {
                j += 1;
            } else {
                // Start afresh from the whole numbers, to shed the rounding errors of the steps.
                basis.vectors = product(original, &basis.change);
                (0..n).for_each(|j| basis.orthogonalise(j));
                return Some(basis);
            }
        }
        None
    }

    /// Subtracts from b_j the nearest whole multiple of each earlier vector.
    fn shorten(&mut self, j: usize) {
        for i in (0..j).rev() {
            let multiple = self.component(self.vectors.column(j).as_slice(), i).round_ties_even();
            for matrix in [&mut self.vectors, &mut self.change] {
                let (mut later, earlier) = matrix.columns_range_pair_mut(j, i);
                later.axpy(-multiple, &earlier, 1.0);
            }
        }
        self.orthogonalise(j);
    }

    fn orthogonalise(&mut self, j: usize) {
        let mut rest = self.vectors.column(j).into_owned();
        for i in 0..j {
            self.mu[(i, j)] = self.component(rest.as_slice(), i);
            rest.axpy(-self.mu[(i, j)], &self.orthogonal.column(i), 1.0);
        }
        self.orthogonal.set_column(j, &rest);
    }

    /// The multiple of b*_i in `vector`.
    fn component(&self, vector: &[f64], i: usize) -> f64 {
        let axis = self.orthogonal.column(i);
        lanes::math::dot(vector, axis.as_slice()) / axis.norm_squared()
    }
}
