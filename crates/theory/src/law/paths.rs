//! The loss to second order, when the j-th label has the law η + A·u_j^ε + B·u_j^(2ε) and u_j is the
//! mass within the j-th neighbour's distance.
//!
//! In units of Γ(m + 1)/Γ(m + 1 + power), u_j^ε has the mean γ_j = Γ(j + ε)/Γ(j), and for i ≤ j
//! u_i^ε u_j^ε has the mean γ_i δ_j, where δ_j = Γ(j + 2ε)/Γ(j + ε). So the three orders can be
//! carried together through the states of the vote, one rank at a time.

use super::{TestPoints, rank_factors};
use knn::{Ties, Vote};
use lanes::{Lanes, vectorised};
use std::collections::BTreeMap;

/// With more moves than this, a second's work gives too few points for an integral.
const MOST_MOVES: usize = 100_000;

/// Each class's total vote, as bits, and the classes in the order of their nearest voters.
type State = (Vec<u64>, Vec<usize>);

pub(crate) struct Paths {
    ranks: Vec<Rank>,
    /// For each last state, each class's chance of being decided.
    outcomes: Vec<Vec<f64>>,
}

struct Rank {
    gamma: f64,
    delta: f64,
    /// At state · C + label, the state that follows.
    moves: Vec<usize>,
    next_states: usize,
}

impl Paths {
    /// `None` if the vote has too many states.
    pub fn new(vote: &Vote, classes: usize, power: f64) -> Option<Self> {
        let k = vote.weights().len();
        let (once, twice) = (rank_factors(k, power), rank_factors(k, 2.0 * power));
        let mut states: Vec<State> = vec![(vec![0; classes], Vec::new())];
        let (mut ranks, mut size) = (Vec::new(), 0);
        for (j, weight) in vote.weights().iter().enumerate() {
            size += states.len() * classes;
            if size > MOST_MOVES {
                return None;
            }
            let (mut places, mut next, mut moves) = (BTreeMap::new(), Vec::new(), Vec::new());
            for (state, label) in states.iter().flat_map(|s| (0..classes).map(move |c| (s, c))) {
                let (mut totals, mut order) = state.clone();
                totals[label] = (f64::from_bits(totals[label]) + weight).to_bits();
                if vote.ties() == Ties::Nearest && !order.contains(&label) {
                    order.push(label);
                }
                moves.push(*places.entry((totals, order)).or_insert_with_key(|state| {
                    next.push(state.clone());
                    next.len() - 1
                }));
            }
            let (gamma, delta) = (once[j], twice[j] / once[j]);
            ranks.push(Rank { gamma, delta, moves, next_states: next.len() });
            states = next;
        }
        let outcome = |(totals, order): State| {
            let mut chances = Vec::from_iter(totals.into_iter().map(f64::from_bits));
            vote.settle(&mut chances, order);
            chances
        };
        Some(Self { ranks, outcomes: states.into_iter().map(outcome).collect() })
    }

    pub fn work(&self) -> f64 {
        self.ranks.iter().map(|rank| 16 * rank.moves.len()).sum::<usize>() as f64
    }

    /// The loss's terms of first and second order, given each class's A and B.
    pub fn terms(&self, at: &TestPoints, first: &[Lanes], second: &[Lanes]) -> [Lanes; 2] {
        let (mut now, mut next) = (vec![[Lanes::ONE, Lanes::ZERO, Lanes::ZERO]], Vec::new());
        vectorised!({
            for Rank { gamma, delta, moves, next_states } in &self.ranks {
                next.clear();
                next.resize(*next_states, [Lanes::ZERO; 3]);
                for (&[w0, w1, w2], moves) in now.iter().zip(moves.chunks_exact(first.len())) {
                    let (once, twice, late) = (w0 * *gamma, w0 * (gamma * delta), w1 * *delta);
                    for (label, &to) in moves.iter().enumerate() {
                        let eta = at.posteriors[label];
                        next[to][0] += w0 * eta;
                        next[to][1] += w1 * eta + once * first[label];
                        next[to][2] += w2 * eta + late * first[label] + twice * second[label];
                    }
                }
                std::mem::swap(&mut now, &mut next);
            }
            let mut terms = [Lanes::ZERO; 2];
            for (weights, chances) in now.iter().zip(&self.outcomes) {
                let cost = Lanes::combine(chances, &at.decision_costs);
                terms[0] += weights[1] * cost;
                terms[1] += weights[2] * cost;
            }
            terms
        })
    }
}
