//! From SVG to a small PNG.

use super::canvas::Area;
use anyhow::{Context, Result};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};
use std::cmp::Reverse;
use std::collections::HashMap;

/// Pixels of the PNG for each pixel of the SVG.
const ZOOM: f64 = 2.0;

/// Red, green, blue and opacity.
type Pixel = [u8; 4];

/// A rectangle of equal tiles. As an image it takes a hundredth of the bytes of as many shapes.
pub struct Tiles {
    pub area: Area,
    pub columns: usize,
    /// Row by row, from the top. There is at least one row. `None` is left blank.
    pub colours: Vec<Option<[u8; 3]>>,
}

impl Tiles {
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let pixel = |colour: &Option<[u8; 3]>| colour.map_or([0; 4], |[r, g, b]| [r, g, b, 255]);
        encode(&Vec::from_iter(self.colours.iter().map(pixel)), self.columns)
    }

    fn paint(&self, pixels: &mut [Pixel], width: usize) {
        let Area { left, top, right, bottom } = self.area;
        let [left, top, right, bottom] =
            [left, top, right, bottom].map(|edge| (edge * ZOOM).round() as usize);
        let rows = self.colours.len() / self.columns;
        let columns =
            Vec::from_iter((left..right).map(|x| (x - left) * self.columns / (right - left)));
        for (y, line) in pixels.chunks_mut(width).enumerate().take(bottom).skip(top) {
            let row = &self.colours[(y - top) * rows / (bottom - top) * self.columns..];
            for (pixel, &column) in line.iter_mut().skip(left).zip(&columns) {
                if let Some([red, green, blue]) = row[column] {
                    *pixel = [red, green, blue, 255];
                }
            }
        }
    }
}

/// Answers every request with the embedded font, so that no system font is ever read.
struct EmbeddedFont;

impl FontResolver for EmbeddedFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

/// The PNG of the shapes in `svg`, over `tiles`, on white.
pub fn render(svg: &str, tiles: &[Tiles]) -> Result<Vec<u8>> {
    let resolvers = Resolvers { font: &EmbeddedFont, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers)?;
    let zoom = ZOOM as f32;
    let size = tree.size().to_int_size().scale_by(zoom);
    let pixmap = size.and_then(|size| Pixmap::new(size.width(), size.height()));
    let mut pixmap = pixmap.context("the figure has no area")?;
    let width = pixmap.width() as usize;
    pixmap.fill(Color::WHITE);
    for tiles in tiles {
        tiles.paint(pixmap.data_mut().as_chunks_mut().0, width);
    }
    resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
    encode(pixmap.data().as_chunks().0, width)
}

/// A PNG with a palette, which has a quarter of the bytes to compress and a third of the size.
fn encode(pixels: &[Pixel], width: usize) -> Result<Vec<u8>> {
    let mut numbers: HashMap<Pixel, usize> = HashMap::new();
    let mut colours: Vec<(Pixel, usize)> = Vec::new();
    let mut runs = Vec::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        let number = *numbers.entry(run[0]).or_insert(colours.len());
        if number == colours.len() {
            colours.push((run[0], 0));
        }
        colours[number].1 += run.len();
        runs.push((number, run.len()));
    }
    let palette = palette(colours.clone());
    let nearest = |(colour, _): &(Pixel, usize)| {
        (0..palette.len()).min_by_key(|&entry| distance(palette[entry], *colour)).unwrap_or(0) as u8
    };
    let entries = Vec::from_iter(colours.iter().map(nearest));
    let mut indices = Vec::with_capacity(pixels.len());
    for (number, length) in runs {
        indices.resize(indices.len() + length, entries[number]);
    }

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(palette.iter().flat_map(|&[r, g, b, _]| [r, g, b])));
    if palette.iter().any(|colour| colour[3] < 255) {
        encoder.set_trns(Vec::from_iter(palette.iter().map(|colour| colour[3])));
    }
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices)?;
    writer.finish()?;
    Ok(png)
}

/// Up to 256 of the counted colours: the commonest, kept just far enough apart to cover them all.
fn palette(mut colours: Vec<(Pixel, usize)>) -> Vec<Pixel> {
    colours.sort_by_key(|&(_, count)| Reverse(count));
    let mut spacing = 0;
    loop {
        let mut chosen: Vec<Pixel> = Vec::new();
        let fits = colours.iter().all(|&(colour, _)| {
            if chosen.iter().all(|&other| distance(other, colour) > spacing) {
                chosen.push(colour);
            }
            chosen.len() <= 256
        });
        if fits {
            return chosen;
        }
        spacing = 2 * spacing + 3;
    }
}

fn distance(a: Pixel, b: Pixel) -> u32 {
    (0..4).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}
