//! Figures: described as data, and drawn as SVG, PNG and PDF.
//!
//! A [`Figure`] is laid out once, as shapes on a canvas, and each format is a back end that reads them.
//! Lengths are in CSS pixels, with y pointing down.

mod canvas;
mod encode;
mod font;
mod formula;
mod layers;
mod legend;
mod model;
mod panel;
mod pdf;
mod raster;
mod regions;
mod scale;
mod style;
mod svg;
#[cfg(test)]
mod tests;
mod text;

pub use formula::{Level, runs, typeset};
pub use model::*;

use canvas::{Anchor, Canvas, Spot};
use legend::Legend;
use panel::Layout;
use text::Paragraph;

const MARGIN: f64 = 12.0;

/// A drawn figure.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The vector form.
    pub svg: String,
    /// The raster form.
    pub png: Vec<u8>,
    /// The vector form for print.
    pub pdf: Vec<u8>,
}

/// Why a figure could not be drawn.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The SVG back end failed.
    #[error("cannot write the figure as SVG")]
    Svg(#[from] plotters_backend::DrawingErrorKind<std::io::Error>),
    /// The PNG back end failed.
    #[error("cannot write the figure as PNG")]
    Png(#[from] png::EncodingError),
    /// The PDF back end could not take the glyphs that it needs from the font.
    #[error("cannot write the figure as PDF: {0}")]
    Pdf(subsetter::Error),
}

impl Figure {
    /// Draws the figure.
    pub fn draw(&self) -> Result<Picture, Error> {
        let (canvas, size) = self.lay_out();
        Ok(Picture {
            svg: svg::render(&canvas, size)?,
            png: raster::render(&canvas, size)?,
            pdf: pdf::render(&canvas, size)?,
        })
    }

    /// The figure's shapes, and its width and height.
    fn lay_out(&self) -> (Canvas, Spot) {
        let panels = &self.panels[..self.panels.len().min(Self::MOST_PANELS)];
        let (columns, usual_width, plot_height) = match panels.len() {
            1 if panels[0].layers.iter().any(|layer| layer.grid().is_some()) => (1, 480.0, 350.0),
            0 | 1 => (1, 620.0, 350.0),
            2 | 4 => (2, 410.0, 280.0),
            _ => (3, 350.0, 250.0),
        };
        let layouts =
            Vec::from_iter(panels.iter().map(|p| Layout::new(p, usual_width, plot_height)));
        let widths = Vec::from_iter((0..columns).map(|column| {
            let cells = layouts.iter().skip(column).step_by(columns);
            cells.map(|layout| layout.cell_width).fold(usual_width, f64::max)
        }));
        let inner_width: f64 = widths.iter().sum();
        let (width, centre) = (inner_width + 2.0 * MARGIN, MARGIN + inner_width / 2.0);
        let mut canvas = Canvas::default();

        let title = match self.panels.len() {
            all if all > Self::MOST_PANELS => {
                format!("{} ({} of {all} panels)", self.title, panels.len())
            }
            _ => self.title.clone(),
        };
        let title = Paragraph::new(&title, style::TITLE_SIZE, inner_width, 3);
        canvas.paragraph(&title, (centre, MARGIN), Anchor::Middle);
        let mut top = MARGIN + title.height() + 8.0;

        let shared = Legend::shared(panels);
        for row in layouts.chunks(columns) {
            let heading = row.iter().map(Layout::heading_height).fold(0.0, f64::max);
            let (mut left, mut bottom) = (MARGIN, top);
            for (layout, width) in row.iter().zip(&widths) {
                let mut end = layout.draw(&mut canvas, left, top + heading);
                if shared.is_none() {
                    end = Legend::of(layout.panel).draw(&mut canvas, left + 8.0, end, width - 16.0);
                }
                (left, bottom) = (left + width, bottom.max(end));
            }
            top = bottom + 10.0;
        }
        if let Some(legend) = shared {
            top = legend.draw(&mut canvas, MARGIN, top - 10.0, inner_width) + 10.0;
        }
        (canvas, (width, top.ceil()))
    }
}
