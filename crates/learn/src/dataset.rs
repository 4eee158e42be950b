//! Labelled rows in a canonical order.

use super::{DataError, check_limit};
use knn::Rows;
use knn::rows::gather;
use rand::seq::SliceRandom;
use std::cmp::{Ordering, Reverse};
use std::ops::Range;

/// The most rows in a [`Dataset`].
pub const MAX_ROWS: usize = 10_000_000;
/// The most classes in a [`Dataset`].
pub const MAX_CLASSES: usize = 1000;
/// The largest size of a number in a [`Dataset`].
pub const MAX_MAGNITUDE: f64 = 1e300;

/// Labelled rows, sorted and then shuffled with a fixed seed.
///
/// So the order depends on the content alone, and any run of rows is a random sample. Classes are
/// numbered afresh, in the order of their sorted rows.
#[derive(Clone, Debug)]
pub struct Dataset {
    points: Rows,
    labels: Vec<usize>,
    given_rows: Vec<usize>,
    given_labels: Vec<usize>,
    groups: Option<Vec<usize>>,
    /// The features that each of the table's columns gave.
    columns: Vec<Range<usize>>,
}

impl Dataset {
    /// Takes two or more points, one after another, and a label below [`MAX_CLASSES`] for each.
    pub fn new(dimension: usize, points: &[f64], labels: &[usize]) -> Result<Self, DataError> {
        Self::grouped(dimension, points, labels, None)
    }

    /// As [`new`](Self::new), with the number of each row's group. Groups are held out whole.
    pub fn grouped(
        dimension: usize,
        points: &[f64],
        labels: &[usize],
        groups: Option<&[usize]>,
    ) -> Result<Self, DataError> {
        check_points(dimension, points)?;
        Self::of_rows(&Rows::new(dimension, points.to_vec()), labels, groups)
    }

    /// As [`grouped`](Self::grouped), but the points are shared and not copied.
    pub fn of_rows(
        points: &Rows,
        labels: &[usize],
        groups: Option<&[usize]>,
    ) -> Result<Self, DataError> {
        let (rows, classes) = (labels.len(), labels.iter().max().map_or(0, |last| last + 1));
        check_rows(points)?;
        check_limit("rows", rows, MAX_ROWS)?;
        check_limit("classes", classes, MAX_CLASSES)?;
        if points.len() != rows || groups.is_some_and(|groups| groups.len() != rows) {
            return Err(DataError::Shape);
        } else if rows < 2 {
            return Err(DataError::TooFewRows { rows, needed: 2 });
        }
        let mut members = vec![Vec::new(); classes];
        for row in points.sorted(groups.unwrap_or(labels)) {
            members[labels[row]].push(row);
        }
        let mut given_labels: Vec<usize> = (0..classes).collect();
        given_labels.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|label| members[label].iter().flat_map(|&row| points.row(row)));
            a.partial_cmp(b).unwrap_or(Ordering::Equal)
        });
        let mut order = Vec::with_capacity(rows);
        for (class, &label) in given_labels.iter().enumerate() {
            order.extend(members[label].iter().map(|&row| (row, class)));
        }
        order.shuffle(&mut common::stream(0, &[]));
        let (given_rows, labels): (Vec<usize>, Vec<usize>) = order.into_iter().unzip();
        let points = points.select(&given_rows);
        let groups = groups.map(|groups| gather(1, groups, &given_rows));
        let columns = (0..points.width()).map(|feature| feature..feature + 1).collect();
        let data = Self {
            points,
            labels,
            given_rows,
            given_labels,
            groups: groups.as_deref().map(renumbered),
            columns,
        };
        match data.group_sizes().len() {
            1 => Err(DataError::TooFewGroups { groups: 1, needed: 2 }),
            _ => Ok(data),
        }
    }

    /// Says how many features each of the table's columns gave. A category's share one scale.
    pub fn with_widths(self, widths: &[usize]) -> Result<Self, DataError> {
        let range =
            |end: &mut usize, width: &usize| Some(std::mem::replace(end, *end + width)..*end);
        let columns = widths.iter().scan(0, range).collect();
        (widths.iter().sum::<usize>() == self.dimension())
            .then_some(Self { columns, ..self })
            .ok_or(DataError::Shape)
    }

    /// Replaces the groups. They are given in the canonical order.
    pub(super) fn regroup(&mut self, groups: Option<&[usize]>) {
        self.groups = groups.map(renumbered);
    }

    /// The group of each row, if there are groups. They are numbered from the largest.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// A row's group. Without groups, each row is its own.
    pub fn group_of(&self, row: usize) -> usize {
        self.groups.as_ref().map_or(row, |groups| groups[row])
    }

    /// The number of rows in each group.
    pub fn group_sizes(&self) -> Vec<usize> {
        self.groups().map_or_else(|| vec![1; self.rows()], count_each)
    }

    /// The fewest rows that are left when a group is held out.
    pub fn fewest_others(&self) -> usize {
        self.rows() - self.groups().map_or(1, |groups| count_each(groups)[0])
    }

    /// The number of rows of each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = count_each(&self.labels);
        sizes.resize(self.classes(), 0);
        sizes
    }

    pub(super) fn columns(&self) -> &[Range<usize>] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The number of columns.
    pub fn dimension(&self) -> usize {
        self.points.width()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.given_labels.len()
    }

    /// The points, one after another. The first call copies them.
    pub fn points(&self) -> &[f64] {
        self.points.as_slice()
    }

    /// The points, without a copy.
    pub fn as_rows(&self) -> &Rows {
        &self.points
    }

    /// The class of each row, in the canonical numbering.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The place that a row had in the input.
    pub fn given_row(&self, row: usize) -> usize {
        self.given_rows[row]
    }

    /// The label that a class had in the input.
    pub fn given_label(&self, class: usize) -> usize {
        self.given_labels[class]
    }

    /// These rows, in this order, with the same numbering of classes. There must be one.
    pub fn subset(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<usize> = rows.into_iter().collect();
        Self {
            points: self.points.select(&rows),
            labels: gather(1, &self.labels, &rows),
            given_rows: gather(1, &self.given_rows, &rows),
            given_labels: self.given_labels.clone(),
            groups: self.groups().map(|groups| renumbered(&gather(1, groups, &rows))),
            columns: self.columns.clone(),
        }
    }
}

pub(super) fn check_points(dimension: usize, points: &[f64]) -> Result<(), DataError> {
    if dimension == 0 || points.is_empty() || !points.len().is_multiple_of(dimension) {
        return Err(DataError::Shape);
    }
    let is_usable = points.iter().all(|value| value.abs() <= MAX_MAGNITUDE);
    if is_usable { Ok(()) } else { Err(DataError::NotFinite) }
}

pub(super) fn check_rows(rows: &Rows) -> Result<(), DataError> {
    let mut is_usable = true;
    rows.for_each(|_, point| point.iter().for_each(|x| is_usable &= x.abs() <= MAX_MAGNITUDE));
    if is_usable { Ok(()) } else { Err(DataError::NotFinite) }
}

/// How often each number from 0 occurs.
pub(super) fn count_each(numbers: &[usize]) -> Vec<usize> {
    let mut counts = vec![0; numbers.iter().max().map_or(0, |last| last + 1)];
    numbers.iter().for_each(|&number| counts[number] += 1);
    counts
}

/// Numbers groups from the largest, and equal ones as they first appear, which is at random.
fn renumbered(groups: &[usize]) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..groups.len()).collect();
    rows.sort_by_key(|&row| groups[row]);
    let mut members: Vec<&[usize]> = rows.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
    members.sort_unstable_by_key(|rows| (Reverse(rows.len()), rows[0]));
    let mut numbers = vec![0; groups.len()];
    for (number, rows) in members.into_iter().enumerate() {
        rows.iter().for_each(|&row| numbers[row] = number);
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::grid;

    #[test]
    fn the_order_depends_on_neither_the_input_order_nor_the_numbering() {
        let data = grid(200, 2, 3, 4, 1);
        let reversed: Vec<usize> = (0..200).rev().collect();
        let labels: Vec<usize> = reversed.iter().map(|&row| (data.labels[row] + 1) % 4).collect();
        let other = Dataset::new(2, &gather(2, data.points(), &reversed), &labels).unwrap();
        assert_eq!((other.points(), &other.labels), (data.points(), &data.labels));
        for row in 0..200 {
            assert_eq!(other.given_label(other.labels[row]), labels[other.given_row(row)]);
        }
    }

    #[test]
    fn bad_input_is_refused() {
        let refusal = |points: &[f64], labels: &[usize]| Dataset::new(1, points, labels).err();
        assert_eq!(refusal(&[0.0, f64::NAN], &[0, 1]), Some(DataError::NotFinite));
        assert_eq!(refusal(&[0.0, 1.0], &[0, 1, 1]), Some(DataError::Shape));
        assert!(matches!(refusal(&[0.0], &[0]), Some(DataError::TooFewRows { .. })));
        assert!(matches!(refusal(&[0.0, 1.0], &[0, 1000]), Some(DataError::TooMany { .. })));
    }
}
