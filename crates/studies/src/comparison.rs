//! Fresh results against stored tables and published figures.

use crate::experiment::Experiment;
use crate::table::{Role, Table, Value, canonical};
use anyhow::{Context, Result};
use estimator::{Estimate, REPLICATES};
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::collections::HashMap;
use std::path::Path;

/// The chance that a whole check fails although nothing is wrong.
pub const FALSE_ALARM_RATE: f64 = 5e-5;
/// How far a figure that does not depend on the seed may move, as a fraction of itself.
const EXACT_TOLERANCE: f64 = 1e-6;

/// How many standard errors each of `count` comparisons may be off, by Bonferroni and Student.
pub fn threshold(count: usize) -> f64 {
    let tail = FALSE_ALARM_RATE / (2 * count.max(1)) as f64;
    StudentsT::new(0.0, 1.0, (REPLICATES - 1) as f64).map_or(f64::NAN, |law| -law.inverse_cdf(tail))
}

/// One fresh figure beside what it should be.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The column.
    pub quantity: String,
    /// The table and the row.
    pub place: String,
    /// The fresh figure.
    pub fresh: Estimate,
    /// The stored or published figure.
    pub expected: Estimate,
    /// A gap that is allowed on top of sampling error.
    pub tolerance: f64,
    /// Where the expected figure comes from.
    pub source: String,
}

impl Comparison {
    /// The largest gap that passes.
    pub fn allowance(&self, threshold: f64) -> f64 {
        self.tolerance + threshold * libm::hypot(self.fresh.std_error, self.expected.std_error)
    }

    /// Whether the figures agree. A NaN never does.
    pub fn passes(&self, threshold: f64) -> bool {
        (self.fresh.value - self.expected.value).abs() <= self.allowance(threshold)
    }
}

/// All that one experiment's check compares.
#[derive(Debug, Default)]
pub struct Evidence {
    /// Figures side by side.
    pub comparisons: Vec<Comparison>,
    /// Differences that need no statistics, such as a row that is missing.
    pub mismatches: Vec<String>,
}

impl Evidence {
    /// Compares a table with its stored CSV file, row by row.
    pub fn add_stored(&mut self, table: &Table, path: &Path) -> Result<()> {
        let shown = path.display();
        let read = || -> csv::Result<Vec<HashMap<String, String>>> {
            csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path)?.deserialize().collect()
        };
        let stored = read().with_context(|| format!("cannot read {shown}"))?;
        let keys = table.key_positions();
        let stored_key = |row: &HashMap<String, String>| -> Vec<String> {
            keys.iter()
                .map(|&key| {
                    row.get(&table.columns[key].name)
                        .map_or_else(String::new, |text| canonical(text))
                })
                .collect()
        };
        let mut unmatched: HashMap<_, _> =
            stored.iter().map(|row| (stored_key(row), row)).collect();
        let rows_vary = table.columns.iter().any(|column| column.role == Role::Choice);
        if unmatched.len() < stored.len() {
            self.mismatches
                .push(format!("{shown} repeats a row, or lacks a column that names its rows"));
        }
        for row in &table.rows {
            let key: Vec<String> =
                keys.iter().map(|&key| canonical(&row[key].csv_text())).collect();
            match unmatched.remove(&key) {
                Some(stored) => self.add_row(table, row, stored, &shown.to_string()),
                None if rows_vary => {}
                None => {
                    self.mismatches.push(format!("{shown} has no row for {}", table.row_name(row)))
                }
            }
        }
        if !unmatched.is_empty() && !rows_vary {
            self.mismatches.push(format!(
                "{shown} has {} rows that the experiment does not give",
                unmatched.len()
            ));
        }
        Ok(())
    }

    fn add_row(
        &mut self,
        table: &Table,
        row: &[Value],
        stored: &HashMap<String, String>,
        source: &str,
    ) {
        let number = |text: &String| text.parse().unwrap_or(f64::NAN);
        for (position, column) in table.columns.iter().enumerate() {
            let (quantity, place) = (column.name.clone(), || table.row_name(row));
            let error = match &column.role {
                Role::Estimate(error) => stored.get(error).filter(|text| !text.is_empty()),
                Role::Exact => None,
                _ => continue,
            };
            let Some(text) = stored.get(&column.name) else {
                self.mismatches.push(format!("{source} has no column {quantity}"));
                continue;
            };
            let fresh = table.estimate_at(row, position);
            let is_exact = column.role == Role::Exact;
            if is_exact && canonical(text) == canonical(&row[position].csv_text()) {
                continue;
            }
            // A prediction may also move by its numerical error, as when a release integrates anew.
            let numerical = format!("{quantity}_error");
            let ours = table.position(&numerical).and_then(|at| row[at].number());
            let theirs = stored.get(&numerical).and_then(|text| text.parse().ok());
            let numerical: f64 =
                [ours, theirs].into_iter().flatten().filter(|x| x.is_finite()).sum();
            match fresh {
                // Whether a fit exists can depend on the seed.
                _ if !is_exact && (fresh.is_none() || text.is_empty() && error.is_none()) => {}
                None => self.mismatches.push(format!(
                    "{quantity} at {} is `{}`, and `{text}` in {source}",
                    place(),
                    row[position]
                )),
                Some(fresh) => self.comparisons.push(Comparison {
                    quantity,
                    place: place(),
                    fresh,
                    expected: Estimate {
                        value: number(text),
                        std_error: error.map_or(0.0, number),
                    },
                    tolerance: numerical
                        + fresh.value.abs() * if is_exact { EXACT_TOLERANCE } else { 1e-13 },
                    source: source.into(),
                }),
            }
        }
    }

    /// Compares the tables with the experiment's `[[expect]]` entries.
    pub fn add_expectations(&mut self, experiment: &Experiment, tables: &[Table]) -> Result<()> {
        for (index, expectation) in experiment.expectations.iter().enumerate() {
            let (table, position) = experiment.expected_column(index, tables)?;
            let is_picked = |row: &&Vec<Value>| {
                let mut cell = expectation.cell.iter();
                cell.all(|(key, value)| {
                    table.position(key).is_some_and(|at| row[at].is_like(value))
                })
            };
            let rows: Vec<&Vec<Value>> = table.rows.iter().filter(is_picked).collect();
            if rows.is_empty() {
                let first = table.rows.first().map(|row| table.row_name(row)).unwrap_or_default();
                let message =
                    format!("no row of {} is this cell; the first is {first}", table.file_name());
                return Err(experiment.error_at(&format!("expect.{index}"), message));
            }
            self.comparisons.extend(rows.into_iter().map(|row| {
                Comparison {
                    quantity: expectation.quantity.clone(),
                    place: table.row_name(row),
                    fresh: table
                        .estimate_at(row, position)
                        .unwrap_or(Estimate { value: f64::NAN, std_error: 0.0 }),
                    expected: Estimate { value: expectation.value, std_error: 0.0 },
                    tolerance: expectation.tolerance,
                    source: if expectation.source.is_empty() {
                        format!("[[expect]] entry {}", index + 1)
                    } else {
                        expectation.source.clone()
                    },
                }
            }));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_match_students_t() {
        // From scipy.stats.t.isf(2.5e-5 / count, 31).
        for (count, quantile) in [(1, 4.7046), (10_000, 7.9955)] {
            assert!((threshold(count) - quantile).abs() < 1e-3, "{}", threshold(count));
        }
    }
}
