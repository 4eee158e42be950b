//! The engines, against independent truth.

mod agreement;
mod awkward;
mod narrow;
mod rare;
mod rules;
