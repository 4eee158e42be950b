//! How well decisions and probabilities match the truth.

use super::blend::{Blend, Case};
use super::settings::Candidates;
use crate::auc::Auc;
use crate::{Bounded, Z_95};
use knn::Costs;
use serde::{Deserialize, Serialize};

/// The blend is chosen again without each of this many parts of the held-out rows.
const PARTS: usize = 5;

/// How a classifier fared on rows that took no part in any of its choices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// The number of those rows.
    pub rows: usize,
    /// The share of wrong decisions, with a 95% interval.
    pub error: Bounded,
    /// The error of always deciding the commonest class.
    pub majority_error: f64,
    /// The mean over the classes of each one's error.
    pub balanced_error: f64,
    /// The area under the ROC curve, averaged over the classes.
    pub auc: f64,
    /// The mean squared distance from the probabilities to the truth (Brier 1950).
    pub brier_score: f64,
    /// The mean loss under the criterion, with a 95% interval.
    pub loss: Bounded,
    /// The least loss of always deciding one class.
    pub constant_loss: f64,
    /// The classes of which not one row was found.
    pub never_found: Vec<usize>,
}

/// One row's true class, and what was said of it.
pub(super) struct Answer<'a> {
    /// A class that the classifier does not know comes after those that it does.
    pub truth: usize,
    pub probabilities: &'a [f64],
}

impl Assessment {
    /// Scores each part of the cases by the blend that the other parts choose.
    pub(super) fn of_cases(
        cases: &[Case],
        (candidates, priors): (&Candidates, &[f64]),
        losses: &Costs,
        is_grouped: bool,
    ) -> Self {
        let blend = |part: usize| {
            let others = cases.iter().filter(|case| case.group % PARTS != part);
            Blend::new(candidates, &Vec::from_iter(others), priors)
        };
        let blends: Vec<Blend> = (0..PARTS).map(blend).collect();
        let probabilities = cases.iter().map(|case| blends[case.group % PARTS].probabilities(case));
        let probabilities: Vec<_> = probabilities.collect();
        let answers = cases.iter().zip(&probabilities);
        let answers =
            answers.map(|(case, probabilities)| Answer { truth: case.truth, probabilities });
        let groups = is_grouped.then(|| Vec::from_iter(cases.iter().map(|case| case.group)));
        Self::new(&Vec::from_iter(answers), losses, groups.as_deref(), Bounded::of_rows)
    }

    /// There must be an answer. `bound` gives the interval for a rate.
    pub(super) fn new(
        answers: &[Answer],
        losses: &Costs,
        groups: Option<&[usize]>,
        bound: fn(&[f64], Option<&[usize]>, f64) -> Bounded,
    ) -> Self {
        let (rows, known) = (answers.len() as f64, losses.classes());
        let classes = answers.iter().map(|answer| answer.truth + 1).fold(known, usize::max);
        let loss = |decided, truth| {
            losses.of_deciding(decided).get(truth).copied().unwrap_or(losses.largest())
        };
        let (mut sizes, mut found) = (vec![0; classes], vec![0; classes]);
        let (mut errors, mut paid) = (Vec::new(), Vec::new());
        let (mut auc, mut brier_score) = (Auc::new(classes), 0.0);
        for &Answer { truth, probabilities } in answers {
            let decided = decide(probabilities, losses);
            sizes[truth] += 1;
            found[truth] += usize::from(decided == truth);
            errors.push(f64::from(decided != truth));
            paid.push(loss(decided, truth));
            brier_score += f64::from(truth >= known) / rows;
            for (class, &probability) in probabilities.iter().enumerate() {
                brier_score += (probability - f64::from(class == truth)).powi(2) / rows;
                if probability as f32 > 0.0 {
                    auc.add(class, probability as f32, truth);
                }
            }
        }
        let present = || (0..classes).filter(|&class| sizes[class] > 0);
        let recalls: f64 = present().map(|class| found[class] as f64 / sizes[class] as f64).sum();
        let constant = |decided| {
            present().map(|truth| loss(decided, truth) * sizes[truth] as f64 / rows).sum()
        };
        Self {
            rows: answers.len(),
            error: bound(&errors, groups, Z_95),
            majority_error: 1.0 - sizes.iter().max().map_or(0.0, |size| *size as f64) / rows,
            balanced_error: 1.0 - recalls / present().count() as f64,
            auc: auc.finish(&sizes),
            brier_score,
            loss: Bounded::of_losses(&paid, losses.largest().max(f64::MIN_POSITIVE), groups, Z_95),
            constant_loss: (0..known).map(constant).fold(f64::INFINITY, f64::min),
            never_found: present().filter(|&class| found[class] == 0).collect(),
        }
    }
}

/// The class with the least expected loss. Of several, it is the first.
pub(super) fn decide(probabilities: &[f64], losses: &Costs) -> usize {
    // Sums of the same terms in another order can differ by this share, which must not part a tie.
    const ROUNDING: f64 = 1e-13;
    let expected = (0..probabilities.len()).map(|class| losses.expected(class, probabilities));
    let lower = |best: (usize, f64), next: (usize, f64)| {
        if next.1 < best.1 - ROUNDING * best.1.abs() { next } else { best }
    };
    expected.enumerate().reduce(lower).map_or(0, |(class, _)| class)
}
