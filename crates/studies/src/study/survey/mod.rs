//! The studies of Devroye and Wagner's survey.
//!
//! Each is a [`Survey`]: what to measure on one reference sample, and what to conclude.

mod cell;
mod checks;
mod condensed_bound;
mod condensing;
mod consistency;
mod convergence;
mod cover_hart;
mod error_estimates;
mod findings;
mod local_rules;
mod plan;
mod regions;
mod tails;
mod ties;
mod verdict;

use crate::experiment::{Experiment, SurveySettings};
use crate::outcome::Outcome;
use crate::study::Planner;
use crate::table::Table;
use anyhow::Result;
use cell::Trial;
use findings::Findings;
use plan::plan;

/// Each study's name and planner.
pub const STUDIES: &[(&str, Planner)] = &[
    ("ties", |experiment| plan(experiment, &ties::TieRules)),
    ("local-rules", |experiment| plan(experiment, &local_rules::LocalRules)),
    ("cover-hart", |experiment| plan(experiment, &cover_hart::CoverHart)),
    ("convergence", |experiment| plan(experiment, &convergence::Convergence)),
    ("consistency", |experiment| plan(experiment, &consistency::Consistency)),
    ("error-estimates", |experiment| plan(experiment, &error_estimates::ErrorEstimates)),
    ("condensing", |experiment| plan(experiment, &condensing::CondensingMethods)),
    ("condensed-bound", |experiment| plan(experiment, &condensed_bound::CondensedBound)),
];

/// One study of the survey.
trait Survey: Sync {
    /// Whether it looks at the L_m of single samples, and so needs more test points as m grows.
    fn looks_at_single_samples(&self) -> bool {
        false
    }

    /// Whether it compares with R* and R∞.
    fn needs_limits(&self) -> bool {
        false
    }

    /// Refuses what this study cannot use.
    fn check(&self, _experiment: &Experiment) -> Result<()> {
        Ok(())
    }

    /// The settings that [`measure`](Self::measure) reads.
    fn key(&self, _settings: &SurveySettings) -> String {
        String::new()
    }

    /// The rough processor seconds for one sample, given those for one search of it.
    fn seconds(&self, _settings: &SurveySettings, m: f64, tests: f64, search: f64) -> f64 {
        (m + tests) * search
    }

    /// Equally many figures for each of the trial's votes, one vote after another. Shards
    /// store them, so their order is part of a format.
    fn measure(&self, trial: &Trial) -> Vec<f64>;

    /// Its tables, without rows.
    fn tables(&self, experiment: &Experiment) -> Vec<Table>;

    fn conclude(&self, findings: &Findings) -> Outcome;
}
