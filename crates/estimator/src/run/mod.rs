//! From a cell to its measurement, whichever engine serves it.
//!
//! The [`planner`] makes a cell into a [`job`]. The [`schedule`] runs jobs' batches on all cores, and
//! adds them to each job's [`tally`], until the job says that it has had enough.

pub mod job;
pub mod planner;
pub mod schedule;
pub mod tally;
