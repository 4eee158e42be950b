//! A problem as the key of a cache.

use sim::Problem;
use std::sync::Arc;

/// It goes by its address, which holding it keeps unique.
pub struct SameProblem(pub Arc<dyn Problem>);

impl PartialEq for SameProblem {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
