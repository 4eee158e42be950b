//! Runs nearest-neighbour experiments and compares prediction with measurement.
//!
//! An [`Experiment`] names a study. Its [`Plan`] is a list of cells, which a run measures. The study
//! turns the measurements into an [`outcome`]: tables, figures and claims. Nothing is printed, and
//! nothing is written unless a folder is given.
//!
//! ```
//! use studies::{Experiment, Plan};
//!
//! let value = serde_json::json!({ "problem": { "kind": "ripples" }, "sampling": { "m": 1e6 } });
//! let plan = Plan::new(Experiment::from_value("ripples", &value)?)?;
//! let record = plan.run(&estimator::Unobserved)?;
//! assert_eq!(record.outcome.tables[0].name, "risk");
//! println!("{record}");
//! # Ok::<(), studies::Error>(())
//! ```

pub mod check;
pub mod data;
mod error;
pub mod experiment;
pub mod files;
mod forecast;
pub mod merge;
pub mod outcome;
mod plan;
mod plot;
pub mod predictions;
pub mod report;
mod session;
pub mod storage;
mod study;
pub mod table;
pub mod wording;

pub use error::{Error, Mistake, Result};
pub use experiment::Experiment;
pub use plan::{Plan, SavedWork};
pub use plot::plot;
pub use session::Effort;
pub use study::{schema, study_names};
