//! Every kind of problem, held to independent truth.

mod calculus;
mod catalogue;
mod faults;
mod formulas;
mod masses;
mod narrow;
mod papers;
mod samplers;
mod standard;
