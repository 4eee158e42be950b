//! Trying each candidate on rows that its metric was not learned from.

use super::Viewpoint;
use super::blend::Case;
use super::settings::Candidates;
use super::view::images;
use super::vote::Voters;
use crate::ranking::{Member, Ranker, Ranking, Wanted};
use crate::{DataError, Dataset, Folds, Steps};
use common::Observer;
use knn::Rows;
use rayon::prelude::*;

/// The metric is learned again without each of this many folds. A held-out row still has the others
/// of its fold as neighbours, so few folds cost little accuracy.
const FOLDS: usize = 3;
/// Folds are taken until this many rows have been held out, which gives an error to about a point.
const ENOUGH_ROWS: usize = 6000;
/// With fewer rows than this, nothing can be chosen or estimated.
const FEWEST_ROWS: usize = 2 * FOLDS;

/// The rows that one fold holds out, and those that are left.
pub(super) struct Fold {
    held: Vec<usize>,
    rest: Vec<usize>,
}

pub(super) fn folds(data: &Dataset) -> Vec<Fold> {
    let folds = Folds::new(data, FOLDS);
    let count = match data.groups() {
        _ if data.rows() < FEWEST_ROWS => 0,
        // However many rows a fold has, it may have few groups.
        Some(_) => folds.count(),
        None => ENOUGH_ROWS.div_ceil(data.rows() / FOLDS).min(FOLDS),
    };
    let fold = |fold: usize| {
        let (mut held, rest) = folds.split(fold);
        held.truncate(ENOUGH_ROWS / count);
        Fold { held, rest }
    };
    (0..count).map(fold).collect()
}

/// What every candidate makes of each held-out row. `scaled` has the table's rows for each viewpoint.
pub(super) fn cases(
    (data, scaled): (&Dataset, &[Rows]),
    candidates: &Candidates,
    folds: &[Fold],
    steps: &Steps,
) -> Result<Vec<Case>, DataError> {
    let of_fold = |fold: &Fold| {
        let shares = |(viewpoint, scaled)| {
            let shares = fold.shares((data, scaled), viewpoint, candidates, steps.observer)?;
            steps.advance()?;
            Ok(shares)
        };
        let by_viewpoint = candidates.viewpoints.par_iter().zip(scaled).map(shares);
        let by_viewpoint = by_viewpoint.collect::<Result<Vec<_>, DataError>>()?;
        let case = |(place, &row): (usize, &usize)| Case {
            group: data.group_of(row),
            truth: data.given_label(data.labels()[row]),
            shares: by_viewpoint.iter().flat_map(|shares| &shares[place]).copied().collect(),
        };
        Ok(fold.held.iter().enumerate().map(case).collect())
    };
    let cases = folds.par_iter().map(of_fold).collect::<Result<Vec<Vec<_>>, DataError>>()?;
    Ok(cases.into_iter().flatten().collect())
}

impl Fold {
    /// For each held-out row, each label's share of each vote from one viewpoint.
    fn shares(
        &self,
        (data, scaled): (&Dataset, &Rows),
        viewpoint: &Viewpoint,
        candidates: &Candidates,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<f32>>, DataError> {
        let stretch = viewpoint.learn(&data.subset(self.rest.clone()), &scaled.select(&self.rest));
        // The held-out rows go first, where they are searched fastest.
        let is_held = |row: &usize| self.held.binary_search(row).is_ok();
        let others = (0..data.rows()).filter(|row| !is_held(row));
        let order = Vec::from_iter(self.held.iter().copied().chain(others));
        let (data, rows) =
            (data.subset(order.clone()), images(&scaled.select(&order), stretch.as_ref()));

        let (space, classes) = (viewpoint.space(rows.width())?, data.classes());
        let shares = |_, ranking: &Ranking| {
            let (query, neighbours) = (ranking.near.query, &ranking.neighbours());
            let voters = Voters { query, neighbours, rows: &rows, p: viewpoint.p };
            let mut shares = vec![0.0; candidates.votes.len() * classes];
            for (shares, &(vote, k)) in shares.chunks_exact_mut(classes).zip(&candidates.votes) {
                for (member, weight) in ranking.members.iter().zip(vote.weights(&voters, k)) {
                    shares[data.given_label(member.class as usize)] += weight as f32;
                }
            }
            observer.proceed().map(|()| shares)
        };
        let depth = candidates.votes.iter().map(|(_, k)| *k).max().unwrap_or(1);
        let wanted = Wanted { rows: &Vec::from_iter(0..self.held.len()), depth, size: 0 };
        let mut all = vec![Vec::new(); self.held.len()];
        let ranker = Ranker::of_rows(&rows, (data.labels(), classes), data.groups(), &space);
        ranker.hold_out(wanted, shares, |row: Member, shares| all[row.row as usize] = shares)?;
        Ok(all)
    }
}
