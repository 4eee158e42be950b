//! The studies of Devroye and Wagner's survey.
//!
//! Each says what to measure on one reference sample, and concludes from many such samples.

mod condensed_bound;
mod condensing;
mod consistency;
mod convergence;
mod cover_hart;
mod error_estimates;
mod local_rules;
mod regions;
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
