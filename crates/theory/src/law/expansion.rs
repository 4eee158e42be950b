//! The loss to second order, when the j-th label has the law η + A·u_j^ε + B·u_j^(2ε) and u_j is the
//! mass within the j-th neighbour's distance.
//!
//! In units of Γ(m + 1)/Γ(m + 1 + power), u_j^ε has the mean γ_j = Γ(j + ε)/Γ(j), and for i ≤ j
//! u_i^ε u_j^ε has the mean γ_i δ_j, where δ_j = Γ(j + 2ε)/Γ(j + ε). So the three orders can be
//! carried together through the states of the vote, one rank at a time.

use super::{PosteriorBatch, rank_factors};
use knn::Vote;
use knn::counting::{Question, VoteStates};
use lanes::{Lanes, Scratch, vectorised};

/// With more moves than this, a second's work gives too few points for an integral.
const MOST_MOVES: usize = 100_000;

pub struct LossExpansion {
    states: VoteStates,
    gammas: Vec<f64>,
    /// γ_j δ_j.
    products: Vec<f64>,
}

impl LossExpansion {
    /// `None` if the vote has too many states.
    pub fn new(vote: &Vote, classes: usize, power: f64) -> Option<Self> {
        let k = vote.weights().len();
        Some(Self {
            states: VoteStates::new(vote, classes, Question::WhoWins, MOST_MOVES)?,
            gammas: rank_factors(k, power),
            products: rank_factors(k, 2.0 * power),
        })
    }

    pub fn work(&self) -> f64 {
        16.0 * self.states.transitions() as f64
    }

    /// The loss's terms of first and second order, given each class's A and B. Each sums to zero.
    pub fn terms(&self, at: &PosteriorBatch, first: &[Lanes], second: &[Lanes]) -> [Lanes; 2] {
        let states = &self.states;
        let mut values = Scratch::zeros(0);
        states.expected_loss(&|_| &at.posteriors, &at.decision_costs, &mut values);
        // The chance of each state under η, and its term of first order.
        let mut chances = Scratch::zeros(states.states());
        let mut changes = Scratch::zeros(states.states());
        chances[states.start] = Lanes::ONE;
        let mut terms = [Lanes::ZERO; 2];
        vectorised!(for (rank, level) in states.levels.iter().enumerate() {
            let gamma = self.gammas[rank];
            let delta = self.products[rank] / gamma;
            for state in level.clone() {
                let chance = chances[state];
                let change = changes[state];
                let once = chance * gamma;
                let gain = states.look_ahead(state, first, &values);
                terms[0] += once * gain;
                terms[1] +=
                    (change * gain + once * states.look_ahead(state, second, &values)) * delta;
                for (label, &next) in states.next(state).iter().enumerate() {
                    chances[next as usize] += chance * at.posteriors[label];
                    changes[next as usize] += change * at.posteriors[label] + once * first[label];
                }
            }
        });
        terms
    }
}
