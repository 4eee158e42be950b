//! Estimates from a labelled table: the error of each rule, the learning curve, and the metric.
//!
//! A [`Dataset`] puts the rows in a canonical order, and a [`Geometry`] says how distance is
//! measured. [`HeldOut`] says which rows are classified by the others, and in which geometry. No
//! result depends on the order of the rows or on how the classes are numbered.
//!
//! ```
//! use common::Unobserved;
//! use learn::{Criterion, Dataset, Geometry, HeldOut, Rules, evaluate};
//!
//! let points = [0.0, 1.0, 3.0, 10.0, 11.0, 13.0];
//! let data = Dataset::new(1, &points, &[0, 0, 1, 1, 1, 1])?;
//! let held_out = HeldOut::each(&data, Geometry::standardised(&data, 2.0)?);
//! let rules = Rules::majority(&[1, 3]);
//! let evaluation = evaluate(&data, &held_out, &rules, &Criterion::Error, &Unobserved)?;
//! assert_eq!(evaluation.rules[0].error.value, 1.0 / 6.0);
//! # Ok::<(), learn::DataError>(())
//! ```

mod auc;
pub mod classifier;
mod columns;
mod condense;
mod copies;
mod criterion;
mod curve;
mod dataset;
mod distance;
mod evaluate;
mod folds;
mod geometry;
mod held_out;
mod jury;
mod metric;
pub mod options;
mod predict;
mod ranking;
mod rate;
pub mod reports;
#[cfg(test)]
mod testing;

pub use condense::{Condensed, Method, condense};
pub use copies::group_copies;
pub use criterion::Criterion;
pub use curve::{Curve, CurvePoint, Forecast, LearningCurves, Unsupported, learning_curves};
pub use dataset::{Dataset, MAX_CLASSES, MAX_MAGNITUDE, MAX_ROWS};
pub use distance::{Distance, Map, Provenance};
pub use evaluate::{Evaluation, RuleScore, evaluate};
pub use folds::Folds;
pub use geometry::Geometry;
pub use held_out::HeldOut;
pub use jury::{Rules, default_ks};
pub use metric::{Direction, LearnedMetric, MAX_METRIC_COLUMNS, learn_metric};
pub use predict::{Predictions, RowAnswer, answer_each_row, predict};
pub use rate::{Bounded, Z_90, Z_95};

use common::{Cancelled, Error, Observer, Result};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The most values of k, and of m, in one call.
pub const MAX_CHOICES: usize = 200;

/// Why an estimate cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DataError {
    /// The points, labels or matrix do not fit together.
    #[error("the points, labels and matrix must have matching sizes, and not be empty")]
    Shape,
    /// A number is NaN, infinite or huge.
    #[error("every number must be finite, and at most {MAX_MAGNITUDE:e} in size")]
    NotFinite,
    /// The matrix maps every row to one point.
    #[error("the matrix is zero")]
    ZeroMatrix,
    /// There are too few rows.
    #[error("the table has {rows} row(s), but this needs at least {needed}")]
    TooFewRows {
        /// The number of rows.
        rows: usize,
        /// The least that would do.
        needed: usize,
    },
    /// A count is past its limit.
    #[error("{count} {what} are past the limit of {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// A value of k or m is zero, or larger than the rows allow.
    #[error("{name} is {value}, but with this many rows it must be from 1 to {most}")]
    OutOfRange {
        /// `k` or `m`.
        name: &'static str,
        /// Its value.
        value: usize,
        /// The largest value allowed.
        most: usize,
    },
    /// The exponent p is not valid.
    #[error(transparent)]
    Metric(#[from] knn::MetricError),
    /// There are too few groups to hold any out.
    #[error("the table has {groups} group(s), but this needs at least {needed}")]
    TooFewGroups {
        /// The number of groups.
        groups: usize,
        /// The least that would do.
        needed: usize,
    },
    /// The selective subset cannot be searched for.
    #[error(transparent)]
    Selective(#[from] knn::condense::TooLarge),
    /// The observer stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        Self::unusable(error)
    }
}

/// Counts a task's steps on any thread, and tells an observer now and then.
struct Steps<'a> {
    observer: &'a dyn Observer,
    task: &'a str,
    total: usize,
    done: AtomicUsize,
}

impl<'a> Steps<'a> {
    /// The observer hears this many times in all, and at least once in as many steps.
    const REPORTS: usize = 500;

    fn new(observer: &'a dyn Observer, task: &'a str, total: usize) -> Self {
        Self { observer, task, total, done: 0.into() }
    }

    fn advance(&self) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        if !done.is_multiple_of((self.total / Self::REPORTS).clamp(1, Self::REPORTS)) {
            return Ok(());
        }
        self.observer.progress(self.task, done as f64, self.total as f64);
        self.observer.proceed()
    }
}

fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), DataError> {
    if count > limit { Err(DataError::TooMany { what, count, limit }) } else { Ok(()) }
}

/// Values of k or m from 1 to `most`, ascending and without repeats. There must be one.
fn choices(name: &'static str, values: &[usize], most: usize) -> Result<Vec<usize>, DataError> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.dedup();
    check_limit(
        if name == "k" { "values of k" } else { "values of m" },
        values.len(),
        MAX_CHOICES,
    )?;
    let ends = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0));
    match ends.into_iter().find(|value| !(1..=most).contains(value)) {
        Some(value) => Err(DataError::OutOfRange { name, value, most }),
        None => Ok(values),
    }
}

/// Σ a_i b_i, summed in eight fixed lanes so that it vectorises.
#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest
}
