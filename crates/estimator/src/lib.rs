//! Measurements of nearest-neighbour risk by simulation.
//!
//! A [`Cell`] says what to measure. The [`Planner`] chooses its [`Engine`], which makes it a [`Job`].
//! [`measure`] runs jobs to a [`Goal`], and gives each a [`Measurement`].
//!
//! | Source | What is there |
//! | --- | --- |
//! | `engines/` | The three engines, `direct`, `local` and `profile`, and what is `shared` |
//! | `run/` | Choosing an engine, running batches on all cores, and when to stop |
//! | [`timing`] | Every formula for how long work takes |
//! | `rules/` | Rules that choose their own metric: see [`Adaptive`] |
//! | [`fit`] | Coefficients and rates, from cells at several m |
//! | [`survey`] | The risk of one whole sample, and that sample's estimates of it |
//!
//! This crate does not depend on `theory`, so no measurement can use the formula that it tests.
//!
//! ```
//! use estimator::{Cell, Goal, Planner, measure};
//!
//! let problem = sim::standard("ripples", Some(2))?;
//! let (k, m) = (3, 1_000_000);
//! let mut jobs = Vec::new();
//! for p in [1.0, 2.0] {
//!     let cell = Cell::new(problem.clone(), knn::Metric::unweighted(2, p)?, k, m)?;
//!     jobs.push(Planner::default().plan(cell, None)?);
//! }
//! let measured = measure(&jobs, &Goal::precision(1e-3), 1);
//! println!("p = 2 has the excess {}", measured[1].excess());
//! assert!(measured[0].excess_over(&measured[1]).sigmas_above(0.0) > 5.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod engines;
pub mod fit;
mod measurement;
mod replicates;
mod rules;
mod run;
pub mod survey;
pub mod timing;

pub use cell::{Baseline, Cell, RuleWork};
pub use engines::direct::MAX_DIRECT_POINTS;
pub use measurement::{Allowances, Measurement, Stop};
pub use replicates::Replicates;
pub use rules::Adaptive;
pub use run::job::{Engine, Goal, Job};
pub use run::planner::{MAX_POINTS, Planner, Refusal};
pub use run::schedule::{advance, measure, seconds_left};
pub use run::tally::{REPLICATES, Tally};

/// Changes whenever a seed would give different sums, so that stored tallies are never mixed with new ones.
pub const ALGORITHM_VERSION: u32 = 4;
