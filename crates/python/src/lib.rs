//! The compiled part of the Python package `knn_risk`. It carries values to the libraries and back.
//!
//! Arrays come in through the buffer protocol and leave as bytes, and reports leave as text and JSON.
//! `knn_risk/_native.pyi` has the types.

mod arrays;
mod columns;
mod experiments;
mod keywords;
mod models;
mod search;
mod shown;
mod supplied;
mod tables;
mod watch;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        experiments::{draw, load, run, theory},
        models::{PyMetric, PyModel},
        search::PyIndex,
        tables::{condense, curve, evaluate, fit, learn_metric},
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
