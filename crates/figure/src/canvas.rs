//! A drawing as a list of shapes, which each back end turns into its own format.

use crate::encode::Pixel;
use crate::style::{INK, Rgb};
use crate::{Paragraph, font, formula};
use ttf_parser::GlyphId;

/// The lengths of a dash and of the gap after it.
pub const DASHES: [f32; 2] = [6.0, 4.0];
/// The opacity of a shade: faint enough that lines stay clear over several.
pub const TRANSLUCENT: f64 = 0.2;

/// A position, with y pointing down.
pub type Spot = (f64, f64);

#[derive(Clone, Copy)]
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
#[derive(Clone, Copy)]
pub enum TextAnchor {
    Start,
    Middle,
    End,
}

impl TextAnchor {
    /// The share of a line that comes before its position.
    fn share(self) -> f64 {
        match self {
            Self::Start => 0.0,
            Self::Middle => 0.5,
            Self::End => 1.0,
        }
    }
}

pub enum Shape {
    Line { path: Vec<Spot>, width: f64, colour: Rgb, is_dashed: bool },
    Polygon { corners: Vec<Spot>, colour: Rgb, opacity: f64 },
    Disc { centre: Spot, radius: f64, colour: Rgb },
    Text(Lettering),
}

/// A run of text in one size.
pub struct Lettering {
    pub text: String,
    /// It is level with the middle of a lower-case x.
    pub at: Spot,
    pub size: f64,
    pub anchor: TextAnchor,
    /// Upright text reads upwards.
    pub is_upright: bool,
}

impl Lettering {
    /// Each glyph, and how far its origin lies along the line from `at` and down from it, in em.
    pub fn glyphs(&self) -> impl Iterator<Item = (GlyphId, Spot)> {
        let (glyphs, width) = font::lay_out(&self.text);
        let start = self.anchor.share() * width;
        glyphs.into_iter().map(move |it| (it.glyph, (it.x - start, font::X_HEIGHT / 2.0 - it.rise)))
    }

    /// The cosine and the sine of its angle, times its size.
    pub fn direction(&self) -> (f64, f64) {
        if self.is_upright { (0.0, self.size) } else { (self.size, 0.0) }
    }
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
    /// The width and the height.
    pub size: Spot,
    pub tiles: Vec<Tiles>,
    pub shapes: Vec<Shape>,
}

impl Canvas {
    pub fn line(&mut self, path: impl Into<Vec<Spot>>, width: f64, colour: Rgb) {
        self.shapes.push(Shape::Line { path: path.into(), width, colour, is_dashed: false });
    }

    pub fn outline(&mut self, Area { left, top, right, bottom }: Area) {
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        self.line(corners, 1.0, INK);
    }

    pub fn polygon(&mut self, corners: Vec<Spot>, colour: Rgb) {
        self.shapes.push(Shape::Polygon { corners, colour, opacity: 1.0 });
    }

    /// A polygon that lets what is behind it show through.
    pub fn shade(&mut self, corners: Vec<Spot>, colour: Rgb) {
        self.shapes.push(Shape::Polygon { corners, colour, opacity: TRANSLUCENT });
    }

    /// Lines of text, from `top` down.
    pub fn paragraph(&mut self, paragraph: &Paragraph, (x, top): Spot, anchor: TextAnchor) {
        for (text, offset) in paragraph.placed_lines() {
            self.text(text, (x, top + offset), paragraph.size, anchor, false);
        }
    }

    /// Lines of text that read upwards, from `left` to the right.
    pub fn upright(&mut self, paragraph: &Paragraph, (left, y): Spot, anchor: TextAnchor) {
        for (text, offset) in paragraph.placed_lines() {
            self.text(text, (left + offset, y), paragraph.size, anchor, true);
        }
    }

    /// One line. Its powers and indices are shapes of their own, so no back end need know of them.
    fn text(&mut self, text: &str, (x, y): Spot, size: f64, anchor: TextAnchor, is_upright: bool) {
        let runs = formula::runs(text);
        let (mut along, anchor) = match runs.len() {
            1 => (0.0, anchor),
            _ => (-anchor.share() * font::width(text), TextAnchor::Start),
        };
        for (level, run) in runs {
            let (scale, down) = level.size_and_drop();
            // SVG would drop a space at the start.
            let text = run.trim_start();
            along += scale * font::width(&run[..run.len() - text.len()]);
            let (across, down) = if is_upright { (down, -along) } else { (along, down) };
            let at = (x + size * across, y + size * down);
            self.shapes.push(Shape::Text(Lettering {
                text: text.into(),
                at,
                size: size * scale,
                anchor,
                is_upright,
            }));
            along += scale * font::width(text);
        }
    }
}
