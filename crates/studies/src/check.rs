//! Experiments run afresh, for a check.

use crate::plan::Plan;
use common::{Observer, Result};
use experiment::Experiment;
use results::check::{CheckReport, Evidence, Stored};

/// Runs each experiment on a second seed, derived from its own, and holds it to its
/// `[[expect]]` entries and to any stored results.
pub fn check(
    subjects: Vec<(Experiment, Option<Stored>)>,
    observer: &dyn Observer,
) -> Result<CheckReport> {
    // Every file is planned before any is simulated, so that a bad one is reported at once.
    let mut plans = Vec::new();
    for (mut experiment, stored) in subjects {
        experiment.seed = sim::derive_seed(experiment.seed, &[u64::MAX]);
        plans.push((Plan::new(experiment)?, stored));
    }
    let mut all = Vec::new();
    for (plan, stored) in &plans {
        let experiment = plan.experiment();
        let fresh = plan.run(observer)?.outcome;
        let mut evidence =
            Evidence::new(&fresh, stored.as_ref(), plan.study.replicates(experiment));
        evidence.add_expectations(experiment, &fresh.tables)?;
        all.push((experiment.name.clone(), evidence));
    }
    Ok(CheckReport::new(all))
}
