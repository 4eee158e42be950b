//! A k-d tree of single-precision *sketches* of the points, which rules most of them out.
//!
//! Queries walk it in *packets* of up to 64, and each gathers a shortlist that provably holds its
//! neighbours. [`sketcher`] has the proof. Distances between sketches are compared without taking
//! their roots, as *values*.

mod axes;
mod kernel;
pub mod leaf;
pub mod node;
mod outline;
pub mod packet;
mod power;
pub mod shifts;
pub mod shortlist;
pub mod sketcher;
pub mod sketches;
pub mod walk;
