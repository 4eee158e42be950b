//! Answers a batch of queries by scanning.

use super::sweep::{Mutual, QUERY_BLOCK};
use super::{Scan, Shortlist};
use crate::Queries;
use crate::search::batch::{Answers, Batch, Sink};
use crate::search::in_parallel;
use crate::search::ranking::Ranking;
use std::borrow::Cow;
use std::ops::Range;

/// Each thread sweeps this many blocks before their lists are ranked and freed.
const BLOCKS_PER_ROUND: usize = 4;

impl Scan {
    /// As [`Batch::run`].
    pub fn run<T: Send>(
        &self,
        batch: &Batch,
        is_wanted: &dyn Fn() -> bool,
        work: &(impl Fn(Answers) -> T + Sync),
    ) -> Vec<T> {
        let (space, k, n) = (&batch.index.space, batch.wide_reach.k(), self.rows.width());
        let threads = rayon::current_num_threads();
        let is_mutual = matches!(batch.queries, Queries::Others);
        let mutual = is_mutual.then(|| Mutual::new(self, space, k)).flatten();
        let size = if is_mutual {
            QUERY_BLOCK
        } else {
            batch.count.div_ceil(threads).clamp(16, QUERY_BLOCK)
        };
        let block = |first: usize| first..batch.count.min(first + size);
        let blocks: Vec<_> = (0..batch.count).step_by(size).map(block).collect();

        let answer = |block: Range<usize>, sink: Sink| {
            let points = self.points(batch.queries, block.clone());
            let points_of = block.clone().zip(points.chunks_exact(n));
            let lists: Vec<Shortlist> = match &mutual {
                Some(mutual) => points_of.clone().map(|(row, x)| mutual.take(row, x)).collect(),
                None => self.shortlists(space, &points, k),
            };
            let mut ranking = Ranking::default();
            for ((query, point), list) in points_of.zip(lists) {
                ranking.clear();
                let mut rows = list.rows(self.rows.len());
                rows.retain(|&row| Some(row) != batch.deleted(query));
                self.measure(point, &rows, &mut ranking.list);
                sink(query, batch.settle(point, ranking.finish(batch.index, None)));
            }
        };
        let mut results = Vec::new();
        for round in blocks.chunks(BLOCKS_PER_ROUND * threads).take_while(|_| is_wanted()) {
            if let Some(mutual) = &mutual {
                in_parallel(round.to_vec(), |block| mutual.sweep(block));
            }
            results.extend(in_parallel(round.to_vec(), |block| {
                work(Answers(block.len(), &mut |sink| answer(block.clone(), sink)))
            }));
        }
        results
    }

    /// The coordinates of a block of the queries.
    fn points<'a>(&self, queries: Queries<'a>, block: Range<usize>) -> Cow<'a, [f64]> {
        let n = self.rows.width();
        match queries {
            Queries::Points(points) => points[block.start * n..block.end * n].into(),
            Queries::Others => self.rows.select(&Vec::from_iter(block)).to_vec().into(),
            Queries::OthersOf(rows) => self.rows.select(&rows[block]).to_vec().into(),
        }
    }
}
