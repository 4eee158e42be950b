//! The figures of results: laid out by a study, stored as data, and styled when they are drawn.

mod chart;
mod legible;
mod styled;

pub use chart::{Chart, ChartCurve, size_axis};
pub(crate) use styled::typed_parts;
