//! A [`Scaling`], with the figures that it takes from a table.

use super::{Learning, Scaling, Viewpoint};
use crate::columns::Columns;
use crate::{DataError, Dataset, Geometry};
use knn::Rows;
use serde::{Deserialize, Serialize};

/// Ranks are taken among this many rows, and kept at about this many values of each column.
const RANKED_ROWS: usize = 4096;
const KNOTS: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scaler {
    Columns { centres: Vec<f64>, spreads: Vec<f64> },
    Ranks(Vec<Ranks>),
    Cosine,
}

/// A column's standardised rank at some ascending values. Between them it is interpolated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ranks {
    values: Vec<f64>,
    ranks: Vec<f32>,
}

impl Scaler {
    pub fn new(viewpoint: Viewpoint, data: &Dataset) -> Result<Self, DataError> {
        let n = data.dimension();
        Ok(match (viewpoint.scaling, viewpoint.metric) {
            (Scaling::Cosine, _) => Self::Cosine,
            (Scaling::Ranks, _) => {
                let sample = data.as_rows().first(RANKED_ROWS).to_vec();
                let ranks = |j: usize| Ranks::new(sample[j..].iter().step_by(n).copied().collect());
                Self::Ranks((0..n).map(ranks).collect())
            }
            (Scaling::Standard, _) => {
                let Columns { centres, spreads, .. } = Columns::of(data);
                Self::Columns { centres, spreads }
            }
            (Scaling::None, Learning::Plain) => {
                let spreads = Geometry::unscaled(data, 2.0)?.spreads().to_vec();
                Self::Columns { centres: vec![0.0; n], spreads }
            }
            (Scaling::None, _) => {
                // One unit for all changes no comparison, and is the size that the learner expects.
                let Columns { centres, spreads, .. } = Columns::of(data);
                Self::Columns { centres, spreads: vec![spreads.into_iter().fold(0.0, f64::max); n] }
            }
        })
    }

    /// Whether it can scale rows of this width.
    pub fn fits(&self, width: usize) -> bool {
        match self {
            Self::Columns { centres, spreads } => {
                [centres.len(), spreads.len()] == [width; 2] && spreads.iter().all(|x| *x > 0.0)
            }
            Self::Ranks(columns) => columns.len() == width && columns.iter().all(Ranks::is_sound),
            Self::Cosine => true,
        }
    }

    /// Scaled rows, whose coordinates are near 1 in size unless they keep their units.
    pub fn apply(&self, rows: &Rows) -> Rows {
        let n = rows.width();
        match self {
            Self::Columns { centres, spreads } => rows.scaled(centres, spreads),
            Self::Cosine => {
                rows.unit_length().scaled(&vec![0.0; n], &vec![(n as f64).sqrt().recip(); n])
            }
            Self::Ranks(columns) => {
                let mut ranks = Vec::with_capacity(rows.len() * n);
                rows.for_each(|_, point| {
                    ranks.extend(columns.iter().zip(point).map(|(c, x)| c.at(*x)))
                });
                Rows::single(n, ranks)
            }
        }
    }
}

impl Ranks {
    fn new(mut column: Vec<f64>) -> Self {
        column.sort_unstable_by(f64::total_cmp);
        let (count, mut below) = (column.len() as f64, 0);
        let (mut values, mut ranks, mut variance) = (Vec::new(), Vec::new(), 0.0);
        for equals in column.chunk_by(|a, b| a == b) {
            // Equal values share their middle rank, so the ranks' mean is a half.
            let rank = (below as f64 + equals.len() as f64 / 2.0) / count - 0.5;
            variance += rank * rank * equals.len() as f64 / count;
            let step = |rows: usize| rows * KNOTS / column.len();
            if below == 0 || step(below + equals.len()) > step(below) {
                values.push(equals[0]);
                ranks.push(rank);
            }
            below += equals.len();
        }
        let spread = if variance > 0.0 { variance.sqrt() } else { 1.0 };
        Self { values, ranks: ranks.into_iter().map(|rank| (rank / spread) as f32).collect() }
    }

    fn is_sound(&self) -> bool {
        let is_moderate = self.values.iter().all(|x| x.abs() <= crate::MAX_MAGNITUDE)
            && self.ranks.iter().all(|rank| rank.abs() <= RANKED_ROWS as f32);
        let is_paired = !self.values.is_empty() && self.values.len() == self.ranks.len();
        is_moderate && is_paired && self.values.is_sorted()
    }

    #[inline]
    fn at(&self, x: f64) -> f32 {
        match self.values.partition_point(|value| *value <= x) {
            0 => self.ranks[0],
            above if above == self.values.len() => self.ranks[above - 1],
            above => {
                let (low, high) = (self.values[above - 1], self.values[above]);
                let rise = self.ranks[above] - self.ranks[above - 1];
                self.ranks[above - 1] + rise * ((x - low) / (high - low)) as f32
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_standardised_shared_and_interpolated() {
        // The middle ranks are −3/8, 0, 0 and 3/8.
        let ranks = Ranks::new(vec![1000.0, 2.0, 1.0, 2.0]);
        let expected = [-1.0, -1.0, 0.0, 0.5, 1.0].map(|x| x * 2f32.sqrt());
        assert_eq!([-5.0, 1.0, 2.0, 501.0, 1e9].map(|x| ranks.at(x)), expected);
        assert_eq!(Ranks::new(vec![7.0; 3]).at(8.0), 0.0);
    }
}
