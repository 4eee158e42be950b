//! Colours and type sizes.

use super::encode::Pixel;
use plotters::style::RGBColor;

pub const TITLE_SIZE: f64 = 15.0;
pub const LABEL_SIZE: f64 = 13.0;
pub const SMALL_SIZE: f64 = 11.5;

pub const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub const GRID: RGBColor = RGBColor(0xE8, 0xE8, 0xE8);
pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const NEUTRAL: RGBColor = RGBColor(0x66, 0x66, 0x66);

/// Okabe and Ito's colours without their faint yellow, then two of Paul Tol's dark ones.
pub const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x88, 0x22, 0x55),
];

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
