//! How long work reports to whoever started it. The libraries never print.

use crate::remedy::{Message, Spelling, as_fields};

/// Hears how work is going, and can stop it. Any thread may call it, so each method must be quick.
pub trait Observer: Sync {
    /// `done` of the `total` units of `task` are done. The total may change as the work goes on.
    fn progress(&self, _task: &str, _done: f64, _total: f64) {}

    /// Something that the user should know, and that does not stop the work.
    fn warning(&self, _message: &str) {}

    /// How its user gives options.
    fn spelling(&self) -> Spelling {
        as_fields
    }

    /// Words each message and warns of it. The words are returned, for a report to keep.
    fn warn_of(&self, messages: &[Message]) -> Vec<String> {
        let warnings =
            Vec::from_iter(messages.iter().map(|message| message.worded(self.spelling())));
        warnings.iter().for_each(|warning| self.warning(warning));
        warnings
    }

    /// Whether the work should stop at its next chance.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// [`is_cancelled`](Self::is_cancelled), as an error to pass on.
    fn proceed(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

/// An observer that ignores everything, and never cancels.
#[derive(Clone, Copy, Debug)]
pub struct Unobserved;

impl Observer for Unobserved {}

/// The observer stopped the work. What was saved until then is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;
