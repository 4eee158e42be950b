//! The engines, against independent truth.

mod agreement;
mod awkward;
mod narrow;
mod paired;
mod rare;
mod rules;
