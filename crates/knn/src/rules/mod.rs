//! The rules that can be chosen by name, in an experiment file or for a table.
//!
//! To add one, implement [`Rule`](crate::Rule) in a file beside this one, and give it a line in [`ALL`].

mod by_distance;
mod chosen_k;
mod kriging;
mod local_k;
mod named;

pub use by_distance::ByDistance;
pub use chosen_k::ChosenK;
pub use kriging::Kriging;
pub use local_k::LocalK;
pub use named::{Maker, NamedRule};

use crate::Vote;
use std::sync::Arc;

/// Every named rule. The first is the default.
pub const ALL: &[NamedRule] = &[
    NamedRule::new("equal", "One vote each", |k, _, ties| Arc::new(Vote::majority(k, ties))),
    NamedRule::new("samworth", "Samworth's weights by rank", |k, n, ties| {
        Arc::new(Vote::samworth(k, n, ties))
    }),
    NamedRule::new(
        "bagged",
        "The nearest of resamples that each hold 1/k of the rows",
        |k, _, ties| Arc::new(Vote::bagged(k, ties)),
    ),
    NamedRule::new(
        "local-k",
        "One vote each, from fewer than k where rows are sparse",
        |k, n, ties| Arc::new(LocalK::new(k, n, ties)),
    ),
    NamedRule::new("distance", "Weights of 1 / distance", |k, _, ties| {
        Arc::new(ByDistance::inverse(k, ties))
    }),
    NamedRule::new(
        "dudani",
        "Weights that fall linearly to 0 at the k-th distance",
        |k, _, ties| Arc::new(ByDistance::dudani(k, ties)),
    ),
    LINEAR,
    KRIGING,
];

/// The vote of [`ByDistance::triangular`].
pub const LINEAR: NamedRule =
    NamedRule::new("linear", "Weights of 1.01 − distance / the k-th distance", |k, _, ties| {
        Arc::new(ByDistance::triangular(k, ties))
    });

/// The vote of [`Kriging`].
pub const KRIGING: NamedRule =
    NamedRule::new("kriging", "Linear, less for rows in a clump or behind others", |k, _, ties| {
        Arc::new(Kriging::new(k, ties))
    });

/// The rule with this name.
pub fn named(name: &str) -> Option<NamedRule> {
    ALL.iter().find(|rule| rule.name == name).copied()
}

impl Default for NamedRule {
    fn default() -> Self {
        ALL[0]
    }
}
