//! On a sheared torus, sketches lie flat in one tile, and queries near its faces walk again, shifted.

use super::leaf::{LEAF, Leaf, LeafColumn};
use super::packet::PacketShortlists;
use crate::search::vector::places;
use crate::space::TorusTile;
use lanes::math;

/// The lattice shifts that can bring each query of a packet within reach of the tile.
pub struct Shifts<'a> {
    tile: &'a TorusTile,
    scale: f64,
    /// For each query and each basis vector, the least and greatest multiple.
    ranges: Vec<[i32; 2]>,
    /// The queries that need some shift.
    pub shifted: u64,
    /// The queries that need too many, and must measure every point instead.
    pub hopeless: u64,
}

impl<'a> Shifts<'a> {
    pub fn new(tile: &'a TorusTile, packet: &Leaf, found: &PacketShortlists, most: usize) -> Self {
        let n = tile.ratios.len();
        let scale = found.sketcher.scale;
        let root = 1.0 / found.sketcher.power();
        let mut shifts =
            Self { tile, scale, ranges: vec![[0; 2]; LEAF * n], shifted: 0, hopeless: 0 };
        let radii = lanes::vectorised!(found.limits.map(|limit| math::pow(f64::from(limit), root)));
        for query in 0..packet.count {
            let mut count = 1.0;
            for (j, range) in shifts.ranges[query * n..][..n].iter_mut().enumerate() {
                let terms =
                    packet.coordinates().iter().enumerate().map(|(axis, column)| {
                        tile.inverse[(j, axis)] * f64::from(column.at(query))
                    });
                let place = terms.sum::<f64>() / scale;
                // Stored points have places within ±1/2. A limit's margin covers rounding in both.
                let reach = 0.5 + 1.01 * tile.ratios[j] * radii[query] / scale;
                *range = [-((reach + place) as i32), (reach - place) as i32];
                count *= f64::from(range[1]) - f64::from(range[0]) + 1.0;
            }
            shifts.hopeless |= u64::from(count > most as f64) << query;
            shifts.shifted |= u64::from(count > 1.0 && count <= most as f64) << query;
        }
        shifts
    }

    /// Calls `walk` with the packet under each shift but zero, and the queries that need it.
    pub fn for_each(&self, packet: &Leaf, walk: &mut dyn FnMut(&[LeafColumn], u64)) {
        if self.shifted != 0 {
            let mut moved = packet.coordinates().to_vec();
            self.choose(&mut Vec::new(), self.shifted, &mut |multiples, active| {
                for (axis, column) in packet.coordinates().iter().enumerate() {
                    let terms = multiples.iter().enumerate();
                    let shift: f64 =
                        terms.map(|(j, z)| self.tile.basis[(axis, j)] * f64::from(*z)).sum();
                    let step = (shift * self.scale) as f32;
                    moved[axis] = LeafColumn(column.0.map(|block| block.map(|x| x + step)));
                }
                walk(&moved, active);
            });
        }
    }

    /// Extends `multiples` in every way that some `active` query needs, the smallest first.
    fn choose(&self, multiples: &mut Vec<i32>, active: u64, each: &mut dyn FnMut(&[i32], u64)) {
        let n = self.tile.ratios.len();
        let j = multiples.len();
        if j == n {
            if multiples.iter().any(|z| *z != 0) {
                each(multiples, active);
            }
            return;
        }
        for (mut z, step) in [(0, -1), (1, 1)] {
            loop {
                let needs = |query: &usize| {
                    let [low, high] = self.ranges[query * n + j];
                    (low..=high).contains(&z)
                };
                let needing = places(active).filter(needs).fold(0, |bits, query| bits | 1 << query);
                if needing == 0 {
                    break;
                }
                multiples.push(z);
                self.choose(multiples, needing, each);
                multiples.pop();
                z += step;
            }
        }
    }
}
