//! The uniform numbers of a batch of trials, as points of a randomly shifted lattice.
//!
//! Trial i has the coordinates frac(φ(i) · z + Δ), where φ reverses the bits of i. The first 2ʲ
//! trials form a rank-1 lattice for every j, and the shift Δ makes each trial uniform. Replicates
//! have independent shifts.

use lanes::{LANES, Lanes, lanes};
use sim::{Generator, derive_seed};
use std::ops::Range;

/// The generating vector z, from `examples/lattice_search.rs`.
const GENERATOR: [u32; 96] = [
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

/// What a stream of random numbers is for. Streams with different purposes are independent.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Shift,
    Padding,
    Rotation,
    TestPoints,
    Votes,
    Sample,
}

/// The random numbers of one replicate, at one batch.
pub(crate) struct Uniforms {
    replicate_seed: u64,
    shifts: [u64; GENERATOR.len()],
    batch: u64,
    /// φ(i) · 2⁶⁴ for each lane's trial.
    positions: [u64; LANES],
}

impl Uniforms {
    pub fn new(seed: u64, replicate: usize) -> Self {
        let replicate_seed = derive_seed(seed, &[replicate as u64]);
        let shift = |axis| derive_seed(replicate_seed, &[Purpose::Shift as u64, axis as u64]);
        Self { replicate_seed, shifts: std::array::from_fn(shift), batch: 0, positions: [0; LANES] }
    }

    /// The same trials under an independent shift.
    pub fn companion(&self, index: usize) -> Self {
        Self {
            batch: self.batch,
            positions: self.positions,
            ..Self::new(self.replicate_seed, index)
        }
    }

    /// Moves to a batch of consecutive trials.
    pub fn move_to(&mut self, batch: u64) {
        const LANE_BITS: u32 = LANES.ilog2();
        let first = batch.reverse_bits() >> LANE_BITS;
        (self.batch, self.positions) =
            (batch, std::array::from_fn(|lane| first | (lane as u64) << (u64::BITS - LANE_BITS)));
    }

    /// The trials of some batches, in the order of `key`.
    pub fn sorted(&mut self, batches: Range<u64>, key: impl Fn(&Self) -> Lanes) -> Vec<u64> {
        let mut trials = Vec::new();
        for batch in batches {
            self.move_to(batch);
            // The keys are positive, so their bits have their order.
            trials.extend(
                key(self)
                    .iter()
                    .zip(self.positions)
                    .map(|(key, position)| (key.to_bits(), position)),
            );
        }
        trials.sort_unstable();
        trials.into_iter().map(|(_, position)| position).collect()
    }

    /// Moves to a batch, but gives it these trials from [`sorted`](Self::sorted).
    pub fn regroup(&mut self, batch: u64, trials: &[u64; LANES]) {
        (self.batch, self.positions) = (batch, *trials);
    }

    /// One coordinate of the batch's points. Past the lattice's last, they are independent.
    #[inline(always)]
    pub fn coordinate(&self, axis: usize) -> Lanes {
        self.paired_coordinate(axis, false)
    }

    /// The lattice's points come in pairs that are half a period apart along every axis. With
    /// `is_paired` the two share this coordinate, and so are antithetic in the others.
    #[inline(always)]
    pub fn paired_coordinate(&self, axis: usize, is_paired: bool) -> Lanes {
        let Some(&z) = GENERATOR.get(axis) else { return self.independent(Purpose::Padding, axis) };
        let (z, shift) = (u64::from(z) << u32::from(is_paired), self.shifts[axis]);
        lanes!(|i| fraction(self.positions[i].wrapping_mul(z).wrapping_add(shift)))
    }

    /// Uniforms that are independent across lanes, for choices that the score hardly feels.
    #[inline(always)]
    pub fn independent(&self, purpose: Purpose, index: usize) -> Lanes {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let first = derive_seed(self.replicate_seed, &[purpose as u64, self.batch, index as u64]);
        lanes!(|i| fraction(derive_seed(first.wrapping_add(GOLDEN.wrapping_mul(i as u64)), &[])))
    }

    /// An ordinary generator, which starts afresh at each call.
    pub fn generator(&self, purpose: Purpose) -> Generator {
        sim::stream(self.replicate_seed, &[purpose as u64, self.batch])
    }
}

/// bits / 2⁶⁴, moved to the middle of its step so that it is never 0 or 1.
#[inline(always)]
fn fraction(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_doubling_has_one_point_in_each_equal_slice() {
        let mut uniforms = Uniforms::new(3, 5);
        for axis in [0, 1, 17, 95] {
            let mut slices = Vec::new();
            for batch in 0..8 {
                uniforms.move_to(batch);
                slices.extend(uniforms.coordinate(axis).iter().map(|u| (u * 256.0) as usize));
            }
            slices.sort_unstable();
            assert!(slices.into_iter().eq(0..256));
        }
    }
}
