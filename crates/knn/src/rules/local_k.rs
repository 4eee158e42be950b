//! A k that follows the local density (Cannings, Berrett and Samworth 2020).
//!
//! Where points are sparse, k neighbours reach too far. The best k at x grows like f(x)^(4/(n+4)),
//! and f(x) is in proportion to r⁻ⁿ, where r is the distance to a fixed number of neighbours.

use crate::{Model, Neighbour, OwnNeighbours, Rule, Ties, Vote, Voter};
use std::sync::Arc;

/// The density is read from this many neighbours. Its noise then moves k by a quarter at most.
const PILOT: usize = 16;
/// The densest place is sought among this many rows, evenly spaced.
const PROBES: usize = 32;

/// A majority of k neighbours where the rows are densest, and of fewer elsewhere.
#[derive(Clone, Debug)]
pub struct LocalK {
    vote: Vote,
    dimension: usize,
    /// The distance to the pilot's last neighbour at the densest place, once it is known.
    radius: f64,
}

impl LocalK {
    /// With `k` neighbours at most.
    pub fn new(k: usize, dimension: usize, ties: Ties) -> Self {
        Self { vote: Vote::majority(k, ties), dimension, radius: f64::INFINITY }
    }

    fn local_k(&self, neighbours: &[Neighbour]) -> usize {
        let (n, most) = (self.dimension as f64, self.vote.k().min(neighbours.len()));
        let share = libm::pow(self.radius / pilot_radius(neighbours), 4.0 * n / (n + 4.0));
        ((self.vote.k() as f64 * share.min(1.0)).round() as usize).clamp(1, most)
    }
}

fn pilot_radius(neighbours: &[Neighbour]) -> f64 {
    neighbours[..PILOT.min(neighbours.len())].last().map_or(0.0, |last| last.distance)
}

impl Rule for LocalK {
    fn k(&self) -> usize {
        self.vote.k().max(PILOT)
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        Vote::majority(voters.len(), self.vote.ties()).decide(voters, chances);
    }

    fn probabilities(&self, voters: &[Voter], probabilities: &mut [f64]) {
        Vote::majority(voters.len(), self.vote.ties()).probabilities(voters, probabilities);
    }

    fn own_neighbours(
        &self,
        _: &Model,
        _: &[f64],
        neighbours: &[Neighbour],
    ) -> Option<OwnNeighbours> {
        Some(OwnNeighbours { candidates: neighbours.to_vec(), k: self.local_k(neighbours) })
    }

    fn vote_among(&self, neighbours: &[Neighbour]) -> Option<Vote> {
        Some(Vote::majority(self.local_k(neighbours), self.vote.ties()))
    }

    /// The lower quartile of the radii stands for the densest place, since the least is mostly luck.
    fn fit(&self, model: &Model) -> Option<Arc<dyn Rule>> {
        let rows = model.labels().len();
        let probes = (0..rows).step_by(rows.div_ceil(PROBES).max(1));
        let points = Vec::from_iter(probes.flat_map(|row| model.point(row)).copied());
        // Each probe finds itself first.
        let mut radii =
            model.around(&points, &[], PILOT + 1, |_, near| pilot_radius(&near.neighbours[1..]));
        radii.sort_by(f64::total_cmp);
        Some(Arc::new(Self { radius: *radii.get(radii.len() / 4)?, ..self.clone() }))
    }
}
