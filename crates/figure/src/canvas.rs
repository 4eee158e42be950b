//! A drawing as a list of shapes, which each back end turns into its own format.

use super::encode::Pixel;
use super::text::Paragraph;
use super::{font, formula, style};
use plotters::style::RGBColor;

/// The lengths of a dash and of the gap after it.
const DASHES: (f64, f64) = (6.0, 4.0);
/// The opacity of a shade: faint enough that lines stay clear over several.
pub const TRANSLUCENT: f64 = 0.2;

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

impl Anchor {
    /// The share of a line that comes before its position.
    pub fn share(self) -> f64 {
        match self {
            Self::Start => 0.0,
            Self::Middle => 0.5,
            Self::End => 1.0,
        }
    }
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
            self.text(&text, (x, top + offset), paragraph.size, anchor, false);
        }
    }

    /// Lines of text that read upwards, from `left` to the right.
    pub fn upright(&mut self, paragraph: &Paragraph, (left, y): Spot, anchor: Anchor) {
        for (text, offset) in paragraph.placed_lines() {
            self.text(&text, (left + offset, y), paragraph.size, anchor, true);
        }
    }

    /// One line. Its powers and indices are shapes of their own, so no back end need know of them.
    fn text(&mut self, text: &str, (x, y): Spot, size: f64, anchor: Anchor, is_upright: bool) {
        let runs = formula::runs(text);
        let (mut along, anchor) = match runs.len() {
            1 => (0.0, anchor),
            _ => (-anchor.share() * font::width(text), Anchor::Start),
        };
        for (level, run) in runs {
            // SVG would drop a space at the start.
            let (text, (scale, down)) = (run.trim_start(), level.size_and_drop());
            along += scale * font::width(&run[..run.len() - text.len()]);
            let (across, down) = if is_upright { (down, -along) } else { (along, down) };
            let at = (x + size * across, y + size * down);
            self.shapes.push(Shape::Text {
                text: text.into(),
                at,
                size: size * scale,
                anchor,
                is_upright,
            });
            along += scale * font::width(text);
        }
    }
}
