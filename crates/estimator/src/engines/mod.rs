//! The three ways to simulate a cell, and the parts that they share.
//!
//! Each engine has a `plan.rs`, which settles how it will treat one cell and forecasts the run, and a
//! `runner.rs`, which turns a batch's uniforms into sums for several cells at once.

pub mod direct;
pub mod local;
pub mod profile;
pub mod shared;
