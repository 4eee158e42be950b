//! Fits to measured cells.
//!
//! Cells share their random numbers, so their errors are correlated. Each replicate is therefore
//! fitted by itself, and errors come from the spread over replicates. A list of `replicates` holds,
//! for each replicate, one value for each cell.

mod curve;
mod series;

pub use curve::{Curve, PowerLaw};
pub use series::Series;
