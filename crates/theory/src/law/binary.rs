//! Odd numbers of equal votes between two classes, which together cost what the largest does.

use super::PosteriorBatch;
use knn::counting::TwoClassMajority;
use lanes::{Lanes, vectorised};

pub struct BinaryLaws {
    /// Each vote's k, in ascending order, and Σ γ_j over its ranks.
    votes: Vec<(usize, f64)>,
}

impl BinaryLaws {
    pub fn new(sizes: impl Iterator<Item = usize>, rank_factors: &[f64]) -> Self {
        Self { votes: sizes.map(|k| (k, rank_factors[..k].iter().sum())).collect() }
    }

    pub fn work(&self) -> f64 {
        self.votes.last().map_or(0, |(k, _)| 6 * (k / 2 + self.votes.len())) as f64
    }

    /// Written so that it stays accurate where either class is rare.
    pub fn write_losses(&self, at: &PosteriorBatch, losses: &mut [Lanes]) {
        let eta = &at.posteriors;
        let cost = &at.decision_costs;
        vectorised!({
            let alone = eta[0] * cost[0] + eta[1] * cost[1];
            let gain = (eta[0] - eta[1]) * (cost[0] - cost[1]) * 0.5;
            let mut majority = TwoClassMajority::new(eta[0], eta[1]);
            for (loss, &(k, _)) in losses.iter_mut().zip(&self.votes) {
                majority.grow_to(k);
                *loss = alone + gain * majority.even_splits;
            }
        });
    }

    /// A label matters when the others split evenly.
    pub fn each_slopes(
        &self,
        at: &mut PosteriorBatch,
        visit: &mut dyn FnMut(usize, &PosteriorBatch),
    ) {
        let gap = at.decision_costs[0] - at.decision_costs[1];
        let mut majority = TwoClassMajority::new(at.posteriors[0], at.posteriors[1]);
        for (place, &(k, factors)) in self.votes.iter().enumerate() {
            vectorised!({
                majority.grow_to(k);
                let lead = majority.even_split * gap * factors;
                at.slopes[0] = lead * at.posteriors[1];
                at.slopes[1] = -(lead * at.posteriors[0]);
            });
            visit(place, at);
        }
    }
}
