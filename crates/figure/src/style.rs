//! Colours and type sizes.

use crate::encode::Pixel;

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub const TITLE_SIZE: f64 = 15.0;
pub const LABEL_SIZE: f64 = 13.0;
pub const SMALL_SIZE: f64 = 11.5;

pub const INK: Rgb = [0x22, 0x22, 0x22];
pub const GRID: Rgb = [0xE8, 0xE8, 0xE8];
pub const PAPER: Rgb = [0xFF, 0xFF, 0xFF];
pub const NEUTRAL: Rgb = [0x66, 0x66, 0x66];

/// Okabe and Ito's colours without their faint yellow, then two of Paul Tol's dark ones.
pub const PALETTE: [Rgb; 8] = [
    [0x00, 0x72, 0xB2],
    [0xD5, 0x5E, 0x00],
    [0x00, 0x9E, 0x73],
    [0xCC, 0x79, 0xA7],
    [0xE6, 0x9F, 0x00],
    [0x56, 0xB4, 0xE9],
    [0x33, 0x22, 0x88],
    [0x88, 0x22, 0x55],
];

pub fn colour(index: Option<usize>) -> Rgb {
    index.map_or(NEUTRAL, |index| PALETTE[index % PALETTE.len()])
}

/// The tint of a region.
pub fn pale(index: usize) -> Rgb {
    colour(Some(index)).map(|channel| 255 - (255 - channel) / 4)
}

/// Viridis, from 0 to 1, in few enough steps to leave room in a PNG's palette.
pub fn heat(fraction: f64) -> Pixel {
    let colour = colorous::VIRIDIS.eval_continuous((fraction * 127.0).round() / 127.0);
    [colour.r, colour.g, colour.b, 255]
}
