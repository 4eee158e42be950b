//! One number held to another, within so many standard errors that a sound check hardly ever fails.

use common::Estimate;
use estimator::REPLICATES;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance that a whole check fails although nothing is wrong.
pub const FALSE_ALARM_RATE: f64 = 5e-5;

/// The standard errors of two runs may differ by this factor. The spread of 32 replicates gives up
/// to 3.4 at the false-alarm rate, and stopping a stage apart on a lattice gives the rest.
pub(super) const ERROR_FACTOR: f64 = 30.0;

/// How many standard errors each of `count` comparisons may be off, by Bonferroni and Student,
/// when errors come from so many `replicates`.
pub fn threshold(count: usize, replicates: usize) -> f64 {
    let tail = FALSE_ALARM_RATE / (2 * count.max(1)) as f64;
    let degrees = (replicates.min(REPLICATES) - 1) as f64;
    StudentsT::new(0.0, 1.0, degrees).map_or(f64::NAN, |law| -law.inverse_cdf(tail))
}

/// One fresh number beside what it should be.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The column.
    pub quantity: String,
    /// Whether the column is a by-product of trials that stop by another one.
    pub is_by_product: bool,
    /// The row.
    pub place: String,
    /// The fresh number.
    pub fresh: Estimate,
    /// The stored or published number.
    pub expected: Estimate,
    /// A gap that is allowed on top of sampling error.
    pub tolerance: f64,
    /// Where the expected number comes from.
    pub source: String,
}

impl Comparison {
    /// The largest gap that passes.
    pub fn largest_gap(&self, threshold: f64) -> f64 {
        self.tolerance + threshold * libm::hypot(self.fresh.std_error, self.expected.std_error)
    }

    /// Whether the numbers agree. A NaN never does.
    pub fn passes(&self, threshold: f64) -> bool {
        self.fresh.value == self.expected.value
            || (self.fresh.value - self.expected.value).abs() <= self.largest_gap(threshold)
    }
}
