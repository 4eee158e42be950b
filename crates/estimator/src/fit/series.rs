//! A series cut short, whose errors allow for the cut.
//!
//! A short series can fit well and still be wrong. So each error is that of the fit with one more
//! term, widened by the shift that this term causes.

use crate::Replicates;
use common::{Estimate, LeastSquares};
use nalgebra::DMatrix;

/// A linear model, with and without its last term.
pub struct CutSeries {
    pub short: LeastSquares,
    pub long: LeastSquares,
}

impl CutSeries {
    /// Gives `None` unless cells with these errors determine every column of `design`.
    pub fn new(design: &DMatrix<f64>, std_errors: &[f64]) -> Option<Self> {
        let short = design.columns(0, design.ncols() - 1).into_owned();
        Some(Self {
            short: LeastSquares::new(&short, std_errors)?,
            long: LeastSquares::new(design, std_errors)?,
        })
    }

    /// One of the short model's coefficients.
    pub fn coefficient(&self, term: usize, cells: &[Replicates]) -> Estimate {
        let [short, long] = [&self.short, &self.long]
            .map(|fit| Replicates::combination(&fit.weights(term), cells).mean());
        let std_error = short.std_error.max(long.std_error);
        Estimate { std_error, ..short }.allowing(long.value - short.value)
    }
}
