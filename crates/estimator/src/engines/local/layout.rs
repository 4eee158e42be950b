//! Which coordinate of the lattice serves what in a local trial.

/// The draws of this many candidates are kept for other cells. Later ones are made for each cell
/// anew, to bound the memory.
pub const REMEMBERED: usize = 24;

/// The test point and the first candidates' distances matter most, so they come first. The layout
/// does not depend on the metric or on m.
#[derive(Clone, Copy, PartialEq)]
pub struct LatticeLayout {
    /// The coordinates that the test point takes.
    pub test: usize,
    /// The number of distances that come before all directions.
    pub leading: usize,
    pub dimension: usize,
    /// Whether trials come in antithetic pairs that share their test point and pivot.
    pub is_paired: bool,
}

impl LatticeLayout {
    pub fn gap(&self, candidate: usize) -> usize {
        match candidate.checked_sub(self.leading) {
            None => self.test + candidate,
            Some(earlier) => self.frame(earlier + 1) - 1,
        }
    }

    pub fn frame(&self, candidate: usize) -> usize {
        self.test + self.leading + candidate * (self.dimension + 1)
    }
}
