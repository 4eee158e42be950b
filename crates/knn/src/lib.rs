//! The nearest-neighbour classifier: metrics, search, votes and condensing.
//!
//! A [`Space`] measures distance, an [`Index`] finds neighbours, and a [`Rule`] turns them into a
//! decision. [`Vote`] is the usual rule; here is another.
//!
//! ```
//! use knn::{DistanceTies, Index, Metric, Rule, Space, Ties, Vote, Voter};
//!
//! /// Follows one of the three nearest points, with a chance that falls with its distance.
//! struct Lottery;
//!
//! impl Rule for Lottery {
//!     fn k(&self) -> usize {
//!         3
//!     }
//!
//!     fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
//!         let tickets = |voter: &Voter| 1.0 / (1.0 + voter.distance);
//!         let total: f64 = voters.iter().map(tickets).sum();
//!         chances.fill(0.0);
//!         voters.iter().for_each(|voter| chances[voter.label] += tickets(voter) / total);
//!     }
//! }
//!
//! let space = Space::new(Metric::unweighted(2, 2.0)?, None)?;
//! let points = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 5.0, 5.0];
//! let labels = [0, 1, 1, 0];
//! let neighbours = Index::new(&space, &points).nearest_with_ties(&[0.0, 0.0], 3);
//!
//! let (mut voters, mut chances) = (Vec::new(), [0.0; 2]);
//! DistanceTies::Share.voters(neighbours.of(0), 3, &labels, 0.0, &[], &mut voters);
//! Vote::majority(3, Ties::Nearest).decide(&voters, &mut chances);
//! assert_eq!(chances, [0.0, 1.0]);
//! Lottery.decide(&voters, &mut chances);
//! assert_eq!(chances, [0.5, 0.5]);
//! # Ok::<(), knn::MetricError>(())
//! ```

pub mod condense;
mod costs;
pub mod matrix;
mod search;
mod space;
#[cfg(test)]
mod testing;
mod vote;

pub use costs::Costs;
pub use search::{Index, Neighbour, Neighbours, Queries, Reach};
pub use space::{Metric, MetricError, Space, is_exact};
pub use vote::{DistanceTies, Rule, Ties, Vote, Voter};
