//! The PNG back end. zeno finds how much of each pixel a shape covers.

use crate::encode::{self, Pixel};
use crate::style::{INK, Rgb};
use crate::{Canvas, DASHES, DrawError, Lettering, Shape, Spot, Tiles, font};
use zeno::{Command, Fill, Join, Mask, PathBuilder, Style, Transform};

/// Pixels of the PNG for each pixel of the SVG.
const ZOOM: f64 = 2.0;
/// The steps from a bare pixel to a covered one. More look no smoother, and compress worse.
const SHADES: u32 = 4;
const FILLED: Style = Style::Fill(Fill::NonZero);

/// The PNG file of a canvas.
pub fn render(canvas: &Canvas) -> Result<Vec<u8>, DrawError> {
    let [width, height] = <[f64; 2]>::from(canvas.size).map(|side| (side * ZOOM) as usize);
    let mut image = Image { pixels: vec![[u8::MAX; 4]; width * height], width };
    canvas.tiles.iter().for_each(|tiles| image.lay(tiles));
    canvas.shapes.iter().for_each(|shape| image.draw(shape));
    Ok(encode::png(&image.pixels, width)?)
}

struct Image {
    pixels: Vec<Pixel>,
    width: usize,
}

impl Image {
    fn lay(&mut self, Tiles { area, columns, colours }: &Tiles) {
        let [left, top, right, bottom] = [area.left, area.top, area.right, area.bottom]
            .map(|edge| (edge * ZOOM).round() as usize);
        let rows = colours.len() / columns;
        let column_of =
            Vec::from_iter((left..right).map(|x| (x - left) * columns / (right - left)));
        for (y, line) in self.pixels.chunks_mut(self.width).enumerate().take(bottom).skip(top) {
            let row = &colours[(y - top) * rows / (bottom - top) * columns..];
            for (pixel, &column) in line.iter_mut().skip(left).zip(&column_of) {
                *pixel = row[column].unwrap_or(*pixel);
            }
        }
    }

    fn draw(&mut self, shape: &Shape) {
        match shape {
            Shape::Line { path, width, colour, is_dashed } => {
                let dashes = DASHES.map(|length| length * ZOOM as f32);
                let mut pen = zeno::Stroke::new(zoomed(*width));
                pen.join(Join::Round).dash(if *is_dashed { &dashes } else { &[] }, 0.0);
                self.paint(&through(path), pen.into(), *colour, 1.0);
            }
            Shape::Polygon { corners, colour, opacity } => {
                self.paint(&through(corners), FILLED, *colour, *opacity);
            }
            Shape::Disc { centre, radius, colour } => {
                let mut circle = Vec::new();
                circle.add_circle(zoomed_spot(*centre), zoomed(*radius));
                self.paint(&circle, FILLED, *colour, 1.0);
            }
            Shape::Text(lettering) => {
                self.paint(&outlines(lettering), FILLED, INK, 1.0);
            }
        }
    }

    fn paint(&mut self, path: &[Command], style: Style, colour: Rgb, opacity: f64) {
        let (mask, place) = Mask::new(path).style(style).render();
        let full = (opacity * 256.0) as u32;
        for (y, row) in (place.top..).zip(mask.chunks(place.width.max(1) as usize)) {
            let line =
                usize::try_from(y).ok().and_then(|y| self.pixels.chunks_mut(self.width).nth(y));
            let Some(line) = line else { continue };
            let row = row.iter().skip((-place.left).max(0) as usize);
            let pixels = line.iter_mut().skip(place.left.max(0) as usize);
            for (pixel, &cover) in pixels.zip(row).filter(|(_, cover)| **cover > 0) {
                let weight = (u32::from(cover) * SHADES + 128) / 256 * full / SHADES;
                for (old, new) in pixel.iter_mut().zip(colour) {
                    *old = ((u32::from(new) * weight + u32::from(*old) * (256 - weight) + 128)
                        / 256) as u8;
                }
            }
        }
    }
}

fn zoomed(length: f64) -> f32 {
    (length * ZOOM) as f32
}

fn zoomed_spot((x, y): Spot) -> (f32, f32) {
    (zoomed(x), zoomed(y))
}

/// The path through some spots.
fn through(spots: &[Spot]) -> Vec<Command> {
    let mut points = spots.iter().map(|&spot| zoomed_spot(spot).into());
    points.next().map(Command::MoveTo).into_iter().chain(points.map(Command::LineTo)).collect()
}

/// The outlines of the glyphs.
fn outlines(lettering: &Lettering) -> Vec<Command> {
    let (cos, sin) = zoomed_spot(lettering.direction());
    let (left, top) = zoomed_spot(lettering.at);
    let to_page = Transform::new(cos, -sin, sin, cos, left, top);
    let unit = 1.0 / f32::from(font::FACE.units_per_em());
    let mut outlines = Vec::new();
    for (glyph, (along, down)) in lettering.glyphs() {
        // A font's y points up.
        let to_line = Transform::new(unit, 0.0, 0.0, -unit, along as f32, down as f32);
        let mut outline = Glyph(Vec::new());
        font::FACE.outline_glyph(glyph, &mut outline);
        outlines.extend(
            outline.0.iter().map(|command| command.transform(&to_line).transform(&to_page)),
        );
    }
    outlines
}

/// Takes an outline from the font.
struct Glyph(Vec<Command>);

impl ttf_parser::OutlineBuilder for Glyph {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to((x1, y1), (x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to((x1, y1), (x2, y2), (x, y));
    }

    fn close(&mut self) {
        self.0.close();
    }
}
