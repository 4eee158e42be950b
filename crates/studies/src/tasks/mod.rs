//! The two kinds of work that studies share.

pub mod samples;
pub mod simulation;
