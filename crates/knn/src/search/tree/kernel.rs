//! The inner loops: values from queries to the points of a leaf, and to a box.

use super::leaf::{BLOCKS, Leaf, LeafColumn};
use super::node::TreeNode;
use super::power::{Power, with_power};
use super::sketcher::Sketcher;
use crate::search::vector::{load, with_instructions};
use fearless_simd::{f32x16, prelude::*};

/// A value for each point of a leaf, or for each query of a packet.
pub type Values<S> = [f32x16<S>; BLOCKS];

/// The least value in each lane.
#[inline(always)]
pub fn least<S: Simd>([a, b, c, d]: Values<S>) -> f32x16<S> {
    a.min(b).min(c.min(d))
}

#[derive(Clone, Copy)]
pub struct ValueKernel<'a, S> {
    pub simd: S,
    pub sketcher: &'a Sketcher,
    pub queries: &'a [LeafColumn],
    /// Whether an offset may be shorter the other way round the torus.
    pub wraps: bool,
}

/// Compiles `body` for each kind of power, with and without wrapping, and runs the kernel's own.
macro_rules! specialised {
    ($kernel:ident, $power:ident, $wraps:ident => $body:expr) => {
        with_power!($kernel.sketcher.norm, $power => if $kernel.wraps {
            const $wraps: bool = true;
            $body
        } else {
            const $wraps: bool = false;
            $body
        })
    };
}

impl<S: Simd> ValueKernel<'_, S> {
    /// The values from a query to each point of a leaf.
    #[inline(always)]
    pub fn of_leaf(self, leaf: &Leaf, query: usize) -> Values<S> {
        let mut values = self.zeros();
        let axes = leaf.coordinates().iter().zip(self.queries).enumerate();
        specialised!(self, power, WRAP => for (axis, (points, queries)) in axes {
            values = self.add_axis::<WRAP, _>(power, values, axis, points, queries.at(query));
        });
        values
    }

    /// The same, in a function of its own. Where registers are few, inlining it spills its sums.
    #[inline(never)]
    pub fn of_leaf_apart(self, leaf: &Leaf, query: usize) -> Values<S> {
        with_instructions!(self.simd, self.of_leaf(leaf, query))
    }

    /// The same for a *team* of four queries, which share each load of the leaf.
    #[inline(always)]
    pub fn of_leaf_for_team(self, leaf: &Leaf, team: [usize; 4]) -> [Values<S>; 4] {
        // In an array, the sums would be kept in memory.
        let [mut a, mut b, mut c, mut d] = [self.zeros(); 4];
        let axes = leaf.coordinates().iter().zip(self.queries).enumerate();
        specialised!(self, power, WRAP => for (axis, (points, queries)) in axes {
            a = self.add_axis::<WRAP, _>(power, a, axis, points, queries.at(team[0]));
            b = self.add_axis::<WRAP, _>(power, b, axis, points, queries.at(team[1]));
            c = self.add_axis::<WRAP, _>(power, c, axis, points, queries.at(team[2]));
            d = self.add_axis::<WRAP, _>(power, d, axis, points, queries.at(team[3]));
        });
        [a, b, c, d]
    }

    /// The values from each query to a box's nearest point (`side` −1) or farthest (+1).
    #[inline(always)]
    pub fn of_box(self, node: &TreeNode, side: f32) -> Values<S> {
        let mut values = self.zeros();
        let axes = node.bounds.iter().zip(self.queries).enumerate();
        specialised!(self, power, WRAP => for (axis, ([centre, half], queries)) in axes {
            for block in 0..BLOCKS {
                let offset = self.wrap::<WRAP>(load(self.simd, &queries.0[block]) - *centre, axis);
                values[block] = power.add(values[block], (offset.abs() + side * half).max(0.0));
            }
        });
        values
    }

    #[inline(always)]
    fn add_axis<const WRAP: bool, const KIND: u8>(
        self,
        power: Power<KIND>,
        mut values: Values<S>,
        axis: usize,
        points: &LeafColumn,
        x: f32,
    ) -> Values<S> {
        for block in 0..BLOCKS {
            let offset = self.wrap::<WRAP>(load(self.simd, &points.0[block]) - x, axis);
            values[block] = power.add(values[block], offset);
        }
        values
    }

    #[inline(always)]
    fn wrap<const WRAP: bool>(self, offset: f32x16<S>, axis: usize) -> f32x16<S> {
        if WRAP { offset.abs().min(self.sketcher.periods[axis] - offset.abs()) } else { offset }
    }

    #[inline(always)]
    fn zeros(self) -> Values<S> {
        [f32x16::splat(self.simd, 0.0); BLOCKS]
    }
}
