//! The one way in which rows are held out: each is classified by all the rows outside its group.
//!
//! A metric that is learned from labels would flatter the rows that it was learned from. So the rows
//! are then dealt into folds, and each fold is measured in a metric that was learned without it.

use crate::progress::Steps;
use crate::{Distance, Transform};
use common::{Observer, Result, ensure, parallel};
use dataset::ranking::{Ranker, Ranking};
use dataset::{Dataset, Stretch};
use knn::{Rule, Space};
use std::sync::Arc;

/// How a table is split for learning a metric. A held-out row still has the others of its fold as
/// neighbours, so few folds cost little accuracy.
#[derive(Clone, Copy, Debug)]
pub struct Folds {
    pub count: usize,
    /// About this many rows are held out in all, from as few folds as hold them.
    pub held_rows: usize,
    /// A metric is learned from at most this many of the others.
    pub learned_rows: usize,
}

impl Folds {
    /// These fix an error to about a point.
    pub const USUAL: Self = Self { count: 5, held_rows: 8000, learned_rows: usize::MAX };

    /// For each fold that is used, the rows to hold out and the rows to learn from. There must be a
    /// row for each fold, or groups.
    pub fn split(self, data: &Dataset) -> Vec<(Vec<usize>, Vec<usize>)> {
        let count = self.count.min(data.group_sizes().len());
        let used = match data.groups() {
            // However many rows a fold has, it may have few groups.
            Some(_) => count,
            None => self.held_rows.div_ceil(data.rows() / count).min(count),
        };
        let split = |fold: usize| {
            let (mut held, mut rest): (Vec<_>, Vec<_>) =
                (0..data.rows()).partition(|&row| data.fold_of(row, count) == fold);
            held.retain(|&row| row < self.held_rows / used * count);
            rest.truncate(self.learned_rows);
            (held, rest)
        };
        (0..used).map(split).collect()
    }
}

/// A table's rows, ready to be classified by the others.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The table, with its points scaled.
    pub(crate) data: Dataset,
    space: Space,
    /// Each fold's metric, and the ascending rows that are classified in it.
    folds: Vec<(Option<Stretch>, Vec<usize>)>,
}

impl HeldOut {
    /// Holds rows out honestly: a metric that has seen them is learned again for each fold.
    pub fn new(data: &Dataset, distance: &Distance, observer: &dyn Observer) -> Result<Self> {
        match distance.has_seen(data) {
            true => Self::relearned(data, &distance.afresh(), Folds::USUAL, observer),
            false => Self::each(data, &Transform::unlearned(distance, data)?),
        }
    }

    /// Every row under one transform, whatever that has seen.
    pub(crate) fn each(data: &Dataset, transform: &Transform) -> Result<Self> {
        let data = transform.map(data);
        let folds = vec![(None, (0..data.rows()).collect())];
        Ok(Self { space: transform.space(data.points())?, folds, data })
    }

    pub(crate) fn relearned(
        data: &Dataset,
        distance: &Distance,
        folds: Folds,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (rows, needed) = (data.rows(), folds.count);
        ensure!(
            rows >= needed || data.groups().is_some(),
            "the table has {rows} row(s), but this needs at least {needed}"
        );
        let splits = folds.split(data);
        let steps = Steps::new(observer, "learning the metric for each fold", splits.len());
        Self::by_folds(data, distance, &splits, &steps)
    }

    /// Learns the metric for each of these [splits](Folds::split), which is a step.
    pub(crate) fn by_folds(
        data: &Dataset,
        distance: &Distance,
        splits: &[(Vec<usize>, Vec<usize>)],
        steps: &Steps,
    ) -> Result<Self> {
        let transform = Transform::unlearned(distance, data)?;
        let scaled = Self::each(data, &transform)?;
        let fold = |(held, rest): &(Vec<usize>, Vec<usize>)| {
            let stretch = transform.learn(&|| scaled.data.subset(rest));
            steps.advance().map(|()| (stretch, held.clone()))
        };
        Ok(Self { folds: parallel::try_map(splits, fold)?, ..scaled })
    }

    /// The rows that are held out, ascending.
    pub fn rows(&self) -> Vec<usize> {
        let mut rows = Vec::from_iter(self.folds.iter().flat_map(|(_, rows)| rows).copied());
        rows.sort_unstable();
        rows
    }

    /// Holds out only the rows that are `wanted`. Those before any one are a random sample.
    pub(crate) fn only(mut self, wanted: &dyn Fn(&usize) -> bool) -> Self {
        self.folds.iter_mut().for_each(|(_, rows)| rows.retain(wanted));
        self
    }

    /// The same within a table of these rows alone.
    pub(crate) fn within(&self, rows: &[usize]) -> Self {
        let fold = |(stretch, held): &(Option<Stretch>, Vec<usize>)| {
            let places = (0..rows.len()).filter(|&at| held.binary_search(&rows[at]).is_ok());
            (stretch.clone(), places.collect())
        };
        let folds = self.folds.iter().map(fold).collect();
        Self { data: self.data.subset(rows), space: self.space.clone(), folds }
    }

    /// Ranks each held-out row's neighbours, which is a step: as many as the `rules` read, and at
    /// least `depth`.
    ///
    /// `visit` runs on any thread. Its results hold about `size` numbers each, and go to `collect`
    /// in a fixed order.
    pub(crate) fn rank<T: Send>(
        &self,
        rules: &[Arc<dyn Rule>],
        depth: usize,
        size: usize,
        steps: &Steps,
        visit: &(dyn Fn(usize, &Ranking) -> T + Sync),
        collect: &mut dyn FnMut(usize, T),
    ) -> Result<()> {
        let visit = |row, ranking: &Ranking| steps.advance().map(|()| visit(row, ranking));
        for (stretch, held) in self.folds.iter().filter(|(_, held)| !held.is_empty()) {
            let stretched = stretch
                .as_ref()
                .map(|stretch| self.data.clone().with_points(stretch.apply(self.data.points())));
            let data = stretched.as_ref().unwrap_or(&self.data);
            Ranker { data, space: &self.space, rules, depth }
                .hold_out(held, size, &visit, collect)?;
        }
        Ok(())
    }
}
