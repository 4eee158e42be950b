//! What would make an estimate untrue: leaks, dependent rows, and cells that poison a scale.

mod codes;
mod leaks;
mod subjects;
mod totals;

pub use codes::ask_about_codes;
pub use subjects::group_names;
pub use totals::totals;

use crate::Frame;
use crate::cells::Kind;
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
    fn cells(&self, column: usize) -> impl Iterator<Item = (u64, usize)> + Clone {
        self.rows
            .iter()
            .filter_map(move |&row| self.frame.key(column, row).zip(self.labels.of_row[row]))
    }

    /// Whether a column could name things: it holds categories or whole numbers.
    fn is_discrete(&self, column: usize) -> bool {
        let is_fraction = |&row: &usize| self.frame.value(column, row).fract().abs() > 0.0;
        match self.frame.kind(column) {
            Kind::Categories => true,
            Kind::Numbers => !self.rows.iter().any(is_fraction),
            Kind::Dates => false,
        }
    }

    /// Whether a column is the first and has no heading, as the row names of pandas and R are.
    fn is_row_names(&self, column: usize) -> bool {
        let heading = &self.frame.columns[column];
        let is_unnamed = column == 0 && !heading.has_heading && self.frame.has_header();
        let marks = ["Unnamed: 0", "__index_level_", "...1", "rownames", "row.names"];
        is_unnamed || marks.iter().any(|mark| heading.name.starts_with(mark))
    }
}
