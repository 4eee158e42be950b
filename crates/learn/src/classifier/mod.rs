//! The classifier that `repro fit` keeps. It makes its own choices.
//!
//! A few votes are tried under two distances, on rows that the metric was not learned from, and
//! blended. So each probability is still a weighted vote of near rows. The [crate's front
//! page](crate) has an example.

mod blend;
mod candidates;
mod fit;
mod predict;
mod recipe;
#[cfg(test)]
mod tests;
mod weights;

pub use predict::{Classifier, Decider, Examples};
pub use recipe::{Recipe, View, WeightedVote};
