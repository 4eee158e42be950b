//! A family of rules that users choose by name.

use crate::{Rule, Ties};
use std::sync::Arc;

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
    /// Names a family. One that is not in [`ALL`](super::ALL) can still be given to the libraries.
    pub const fn new(name: &'static str, summary: &'static str, make: Maker) -> Self {
        Self { name, summary, make }
    }

    /// The rule for `k` ≥ 1 neighbours in this dimension.
    pub fn rule(&self, k: usize, dimension: usize, ties: Ties) -> Arc<dyn Rule> {
        (self.make)(k, dimension, ties)
    }
}

impl PartialEq for NamedRule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
