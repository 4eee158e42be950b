//! The deleted estimate of every rule, and the choice among them.

use super::rules::{Decisions, FOLDS};
use super::score::{Answers, least};
use super::{Bounded, Criterion, HeldOut, Rules, Score, Scorer};
use crate::progress::Steps;
use common::{Estimate, Observer, Result};
use dataset::Dataset;

/// Classes are imbalanced if the largest has this many times the rows of the smallest.
const IMBALANCE: f64 = 1.5;
/// From this ratio on, even a gain over the majority must be a clear one.
const STRONG_IMBALANCE: f64 = 4.0;
/// A rule that keeps more than this share of the majority's error has next to nothing to offer.
const NEGLIGIBLE: f64 = 0.95;
/// A class with fewer rows than this can be missed altogether by bad luck.
const FEWEST_ROWS_MISSED: usize = 10;

/// How one rule fares.
pub struct RuleScore {
    /// The number of neighbours.
    pub k: usize,
    /// Its score. The error is the deleted estimate.
    pub score: Score,
    /// Its loss less the best rule's, with the standard error of the paired difference.
    pub gap: Estimate,
}

/// How the rules fare on a table. Intervals are at 95%.
pub struct Evaluation {
    /// The rules, by ascending k.
    pub rules: Vec<RuleScore>,
    /// The index of the first rule that does best by the criterion.
    pub best: usize,
    /// The error of choosing k in this way. No row is scored by a k that its label helped to choose.
    pub corrected_error: Bounded,
    /// The same for the loss under the criterion.
    pub corrected_loss: Bounded,
    pub(crate) scorer: Scorer,
    answers: Vec<Answers>,
}

impl Evaluation {
    /// The best rule's own score.
    pub fn best_score(&self) -> &Score {
        &self.rules[self.best].score
    }

    /// The best rule's count of rows for each true label (outer) and each decided one (inner).
    pub fn confusion(&self) -> Vec<Vec<f64>> {
        self.scorer.confusion(&self.answers[self.best])
    }

    /// Whether the best rule clearly beats always deciding one class.
    pub fn beats_guessing(&self) -> bool {
        self.corrected_loss.high < self.best_score().constant_loss
    }

    /// Whether the best rule owes its low error to imbalance: it hardly beats the majority, or it
    /// never finds a class. The balanced error then chooses better.
    pub fn hides_behind_the_majority(&self) -> bool {
        let Score { never_found, constant_loss, .. } = self.best_score();
        let sizes = &self.scorer.sizes;
        let [largest, smallest] =
            [sizes.iter().max(), sizes.iter().min()].map(|size| *size.unwrap_or(&0) as f64);
        let ratio = largest / smallest;
        let misses_a_class = never_found.iter().any(|&label| sizes[label] >= FEWEST_ROWS_MISSED);
        let gains_little = self.corrected_loss.value > NEGLIGIBLE * constant_loss;
        (ratio >= IMBALANCE && (misses_a_class || gains_little))
            || (ratio >= STRONG_IMBALANCE && !self.beats_guessing())
    }

    /// How much less a rule errs here than under `rival`, which must hold out the same rows.
    pub fn gain_over(&self, rival: &Self, rule: usize) -> Estimate {
        let [theirs, ours] = [rival, self].map(|found| self.scorer.errors(&found.answers[rule]));
        self.scorer.difference(&theirs, &ours)
    }
}

/// Classifies each held-out row by the others, for every k at once.
///
/// For k = 1 the result is the average over the ways to break ties in distance. For larger k they
/// are broken by a seeded draw.
pub fn evaluate(held_out: &HeldOut, rules: &Rules, observer: &dyn Observer) -> Result<Evaluation> {
    let mut evaluator = Evaluator::new(held_out, rules);
    held_out.rank(
        &rules.each,
        0,
        evaluator.size(),
        &Steps::new(observer, "classifying each row", evaluator.scorer.truths.len()),
        &|_, ranking| rules.decide(ranking),
        &mut |row, decisions| evaluator.add(row, decisions),
    )?;
    Ok(evaluator.finish())
}

/// Gathers the decisions about the held-out rows.
pub struct Evaluator<'a> {
    data: &'a Dataset,
    rules: &'a Rules,
    scorer: Scorer,
    answers: Vec<Answers>,
    /// Each rule's loss on the other rows, with each fold left out of the table.
    outside: Vec<[f64; FOLDS]>,
}

impl<'a> Evaluator<'a> {
    pub fn new(held_out: &'a HeldOut, rules: &'a Rules) -> Self {
        let data = &held_out.data;
        let scorer = Scorer::held_out(data, &held_out.rows(), &rules.losses);
        let answers = vec![scorer.blank(data.rows()); rules.ks.len()];
        Self { data, rules, scorer, answers, outside: vec![[0.0; FOLDS]; rules.ks.len()] }
    }

    /// Roughly how many numbers the decisions about one row hold.
    pub fn size(&self) -> usize {
        self.rules.ks.iter().map(|&k| 4 + k.min(self.data.classes())).sum()
    }

    pub fn add(&mut self, row: usize, decisions: Decisions) {
        let truth = self.data.label_of(row);
        for &(rule, label, share) in &decisions.shares {
            self.answers[usize::from(rule)].add_probability(label.into(), share.into(), truth);
        }
        let mut counts = [1.0; FOLDS];
        counts[self.data.fold_of(row, FOLDS)] = 0.0;
        // Without its nearest row's fold, a small k could be left with no voter.
        counts[decisions.nearest_fold] = 0.0;
        for (winners, outside) in decisions.winners.iter().zip(&mut self.outside) {
            for fold in 0..FOLDS {
                outside[fold] +=
                    counts[fold] * self.rules.losses.of_deciding(winners[fold].into())[truth];
            }
        }
        decisions.record(row, &mut self.answers);
    }

    pub fn finish(self) -> Evaluation {
        let Self { data, rules, scorer, answers, outside } = self;
        let total = |values: &[f64]| values.iter().sum::<f64>();
        let scores = Vec::from_iter(answers.iter().map(|answers| scorer.score(answers)));
        let best = match rules.criterion {
            Criterion::Auc => least(scores.iter().map(|score| -score.auc)),
            _ => least(answers.iter().map(|answers| total(&scorer.losses(answers)))),
        };

        // Each fold is scored by the k that suits the other rows, unless that flatters even the best.
        let choose = |fold| &answers[least(outside.iter().map(|losses| losses[fold]))];
        let chosen: [&Answers; FOLDS] = std::array::from_fn(choose);
        let mut nested = scorer.blank(data.rows());
        for &(row, _) in &scorer.truths {
            let own = chosen[data.fold_of(row, FOLDS)];
            nested.decided[row] = own.decided[row];
            nested.draws.extend(own.draws.get(&row).map(|chances| (row, chances.clone())));
        }
        let worse = |nested: Vec<f64>, plain: Vec<f64>| {
            if total(&nested) > total(&plain) { nested } else { plain }
        };
        let best_losses = scorer.losses(&answers[best]);
        let rule = |(index, score)| RuleScore {
            k: rules.ks[index],
            score,
            gap: scorer.difference(&scorer.losses(&answers[index]), &best_losses),
        };
        Evaluation {
            rules: scores.into_iter().enumerate().map(rule).collect(),
            best,
            corrected_error: scorer
                .mean_error(&worse(scorer.errors(&nested), scorer.errors(&answers[best]))),
            corrected_loss: scorer.mean_loss(&worse(scorer.losses(&nested), best_losses)),
            scorer,
            answers,
        }
    }
}
