//! The points of a product rule, numbered so that the first axis runs fastest.

use crate::{Lanes, lanes, math};

/// A batch of points of a grid. Past the last point, the grid starts again.
pub struct GridPoints {
    /// What the axes so far have left of each point's number.
    rest: Lanes,
    side: f64,
}

impl GridPoints {
    /// The points with these `numbers`, in a grid with `side` nodes along every axis.
    #[inline(always)]
    pub fn new(side: usize, numbers: Lanes) -> Self {
        Self { rest: numbers, side: side as f64 }
    }

    /// The number of each point's node along the next axis.
    #[inline(always)]
    pub fn next_axis(&mut self) -> Lanes {
        let number = self.rest;
        // Whole numbers are divided as doubles, since integer division does not vectorise.
        self.rest = lanes!(|i| math::round((number[i] + 0.5) / self.side - 0.5));
        number - self.rest * self.side
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_are_the_digits_of_a_points_number() {
        for (side, first) in [(1, 0), (5, 96), (31, 29_760), (199, 7_880_576)] {
            let mut points = GridPoints::new(side, lanes!(|lane| (first + lane) as f64));
            for axis in 0..3 {
                let digit = |lane: usize| (first + lane) / side.pow(axis) % side;
                assert_eq!(points.next_axis(), lanes!(|lane| digit(lane) as f64));
            }
        }
    }
}
