//! What the checks ask of any one column.

use crate::Frame;
use crate::cells::ColumnKind;
use crate::labels::Labels;

/// A frame's labelled rows, to be examined a column at a time.
pub struct Screen<'a> {
    pub frame: &'a Frame,
    pub rows: &'a [usize],
    pub labels: &'a Labels,
    /// The column of the labels.
    pub label: usize,
    /// The columns that the user has vouched for.
    pub kept: &'a [usize],
}

impl Screen<'_> {
    /// The key and class of each cell that is not missing.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = (u64, usize)> + Clone {
        self.rows
            .iter()
            .filter_map(move |&row| self.frame.key(column, row).zip(self.labels.of_row[row]))
    }

    /// Whether a column could name things: it holds categories or whole numbers.
    pub fn is_discrete(&self, column: usize) -> bool {
        match self.frame.kind(column) {
            ColumnKind::Categories => true,
            ColumnKind::Numbers => !self.rows.iter().any(|&row| self.is_fraction(column, row)),
            ColumnKind::Dates => false,
        }
    }

    pub fn is_fraction(&self, column: usize, row: usize) -> bool {
        self.frame.value(column, row).fract().abs() > 0.0
    }
}
