//! Users' tables, and the reports on them.

use crate::arrays::{self, Array};
use crate::error::{Result, ensure, refusal};
use crate::models::Metric;
use crate::watch::{Watch, watched};
use common::Observer;
use experiment::suggest;
use learn::Method;
use learn::reports::{Aim, Input, Measure, Options, Scale};
use pyo3::prelude::*;
use std::fmt::Display;
use tabular::{Frame, LeftOut, Numbers, Roles};

/// A report's text and its JSON.
pub type Shown = (String, String);

pub fn shown(report: &(impl Display + serde::Serialize)) -> Result<Shown> {
    Ok((report.to_string(), serde_json::to_string(report)?))
}

/// The columns of an array or a data frame, as `knn_risk/_columns.py` gives them.
#[derive(FromPyObject)]
pub struct Columns {
    rows: usize,
    /// Of the columns of numbers.
    names: Vec<String>,
    #[pyo3(from_py_with = arrays::numbers)]
    numbers: Numbers,
    texts: Vec<Texts>,
}

#[derive(FromPyObject)]
struct Texts {
    /// Its place among all the columns.
    place: usize,
    name: String,
    is_categorical: bool,
    values: Vec<String>,
    /// The index of each cell's value. It is negative if the cell is missing.
    #[pyo3(from_py_with = arrays::items)]
    codes: Vec<isize>,
}

impl Columns {
    pub fn frame(self) -> Result<Frame> {
        let mut frame = Frame::new("X", self.rows).with_numbers(&self.names, self.numbers)?;
        for Texts { place, name, is_categorical, values, codes } in &self.texts {
            let cells =
                codes.iter().map(|&code| values.get(code as usize).map_or("", String::as_str));
            frame = match is_categorical {
                true => frame.with_categories(name, cells)?,
                false => frame.with_texts(name, cells)?,
            };
            frame.move_last_column(*place);
        }
        Ok(frame)
    }
}

/// Columns with labels, and what each is for.
#[derive(FromPyObject)]
pub struct Labelled {
    columns: Columns,
    label: String,
    group: Option<String>,
    ignore: Vec<String>,
    keep: Vec<String>,
    categorical: Vec<String>,
    missing: Vec<String>,
    independent: bool,
    drop_incomplete: bool,
    exact_labels: bool,
}

impl Labelled {
    pub fn input(self, options: Options, watch: &Watch) -> Result<Input> {
        let roles = Roles {
            label: Some(self.label),
            group: self.group,
            ignore: self.ignore,
            keep: self.keep,
            categorical: self.categorical,
            missing: self.missing,
            independent: self.independent,
            drop_incomplete: self.drop_incomplete,
            exact_labels: self.exact_labels,
            encoding: None,
        };
        let input = Input::new(self.columns.frame()?, &Options { roles, ..options }, watch)?;
        // The command says this in its summary, which nobody sees inside a pipeline.
        for LeftOut { column, reason } in &input.table.left_out {
            watch.warning(&format!("left out the column {column:?} ({reason}); `keep` keeps it"));
        }
        Ok(input)
    }
}

/// The value among `all` that has the name which was `given` for a parameter.
pub fn one_of<T: Clone>(parameter: &str, given: &str, all: &[(&str, T)]) -> Result<T> {
    let found = all.iter().find(|(name, _)| *name == given).map(|(_, value)| value.clone());
    found.ok_or_else(|| {
        let names = Vec::from_iter(all.iter().map(|(name, _)| *name));
        refusal(format!("unknown {parameter} `{given}`; {}", suggest(given, &names)))
    })
}

pub fn exponent(p: f64) -> Result<f64> {
    ensure!(p >= 1.0, "p must be a number from 1 to inf, not {p}");
    Ok(p)
}

/// The distance and the rules.
#[derive(FromPyObject)]
pub struct Rules {
    k: Option<Vec<usize>>,
    votes: String,
    p: f64,
    scale: String,
    metric: Option<Py<Metric>>,
}

impl Rules {
    fn options(self) -> Result<Options> {
        let scales =
            [("standard", Scale::Standard), ("none", Scale::None), ("cosine", Scale::Cosine)];
        let scale = match &self.metric {
            Some(metric) => Scale::Metric(metric.get().0.clone()),
            None => one_of("scale", &self.scale, &scales)?,
        };
        let rules = Vec::from_iter(knn::rules::ALL.iter().map(|rule| (rule.name, *rule)));
        let (votes, p) = (one_of("votes", &self.votes, &rules)?, exponent(self.p)?);
        Ok(Options { scale, p, votes, ks: self.k, ..Options::default() })
    }
}

pub fn aim(choose_by: Option<String>, costs: Vec<String>) -> Result<Aim> {
    let all = [("error", Measure::Error), ("balanced", Measure::Balanced), ("auc", Measure::Auc)];
    let measure = choose_by.map(|name| one_of("choose_by", &name, &all)).transpose()?;
    Ok(Aim { measure, costs })
}

#[pyfunction]
pub fn evaluate(
    py: Python,
    table: Labelled,
    rules: Rules,
    choose_by: Option<String>,
    costs: Vec<String>,
) -> PyResult<Shown> {
    let (options, aim) = (rules.options()?, aim(choose_by, costs)?);
    watched(py, move |watch| shown(&table.input(options, watch)?.evaluate(&aim, None, &**watch)?))
}

/// The report, and its figure's JSON.
#[pyfunction]
pub fn curve(
    py: Python,
    table: Labelled,
    rules: Rules,
    m: Option<Vec<usize>>,
    to: Option<Vec<usize>>,
) -> PyResult<(Shown, String)> {
    let options = rules.options()?;
    watched(py, move |watch| {
        let report = table.input(options, watch)?.curves(m.as_deref(), to.as_deref(), &**watch)?;
        Ok((shown(&report)?, serde_json::to_string(&report.findings.figure())?))
    })
}

/// The report, and the kept rows.
#[pyfunction]
pub fn condense(
    py: Python,
    table: Labelled,
    rules: Rules,
    method: &str,
) -> PyResult<(Shown, Array<usize>)> {
    let all =
        [("hart", Method::Hart), ("selective", Method::Selective), ("wilson", Method::Wilson)];
    let (options, method) = (rules.options()?, one_of("method", method, &all)?);
    watched(py, move |watch| {
        let report = table.input(options, watch)?.condense(method, &**watch)?;
        Ok((shown(&report)?, Array::list(report.findings.rows)))
    })
}
