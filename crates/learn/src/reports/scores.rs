//! A score in words, as the reports share it.

use super::text::{bounded, quoted, rate};
use crate::{Bounded, Criterion, Score};
use serde::Serialize;
use std::fmt;
use tabular::NewTable;

/// A [`Score`], with the classes named.
#[derive(Clone, Debug, Serialize)]
pub struct ScoreReport {
    /// The figures.
    #[serde(flatten)]
    pub score: Score,
    /// Whether it is clearly better than always deciding one class.
    pub beats_guessing: bool,
    classes_never_found: Vec<String>,
}

impl ScoreReport {
    pub(super) fn new(mut score: Score, classes: &[String]) -> Self {
        Self {
            classes_never_found: score
                .never_found
                .drain(..)
                .map(|label| classes[label].clone())
                .collect(),
            beats_guessing: score.loss.high < score.constant_loss,
            score,
        }
    }
}

impl fmt::Display for ScoreReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Score { majority_error, balanced_error, auc, brier_score, .. } = self.score;
        write!(
            out,
            "Always deciding the commonest class errs on {}.\n\
             The balanced error is {}, the AUC {auc:.3} and the Brier score {brier_score:.3}.",
            rate(majority_error),
            rate(balanced_error)
        )?;
        if !self.classes_never_found.is_empty() {
            write!(
                out,
                "\nOf those rows, it found none of {}.",
                quoted(&self.classes_never_found)
            )?;
        }
        Ok(())
    }
}

/// A loss under the balanced criteria, whose interval may pass 1, as a rate.
pub fn as_rate(loss: Bounded) -> Bounded {
    Bounded { high: loss.high.min(1.0), ..loss }
}

/// The start of the sentence that quotes an error, and any other loss that was chosen by.
pub fn expect(criterion: &Criterion, error: Bounded, loss: Bounded) -> String {
    let Bounded { value, low, high } = loss;
    let loss = match criterion {
        Criterion::Error => String::new(),
        Criterion::Costs(_) => format!("a cost of {value:.4} a row ({low:.4} to {high:.4}) and\n"),
        _ => format!("a balanced error of {} and\n", bounded(as_rate(loss))),
    };
    format!("Expect {loss}an error of {}", bounded(error))
}

/// What was read of a second table.
#[derive(Clone, Debug, Serialize)]
pub struct NewRowCounts {
    pub rows: usize,
    pub dropped_rows: usize,
    pub filled_cells: usize,
}

impl NewRowCounts {
    pub fn of(NewTable { rows, .. }: &NewTable) -> Self {
        Self {
            rows: rows.lines.len(),
            dropped_rows: rows.dropped,
            filled_cells: rows.filled_cells(),
        }
    }
}
