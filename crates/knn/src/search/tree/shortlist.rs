//! The points that a query's sketch has not ruled out.

use super::leaf::{BLOCKS, LEAF, LeafColumn};
use crate::search::vector::{WIDTH, append, find_cut, indices, load, ranks};
use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};

#[derive(Default)]
pub struct Shortlist {
    values: Vec<f32>,
    /// The bits of each point's index.
    indices: Vec<f32>,
    pub len: usize,
    /// The length at which it pays to tighten the limit again.
    pub due: usize,
}

impl Shortlist {
    pub fn clear(&mut self, wanted: usize) {
        self.len = 0;
        self.due = wanted;
        self.make_room();
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        indices(&self.indices[..self.len])
    }

    /// Adds the points of a leaf that have a bit in `near`.
    #[inline(always)]
    pub fn extend<S: Simd>(
        &mut self,
        simd: S,
        values: &LeafColumn,
        indices: &LeafColumn,
        near: u64,
    ) {
        if near.is_power_of_two() {
            let place = near.trailing_zeros() as usize;
            self.values[self.len] = values.at(place);
            self.indices[self.len] = indices.at(place);
            self.len += 1;
        } else {
            let mut len = self.len;
            for block in 0..BLOCKS {
                let near = mask32x16::from_bitmask(simd, near >> (block * WIDTH));
                append(load(simd, &values.0[block]), near, &mut self.values, len);
                len = append(load(simd, &indices.0[block]), near, &mut self.indices, len);
            }
            self.len = len;
        }
        self.make_room();
    }

    /// Makes room for one more leaf, and the junk that follows it.
    #[inline(always)]
    fn make_room(&mut self) {
        #[cold]
        fn grow(list: &mut Shortlist) {
            list.values.resize(list.len * 3 / 2 + 3 * LEAF, 0.0);
            list.indices.resize(list.values.len(), 0.0);
        }
        if self.values.len() < self.len + LEAF + WIDTH {
            grow(self);
        }
    }

    /// A value that at least `wanted` of the points are within, and not many more.
    #[inline(always)]
    pub fn bound<S: Simd>(&mut self, simd: S, wanted: usize) -> f32 {
        self.values[self.len..][..2 * WIDTH].fill(f32::INFINITY);
        if self.len < wanted {
            f32::INFINITY
        } else if wanted <= 5 || self.len <= WIDTH {
            self.bound_by_ranks::<S, 1>(simd, wanted)
        } else if wanted <= WIDTH {
            self.bound_by_ranks::<S, 2>(simd, wanted)
        } else {
            self.bound_by_counts(simd, wanted)
        }
    }

    /// The least values in each lane belong to different points, so their order statistics serve.
    #[inline(always)]
    fn bound_by_ranks<S: Simd, const N: usize>(&self, simd: S, wanted: usize) -> f32 {
        let mut least = [f32x16::splat(simd, f32::INFINITY); N];
        for blocks in &self.values.as_chunks().0.as_chunks::<N>().0[..self.len.div_ceil(N * WIDTH)]
        {
            for i in 0..N {
                least[i] = least[i].min(load(simd, &blocks[i]));
            }
        }
        let ranks = ranks(simd, least.map(Bytes::bitcast), N * WIDTH);
        let mut bound = f32x16::splat(simd, 0.0);
        for i in 0..N {
            bound = ranks[i].simd_lt(wanted as i32).select(bound.max(least[i]), bound);
        }
        bound.reduce_max()
    }

    #[inline(always)]
    fn bound_by_counts<S: Simd>(&self, simd: S, wanted: usize) -> f32 {
        let blocks = &self.values.as_chunks().0[..self.len.div_ceil(WIDTH)];
        let (mut low, mut high) = (load(simd, &blocks[0]), f32x16::splat(simd, 0.0));
        for block in blocks {
            let values = load(simd, block);
            (low, high) = (low.min(values), values.is_finite().select(high.max(values), high));
        }
        let (low, high) = (low.reduce_min(), high.reduce_max());
        let guess = low + (high - low) * (wanted as f32 / self.len as f32).sqrt();
        let enough = wanted..=wanted + wanted / 16 + 2;
        find_cut(simd, &self.values[..self.len], [low, guess, high], enough).0
    }

    /// Keeps only the least value of a point that was found through several lattice shifts.
    pub fn drop_repeats(&mut self) {
        let mut entries: Vec<_> =
            self.rows().zip(self.values.iter().map(|value| value.to_bits())).collect();
        entries.sort_unstable();
        entries.dedup_by_key(|(row, _)| *row);
        self.len = entries.len();
        for (place, (row, value)) in entries.into_iter().enumerate() {
            self.indices[place] = f32::from_bits(row as u32);
            self.values[place] = f32::from_bits(value);
        }
    }

    /// Drops the points whose values are beyond `limit`.
    #[inline(always)]
    pub fn retain<S: Simd>(&mut self, simd: S, limit: f32) {
        let mut len = 0;
        for first in (0..self.len).step_by(WIDTH) {
            let values = f32x16::from_slice(simd, &self.values[first..first + WIDTH]);
            let indices = f32x16::from_slice(simd, &self.indices[first..first + WIDTH]);
            let present = mask32x16::from_bitmask(simd, (1 << WIDTH.min(self.len - first)) - 1);
            let near = values.simd_le(limit) & present;
            append(values, near, &mut self.values, len);
            len = append(indices, near, &mut self.indices, len);
        }
        self.len = len;
    }

    /// Puts the indices nearly in the order of their values, which are within `limit`.
    /// The values are left as they were.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, limit: f32, spare: &mut Vec<[u32; 2]>) {
        match self.len {
            0 | 1 => {}
            2..=WIDTH => self.sort_by_ranks::<S, 1>(simd),
            ..=32 => self.sort_by_ranks::<S, 2>(simd),
            _ => self.sort_by_digits(limit, spare),
        }
    }

    #[inline(always)]
    fn sort_by_ranks<S: Simd, const N: usize>(&mut self, simd: S) {
        let mut keys = [i32x16::splat(simd, 0); N];
        let mut indices = [[0.0; WIDTH]; N];
        for block in 0..N {
            // Each key's last bits are its place, so that no two are equal.
            let places = i32x16::from_fn(simd, |lane| (block * WIDTH + lane) as i32);
            let bits: i32x16<S> = load(simd, &self.values.as_chunks().0[block]).bitcast();
            keys[block] = (bits & !31) | places;
            indices[block] = self.indices.as_chunks().0[block];
        }
        let ranks = ranks(simd, keys, self.len).map(i32x16::to_array);
        for (rank, index) in ranks.as_flattened()[..self.len].iter().zip(indices.as_flattened()) {
            self.indices[*rank as usize] = *index;
        }
    }

    /// A radix sort on two digits, each with about as many values as there are points.
    fn sort_by_digits(&mut self, limit: f32, spare: &mut Vec<[u32; 2]>) {
        let bits = self.len.ilog2().clamp(6, 11);
        let base = 1 << bits;
        let scale = ((1 << (2 * bits)) - 1) as f32 / limit;
        spare.resize(spare.len().max(2 * self.len + base), [0; 2]);
        let (starts, entries) = spare.split_at_mut(base);
        let (unsorted, half_sorted) = entries.split_at_mut(self.len);
        let digits = |key: u32| [key as usize & (base - 1), (key as usize >> bits).min(base - 1)];
        starts.fill([0; 2]);
        for (entry, (value, index)) in
            unsorted.iter_mut().zip(self.values.iter().zip(&self.indices))
        {
            *entry = [(value * scale) as u32, index.to_bits()];
            let [low, high] = digits(entry[0]);
            starts[low][0] += 1;
            starts[high][1] += 1;
        }
        let mut total = [0; 2];
        for start in starts.iter_mut() {
            (*start, total) = (total, [total[0] + start[0], total[1] + start[1]]);
        }
        let mut next_place = |key, digit: usize| {
            let start = &mut starts[digits(key)[digit]][digit];
            std::mem::replace(start, *start + 1) as usize
        };
        unsorted.iter().for_each(|entry| half_sorted[next_place(entry[0], 0)] = *entry);
        for [key, index] in &half_sorted[..self.len] {
            self.indices[next_place(*key, 1)] = f32::from_bits(*index);
        }
    }
}
