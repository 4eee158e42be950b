//! The cells of a study of R_m: problems × k × weights × p × m.

use super::{MALFORMED, Setting, Study};
use crate::experiment::Experiment;
use crate::outcome::Outcome;
use crate::session::{Session, Task, seconds_left};
use crate::storage::Simulation;
use crate::table::Table;
use crate::wording::exponent;
use anyhow::{Context, Result};
use estimator::fit::Curve;
use estimator::{Engine, Goal, Job, Measurement, Planner, Tally};
use nalgebra::DMatrix;
use rayon::prelude::*;

/// The experiment's precision and cap.
pub(super) fn goal(experiment: &Experiment) -> Goal {
    Goal { precision: experiment.sampling.precision, max_trials: experiment.sampling.max_trials }
}

/// A table whose first keys are the swept parameters and k.
pub(super) fn table(experiment: &Experiment, name: &str, caption: &str) -> Table {
    Table::new(name, caption).keys(&experiment.swept).keys(["k"])
}

/// One metric in one setting, at every sample size.
#[derive(Debug)]
struct Line {
    setting: usize,
    p: f64,
    weights: String,
    jobs: Vec<Job>,
}

/// All the cells, planned.
#[derive(Debug)]
pub(super) struct Grid<'a> {
    experiment: &'a Experiment,
    settings: Vec<Setting<'a>>,
    lines: Vec<Line>,
    tables: Vec<Table>,
    conclusion: Conclusion,
}

/// What a study makes of its measured grid.
type Conclusion = fn(&Experiment, &[Measured]) -> Result<Outcome>;

impl<'a> Grid<'a> {
    /// Plans each setting with the named matrices that `weights` gives it.
    pub fn new(
        experiment: &'a Experiment,
        settings: Vec<Setting<'a>>,
        weights: impl Fn(&Setting) -> Vec<(String, DMatrix<f64>)>,
        tables: Vec<Table>,
        conclusion: Conclusion,
    ) -> Result<Self> {
        let planner = Planner::default();
        let mut lines = Vec::new();
        let choices: Vec<(usize, (String, DMatrix<f64>))> = (settings.iter().enumerate())
            .flat_map(|(index, setting)| {
                weights(setting).into_iter().map(move |named| (index, named))
            })
            .collect();
        let choices: Vec<_> = choices
            .iter()
            .flat_map(|choice| experiment.p.iter().map(move |&p| (choice, p)))
            .collect();
        // Chunks keep a refusal quick, and always the same one.
        for chunk in choices.chunks(2 * rayon::current_num_threads()) {
            let planned = chunk.par_iter().map(|&((setting, (name, matrix)), p)| {
                let jobs = experiment
                    .sampling
                    .m
                    .iter()
                    .map(|&m| settings[*setting].job(experiment, &planner, p, matrix, m));
                Ok(Line {
                    setting: *setting,
                    p,
                    weights: name.clone(),
                    jobs: jobs.collect::<Result<_>>()?,
                })
            });
            for line in planned.collect::<Vec<Result<Line>>>() {
                lines.push(line?);
            }
        }
        Ok(Self { experiment, settings, lines, tables, conclusion })
    }

    fn task(&self, cell: usize) -> Task<'_> {
        let sizes = self.experiment.sampling.m.len();
        let line = &self.lines[cell / sizes];
        (&self.settings[line.setting].case.fingerprint, &line.jobs[cell % sizes])
    }
}

impl Study for Grid<'_> {
    fn costs(&self) -> Vec<f64> {
        let (goal, none) = (goal(self.experiment), Tally::default());
        let jobs = self.lines.iter().flat_map(|line| &line.jobs);
        jobs.map(|job| seconds_left(job, &none, &goal)).collect()
    }

    fn tables(&self) -> Vec<Table> {
        self.tables.clone()
    }

    fn address(&self, cell: usize) -> String {
        let sizes = &self.experiment.sampling.m;
        let Line { setting, p, weights, .. } = &self.lines[cell / sizes.len()];
        format!("{setting} {p} {weights} {}", sizes[cell % sizes.len()])
    }

    fn measure(&self, cells: &[usize], session: &mut Session) -> Result<Vec<Vec<f64>>> {
        let tasks: Vec<Task> = cells.iter().map(|&cell| self.task(cell)).collect();
        let measured = session.measure(&tasks, &goal(self.experiment), 0)?;
        Ok(measured.iter().map(Simulation::to_numbers).collect())
    }

    fn conclude(&self, figures: &[Vec<f64>]) -> Result<Outcome> {
        let mut all: Vec<Measured> =
            self.settings.iter().map(|setting| Measured { setting, traces: Vec::new() }).collect();
        for (line, figures) in
            self.lines.iter().zip(figures.chunks(self.experiment.sampling.m.len()))
        {
            let read = |figures: &Vec<f64>| {
                Simulation::take(&mut &figures[..]).map(|cell| (cell.engine, cell.measurement))
            };
            let (engines, cells) =
                figures.iter().map(read).collect::<Option<_>>().context(MALFORMED)?;
            all[line.setting].traces.push(Trace {
                p: line.p,
                weights: &line.weights,
                jobs: &line.jobs,
                engines,
                cells,
            });
        }
        let outcome = (self.conclusion)(self.experiment, &all)?;
        self.experiment.audit()?;
        Ok(outcome)
    }
}

/// A setting with the measurements of each metric.
pub(super) struct Measured<'a> {
    pub setting: &'a Setting<'a>,
    pub traces: Vec<Trace<'a>>,
}

/// One metric's measurements, by ascending m.
pub(super) struct Trace<'a> {
    pub p: f64,
    pub weights: &'a str,
    pub jobs: &'a [Job],
    /// The engines that measured the cells. In an earlier release's shards they may not be the jobs'.
    pub engines: Vec<Engine>,
    pub cells: Vec<Measurement>,
}

impl Trace<'_> {
    /// Such as "p = 2, optimal".
    pub fn label(&self) -> String {
        format!("p = {}, {}", exponent(self.p), self.weights)
    }

    pub fn matrix(&self) -> &DMatrix<f64> {
        self.jobs[0].cell().space.metric().matrix()
    }

    /// Each sample size with its measurement.
    pub fn by_size(&self) -> impl DoubleEndedIterator<Item = (u64, &Measurement)> {
        self.jobs.iter().map(|job| job.cell().m).zip(&self.cells)
    }

    /// The measurement at the largest m.
    pub fn last(&self) -> &Measurement {
        &self.cells[self.cells.len() - 1]
    }

    /// One quantity against m.
    pub fn curve(&self, replicates: impl Fn(&Measurement) -> &Vec<f64>) -> Curve {
        let cells = self.by_size().map(|(m, cell)| (m as f64, replicates(cell).as_slice()));
        Curve::new(&cells.collect::<Vec<_>>()).with_shared_error(self.last().relative_error)
    }
}
