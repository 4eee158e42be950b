//! Up to 64 sketches, stored axis by axis: a leaf of the tree, or a packet of queries.

use crate::search::vector::{VectorBlock, WIDTH};

/// The blocks in a column.
pub const BLOCKS: usize = 4;
/// The most points in a leaf: one for each bit of a `u64`.
pub const LEAF: usize = BLOCKS * WIDTH;

/// One number for each point. It starts a cache line, so no block straddles two.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct LeafColumn(pub [VectorBlock; BLOCKS]);

impl LeafColumn {
    #[inline(always)]
    pub fn at(&self, place: usize) -> f32 {
        self.0.as_flattened()[place % LEAF]
    }
}

/// A column for each axis, and a last one with the bits of each point's index.
#[derive(Clone, Debug, Default)]
pub struct Leaf {
    /// The number of points.
    pub count: usize,
    columns: Vec<LeafColumn>,
}

impl Leaf {
    /// Takes these columns in place of its own. Spare places repeat the first point.
    #[inline(always)]
    pub fn fill(&mut self, columns: &[&mut [f32]]) {
        self.count = columns[0].len();
        self.columns.clear();
        self.columns.reserve_exact(columns.len());
        self.columns
            .extend(columns.iter().map(|numbers| LeafColumn([[numbers[0]; WIDTH]; BLOCKS])));
        for (column, numbers) in self.columns.iter_mut().zip(columns) {
            column.0.as_flattened_mut()[..self.count].copy_from_slice(numbers);
        }
    }

    #[inline(always)]
    pub fn coordinates(&self) -> &[LeafColumn] {
        &self.columns[..self.columns.len() - 1]
    }

    #[inline(always)]
    pub fn index_column(&self) -> &LeafColumn {
        &self.columns[self.columns.len() - 1]
    }

    #[inline(always)]
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        crate::search::vector::indices(&self.index_column().0.as_flattened()[..self.count])
    }

    /// A bit for each point.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        u64::MAX >> (LEAF - self.count)
    }
}
