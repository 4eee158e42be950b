//! Random numbers addressed by index, so that they never depend on threads or the order of work.

use rand::SeedableRng;

/// The generator behind every sample.
pub type Generator = rand_pcg::Pcg64Mcg;

/// The stream of random numbers at `address`, such as `[replicate, trial]`, under `seed`.
pub fn stream(seed: u64, address: &[u64]) -> Generator {
    Generator::seed_from_u64(derive_seed(seed, address))
}

/// A seed that is independent of `seed`, and of those at every other `address`.
#[inline(always)]
pub fn derive_seed(seed: u64, address: &[u64]) -> u64 {
    address.iter().fold(mix(seed), |state, &index| mix(state ^ mix(!index)))
}

/// SplitMix64's bijective mixer (Steele, Lea and Flood 2014).
#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
