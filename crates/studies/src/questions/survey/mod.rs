//! The studies of Devroye and Wagner's survey.
//!
//! Each says what to measure on one reference sample, and concludes from many such samples.

pub mod condensed_bound;
pub mod condensing;
pub mod consistency;
pub mod convergence;
pub mod cover_hart;
pub mod error_estimates;
pub mod local_rules;
mod regions;
mod tail_rate;
mod tails;
pub mod ties;
mod verdict;
