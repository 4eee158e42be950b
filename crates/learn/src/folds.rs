//! The one way to split a table for cross-validation.

use super::{DataError, Dataset};

/// A table's rows, dealt into folds. A group stays together.
///
/// The canonical order is random, so the folds are too. Groups are dealt from the largest, which
/// keeps the folds near one size.
#[derive(Clone, Copy, Debug)]
pub struct Folds<'a> {
    data: &'a Dataset,
    count: usize,
}

impl<'a> Folds<'a> {
    /// Makes `count` folds, or one for each group or row if those are fewer.
    pub fn new(data: &'a Dataset, count: usize) -> Self {
        Self { data, count: count.clamp(1, data.group_sizes().len()) }
    }

    /// Refuses a table too small to fill `needed` folds.
    pub fn at_least(self, needed: usize) -> Result<Self, DataError> {
        match self.data.groups() {
            _ if self.count >= needed => Ok(self),
            Some(_) => Err(DataError::TooFewGroups { groups: self.count, needed }),
            None => Err(DataError::TooFewRows { rows: self.count, needed }),
        }
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold of a row.
    #[inline]
    pub fn of(&self, row: usize) -> usize {
        self.data.group_of(row) % self.count
    }

    /// The rows of a fold, and the rest.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.data.rows()).partition(|&row| self.of(row) == fold)
    }
}
