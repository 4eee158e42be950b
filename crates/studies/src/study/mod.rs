//! Studies: the questions that an experiment can ask.
//!
//! A [`Study`] lays out its cells as [`Task`]s of one kind, and concludes from their measurements.
//! Saved work, shards, checks and the report come with that. To add one, give it a line in [`ALL`].

mod address;
mod best_k;
pub mod best_metric;
mod curvature;
mod instability;
mod keys;
mod legible;
mod logarithm;
pub mod onset;
mod planned;
mod portrait;
mod predicted;
mod recovery;
mod risk;
mod risks;
mod setting;
pub mod simulation;
mod survey;

pub use address::Address;
pub use planned::Planned;
pub use predicted::Predicted;
pub use setting::Setting;

use crate::saved::Session;
use common::Result;
use experiment::{self, Experiment, KeySet, suggest};
use planned::StudyEntry;
use results::outcome::Outcome;
use results::table::Table;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

const ALL: &[StudyEntry] = &[
    StudyEntry::of::<risk::Risk>("risk"),
    StudyEntry::of::<best_k::BestK>("best-k"),
    StudyEntry::of::<curvature::Curvature>("curvature"),
    StudyEntry::of::<best_metric::BestMetric>("best-metric"),
    StudyEntry::of::<survey::TieRules>("ties"),
    StudyEntry::of::<survey::LocalRules>("local-rules"),
    StudyEntry::of::<survey::CoverHart>("cover-hart"),
    StudyEntry::of::<survey::Convergence>("convergence"),
    StudyEntry::of::<survey::Consistency>("consistency"),
    StudyEntry::of::<survey::ErrorEstimates>("error-estimates"),
    StudyEntry::of::<survey::CondensingMethods>("condensing"),
    StudyEntry::of::<survey::CondensedBound>("condensed-bound"),
];

/// A question. A value of the type holds the study's own settings.
pub trait Study: Sized + Send + Sync + 'static {
    /// How its cells are measured.
    type Task: Task;
    /// Its own keys of `[survey]`, which it reads with [`Experiment::study_keys`].
    const KEYS: &[KeySet] = &[];
    /// Whether it takes supplied rules, rules with a metric of their own, and a k above some m,
    /// which only skips that cell. Otherwise these are refused.
    const TAKES_ANY_RULE: bool = false;
    /// Whether its conclusions take the whole theory of every setting, which takes time too.
    const PREDICTS: bool = false;

    /// Takes its settings from the experiment, refuses what it cannot use, and lays out the cells.
    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Self::Task>)>;

    /// Every table that it can give, without rows.
    fn tables(&self, experiment: &Experiment) -> Vec<Table>;

    /// Draws the conclusions from all the cells, in the order of the plan.
    fn conclude(&self, experiment: &Experiment, measured: &Measured<Self::Task>) -> Outcome;
}

/// Tasks, each with what it measured.
pub type Measured<'a, T> = [(&'a T, <T as Task>::Measurement)];

/// The work on one cell.
pub trait Task: Sized + Send + Sync {
    /// What it gives. Shards store this as JSON, so the names of its fields are part of their format.
    type Measurement: Serialize + DeserializeOwned + Sync;
    /// The keys of `[survey]` that every study with such tasks has.
    const KEYS: &[KeySet] = &[];

    /// What sets the cell apart from the others.
    fn address(&self) -> &Address;

    /// A rough count of its processor seconds, from a formula.
    fn seconds(&self) -> f64;

    /// The seconds of its smallest step, during which it cannot be stopped.
    fn step_seconds(&self) -> f64;

    /// The replicates that each standard error comes from.
    fn replicates(_: &Experiment) -> usize {
        estimator::REPLICATES
    }

    /// Measures these cells. All costly work goes through the session, which saves it.
    fn measure(tasks: &[&Self], session: &mut Session) -> Result<Vec<Self::Measurement>>;
}

/// Plans the study that the experiment names.
pub fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<Box<dyn Planned>> {
    let study = &experiment.study;
    let Some(entry) = ALL.iter().find(|entry| entry.name == study) else {
        let message = format!("unknown study `{study}`; {}", suggest(study, &study_names()));
        return Err(experiment.error_at("study", message));
    };
    (entry.plan)(experiment, settings)
}

/// The name of every study.
pub fn study_names() -> Vec<&'static str> {
    ALL.iter().map(|entry| entry.name).collect()
}

/// The keys of `[survey]`. A file may set those of any study, so that it can serve several.
pub fn key_sets() -> Vec<KeySet> {
    ALL.iter().flat_map(|entry| entry.keys.concat()).collect()
}

/// The JSON Schema of experiment files, in the draft that TOML editors read.
pub fn schema() -> serde_json::Value {
    let mut schema = experiment::schema(&key_sets());
    schema["properties"]["study"]["enum"] = study_names().into();
    schema
}
