//! The table commands, on a labelled array or data frame.

use crate::arrays::Array;
use crate::columns::Columns;
use crate::keywords::Keywords;
use crate::models::{Metric, Model};
use crate::shown::{Shown, json, shown};
use crate::watch::{Watch, watched};
use common::{Message, Observer, OptionName, Result};
use learn::Learning;
use learn::options::{Condensing, CurveSizes};
use learn::reports::{Aim, Input, Options};
use pyo3::prelude::*;
use tabular::LeftOut;

/// Columns with labels, and the options that are objects and not text.
#[derive(FromPyObject)]
pub struct Labelled {
    columns: Columns,
    label: String,
    group: Option<String>,
    metric: Option<Py<Metric>>,
}

impl Labelled {
    fn input(self, mut options: Options, watch: &Watch) -> Result<Input> {
        options.roles.label = Some(self.label);
        options.roles.group = self.group;
        if let Some(metric) = self.metric {
            options.settings.metric = Some(Learning::Saved(metric.get().0.clone().into()));
        }
        let input = Input::new(self.columns.frame()?, &options, watch)?;
        // The command says this in its summary, which nobody sees inside a pipeline.
        for LeftOut { column, reason } in &input.table.left_out {
            let cause = Message::from(format!("left out the column {column:?} ({reason})"));
            watch.warn_of(&[cause.give(OptionName::Keep.with(column), "to keep it")]);
        }
        Ok(input)
    }
}

#[pyfunction]
pub fn evaluate(py: Python, table: Labelled, keywords: Keywords) -> PyResult<Shown> {
    watched(py, move |watch| {
        let aim = keywords.parse()?;
        shown(&table.input(keywords.parse()?, watch)?.evaluate(&aim, None, &**watch)?)
    })
}

/// The report, and its figure's JSON.
#[pyfunction]
pub fn curve(py: Python, table: Labelled, keywords: Keywords) -> PyResult<(Shown, String)> {
    watched(py, move |watch| {
        let CurveSizes { m, to } = keywords.parse()?;
        let report =
            table.input(keywords.parse()?, watch)?.curves(m.as_deref(), to.as_deref(), &**watch)?;
        Ok((shown(&report)?, json(&report.findings.figure())?))
    })
}

/// The report, and the kept rows.
#[pyfunction]
pub fn condense(
    py: Python,
    table: Labelled,
    keywords: Keywords,
) -> PyResult<(Shown, Array<usize>)> {
    watched(py, move |watch| {
        let Condensing { method } = keywords.parse()?;
        let report = table.input(keywords.parse()?, watch)?.condense(method, &**watch)?;
        Ok((shown(&report)?, Array::list(report.findings.rows)))
    })
}

#[pyfunction]
pub fn learn_metric(py: Python, table: Labelled, keywords: Keywords) -> PyResult<Metric> {
    watched(py, move |watch| {
        table.input(keywords.parse()?, watch)?.metric_file(&**watch).map(Metric)
    })
}

/// The model, its report, and a row of each of its classes.
#[pyfunction]
pub fn fit(
    py: Python,
    table: Labelled,
    keywords: Keywords,
    skip_trial: bool,
) -> PyResult<(Model, Shown, Vec<usize>)> {
    watched(py, move |watch| {
        let aim: Aim = keywords.parse()?;
        let mut options: Options = keywords.parse()?;
        options.settings.skip_trial = skip_trial;
        let input = table.input(options, watch)?;
        let tabular::Table { schema, labels, rows, .. } = &input.table;
        let mut examples = vec![0; schema.classes.len()];
        labels.iter().zip(&rows.indices).for_each(|(&class, &row)| examples[class] = row);
        let (model, report) = input.fit(&aim, &**watch)?;
        Ok((Model(model), shown(&report)?, examples))
    })
}
