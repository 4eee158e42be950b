//! What fitting chose, and what to expect of it.

use super::scores::{ScoreReport, expect};
use super::text::aligned;
use super::{Aim, Input, Report};
use crate::classifier::WeightedVote;
use crate::{Classifier, Criterion, Distance, Model, Score};
use common::OptionName::{ChooseBy, Costs};
use common::wording::{exponent, percent};
use common::{Message, Observer, Result, Spelling};
use serde::Serialize;
use std::fmt;

/// A balanced error this many times the error shows that the error says little of the smaller classes.
const LOPSIDED: f64 = 2.0;

/// The blend, and its score.
#[derive(Clone, Debug, Serialize)]
pub struct FitReport {
    chosen_by: Criterion,
    blend: Vec<BlendedVote>,
    /// How it fared on held-out rows, unless there were too few.
    pub held_out: Option<ScoreReport>,
    #[serde(skip)]
    spelling: Spelling,
}

#[derive(Clone, Debug, Serialize)]
struct BlendedVote {
    #[serde(flatten)]
    distance: Distance,
    #[serde(flatten)]
    vote: WeightedVote,
}

impl Input {
    /// Fits a classifier. It chooses whatever the settings leave open.
    pub fn fit(&self, aim: &Aim, observer: &dyn Observer) -> Result<(Model, Report<FitReport>)> {
        let schema = self.table.schema.clone();
        let chosen_by = aim.criterion(&schema.classes)?.unwrap_or_default();
        let mut classifier = Classifier::fit(&self.data, &self.settings, &chosen_by, observer)?;
        classifier.examples.numbers.iter_mut().for_each(|row| *row = self.table.rows.lines[*row]);
        let recipe = classifier.recipe();
        let mut blend = Vec::new();
        for view in &recipe.views {
            let distance = &view.transform.distance;
            blend.extend(
                view.votes.iter().map(|&vote| BlendedVote { distance: distance.clone(), vote }),
            );
        }
        blend.sort_by(|a, b| b.vote.weight.total_cmp(&a.vote.weight));
        let held_out = recipe.score.clone().map(|score| ScoreReport::new(score, &schema.classes));
        let mut report =
            self.report(FitReport { chosen_by, blend, held_out, spelling: observer.spelling() });
        report.summary.rule = None;
        Ok((Model { schema, classifier }, report))
    }
}

impl fmt::Display for FitReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |BlendedVote { distance, vote }: &BlendedVote| {
            [
                percent(vote.weight),
                vote.vote.name.into(),
                vote.k.to_string(),
                distance.scaling.name().into(),
                distance.metric.name().into(),
                exponent(distance.p),
            ]
        };
        let blend =
            aligned(&["share", "vote", "k", "scale", "metric", "p"], self.blend.iter().map(cells));
        write!(out, "The classifier blends these votes:\n{blend}\n\n")?;
        let Some(held_out) = &self.held_out else {
            return write!(out, "There are too few rows to choose by, or to estimate an error.");
        };
        let Score { rows, error, loss, balanced_error, .. } = held_out.score;
        write!(
            out,
            "{} on new rows.\nThat is from {rows} rows, each held out of every choice.\n{held_out}",
            expect(&self.chosen_by, error, loss)
        )?;
        if !held_out.beats_guessing {
            write!(out, "\nIt is not clearly better than always deciding one class.")?;
        }
        if self.chosen_by == Criterion::Error && balanced_error > (LOPSIDED * error.high).max(0.2) {
            let note = Message::from("It misses much of the smaller classes")
                .give(ChooseBy.with("balanced"), "")
                .give(Costs, "to find more");
            write!(out, "\n{}.", note.worded(self.spelling))?;
        }
        Ok(())
    }
}
