//! Stored results and published numbers, held to a fresh run on another seed.
//!
//! Stored files are first held to each other: every CSV cell to its copy in `result.json`, and that
//! file to its digest. Then `result.json` is held to the fresh run, each column by its
//! [`Role`](crate::table::Role).
//!
//! Some things cannot be compared with a run on another seed, and are held only to the digest: the
//! roles `Trials`, `BestK` and `Detail`; sentences and figures, which are made from the tables;
//! whether a claim is decided; and the experiment, which may be edited in ways that change no number.

mod cells;
mod comparison;
mod evidence;
mod report;
mod stored;
mod verdicts;

pub use comparison::{Comparison, FALSE_ALARM_RATE, threshold};
pub use evidence::Evidence;
pub use report::{CheckReport, ExperimentCheck};
pub use stored::Stored;
