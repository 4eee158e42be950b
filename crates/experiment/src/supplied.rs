//! A problem or rules that are a program's own code, where a file would describe them.

use knn::Rule;
use sim::Problem;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::SystemTime;

/// What an experiment gives as its problem's `kind`, or as a rule's `votes`, to use such code.
pub(super) const SUPPLIED: &str = "supplied";

/// The message for such an experiment without its code.
pub(super) const NOT_SUPPLIED: &str =
    "this stands for a program's own code, such as a Python function; run it from that program";

/// The code that [`Experiment::with_supplied`](super::Experiment::with_supplied) takes.
#[derive(Clone, Debug, Default)]
pub struct Supplied {
    /// The problem, for `kind = "supplied"`.
    pub problem: Option<Arc<dyn Problem>>,
    /// The rules with `votes = "supplied"`, by their names. Each needs [`Rule::decide_all`].
    pub rules: BTreeMap<String, Arc<dyn Rule>>,
}

/// Some code, under a name in saved work that no other run has, since code may change unseen.
#[derive(Debug)]
pub struct Marked<T: ?Sized> {
    pub(crate) code: Arc<T>,
    pub(crate) mark: String,
}

impl<T: ?Sized> Marked<T> {
    pub(super) fn new(code: &Arc<T>) -> Self {
        let unique = RandomState::new().hash_one((std::process::id(), SystemTime::now()));
        Self { code: code.clone(), mark: format!("{SUPPLIED} {unique:016x}") }
    }
}

impl<T: ?Sized> PartialEq for Marked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.mark == other.mark
    }
}
