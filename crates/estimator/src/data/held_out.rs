//! Cross-validation of a geometry that is itself learned from the rows.

use super::evaluate::{Ballot, least};
use super::ranking::Ranker;
use super::rate::DEPENDENCE;
use super::{Bounded, DataError, Dataset, Geometry, Z_95, choices};
use crate::Estimate;
use rayon::prelude::*;

/// A fold is one row in this many.
const FOLDS: usize = 5;
/// Folds are taken until this many rows have been held out.
const ENOUGH_ROWS: usize = 8000;

/// The errors of rules on rows that took no part in making their geometry.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The values of k, ascending.
    pub ks: Vec<usize>,
    /// The number of folds that were held out, each a fifth of the table or less.
    pub folds: usize,
    /// Each rule's error on each held-out row, fold after fold.
    errors: Vec<Vec<f64>>,
}

impl HeldOut {
    /// Holds out each fold in turn, and classifies it in the geometry that `learn` makes of the rest.
    pub fn new(
        data: &Dataset,
        ks: &[usize],
        learn: impl Fn(&Dataset) -> Result<Geometry, DataError> + Sync,
    ) -> Result<Self, DataError> {
        let rows = data.rows();
        if rows < FOLDS {
            return Err(DataError::TooFewRows { rows, needed: FOLDS });
        }
        let size = rows.div_ceil(FOLDS);
        let ks = choices("k", ks, rows - size)?;
        let folds = ENOUGH_ROWS.div_ceil(size).min(FOLDS);
        let score = |fold: usize| {
            let start = fold * rows / FOLDS;
            let held = start..((fold + 1) * rows / FOLDS).min(start + ENOUGH_ROWS);
            let (test, rest) =
                (data.subset(held.clone()), data.subset((0..held.start).chain(held.end..rows)));
            let geometry = learn(&rest)?;
            geometry.check_fits(data)?;
            let errors = |row: usize, ranking: &_| {
                let truth = test.labels()[row];
                let ballot = Ballot::new(ranking, &ks, data.classes(), truth);
                (0..ks.len()).map(|rule| ballot.error(rule, truth)).collect::<Vec<f64>>()
            };
            let points = geometry.apply(test.points());
            Ok(Ranker::new(&rest, &geometry).rank_points(
                &points,
                ks[ks.len() - 1],
                |row| Some(((start + row) as f64 / rows as f64).to_bits()),
                errors,
            ))
        };
        let scored: Vec<_> =
            (0..folds).into_par_iter().map(score).collect::<Result<_, DataError>>()?;
        let of_rule = |rule: usize| scored.iter().flatten().map(|errors| errors[rule]).collect();
        Ok(Self { errors: (0..ks.len()).map(of_rule).collect(), ks, folds })
    }

    /// The number of rows that were held out.
    pub fn rows(&self) -> usize {
        self.errors[0].len()
    }

    /// The error of the rule with this index, with a 95% interval.
    pub fn error(&self, rule: usize) -> Bounded {
        self.rate(self.errors[rule].iter().sum())
    }

    /// How much less a rule errs here than under `rival`, which must hold out the same rows.
    pub fn gain_over(&self, rival: &Self, rule: usize) -> Estimate {
        let pairs = rival.errors[rule].iter().zip(&self.errors[rule]);
        let gain =
            Estimate::of_mean(&pairs.map(|(theirs, ours)| theirs - ours).collect::<Vec<_>>());
        Estimate { std_error: gain.std_error * DEPENDENCE.sqrt(), ..gain }
    }

    /// The error when each fifth of the held-out rows is scored by the k that suits the others.
    pub fn corrected_error(&self) -> Bounded {
        let part = |part: usize| {
            let rows = part * self.rows() / FOLDS..(part + 1) * self.rows() / FOLDS;
            let inside = |errors: &Vec<f64>| errors[rows.clone()].iter().sum::<f64>();
            let outside = |errors: &Vec<f64>| errors.iter().sum::<f64>() - inside(errors);
            inside(&self.errors[least(self.errors.iter().map(outside))])
        };
        self.rate((0..FOLDS).map(part).sum())
    }

    fn rate(&self, errors: f64) -> Bounded {
        Bounded::of_deleted(errors / self.rows() as f64, self.rows(), Z_95)
    }
}
