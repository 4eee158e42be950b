//! A k-d tree of sketches.

use super::leaf::{LEAF, Leaf};
use super::outline::{Extent, Outline};
use super::sketcher::Sketcher;
use super::sketches::{Sketches, Spare};
use super::vector::{prefetch, with_instructions};
use super::{Index, PARALLEL_NUMBERS};
use fearless_simd::Simd;

/// Below this depth points are halved as they lie, so that lopsided cuts cannot go on for ever.
const MOST_CUTS: usize = 64;

#[derive(Clone, Debug)]
pub struct Node {
    /// The centre and half-width of the bounding box, on each axis.
    pub bounds: Vec<[f32; 2]>,
    pub contents: Contents,
    pub crowd: Option<Box<Crowd>>,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Leaf(Leaf),
    /// The first child holds the points at or below the cut.
    Fork {
        axis: usize,
        cut: f32,
        children: Box<[Node; 2]>,
    },
}

/// Points that their sketches cannot tell apart. They get an index, and so a sketcher, of their own.
#[derive(Clone, Debug)]
pub struct Crowd {
    /// In increasing order.
    pub rows: Vec<usize>,
    pub index: Index,
}

pub struct Builder<'a> {
    pub sketcher: &'a Sketcher,
    /// Indexes the points with these rows.
    pub crowd_index: &'a (dyn Fn(&[usize]) -> Index + Sync),
}

impl Builder<'_> {
    /// `None` if the points are all one crowd.
    pub fn build<S: Simd>(&self, simd: S, points: Sketches) -> Option<Node> {
        if points.count() <= LEAF {
            return Some(Node::leaf(simd, points));
        }
        let outline = Outline::of(simd, &points);
        let is_crowd = outline.is_blurred(self.sketcher);
        (!is_crowd).then(|| self.fork(simd, points, outline, 0, false, &mut Spare::default()))
    }

    fn fork<S: Simd>(
        &self,
        simd: S,
        mut points: Sketches,
        outline: Outline,
        depth: usize,
        in_crowd: bool,
        spare: &mut Spare,
    ) -> Node {
        let blurred = in_crowd || outline.is_blurred(self.sketcher);
        let crowd = (blurred && !in_crowd).then(|| {
            let mut rows: Vec<usize> = points.indices().collect();
            rows.sort_unstable();
            Box::new(Crowd { index: (self.crowd_index)(&rows), rows })
        });
        let (cut, halves) = if blurred || depth >= MOST_CUTS {
            (f32::INFINITY, [points.take(points.count().div_ceil(LEAF) / 2 * LEAF), points])
        } else {
            with_instructions!(simd, {
                let cut = outline.balanced_cut(simd, points.columns[outline.axis]);
                (cut, points.split(simd, outline.axis, cut, spare))
            })
        };
        let child = |_, half: Sketches, spare: &mut Spare| {
            if half.count() <= LEAF {
                return Node::leaf(simd, half);
            }
            let outline = Outline::of(simd, &half);
            self.fork(simd, half, outline, depth + 1, blurred, spare)
        };
        let children = Box::new(both(halves, spare, child));
        let contents = Contents::Fork { axis: outline.axis, cut, children };
        Node { bounds: outline.bounds, contents, crowd }
    }
}

impl Node {
    fn leaf<S: Simd>(simd: S, points: Sketches) -> Self {
        with_instructions!(simd, {
            let mut leaf = Leaf::default();
            leaf.fill(&points.columns);
            let mut bounds = Vec::with_capacity(points.axes());
            for column in leaf.coordinates() {
                bounds.push(Extent::of(simd, column.0.as_flattened()).side());
            }
            Self { bounds, contents: Contents::Leaf(leaf), crowd: None }
        })
    }

    /// Starts to load what a visit reads first.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.bounds);
        match &self.contents {
            Contents::Leaf(leaf) => prefetch(leaf.coordinates()),
            Contents::Fork { children, .. } => prefetch(&children[..]),
        }
    }

    pub fn collect_leaves<'a>(&'a self, leaves: &mut Vec<&'a Leaf>) {
        match &self.contents {
            Contents::Leaf(points) => leaves.push(points),
            Contents::Fork { children, .. } => {
                children.iter().for_each(|c| c.collect_leaves(leaves))
            }
        }
    }

    /// Sorts queries into groups of at most `most`, each with the subtree in which it falls.
    pub fn group<'a, 'q, S: Simd>(
        &'a self,
        simd: S,
        mut queries: Sketches<'q>,
        most: usize,
        spare: &mut Spare,
        groups: &mut Vec<(&'a Self, Sketches<'q>)>,
    ) {
        let count = queries.count();
        match self.contents {
            _ if count == 0 => {}
            _ if count <= most => groups.push((self, queries)),
            Contents::Fork { axis, cut, ref children } if cut.is_finite() => {
                let halves = with_instructions!(simd, queries.split(simd, axis, cut, spare));
                if count <= LEAF * LEAF {
                    for (child, half) in children.iter().zip(halves) {
                        child.group(simd, half, most, spare, groups);
                    }
                } else {
                    let sides = both(halves, spare, |side, half, spare| {
                        let mut groups = Vec::new();
                        children[side].group(simd, half, most, spare, &mut groups);
                        groups
                    });
                    groups.extend(sides.into_iter().flatten());
                }
            }
            _ => groups.extend(std::iter::from_fn(|| Some((self, queries.take_run(most)?)))),
        }
    }
}

/// Works on both halves, on two threads if there are two and the halves are large.
fn both<'a, T: Send>(
    [low, high]: [Sketches<'a>; 2],
    spare: &mut Spare,
    work: impl Fn(usize, Sketches<'a>, &mut Spare) -> T + Sync,
) -> [T; 2] {
    let numbers = low.count().min(high.count()) * low.columns.len();
    if numbers < PARALLEL_NUMBERS || rayon::current_num_threads() == 1 {
        [work(0, low, spare), work(1, high, spare)]
    } else {
        rayon::join(|| work(0, low, spare), || work(1, high, &mut Spare::default())).into()
    }
}
