//! The direct engine: draw m points, search for neighbours, vote.
//!
//! Labels are averaged out through the posteriors, and the limit is subtracted at each test point.
//! Cells of one problem and one m share their samples, and those of one metric share the search.

mod count;
mod draw;

use crate::Cell;
use crate::ballot::Counting;
use crate::strata::Strata;
use crate::tally::Sums;
use crate::uniforms::Uniforms;
use crate::unseen::{Terrain, Unseen, lacking_risk};
use count::Count;
use draw::{Draw, Tests};
use knn::{DistanceTies, Rule};
use lanes::LANES;

/// The most reference points that the direct engine draws.
pub const MAX_DIRECT_POINTS: u64 = 10_000_000;
/// A search holds at most this many neighbours at once.
const MAX_NEIGHBOURS: usize = 1 << 22;
/// Test points may cost this many times as much as the sample.
const QUERY_BUDGET: f64 = 4.0;

/// How a cell is simulated directly.
#[derive(Clone, Debug)]
pub(crate) struct Direct {
    counting: Counting,
    tests: Tests,
    /// The test points in a batch.
    pub queries: usize,
    /// Roughly what a batch costs.
    pub seconds: f64,
}

impl Direct {
    /// Tests every point of a sample, unless that would cost far more than drawing it: the luck of
    /// the sample soon outweighs that of the test points.
    pub fn new(cell: &Cell, counting: Counting) -> Self {
        let tests = Tests::new(cell);
        let (samples, size, available) = tests.shape(cell);
        let (point, query) = (point_nanoseconds(cell), query_nanoseconds(cell, &counting));
        let queries = match tests {
            Tests::Atoms => available,
            _ if samples > 1 => available,
            _ => {
                let affordable = (QUERY_BUDGET * size as f64 * point / query) as usize;
                affordable.max(1).next_multiple_of(LANES).min(available)
            }
        };
        let drawing = samples as f64 * (2e3 + size as f64 * point);
        Self { counting, tests, queries, seconds: 1e-9 * (drawing + queries as f64 * query) }
    }

    /// What rare events may score. Where densities change gently, a score is about as large as the
    /// neighbours' squared distance. Elsewhere one odd point can err as a test point, and once more as
    /// a neighbour. A cluster that is short of points errs at all its test points at once.
    pub fn unseen(&self, cell: &Cell, terrain: Terrain) -> Unseen {
        let (stake, queries) = (cell.stake(cell.problem.priors()), self.queries as f64);
        let short = |strata: &Strata| {
            strata.stakes_within(cell.vote.k() as f64 / cell.m as f64).sum::<f64>() * queries
        };
        let draws_labels = matches!(self.counting, Counting::Sampled(_));
        let is_gentle = !(terrain.has_thin_features || terrain.has_clusters || draws_labels);
        // An atom with k points of its own has no excess, unless labels are drawn or votes shared.
        let is_exact = !draws_labels && cell.distance_ties == DistanceTies::Random;
        let (excess_score, lacking_score) = match &self.tests {
            Tests::Own(strata) => (
                strata.largest_cost() * if is_gentle { cell.locality() } else { 2.0 },
                f64::from(terrain.has_clusters) * short(strata),
            ),
            Tests::Stratified(strata) => (4.0 * stake, short(strata)),
            Tests::Atoms if is_exact => (0.0, stake * queries),
            Tests::Atoms => (stake * queries, 0.0),
        };
        Unseen {
            excess_score,
            baseline_score: 0.0,
            lacking_score,
            lacking_risk: lacking_risk(cell),
        }
    }
}

/// Roughly what drawing and storing a point costs.
fn point_nanoseconds(cell: &Cell) -> f64 {
    40.0 + 10.0 * cell.problem.dimension() as f64
}

/// Roughly what searching and voting at a test point costs.
fn query_nanoseconds(cell: &Cell, counting: &Counting) -> f64 {
    let (m, k, n) = (cell.m as f64, cell.vote.k() as f64, cell.problem.dimension() as f64);
    let (metric, is_torus) = (cell.space.metric(), cell.space.periods().is_some());
    let visited = m.min((60.0 + 4.0 * k) * libm::exp2(0.75 * n));
    let is_simple = [1.0, 2.0, 3.0, f64::INFINITY].contains(&metric.p());
    let axis = if is_simple { 0.012 } else { 0.2 } + f64::from(is_torus) * 0.015;
    // On a sheared torus, a query near a seam tries many lattice shifts.
    let is_sheared = is_torus && metric.matrix().iter().filter(|x| **x != 0.0).count() as f64 > n;
    let shifts = f64::from(is_sheared) * 100.0 * libm::exp2(n.min(14.0)) * cell.locality().sqrt();
    let measuring = if is_simple { 25.0 } else { 25.0 + 20.0 * n };
    40.0 + shifts + visited * (0.03 + axis * n) + k * (measuring + counting.nanoseconds(cell))
}

/// One batch's sums for cells of one problem and one m. Each is what it would be alone.
pub(crate) fn run(cells: &[(&Cell, &Direct)], uniforms: &Uniforms) -> Vec<Sums> {
    let draw = Draw::new(cells[0].0, &cells[0].1.tests, uniforms);
    let mut sums = vec![Sums::default(); cells.len()];
    let mut left: Vec<usize> = (0..cells.len()).collect();
    while let Some(&first) = left.first() {
        let space = &cells[first].0.space;
        let indexes = draw.indexes(space);
        let mut counts = Vec::new();
        for member in
            left.extract_if(.., |member| cells[*member].0.space.metric() == space.metric())
        {
            let (cell, direct) = cells[member];
            match (&direct.tests, &draw.listed, cell.distance_ties) {
                (Tests::Atoms, Some(atoms), DistanceTies::Share) => {
                    sums[member] = count::shared_votes(cell, &draw, atoms, &indexes[0]);
                }
                _ => counts.push((member, Count::new(cell, direct, uniforms))),
            }
        }

        // A cell with a large k tests few points, and the search shortens once it has had them.
        let mut start = 0;
        while let Some(k) = counts.iter().map(|(_, count)| count.cell.vote.k()).max() {
            let most = start + (MAX_NEIGHBOURS / k).next_multiple_of(LANES);
            let end = counts.iter().fold(most, |end, (_, count)| end.min(count.queries));
            let found = draw.search(&indexes, start..end, k);
            counts
                .iter_mut()
                .for_each(|(member, count)| count.add(&draw, &found, &mut sums[*member]));
            counts.retain(|(_, count)| count.queries > end);
            start = end;
        }
    }
    sums
}
