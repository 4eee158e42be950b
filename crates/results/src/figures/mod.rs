//! The figures of results: laid out by a study, stored as data, and styled when they are drawn.

mod legible;
mod plotter;
mod styled;

pub use plotter::{PlottedCurve, Plotter, size_axis};
pub(crate) use styled::typed_parts;
