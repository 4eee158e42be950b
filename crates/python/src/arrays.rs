//! Arrays, copied in and out. A copy is safe from other Python threads while the GIL is released.

use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use tabular::Numbers;

/// The items of an array, row by row.
pub fn items<T: Element>(array: &Bound<PyAny>) -> PyResult<Vec<T>> {
    PyBuffer::get(array)?.to_vec(array.py())
}

/// The same for numbers of either precision.
pub fn numbers(array: &Bound<PyAny>) -> PyResult<Numbers> {
    match array.getattr("itemsize")?.extract()? {
        4_usize => items(array).map(Numbers::Single),
        _ => items(array).map(Numbers::Double),
    }
}

/// A type that numpy has.
pub trait Item: bytemuck::Pod {
    const DTYPE: &str;
}

impl Item for f64 {
    const DTYPE: &str = "float64";
}

impl Item for usize {
    const DTYPE: &str = "intp";
}

/// Items that reach Python as a numpy array: a matrix if they have a width.
pub struct Array<T> {
    items: Vec<T>,
    width: Option<usize>,
}

impl<T> Array<T> {
    pub fn list(items: Vec<T>) -> Self {
        Self { items, width: None }
    }

    pub fn matrix(items: Vec<T>, width: usize) -> Self {
        Self { items, width: Some(width) }
    }
}

impl<'py, T: Item> IntoPyObject<'py> for Array<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let count = self.items.len();
        let shape = self.width.map_or(vec![count], |width| vec![count / width, width]);
        let bytes = PyByteArray::new(py, bytemuck::cast_slice(&self.items));
        py.import("numpy")?.call_method1("ndarray", (shape, T::DTYPE, bytes))
    }
}
