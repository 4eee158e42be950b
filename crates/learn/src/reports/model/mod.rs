//! A classifier with the encoding of its table: fitted once, kept in a file, and used on new tables.

mod file;
mod predictions;

pub use predictions::Predictions;

use super::text::{aligned, bounded, rate, some_of};
use super::{Input, Report};
use crate::classifier::{
    Assessment, Classifier, Learning, Scaling, Settings, Viewpoint, WeightedVote,
};
use crate::{Bounded, Criterion, Result};
use common::Observer;
use common::wording::{exponent, percent};
use serde::Serialize;
use std::fmt;
use tabular::Schema;

/// All that is needed to classify the rows of a new table.
#[derive(Clone, Debug)]
pub struct Model {
    /// How a table's columns become points, and the names of the classes.
    pub schema: Schema,
    /// The classifier. Its examples are numbered by their lines in the first table.
    pub classifier: Classifier,
}

/// What fitting chose, and what to expect of it.
#[derive(Clone, Debug, Serialize)]
pub struct Choices {
    chosen_by: &'static str,
    blend: Vec<Part>,
    /// How it fared on held-out rows, unless there were too few.
    pub held_out: Option<Scores>,
}

#[derive(Clone, Debug, Serialize)]
struct Part {
    #[serde(flatten)]
    viewpoint: Viewpoint,
    #[serde(flatten)]
    vote: WeightedVote,
}

/// An [`Assessment`], with the classes named.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    rows: usize,
    /// The share of wrong decisions, with a 95% interval.
    pub error: Bounded,
    majority_error: f64,
    balanced_error: f64,
    auc: f64,
    brier_score: f64,
    /// The mean loss under the criterion, which is the error by default.
    loss: Bounded,
    constant_loss: f64,
    beats_guessing: bool,
    classes_never_found: Vec<String>,
}

impl Input {
    /// Fits a classifier. The input's own distance and rules play no part.
    pub fn fit(
        &self,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<(Model, Report<Choices>)> {
        let mut classifier = Classifier::fit(&self.data, settings, observer)?;
        classifier.renumber(|row| self.table.rows.lines[row]);
        let model = Model { schema: self.table.schema.clone(), classifier };
        let recipe = model.classifier.recipe();
        let parts = recipe.panels().iter().flat_map(|panel| {
            panel.votes.iter().map(|&vote| Part { viewpoint: panel.viewpoint, vote })
        });
        let mut blend: Vec<Part> = parts.collect();
        blend.sort_by(|a, b| b.vote.weight.total_cmp(&a.vote.weight));
        let held_out = recipe.assessment().map(|found| Scores::new(found, &model.schema.classes));
        let mut report =
            self.report(Choices { chosen_by: settings.criterion.name(), blend, held_out });
        report.summary.rule = None;
        Ok((model, report))
    }
}

impl Scores {
    fn new(found: &Assessment, classes: &[String]) -> Self {
        Self {
            rows: found.rows,
            error: found.error,
            majority_error: found.majority_error,
            balanced_error: found.balanced_error,
            auc: found.auc,
            brier_score: found.brier_score,
            loss: found.loss,
            constant_loss: found.constant_loss,
            beats_guessing: found.loss.high < found.constant_loss,
            classes_never_found: found
                .never_found
                .iter()
                .map(|&class| classes[class].clone())
                .collect(),
        }
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "Always deciding the commonest class errs on {}.",
            rate(self.majority_error)
        )?;
        let (balanced, auc, brier) = (rate(self.balanced_error), self.auc, self.brier_score);
        write!(
            out,
            "The balanced error is {balanced}, the AUC {auc:.3} and the Brier score {brier:.3}."
        )?;
        if !self.classes_never_found.is_empty() {
            let names = some_of(self.classes_never_found.iter().map(|name| format!("{name:?}")));
            write!(out, "\nOf those rows, it found none of {names}.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Choices {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["share", "vote", "k", "scale", "metric", "p"];
        let blend = aligned(&headings, self.blend.iter().map(Part::cells));
        write!(out, "The classifier blends these votes:\n{blend}\n\n")?;
        let Some(scores) = &self.held_out else {
            return write!(out, "There are too few rows to choose by, or to estimate an error.");
        };
        let is_plain = self.chosen_by == Criterion::Error.name();
        let Bounded { value, low, high } = scores.loss;
        let loss = match self.chosen_by {
            _ if is_plain => String::new(),
            "cost" => format!("a cost of {value:.4} a row ({low:.4} to {high:.4}) and\n"),
            _ => format!(
                "a balanced error of {} and\n",
                bounded(Bounded { value, low, high: high.min(1.0) })
            ),
        };
        writeln!(out, "Expect {loss}an error of {} on new rows.", bounded(scores.error))?;
        writeln!(
            out,
            "That is from {} rows, each held out of every choice.\n{scores}",
            scores.rows
        )?;
        if !scores.beats_guessing {
            writeln!(out, "It is not clearly better than always deciding one class.")?;
        }
        // Past this, the error says little about the smaller classes.
        const LOPSIDED: f64 = 2.0;
        if is_plain && scores.balanced_error > (LOPSIDED * scores.error.high).max(0.2) {
            writeln!(
                out,
                "To find more of the smaller classes, give --choose-by balanced or --costs."
            )?;
        }
        write!(out, "\nClassify new rows with `repro predict MODEL DATA --out FILE`.")
    }
}

impl Part {
    fn cells(&self) -> [String; 6] {
        let (Viewpoint { scaling, metric, p }, WeightedVote { vote, k, weight }) =
            (self.viewpoint, self.vote);
        let names = [vote.name(), Scaling::name(scaling), Learning::name(metric)].map(String::from);
        let [vote, scaling, metric] = names;
        [percent(weight), vote, k.to_string(), scaling, metric, exponent(p)]
    }
}
