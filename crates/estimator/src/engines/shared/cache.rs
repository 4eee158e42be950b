//! Answers that many cells share, kept so that each is found once.

use sim::Problem;
use std::sync::{Arc, Mutex, PoisonError};

/// How many answers a cache keeps. Cells that share one are planned close together.
const CACHED: usize = 64;

/// The latest answers to a costly question.
pub struct Cache<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = entries().iter().find(|(known, _)| *known == key) {
            return value.clone();
        }
        let value = compute();
        let mut entries = entries();
        entries.truncate(CACHED);
        entries.insert(0, (key, value.clone()));
        value
    }
}

/// A problem as a key. It goes by its address, which holding it keeps unique.
pub struct SameProblem(pub Arc<dyn Problem>);

impl PartialEq for SameProblem {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
