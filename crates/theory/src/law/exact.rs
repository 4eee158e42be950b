//! The exact law of one vote.

use super::TestPoints;
use super::majority::Majority;
use super::sequences::Sequences;
use knn::Vote;
use lanes::Lanes;

pub(super) enum Exact {
    Majority(Majority),
    Sequences(Sequences),
}

impl Exact {
    /// `None` if it takes too long, or if equal votes take over `most_moves` steps.
    pub fn new(vote: &Vote, classes: usize, factors: &[f64], most_moves: usize) -> Option<Self> {
        let factors = &factors[..vote.weights().len()];
        if vote.is_majority() {
            Majority::new(classes, vote.ties(), factors, most_moves).map(Self::Majority)
        } else {
            Sequences::new(vote, classes, factors).map(Self::Sequences)
        }
    }

    pub fn work(&self) -> f64 {
        match self {
            Self::Majority(law) => law.work(),
            Self::Sequences(law) => law.work(),
        }
    }

    pub fn loss(&self, at: &mut TestPoints) -> Lanes {
        match self {
            Self::Majority(law) => law.loss(at),
            Self::Sequences(law) => law.loss(at),
        }
    }

    pub fn write_slopes(&self, at: &mut TestPoints) {
        at.slopes.fill(Lanes::ZERO);
        match self {
            Self::Majority(law) => law.add_slopes(at),
            Self::Sequences(law) => law.add_slopes(at),
        }
        at.centre_slopes();
    }
}
