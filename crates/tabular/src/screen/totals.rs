//! Rows that sum up the others, as a spreadsheet's last often does.

use crate::Frame;
use crate::cells::{ColumnKind, has_word};
use crate::labels::Labels;

/// Words in the label of such a row.
const TITLES: &[&str] = &[
    "total", "totals", "subtotal", "sum", "all", "overall", "mean", "average", "avg", "median",
    "summe", "gesamt", "totale", "totaal",
];
/// A total may be this far from the sum, as a share of it, since both are rounded.
const ROUNDING: f64 = 1e-3;
/// Among fewer rows, one may equal the others' sum by chance.
const FEWEST_ROWS: usize = 8;
/// The sums are checked in at most this many columns.
const COLUMNS_CHECKED: usize = 20;

/// The rows of totals among these, in order.
pub fn totals(frame: &Frame, rows: &[usize], labels: &Labels, columns: &[usize]) -> Vec<usize> {
    if rows.len() < FEWEST_ROWS {
        return Vec::new();
    }
    let mut members = vec![Vec::new(); labels.names.len()];
    for &row in rows {
        if let Some(class) = labels.of_row[row] {
            members[class].push(row);
        }
    }
    let classes = members.iter().zip(&labels.names).filter(|(rows, _)| !rows.is_empty());
    let (titled, others): (Vec<_>, _) = classes.partition(|(_, name)| has_word(name, TITLES));

    // A class such as "average" may be real, but not if it has one row.
    let mut found =
        Vec::from_iter(titled.iter().filter(|(rows, _)| rows.len() == 1).map(|(rows, _)| rows[0]));
    let rest = Vec::from_iter(rows.iter().copied().filter(|row| !found.contains(row)));
    let numeric = columns
        .iter()
        .filter(|&&column| frame.kind(column) == ColumnKind::Numbers)
        .take(COLUMNS_CHECKED);
    let sum = |column, rows: &[usize]| frame.finite_values(column, rows).sum::<f64>();
    let sums = Vec::from_iter(numeric.map(|&column| (column, sum(column, &rest))));
    // Totals are half of a sum that includes them. That must hold in half the columns, and the `fewest`.
    let sums_up = |rows: &[usize], fewest: usize| {
        let matches = |(column, all): &&(usize, f64)| {
            (2.0 * sum(*column, rows) - all).abs() < ROUNDING * all.abs()
        };
        sums.iter().filter(matches).count() >= fewest.max(sums.len().div_ceil(2))
    };

    let subtotals = titled.iter().filter(|(rows, _)| rows.len() > 1);
    let lone = others.iter().filter(|(rows, _)| rows.len() == 1);
    found.extend(
        subtotals.chain(lone).filter(|(rows, _)| sums_up(rows, 1)).flat_map(|(rows, _)| *rows),
    );
    found.extend(rest.first().into_iter().chain(rest.last()).filter(|&&row| sums_up(&[row], 2)));
    found.sort_unstable();
    found.dedup();
    found
}
