//! Exact neighbour search.
//!
//! A k-d tree holds single-precision *sketches* of the points. Queries walk it in packets, and each
//! gathers a shortlist that provably holds its neighbours. Only those are measured and ranked, by
//! [`Space::distance`], so neither the tree nor the processor can change a result. Where a tree would
//! prune little, a *scan* makes the shortlists in its place.

mod axes;
mod batch;
mod candidates;
mod kernel;
mod leaf;
mod neighbours;
mod outline;
mod power;
mod ranking;
mod scan;
mod shifts;
mod shortlist;
mod sketcher;
mod sketches;
#[cfg(test)]
mod tests;
mod tree;
mod vector;
mod walk;

pub use neighbours::{Neighbour, Neighbours, Queries, Reach};

use crate::{Rows, Space};
use batch::{Answers, Batch};
use fearless_simd::Level;
use neighbours::Part;
use rayon::prelude::*;
use scan::Scan;
use sketcher::Sketcher;
use sketches::Sketches;
use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};
use tree::{Builder, Node};

/// Work on more numbers than this is shared by threads. Less is over before a thread could wake.
const PARALLEL_NUMBERS: usize = 1 << 16;

/// Points arranged for exact search.
#[derive(Clone, Debug)]
pub struct Index {
    space: Space,
    /// Empty under a scan, which shares its rows.
    points: Vec<f64>,
    layout: Layout,
    level: Level,
}

/// How the points are arranged.
#[derive(Clone, Debug)]
enum Layout {
    /// Every point is measured.
    Plain,
    /// The points are copies of one.
    Identical,
    Tree(Sketcher, Node),
    Scan(Scan),
}

impl Layout {
    fn new(space: &Space, points: &[f64], level: Level, store: &mut [f32]) -> Self {
        // Fewer points are measured sooner than they are sketched.
        const FEWEST_SKETCHED: usize = 5;
        let (n, count) = (space.metric().dimension(), count_points(space, points));
        if !(FEWEST_SKETCHED..u32::MAX as usize).contains(&count) {
            return Self::Plain;
        } else if points[n..] == points[..points.len() - n] {
            return Self::Identical;
        }
        let Some(sketcher) = Sketcher::new(space, points) else { return Self::Plain };
        let point = |row: usize| &points[row * n..][..n];
        let crowd_index = &|rows: &[usize]| {
            let members: Vec<f64> = rows.iter().flat_map(|&row| point(row)).copied().collect();
            Index::at_level(space, &members, level)
        };
        let builder = Builder { sketcher: &sketcher, crowd_index };
        let sketches = sketcher.sketch(space, points, store);
        let root = vector::at_level!(level, simd => builder.build(simd, sketches));
        root.map_or(Self::Plain, |root| Self::Tree(sketcher, root))
    }
}

impl Index {
    /// Stores `points`, given one after another. Their coordinates must be finite.
    ///
    /// # Panics
    /// If the last point is incomplete. The same goes for queries.
    pub fn new(space: &Space, points: &[f64]) -> Self {
        if Scan::may_suit(space, count_points(space, points)) {
            return Self::of_rows(space, &Rows::new(space.metric().dimension(), points.to_vec()));
        }
        Self::at_level(space, points, *lanes::LEVEL)
    }

    /// As [`new`](Self::new). Rows with many columns are shared, not copied.
    pub fn of_rows(space: &Space, rows: &Rows) -> Self {
        assert_eq!(rows.width(), space.metric().dimension(), "the rows must fit the space");
        let level = *lanes::LEVEL;
        let scan = Scan::may_suit(space, rows.len()).then(|| Scan::new(rows.clone(), level));
        match scan.flatten().filter(|scan| scan.pays(space)) {
            Some(scan) => Self::scanning(space, scan, level),
            None => Self::at_level(space, &rows.to_vec(), level),
        }
    }

    fn scanning(space: &Space, scan: Scan, level: Level) -> Self {
        Self { space: space.clone(), points: Vec::new(), layout: Layout::Scan(scan), level }
    }

    fn at_level(space: &Space, points: &[f64], level: Level) -> Self {
        // The sketches are sorted in the memory that then takes the copy of the points.
        let room = Sketches::room(count_points(space, points), space.metric().dimension());
        let mut copy = vec![0.0; points.len().max(room.div_ceil(2))];
        let layout = Layout::new(space, points, level, bytemuck::cast_slice_mut(&mut copy));
        copy.clear();
        copy.extend_from_slice(points);
        Self { space: space.clone(), points: copy, layout, level }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.space.metric().dimension()
    }

    pub(crate) fn len(&self) -> usize {
        match &self.layout {
            Layout::Scan(scan) => scan.rows.len(),
            _ => self.points.len() / self.dimension(),
        }
    }

    /// A stored point. Under a scan, the first call may copy them all.
    #[inline(always)]
    pub(crate) fn point(&self, row: usize) -> &[f64] {
        let n = self.dimension();
        match &self.layout {
            Layout::Scan(scan) => &scan.rows.as_slice()[row * n..][..n],
            _ => &self.points[row * n..][..n],
        }
    }

    /// A stored point, without copying any other.
    #[inline(always)]
    pub(crate) fn read(&self, row: usize) -> Cow<'_, [f64]> {
        match &self.layout {
            Layout::Scan(scan) => {
                let mut point = vec![0.0; self.dimension()];
                scan.rows.read(row, &mut point);
                point.into()
            }
            _ => self.point(row).into(),
        }
    }

    /// The `k` nearest stored points to each query, or all of them if there are fewer.
    pub fn nearest(&self, queries: &[f64], k: usize) -> Neighbours {
        self.search(Queries::Points(queries), Reach::Exactly(k))
    }

    /// As [`nearest`](Self::nearest), with every point that is as near as the k-th.
    pub fn nearest_with_ties(&self, queries: &[f64], k: usize) -> Neighbours {
        self.search(Queries::Points(queries), Reach::WithTies(k))
    }

    /// The `k` nearest other points to each stored point. A duplicate counts as another point.
    pub fn nearest_others(&self, k: usize) -> Neighbours {
        self.search(Queries::Others, Reach::Exactly(k))
    }

    /// The list of each query.
    pub fn search(&self, queries: Queries, reach: Reach) -> Neighbours {
        self.lists(Batch::new(self, queries, reach), reach)
    }

    /// At least the points within `reach` of one query, at their distances as measured.
    fn unsettled(&self, query: &[f64], reach: Reach) -> Neighbours {
        self.lists(Batch::new(self, Queries::Points(query), reach).unsettled(), reach)
    }

    fn lists(&self, batch: Batch, reach: Reach) -> Neighbours {
        let parts = batch.run(&|| true, |Answers(count, answer)| {
            let mut part = Part::with_capacity(count, reach.k().min(self.len()));
            answer(&mut |query, list| part.push(query, list));
            part
        });
        Neighbours::new(batch.count, parts)
    }

    /// Hands each query's number and list to `visit`, and returns the results in query order.
    ///
    /// No list is kept, so memory stays small. Calls come from any thread, in any order.
    pub fn map<T: Send>(
        &self,
        queries: Queries,
        reach: Reach,
        visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
    ) -> Vec<T> {
        let visit = |query, list: &[Neighbour]| Ok::<_, Infallible>(visit(query, list));
        let Ok(results) = self.try_map(queries, reach, visit);
        results
    }

    /// As [`map`](Self::map), but stops soon after a visit fails, with one of the errors.
    pub fn try_map<T: Send, E: Send>(
        &self,
        queries: Queries,
        reach: Reach,
        visit: impl Fn(usize, &[Neighbour]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let batch = Batch::new(self, queries, reach);
        let blanks = (0..batch.count).into_par_iter().with_min_len(PARALLEL_NUMBERS).map(|_| None);
        let results: Mutex<Result<Vec<Option<T>>, E>> = Mutex::new(Ok(blanks.collect()));
        let lock = || results.lock().unwrap_or_else(PoisonError::into_inner);
        batch.run(&|| lock().is_ok(), |Answers(count, answer)| {
            if lock().is_err() {
                return;
            }
            let mut part = Vec::with_capacity(count);
            answer(&mut |query, list| part.push((query, visit(query, list))));
            let mut results = lock();
            for (query, result) in part {
                match (&mut *results, result) {
                    (Ok(results), Ok(result)) => results[query] = Some(result),
                    (Ok(_), Err(error)) => *results = Err(error),
                    (Err(_), _) => break,
                }
            }
        });
        let results = results.into_inner().unwrap_or_else(PoisonError::into_inner)?;
        Ok(results.into_iter().map(|result| result.expect("every query is in one part")).collect())
    }
}

fn count_points(space: &Space, points: &[f64]) -> usize {
    let n = space.metric().dimension();
    assert!(points.len().is_multiple_of(n), "each point has {n} coordinates");
    points.len() / n
}

/// Leaves a single part on the calling thread.
fn in_parallel<P: Send, T: Send>(parts: Vec<P>, work: impl Fn(P) -> T + Sync) -> Vec<T> {
    if parts.len() <= 1 {
        return parts.into_iter().map(work).collect();
    }
    parts.into_par_iter().with_max_len(1).map(&work).collect()
}
