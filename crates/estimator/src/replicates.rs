//! One quantity in each of a cell's replicates, with the allowance for what none of them met.
//!
//! Cells share their random numbers, so their errors are correlated. Differences and fits are
//! therefore taken replicate by replicate, where that noise cancels. The allowances never cancel.

use common::Estimate;

/// A quantity's value in each replicate.
#[derive(Clone, Debug, PartialEq)]
pub struct Replicates {
    /// The values, in the order of the replicates.
    pub values: Vec<f64>,
    /// What events that no trial met may add to their mean.
    pub allowance: f64,
}

impl Replicates {
    /// Σ weight · term, over one term or more. Their rare events count as independent.
    pub fn combination(weights: &[f64], terms: &[Self]) -> Self {
        let mut sum = Self { values: vec![0.0; terms[0].values.len()], allowance: 0.0 };
        for (weight, term) in weights.iter().zip(terms) {
            for (total, value) in sum.values.iter_mut().zip(&term.values) {
                *total += weight * value;
            }
            sum.allowance = libm::hypot(sum.allowance, weight * term.allowance);
        }
        sum
    }

    /// Their mean, whose error covers their spread and the allowance.
    pub fn mean(&self) -> Estimate {
        Estimate::of_few(&self.values).allowing(self.allowance)
    }
}
