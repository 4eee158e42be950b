//! Columns that give the label away, or only add noise: identifiers, and copies of the label.

use super::Screen;
use crate::LeftOut;
use crate::cells::{Kind, words};
use crate::labels::{FEWEST_ROWS_JUDGED, seldom_repeat};
use std::collections::{HashMap, HashSet};

/// Headings of row numbers. R also gives "X" to row names that it reads back.
const TITLES: [&str; 16] = [
    "index",
    "idx",
    "key",
    "row",
    "rowid",
    "rowno",
    "rownum",
    "rownumber",
    "no",
    "nr",
    "obs",
    "case",
    "record",
    "sample",
    "serial",
    "sno",
];
/// N different whole numbers in a range under N² / this would, if measured, have repeated: they
/// expect half this many equal pairs, so they have none with a chance of e⁻¹⁰.
const CROWDING: f64 = 20.0;
/// A copy of the label may differ from it in one row in this many.
const ROWS_PER_SLIP: usize = 100;
/// Most columns show within this many rows that they repeat, and need no further look.
const FIRST_LOOK: usize = 1000;

impl Screen<'_> {
    /// Takes such columns out of `columns`, unless none would be left.
    pub fn leave_out(&self, columns: &mut Vec<usize>) -> Vec<LeftOut> {
        let judged = columns.iter().filter(|column| !self.kept.contains(column));
        let found: Vec<(usize, &str)> =
            judged.filter_map(|&column| Some((column, self.reason_against(column)?))).collect();
        if found.len() == columns.len() {
            return Vec::new();
        }
        columns.retain(|column| found.binary_search_by_key(column, |found| found.0).is_err());
        found
            .into_iter()
            .map(|(column, reason)| LeftOut {
                column: self.frame.columns[column].name.clone(),
                reason,
            })
            .collect()
    }

    fn reason_against(&self, column: usize) -> Option<&'static str> {
        if self.cells(column).next().is_none() {
            Some("empty")
        } else if self.is_row_names(column) {
            Some("row names")
        } else if self.is_identifier(column) {
            Some(if self.frame.kind(column) == Kind::Categories {
                "names or free text"
            } else {
                "an identifier"
            })
        } else {
            self.copies_label(column).then_some("a copy of the label")
        }
    }

    fn is_identifier(&self, column: usize) -> bool {
        let keys = || self.cells(column).map(|(key, _)| key);
        let name = words(&self.frame.columns[column].name).concat();
        let is_named = has_word(&self.frame.columns[column].name, &["id", "uuid", "guid"])
            || TITLES.contains(&name.as_str())
            || (column == 0 && self.frame.columns[0].name == "X");
        let is_text = self.frame.kind(column) == Kind::Categories;
        let mut seen = HashSet::new();
        // Most columns of measurements show a fraction at once.
        let is_fraction = |row: &usize| self.frame.value(column, *row).fract().abs() > 0.0;
        let starts_unique = || {
            !self.rows.first().is_some_and(is_fraction)
                && keys().take(FIRST_LOOK).all(|key| seen.insert(key))
        };
        if !(is_text || is_named || { starts_unique }()) || !self.is_discrete(column) {
            return false;
        }
        let (count, different) = (keys().count(), keys().collect::<HashSet<_>>().len());
        let values = || {
            self.rows
                .iter()
                .map(|&row| self.frame.value(column, row))
                .filter(|value| value.is_finite())
        };
        let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
        match (is_text, is_named) {
            _ if has_word(&self.frame.columns[column].name, &["id"]) => 2 * different > count,
            (true, _) => seldom_repeat(different, count) || different == self.rows.len(),
            (_, true) => different == count && count >= FEWEST_ROWS_JUDGED,

            _ => {
                different == count
                    && count >= FEWEST_ROWS_JUDGED
                    && CROWDING * range < (count * count) as f64
            }
        }
    }

    /// Whether each class has one value in a column, and either no two share it or its name says why.
    fn copies_label(&self, column: usize) -> bool {
        let (mut counts, mut cells) = (HashMap::<(u64, usize), usize>::new(), 0);
        for cell in self.cells(column) {
            *counts.entry(cell).or_default() += 1;
            cells += 1;
            let slips = counts.len().saturating_sub(self.labels.names.len());
            if slips > 1 + 2 * cells / ROWS_PER_SLIP {
                return false;
            }
        }
        let mut usual = vec![(0, 0); self.labels.names.len()];
        counts
            .into_iter()
            .for_each(|((key, class), count)| usual[class] = usual[class].max((count, key)));
        usual.retain(|(count, _)| *count > 0);
        let different = usual.iter().map(|(_, key)| key).collect::<HashSet<_>>().len();
        let [name, label] =
            [column, self.label].map(|column| words(&self.frame.columns[column].name));
        let is_named_alike =
            self.frame.has_header() && label.iter().all(|word| name.contains(word));
        let agreeing: usize = usual.iter().map(|(count, _)| count).sum();
        // The slips are weighed against the rows outside the commonest class, lest a rare class hide in them.
        let telling = agreeing - usual.iter().map(|(count, _)| *count).max().unwrap_or(0);
        cells >= FEWEST_ROWS_JUDGED
            && different > 1
            && (different == usual.len() || is_named_alike)
            && (cells - agreeing) * ROWS_PER_SLIP <= 2 * telling
    }
}

/// Whether a heading has one of these words.
pub fn has_word(heading: &str, among: &[&str]) -> bool {
    words(heading).iter().any(|word| among.contains(&word.as_str()))
}
