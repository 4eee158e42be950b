//! Markers, whose shapes tell series apart where colours cannot.

use crate::style::{INK, PALETTE, PAPER, Rgb, colour};
use crate::{Canvas, Shape, Spot};
use std::f64::consts::TAU;

/// A regular polygon or star.
struct MarkerOutline {
    corners: usize,
    /// The first corner's angle from the top, in turns.
    tilt: f64,
    /// The distances from the centre of even and of odd corners. They even out the markers' areas.
    radii: [f64; 2],
}

const STAR: MarkerOutline = MarkerOutline { corners: 10, tilt: 0.0, radii: [1.0, 0.42] };

/// Seven shapes against eight colours, so that a colour comes back with another shape.
const OUTLINES: [Option<MarkerOutline>; 7] = [
    None,
    Some(MarkerOutline { corners: 4, tilt: 0.125, radii: [1.25; 2] }),
    Some(MarkerOutline { corners: 3, tilt: 0.0, radii: [1.4; 2] }),
    Some(MarkerOutline { corners: 4, tilt: 0.0, radii: [1.3; 2] }),
    Some(MarkerOutline { corners: 3, tilt: 0.5, radii: [1.4; 2] }),
    Some(MarkerOutline { corners: 8, tilt: 0.125, radii: [1.55, 0.65] }),
    Some(MarkerOutline { corners: 3, tilt: 0.25, radii: [1.4; 2] }),
];

impl MarkerOutline {
    fn around(&self, (x, y): Spot, radius: f64) -> Vec<Spot> {
        let corner = |index: usize| {
            let turns = self.tilt + index as f64 / self.corners as f64;
            let (sin, cos) = libm::sincos(TAU * turns);
            let reach = radius * self.radii[index % 2];
            (x + reach * sin, y - reach * cos)
        };
        (0..self.corners).map(corner).collect()
    }
}

impl Canvas {
    /// Draws the marker of the series with this `index` in the palette. Each second round is hollow.
    pub fn marker(&mut self, at: Spot, radius: f64, index: Option<usize>) {
        let is_hollow = index.is_some_and(|index| index / PALETTE.len() % 2 == 1);
        self.silhouette(at, if is_hollow { 1.15 * radius } else { radius }, index, colour(index));
        if is_hollow {
            self.silhouette(at, 0.65 * radius, index, PAPER);
        }
    }

    /// Fills the shape of a series' marker.
    pub fn silhouette(&mut self, at: Spot, radius: f64, index: Option<usize>, colour: Rgb) {
        match &OUTLINES[index.unwrap_or(0) % OUTLINES.len()] {
            Some(outline) => self.polygon(outline.around(at, radius), colour),
            None => self.shapes.push(Shape::Disc { centre: at, radius, colour }),
        }
    }

    /// Draws a star with a white rim, which stands out on any background.
    pub fn star(&mut self, at: Spot, radius: f64, index: Option<usize>) {
        self.polygon(STAR.around(at, radius + 3.0), PAPER);
        self.polygon(STAR.around(at, radius), index.map_or(INK, |_| colour(index)));
    }
}
