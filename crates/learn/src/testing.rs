//! Small tables and brute force, for tests.

use super::{Criterion, Dataset, Evaluation, Geometry, HeldOut, Rules, evaluate};
use common::Unobserved;
use knn::{Rule, Ties, Vote, Voter};
use rand::RngExt;

/// Random labels on random points of a whole-numbered grid. A coarse grid is full of ties.
pub fn grid(rows: usize, dimension: usize, side: u32, classes: usize, seed: u64) -> Dataset {
    let mut random = common::stream(seed, &[]);
    let coordinate = |_| f64::from(random.random_range(0..side));
    let points: Vec<f64> = (0..rows * dimension).map(coordinate).collect();
    let labels: Vec<usize> = (0..rows).map(|_| random.random_range(0..classes)).collect();
    Dataset::new(dimension, &points, &labels).unwrap()
}

/// A table drawn from a problem.
pub fn drawn(problem: &dyn sim::Problem, rows: usize, seed: u64) -> Dataset {
    let sample = problem.sample(rows, &mut common::stream(seed, &[]));
    Dataset::new(problem.dimension(), &sample.points, &sample.labels).unwrap()
}

/// The deleted estimates of majority votes, on the columns as they are.
pub fn deleted(data: &Dataset, ks: &[usize]) -> Evaluation {
    let held_out = HeldOut::each(data, Geometry::unscaled(data, 2.0).unwrap());
    evaluate(data, &held_out, &Rules::majority(ks), &Criterion::Error, &Unobserved).unwrap()
}

pub fn squared_distance(data: &Dataset, a: usize, b: usize) -> f64 {
    let point = |row: usize| &data.points()[row * data.dimension()..][..data.dimension()];
    point(a).iter().zip(point(b)).map(|(x, y)| (x - y) * (x - y)).sum()
}

/// Whether the `k` nearest of the `reference` rows misclassify `row`. No distances may be tied.
pub fn errs(data: &Dataset, row: usize, reference: impl Iterator<Item = usize>, k: usize) -> bool {
    let voter =
        |other| Voter { distance: squared_distance(data, row, other), label: data.labels()[other] };
    let mut voters: Vec<Voter> = reference.map(voter).collect();
    voters.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let mut chances = vec![0.0; data.classes()];
    Vote::majority(k, Ties::Nearest).decide(&voters[..k], &mut chances);
    chances[data.labels()[row]] == 0.0
}
