//! Votes whose weights fall with distance (Dudani 1976).

use crate::vote::normalise;
use crate::{Neighbour, Rule, Ties, Vote, Voter};

/// A vote among the k nearest points, each with the weight of its distance.
#[derive(Clone, Copy, Debug)]
pub struct ByDistance {
    k: usize,
    ties: Ties,
    /// Takes a voter's distance, the nearest voter's and the farthest's.
    weight: fn(f64, f64, f64) -> f64,
}

impl ByDistance {
    /// Weights in proportion to 1 / distance. Points at the query itself take the whole vote.
    pub fn inverse(k: usize, ties: Ties) -> Self {
        // Zeros may have been moved apart in their last bits, to put them in order.
        let weight = |own, near, _| if own < f64::MIN_POSITIVE { 1.0 } else { near / own };
        Self { k, ties, weight }
    }

    /// Weights that fall linearly from the nearest distance to the k-th, unless those are equal.
    pub fn dudani(k: usize, ties: Ties) -> Self {
        let weight = |own, near, far: f64| {
            // Equal distances may have been moved apart, but by far less than this.
            let is_spread = far - near > 1e-9 * far + f64::MIN_POSITIVE;
            if is_spread { (far - own) / (far - near) } else { 1.0 }
        };
        Self { k, ties, weight }
    }

    /// Weights that fall linearly from the query to just past the k-th distance, so that a lone
    /// neighbour still counts.
    pub fn triangular(k: usize, ties: Ties) -> Self {
        let weight = |own, _, far: f64| if far.is_normal() { 1.01 - own / far } else { 1.0 };
        Self { k, ties, weight }
    }

    fn count(&self, voters: &[Voter], totals: &mut [f64]) {
        let (near, far) = (voters[0].distance, voters[voters.len() - 1].distance);
        let mut places = self.k;
        totals.fill(0.0);
        for tied in voters.chunk_by(|a, b| a.distance == b.distance) {
            let taken = places.min(tied.len());
            let weight =
                (self.weight)(tied[0].distance, near, far) * (taken as f64 / tied.len() as f64);
            tied.iter().for_each(|voter| totals[voter.label] += weight);
            places -= taken;
        }
    }
}

impl Rule for ByDistance {
    fn k(&self) -> usize {
        self.k
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        self.count(voters, chances);
        self.ties.settle(chances, voters);
    }

    fn probabilities(&self, voters: &[Voter], probabilities: &mut [f64]) {
        self.count(voters, probabilities);
        normalise(probabilities);
    }

    fn vote_among(&self, neighbours: &[Neighbour]) -> Option<Vote> {
        let voters = &neighbours[..self.k.min(neighbours.len())];
        let (near, far) = (voters.first()?.distance, voters.last()?.distance);
        Vote::weighted(
            voters.iter().map(|own| (self.weight)(own.distance, near, far)).collect(),
            self.ties,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_class(rule: ByDistance, voters: &[(f64, usize)]) -> f64 {
        let voters =
            Vec::from_iter(voters.iter().map(|&(distance, label)| Voter { distance, label }));
        let mut probabilities = [0.0; 2];
        rule.probabilities(&voters, &mut probabilities);
        probabilities[0]
    }

    #[test]
    fn weights_follow_their_formulas_and_tied_voters_share_the_last_place() {
        let [inverse, dudani, linear] =
            [ByDistance::inverse, ByDistance::dudani, ByDistance::triangular]
                .map(|rule| rule(3, Ties::Nearest));
        assert_eq!(first_class(inverse, &[(1.0, 0), (2.0, 1), (4.0, 1)]), 1.0 / 1.75);
        assert_eq!(first_class(inverse, &[(1.0, 0), (2.0, 1), (4.0, 1), (4.0, 0)]), 1.125 / 1.75);
        assert_eq!(first_class(inverse, &[(0.0, 0), (5e-324, 1), (1e-9, 1)]), 0.5);
        assert_eq!(first_class(dudani, &[(1.0, 0), (3.0, 1), (5.0, 1)]), 1.0 / 1.5);
        assert_eq!(first_class(dudani, &[(2.0, 0), (2.0, 1), (2.0, 1)]), 1.0 / 3.0);
        let falling = first_class(linear, &[(1.0, 0), (2.0, 1), (4.0, 1)]);
        assert!((falling - 0.76 / 1.28).abs() < 1e-15);
    }
}
