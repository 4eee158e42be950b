//! The nearest-neighbour classifier: metrics, search, rules, a fitted model and condensing.
//!
//! A [`Space`] measures distance, and an [`Index`] finds neighbours in it. A [`Model`] owns labelled
//! rows, and classifies by any [`Rule`]. [`Vote`] is the usual rule; here is another.
//!
//! ```
//! use knn::{Metric, Model, Rule, Space, TieOrder, Ties, Vote, Voter};
//!
//! /// Follows one of the three nearest points, with a chance that falls with its distance.
//! struct RandomNeighbour;
//!
//! impl Rule for RandomNeighbour {
//!     fn k(&self) -> usize {
//!         3
//!     }
//!
//!     fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
//!         let weight = |voter: &Voter| 1.0 / (1.0 + voter.distance);
//!         let total: f64 = voters.iter().map(weight).sum();
//!         chances.fill(0.0);
//!         voters.iter().for_each(|voter| chances[voter.label] += weight(voter) / total);
//!     }
//! }
//!
//! let space = Space::new(Metric::unweighted(2, 2.0)?, None)?;
//! let points = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 5.0, 5.0];
//! let model = Model::new(&space, &points, vec![0, 1, 1, 0], 2, TieOrder::Shared);
//! assert_eq!(model.predictions(&Vote::majority(3, Ties::Nearest), &[0.0, 0.0]), [1]);
//! assert_eq!(model.probabilities(&RandomNeighbour, &[0.0, 0.0]), [[0.5, 0.5]]);
//! # Ok::<(), knn::MetricError>(())
//! ```
//!
//! | For | See |
//! | --- | --- |
//! | The rules that users choose by name | [`rules`] |
//! | Counting a vote over many sequences of labels | [`counting`] |
//! | Keeping fewer rows | [`condense`] |
//! | Tables that are scaled and reordered without copying | [`Rows`] |
//! | Matrix arithmetic with the same bits everywhere | [`matrix`] |

pub mod condense;
mod costs;
pub mod counting;
mod guarantee;
pub mod matrix;
mod model;
pub mod rows;
pub mod rules;
mod search;
mod space;
#[cfg(test)]
mod testing;
mod vote;

pub use costs::Costs;
pub use guarantee::deleted_mean_squared_error;
pub use model::{LocalVote, Model, Neighbourhood, Rule, TieOrder, TiedRows};
pub use rows::Rows;
pub use search::{Index, Neighbour, Queries, Reach};
pub use space::{Metric, MetricError, Space, is_exact};
pub use vote::{DistanceTies, Ties, Vote, Voter};
