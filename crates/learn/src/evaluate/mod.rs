//! The deleted estimate of every rule, and the choice among them.

use super::auc::Auc;
use super::jury::{Ballot, FOLDS, Jury};
use super::ranking::Member;
use super::rate::paired;
use super::{Bounded, Criterion, DataError, Dataset, HeldOut, Rules, Steps, Z_95};
use common::{Estimate, Observer};

/// Classes are imbalanced if the largest has this many times the rows of the smallest.
const IMBALANCE: f64 = 1.5;
/// From this ratio on, even a gain over the majority must be a clear one.
const STRONG_IMBALANCE: f64 = 4.0;
/// A rule that keeps more than this share of the majority's error has next to nothing to offer.
const NEGLIGIBLE: f64 = 0.95;
/// A class with fewer rows than this can be missed altogether by bad luck.
const FEWEST_ROWS_MISSED: f64 = 10.0;

/// How one rule fares. Intervals are at 95%.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleScore {
    /// The number of neighbours.
    pub k: usize,
    /// The deleted estimate.
    pub error: Bounded,
    /// The mean over the classes of each one's error.
    pub balanced_error: f64,
    /// The area under the ROC curve, averaged over the classes.
    pub auc: f64,
    /// The mean loss under the criterion.
    pub loss: f64,
    /// That loss less the best rule's, with the standard error of the paired difference.
    pub gap: Estimate,
}

/// How the rules fare on a table. Intervals are at 95%, and classes are numbered as they were given.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The rules, by ascending k.
    pub rules: Vec<RuleScore>,
    /// The index of the first rule that does best by the criterion.
    pub best: usize,
    /// The error of choosing k in this way. No row is scored by a k that its label helped to choose.
    pub corrected_error: Bounded,
    /// The same for the loss under the criterion.
    pub corrected_loss: Bounded,
    /// The least loss of always deciding one class, and that class.
    pub constant: (f64, usize),
    /// The best rule's count of rows for each true label (outer) and each decided label (inner).
    pub confusion: Vec<Vec<f64>>,
    /// What each rule decided, for [`gain_over`](Self::gain_over).
    decisions: Decisions,
}

impl Evaluation {
    /// The classes of which the best rule finds not one row.
    pub fn never_found(&self) -> impl Iterator<Item = usize> {
        (0..self.confusion.len())
            .filter(|&class| self.confusion[class][class] == 0.0 && self.rows_of(class) > 0.0)
    }

    /// Whether the best rule clearly beats always deciding one class.
    pub fn is_useful(&self) -> bool {
        self.corrected_loss.high < self.constant.0
    }

    /// Whether the best rule owes its low error to imbalance: it hardly beats the majority, or it
    /// never finds a class. The balanced error then chooses better.
    pub fn hides_behind_the_majority(&self) -> bool {
        let sizes = || (0..self.confusion.len()).map(|class| self.rows_of(class));
        let ratio = sizes().fold(0.0, f64::max) / sizes().fold(f64::INFINITY, f64::min);
        let misses_a_class =
            self.never_found().any(|class| self.rows_of(class).round() >= FEWEST_ROWS_MISSED);
        let gains_little = self.corrected_loss.value > NEGLIGIBLE * self.constant.0;
        (ratio >= IMBALANCE && (misses_a_class || gains_little))
            || (ratio >= STRONG_IMBALANCE && !self.is_useful())
    }

    /// How much less a rule errs here than under `rival`, which must hold out the same rows.
    pub fn gain_over(&self, rival: &Self, rule: usize) -> Estimate {
        let pairs = rival.decisions.errors(rule).into_iter().zip(self.decisions.errors(rule));
        paired(
            &pairs.map(|(theirs, ours)| theirs - ours).collect::<Vec<_>>(),
            self.decisions.groups.as_deref(),
        )
    }

    fn rows_of(&self, class: usize) -> f64 {
        self.confusion[class].iter().sum()
    }
}

/// Classifies each held-out row by the others, for every k at once.
///
/// For k = 1 the result is the average over the ways to break ties in distance. For larger k they
/// are broken by a seeded draw.
pub fn evaluate(
    data: &Dataset,
    held_out: &HeldOut,
    rules: &Rules,
    criterion: &Criterion,
    observer: &dyn Observer,
) -> Result<Evaluation, DataError> {
    let jury = Jury::new(data, rules, criterion, data.fewest_others())?;
    let (mut scores, steps) =
        (Scores::new(data, &jury), Steps::new(observer, "classifying each row", held_out.rows()));
    let sizes = (jury.depth(), Scores::size(&jury));
    held_out.rank(
        data,
        sizes,
        &steps,
        |_, ranking| jury.ballot(ranking),
        |row, ballot| scores.add(row, &ballot),
    )?;
    Ok(scores.finish(criterion))
}

/// What the rules decided about the held-out rows, kept compactly and in the rows' order.
#[derive(Clone, Debug, PartialEq)]
struct Decisions {
    truths: Vec<u16>,
    groups: Option<Vec<usize>>,
    /// Each rule's decision for each row.
    decided: Vec<Vec<u16>>,
    /// The first rule's error for each row, which is a fraction under ties.
    first_errors: Vec<f64>,
}

impl Decisions {
    fn errors(&self, rule: usize) -> Vec<f64> {
        if rule == 0 {
            return self.first_errors.clone();
        }
        self.decided[rule].iter().zip(&self.truths).map(|(a, b)| f64::from(a != b)).collect()
    }
}

/// Gathers the ballots of the held-out rows.
pub(super) struct Scores<'a> {
    data: &'a Dataset,
    jury: &'a Jury<'a>,
    rows: Vec<usize>,
    decided: Vec<Vec<u16>>,
    /// The first rule's error and loss for each row, and its confusion. Ties make them fractions.
    firsts: Vec<(f64, f64)>,
    first_confusion: Vec<Vec<f64>>,
    aucs: Vec<Auc>,
    /// Each rule's loss on the other rows, with each fold left out of the table.
    outside: Vec<[f64; FOLDS]>,
    /// The loss of each decision, for each truth.
    losses: Vec<Vec<f64>>,
}

impl<'a> Scores<'a> {
    pub fn new(data: &'a Dataset, jury: &'a Jury) -> Self {
        let (rules, classes) = (jury.ks.len(), data.classes());
        let losses =
            |truth| (0..classes).map(|decided| jury.losses.of_deciding(decided)[truth]).collect();
        Self {
            data,
            jury,
            rows: Vec::new(),
            decided: vec![Vec::new(); rules],
            firsts: Vec::new(),
            first_confusion: vec![vec![0.0; classes]; classes],
            aucs: vec![Auc::new(classes); rules],
            outside: vec![[0.0; FOLDS]; rules],
            losses: (0..classes).map(losses).collect(),
        }
    }

    /// Roughly how many numbers a ballot holds.
    pub fn size(jury: &Jury) -> usize {
        jury.ks.iter().map(|&k| 4 + k.min(jury.losses.classes())).sum()
    }

    pub fn add(&mut self, member: Member, ballot: &Ballot) {
        let (row, truth) = (member.row as usize, member.class as usize);
        let losses = &self.losses[truth];
        self.rows.push(row);
        self.firsts.push((
            ballot.error(0, truth),
            ballot.chances(0).map(|(class, chance)| chance * losses[class]).sum(),
        ));
        ballot.chances(0).for_each(|(class, chance)| self.first_confusion[truth][class] += chance);
        for &(rule, class, share) in &ballot.shares {
            self.aucs[usize::from(rule)].add(class.into(), share, truth);
        }
        // Without its nearest row's fold, a small k could be left with no voter.
        let mut counts = [1.0; FOLDS];
        (
            counts[self.jury.folds.of(row)],
            counts[self.jury.folds.of(ballot.nearest.row as usize)],
        ) = (0.0, 0.0);
        for ((winners, decided), outside) in
            ballot.winners.iter().zip(&mut self.decided).zip(&mut self.outside)
        {
            decided.push(winners[FOLDS]);
            (0..FOLDS).for_each(|fold| {
                outside[fold] += counts[fold] * losses[usize::from(winners[fold])]
            });
        }
    }

    pub fn finish(mut self, criterion: &Criterion) -> Evaluation {
        let (data, jury, rows) = (self.data, self.jury, self.rows.len() as f64);
        let (decisions, first_losses) = self.in_order();
        let (groups, truths) = (decisions.groups.as_deref(), || {
            decisions.truths.iter().map(|&truth| usize::from(truth))
        });
        let mut sizes = vec![0; data.classes()];
        truths().for_each(|truth| sizes[truth] += 1);
        let aucs: Vec<f64> =
            std::mem::take(&mut self.aucs).into_iter().map(|auc| auc.finish(&sizes)).collect();
        let losses = |rule: usize| match rule {
            0 => first_losses.clone(),
            _ => truths()
                .zip(&decisions.decided[rule])
                .map(|(truth, &class)| self.losses[truth][usize::from(class)])
                .collect(),
        };
        let total = |values: &[f64]| values.iter().sum::<f64>();
        let best = least((0..jury.ks.len()).map(|rule| {
            if *criterion == Criterion::Auc { -aucs[rule] } else { total(&losses(rule)) }
        }));

        let (best_losses, present) =
            (losses(best), sizes.iter().filter(|size| **size > 0).count() as f64);
        let score = |rule: usize| {
            let (errors, losses) = (decisions.errors(rule), losses(rule));
            let gaps: Vec<f64> =
                losses.iter().zip(&best_losses).map(|(ours, least)| ours - least).collect();
            let mut missed = vec![0.0; sizes.len()];
            truths().zip(&errors).for_each(|(truth, error)| missed[truth] += error);
            RuleScore {
                k: jury.ks[rule],
                error: Bounded::of_rows(&errors, groups, Z_95),
                balanced_error: missed
                    .iter()
                    .zip(&sizes)
                    .map(|(missed, &size)| missed / size.max(1) as f64)
                    .sum::<f64>()
                    / present,
                auc: aucs[rule],
                loss: total(&losses) / rows,
                gap: paired(&gaps, groups),
            }
        };

        // Each fold is scored by the k that suits the other rows, unless that flatters even the best.
        let chosen: Vec<usize> =
            (0..FOLDS).map(|fold| least(self.outside.iter().map(|losses| losses[fold]))).collect();
        let corrected = |of_rule: &dyn Fn(usize) -> Vec<f64>| {
            let (plain, mut nested) = (of_rule(best), vec![0.0; self.rows.len()]);
            for rule in (0..jury.ks.len()).filter(|rule| chosen.contains(rule)) {
                let scored = nested.iter_mut().zip(of_rule(rule)).zip(&self.rows);
                scored
                    .filter(|(_, row)| chosen[jury.folds.of(**row)] == rule)
                    .for_each(|((score, own), _)| *score = own);
            }
            if total(&nested) > total(&plain) { nested } else { plain }
        };
        let of_constant = |class| {
            sizes
                .iter()
                .zip(&self.losses)
                .map(|(&size, losses)| size as f64 * losses[class])
                .sum::<f64>()
                / rows
        };
        let constant = least((0..data.classes()).map(of_constant));
        Evaluation {
            rules: (0..jury.ks.len()).map(score).collect(),
            best,
            corrected_error: Bounded::of_rows(
                &corrected(&|rule| decisions.errors(rule)),
                groups,
                Z_95,
            ),
            corrected_loss: Bounded::of_losses(
                &corrected(&losses),
                jury.losses.largest(),
                groups,
                Z_95,
            ),
            constant: (of_constant(constant), data.given_label(constant)),
            confusion: self.confusion(best, &decisions),
            decisions,
        }
    }

    /// Puts the rows in order, and gives the decisions and the first rule's losses.
    fn in_order(&mut self) -> (Decisions, Vec<f64>) {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        order.sort_unstable_by_key(|&at| self.rows[at]);
        self.rows.sort_unstable();
        let (first_errors, first_losses) = order.iter().map(|&at| self.firsts[at]).unzip();
        let decisions = Decisions {
            truths: self.rows.iter().map(|&row| self.data.labels()[row] as u16).collect(),
            groups: self.data.groups().map(|groups| knn::rows::gather(1, groups, &self.rows)),
            decided: self
                .decided
                .drain(..)
                .map(|decided| order.iter().map(|&at| decided[at]).collect())
                .collect(),
            first_errors,
        };
        (decisions, first_losses)
    }

    fn confusion(&self, rule: usize, decisions: &Decisions) -> Vec<Vec<f64>> {
        let data = self.data;
        let mut counts = vec![vec![0.0; data.classes()]; data.classes()];
        let mut add = |truth, decided, count: f64| {
            counts[data.given_label(truth)][data.given_label(decided)] += count;
        };
        if rule == 0 {
            for (truth, row) in self.first_confusion.iter().enumerate() {
                row.iter().enumerate().for_each(|(decided, &count)| add(truth, decided, count));
            }
        } else {
            for (&truth, &decided) in decisions.truths.iter().zip(&decisions.decided[rule]) {
                add(truth.into(), decided.into(), 1.0);
            }
        }
        counts
    }
}

/// The index of the first of the least values.
fn least(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

#[cfg(test)]
mod tests;
