//! A drawing as a list of shapes, which each back end turns into its own format.

use super::encode::Pixel;
use super::style;
use super::text::Paragraph;
use plotters::style::RGBColor;

/// The lengths of a dash and of the gap after it.
const DASHES: (f64, f64) = (6.0, 4.0);
/// The opacity of a shade: faint enough that lines stay clear over several.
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

#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    pub width: f64,
    pub colour: RGBColor,
    pub dashes: Option<(f64, f64)>,
}

pub enum Shape {
    Line { path: Vec<Spot>, stroke: Stroke },
    Polygon { corners: Vec<Spot>, colour: RGBColor, opacity: f64 },
    Disc { centre: Spot, radius: f64, colour: RGBColor },
    // `at` is level with the middle of a lower-case x. Upright text reads upwards.
    Text { text: String, at: Spot, size: f64, anchor: Anchor, is_upright: bool },
}

/// A rectangle of equal tiles.
pub struct Tiles {
    pub area: Area,
    pub columns: usize,
    /// Row by row, from the top. There is at least one row. `None` is left blank.
    pub colours: Vec<Option<Pixel>>,
}

/// What is drawn, from the back to the front. Tiles lie behind all shapes.
#[derive(Default)]
pub struct Canvas {
    pub tiles: Vec<Tiles>,
    pub shapes: Vec<Shape>,
}

impl Canvas {
    pub fn line(&mut self, path: impl Into<Vec<Spot>>, width: f64, colour: RGBColor) {
        let stroke = Stroke { width, colour, dashes: None };
        self.shapes.push(Shape::Line { path: path.into(), stroke });
    }

    pub fn dashed(&mut self, path: Vec<Spot>, width: f64, colour: RGBColor) {
        let stroke = Stroke { width, colour, dashes: Some(DASHES) };
        self.shapes.push(Shape::Line { path, stroke });
    }

    pub fn outline(&mut self, Area { left, top, right, bottom }: Area) {
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        self.line(corners, 1.0, style::INK);
    }

    pub fn polygon(&mut self, corners: Vec<Spot>, colour: RGBColor) {
        self.shapes.push(Shape::Polygon { corners, colour, opacity: 1.0 });
    }

    /// A polygon that lets what is behind it show through.
    pub fn shade(&mut self, corners: Vec<Spot>, colour: RGBColor) {
        self.shapes.push(Shape::Polygon { corners, colour, opacity: TRANSLUCENT });
    }

    pub fn disc(&mut self, centre: Spot, radius: f64, colour: RGBColor) {
        self.shapes.push(Shape::Disc { centre, radius, colour });
    }

    /// Lines of text, from `top` down.
    pub fn paragraph(&mut self, paragraph: &Paragraph, (x, top): Spot, anchor: Anchor) {
        for (text, offset) in paragraph.placed_lines() {
            let (at, size) = ((x, top + offset), paragraph.size);
            self.shapes.push(Shape::Text { text, at, size, anchor, is_upright: false });
        }
    }

    /// Lines of text that read upwards, from `left` to the right.
    pub fn upright(&mut self, paragraph: &Paragraph, (left, y): Spot, anchor: Anchor) {
        for (text, offset) in paragraph.placed_lines() {
            let (at, size) = ((left + offset, y), paragraph.size);
            self.shapes.push(Shape::Text { text, at, size, anchor, is_upright: true });
        }
    }
}
