//! Answers a batch of queries, packet by packet.

use super::candidates::{Candidates, Lists};
use super::leaf::{LEAF, Leaf};
use super::ranking::Ranking;
use super::shifts::Shifts;
use super::shortlist::Shortlist;
use super::sketcher::Sketcher;
use super::sketches::{Sketches, Spare};
use super::tree::Node;
use super::vector::{at_level, places, prefetch, with_instructions};
use super::walk::Walk;
use super::{Index, Layout, Neighbour, Queries, Reach, count_points, in_parallel};
use fearless_simd::prelude::*;
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

/// Takes a query's number and its list.
pub type Sink<'a> = &'a mut dyn FnMut(usize, &[Neighbour]);

/// The number of queries in a part of a batch, and the call that hands their lists to a sink.
pub struct Answers<'a>(pub usize, pub &'a mut dyn FnMut(Sink));

/// This many coordinates fit in a core's own cache.
const CACHED_NUMBERS: usize = 1 << 15;

pub struct Batch<'a> {
    pub index: &'a Index,
    pub queries: Queries<'a>,
    pub count: usize,
    reach: Reach,
    /// The reach before a stored point is deleted from its own list.
    pub wide_reach: Reach,
    /// Whether ties are made exact and lists are cut at the reach.
    settles: bool,
}

#[derive(Default)]
struct Workspace {
    lists: Lists,
    spare: Vec<[u32; 2]>,
    ranking: Ranking,
}

thread_local! {
    /// Kept between batches, because small ones would spend most of their time allocating.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl<'a> Batch<'a> {
    pub fn new(index: &'a Index, queries: Queries<'a>, reach: Reach) -> Self {
        let (count, deleted) = match queries {
            Queries::Points(points) => (count_points(&index.space, points), 0),
            Queries::Others => (index.len(), 1),
            Queries::OthersOf(rows) => (rows.len(), 1),
        };
        let wide_reach = match reach {
            Reach::Exactly(0) | Reach::WithTies(0) => Reach::Exactly(1),
            Reach::Exactly(k) => Reach::Exactly(k.min(index.len()) + deleted),
            Reach::WithTies(k) => Reach::WithTies(k.min(index.len()) + deleted),
        };
        Self { index, queries, count, reach, wide_reach, settles: true }
    }

    /// The batch, for lists that will be merged with others before their ties are found.
    pub fn unsettled(self) -> Self {
        Self { settles: false, ..self }
    }

    /// Splits the queries into parts, and has `work` answer each. It may stop early once the
    /// answers are no longer wanted.
    pub fn run<T: Send>(
        &self,
        is_wanted: &dyn Fn() -> bool,
        work: impl Fn(Answers) -> T + Sync,
    ) -> Vec<T> {
        let (size, level) = (self.part_size(), self.index.level);
        let (sketcher, root) = match &self.index.layout {
            Layout::Scan(scan) => return scan.run(self, is_wanted, &work),
            Layout::Tree(sketcher, root) if self.wide_reach.k() < self.index.len() => {
                (sketcher, root)
            }
            _ => {
                return in_parallel(Vec::from_iter((0..self.count).step_by(size)), |first| {
                    let queries = first..self.count.min(first + size);
                    work(Answers(queries.len(), &mut |sink| {
                        self.answer_plainly(queries.clone(), sink)
                    }))
                });
            }
        };
        if matches!(self.queries, Queries::Others) {
            let mut leaves = Vec::new();
            root.collect_leaves(&mut leaves);
            return in_parallel(leaves.chunks(size.div_ceil(LEAF)).collect(), |packets| {
                work(Answers(packets.iter().map(|packet| packet.count).sum(), &mut |sink| {
                    packets.iter().for_each(|packet| self.answer(sketcher, root, packet, sink))
                }))
            });
        }

        assert!(u32::try_from(self.count).is_ok(), "a batch holds fewer than 2³² queries");
        let points: Cow<[f64]> = match self.queries {
            Queries::Points(points) => points.into(),
            _ => (0..self.count).flat_map(|query| self.query(query).0).copied().collect(),
        };
        let mut store =
            vec![0.0; Sketches::room(self.count, self.index.space.metric().dimension())];
        let group = |node: &'a Node, queries, most| {
            let (spare, mut groups) = (&mut Spare::default(), Vec::new());
            at_level!(level, simd => node.group(simd, queries, most, spare, &mut groups));
            groups
        };
        let parts = group(root, sketcher.sketch(&self.index.space, &points, &mut store), size);
        in_parallel(parts, |(node, queries)| {
            let (count, mut packet) = (queries.count(), Leaf::default());
            let packets = group(node, queries, LEAF);
            work(Answers(count, &mut |sink| {
                for (_, queries) in &packets {
                    lanes::vectorised!(packet.fill(&queries.columns));
                    self.answer(sketcher, root, &packet, sink);
                }
            }))
        })
    }

    /// The number of queries that take about a millisecond.
    fn part_size(&self) -> usize {
        let n = self.index.space.metric().dimension();
        let nanoseconds =
            50 + 15 * self.wide_reach.k() + n * self.index.len().min(64 << n.min(20)) / 64;
        (1_000_000 / nanoseconds).max(LEAF)
    }

    /// A query's coordinates, and the row to delete from its list.
    #[inline(always)]
    fn query(&self, query: usize) -> (&'a [f64], Option<usize>) {
        let n = self.index.space.metric().dimension();
        match (self.queries, self.deleted(query)) {
            (Queries::Points(points), _) => (&points[query * n..][..n], None),
            (_, row) => (self.index.point(row.unwrap_or(query)), row),
        }
    }

    /// The row to delete from a query's list.
    #[inline(always)]
    pub fn deleted(&self, query: usize) -> Option<usize> {
        match self.queries {
            Queries::Points(_) => None,
            Queries::Others => Some(query),
            Queries::OthersOf(rows) => Some(rows[query]),
        }
    }

    #[inline(always)]
    pub fn settle<'l>(&self, query: &[f64], list: &'l mut [Neighbour]) -> &'l [Neighbour] {
        if !self.settles {
            return list;
        }
        self.index.space.ruler(query).level(list, self.reach.k(), |row| self.index.read(row));
        self.reach.cut(list)
    }

    fn answer_plainly(&self, queries: Range<usize>, sink: Sink) {
        with_workspace(|Workspace { ranking, .. }| {
            for query in queries {
                let (point, deleted) = self.query(query);
                ranking.clear();
                ranking.add_all(self.index, point, self.wide_reach);
                sink(query, self.settle(point, ranking.finish(self.index, deleted)));
            }
        });
    }

    fn answer(&self, sketcher: &Sketcher, root: &Node, packet: &Leaf, sink: Sink) {
        if self.count * packet.coordinates().len() > CACHED_NUMBERS {
            packet.indices().for_each(|query| prefetch(self.query(query).0));
        }
        with_workspace(|Workspace { lists, spare, ranking }| {
            let own_leaf = matches!(self.queries, Queries::Others).then_some(packet);
            let wanted = (self.wide_reach.k() - usize::from(own_leaf.is_some())).max(1);
            let mut found = Candidates::new(sketcher, wanted, own_leaf, lists, packet.count);
            at_level!(self.index.level, simd => self.shortlist(simd, root, packet, &mut found, spare));
            lanes::vectorised!(self.rank(packet, &found, ranking, sink));
        });
    }

    /// Leaves each query a shortlist that is nearly in order.
    fn shortlist<'t, S: Simd>(
        &self,
        simd: S,
        root: &'t Node,
        packet: &Leaf,
        found: &mut Candidates<'t>,
        spare: &mut Vec<[u32; 2]>,
    ) {
        let space = &self.index.space;
        Walk::new(simd, packet.coordinates(), found).start(root, packet.all());
        found.tighten_long(simd, packet.all());
        if let Some(tile) = space.tile() {
            let shifts = Shifts::new(tile, packet, found, 4 * self.index.len());
            let radius = 0.99 * space.injectivity_radius() * found.sketcher.scale;
            found.repeats_above = lanes::math::pow(radius, found.sketcher.power()) as f32;
            found.exhaustive = shifts.hopeless;
            shifts.for_each(packet, &mut |moved, active| {
                Walk::new(simd, moved, found).visit(root, active);
            });
            found.tighten_long(simd, shifts.shifted);
        }
        with_instructions!(simd, {
            for lane in places(packet.all()) {
                found.lists.short[lane].retain(simd, found.limits[lane]);
            }
            for lane in places(packet.all()) {
                found.lists.short[lane].sort(simd, found.limits[lane], spare);
            }
        });
    }

    #[inline(always)]
    fn rank(&self, packet: &Leaf, found: &Candidates, ranking: &mut Ranking, sink: Sink) {
        let (index, reach) = (self.index, self.wide_reach);
        // The points of the next few queries are fetched while this one's are measured.
        let lead = (64 / reach.k()).clamp(2, 32);
        let is_cached = index.points.len() <= CACHED_NUMBERS;
        let mut ahead = found.lists.short[..if is_cached { 0 } else { packet.count }].iter();
        let read =
            |list: &Shortlist| list.rows().take(32).for_each(|row| prefetch(index.point(row)));
        ahead.by_ref().take(lead).for_each(read);
        for (lane, query) in packet.indices().enumerate() {
            ahead.next().map(read);
            let (point, deleted) = self.query(query);
            ranking.clear();
            if found.exhaustive >> lane & 1 == 1 {
                ranking.add_all(index, point, reach);
            } else {
                ranking.add(index, point, found.lists.short[lane].rows(), reach);
                for crowd in found.crowds_near(lane) {
                    ranking.add_crowd(crowd, point, reach);
                }
            }
            sink(query, self.settle(point, ranking.finish(index, deleted)));
        }
    }
}

fn with_workspace(work: impl FnOnce(&mut Workspace)) {
    let mut workspace = WORKSPACE.take().unwrap_or_default();
    work(&mut workspace);
    WORKSPACE.set(Some(workspace));
}
