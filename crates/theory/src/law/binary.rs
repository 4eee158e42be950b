//! Odd numbers of equal votes between two classes. Each k = 2h + 1 follows from the one before, so
//! all of them together cost what the largest does.

use super::TestPoints;
use lanes::{Lanes, lanes, vectorised};

/// A chance below this is dropped before it is subnormal, where arithmetic is slow.
const FAINT: f64 = 1e-250;

pub(super) struct Binary {
    /// Each vote's h, in ascending order, and Σ γ_j over its ranks.
    votes: Vec<(usize, f64)>,
}

impl Binary {
    pub fn new(sizes: impl Iterator<Item = usize>, rank_factors: &[f64]) -> Self {
        Self { votes: sizes.map(|k| (k / 2, rank_factors[..k].iter().sum())).collect() }
    }

    pub fn work(&self) -> f64 {
        self.votes.last().map_or(0, |(half, _)| 6 * half + 6 * self.votes.len()) as f64
    }

    /// The first class wins with the chance η + (η − ½) Σ_{j=1}^{h} C(2j, j) (η(1 − η))ʲ.
    pub fn each_loss(&self, at: &TestPoints, mut visit: impl FnMut(usize, Lanes)) {
        let [first, second] = [0, 1].map(|class| (at.posteriors[class], at.decision_costs[class]));
        vectorised!({
            let balance = first.0 * second.0 * 4.0;
            let alone = first.0 * first.1 + second.0 * second.1;
            let gain = (first.0 - second.0) * (first.1 - second.1) * 0.5;
            let (mut split, mut splits, mut done) = (Lanes::ONE, Lanes::ZERO, 0);
            for (place, &(half, _)) in self.votes.iter().enumerate() {
                for j in std::mem::replace(&mut done, half) + 1..=half {
                    split = next_split(split, balance, j);
                    splits += split;
                }
                visit(place, alone + gain * splits);
            }
        });
    }

    /// A label matters when the other 2h split evenly.
    pub fn each_slopes(&self, at: &mut TestPoints, mut visit: impl FnMut(usize, &TestPoints)) {
        let (first, second) = (at.posteriors[0], at.posteriors[1]);
        let (balance, gap) = (first * second * 4.0, at.decision_costs[0] - at.decision_costs[1]);
        let (mut split, mut done) = (Lanes::ONE, 0);
        for (place, &(half, factors)) in self.votes.iter().enumerate() {
            vectorised!({
                for j in std::mem::replace(&mut done, half) + 1..=half {
                    split = next_split(split, balance, j);
                }
                let lead = split * gap * factors;
                (at.slopes[0], at.slopes[1]) = (lead * second, -(lead * first));
            });
            visit(place, at);
        }
    }
}

/// The chance that 2j votes split evenly, from that for 2j − 2.
#[inline(always)]
fn next_split(split: Lanes, balance: Lanes, j: usize) -> Lanes {
    let next = split * balance * (1.0 - 0.5 / j as f64);
    lanes!(|i| if next[i] > FAINT { next[i] } else { 0.0 })
}
