//! The direct engine: draw m points, search for neighbours, vote.
//!
//! Labels are averaged out through the posteriors, and the limit is subtracted at each test point.
//! Cells of one problem and one m share their samples, and those of one metric share the search.

mod count;
mod decide;
mod draw;

use crate::Cell;
use crate::ballot::Counting;
use crate::strata::Strata;
use crate::tally::Sums;
use crate::uniforms::Uniforms;
use crate::unseen::{Terrain, Unseen, lacking_risk};
use count::Count;
use draw::{Draw, Tests};
use knn::DistanceTies;
use lanes::LANES;

/// The most reference points that the direct engine draws. In 32 dimensions they fill 2.6 GB.
pub const MAX_DIRECT_POINTS: u64 = 10_000_000;
/// A search holds at most this many neighbours at once, which is 80 MB.
const MAX_NEIGHBOURS: usize = 1 << 22;
/// Test points may cost this many times as much as the sample. Drawing then wastes a fifth of the
/// time at most, and further test points would mostly measure the same sample again.
const QUERY_BUDGET: f64 = 4.0;

/// How a cell is simulated directly.
#[derive(Clone, Debug)]
pub(crate) struct Direct {
    /// How a vote by rank is averaged over the labels. Without it, the rule is asked to decide.
    counting: Option<Counting>,
    tests: Tests,
    /// The test points in a batch.
    pub queries: usize,
    /// Roughly what a batch costs.
    pub seconds: f64,
}

impl Direct {
    /// Tests every point of a sample, unless that would cost far more than drawing it: the luck of
    /// the sample soon outweighs that of the test points.
    pub fn new(cell: &Cell, counting: Option<Counting>) -> Self {
        let tests = Tests::new(cell);
        let shares_votes =
            matches!(tests, Tests::Atoms) && cell.distance_ties == DistanceTies::Share;
        let counting = counting.filter(|_| !shares_votes);
        let (samples, size, available) = tests.shape(cell);
        let (point, query) = (point_nanoseconds(cell), query_nanoseconds(cell, counting.as_ref()));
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

    /// Whether its test points are the samples' own, and so whether two cells can share a draw.
    pub fn tests_own_points(&self) -> bool {
        matches!(self.tests, Tests::Own(_))
    }

    /// What rare events may score. Where densities change gently, a score is about as large as the
    /// neighbours' squared distance. Elsewhere one odd point can err as a test point, and once more as
    /// a neighbour. A cluster that is short of points errs at all its test points at once.
    pub fn unseen(&self, cell: &Cell, terrain: Terrain) -> Unseen {
        let (stake, queries) = (cell.stake(cell.problem.priors()), self.queries as f64);
        let short = |strata: &Strata| {
            strata.stakes_within(cell.rule.k() as f64 / cell.m as f64).sum::<f64>() * queries
        };
        let draws_labels = !matches!(self.counting, Some(Counting::Weighted(_)));
        let is_gentle = !(terrain.has_thin_features || terrain.has_clusters || draws_labels);
        let (excess_score, lacking_score) = match &self.tests {
            Tests::Own(strata) => (
                strata.largest_cost() * if is_gentle { cell.locality() } else { 2.0 },
                f64::from(terrain.has_clusters) * short(strata),
            ),
            Tests::Stratified(strata) => (4.0 * stake, short(strata)),
            // An atom with k points of its own has no excess.
            Tests::Atoms if !draws_labels => (0.0, stake * queries),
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

/// Roughly what drawing and storing a point costs. These formulas are fitted to runs with 512-bit
/// vectors, and stand in for a clock, so that every machine makes the same choices.
fn point_nanoseconds(cell: &Cell) -> f64 {
    40.0 + 10.0 * cell.problem.dimension() as f64
}

/// Roughly what searching and voting at a test point costs.
fn query_nanoseconds(cell: &Cell, counting: Option<&Counting>) -> f64 {
    let (m, k, n) = (cell.m as f64, cell.rule.k() as f64, cell.problem.dimension() as f64);
    let (metric, is_torus) = (cell.space.metric(), cell.space.periods().is_some());
    let visited = m.min((60.0 + 4.0 * k) * libm::exp2(0.75 * n));
    let is_simple = [1.0, 2.0, 3.0, f64::INFINITY].contains(&metric.p());
    let axis = if is_simple { 0.012 } else { 0.2 } + f64::from(is_torus) * 0.015;
    // On a sheared torus, a query near a seam tries many lattice shifts.
    let is_sheared = is_torus && metric.matrix().iter().filter(|x| **x != 0.0).count() as f64 > n;
    let shifts = f64::from(is_sheared) * 100.0 * libm::exp2(n.min(14.0)) * cell.locality().sqrt();
    let measuring = if is_simple { 25.0 } else { 25.0 + 20.0 * n };
    let voting = counting.map_or(10.0, |counting| counting.nanoseconds(cell));
    40.0 + shifts + visited * (0.03 + axis * n) + k * (measuring + voting)
}

/// One batch's sums for cells of one problem and one m. Each is what it would be alone.
pub(crate) fn run(cells: &[(&Cell, &Direct)], uniforms: &Uniforms) -> Vec<Sums> {
    let draw = Draw::new(cells[0].0, &cells[0].1.tests, uniforms);
    let mut sums = vec![Sums::default(); cells.len()];
    let mut left: Vec<usize> = (0..cells.len()).collect();
    while let Some(&first) = left.first() {
        let space = &cells[first].0.space;
        let (mut indexes, mut counts) = (None, Vec::new());
        for member in
            left.extract_if(.., |member| cells[*member].0.space.metric() == space.metric())
        {
            let (cell, Direct { counting, queries, .. }) = cells[member];
            if let Some(counting) = counting {
                counts.push((member, Count::new(cell, counting, *queries, uniforms)));
            } else if let Some(listed) = &draw.listed {
                sums[member] = decide::sums(cell, &draw, listed, *queries);
            }
        }

        // A cell with a large k tests few points, and the search shortens once it has had them.
        let mut start = 0;
        while let Some(k) = counts.iter().map(|(_, count)| count.cell.rule.k()).max() {
            let most = start + (MAX_NEIGHBOURS / k).next_multiple_of(LANES);
            let end = counts.iter().fold(most, |end, (_, count)| end.min(count.queries));
            let found =
                draw.search(indexes.get_or_insert_with(|| draw.indexes(space)), start..end, k);
            counts
                .iter_mut()
                .for_each(|(member, count)| count.add(&draw, &found, &mut sums[*member]));
            counts.retain(|(_, count)| count.queries > end);
            start = end;
        }
    }
    sums
}
