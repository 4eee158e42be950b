//! What a packet of queries has found so far. Sets of queries are the bits of a `u64`.

use super::kernel::least;
use super::leaf::{BLOCKS, LEAF, Leaf, LeafColumn};
use super::node::Crowd;
use super::shortlist::Shortlist;
use super::sketcher::Sketcher;
use crate::search::vector::{WIDTH, load, places, with_instructions};
use fearless_simd::{f32x16, mask32x16, prelude::*};

/// Memory for each query of a packet, which is kept from one packet to the next.
pub struct PacketMemory {
    pub short: [Shortlist; LEAF],
    /// The values to the points of the last leaf.
    pub values: [LeafColumn; LEAF],
}

impl Default for PacketMemory {
    fn default() -> Self {
        let short = std::array::from_fn(|_| Shortlist::default());
        Self { short, values: [LeafColumn([[0.0; WIDTH]; BLOCKS]); LEAF] }
    }
}

/// Each query's shortlist, and the limit that it sets on the rest of the walk.
pub struct PacketShortlists<'a> {
    pub sketcher: &'a Sketcher,
    /// The number of points that each query needs.
    pub wanted: usize,
    /// The packet, if it is a leaf of the tree and no query is to find itself.
    own_leaf: Option<&'a Leaf>,
    pub lists: &'a mut PacketMemory,
    /// For each query, the value beyond which no point matters.
    pub limits: [f32; LEAF],
    /// For each query, what rounding may add to a value.
    pub margins: [f32; LEAF],
    /// Under a higher limit, two lattice shifts can shortlist one point twice.
    pub repeats_above: f32,
    /// The queries that must measure every point, whatever their shortlists hold.
    pub exhaustive: u64,
    /// Crowds left for later, each with the least value in it for each query that met it.
    crowds: Vec<(Crowd, [f32; LEAF])>,
}

impl<'a> PacketShortlists<'a> {
    pub fn new(
        sketcher: &'a Sketcher,
        wanted: usize,
        own_leaf: Option<&'a Leaf>,
        lists: &'a mut PacketMemory,
        queries: usize,
    ) -> Self {
        lists.short[..queries].iter_mut().for_each(|list| list.clear(wanted));
        Self {
            sketcher,
            wanted,
            own_leaf,
            lists,
            limits: [f32::INFINITY; LEAF],
            margins: [0.0; LEAF],
            repeats_above: f32::INFINITY,
            exhaustive: 0,
            crowds: Vec::new(),
        }
    }

    /// Leaves a crowd for later. It holds enough points, so its box's farthest corner sets a limit.
    pub fn defer(&mut self, crowd: Crowd, [nearest, farthest]: [LeafColumn; 2], queries: u64) {
        let mut least = [f32::NAN; LEAF];
        for query in places(queries) {
            let limit = self.sketcher.limit(farthest.at(query), self.margins[query]);
            self.limits[query] = self.limits[query].min(limit);
            least[query] = nearest.at(query);
        }
        self.crowds.push((crowd, least));
    }

    /// The crowds that may hold neighbours of a query.
    #[inline(always)]
    pub fn crowds_near(&self, query: usize) -> impl Iterator<Item = Crowd> {
        let near = self.crowds.iter().filter(move |(_, least)| least[query] <= self.limits[query]);
        near.map(|(crowd, _)| *crowd)
    }

    /// Shortlists the points of the leaf just scanned that are within the limits of these queries.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, leaf: &Leaf, queries: u64) {
        let is_own = self.own_leaf.is_some_and(|own| std::ptr::eq(own, leaf));
        let mut due = 0;
        for query in places(queries) {
            let noted = &self.lists.values[query];
            let mut others = leaf.all();
            let mut values = noted.0.each_ref().map(|block| load(simd, block));
            if is_own {
                others &= !(1 << query);
                for block in 0..BLOCKS {
                    let is_other = mask32x16::from_bitmask(simd, others >> (block * WIDTH));
                    values[block] =
                        is_other.select(values[block], f32x16::splat(simd, f32::INFINITY));
                }
            }
            let list = &mut self.lists.short[query];
            let limit = &mut self.limits[query];
            if self.wanted == 1 {
                *limit =
                    limit.min(self.sketcher.limit(least(values).reduce_min(), self.margins[query]));
            }
            let mut near = 0;
            for block in 0..BLOCKS {
                near |= values[block].simd_le(*limit).to_bitmask() << (block * WIDTH);
            }
            list.extend(simd, noted, leaf.index_column(), near & others);
            due |= u64::from(self.wanted > 1 && list.len >= list.due) << query;
        }
        if due != 0 {
            self.tighten(simd, due);
        }
    }

    /// Tightens the limits of those `queries` that would otherwise measure needless points.
    pub fn tighten_long<S: Simd>(&mut self, simd: S, queries: u64) {
        if self.wanted > 1 {
            let enough = self.wanted + self.wanted / 8 + 1;
            let is_long = |query: usize| u64::from(self.lists.short[query].len > enough) << query;
            self.tighten(simd, places(queries).map(is_long).sum());
        }
    }

    /// Lowers the limits of these queries to what their shortlists allow.
    fn tighten<S: Simd>(&mut self, simd: S, queries: u64) {
        with_instructions!(simd, {
            for query in places(queries) {
                let list = &mut self.lists.short[query];
                if self.limits[query] > self.repeats_above {
                    list.drop_repeats();
                }
                let limit = self.sketcher.limit(list.bound(simd, self.wanted), self.margins[query]);
                self.limits[query] = self.limits[query].min(limit);
            }
            for query in places(queries) {
                let list = &mut self.lists.short[query];
                list.retain(simd, self.limits[query]);
                list.due = self.wanted.max(list.len + list.len / 2 + 2);
            }
        })
    }
}
