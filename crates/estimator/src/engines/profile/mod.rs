//! The profile engine: for mixtures of normals at p = 2, draw nothing but the test point.
//!
//! Given the distance to neighbour k + 1, the k nearer labels are independent, and each has class c
//! with the chance G_c/u, where G_c is that class's mass in the ball and u = Σ G_c. The masses as
//! functions of the radius are the test point's *profile* ([`series`]). The risk of a majority is
//! then an integral over u alone ([`nodes`]), and one profile serves every k.

mod nodes;
mod plan;
mod runner;
mod series;
mod splits;

pub use plan::{ProfilePlan, SpectraCache};
pub use runner::ProfileRunner;
