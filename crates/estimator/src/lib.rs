//! Measurements of nearest-neighbour risk by simulation.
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
mod rules;
mod run;
pub mod survey;

pub use cell::{Baseline, Cell};
pub use engines::direct::MAX_DIRECT_POINTS;
pub use rules::Adaptive;
pub use run::job::{Goal, Job, Standing};
pub use run::planner::{Engine, MAX_POINTS, Planner, Refusal};
pub use run::schedule::{advance, measure, seconds_left};
pub use run::tally::{Measurement, REPLICATES, Stop, Tally};

/// Changes whenever a seed would give different sums, so that stored tallies are never mixed with new ones.
pub const ALGORITHM_VERSION: u32 = 3;
