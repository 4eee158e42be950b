//! Studies: the questions that an experiment file can ask.

mod best_metric;
mod curvature;
mod grid;
mod metrics;
pub mod onset;
mod portrait;
mod recovery;
mod risk;
mod setting;
pub mod survey;

pub use setting::Setting;

use crate::experiment::Experiment;
use crate::outcome::Outcome;
use crate::session::Session;
use crate::table::Table;
use anyhow::Result;

/// Plans one study.
pub type Planner = for<'a> fn(&'a Experiment) -> Result<Box<dyn Study + 'a>>;

/// Each study's name and planner.
pub fn all() -> impl Iterator<Item = &'static (&'static str, Planner)> {
    const STUDIES: &[(&str, Planner)] =
        &[("risk", risk::plan), ("curvature", curvature::plan), ("best-metric", best_metric::plan)];
    STUDIES.iter().chain(survey::STUDIES)
}

/// Plans the study that the experiment names, and checks the file against its tables.
pub fn plan(experiment: &Experiment) -> Result<Box<dyn Study + '_>> {
    let study = all().find(|(name, _)| *name == experiment.study);
    let (_, planner) =
        study.ok_or_else(|| experiment.error_at("study", "there is no such study"))?;
    let study = planner(experiment)?;
    experiment.audit()?;
    experiment.check_headings(&study.tables())?;
    Ok(study)
}

/// A question, planned as a list of cells. Planning refuses bad input; measuring does not.
///
/// Shards store each cell's figures under its address, so both are part of their format.
pub trait Study {
    /// A rough count of the processor seconds that each cell takes, from a formula.
    fn costs(&self) -> Vec<f64>;

    /// Every table that it can give, without rows.
    fn tables(&self) -> Vec<Table>;

    /// The replicates that each standard error comes from.
    fn replicates(&self) -> usize {
        estimator::REPLICATES
    }

    /// What sets a cell apart from the others, in the file's own terms.
    fn address(&self, cell: usize) -> String;

    /// The figures of these cells. All costly work goes through the session, which saves it.
    fn measure(&self, cells: &[usize], session: &mut Session) -> Result<Vec<Vec<f64>>>;

    /// Draws the conclusions from the figures of all the cells, in order.
    fn conclude(&self, figures: &[Vec<f64>]) -> Result<Outcome>;

    /// Measures every cell and concludes.
    fn run(&self, session: &mut Session) -> Result<Outcome> {
        self.conclude(&self.measure(&Vec::from_iter(0..self.costs().len()), session)?)
    }
}

/// The error for figures that no run gives.
const MALFORMED: &str = "a cell's figures are malformed; run its shard again";
