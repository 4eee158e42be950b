//! Whole studies, from an experiment to what is made of its results.

mod check;
mod claims;
mod study_keys;
