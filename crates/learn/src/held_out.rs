//! Which rows are classified by the others, and in which geometry.

use super::ranking::{Member, Ranker, Ranking, Wanted};
use super::{DataError, Dataset, Folds, Geometry, Steps};
use common::Observer;
use rayon::prelude::*;

/// A geometry is learned again without each of this many folds.
const FOLDS: usize = 5;
/// Folds are taken until this many rows have been held out, which fixes an error to about a point.
const ENOUGH_ROWS: usize = 8000;

/// Rows to be classified, each by all the rows outside its group.
///
/// A geometry that is learned from labels would flatter the rows that it was learned from. So each
/// fold is then measured in a geometry that was learned without it.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// Each geometry, and the ascending rows that are classified in it.
    pub(super) parts: Vec<(Geometry, Vec<usize>)>,
}

impl HeldOut {
    /// Every row, in a geometry that knows nothing of the labels.
    pub fn each(data: &Dataset, geometry: Geometry) -> Self {
        Self { parts: vec![(geometry, (0..data.rows()).collect())] }
    }

    /// Each fold, in the geometry that `learn` makes of the other rows.
    pub fn relearned(
        data: &Dataset,
        observer: &dyn Observer,
        learn: impl Fn(&Dataset, &dyn Observer) -> Result<Geometry, DataError> + Sync,
    ) -> Result<Self, DataError> {
        let folds =
            Folds::new(data, FOLDS).at_least(if data.groups().is_some() { 2 } else { FOLDS })?;
        // However many rows a fold has, it may have few groups.
        let enough = if data.groups().is_some() {
            FOLDS
        } else {
            ENOUGH_ROWS.div_ceil(data.rows().div_ceil(FOLDS))
        };
        let count = folds.count().min(enough);
        let steps = Steps::new(observer, "learning the metric for each fold", count);
        let part = |fold: usize| {
            let (mut held, rest) = folds.split(fold);
            held.truncate(ENOUGH_ROWS);
            let geometry = learn(&data.subset(rest), &Quiet(observer))?;
            steps.advance()?;
            Ok((geometry, held))
        };
        Ok(Self { parts: (0..count).into_par_iter().map(part).collect::<Result<_, DataError>>()? })
    }

    /// Only the rows that `other` holds out, so that the two can be compared row by row.
    pub fn on_the_rows_of(mut self, other: &Self) -> Self {
        let mut theirs: Vec<usize> =
            other.parts.iter().flat_map(|(_, rows)| rows).copied().collect();
        theirs.sort_unstable();
        self.parts
            .iter_mut()
            .for_each(|(_, rows)| rows.retain(|row| theirs.binary_search(row).is_ok()));
        self
    }

    /// The number of rows that are held out.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(|(_, rows)| rows.len()).sum()
    }

    /// Only the rows before this one, which are a random sample.
    pub(super) fn before(&self, end: usize) -> Self {
        let part = |(geometry, rows): &(Geometry, Vec<usize>)| {
            (geometry.clone(), rows[..rows.partition_point(|&row| row < end)].into())
        };
        Self { parts: self.parts.iter().map(part).collect() }
    }

    /// Ranks the `depth` nearest rows for each held-out one. A result holds about `size` numbers.
    ///
    /// `visit` runs on any thread. Its results go to `collect` in a fixed order.
    pub(super) fn rank<T: Send>(
        &self,
        data: &Dataset,
        (depth, size): (usize, usize),
        steps: &Steps,
        visit: impl Fn(Member, &Ranking) -> T + Sync,
        mut collect: impl FnMut(Member, T),
    ) -> Result<(), DataError> {
        for (geometry, rows) in self.parts.iter().filter(|(_, rows)| !rows.is_empty()) {
            geometry.check_fits(data)?;
            let visit = |row, ranking: &Ranking| steps.advance().map(|()| visit(row, ranking));
            Ranker::new(data, geometry).hold_out(
                Wanted { rows, depth, size },
                visit,
                &mut collect,
            )?;
        }
        Ok(())
    }
}

/// Passes on only the wish to stop, for work that runs beside other work.
struct Quiet<'a>(&'a dyn Observer);

impl Observer for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
