//! The studies of Devroye and Wagner's survey.
//!
//! Each says what to measure on one reference sample, and concludes from many such samples.

mod checks;
mod condensed_bound;
mod condensing;
mod consistency;
mod convergence;
mod cover_hart;
mod error_estimates;
mod local_rules;
mod regions;
mod rows;
mod samples;
mod tail_rate;
mod tails;
mod ties;
mod verdict;

pub use condensed_bound::CondensedBound;
pub use condensing::CondensingMethods;
pub use consistency::Consistency;
pub use convergence::Convergence;
pub use cover_hart::CoverHart;
pub use error_estimates::ErrorEstimates;
pub use local_rules::LocalRules;
pub use ties::TieRules;

/// What each of the survey's studies is written with.
mod prelude {
    pub use super::rows::{Row, Rows, Trend, dashed, ends, measured, sample_size_axis};
    pub use super::samples::{Probe, Samples, Trial};
    pub use crate::study::{Measured, Setting, Study};
    pub use common::wording::{listed, short};
    pub use common::{Estimate, Result};
    pub use experiment::{Checked, Experiment, KeySet, NumberList, StudyKeys, require};
    pub use figure::{Axis, Figure, Layer, Panel, Point, Series};
    pub use results::outcome::{Claim, DECISIVE, Outcome, Status};
    pub use results::table::{Columns, Role, Table};
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use std::sync::Arc;
}
