//! What every study is written with.

pub use crate::framework::{Key, Row, Setting, Study, TheoryDepth};
pub use crate::tasks::samples::{Procedure, SampleRow, SampleRows, SampleTrend, Samples, Trial};
pub use crate::tasks::simulation::{RiskRow, RiskRows, RiskTrend, Simulation, matrix_text, onset};
pub use common::wording::{counted, exponent, listed, percent, rounded, short, size};
pub use common::{Estimate, Result};
pub use estimator::{Baseline, Measurement};
pub use experiment::{Checked, Experiment, KeySet, NumberList, StudyKeys, Weights, require};
pub use figure::{Axis, Figure, Label, Layer, Panel, Point, Series};
pub use results::figures::{Plotter, size_axis};
pub use results::outcome::{Claim, DECISIVE, Outcome, Status};
pub use results::table::{Columns, Role, Table};
pub use schemars::JsonSchema;
pub use serde::{Deserialize, Serialize};
pub use std::sync::Arc;
pub use theory::{Computed, Scope};
