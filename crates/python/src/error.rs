//! The libraries' errors as Python's.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Error>;

/// An exception that `?` can make from any of the libraries' errors.
pub struct Error(PyErr);

/// A `ValueError`.
pub fn refusal(message: impl ToString) -> Error {
    Error(PyValueError::new_err(message.to_string()))
}

/// Returns a [`refusal`], with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::refusal(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

impl From<common::Error> for Error {
    fn from(error: common::Error) -> Self {
        match &error {
            // The kind picks the subclass of `OSError`.
            common::Error::Io { cause, .. } => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
            _ => refusal(error),
        }
    }
}

impl From<learn::Error> for Error {
    fn from(error: learn::Error) -> Self {
        match error {
            learn::Error::Common(error) => error.into(),
            _ => refusal(error),
        }
    }
}

macro_rules! refusals {
    ($($error:ty),+) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                refusal(error)
            }
        }
    )+};
}
refusals!(common::Cancelled, figure::Error, knn::MetricError, serde_json::Error, tabular::Error);

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}
