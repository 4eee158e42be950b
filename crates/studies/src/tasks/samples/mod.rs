//! Something measured on each of many independent reference samples.

mod means;
pub mod refusals;
mod task;

pub use means::{SampleRow, SampleRows, SampleTrend};
pub use task::{Procedure, Samples, Trial};
