//! The trials in one batch of the first release, which its sums must be divided by.

use crate::study::Address;
use knn::{Ties, Vote};
use sim::Support;
use std::collections::BTreeMap;

const LANES: u64 = 32;

pub fn trials(cell: &Address, is_local: bool) -> u64 {
    let (problem, rule) = (&cell.setting().case.problem, cell.setting().rule_at(cell.m));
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
    let (m, k, n) = (cell.m as f64, cell.setting().k_at(cell.m) as f64, problem.dimension() as f64);
    let matrix = cell.matrix();
    let is_sheared = cell.metric.space.periods().is_some()
        && matrix.iter().filter(|entry| **entry != 0.0).count() > matrix.nrows();
    let shifts =
        f64::from(is_sheared) * 100.0 * libm::exp2(n.min(14.0)) * libm::pow(k / m, 2.0 / n).sqrt();
    let sampled = 25.0 + 3.0 * problem.classes() as f64;
    let counting = transitions.map_or(sampled, |count| 0.4 * count as f64 / k);
    let (point, visited) = (60.0 + 12.0 * n, m.min((6.0 + 2.0 * k) * libm::exp2(0.8 * n)));
    let query = point + shifts + visited * (1.0 + 0.1 * n) + k * (10.0 + counting);
    m.min(3.0 * m * point / query) as u64
}

/// The transitions of the smallest machine that counts the vote, unless it was too large to use.
fn transitions(vote: &Vote, classes: usize) -> Option<usize> {
    // A standing is the bits of each class's total, and the classes in order of appearance.
    let mut standings = vec![(vec![0u64; classes], Vec::new())];
    let (mut levels, mut work) = (Vec::new(), 0);
    for weight in vote.weights() {
        work += standings.len() * classes * classes;
        if work > 400_000 {
            return None;
        }
        let (mut following, mut moves) = (BTreeMap::new(), Vec::new());
        for (standing, label) in standings.iter().flat_map(|s| (0..classes).map(move |c| (s, c))) {
            let (mut totals, mut order) = standing.clone();
            totals[label] = (f64::from_bits(totals[label]) + weight).to_bits();
            if vote.ties() == Ties::Nearest && !order.contains(&label) {
                order.push(label);
            }
            moves.push(number(&mut following, (totals, order)));
        }
        let mut numbered = Vec::from_iter(following);
        numbered.sort_by_key(|(_, number)| *number);
        standings = numbered.into_iter().map(|(standing, _)| standing).collect();
        levels.push(moves);
    }

    // From the last label back, standings with the same future become one state.
    let (mut outcomes, mut open, mut states) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for (totals, order) in standings {
        let mut chances = Vec::from_iter(totals.into_iter().map(f64::from_bits));
        vote.settle(&mut chances, order);
        states.push(number(&mut outcomes, Vec::from_iter(chances.into_iter().map(f64::to_bits))));
    }
    for (level, moves) in levels.iter().enumerate().rev() {
        let state = |moves: &[usize]| {
            let next = Vec::from_iter(moves.iter().map(|&standing| states[standing]));
            let is_settled = next[0] < outcomes.len() && next.iter().all(|state| *state == next[0]);
            if is_settled { next[0] } else { outcomes.len() + number(&mut open, (level, next)) }
        };
        states = moves.chunks(classes).map(state).collect();
    }
    Some(open.len() * classes).filter(|count| *count <= 20_000)
}

/// The place of `item` among the distinct items, in order of appearance.
fn number<T: Ord>(seen: &mut BTreeMap<T, usize>, item: T) -> usize {
    let next = seen.len();
    *seen.entry(item).or_insert(next)
}
