//! Search without a tree, for Euclidean points in so many dimensions that none would prune.
//!
//! Each point is centred, scaled and rounded to 16-bit whole numbers: its *code*. Distances between
//! codes are exact, and cost half of what single precision does. Rounding moves a point by at most
//! e, and a query by e′, so a distance between codes is within e + e′ of the true one. Hence if k
//! codes are within a of the query's, its true k nearest and their ties are within a + 2(e + e′) plus
//! the space's slack. Those points are shortlisted, and then measured.

mod codes;
mod kernel;
mod measure;
mod shortlist;
mod sweep;

pub use codes::Scan;
pub use sweep::{MutualSweep, QUERY_BLOCK};
