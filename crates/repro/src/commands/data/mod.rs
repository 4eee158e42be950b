//! Commands on a user's own table.

mod arguments;
pub mod condense;
pub mod curve;
mod destination;
pub mod evaluate;
pub mod fit;
pub mod learn_metric;
pub mod predict;
pub mod sample;
