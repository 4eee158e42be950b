//! What several studies draw or compute alike.

pub mod logarithm;
pub mod portrait;
pub mod tiling;
