//! The PNG back end. zeno finds how much of each pixel a shape covers.

use super::canvas::{Anchor, Area, Canvas, Shape, Spot, Tiles};
use super::encode::{self, Pixel};
use super::{Error, font, style};
use plotters::style::RGBColor;
use zeno::{Command, Fill, Join, Mask, PathBuilder, Style, Transform};

/// Pixels of the PNG for each pixel of the SVG.
const ZOOM: f64 = 2.0;
/// The steps from a bare pixel to a covered one. More look no smoother, and compress worse.
const SHADES: u32 = 4;

/// The PNG file of a canvas.
pub fn render(canvas: &Canvas, (width, height): Spot) -> Result<Vec<u8>, Error> {
    let [width, height] = [width, height].map(|side| (side * ZOOM) as usize);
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
        let Area { left, top, right, bottom } = *area;
        let [left, top, right, bottom] =
            [left, top, right, bottom].map(|edge| (edge * ZOOM).round() as usize);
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
            Shape::Line { path, stroke } => {
                let dashes = stroke.dashes.iter().flat_map(|&(on, off)| [on, off].map(zoomed));
                let (dashes, mut pen) =
                    (Vec::from_iter(dashes), zeno::Stroke::new(zoomed(stroke.width)));
                pen.join(Join::Round).dash(&dashes, 0.0);
                self.paint(&through(path), pen.into(), stroke.colour, 1.0);
            }
            Shape::Polygon { corners, colour, opacity } => {
                self.paint(&through(corners), Fill::NonZero.into(), *colour, *opacity);
            }
            Shape::Disc { centre, radius, colour } => {
                let mut circle = Vec::new();
                circle.add_circle((zoomed(centre.0), zoomed(centre.1)), zoomed(*radius));
                self.paint(&circle, Fill::NonZero.into(), *colour, 1.0);
            }
            Shape::Text { text, at, size, anchor, is_upright } => {
                let outlines = lettering(text, *at, *size, *anchor, *is_upright);
                self.paint(&outlines, Fill::NonZero.into(), style::INK, 1.0);
            }
        }
    }

    fn paint(&mut self, path: &[Command], style: Style<'_>, colour: RGBColor, opacity: f64) {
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
                for (old, new) in pixel.iter_mut().zip([colour.0, colour.1, colour.2]) {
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

/// The path through some spots.
fn through(spots: &[Spot]) -> Vec<Command> {
    let mut points = spots.iter().map(|&(x, y)| zeno::Point::new(zoomed(x), zoomed(y)));
    points.next().map(Command::MoveTo).into_iter().chain(points.map(Command::LineTo)).collect()
}

/// The outlines of a line of text.
fn lettering(text: &str, at: Spot, size: f64, anchor: Anchor, is_upright: bool) -> Vec<Command> {
    let (glyphs, width) = font::lay_out(text);
    let start = -anchor.share() * width;
    let (em, unit) = (zoomed(size), 1.0 / f32::from(font::FACE.units_per_em()));
    let (cos, sin) = if is_upright { (0.0, em) } else { (em, 0.0) };
    let to_page = Transform::new(cos, -sin, sin, cos, zoomed(at.0), zoomed(at.1));
    let mut outlines = Vec::new();
    for font::Placed { glyph, x, rise } in glyphs {
        // A font's y points up.
        let to_line = Transform::new(
            unit,
            0.0,
            0.0,
            -unit,
            (start + x) as f32,
            (font::X_HEIGHT / 2.0 - rise) as f32,
        );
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
