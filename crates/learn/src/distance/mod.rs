//! How distance is measured between a table's rows: what is asked for, and what is fitted.

mod choices;
mod metric_file;
mod ranks;
mod scaler;
mod transform;

pub use choices::{Distance, Learning, Scaling};
pub use metric_file::MetricFile;
pub use transform::Transform;
