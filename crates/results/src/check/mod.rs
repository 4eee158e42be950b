//! Stored results and published numbers, held to a fresh run on another seed.
//!
//! Stored files are first held to each other: every CSV cell to its copy in `result.json`, and that
//! file to its digest. Then `result.json` is held to the fresh run, each column by its
//! [`Role`](crate::table::Role).

mod cells;
mod report;
mod stored;
mod verdicts;

pub use report::{Checked, Report};
pub use stored::Stored;

use crate::outcome::Outcome;
use crate::picked::picked_rows;
use crate::table::Table;
use common::{Estimate, Result};
use estimator::REPLICATES;
use experiment::Experiment;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance that a whole check fails although nothing is wrong.
pub const FALSE_ALARM_RATE: f64 = 5e-5;

/// All that is stored and cannot be compared with a run on another seed. It is still held to the
/// other stored files, so an edit to it is caught. A column that is left out here fails the check.
pub const NOT_COMPARABLE: &[&str] = &[
    // Sampling stops at a stage that depends on the seed.
    "risk.trials",
    "risk.stopped",
    // Each turns on whether a measurement passed a threshold.
    "samples.extrapolated",
    "diagnosis.leading_term_from",
    "tails.conjecture",
    // The best k is chosen among values that differ by less than their noise. Its regret is compared.
    "best-k.k",
    "best-k.k_low",
    "best-k.k_high",
    "rules.k",
    "rules.against_k",
    // The largest of the replicates has no standard error.
    "convergence.farthest",
    "consistency.largest_excess",
    "deviations.largest_deviation",
    "condensing.largest_gap",
    // These restate an estimate that is compared, on a scale where its error is far from normal.
    "best.p",
    "best.matrix",
    "condensing.bound_useful_from",
    // Words and pictures made from the tables.
    "result.json: overview, summary, diagnosis, warnings, figures, a verdict's closest rival",
    // Claims turn on thresholds too, so only opposite verdicts count as a difference.
    "result.json: whether a claim is made or decided, and its words",
    // The file may since have been edited in ways that change no number.
    "result.json: name, title, seed, experiment, source",
];

/// How many standard errors each of `count` comparisons may be off, by Bonferroni and Student,
/// when errors come from so many `replicates`.
pub fn threshold(count: usize, replicates: usize) -> f64 {
    let tail = FALSE_ALARM_RATE / (2 * count.max(1)) as f64;
    let degrees = (replicates.min(REPLICATES) - 1) as f64;
    StudentsT::new(0.0, 1.0, degrees).map_or(f64::NAN, |law| -law.inverse_cdf(tail))
}

/// One fresh number beside what it should be.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The column.
    pub quantity: String,
    /// The row.
    pub place: String,
    /// The fresh number.
    pub fresh: Estimate,
    /// The stored or published number.
    pub expected: Estimate,
    /// A gap that is allowed on top of sampling error.
    pub tolerance: f64,
    /// Where the expected number comes from.
    pub source: String,
}

impl Comparison {
    /// The largest gap that passes.
    pub fn allowance(&self, threshold: f64) -> f64 {
        self.tolerance + threshold * libm::hypot(self.fresh.std_error, self.expected.std_error)
    }

    /// Whether the numbers agree. A NaN never does.
    pub fn passes(&self, threshold: f64) -> bool {
        self.fresh.value == self.expected.value
            || (self.fresh.value - self.expected.value).abs() <= self.allowance(threshold)
    }
}

/// All that one experiment's check compares.
#[derive(Debug)]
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
    /// Holds a `fresh` outcome to the results that are `stored`, if any.
    pub fn new(fresh: &Outcome, stored: Option<&Stored>, replicates: usize) -> Self {
        let mut evidence =
            Self { replicates, comparisons: Vec::new(), mismatches: Vec::new(), newer: Vec::new() };
        fresh.tables.iter().for_each(|table| evidence.refuse_nan(table));
        if let Some(stored) = stored {
            evidence.mismatches.extend(stored.inconsistencies());
            if let Some(record) = &stored.record {
                evidence.add_tables(&fresh.tables, record);
                evidence.mismatches.extend(verdicts::disagreements(fresh, &record.outcome));
            }
        }
        evidence
    }

    fn refuse_nan(&mut self, table: &Table) {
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
            let allowed = comparison.allowance(threshold);
            format!(
                "{quantity} at {place} is {fresh}, against {expected} in {source}; the gap may be {allowed:.1e}"
            )
        };
        let off = self.comparisons.iter().filter(|comparison| !comparison.passes(threshold));
        self.mismatches.iter().cloned().chain(off.map(describe)).collect()
    }
}
