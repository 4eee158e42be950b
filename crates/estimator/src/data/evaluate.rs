//! The deleted estimate of every rule, and the choice among them.

use super::dataset::check_points;
use super::ranking::{Member, Ranker, Ranking, Shell, Wanted};
use super::rate::DEPENDENCE;
use super::votes::{Decision, FOLDS, decisions, fold_of};
use super::{Bounded, DataError, Dataset, Geometry, Progress, Z_95, choices};
use crate::Estimate;

/// How one rule fares.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleScore {
    /// The number of neighbours.
    pub k: usize,
    /// The deleted estimate, with a 95% interval.
    pub error: Bounded,
    /// Its error less the best rule's, with the standard error of that paired difference.
    pub gap: Estimate,
}

/// How the rules fare on a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The rules, by ascending k.
    pub rules: Vec<RuleScore>,
    /// The index of the first rule with the least error.
    pub best: usize,
    /// The error of choosing k in this way, with a 95% interval. No row is scored by a k that its
    /// label helped to choose.
    pub corrected_error: Bounded,
    /// The best rule's count of rows for each true label (outer) and each decided label (inner).
    pub confusion: Vec<Vec<f64>>,
}

/// Odd values of k, roughly evenly spaced in their logarithm, up to twice the root of the rows.
pub fn default_ks(rows: usize) -> Vec<usize> {
    let ladder = [1, 3, 5, 7, 9, 11, 15, 21, 31, 41, 51, 71, 101];
    ladder.into_iter().filter(|&k| k < rows && k * k <= 4 * rows).collect()
}

/// Classifies each row by the others, for every k at once.
///
/// For k = 1 the result is the exact average over the ways to break ties in distance. For larger k
/// they are broken by a seeded draw.
pub fn evaluate(
    data: &Dataset,
    geometry: &Geometry,
    ks: &[usize],
    progress: &dyn Progress,
) -> Result<Evaluation, DataError> {
    geometry.check_fits(data)?;
    let ks = choices("k", ks, data.rows() - 1)?;
    let mut scores = Scores::new(&ks, data.classes());
    progress.expect(data.rows());
    Ranker::new(data, geometry).hold_out(
        Wanted { rows: data.rows(), depth: ks[ks.len() - 1], size: ks.len() },
        progress,
        |member, ranking| Ballot::new(ranking, &ks, data.classes(), member.class as usize),
        |member, ballot| scores.add(member, ballot),
    );
    Ok(scores.finish(data))
}

/// What the rules say about one point.
pub(super) struct Ballot {
    decisions: Vec<Decision>,
    nearest: Member,
    /// The equally near rows, where the first rule is 1-NN and there are several.
    tie: Option<Shell>,
}

impl Ballot {
    pub fn new(ranking: &Ranking, ks: &[usize], classes: usize, truth: usize) -> Self {
        Self {
            decisions: decisions(&ranking.members, ks, classes, truth),
            nearest: ranking.members[0],
            tie: ranking.nearest_shell().filter(|_| ks[0] == 1).cloned(),
        }
    }

    /// The chance that the rule with this index misses `truth`.
    pub fn error(&self, rule: usize, truth: usize) -> f64 {
        match &self.tie {
            Some(shell) if rule == 0 => shell.chance_against(truth),
            _ => f64::from(usize::from(self.decisions[rule].class) != truth),
        }
    }
}

/// The ballots of the held-out rows, kept compactly.
pub(super) struct Scores<'a> {
    ks: &'a [usize],
    truths: Vec<u16>,
    /// Each rule's decision for each row.
    decided: Vec<Vec<u16>>,
    /// The first rule's error for each row, which is a fraction under ties.
    first_errors: Vec<f64>,
    first_confusion: Vec<Vec<f64>>,
    /// Each rule's errors within each fold.
    inside: Vec<[f64; FOLDS]>,
    /// Each rule's errors on the other rows, with each fold left out of the table.
    outside: Vec<[u32; FOLDS]>,
}

impl<'a> Scores<'a> {
    pub fn new(ks: &'a [usize], classes: usize) -> Self {
        Self {
            ks,
            truths: Vec::new(),
            decided: vec![Vec::new(); ks.len()],
            first_errors: Vec::new(),
            first_confusion: vec![vec![0.0; classes]; classes],
            inside: vec![[0.0; FOLDS]; ks.len()],
            outside: vec![[0; FOLDS]; ks.len()],
        }
    }

    pub fn add(&mut self, member: Member, ballot: Ballot) {
        let truth = member.class as usize;
        self.truths.push(truth as u16);
        self.first_errors.push(ballot.error(0, truth));
        let sure = [(ballot.decisions[0].class.into(), 1.0)];
        for &(class, share) in ballot.tie.as_ref().map_or(&sure[..], |shell| &shell.shares) {
            self.first_confusion[truth][class] += share;
        }
        // Without its nearest row's fold, a small k could be left with no voter.
        let counts = !(1 << fold_of(member) | 1 << fold_of(ballot.nearest));
        lanes::vectorised!(for (rule, decision) in ballot.decisions.iter().enumerate() {
            self.decided[rule].push(decision.class);
            self.inside[rule][fold_of(member)] += ballot.error(rule, truth);
            for (fold, errors) in self.outside[rule].iter_mut().enumerate() {
                *errors += u32::from((decision.errs_without_fold & counts) >> fold & 1);
            }
        });
    }

    pub fn finish(self, data: &Dataset) -> Evaluation {
        let (rows, rules) = (self.truths.len(), 0..self.ks.len());
        let total = |rule: usize| self.inside[rule].iter().sum::<f64>();
        let best = least(rules.clone().map(total));
        let best_errors = self.errors(best);
        let score = |rule: usize| {
            let mut gaps = self.errors(rule);
            gaps.iter_mut().zip(&best_errors).for_each(|(gap, error)| *gap -= error);
            let gap = Estimate::of_mean(&gaps);
            RuleScore {
                k: self.ks[rule],
                error: Bounded::of_deleted(total(rule) / rows as f64, rows, Z_95),
                gap: Estimate { std_error: gap.std_error * DEPENDENCE.sqrt(), ..gap },
            }
        };
        let chosen = |fold: usize| least(self.outside.iter().map(|errors| errors[fold].into()));
        let nested: f64 = (0..FOLDS).map(|fold| self.inside[chosen(fold)][fold]).sum();
        Evaluation {
            rules: rules.map(score).collect(),
            best,
            corrected_error: Bounded::of_deleted(nested.max(total(best)) / rows as f64, rows, Z_95),
            confusion: self.confusion(best, data),
        }
    }

    fn errors(&self, rule: usize) -> Vec<f64> {
        if rule == 0 {
            return self.first_errors.clone();
        }
        self.decided[rule].iter().zip(&self.truths).map(|(a, b)| f64::from(a != b)).collect()
    }

    fn confusion(&self, rule: usize, data: &Dataset) -> Vec<Vec<f64>> {
        let mut counts = vec![vec![0.0; data.classes()]; data.classes()];
        let mut add = |truth, decided, count: f64| {
            counts[data.given_label(truth)][data.given_label(decided)] += count;
        };
        if rule == 0 {
            for (truth, row) in self.first_confusion.iter().enumerate() {
                row.iter().enumerate().for_each(|(decided, &count)| add(truth, decided, count));
            }
        } else {
            for (&truth, &decided) in self.truths.iter().zip(&self.decided[rule]) {
                add(truth.into(), decided.into(), 1.0);
            }
        }
        counts
    }
}

/// The index of the first of the least values.
pub(super) fn least(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

/// What the rules say about new points.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// For each rule, by ascending k, the label decided for each point.
    pub labels: Vec<Vec<u16>>,
    /// Each rule's error with a 95% interval, if the true labels were given.
    pub errors: Option<Vec<Bounded>>,
}

/// Classifies new points by the table. `truths` are their labels, numbered as the table's were.
pub fn predict(
    data: &Dataset,
    geometry: &Geometry,
    ks: &[usize],
    (points, truths): (&[f64], Option<&[usize]>),
    progress: &dyn Progress,
) -> Result<Predictions, DataError> {
    geometry.check_fits(data)?;
    check_points(data.dimension(), points)?;
    let (ks, count) = (choices("k", ks, data.rows())?, points.len() / data.dimension());
    if truths.is_some_and(|truths| truths.len() != count) {
        return Err(DataError::Shape);
    }
    progress.expect(count);
    let ranker = Ranker::new(data, geometry);
    let ballots = ranker.rank_points(
        &geometry.apply(points),
        ks[ks.len() - 1],
        |_| None,
        |_, ranking| {
            progress.advance(1);
            Ballot::new(ranking, &ks, data.classes(), 0)
        },
    );
    let labels = |rule: usize| {
        let label = |ballot: &Ballot| data.given_label(ballot.decisions[rule].class.into()) as u16;
        ballots.iter().map(label).collect()
    };
    let errors = truths.map(|truths| {
        let class_of = |&label| (0..data.classes()).find(|&class| data.given_label(class) == label);
        let truths: Vec<Option<usize>> = truths.iter().map(class_of).collect();
        let error = |rule: usize| {
            let each = ballots.iter().zip(&truths);
            let mut errors: Vec<f64> =
                each.map(|(ballot, truth)| truth.map_or(1.0, |t| ballot.error(rule, t))).collect();
            // Sorted, so that rounding does not depend on the order of the points.
            errors.sort_unstable_by(f64::total_cmp);
            Bounded::of_trials(errors.iter().sum::<f64>() / count as f64, count as f64, Z_95)
        };
        (0..ks.len()).map(error).collect()
    });
    Ok(Predictions { labels: (0..ks.len()).map(labels).collect(), errors })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::testing::{errs, grid, squared_distance};

    fn unscaled(data: &Dataset, ks: &[usize]) -> Evaluation {
        evaluate(data, &Geometry::unscaled(data, 2.0).unwrap(), ks, &()).unwrap()
    }

    #[test]
    fn without_ties_it_equals_brute_force() {
        let data = grid(60, 3, 1 << 20, 4, 1);
        let evaluation = unscaled(&data, &[1, 2, 3, 6, 59]);
        for rule in &evaluation.rules {
            let wrong = |&row: &usize| errs(&data, row, (0..60).filter(|&r| r != row), rule.k);
            assert_eq!(rule.error.value, (0..60).filter(wrong).count() as f64 / 60.0);
        }
        let right: f64 = (0..4).map(|class| evaluation.confusion[class][class]).sum();
        assert_eq!((60.0 - right) / 60.0, evaluation.rules[evaluation.best].error.value);
    }

    #[test]
    fn with_ties_one_neighbour_gives_the_average_over_tie_breaks() {
        for (dimension, side) in [(1, 1), (1, 70), (2, 3), (2, 12), (7, 2)] {
            let data = grid(100, dimension, side, 3, 2);
            let error = |row: usize| {
                let others = || (0..100).filter(move |&other| other != row);
                let distance = |other| squared_distance(&data, row, other);
                let least = others().map(distance).fold(f64::INFINITY, f64::min);
                let tied: Vec<usize> = others().filter(|&other| distance(other) == least).collect();
                let wrong =
                    tied.iter().filter(|&&other| data.labels()[other] != data.labels()[row]);
                wrong.count() as f64 / tied.len() as f64
            };
            let expected = (0..100).map(error).sum::<f64>() / 100.0;
            assert!((unscaled(&data, &[1]).rules[0].error.value - expected).abs() < 1e-14);
            if dimension == 1 {
                let rounded = Geometry::standardised(&data, 2.0).unwrap();
                let found = evaluate(&data, &rounded, &[1], &()).unwrap();
                assert!((found.rules[0].error.value - expected).abs() < 1e-14);
            }
        }
    }

    /// On noise every rule errs half the time. Each test is at 4.5 standard errors: 10⁻⁵.
    #[test]
    fn the_correction_removes_the_optimism_of_choosing() {
        let runs: Vec<Evaluation> = (0..300)
            .map(|seed| unscaled(&grid(100, 2, 1 << 20, 2, seed), &default_ks(100)))
            .collect();
        let mean = |value: fn(&Evaluation) -> f64| {
            Estimate::of_mean(&runs.iter().map(value).collect::<Vec<_>>()).sigmas_above(0.5)
        };
        assert!(mean(|run| run.rules[run.best].error.value) < -4.5);
        assert!(mean(|run| run.corrected_error.value).abs() < 4.5);
    }
}
