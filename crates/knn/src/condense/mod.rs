//! Rules that choose which rows of a labelled sample to keep.
//!
//! Each takes the points one after another, and a label for each, counted from zero. Each returns
//! the indices of the kept rows, in increasing order.

mod cover;
mod hart;
mod selective;
#[cfg(test)]
mod tests;
mod wilson;

pub use hart::hart;
pub use selective::{DEFAULT_WORK, Selection, TooLarge, selective, selective_within};
pub use wilson::wilson;

use crate::{Index, Neighbour, Space};

/// Stands for a row that has not been found.
const NOBODY: Neighbour = Neighbour { index: 0, distance: f64::INFINITY };

#[derive(Clone, Copy)]
struct Rows<'a> {
    space: &'a Space,
    points: &'a [f64],
    labels: &'a [usize],
}

impl Rows<'_> {
    fn point(&self, row: usize) -> &[f64] {
        let n = self.space.metric().dimension();
        &self.points[row * n..][..n]
    }

    /// Whether `a` is nearer to `row` than `b` is, by more than rounding.
    fn is_nearer(&self, row: usize, a: Neighbour, b: Neighbour) -> bool {
        let measured = |other: Neighbour| (self.point(other.index), other.distance);
        a.distance < b.distance
            && (b == NOBODY || !self.space.ruler(self.point(row)).ties(measured(a), measured(b)))
    }

    fn gather(&self, rows: &[usize]) -> Vec<f64> {
        crate::rows::gather(self.space.metric().dimension(), self.points, rows)
    }

    fn index(&self, rows: &[usize]) -> Index {
        Index::new(self.space, &self.gather(rows))
    }
}

fn marked(marks: &[bool]) -> Vec<usize> {
    (0..marks.len()).filter(|&row| marks[row]).collect()
}
