//! The vote at a batch of test points, scored one neighbour at a time.
//!
//! Let V(s) be the expected cost once the nearest labels are s, if the other labels were drawn
//! from the test point's own posteriors η. Then V(∅) averages to R∞, and a neighbour whose label
//! has the law q moves the expected cost by Σ_c (q_c − η_c) · V(s, c). These *gains* add up to the
//! excess. Each is proportional to the small difference q − η, so nothing cancels.

mod sampled;
mod steps;
mod weighted;

pub use steps::{CandidateNeighbour, VoteTracker};

use knn::Vote;
use knn::counting::{Question, VoteStates};
use std::sync::Arc;

/// Listing a vote's states may take this much work, in moves × classes, for each transition that is
/// allowed in the end. Merging seldom gains more.
const WORK_PER_TRANSITION: usize = 20;

/// How a cell's votes are counted.
#[derive(Clone)]
pub enum Counting {
    /// Every state of the vote carries a weight, so the score is smooth in the random numbers.
    Weighted(Arc<VoteStates>),
    /// There are too many states, and one is sampled. Each candidate's Σb must be at most 1.
    Sampled(Vote),
}

impl Counting {
    pub fn new(vote: &Vote, classes: usize, max_transitions: usize) -> Self {
        let most_moves = WORK_PER_TRANSITION * max_transitions / classes;
        VoteStates::new(vote, classes, Question::WhoWins, most_moves)
            .filter(|states| states.transitions() <= max_transitions)
            .map_or_else(|| Self::Sampled(vote.clone()), |states| Self::Weighted(Arc::new(states)))
    }

    pub fn tracker(&self, classes: usize) -> Box<dyn VoteTracker + '_> {
        match self {
            Self::Weighted(states) => Box::new(weighted::WeightedTracker::new(states)),
            Self::Sampled(vote) => Box::new(sampled::SampledTracker::new(vote, classes)),
        }
    }

    /// The size of the machine that is followed, if one is.
    pub fn transitions(&self) -> Option<usize> {
        match self {
            Self::Weighted(states) => Some(states.transitions()),
            Self::Sampled(_) => None,
        }
    }
}
