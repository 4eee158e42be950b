//! The errors of one rule at one size, summed in bins of rows whose spread gives a standard error.

use common::Estimate;
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

/// The number of bins. Their spread is then known to 9%.
pub const BINS: usize = 64;

/// The risk of one rule at one size.
#[derive(serde::Serialize)]
pub struct CurvePoint {
    /// The number of neighbours.
    pub k: usize,
    /// The number of reference rows.
    pub m: usize,
    /// The estimate of R_m.
    pub risk: f64,
    /// Its standard error, which covers the luck of the table and any sampling.
    pub std_error: f64,
    /// Whether it averages over every row and every subset, and is not sampled.
    pub exact: bool,
    /// The number of rows that were held out in turn.
    pub rows_held_out: usize,
}

/// The errors at each k and m.
pub type Cells = BTreeMap<(usize, usize), ErrorSums>;

#[derive(Clone)]
pub struct ErrorSums {
    /// The sum and number of the errors in each bin.
    bins: [(f64, usize); BINS],
    /// The sum, over the errors, of the number of reference rows.
    references: usize,
    /// The number of times that each row was held out.
    pub repeats: usize,
    pub is_exact: bool,
}

impl ErrorSums {
    pub fn new(is_exact: bool) -> Self {
        Self { bins: [(0.0, 0); BINS], references: 0, repeats: 1, is_exact }
    }

    /// Adds an error that was made with `m` reference rows.
    pub fn add(&mut self, bin: usize, m: usize, error: f64) {
        let (sum, count) = &mut self.bins[bin];
        *sum += error;
        *count += 1;
        self.references += m;
    }

    /// The mean number of reference rows.
    pub fn m(&self) -> usize {
        (self.references + self.count() / 2) / self.count()
    }

    pub fn rows(&self) -> usize {
        self.count() / self.repeats
    }

    fn count(&self) -> usize {
        self.bins.iter().map(|(_, count)| count).sum()
    }

    fn mean(&self) -> f64 {
        self.bins.iter().map(|(sum, _)| sum).sum::<f64>() / self.count() as f64
    }

    /// The bins' means, spread out to twice their variance: each row also counts as a reference.
    pub fn replicates(&self) -> Vec<f64> {
        let bins = self.bins.iter().filter(|(_, count)| *count > 0);
        let mean = self.mean();
        let usual = self.count() as f64 / bins.clone().count() as f64;
        bins.map(|&(sum, count)| mean + SQRT_2 * ((sum - mean * count as f64) / usual)).collect()
    }

    /// At small m the table's luck acts on the held-out and the reference rows alike, so the
    /// variance is taken from twice the bins' at m = `others` up to three times.
    pub fn point(&self, k: usize, others: usize) -> CurvePoint {
        let widening = (1.5 - 0.5 * self.m() as f64 / others as f64).sqrt();
        CurvePoint {
            k,
            m: self.m(),
            risk: self.mean(),
            std_error: widening * Estimate::of_mean(&self.replicates()).std_error,
            exact: self.is_exact,
            rows_held_out: self.rows(),
        }
    }
}
