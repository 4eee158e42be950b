//! The compiled part of the Python package `knn_risk`. It carries values to the libraries and back.
//!
//! Arrays come in through the buffer protocol and leave as bytes, and reports leave as text and JSON.
//! `knn_risk/_native.pyi` has the types.

mod arrays;
mod error;
mod experiments;
mod models;
mod search;
mod supplied;
mod tables;
mod watch;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        experiments::{draw, load, run, theory},
        models::{Metric, Model, fit, learn_metric},
        search::Index,
        tables::{condense, curve, evaluate},
        watch::library_seconds,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The command `repro`. It gives the exit status.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| repro::main(arguments))
    }
}
