//! The file that keeps a learned metric.

use crate::leaks::Provenance;
use common::{Error, Result, ensure};
use dataset::Dataset;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use std::path::Path;
use tabular::Encoding;

/// A matrix, with the features that it acts on. It is a part of what `learn-metric` prints as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MetricFile {
    /// What messages call it.
    #[serde(skip)]
    pub name: String,
    /// The features that the columns of A stand for.
    pub columns: Vec<String>,
    /// The rows of A.
    pub matrix: Vec<Vec<f64>>,
    /// Without it, the columns are plain numbers.
    encoding: Option<Encoding>,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
}

impl MetricFile {
    /// Keeps a matrix that was learned from `data`, whose features have this encoding.
    pub fn new(matrix: &DMatrix<f64>, data: &Dataset, encoding: &Encoding) -> Self {
        Self {
            name: "the learned metric".into(),
            columns: encoding.features(),
            matrix: Self::rows_of(matrix),
            encoding: Some(encoding.clone()),
            provenance: Provenance::of(data, matrix.as_slice()),
        }
    }

    /// Reads and checks a file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &tabular::read_text(path)?)
    }

    /// Checks the text of a file. Messages call it by this `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let file: Self = serde_json::from_str(text).map_err(|error| {
            Error::unusable(format!("{name} is not the JSON of `repro learn-metric`: {error}"))
        })?;
        let width = file.columns.len();
        ensure!(
            width > 0
                && !file.matrix.is_empty()
                && file.matrix.iter().all(|row| row.len() == width),
            "{name}: \"matrix\" needs rows with one number for each of the {width} \"columns\""
        );
        ensure!(file.to_matrix().amax() > 0.0, "{name}: the matrix is zero");
        Ok(Self { name: name.into(), ..file })
    }

    /// How a table gives the features. The `columns` decide, since users may edit them.
    pub fn encoding(&self) -> Encoding {
        let stored = self.encoding.clone().filter(|encoding| encoding.features() == self.columns);
        stored.unwrap_or_else(|| Encoding::of_numbers(&self.columns))
    }

    pub(crate) fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_row_slice(self.matrix.len(), self.columns.len(), &self.matrix.concat())
    }

    /// A matrix as the file holds it.
    pub(crate) fn rows_of(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
        matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
    }
}
