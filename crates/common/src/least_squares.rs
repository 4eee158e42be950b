//! Weighted least squares.

use nalgebra::DMatrix;

/// Weighted least squares, solved once and applied to any number of replicates.
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// Takes observations to coefficients.
    solution: DMatrix<f64>,
}

impl LeastSquares {
    /// Plans the fit of observations with these standard errors to the columns of `design`.
    ///
    /// Gives `None` unless the observations determine every coefficient.
    pub fn new(design: &DMatrix<f64>, std_errors: &[f64]) -> Option<Self> {
        let (rows, terms) = design.shape();
        let mut scaled = DMatrix::from_fn(rows, terms, |i, j| design[(i, j)] / std_errors[i]);
        let lengths: Vec<f64> = scaled.column_iter().map(|column| column.norm()).collect();
        if terms == 0 || rows < terms || !lengths.iter().all(|length| length.is_normal()) {
            return None;
        }
        for (mut column, length) in scaled.column_iter_mut().zip(&lengths) {
            column /= *length;
        }
        let (q, r) = scaled.qr().unpack();
        if r.diagonal().amin() < 1e-11 {
            return None;
        }
        let inverse = r.solve_upper_triangular(&q.transpose())?;
        let unscaled = |j, i| inverse[(j, i)] / (lengths[j] * std_errors[i]);
        Some(Self { solution: DMatrix::from_fn(terms, rows, unscaled) })
    }

    /// The weight of each observation in one coefficient.
    pub fn weights(&self, term: usize) -> Vec<f64> {
        self.solution.row(term).iter().copied().collect()
    }

    /// The coefficients that fit `observations` best.
    pub fn solve(&self, observations: &[f64]) -> Vec<f64> {
        let rows = self.solution.row_iter();
        rows.map(|row| row.iter().zip(observations).map(|(a, y)| a * y).sum()).collect()
    }
}
