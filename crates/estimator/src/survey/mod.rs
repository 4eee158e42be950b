//! L_m, the chance of error of the rule built from one sample, and that sample's estimates of it.
//!
//! Any [`knn::Rule`] can be measured. This one trusts the nearest point unless the next two agree,
//! which is the 3-NN rule in disguise:
//!
//! ```
//! use estimator::survey::Setup;
//! use knn::{DistanceTies, Metric, Rule, Space, Ties, Vote, Voter};
//!
//! struct Overrule;
//!
//! impl Rule for Overrule {
//!     fn k(&self) -> usize {
//!         3
//!     }
//!
//!     fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
//!         let agreed = voters[1].label == voters[2].label;
//!         chances.fill(0.0);
//!         chances[voters[usize::from(agreed)].label] = 1.0;
//!     }
//! }
//!
//! let problem = sim::standard("ripley", None)?;
//! let space = Space::new(Metric::unweighted(2, 2.0)?, None)?;
//! let setup = Setup { problem: &*problem, space: &space, distance_ties: DistanceTies::Random };
//! let mut random = sim::stream(1, &[]);
//! let reference = setup.draw(500, &mut random);
//! let classifier = setup.classifier(&reference);
//!
//! let rules: [&dyn Rule; 2] = [&Overrule, &Vote::majority(3, Ties::Nearest)];
//! let risks = classifier.risks(&rules, 10_000, &mut random);
//! let deleted = classifier.own_errors(&rules)[0].deleted;
//! println!("L_m = {}, and the deleted estimate is {deleted}", risks[0].risk);
//! assert_eq!(risks[0], risks[1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod classifier;
mod condensing;
mod instability;
mod moments;
mod proportion;
mod reference;
#[cfg(test)]
mod tests;

pub use classifier::{Classifier, OwnErrors, SampleRisk};
pub use condensing::{CondensedSample, Condensing, prototypes};
pub use moments::Moments;
pub use proportion::Proportion;
pub use reference::{ReferenceSample, Setup};

use common::Estimate;

/// An unbiased estimate of (guess − truth)², from an unbiased estimate of the truth that is
/// independent of the guess. It can be negative.
pub fn squared_miss(guess: f64, truth: Estimate) -> f64 {
    (guess - truth.value).powi(2) - truth.std_error.powi(2)
}

/// The variance of a quantity over replicates, less that of the noise in each one's estimate.
pub fn variance_without_noise(replicates: &[Estimate]) -> Estimate {
    let count = replicates.len() as f64;
    let mean = replicates.iter().map(|each| each.value).sum::<f64>() / count;
    let term = |each: &Estimate| {
        (each.value - mean).powi(2) * count / (count - 1.0) - each.std_error.powi(2)
    };
    Estimate::of_mean(&Vec::from_iter(replicates.iter().map(term)))
}
