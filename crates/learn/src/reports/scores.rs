//! A score in words and in JSON, as the reports share it.

use super::text::{bounded, quoted, rate};
use crate::{Bounded, Criterion, Score};
use serde_json::{Value, json};

/// The names of the classes of which no row was found.
pub fn never_found(score: &Score, classes: &[String]) -> Vec<String> {
    score.never_found.iter().map(|&label| classes[label].clone()).collect()
}

pub fn score_json(score: &Score, classes: &[String]) -> Value {
    let mut json = json!(Score { never_found: Vec::new(), ..score.clone() });
    json["beats_guessing"] = score.beats_guessing().into();
    json["classes_never_found"] = never_found(score, classes).into();
    json
}

/// The figures other than the error.
pub fn score_text(score: &Score, classes: &[String]) -> String {
    let Score { auc, brier_score, .. } = score;
    let mut text = format!(
        "Always deciding the commonest class errs on {}.\n\
         The balanced error is {}, the AUC {auc:.3} and the Brier score {brier_score:.3}.",
        rate(score.majority_error),
        rate(score.balanced_error)
    );
    if !score.never_found.is_empty() {
        text +=
            &format!("\nOf those rows, it found none of {}.", quoted(&never_found(score, classes)));
    }
    text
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
