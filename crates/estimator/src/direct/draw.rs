//! The random points of one batch, and the neighbours of its test points.
//!
//! A sample from a density has m + 1 points, and each is tested against the other m. That spares
//! drawing test points, and where two points are each other's neighbours their noise largely
//! cancels. Otherwise a sample of m classifies a list of weighted test points: every atom of a
//! discrete problem, or points from the [`Strata`]. Those serve a problem with a rare part, and a
//! rule that may have learned from the very point that is left out.

use crate::Cell;
use crate::strata::Strata;
use crate::uniforms::{Purpose, Uniforms};
use knn::{Index, Queries, Reach, Space};
use lanes::{LANES, Lanes};
use sim::{Problem, Sample, Support};
use std::ops::Range;
use std::sync::OnceLock;

/// Small samples are drawn several at a time, up to this many points, to fill the lanes.
const BATCH_POINTS: usize = 128;

pub(super) struct Draw<'a> {
    problem: &'a dyn Problem,
    /// The samples, one after another.
    pub sample: Sample,
    /// The number of points in each.
    size: usize,
    laws: OnceLock<Vec<f64>>,
    /// The test points, unless they are the samples' own.
    pub listed: Option<Listed>,
}

/// Test points apart from the sample.
pub(super) struct Listed {
    pub points: Vec<f64>,
    pub posteriors: Vec<f64>,
    /// They average 1.
    pub weights: Vec<f64>,
}

/// Where a batch's test points come from.
#[derive(Clone, Debug)]
pub(super) enum Tests {
    /// The samples' own points.
    Own(Strata),
    Stratified(Strata),
    Atoms,
}

impl Tests {
    pub fn new(cell: &Cell) -> Self {
        match cell.problem.density().map(|density| Strata::new(cell, density)) {
            Some(strata) if strata.has_rare_part() || cell.rule.as_vote().is_none() => {
                Self::Stratified(strata)
            }
            Some(strata) => Self::Own(strata),
            None => Self::Atoms,
        }
    }

    /// The number of samples in a batch, of points in each, and of test points.
    pub fn shape(&self, cell: &Cell) -> (usize, usize, usize) {
        let m = cell.m as usize;
        match (self, cell.problem.support()) {
            (_, Support::Atoms(points)) => (1, m, points.len() / cell.problem.dimension()),
            (Self::Stratified(_), _) => (1, m, m.next_multiple_of(LANES)),
            _ => {
                let samples = (BATCH_POINTS / (m + 1)).max(1);
                (samples, m + 1, samples * (m + 1))
            }
        }
    }

    fn list(&self, cell: &Cell, uniforms: &Uniforms) -> Option<Listed> {
        let (problem, count) = (&*cell.problem, self.shape(cell).2);
        let (points, weights) = match (self, problem.support(), problem.density()) {
            (_, Support::Atoms(points), _) => {
                let weight = |joint: &[f64]| joint.iter().sum::<f64>() * count as f64;
                let joint = problem.joint_at(points);
                (points.to_vec(), joint.chunks(problem.classes()).map(weight).collect())
            }
            (Self::Stratified(strata), _, Some(density)) => {
                let points = strata.sample(density, count, &mut uniforms.generator(Purpose::Sites));
                let mut x = vec![Lanes::ZERO; problem.dimension()];
                let weigh = |batch| {
                    sim::load_batch(batch, &mut x);
                    let (mixture, proposal) = strata.densities(density, &x);
                    (mixture / proposal).map(|weight| weight.max(0.0))
                };
                let weights = points.chunks(LANES * problem.dimension()).flat_map(weigh).collect();
                (points, weights)
            }
            _ => return None,
        };
        Some(Listed { posteriors: problem.posteriors(&points), points, weights })
    }
}

/// The nearest points to some of the test points.
pub(super) struct Found {
    pub queries: Range<usize>,
    k: usize,
    rows: Vec<u32>,
}

impl Found {
    /// The places in the draw of a test point's neighbours, nearest first.
    #[inline(always)]
    pub fn of(&self, query: usize) -> &[u32] {
        &self.rows[(query - self.queries.start) * self.k..][..self.k]
    }
}

impl<'a> Draw<'a> {
    pub fn new(cell: &'a Cell, tests: &Tests, uniforms: &Uniforms) -> Self {
        let (problem, (samples, size, _)) = (&*cell.problem, tests.shape(cell));
        let sample = problem.sample(samples * size, &mut uniforms.generator(Purpose::Sample));
        Self { problem, laws: OnceLock::new(), sample, size, listed: tests.list(cell, uniforms) }
    }

    /// An index of each sample.
    pub fn indexes(&self, space: &Space) -> Vec<Index> {
        let samples = self.sample.points.chunks(self.size * self.problem.dimension());
        samples.map(|points| Index::new(space, points)).collect()
    }

    /// The posteriors at each point of the samples.
    pub fn laws(&self) -> &[f64] {
        self.laws.get_or_init(|| self.problem.posteriors(&self.sample.points))
    }

    /// The posteriors at some of the test points.
    pub fn posteriors(&self, queries: Range<usize>) -> &[f64] {
        let all = self.listed.as_ref().map_or_else(|| self.laws(), |listed| &listed.posteriors);
        &all[queries.start * self.problem.classes()..queries.end * self.problem.classes()]
    }

    /// The points are in random order, so ties by index have the law of ties by attached uniforms.
    pub fn search(&self, indexes: &[Index], queries: Range<usize>, k: usize) -> Found {
        let n = self.problem.dimension();
        let is_whole = queries.len() == self.sample.labels.len();
        let some: Vec<usize> = if is_whole { Vec::new() } else { queries.clone().collect() };
        let asked = match &self.listed {
            Some(listed) => Queries::Points(&listed.points[queries.start * n..queries.end * n]),
            None if is_whole => Queries::Others,
            // Only a lone sample is large enough to be tested in part.
            None => Queries::OthersOf(&some),
        };
        let mut rows = Vec::with_capacity(queries.len() * k);
        for (index, start) in indexes.iter().zip((0..).step_by(self.size)) {
            for list in index.search(asked, Reach::Exactly(k)).iter() {
                rows.extend(list.iter().map(|found| (start + found.index) as u32));
            }
        }
        Found { queries, k, rows }
    }
}
