//! The one font. It is embedded, so that no system font is ever read.
//!
//! Text is set from left to right, with kerning and accents, but without joining letters.

use std::sync::LazyLock;
use ttf_parser::{Face, GlyphId};

/// Viewers that lack the font take one with much the same widths.
pub const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// The height of a lower-case x, in em.
pub const X_HEIGHT: f64 = 0.547;

pub static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is valid"));

/// A glyph, and how far it is from the start of its line and above the baseline, in em.
pub struct PlacedGlyph {
    pub glyph: GlyphId,
    pub x: f64,
    pub rise: f64,
}

/// The width in em of a line that may hold a formula.
pub fn width(text: &str) -> f64 {
    let runs = super::formula::runs(text).into_iter();
    runs.map(|(level, run)| level.size_and_drop().0 * lay_out(run).1).sum()
}

/// The glyphs of a line, and its width in em.
pub fn lay_out(text: &str) -> (Vec<PlacedGlyph>, f64) {
    let in_em = |units: i32| f64::from(units) / f64::from(FACE.units_per_em());
    let kerning = FACE.tables().kern.and_then(|table| table.subtables.into_iter().next());
    let mut line = Vec::new();
    let mut end = 0.0;
    let mut previous = None;
    for glyph in text.chars().map(|c| FACE.glyph_index(c).unwrap_or_default()) {
        let advance = FACE.glyph_hor_advance(glyph).unwrap_or(0);
        let kern = previous.and_then(|previous| kerning.as_ref()?.glyphs_kerning(previous, glyph));
        end += in_em(kern.unwrap_or(0).into());
        // An accent takes no room, and is drawn for a short letter. Over a tall one, as in L̂, it rises.
        let is_accent =
            advance == 0 && FACE.glyph_bounding_box(glyph).is_some_and(|ink| ink.y_min > 0);
        let base = previous.filter(|_| is_accent).and_then(|base| FACE.glyph_bounding_box(base));
        let rise = base.map_or(0.0, |ink| (in_em(ink.y_max.into()) - X_HEIGHT).max(0.0));
        line.push(PlacedGlyph { glyph, x: end, rise });
        end += in_em(advance.into());
        previous = Some(glyph);
    }
    (line, end)
}
