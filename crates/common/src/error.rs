//! What can go wrong.

use crate::{Cancelled, Message, Spelling};
use std::path::{Path, PathBuf};

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment could not be read, run or stored.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The experiment has a mistake.
    #[error(transparent)]
    Mistake(Box<Mistake>),
    /// The observer stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The system would not do something with a file.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// Such as "read".
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// An input cannot be used as it is. The message says why, and what to do.
    #[error(transparent)]
    Unusable(#[from] Message),
}

impl Error {
    /// An error that suggests no option.
    pub fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string().into())
    }

    /// Its text, with any remedies as a front end spells them.
    pub fn worded(&self, spelling: Spelling) -> String {
        match self {
            Self::Unusable(message) => message.worded(spelling),
            _ => self.to_string(),
        }
    }
}

/// A mistake in an experiment, with its cause and cure.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{shown}")]
pub struct Mistake {
    /// Where it is, such as `problem.class.0.prior`. It is empty for a mistake of syntax.
    pub key: String,
    /// The cause and the cure.
    pub message: String,
    /// The line and column, counting from 1, if the experiment came from text.
    pub position: Option<(usize, usize)>,
    /// The message with its place.
    pub shown: String,
}

/// Returns [`Error::Unusable`], with a formatted message, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::unusable(format!($($message)+)).into());
        }
    };
}

/// Says what was being done when the system refused.
pub trait OrCannot<T> {
    /// The error says "cannot `action` `path`", and why.
    fn or_cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> OrCannot<T> for Result<T, E> {
    fn or_cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.into(), cause: cause.into() })
    }
}
