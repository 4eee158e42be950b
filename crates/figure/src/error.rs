//! What can go wrong in a back end.

/// Why a figure could not be drawn.
#[derive(Debug, thiserror::Error)]
pub enum DrawError {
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
