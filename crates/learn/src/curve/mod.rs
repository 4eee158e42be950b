//! The learning curve averaged over all subsets, its extrapolation, and a bound on the Bayes risk.

mod blocks;
mod forecast;
mod losing_subsets;
mod measure;
mod subsets;
mod sums;
#[cfg(test)]
mod tests;

pub use forecast::{Forecast, NoForecast};
pub use measure::{Curve, LearningCurves, learning_curves};
pub use sums::CurvePoint;
