//! Why a table cannot be used, and where.

use std::fmt;

/// The result of reading or using a table.
pub type Result<T> = std::result::Result<T, Error>;

/// A fault in a table.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Error {
    /// Its kind.
    pub problem: Problem,
    /// Where it is.
    pub place: Place,
    /// Its cause and then its cures, the likeliest first.
    pub message: String,
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The file cannot be opened, is damaged, or is in a format that is not read.
    Unreadable,
    /// A cell, row or column is not what it must be.
    Invalid,
    /// It can be understood in two ways, and only the user knows which is right.
    Ambiguous,
    /// It is past a limit.
    TooLarge,
}

/// A table, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The name of the file or frame.
    pub table: String,
    /// The line of a text file, or else the row, from 1.
    pub line: Option<usize>,
    /// The name of the column.
    pub column: Option<String>,
}

impl Place {
    pub(crate) fn of(table: &str) -> Self {
        Self { table: table.into(), line: None, column: None }
    }

    pub(crate) fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn column(self, name: &str) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    pub(crate) fn unreadable(self, message: impl fmt::Display) -> Error {
        self.has(Problem::Unreadable, message)
    }

    pub(crate) fn invalid(self, message: impl fmt::Display) -> Error {
        self.has(Problem::Invalid, message)
    }

    pub(crate) fn ambiguous(self, message: impl fmt::Display) -> Error {
        self.has(Problem::Ambiguous, message)
    }

    /// Refuses a `count` of `what` that is past its `limit`.
    pub(crate) fn limit(self, count: usize, limit: usize, what: &str) -> Result<()> {
        match count > limit {
            true => {
                Err(self.has(Problem::TooLarge, format!("it is past the limit of {limit} {what}")))
            }
            false => Ok(()),
        }
    }

    pub(crate) fn has(self, problem: Problem, message: impl fmt::Display) -> Error {
        Error { problem, place: self, message: message.to_string() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.table)?;
        self.line.iter().try_for_each(|line| write!(out, ", line {line}"))?;
        self.column.iter().try_for_each(|name| write!(out, ", column {}", quoted(name)))
    }
}

/// The start of a user's text, in quotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}

/// A user's text as one word of a suggested command, which no shell expands.
pub(crate) fn argument(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_.-=,/".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
