//! Equal tiles over a plane, for the figures that are maps.

use figure::Grid;
use sim::Interval;

/// Tiles over the first two of some sides. Further coordinates are held at the middle of theirs.
pub struct Tiling {
    pub sides: Vec<Interval>,
    /// The tiles along each side.
    pub count: usize,
}

impl Tiling {
    /// The coordinates of each tile's centre, from the bottom row up.
    pub fn centres(&self) -> Vec<f64> {
        let centre = |tile: usize| {
            let steps = [tile % self.count, tile / self.count];
            let fractions = steps.map(|step| (step as f64 + 0.5) / self.count as f64);
            let fractions = fractions.into_iter().chain(std::iter::repeat(0.5));
            self.sides.iter().zip(fractions).map(|(side, fraction)| side.at(fraction))
        };
        (0..self.count * self.count).flat_map(centre).collect()
    }

    /// A map with a value for each tile. A line is drawn as a strip.
    pub fn grid(&self, label: &str, values: impl Iterator<Item = Option<f64>>) -> Grid {
        let ends =
            |axis: usize| self.sides.get(axis).map_or((-1.0, 1.0), |side| (side.low, side.high));
        let rows = Vec::from_iter(values).chunks(self.count).map(Vec::from).collect();
        Grid { label: label.into(), x: ends(0), y: ends(1), rows, leads: Vec::new() }
    }
}
