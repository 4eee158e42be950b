//! The reference samples of one batch, and the neighbours of its test points.

use super::queries::Queries;
use crate::Cell;
use crate::uniforms::{Purpose, Uniforms};
use knn::{Index, Space};
use sim::{Problem, Sample, Support};
use std::cell::OnceCell;
use std::ops::Range;

/// Small samples are drawn several at a time, so that their test points fill the lanes: this many
/// samples, if that makes a number of points in this range.
const BATCH_SAMPLES: usize = 8;
const BATCH_POINTS: (usize, usize) = (64, 1024);

pub(super) struct Draw<'a> {
    pub problem: &'a dyn Problem,
    /// The samples, one after another.
    pub sample: Sample,
    pub m: usize,
    joint: OnceCell<Vec<f64>>,
}

impl<'a> Draw<'a> {
    /// The number of samples in a batch. All the atoms are tested on one.
    pub fn samples(cell: &Cell) -> usize {
        let m = cell.m as usize;
        match cell.problem.support() {
            Support::Atoms(_) => 1,
            _ => ((BATCH_SAMPLES * m).clamp(BATCH_POINTS.0, BATCH_POINTS.1) / m).max(1),
        }
    }

    pub fn new(cell: &'a Cell, uniforms: &Uniforms) -> Self {
        let (problem, m) = (&*cell.problem, cell.m as usize);
        let sample =
            problem.sample(Self::samples(cell) * m, &mut uniforms.generator(Purpose::Sample));
        Self { problem, sample, m, joint: OnceCell::new() }
    }

    /// The points of each sample.
    pub fn points(&self) -> impl Iterator<Item = &[f64]> {
        self.sample.points.chunks(self.m * self.problem.dimension())
    }

    /// An index of each sample.
    pub fn indexes(&self, space: &Space) -> Vec<Index> {
        self.points().map(|points| Index::new(space, points)).collect()
    }

    /// g_c at each point of the samples.
    pub fn joint(&self) -> &[f64] {
        self.joint.get_or_init(|| self.problem.joint_at(&self.sample.points))
    }

    /// The test points that each sample classifies. The shares are equal.
    pub fn shares(&self, queries: &Queries) -> impl Iterator<Item = Range<usize>> {
        let (samples, count) = (self.sample.labels.len() / self.m, queries.weights.len());
        (0..samples).map(move |sample| sample * count / samples..(sample + 1) * count / samples)
    }

    /// The places in the draw of the k neighbours of each of these test points, nearest first.
    ///
    /// The points are in random order, so ties by index have the law of ties by attached uniforms.
    pub fn search(
        &self,
        indexes: &[Index],
        queries: &Queries,
        some: Range<usize>,
        k: usize,
    ) -> Vec<u32> {
        let (n, mut places) = (self.problem.dimension(), Vec::with_capacity(some.len() * k));
        for ((index, share), first) in
            indexes.iter().zip(self.shares(queries)).zip((0..).step_by(self.m))
        {
            let (start, end) = (share.start.max(some.start), share.end.min(some.end));
            if start < end {
                for list in index.nearest(&queries.points[start * n..end * n], k).iter() {
                    places.extend(list.iter().map(|found| (first + found.index) as u32));
                }
            }
        }
        places
    }
}
