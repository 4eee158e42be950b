//! Sixteen single-precision numbers at a time, and order statistics built on them.

use fearless_simd::{f32x16, i32x16, prelude::*};
use std::ops::RangeInclusive;

/// Work on more numbers than this is shared by threads. Less is over before a thread could wake.
pub const PARALLEL_NUMBERS: usize = 1 << 16;
/// The numbers in a block: as many as the widest registers hold.
pub const WIDTH: usize = 16;
pub type VectorBlock = [f32; WIDTH];

/// Binds `simd` to the instructions of a level. The library's own dispatch has more cases, each of
/// which would compile the whole search once more.
macro_rules! at_level {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            level => {
                let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
                $body
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
}

/// Compiles a function's body for the instructions of `simd`, without inlining it in its callers.
macro_rules! with_instructions {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use {at_level, with_instructions};

#[inline(always)]
pub fn load<S: Simd>(simd: S, block: &VectorBlock) -> f32x16<S> {
    f32x16::load_array_ref(simd, block)
}

/// Starts to load `items` into the cache, without waiting for them.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    const LINE: usize = 64;
    // The processor fetches the rest of anything longer by itself.
    const MOST_LINES: usize = 128;
    let start = items.as_ptr().cast::<u8>();
    let lines = (start.addr() % LINE + size_of_val(items)).div_ceil(LINE);
    (0..lines.min(MOST_LINES)).for_each(|line| prefetch_line(start.wrapping_add(line * LINE)));
}

/// The same for the one cache line that holds a byte.
#[inline(always)]
pub fn prefetch_line(byte: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and no address makes it fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(byte.cast())
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = byte;
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % 64);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Writes the chosen lanes at `end`, and some junk after them. Returns the new end.
#[inline(always)]
pub fn append<S: Simd>(
    lanes: f32x16<S>,
    chosen: fearless_simd::mask32x16<S>,
    list: &mut [f32],
    end: usize,
) -> usize {
    lanes.compress(chosen).store_slice(&mut list[end..end + WIDTH]);
    end + chosen.to_bitmask().count_ones() as usize
}

/// For each lane, how many of the first `count` lanes are below it.
///
/// The work is quadratic, but has no branches.
#[inline(always)]
pub fn ranks<S: Simd, const N: usize>(
    simd: S,
    keys: [i32x16<S>; N],
    count: usize,
) -> [i32x16<S>; N] {
    let mut ranks = [i32x16::splat(simd, 0); N];
    for &key in &keys.map(i32x16::to_array).as_flattened()[..count] {
        for i in 0..N {
            ranks[i] = keys[i].simd_gt(key).select(ranks[i] + 1, ranks[i]);
        }
    }
    ranks
}

/// The indices whose bits these numbers hold.
#[inline(always)]
pub fn indices(bits: &[f32]) -> impl Iterator<Item = usize> {
    bits.iter().map(|index| index.to_bits() as usize)
}

/// The whole blocks, then the last 16 numbers, then a bit for each of those that is in no whole block.
#[inline(always)]
pub fn whole_blocks_and_tail(numbers: &[f32]) -> (&[VectorBlock], &VectorBlock, u64) {
    let (blocks, rest) = numbers.as_chunks();
    let last = numbers.last_chunk().expect("the numbers fill a block");
    (blocks, last, (0xffff_0000 >> rest.len()) & 0xffff)
}

/// How many of the numbers, which fill a block, are at or below `cut`.
#[inline(always)]
pub fn count_at_most<S: Simd>(simd: S, numbers: &[f32], cut: f32) -> usize {
    let (blocks, last, tail) = whole_blocks_and_tail(numbers);
    let mut total = (load(simd, last).simd_le(cut).to_bitmask() & tail).count_ones() as usize;
    for block in blocks {
        total += load(simd, block).simd_le(cut).to_bitmask().count_ones() as usize;
    }
    total
}

/// A cut that has a `wanted` count of numbers at or below it, and that count. Where equal numbers
/// forbid this, the count is higher. The numbers fill a block, and lie between `low` and `high`.
#[inline(always)]
pub fn find_cut<S: Simd>(
    simd: S,
    numbers: &[f32],
    [mut low, mut guess, mut high]: [f32; 3],
    wanted: RangeInclusive<usize>,
) -> (f32, usize) {
    let target = (wanted.start() + wanted.end()) as f32 / 2.0;
    let mut short = target;
    let mut over = numbers.len() as f32 - target;
    for _ in 0..10 {
        let count = count_at_most(simd, numbers, guess);
        if wanted.contains(&count) {
            return (guess, count);
        }
        // False position. The far end's weight decays, so that it cannot hold the search back.
        (low, short, high, over) = match count as f32 - target {
            miss @ ..0.0 => (guess, -miss, high, 0.8 * over),
            miss => (low, 0.8 * short, guess, miss),
        };
        guess = low + (high - low) * (short / (short + over));
    }
    let cut = *numbers.to_vec().select_nth_unstable_by(wanted.start() - 1, f32::total_cmp).1;
    (cut, count_at_most(simd, numbers, cut))
}
