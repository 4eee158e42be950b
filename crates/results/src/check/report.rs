//! A whole check: how each experiment fared.

use super::{Comparison, Evidence, FALSE_ALARM_RATE, threshold};
use common::wording::{counted, percent};
use estimator::REPLICATES;
use serde::Serialize;
use std::fmt;

/// At most this many failures of one experiment are listed as text.
const LISTED: usize = 10;

/// How some experiments fared.
#[derive(Clone, Debug, Serialize)]
pub struct CheckReport {
    /// Each experiment.
    pub experiments: Vec<ExperimentCheck>,
    /// How many numbers were compared in all.
    pub compared: usize,
    /// How many standard errors each may be off.
    pub threshold: f64,
}

/// How one experiment fared.
#[derive(Clone, Debug, Serialize)]
pub struct ExperimentCheck {
    /// Its name.
    pub name: String,
    /// How many numbers were compared.
    pub compared: usize,
    /// The main quantity, and the least and the most by which a cell of it must shift to be caught.
    pub sensitivity: Option<(String, [f64; 2])>,
    /// Each thing that is wrong.
    pub failures: Vec<String>,
    /// The tables and columns that the release which stored the results did not have.
    pub newer: Vec<String>,
}

impl CheckReport {
    /// Judges the evidence of each experiment, which is given with its name.
    pub fn new(all: Vec<(String, Evidence)>) -> Self {
        let compared = all.iter().map(|(_, evidence)| evidence.comparisons.len()).sum();
        let judge = |(name, evidence): (String, Evidence)| {
            let threshold = threshold(compared, evidence.replicates);
            ExperimentCheck {
                name,
                compared: evidence.comparisons.len(),
                sensitivity: sensitivity(&evidence.comparisons, threshold),
                failures: evidence.failures(threshold),
                newer: evidence.newer,
            }
        };
        let experiments = all.into_iter().map(judge).collect();
        Self { experiments, compared, threshold: threshold(compared, REPLICATES) }
    }

    /// How many experiments failed.
    pub fn failed(&self) -> usize {
        self.experiments.iter().filter(|checked| !checked.failures.is_empty()).count()
    }
}

fn sensitivity(comparisons: &[Comparison], threshold: f64) -> Option<(String, [f64; 2])> {
    let is_measured = |each: &&Comparison| each.fresh.std_error > 0.0 && each.expected.value != 0.0;
    let measured = || comparisons.iter().filter(is_measured);
    let main = measured().find(|each| !each.is_by_product).or(measured().next())?;
    let alike = measured().filter(|each| each.quantity == main.quantity);
    let shifts = alike.map(|each| each.largest_gap(threshold) / each.expected.value.abs());
    let widen = |[least, most]: [f64; 2], shift: f64| [least.min(shift), most.max(shift)];
    Some((main.quantity.clone(), shifts.fold([f64::INFINITY, 0.0], widen)))
}

impl fmt::Display for CheckReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ExperimentCheck { name, compared, sensitivity, failures, newer } in &self.experiments {
            let status = if failures.is_empty() { "ok" } else { "FAILED" };
            write!(out, "{name}: {status}, {} compared", counted(*compared, "number"))?;
            if let Some((quantity, shifts)) = sensitivity {
                let [least, most] = shifts.map(percent);
                write!(
                    out,
                    "; the smallest shift in {quantity} that would be caught is {least} overall, \
                     and {most} in the least precise cell"
                )?;
            }
            writeln!(out)?;
            failures.iter().take(LISTED).try_for_each(|failure| writeln!(out, "  {failure}"))?;
            if failures.len() > LISTED {
                writeln!(out, "  and {} more", failures.len() - LISTED)?;
            }
            if !newer.is_empty() {
                let newer = newer.join(", ");
                writeln!(out, "  not stored by the release that wrote the results: {newer}")?;
            }
        }
        let Self { experiments, compared, threshold } = self;
        let failed = self.failed();
        write!(
            out,
            "A number may be {threshold:.1} standard errors off, for a false-alarm rate of \
             {FALSE_ALARM_RATE:e} over all {compared}.\ncheck: {} passed, {failed} failed",
            experiments.len() - failed
        )
    }
}
