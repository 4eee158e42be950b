//! The trials in one batch of the first release, which its sums must be divided by.

use crate::framework::Address;
use knn::Vote;
use knn::counting::{Question, VoteStates};
use sim::Support;

const LANES: u64 = 32;

pub fn trials(cell: &Address, is_local: bool) -> u64 {
    let problem = &cell.setting().case.problem;
    let rule = cell.setting().rule_at(cell.m);
    let transitions = || transitions(rule.as_vote()?, problem.classes());
    match (is_local, problem.support()) {
        (false, Support::Atoms(atoms)) => (atoms.len() / problem.dimension()) as u64,
        (false, _) => test_points(cell, transitions()).next_multiple_of(LANES).max(LANES),
        (true, Support::Space(_)) if transitions().is_some() => {
            LANES * if rule.k() < 10 { 64 } else { 16 }
        }
        (true, _) => LANES,
    }
}

/// Enough test points to outweigh the cost of a sample, by costs in nanoseconds.
fn test_points(cell: &Address, transitions: Option<usize>) -> u64 {
    let problem = &cell.setting().case.problem;
    let m = cell.m as f64;
    let k = cell.setting().k_at(cell.m) as f64;
    let n = problem.dimension() as f64;
    let matrix = cell.matrix();
    let is_sheared = cell.metric.space.periods().is_some()
        && matrix.iter().filter(|entry| **entry != 0.0).count() > matrix.nrows();
    let shifts =
        f64::from(is_sheared) * 100.0 * libm::exp2(n.min(14.0)) * libm::pow(k / m, 2.0 / n).sqrt();
    let sampled = 25.0 + 3.0 * problem.classes() as f64;
    let counting = transitions.map_or(sampled, |count| 0.4 * count as f64 / k);
    let point = 60.0 + 12.0 * n;
    let visited = m.min((6.0 + 2.0 * k) * libm::exp2(0.8 * n));
    let query = point + shifts + visited * (1.0 + 0.1 * n) + k * (10.0 + counting);
    m.min(3.0 * m * point / query) as u64
}

/// The transitions of the smallest machine that counts the vote, unless it was too large to use.
fn transitions(vote: &Vote, classes: usize) -> Option<usize> {
    let states = VoteStates::new(vote, classes, Question::WhoWins, 400_000 / classes)?;
    Some(states.transitions()).filter(|count| *count <= 20_000)
}

#[cfg(test)]
mod tests {
    use super::*;
    use knn::Ties::{Nearest, Random};

    /// The largest k that the first release counted exactly, and its transitions there.
    #[test]
    fn votes_are_counted_as_the_first_release_counted_them() {
        let largest = [
            (Nearest, 2, 199, 20_000),
            (Nearest, 3, 28, 17_943),
            (Nearest, 5, 8, 10_110),
            (Random, 4, 21, 18_240),
            (Random, 32, 2, 1056),
        ];
        for (ties, classes, k, count) in largest {
            assert_eq!(transitions(&Vote::majority(k, ties), classes), Some(count));
            assert_eq!(transitions(&Vote::majority(k + 1, ties), classes), None);
        }
    }
}
