//! The rules that can be chosen by name, in an experiment file or for a table.
//!
//! To add one, implement [`Rule`] in a file beside this one, and give it a line in [`ALL`].

mod by_distance;
mod chosen_k;
mod local_k;

pub use by_distance::ByDistance;
pub use chosen_k::ChosenK;
pub use local_k::LocalK;

use crate::{Rule, Ties, Vote};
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
        |k, _, ties| Arc::new(ByDistance::linear(k, ties)),
    ),
];

/// The rule with this name.
pub fn named(name: &str) -> Option<NamedRule> {
    ALL.iter().find(|rule| rule.name == name).copied()
}

/// Makes a rule from k, the dimension, and the way to settle a tied vote.
pub type Maker = fn(usize, usize, Ties) -> Arc<dyn Rule>;

/// A family of rules, with one for each k.
#[derive(Clone, Copy, Debug)]
pub struct NamedRule {
    /// What users call it.
    pub name: &'static str,
    /// What it does, in a few words.
    pub summary: &'static str,
    make: Maker,
}

impl NamedRule {
    /// Names a family. One that is not in [`ALL`] can still be given to the libraries.
    pub const fn new(name: &'static str, summary: &'static str, make: Maker) -> Self {
        Self { name, summary, make }
    }

    /// The rule for `k` ≥ 1 neighbours in this dimension.
    pub fn rule(&self, k: usize, dimension: usize, ties: Ties) -> Arc<dyn Rule> {
        (self.make)(k, dimension, ties)
    }
}

impl Default for NamedRule {
    fn default() -> Self {
        ALL[0]
    }
}

impl PartialEq for NamedRule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
