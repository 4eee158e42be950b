//! A surface that collects shapes, and writes them as SVG through plotters.

use super::raster::{self, Tiles};
use super::text::{self, Paragraph};
use super::{Picture, style};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{Color, DrawingBackend, FontTransform, RGBAColor, RGBColor, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::fmt::Write;

/// plotters takes whole coordinates, so it works in tenths of a pixel.
const FINE: f64 = 10.0;

/// plotters has no dashed stroke, so this opacity stands for one until the SVG is finished.
const DASHED: f64 = 0.5;
const TRANSLUCENT: f64 = 0.2;

pub type Spot = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// The position that lies `fraction` of the way from left to right.
    pub fn x(&self, fraction: f64) -> f64 {
        self.left + fraction * (self.right - self.left)
    }

    /// The position that lies `fraction` of the way from bottom to top.
    pub fn y(&self, fraction: f64) -> f64 {
        self.bottom + fraction * (self.top - self.bottom)
    }
}

/// Which part of a line of text is put at its position.
#[derive(Clone, Copy, Debug)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

enum Shape {
    Line { path: Vec<Spot>, width: f64, colour: RGBAColor },
    Polygon { corners: Vec<Spot>, colour: RGBAColor },
    Disc { centre: Spot, radius: f64, colour: RGBColor },
    Text { text: String, at: Spot, size: f64, anchor: Anchor, turn: FontTransform },
}

/// The shapes wait here because the picture's height is known only when all are placed.
#[derive(Default)]
pub struct Canvas {
    shapes: Vec<Shape>,
    tiles: Vec<Tiles>,
}

impl Canvas {
    pub fn line(&mut self, path: impl Into<Vec<Spot>>, width: f64, colour: RGBColor) {
        self.shapes.push(Shape::Line { path: path.into(), width, colour: colour.into() });
    }

    pub fn dashed(&mut self, path: Vec<Spot>, width: f64, colour: RGBColor) {
        self.shapes.push(Shape::Line { path, width, colour: colour.mix(DASHED) });
    }

    pub fn outline(&mut self, Area { left, top, right, bottom }: Area) {
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        self.line(corners, 1.0, style::INK);
    }

    pub fn polygon(&mut self, corners: Vec<Spot>, colour: RGBColor) {
        self.shapes.push(Shape::Polygon { corners, colour: colour.into() });
    }

    /// A polygon that lets what is behind it show through.
    pub fn shade(&mut self, corners: Vec<Spot>, colour: RGBColor) {
        self.shapes.push(Shape::Polygon { corners, colour: colour.mix(TRANSLUCENT) });
    }

    pub fn disc(&mut self, centre: Spot, radius: f64, colour: RGBColor) {
        self.shapes.push(Shape::Disc { centre, radius, colour });
    }

    /// Tiles lie behind all shapes.
    pub fn tiles(&mut self, tiles: Tiles) {
        self.tiles.push(tiles);
    }

    /// Lines of text, from `top` down.
    pub fn paragraph(&mut self, paragraph: &Paragraph, (x, top): Spot, anchor: Anchor) {
        self.lines(paragraph, anchor, FontTransform::None, |offset| (x, top + offset));
    }

    /// Lines of text that read upwards, from `left` to the right.
    pub fn upright(&mut self, paragraph: &Paragraph, (left, y): Spot, anchor: Anchor) {
        self.lines(paragraph, anchor, FontTransform::Rotate270, |offset| (left + offset, y));
    }

    fn lines(
        &mut self,
        paragraph: &Paragraph,
        anchor: Anchor,
        turn: FontTransform,
        place: impl Fn(f64) -> Spot,
    ) {
        for (index, line) in paragraph.lines.iter().enumerate() {
            // plotters centres lower-case letters; the extra tenth centres capitals and digits.
            let at = place((index as f64 + 0.5) * paragraph.line_height() + 0.1 * paragraph.size);
            let (text, size, turn) = (line.clone(), paragraph.size, turn.clone());
            self.shapes.push(Shape::Text { text, at, size, anchor, turn });
        }
    }

    pub fn finish(self, width: f64, height: f64) -> Result<Picture> {
        let (right, bottom) = fine((width, height));
        let head = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {right} {bottom}\" \
             font-family=\"{}\" stroke-linejoin=\"round\">\n",
            text::FAMILY
        );
        let shapes = self.elements()?;
        let png = raster::render(&format!("{head}{shapes}"), &self.tiles)?;

        let mut svg =
            format!("{head}<rect width=\"{right}\" height=\"{bottom}\" fill=\"#FFF\"/>\n");
        for tiles in &self.tiles {
            let Area { left, top, right, bottom } = tiles.area;
            let ((x, y), (width, height)) = (fine((left, top)), fine((right - left, bottom - top)));
            writeln!(
                svg,
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                 preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" \
                 style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,{}\"/>",
                BASE64_STANDARD.encode(tiles.to_png()?)
            )?;
        }
        Ok(Picture { svg: svg + &shapes, png })
    }

    /// The shapes' SVG elements, and the closing tag.
    fn elements(&self) -> Result<String> {
        let mut svg = String::new();
        let mut backend = SVGBackend::with_string(&mut svg, (0, 0));
        for shape in &self.shapes {
            match shape {
                Shape::Line { path, width, colour } => {
                    let mut path = Vec::from_iter(path.iter().copied().map(fine));
                    path.dedup();
                    backend.draw_path(path, &colour.stroke_width((width * FINE) as u32))
                }
                Shape::Polygon { corners, colour } => {
                    backend.fill_polygon(corners.iter().copied().map(fine), &colour.filled())
                }
                Shape::Disc { centre, radius, colour } => {
                    backend.draw_circle(fine(*centre), (radius * FINE) as u32, colour, true)
                }
                Shape::Text { text, at, size, anchor, turn } => {
                    let side = match anchor {
                        Anchor::Start => HPos::Left,
                        Anchor::Middle => HPos::Center,
                        Anchor::End => HPos::Right,
                    };
                    let font = text::font(size * FINE).transform(turn.clone());
                    let style = font.color(&style::INK).pos(Pos::new(side, VPos::Center));
                    backend.draw_text(text, &style, fine(*at))
                }
            }?;
        }
        drop(backend);
        // Quotes in users' text are escaped, so these patterns match attributes alone.
        let rewrites = [
            (format!(" opacity=\"{DASHED}\""), " stroke-dasharray=\"60 40\"".into()),
            (format!(" opacity=\"{TRANSLUCENT}\""), format!(" fill-opacity=\"{TRANSLUCENT}\"")),
            (format!(" font-family=\"{}\"", text::FAMILY), String::new()),
            (" opacity=\"1\"".into(), String::new()),
            (" stroke=\"none\" stroke-width=\"1\"".into(), String::new()),
        ];
        let body = svg.split_once('\n').map_or("", |(_head, body)| body);
        Ok(rewrites.iter().fold(body.into(), |body: String, (from, to)| body.replace(from, to)))
    }
}

fn fine((x, y): Spot) -> (i32, i32) {
    ((x * FINE).round() as i32, (y * FINE).round() as i32)
}
