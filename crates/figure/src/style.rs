//! Colours, markers and type sizes.

use super::canvas::{Canvas, Spot};
use super::encode::Pixel;
use plotters::style::RGBColor;
use std::f64::consts::TAU;

pub const TITLE_SIZE: f64 = 15.0;
pub const LABEL_SIZE: f64 = 13.0;
pub const SMALL_SIZE: f64 = 11.5;

pub const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub const GRID: RGBColor = RGBColor(0xE8, 0xE8, 0xE8);
pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const NEUTRAL: RGBColor = RGBColor(0x66, 0x66, 0x66);

/// Okabe and Ito's colours without their faint yellow, then two of Paul Tol's dark ones.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x88, 0x22, 0x55),
];

/// A marker's outline, which gives a series a second cue beside its colour.
#[derive(Clone, Copy)]
struct Outline {
    corners: u32,
    /// The first corner's angle from the top, in turns.
    tilt: f64,
    /// The distances from the centre of even and of odd corners. They even out the markers' areas.
    radii: [f64; 2],
}

const STAR: Outline = Outline { corners: 10, tilt: 0.0, radii: [1.0, 0.42] };

/// Seven shapes against eight colours, so that a colour comes back with another shape.
const OUTLINES: [Option<Outline>; 7] = [
    None,
    Some(Outline { corners: 4, tilt: 0.125, radii: [1.25; 2] }),
    Some(Outline { corners: 3, tilt: 0.0, radii: [1.4; 2] }),
    Some(Outline { corners: 4, tilt: 0.0, radii: [1.3; 2] }),
    Some(Outline { corners: 3, tilt: 0.5, radii: [1.4; 2] }),
    Some(Outline { corners: 8, tilt: 0.125, radii: [1.55, 0.65] }),
    Some(Outline { corners: 3, tilt: 0.25, radii: [1.4; 2] }),
];

impl Outline {
    fn around(&self, (x, y): Spot, radius: f64) -> Vec<Spot> {
        let corner = |index: u32| {
            let turns = self.tilt + f64::from(index) / f64::from(self.corners);
            let (sin, cos) = libm::sincos(TAU * turns);
            let reach = radius * self.radii[index as usize % 2];
            (x + reach * sin, y - reach * cos)
        };
        (0..self.corners).map(corner).collect()
    }
}

pub fn colour(index: Option<usize>) -> RGBColor {
    index.map_or(NEUTRAL, |index| PALETTE[index % PALETTE.len()])
}

/// The tint of a region.
pub fn pale(index: usize) -> RGBColor {
    let RGBColor(red, green, blue) = colour(Some(index));
    let [red, green, blue] = [red, green, blue].map(|channel| 255 - (255 - channel) / 4);
    RGBColor(red, green, blue)
}

/// Viridis, from 0 to 1, in few enough steps to leave room in a PNG's palette.
pub fn heat(fraction: f64) -> Pixel {
    let colour = colorous::VIRIDIS.eval_continuous((fraction * 127.0).round() / 127.0);
    [colour.r, colour.g, colour.b, 255]
}

/// Draws the marker of a series. Each second round of the palette is hollow.
pub fn marker(canvas: &mut Canvas, at: Spot, radius: f64, index: Option<usize>) {
    let is_hollow = index.is_some_and(|index| index / PALETTE.len() % 2 == 1);
    silhouette(canvas, at, if is_hollow { 1.15 * radius } else { radius }, index, colour(index));
    if is_hollow {
        silhouette(canvas, at, 0.65 * radius, index, PAPER);
    }
}

/// Fills the shape of a series' marker.
pub fn silhouette(
    canvas: &mut Canvas,
    at: Spot,
    radius: f64,
    index: Option<usize>,
    fill: RGBColor,
) {
    match OUTLINES[index.unwrap_or(0) % OUTLINES.len()] {
        Some(outline) => canvas.polygon(outline.around(at, radius), fill),
        None => canvas.disc(at, radius, fill),
    }
}

/// Draws a star with a white rim, which stands out on any background.
pub fn star(canvas: &mut Canvas, at: Spot, radius: f64, index: Option<usize>) {
    canvas.polygon(STAR.around(at, radius + 3.0), PAPER);
    canvas.polygon(STAR.around(at, radius), index.map_or(INK, |_| colour(index)));
}
