//! A series cut short, whose errors allow for the cut.

use common::{Estimate, LeastSquares};
use nalgebra::DMatrix;

/// The fit of Σ c_j · m^(−exponent_j) to cells of several sizes m.
///
/// A short series can fit well and still be wrong. So each error is that of the fit with one more
/// term, widened by the shift that this term causes.
#[derive(Clone, Debug)]
pub struct Series {
    exponents: Vec<f64>,
    fits: Nested,
}

impl Series {
    /// Plans the fit. The exponent 0 stands for the limit.
    ///
    /// Gives `None` unless there are more sizes than `exponents`.
    pub fn new(
        sizes: &[f64],
        std_errors: &[f64],
        exponents: &[f64],
        next_exponent: f64,
    ) -> Option<Self> {
        let exponents = [exponents, &[next_exponent]].concat();
        let design = DMatrix::from_fn(sizes.len(), exponents.len(), |i, j| {
            libm::pow(sizes[i], -exponents[j])
        });
        Some(Self { fits: Nested::new(&design, std_errors)?, exponents })
    }

    /// The coefficient of each exponent.
    pub fn coefficients(&self, replicates: &[Vec<f64>]) -> Vec<Estimate> {
        let coefficient = |term| self.fits.estimate(replicates, |all| all[term]);
        (0..self.exponents.len() - 1).map(coefficient).collect()
    }

    /// The value of the series at `m`.
    pub fn at(&self, m: f64, replicates: &[Vec<f64>]) -> Estimate {
        let term = |(c, exponent): (&f64, &f64)| c * libm::pow(m, -exponent);
        self.fits.estimate(replicates, |all| all.iter().zip(&self.exponents).map(term).sum())
    }

    /// The coefficients of the fit with one more term.
    pub(super) fn longer_fit(&self, values: &[f64]) -> Vec<f64> {
        self.fits.long.solve(values)
    }

    /// How far the coefficients move when these amounts are added to the cells.
    pub(super) fn response(&self, amounts: &[f64]) -> Vec<f64> {
        self.fits.short.solve(amounts)
    }
}

/// A linear model, with and without its last term.
#[derive(Clone, Debug)]
pub(super) struct Nested {
    short: LeastSquares,
    long: LeastSquares,
}

impl Nested {
    pub fn new(design: &DMatrix<f64>, std_errors: &[f64]) -> Option<Self> {
        let short = design.columns(0, design.ncols() - 1).into_owned();
        Some(Self {
            short: LeastSquares::new(&short, std_errors)?,
            long: LeastSquares::new(design, std_errors)?,
        })
    }

    /// A linear function of the short model's coefficients, with an error that allows for the cut.
    pub fn estimate(&self, replicates: &[Vec<f64>], quantity: impl Fn(&[f64]) -> f64) -> Estimate {
        let [short, long] = [&self.short, &self.long].map(|fit| {
            let each: Vec<f64> = replicates.iter().map(|one| quantity(&fit.solve(one))).collect();
            Estimate::of_few(&each)
        });
        let noise = short.std_error.max(long.std_error);
        Estimate { value: short.value, std_error: libm::hypot(noise, long.value - short.value) }
    }
}
