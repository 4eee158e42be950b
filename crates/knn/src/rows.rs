//! Points that are stored one after another in a flat slice.

use rayon::prelude::*;
use std::cmp::Ordering;

/// The chosen rows of a flat table of this width.
pub fn gather<T: Copy>(width: usize, table: &[T], rows: &[usize]) -> Vec<T> {
    let mut chosen = Vec::with_capacity(width * rows.len());
    rows.iter().for_each(|row| chosen.extend_from_slice(&table[row * width..][..width]));
    chosen
}

/// The rows, in the order of their coordinates, then of their labels, then of their places.
pub fn sorted(dimension: usize, points: &[f64], labels: &[usize]) -> Vec<usize> {
    let rest = |row: usize| (&points[row * dimension..][..dimension], labels[row], row);
    // The first coordinate is kept beside each row, since it settles most comparisons.
    let mut keyed: Vec<(f64, usize)> = points.iter().step_by(dimension).copied().zip(0..).collect();
    keyed.par_sort_unstable_by(|a, b| {
        let order = if a.0 == b.0 { rest(a.1).partial_cmp(&rest(b.1)) } else { a.partial_cmp(b) };
        order.unwrap_or(Ordering::Equal)
    });
    keyed.into_iter().map(|(_, row)| row).collect()
}
