//! What the check of one experiment has found.

use super::Comparison;
use crate::picked::picked_rows;
use crate::table::Table;
use common::{Estimate, Result};
use experiment::Experiment;

/// All that one experiment's check compares.
#[derive(Debug, Default)]
pub struct Evidence {
    /// The replicates that each standard error comes from.
    pub replicates: usize,
    /// Numbers side by side.
    pub comparisons: Vec<Comparison>,
    /// Differences that need no statistics, such as a row that is missing.
    pub mismatches: Vec<String>,
    /// The tables and columns that the release which stored the results did not have.
    pub newer: Vec<String>,
}

impl Evidence {
    pub(super) fn refuse_nan(&mut self, table: &Table) {
        for row in &table.rows {
            for (heading, _) in table.headings().zip(row).filter(|(_, value)| value.is_nan()) {
                self.mismatches
                    .push(format!("the fresh {heading} at {} is NaN", table.row_name(row)));
            }
        }
    }

    /// Compares the tables with the experiment's `[[expect]]` entries.
    pub fn add_expectations(&mut self, experiment: &Experiment, tables: &[Table]) -> Result<()> {
        for (index, expectation) in experiment.expectations.iter().enumerate() {
            let (table, column, rows) = picked_rows(experiment, &expectation.pick, tables)?;
            let failed = Estimate { value: f64::NAN, std_error: 0.0 };
            self.comparisons.extend(rows.into_iter().map(|row| Comparison {
                quantity: expectation.pick.quantity.clone(),
                is_by_product: table.columns[column].is_by_product,
                place: table.row_name(row),
                fresh: table.estimate_at(row, column).unwrap_or(failed),
                expected: Estimate { value: expectation.value, std_error: 0.0 },
                tolerance: expectation.tolerance,
                source: match &*expectation.source {
                    "" => format!("[[expect]] entry {}", index + 1),
                    source => source.into(),
                },
            }));
        }
        Ok(())
    }

    /// Each thing that is wrong, in words, if a number may be `threshold` standard errors off.
    pub fn failures(&self, threshold: f64) -> Vec<String> {
        let describe = |comparison: &Comparison| {
            let Comparison { quantity, place, fresh, expected, source, .. } = comparison;
            let allowed = comparison.largest_gap(threshold);
            format!(
                "{quantity} at {place} is {fresh}, against {expected} in {source}; the gap may be {allowed:.1e}"
            )
        };
        let off = self.comparisons.iter().filter(|comparison| !comparison.passes(threshold));
        self.mismatches.iter().cloned().chain(off.map(describe)).collect()
    }
}
