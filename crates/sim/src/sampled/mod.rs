//! Problems that are known by their samplers and their posteriors.

mod conditioned;
mod cube;
mod independent;
mod posterior;
mod region;

pub use conditioned::conditioned;
pub use independent::{IndependentClass, Product, independent};
pub use posterior::{PosteriorModel, posterior};
