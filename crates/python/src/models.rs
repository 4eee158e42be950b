//! What is fitted to a table. Each pickles as the file that the command writes.

use crate::arrays::Array;
use crate::error::Result;
use crate::tables::{Columns, Labelled, Shown, aim, exponent, one_of, shown};
use crate::watch::watched;
use common::files::write_atomically;
use learn::classifier::{Learning, Scaling, Settings, VoteKind};
use learn::reports::{MetricFile, Options};
use pyo3::prelude::*;
use std::borrow::Cow;
use std::path::PathBuf;

/// The choices of `repro fit`.
#[derive(FromPyObject)]
pub struct Choices {
    k: Option<usize>,
    votes: Option<String>,
    scale: Option<String>,
    metric: Option<String>,
    p: Option<f64>,
    choose_by: Option<String>,
    costs: Vec<String>,
    skip_trial: bool,
}

fn chosen<T: Copy>(
    parameter: &str,
    given: Option<String>,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<Option<T>> {
    let all = Vec::from_iter(all.iter().map(|&value| (name(value), value)));
    given.map(|given| one_of(parameter, &given, &all)).transpose()
}

/// The model, its report, and a row of each of its classes.
#[pyfunction]
pub fn fit(py: Python, table: Labelled, choices: Choices) -> PyResult<(Model, Shown, Vec<usize>)> {
    let aim = aim(choices.choose_by, choices.costs)?;
    let mut settings = Settings {
        scaling: chosen("scale", choices.scale, &Scaling::ALL, Scaling::name)?,
        metric: chosen("metric", choices.metric, &Learning::ALL, Learning::name)?,
        vote: chosen("votes", choices.votes, &VoteKind::ALL, VoteKind::name)?,
        p: choices.p.map(exponent).transpose()?,
        k: choices.k,
        skip_trial: choices.skip_trial,
        ..Settings::default()
    };
    watched(py, move |watch| {
        let input = table.input(Options::default(), watch)?;
        let tabular::Table { schema, labels, rows, .. } = &input.table;
        settings.criterion = aim.criterion(&schema.classes)?.unwrap_or_default();
        let mut examples = vec![0; schema.classes.len()];
        labels.iter().zip(&rows.indices).for_each(|(&class, &row)| examples[class] = row);
        let (model, report) = input.fit(&settings, &**watch)?;
        Ok((Model(model), shown(&report)?, examples))
    })
}

/// A fitted classifier.
#[pyclass(frozen, module = "knn_risk._native")]
pub struct Model(learn::reports::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let bytes = bytes.to_vec();
        watched(py, move |_| {
            Ok(Self(learn::reports::Model::from_bytes(&bytes, "the pickled model")?))
        })
    }

    fn __getnewargs__(&self) -> PyResult<(Cow<'_, [u8]>,)> {
        Ok((self.bytes()?.into(),))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        watched(py, move |_| Ok(Self(learn::reports::Model::load(&path)?)))
    }

    fn save(this: Py<Self>, py: Python, path: PathBuf) -> PyResult<()> {
        watched(py, move |_| Ok(write_atomically(&path, &this.get().bytes()?)?))
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.schema.classes.clone()
    }

    /// The decided classes, and the probabilities.
    fn predict(
        this: Py<Self>,
        py: Python,
        columns: Columns,
    ) -> PyResult<(Array<usize>, Array<f64>)> {
        watched(py, move |watch| {
            let Self(model) = this.get();
            let found = model.predict(model.schema.apply(columns.frame()?, false)?, 0, &**watch)?;
            Ok((Array::list(found.labels), Array::matrix(found.probabilities, found.classes.len())))
        })
    }
}

impl Model {
    fn bytes(&self) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes)?;
        Ok(bytes)
    }
}

#[pyfunction]
pub fn learn_metric(py: Python, table: Labelled) -> PyResult<Metric> {
    watched(py, move |watch| {
        Ok(Metric(table.input(Options::default(), watch)?.metric_file(&**watch)?))
    })
}

/// A matrix, with the encoding of its columns.
#[pyclass(frozen, module = "knn_risk._native")]
pub struct Metric(pub MetricFile);

#[pymethods]
impl Metric {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(MetricFile::parse("the pickled metric", json)?))
    }

    fn __getnewargs__(&self) -> Result<(String,)> {
        Ok((serde_json::to_string(&self.0)?,))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(MetricFile::load(&path)?))
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(write_atomically(&path, &serde_json::to_vec_pretty(&self.0)?)?)
    }

    #[getter]
    fn features(&self) -> Vec<String> {
        self.0.columns.clone()
    }

    #[getter]
    fn matrix(&self) -> Array<f64> {
        Array::matrix(self.0.matrix.concat(), self.0.columns.len())
    }

    /// The rows' features, less their means in the first table.
    fn centred(&self, py: Python, columns: Columns, missing: Vec<String>) -> PyResult<Array<f64>> {
        let encoding = self.0.encoding();
        watched(py, move |_| {
            Ok(Array::matrix(encoding.centred(columns.frame()?, &missing)?, encoding.dimension()))
        })
    }
}
