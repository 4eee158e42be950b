//! Rank-1 lattices, whose points spread over the unit cube more evenly than random ones.
//!
//! Point i of N = 2ʲ has the coordinates frac(i/N · z + Δ), so each lattice holds the one of half
//! its size. The generating vector z decides how even it is. A random shift Δ makes each point
//! uniform (Cranley and Patterson, 1976), and independent shifts give an error.

use crate::{LANES, Lanes, lanes};

/// A generating vector that favours the first axes, from `examples/lattice_search.rs`.
pub const GENERATOR: [u32; 96] = [
    1, 314128233, 1909795673, 1560796771, 3491962231, 77744067, 517379813, 485381673, 1572515097,
    588724189, 3095641235, 1598482257, 2451733261, 1825634523, 3947000207, 865293979, 3679126649,
    2139399313, 3727651911, 3133925333, 1110751435, 1522536309, 782435861, 1593955395, 2432400545,
    125802033, 3311821879, 1917943123, 1250950257, 1423741767, 2608137989, 1279807565, 4174262511,
    2467437617, 787597589, 3547024987, 618132985, 2609308231, 1604880397, 2836091349, 1385668341,
    1157489841, 4097344081, 2914758279, 1727348655, 2151627359, 2766983347, 2578304259, 479896519,
    557659025, 62353965, 3350013843, 2263211403, 635409899, 1536823141, 191150605, 3263388075,
    3181763871, 445093839, 2473789431, 867180717, 2074552011, 1484406247, 1782727149, 2661350943,
    3787758405, 1390030651, 413881713, 1611232771, 76458563, 4222067461, 1450137041, 2269711689,
    3582882577, 257160597, 3250785079, 234000637, 2345101215, 69740125, 4059587505, 3374503299,
    282637957, 3361403605, 2858417887, 2427703973, 1784604625, 2403345807, 2182340301, 3408310407,
    1975167483, 1920849391, 464739895, 3093643813, 3378764373, 942899239, 24991431,
];

/// Korobov's generating vector (1, a, a², …) treats all axes alike, and has any number of them.
const KOROBOV_MULTIPLIER: u64 = 17_797;

/// A batch of a lattice's points, each as i/N · 2⁶⁴. Products that wrap round are then fractions.
#[derive(Clone, Copy, Default)]
pub struct LatticePoints(pub [u64; LANES]);

impl LatticePoints {
    /// The points `first`, `first + stride`, … of a lattice of this `size`.
    #[inline(always)]
    pub fn of_size(size: usize, first: usize, stride: usize) -> Self {
        let spacing = (size as u64).reverse_bits() << 1;
        Self(std::array::from_fn(|lane| (first + stride * lane) as u64 * spacing))
    }

    /// One batch of an endless sequence, whose first 2ʲ batches form a lattice for every j.
    pub fn of_sequence(batch: u64) -> Self {
        let offset = batch.reverse_bits() >> LANES.ilog2();
        Self(Self::of_size(LANES, 0, 1).0.map(|point| point | offset))
    }

    /// The coordinate along an axis that has `z` in the generating vector, and the `shift` Δ · 2⁶⁴.
    /// It is never 0 or 1.
    #[inline(always)]
    pub fn coordinate(&self, z: u64, shift: u64) -> Lanes {
        lanes!(|i| open_fraction(self.0[i].wrapping_mul(z).wrapping_add(shift)))
    }

    /// A coordinate under Korobov's generating vector. The `shift` is from 0 to 1.
    #[inline(always)]
    pub fn korobov_coordinate(&self, axis: usize, shift: f64) -> Lanes {
        let u =
            self.coordinate(KOROBOV_MULTIPLIER.wrapping_pow(axis as u32), 0) - HALF_STEP + shift;
        lanes!(|i| if u[i] < 1.0 { u[i] } else { u[i] - 1.0 })
    }
}

/// Fractions come in steps of 2⁻⁵².
const HALF_STEP: f64 = f64::EPSILON / 2.0;

/// bits / 2⁶⁴, moved to the middle of its step so that it is never 0 or 1.
#[inline(always)]
pub fn open_fraction(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1f64.to_bits()) - (1.0 - HALF_STEP)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of 256 equal slices of the unit interval each coordinate lies in, in ascending order.
    fn slices(coordinates: impl Iterator<Item = Lanes>) -> Vec<usize> {
        let mut slices = Vec::from_iter(coordinates.flat_map(|u| u.map(|u| (u * 256.0) as usize)));
        slices.sort_unstable();
        slices
    }

    #[test]
    fn the_sequence_puts_one_point_in_each_equal_slice() {
        for z in GENERATOR {
            let batch =
                |batch| LatticePoints::of_sequence(batch).coordinate(z.into(), u64::MAX / 3);
            assert!(slices((0..8).map(batch)).into_iter().eq(0..256), "z = {z}");
        }
    }

    #[test]
    fn the_odd_points_complete_the_lattice_of_half_the_size() {
        let half = (0..4).map(|batch| LatticePoints::of_size(128, batch * LANES, 1));
        let odd = (0..4).map(|batch| LatticePoints::of_size(256, 2 * batch * LANES + 1, 2));
        for axis in [0, 1, 40] {
            let points = half.clone().chain(odd.clone());
            let coordinates = points.map(|points| points.korobov_coordinate(axis, 0.7));
            assert!(slices(coordinates).into_iter().eq(0..256), "axis {axis}");
        }
    }
}
