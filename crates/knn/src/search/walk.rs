//! A packet of queries walking the tree together. Sets of them are the bits of a `u64`.

use super::frame::Frame;
use super::kernel::{Kernel, Values};
use super::leaf::{BLOCKS, Column, LEAF, Leaf};
use super::power::with_power;
use super::shortlist::Shortlist;
use super::survey::Extent;
use super::tree::{Contents, Crowd, Node};
use super::vector::{WIDTH, load, places, with_instructions};
use fearless_simd::{f32x16, mask32x16, prelude::*};

/// What a packet has found so far.
pub struct Findings<'a> {
    pub frame: &'a Frame,
    /// The number of points that each query needs.
    wanted: usize,
    /// The packet, if it is a leaf of the tree and no query is to find itself.
    own_leaf: Option<&'a Leaf>,
    pub shortlists: &'a mut [Shortlist; LEAF],
    pub limits: [f32; LEAF],
    margins: [f32; LEAF],
    /// Under a higher limit, two lattice shifts can shortlist one point twice.
    pub repeats_above: f32,
    /// The queries that must measure every point, whatever their shortlists hold.
    pub exhaustive: u64,
    /// Crowds left for later, each with the least value in it for each query that met it.
    crowds: Vec<(&'a Crowd, [f32; LEAF])>,
}

impl<'a> Findings<'a> {
    pub fn new(
        frame: &'a Frame,
        wanted: usize,
        own_leaf: Option<&'a Leaf>,
        shortlists: &'a mut [Shortlist; LEAF],
        queries: usize,
    ) -> Self {
        shortlists[..queries].iter_mut().for_each(|list| list.clear(wanted));
        Self {
            frame,
            wanted,
            own_leaf,
            shortlists,
            limits: [f32::INFINITY; LEAF],
            margins: [0.0; LEAF],
            repeats_above: f32::INFINITY,
            exhaustive: 0,
            crowds: Vec::new(),
        }
    }

    /// The crowds that may hold neighbours of a query.
    #[inline(always)]
    pub fn crowds_near(&self, query: usize) -> impl Iterator<Item = &'a Crowd> {
        let near = self.crowds.iter().filter(move |(_, least)| least[query] <= self.limits[query]);
        near.map(|(crowd, _)| *crowd)
    }

    /// Tightens the limits of those `queries` that would otherwise measure needless points.
    pub fn tighten_long<S: Simd>(&mut self, simd: S, queries: u64) {
        if self.wanted > 1 {
            let enough = self.wanted + self.wanted / 8 + 1;
            let is_long = |query: usize| u64::from(self.shortlists[query].len > enough) << query;
            self.tighten(simd, places(queries).map(is_long).sum());
        }
    }

    /// Lowers the limits of these queries to what their shortlists allow.
    fn tighten<S: Simd>(&mut self, simd: S, queries: u64) {
        with_instructions!(simd, {
            for query in places(queries) {
                let list = &mut self.shortlists[query];
                if self.limits[query] > self.repeats_above {
                    list.drop_repeats();
                }
                let limit = self.frame.limit(list.bound(simd, self.wanted), self.margins[query]);
                self.limits[query] = self.limits[query].min(limit);
            }
            for query in places(queries) {
                let list = &mut self.shortlists[query];
                list.retain(simd, self.limits[query]);
                list.due = self.wanted.max(list.len + list.len / 2 + 2);
            }
        })
    }
}

/// A walk of the tree by a packet, or by a shifted copy of it.
pub struct Walk<'a, 'b, S> {
    simd: S,
    queries: &'b [Column],
    /// Where axes wrap one by one: the packet's centre on each, and how far from it a point can lie
    /// and still be within half a period of every query.
    unwrapped: Vec<[f32; 2]>,
    found: &'b mut Findings<'a>,
}

impl<'a, 'b, S: Simd> Walk<'a, 'b, S> {
    pub fn new(simd: S, queries: &'b [Column], found: &'b mut Findings<'a>) -> Self {
        let mut unwrapped = Vec::with_capacity(found.frame.periods.len());
        with_instructions!(
            simd,
            for (column, period) in queries.iter().zip(&found.frame.periods) {
                let [centre, half] = Extent::of(simd, column.0.as_flattened()).side();
                unwrapped.push([centre, 0.499 * period - half]);
            }
        );
        Self { simd, queries, unwrapped, found }
    }

    /// Searches the whole tree, starting each query in its own leaf.
    pub fn start(&mut self, root: &'a Node, active: u64) {
        let (simd, frame) = (self.simd, self.found.frame);
        with_instructions!(simd, {
            for (block, margins) in self.found.margins.chunks_exact_mut(WIDTH).enumerate() {
                let mut margin = f32x16::splat(simd, 0.0);
                for column in self.queries {
                    let error = load(simd, &column.0[block]).abs().mul_add(frame.blur, frame.floor);
                    margin = with_power!(frame.norm, power => power.add(margin, error));
                }
                (margin + frame.underflow).store_slice(margins);
            }
        });
        self.descend(root, active);
    }

    fn descend(&mut self, node: &'a Node, active: u64) {
        with_instructions!(
            self.simd,
            match &node.contents {
                Contents::Fork { axis, cut, children } if node.crowd.is_none() => {
                    let low = active & self.at_most(*axis, *cut);
                    let sides = [low, active & !low];
                    for side in (0..2).filter(|&side| sides[side] != 0) {
                        self.descend(&children[side], sides[side]);
                        self.visit(&children[1 - side], sides[side]);
                    }
                }
                _ => self.visit(node, active),
            }
        )
    }

    /// Searches a subtree, for those of the `active` queries that can reach its box.
    pub fn visit(&mut self, node: &'a Node, active: u64) {
        with_instructions!(self.simd, {
            let wraps = self.wraps_to(node);
            let (values, mut near) = (self.kernel(wraps).of_box(node, -1.0), 0);
            for (block, limits) in self.found.limits.as_chunks().0.iter().enumerate() {
                let is_near = values[block].simd_le(load(self.simd, limits));
                near |= is_near.to_bitmask() << (block * WIDTH);
            }
            let active = active & near;
            match (&node.contents, &node.crowd) {
                _ if active == 0 => {}
                (_, Some(crowd)) if crowd.rows.len() > self.found.wanted => {
                    self.defer(node, crowd, active)
                }
                (Contents::Leaf(leaf), _) => self.scan(leaf, active, wraps),
                (Contents::Fork { axis, cut, children }, _) => {
                    let low = active & self.at_most(*axis, *cut);
                    let first = usize::from(2 * low.count_ones() < active.count_ones());
                    children[1 - first].prefetch();
                    self.visit(&children[first], active);
                    self.visit(&children[1 - first], active);
                }
            }
        })
    }

    /// A crowd holds enough points for any query, so its farthest corner sets a limit.
    #[cold]
    fn defer(&mut self, node: &Node, crowd: &'a Crowd, active: u64) {
        let corners = [-1.0, 1.0].map(|side| {
            with_instructions!(
                self.simd,
                Column(self.kernel(self.wraps_to(node)).of_box(node, side).map(f32x16::to_array))
            )
        });
        let (found, mut least) = (&mut *self.found, [f32::NAN; LEAF]);
        for query in places(active) {
            let [nearest, farthest] = corners.each_ref().map(|values| values.at(query));
            let limit = found.frame.limit(farthest, found.margins[query]);
            found.limits[query] = found.limits[query].min(limit);
            least[query] = nearest;
        }
        found.crowds.push((crowd, least));
    }

    #[inline(always)]
    fn scan(&mut self, leaf: &Leaf, active: u64, wraps: bool) {
        let (mut due, mut queries) = (0, places(active));
        // Only the widest instructions have registers for a team's sums.
        let is_wide = S::f32s::LEN == WIDTH;
        let is_own = self.found.own_leaf.is_some_and(|own| std::ptr::eq(own, leaf));
        for _ in 0..u32::from(is_wide && !is_own) * active.count_ones() / 4 {
            let team = [(); 4].map(|()| queries.next().unwrap_or(0));
            let [a, b, c, d] = self.kernel(wraps).of_leaf_for_team(leaf, team);
            due |= self.offer(team[0], a, leaf) | self.offer(team[1], b, leaf);
            due |= self.offer(team[2], c, leaf) | self.offer(team[3], d, leaf);
        }
        for query in queries {
            let mut values = match is_wide {
                true => self.kernel(wraps).of_leaf(leaf, query),
                false => self.kernel(wraps).of_leaf_apart(leaf, query),
            };
            if is_own {
                // The leaf's spare places are copies of its first point.
                let copies = 1 << query | !leaf.all();
                for block in 0..BLOCKS {
                    let itself = mask32x16::from_bitmask(self.simd, copies >> (block * WIDTH));
                    values[block] =
                        itself.select(f32x16::splat(self.simd, f32::INFINITY), values[block]);
                }
            }
            due |= self.offer(query, values, leaf);
        }
        if due != 0 {
            self.found.tighten(self.simd, due);
        }
    }

    /// Returns the query's bit if its limit is due to be tightened.
    #[inline(always)]
    fn offer(&mut self, query: usize, [a, b, c, d]: Values<S>, leaf: &Leaf) -> u64 {
        let found = &mut *self.found;
        let (list, limit) = (&mut found.shortlists[query], &mut found.limits[query]);
        let least = a.min(b).min(c.min(d));
        if !least.simd_le(*limit).any_true() {
            return 0;
        }
        if found.wanted == 1 {
            *limit = limit.min(found.frame.limit(least.reduce_min(), found.margins[query]));
        }
        list.extend(self.simd, &[a, b, c, d], leaf, *limit);
        u64::from(found.wanted > 1 && list.len >= list.due) << query
    }

    #[inline(always)]
    fn kernel(&self, wraps: bool) -> Kernel<'_, S> {
        Kernel { simd: self.simd, frame: self.found.frame, queries: self.queries, wraps }
    }

    /// Whether the way from some query to some point of the node may be shorter across a seam.
    #[inline(always)]
    fn wraps_to(&self, node: &Node) -> bool {
        let mut axes = self.unwrapped.iter().zip(&node.bounds);
        axes.any(|([from, room], [centre, half])| (centre - from).abs() + half > *room)
    }

    #[inline(always)]
    fn at_most(&self, axis: usize, cut: f32) -> u64 {
        let mut bits = 0;
        for (block, lanes) in self.queries[axis].0.iter().enumerate() {
            bits |= load(self.simd, lanes).simd_le(cut).to_bitmask() << (block * WIDTH);
        }
        bits
    }
}
