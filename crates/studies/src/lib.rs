//! Runs nearest-neighbour experiments and compares prediction with measurement.
//!
//! An [`Experiment`] names a study. Its [`Plan`] is a list of cells, which a run measures. The study
//! turns the measurements into an [`outcome`]: tables, figures and claims. Nothing is printed, and
//! nothing is written unless a folder is given.
//!
//! ```
//! use experiment::Experiment;
//! use studies::Plan;
//!
//! let value = serde_json::json!({ "problem": { "kind": "ripples" }, "sampling": { "m": 1e6 } });
//! let plan = Plan::new(Experiment::from_value("ripples", &value)?)?;
//! let record = plan.run(&common::Unobserved)?;
//! assert_eq!(record.outcome.tables[0].name, "risk");
//! println!("{record}");
//! # Ok::<(), common::Error>(())
//! ```

mod check;
mod forecast;
mod plan;
pub mod predictions;
pub mod saved;
mod study;

pub use check::check;
pub use plan::{Plan, SavedWork};
pub use study::{schema, study_names};
