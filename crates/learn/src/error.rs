//! What can go wrong with a user's table.

use crate::DataError;
use common::Cancelled;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be read, scored or fitted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be used, or the work was stopped.
    #[error(transparent)]
    Common(#[from] common::Error),
    /// A figure could not be drawn.
    #[error(transparent)]
    Figure(#[from] figure::Error),
    /// The table has a fault.
    #[error(transparent)]
    Table(#[from] tabular::Error),
    /// An estimate cannot be made from the table.
    #[error(transparent)]
    Data(#[from] DataError),
}

impl Error {
    pub(crate) fn unusable(message: String) -> Self {
        Self::Common(common::Error::Unusable(message))
    }
}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Common(cancelled.into())
    }
}
