//! What distance means: a weighted L_p metric, in flat space or on a torus, and when two are equal.

mod distance;
mod equality;
mod lattice;
mod metric;
mod norm;
mod reduction;
#[cfg(test)]
mod tests;
mod tile;
mod torus;

pub use distance::Space;
pub use equality::is_exact;
pub use metric::{Metric, MetricError};

pub(crate) use {
    metric::MatrixForm,
    norm::{Norm, SAFE_SUMS},
    tile::TorusTile,
};
