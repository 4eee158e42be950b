//! The task of measuring R_m in one cell, and the curves that such cells make.

use super::address::{NamedMetric, spaced};
use super::{Address, Measured, Predicted, Setting, Task};
use crate::error::Result;
use crate::experiment::Experiment;
use crate::session::{Session, seconds_left};
use crate::table::{Columns, Value};
use crate::wording::{exponent, size};
use estimator::fit::Curve;
use estimator::{Baseline, Cell, Goal, Job, Measurement, Planner, Refusal, Stop, Tally};
use knn::Metric;
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One setting, metric and m, with its engine chosen.
pub struct Simulation {
    address: Address,
    job: Job,
    seconds: f64,
}

/// A measurement of R_m, and what made it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Simulated {
    pub engine: String,
    /// The weight matrix, column after column. A later release may mean another by the same name.
    pub matrix: Vec<f64>,
    #[serde(with = "StoredMeasurement")]
    pub measurement: Measurement,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Measurement")]
struct StoredMeasurement {
    excesses: Vec<f64>,
    risks: Vec<f64>,
    regrets: Vec<f64>,
    trials: u64,
    #[serde(with = "StoredStop")]
    stop: Stop,
    rounding: f64,
    relative_error: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stop", rename_all = "snake_case")]
enum StoredStop {
    Precise,
    Capped,
    NearZero,
    Rounding,
}

/// The experiment's precision and cap.
pub fn goal(experiment: &Experiment) -> Goal {
    Goal { precision: experiment.sampling.precision, max_trials: experiment.sampling.max_trials }
}

impl Simulation {
    /// Plans a cell, and points a refusal at the key to change.
    pub fn new(experiment: &Experiment, planner: &Planner, address: Address) -> Result<Self> {
        let setting = address.setting();
        let job = planner.plan(cell(&address), experiment.sampling.engine).map_err(|refusal| {
            let is_engine = matches!(refusal, Refusal::NoDensity | Refusal::NoVote);
            let message =
                format!("for {}, p = {}: {refusal}", setting.label(), exponent(address.metric.p));
            experiment.error_at(if is_engine { "sampling.engine" } else { "sampling.m" }, message)
        })?;
        Ok(Self { seconds: seconds_left(&job, &Tally::default(), &goal(experiment)), address, job })
    }

    /// Plans each setting with the named matrices that `weights` gives it, at every p and m.
    pub fn grid(
        experiment: &Experiment,
        settings: &[Arc<Setting>],
        weights: impl Fn(&Setting) -> Vec<(String, DMatrix<f64>)>,
    ) -> Result<Vec<Self>> {
        let mut addresses = Vec::new();
        for setting in settings {
            for (name, matrix) in weights(setting) {
                for &p in &experiment.p {
                    let metric = NamedMetric::new(&setting.case, p, &name, &matrix)
                        .map_err(|error| experiment.error_at("metric.weights", error))?;
                    addresses.extend(
                        experiment.sampling.m.iter().map(|&m| Address::new(setting, &metric, m)),
                    );
                }
            }
        }
        // Chunks keep a refusal quick, and always the same one.
        let (planner, mut tasks) = (Planner::default(), Vec::new());
        for chunk in addresses.chunks(8 * rayon::current_num_threads()) {
            let planned =
                chunk.par_iter().map(|address| Self::new(experiment, &planner, address.clone()));
            tasks.extend(planned.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?);
        }
        Ok(tasks)
    }

    /// Measures to a goal of their own, on one stream of random numbers.
    pub fn measure_to(
        tasks: &[&Self],
        goal: &Goal,
        stream: u64,
        session: &mut Session,
    ) -> Result<Vec<Simulated>> {
        let work = |task: &Self| {
            let over = if task.job.cell().baseline == Baseline::Limit { "limit" } else { "bayes" };
            format!("{}; over {over}", task.address.work())
        };
        let jobs = Vec::from_iter(tasks.iter().map(|task| (work(task), &task.job)));
        let simulated = |(task, measurement): (&&Self, _)| {
            let matrix = task.address.matrix().as_slice().into();
            Simulated { engine: task.job.engine().to_string(), matrix, measurement }
        };
        Ok(tasks.iter().zip(session.simulate(&jobs, goal, stream)?).map(simulated).collect())
    }
}

/// What the engines measure at an address. The excess is over R∞ where that is known.
pub fn cell(address: &Address) -> Cell {
    let (setting, m) = (address.setting(), address.m);
    Cell {
        problem: setting.case.problem.clone(),
        space: address.metric.space.clone(),
        rule: setting.rule_at(m),
        distance_ties: address.distance_ties,
        costs: setting.costs(),
        m,
        baseline: if setting.fixed_vote().is_some() { Baseline::Limit } else { Baseline::Bayes },
    }
}

impl Task for Simulation {
    type Measurement = Simulated;

    fn address(&self) -> &Address {
        &self.address
    }

    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn measure(tasks: &[&Self], session: &mut Session) -> Result<Vec<Simulated>> {
        Self::measure_to(tasks, &goal(session.experiment), 0, session)
    }
}

/// One setting and metric, with its measurements by ascending m.
pub struct Trace<'a> {
    pub setting: &'a Setting,
    pub named: &'a NamedMetric,
    /// The metric that was measured.
    pub metric: Metric,
    pub sizes: Vec<u64>,
    pub engines: Vec<&'a str>,
    pub cells: Vec<&'a Measurement>,
}

impl<'a> Trace<'a> {
    /// The traces of a [grid](Simulation::grid).
    pub fn all(measured: &'a Measured<Simulation>) -> Vec<Self> {
        let trace = |cells: &'a Measured<Simulation>| {
            let (address, stored) = (&cells[0].0.address, &cells[0].1.matrix[..]);
            let (planned, n) = (address.metric.space.metric(), address.setting().dimension());
            let other = (stored != planned.matrix().as_slice() && stored.len() == n * n)
                .then(|| Metric::new(planned.p(), &DMatrix::from_column_slice(n, n, stored)));
            Self {
                setting: address.setting(),
                named: &address.metric,
                metric: other.and_then(Result::ok).unwrap_or_else(|| planned.clone()),
                sizes: cells.iter().map(|(task, _)| task.address.m).collect(),
                engines: cells.iter().map(|(_, cell)| cell.engine.as_str()).collect(),
                cells: cells.iter().map(|(_, cell)| &cell.measurement).collect(),
            }
        };
        let traces =
            measured.chunk_by(|a, b| Arc::ptr_eq(&a.0.address.metric, &b.0.address.metric));
        traces.map(trace).collect()
    }

    /// The traces of each setting, beside what the theory says of it.
    pub fn by_setting<'t>(
        experiment: &Experiment,
        traces: &'t [Self],
    ) -> Vec<(Predicted<'t>, &'t [Trace<'t>])> {
        let groups = Vec::from_iter(traces.chunk_by(|a, b| std::ptr::eq(a.setting, b.setting)));
        let settings = Vec::from_iter(groups.iter().map(|traces| traces[0].setting));
        Predicted::all(&settings, super::predicted::effort(experiment))
            .into_iter()
            .zip(groups)
            .collect()
    }

    /// Each sample size with its measurement.
    pub fn by_size(&self) -> impl DoubleEndedIterator<Item = (u64, &'a Measurement)> {
        self.sizes.iter().copied().zip(self.cells.iter().copied())
    }

    /// The measurement at the largest m.
    pub fn last(&self) -> &'a Measurement {
        self.cells[self.cells.len() - 1]
    }

    /// One quantity against m.
    pub fn curve(&self, replicates: impl Fn(&Measurement) -> &Vec<f64>) -> Curve {
        let cells = self.by_size().map(|(m, cell)| (m as f64, replicates(cell).as_slice()));
        Curve::new(&cells.collect::<Vec<_>>()).with_shared_error(self.last().relative_error)
    }
}

impl<R: Copy> Columns<R> {
    /// Adds the keys that name each row's trace.
    pub(super) fn trace<'a>(
        self,
        experiment: &Experiment,
        of: impl Fn(R) -> &'a Trace<'a>,
    ) -> Self {
        self.setting(experiment, |row| of(row).setting)
            .key("p", |row| of(row).named.p)
            .key("weights", |row| of(row).named.weights.as_str())
    }
}

/// Such as `1 0; 0 1`.
pub fn matrix_text(matrix: &DMatrix<f64>) -> String {
    let rows = matrix.row_iter().map(|row| spaced(row.iter().map(|entry| Value::from(*entry))));
    Vec::from_iter(rows).join("; ")
}

/// A warning for each way in which cells stopped short of the precision.
pub fn shortfalls(traces: &[Trace]) -> Vec<String> {
    let warning = |(stop, what): (Stop, &str)| {
        let cells = traces.iter().flat_map(|trace| trace.by_size().map(move |cell| (trace, cell)));
        let mut stopped = cells.filter(|(_, (_, cell))| cell.stop == stop);
        let (Trace { setting, named, .. }, (m, _)) = stopped.next()?;
        let others = match stopped.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!(
            "the cell [{}, {}, m = {}]{others} {what}",
            setting.label(),
            named.label(),
            size(m)
        ))
    };
    let ways = [
        (Stop::Capped, "hit the cap on trials before the precision; raise sampling.max_trials"),
        (
            Stop::NearZero,
            "hit the default cap on trials for an excess that may be zero; set \
             sampling.max_trials to go on",
        ),
        (Stop::Rounding, "stopped short of the precision, where rounding errors take over"),
    ];
    ways.into_iter().filter_map(warning).collect()
}
