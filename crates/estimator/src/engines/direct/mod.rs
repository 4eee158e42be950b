//! The direct engine: draw m points, search for neighbours, vote.
//!
//! The sample's own labels are seldom used: each neighbour's label is averaged over its law.
//! Cells of one problem and one m share their samples, and those of one metric and a like k share
//! their test points and the search.

mod count;
mod decide;
mod mirror;
mod poll;
mod samples;
mod test_points;

use crate::engines::shared::strata::Strata;
use crate::engines::shared::terrain::{Terrain, Unseen, lacking_risk};
use crate::engines::shared::uniforms::{Purpose, Uniforms};
use crate::run::tally::TrialSums;
use crate::{Baseline, Cell};
use count::{Averaging, Count};
use knn::DistanceTies;
use lanes::LANES;
use samples::{ReferenceSamples, Search};
use sim::Support;
use std::collections::BTreeMap;
use test_points::{TestPointSource, Tier};

/// The most reference points that the direct engine draws. In 32 dimensions they fill 2.6 GB.
pub const MAX_DIRECT_POINTS: u64 = 10_000_000;
/// Test points may cost this many times as much as the sample, rounded up to a power of two. Further
/// ones would mostly measure the same sample again.
const QUERY_BUDGET: f64 = 2.0;

/// How a cell is simulated directly.
#[derive(Clone, Debug)]
pub(crate) struct DirectPlan {
    /// How a vote by rank is averaged over the labels. Without it, the rule is asked to decide.
    averaging: Option<Averaging>,
    source: TestPointSource,
    /// The test points in a batch, unless fewer are worth testing.
    pub queries: usize,
    /// Roughly what a batch costs.
    pub seconds: f64,
}

impl DirectPlan {
    pub fn new(cell: &Cell, terrain: Terrain) -> Self {
        let source = TestPointSource::new(cell, terrain);
        let shares_votes =
            matches!(source, TestPointSource::Atoms) && cell.distance_ties == DistanceTies::Share;
        let average = |vote| Averaging::new(vote, cell.problem.classes());
        let averaging = cell.vote().filter(|_| !shares_votes).map(average);
        let (samples, m) = (ReferenceSamples::samples(cell) as f64, cell.m as f64);
        let n = cell.problem.dimension();
        let (learning, asking) = (cell.rule.seconds(cell.m, n), cell.rule.query_seconds(cell.m, n));
        let drawing = samples * (2e3 + m * point_nanoseconds(cell) + 1e9 * learning);
        // The number does not depend on the metric, so that metrics are compared at the same points.
        let plain = query_nanoseconds(cell, Tier::of(cell).middle(cell.m)) + 1e9 * asking;
        let queries = match cell.problem.support() {
            Support::Atoms(points) => points.len() / n,
            _ => {
                let affordable = (QUERY_BUDGET * drawing / plain).min(samples * m);
                (affordable as usize).next_power_of_two().max(LANES)
            }
        };
        let query = query_nanoseconds(cell, m.min(cell.rule.k() as f64))
            + metric_nanoseconds(cell)
            + 1e9 * asking;
        Self { averaging, source, queries, seconds: 1e-9 * (drawing + queries as f64 * query) }
    }

    /// Cells of one problem and m have the same test points if this is the same.
    fn test_kind(&self, cell: &Cell) -> (Tier, bool, usize) {
        (Tier::of(cell), cell.rule.as_vote().is_some(), self.queries)
    }

    /// What rare events may score. Where densities change gently, a score is about as large as the
    /// neighbours' squared distance. Elsewhere one odd point can err as a test point, and once more as
    /// a neighbour. A cluster that is short of points errs at all its test points at once.
    pub fn unseen(&self, cell: &Cell, terrain: Terrain) -> Unseen {
        let (stake, queries) = (cell.stake(cell.problem.priors()), self.queries as f64);
        let label_score = match self.averaging {
            Some(Averaging::Ladder(_) | Averaging::Machine(_)) => 0.0,
            Some(Averaging::Poll(_)) => 2.0 / LANES as f64,
            None => 2.0,
        };
        let strata = cell.problem.density().map(|density| Strata::new(cell, density));
        let short = |strata: &Strata| {
            let stakes = strata.stakes_within(cell.rule.k() as f64 / cell.m as f64);
            stakes.sum::<f64>() * queries / ReferenceSamples::samples(cell) as f64
        };
        let (excess_score, lacking_score) = match (&self.source, &strata) {
            // An atom with k points of its own has no excess.
            (TestPointSource::Atoms, _) if label_score == 0.0 => (0.0, stake * queries),
            (TestPointSource::Atoms, _) => (stake * queries, 0.0),
            (_, Some(strata)) if strata.has_rare_part() => (4.0 * stake, short(strata)),
            (_, Some(strata)) if terrain.has_clusters => {
                (2.0 * strata.largest_cost(), short(strata))
            }
            (_, Some(strata)) if !terrain.has_thin_features => {
                (strata.largest_cost() * cell.locality().max(label_score), 0.0)
            }
            _ => (2.0 * cell.costs.largest(), 0.0),
        };
        Unseen {
            excess_score,
            baseline_score: 0.0,
            lacking_score,
            lacking_risk: lacking_risk(cell),
        }
    }
}

/// A guess at one trial's variance over the squared excess, from measured ones. Test points miss
/// the layers along edges and jumps, which are as thin as a neighbourhood, but the regret over R*
/// does not gather there.
pub(crate) fn relative_variance(cell: &Cell, terrain: Terrain) -> f64 {
    let of_vote = (0.25 * cell.rule.k() as f64).min(10.0);
    match cell.baseline {
        Baseline::Bayes if !terrain.has_thin_features => 0.1 + of_vote,
        _ if terrain.is_seamless(cell) => 3.0 + of_vote,
        _ => 1.0 + of_vote + cell.locality().sqrt().recip(),
    }
}

/// Roughly what drawing and storing a point costs. These formulas are fitted to runs with 512-bit
/// vectors, and stand in for a clock, so that every machine makes the same choices.
fn point_nanoseconds(cell: &Cell) -> f64 {
    40.0 + 10.0 * cell.problem.dimension() as f64
}

/// Roughly how many points a search for k neighbours measures.
fn visited(cell: &Cell, k: f64) -> f64 {
    (cell.m as f64).min((60.0 + 4.0 * k) * libm::exp2(0.75 * cell.problem.dimension() as f64))
}

/// Roughly what searching and voting at a test point costs, in Euclidean space.
fn query_nanoseconds(cell: &Cell, k: f64) -> f64 {
    let (n, classes) = (cell.problem.dimension() as f64, cell.problem.classes() as f64);
    40.0 + visited(cell, k) * (0.03 + 0.012 * n) + k * (25.0 + n + 4.0 * classes)
}

/// What an unusual p, a torus and a shear add to that.
fn metric_nanoseconds(cell: &Cell) -> f64 {
    let (k, n) = (cell.rule.k() as f64, cell.problem.dimension() as f64);
    let (metric, is_torus) = (cell.space.metric(), cell.space.periods().is_some());
    let is_unusual = ![1.0, 2.0, 3.0, f64::INFINITY].contains(&metric.p());
    let axis = f64::from(is_unusual) * 0.19 + f64::from(is_torus) * 0.015;
    // On a sheared torus, a query near a seam tries many lattice shifts.
    let is_sheared = is_torus && metric.matrix().iter().filter(|x| **x != 0.0).count() as f64 > n;
    let shifts = f64::from(is_sheared) * 100.0 * libm::exp2(n.min(14.0)) * cell.locality().sqrt();
    shifts + visited(cell, k) * axis * n + f64::from(is_unusual) * 20.0 * k * n
}

/// One batch's sums for cells of one problem and one m. Each is what it would be alone.
pub(crate) fn run(
    cells: &[(&Cell, &DirectPlan)],
    batch: u64,
    uniforms: &mut Uniforms,
) -> Vec<TrialSums> {
    uniforms.move_to(batch);
    let (draw, votes) =
        (ReferenceSamples::new(cells[0].0, uniforms), uniforms.generator(Purpose::Votes));
    let mut all_queries = BTreeMap::new();
    for &(cell, direct) in cells {
        let place = || direct.source.queries(cell, direct.queries, batch, uniforms);
        all_queries.entry(direct.test_kind(cell)).or_insert_with(place);
    }
    let queries = |member: usize| &all_queries[&cells[member].1.test_kind(cells[member].0)];
    let count = |members: &[usize], search: Search, sums: &mut [TrialSums]| {
        let averaged =
            |&member: &usize| Some((cells[member].0, cells[member].1.averaging.as_ref()?));
        let count = Count::new(&Vec::from_iter(members.iter().filter_map(averaged)), votes.clone());
        let queries = queries(members[0]);
        for (&member, counted) in members.iter().zip(count.run(&draw, queries, search)) {
            let baseline = queries.least + (counted.regret - counted.excess);
            sums[member] = TrialSums { baseline, ..counted };
        }
    };

    let (mut sums, mut left) = (vec![TrialSums::default(); cells.len()], Vec::new());
    for (member, &(cell, direct)) in cells.iter().enumerate() {
        if direct.averaging.is_none() {
            sums[member] = decide::sums(cell, &draw, queries(member), votes.clone());
        } else if cell.rule.as_vote().is_none() {
            let models = Vec::from_iter(draw.models(cell));
            count(
                &[member],
                &|sample, points| samples::electors(cell, &models[sample], points),
                &mut sums,
            );
        } else {
            left.push(member);
        }
    }
    let cell = |member: usize| cells[member].0;
    left.sort_by_key(|&member| cell(member).rule.k());
    while let Some(space) = left.first().map(|&first| &cell(first).space) {
        let indexes = draw.indexes(space);
        let alike = left.extract_if(.., |member| cell(*member).space.metric() == space.metric());
        for tier in Vec::from_iter(alike).chunk_by(|&a, &b| Tier::of(cell(a)) == Tier::of(cell(b)))
        {
            let k = cell(tier[tier.len() - 1]).rule.k();
            count(tier, &|sample, points| samples::nearest(&indexes[sample], points, k), &mut sums);
        }
    }
    sums
}
