//! The random points of one batch, and the neighbours of its test points.
//!
//! A sample from a density has m + 1 points, and each is tested against the other m. That spares
//! drawing test points, and where two points are each other's neighbours their noise largely
//! cancels. On atoms, each atom is tested against a sample of m.

use crate::Cell;
use crate::uniforms::{Purpose, Uniforms};
use knn::{Index, Queries, Reach, Space};
use sim::{Problem, Sample, Support};
use std::ops::Range;
use std::sync::OnceLock;

/// Small samples are drawn several at a time, up to this many points.
const BATCH_POINTS: usize = 128;

pub(super) struct Draw<'a> {
    problem: &'a dyn Problem,
    /// The samples, one after another.
    pub sample: Sample,
    /// The number of points in each.
    size: usize,
    laws: OnceLock<Vec<f64>>,
    /// The test points, unless they are the samples' own.
    pub atoms: Option<Atoms<'a>>,
}

pub(super) struct Atoms<'a> {
    pub points: &'a [f64],
    pub posteriors: Vec<f64>,
    /// They average 1.
    pub weights: Vec<f64>,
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
    /// The number of samples in a batch, and of points in each.
    pub fn shape(cell: &Cell) -> (usize, usize) {
        match (cell.problem.density(), cell.m as usize) {
            (Some(_), m) => ((BATCH_POINTS / (m + 1)).max(1), m + 1),
            (None, m) => (1, m),
        }
    }

    pub fn new(cell: &'a Cell, uniforms: &Uniforms) -> Self {
        let (problem, (samples, size)) = (&*cell.problem, Self::shape(cell));
        let sample = problem.sample(samples * size, &mut uniforms.generator(Purpose::Sample));
        let atoms = match problem.support() {
            Support::Atoms(points) => {
                let count = (points.len() / problem.dimension()) as f64;
                let weight = |joint: &[f64]| joint.iter().sum::<f64>() * count;
                let weights =
                    problem.joint_at(points).chunks(problem.classes()).map(weight).collect();
                Some(Atoms { points, posteriors: problem.posteriors(points), weights })
            }
            _ => None,
        };
        Self { problem, laws: OnceLock::new(), sample, size, atoms }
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
        let all = self.atoms.as_ref().map_or_else(|| self.laws(), |atoms| &atoms.posteriors);
        &all[queries.start * self.problem.classes()..queries.end * self.problem.classes()]
    }

    /// The points are in random order, so ties by index have the law of ties by attached uniforms.
    pub fn search(&self, indexes: &[Index], queries: Range<usize>, k: usize) -> Found {
        let n = self.problem.dimension();
        let is_whole = queries.len() == self.sample.labels.len();
        let some: Vec<usize> = if is_whole { Vec::new() } else { queries.clone().collect() };
        let asked = match &self.atoms {
            Some(atoms) => Queries::Points(&atoms.points[queries.start * n..queries.end * n]),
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
