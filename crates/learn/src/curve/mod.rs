//! The learning curve averaged over all subsets, its extrapolation, and a bound on the Bayes risk.

mod blocks;
mod diagram;
mod forecast;
mod subsets;
mod sums;

pub use forecast::{Forecast, Unsupported};

use super::evaluate::Scores;
use super::jury::Jury;
use super::{
    Criterion, DataError, Dataset, Distance, Evaluation, Geometry, HeldOut, Rules, Steps, choices,
    default_ks, evaluate, learn_metric,
};
use common::{Estimate, Observer};
use std::collections::{BTreeMap, BTreeSet};
use subsets::Averager;
use sums::{BINS, Sums};

/// The neighbours that may be listed, over all rows. Past it, only some rows are held out.
const RANK_BUDGET: usize = 1 << 26;
/// The metric that checks a curve's limit is learned from at most this many rows, to keep it quick.
const RIVAL_ROWS: usize = 2000;
/// With more features than this, so few rows teach it little, and it takes minutes.
const RIVAL_COLUMNS: usize = 1000;

/// The risk of one rule at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct CurvePoint {
    /// The number of reference rows.
    pub m: usize,
    /// The estimate of R_m. Its standard error covers the luck of the table and any sampling.
    pub risk: Estimate,
    /// Whether it averages over every row and every subset, and is not sampled.
    pub is_exact: bool,
    /// The number of rows that were held out in turn.
    pub rows: usize,
}

/// The learning curve of one rule.
#[derive(Clone, Debug)]
pub struct Curve {
    /// The number of neighbours.
    pub k: usize,
    /// The risk at each of the sizes that is at least k.
    pub points: Vec<CurvePoint>,
    /// Its extrapolation, or why there is none.
    pub forecast: Result<Forecast, Unsupported>,
}

/// What a table says about more rows.
#[derive(Clone, Debug)]
pub struct LearningCurves {
    /// The curves, by ascending k.
    pub curves: Vec<Curve>,
    /// An upper bound on the Bayes risk, at 95% confidence. No table gives a lower one: a boundary
    /// finer than its rows' spacing looks like noise.
    pub bayes_risk: f64,
    /// Whether that bound comes from a learned metric that is not the curves' own.
    pub is_bound_learned: bool,
}

/// The learning curves at `sizes`, or by default from a sixteenth of the rows to all but one.
///
/// With groups, a subset is made of whole groups, so it has the wanted size only on average.
pub fn learning_curves(
    data: &Dataset,
    distance: &Distance,
    rules: &Rules,
    sizes: Option<&[usize]>,
    observer: &dyn Observer,
) -> Result<LearningCurves, DataError> {
    let fitted = fitted_sizes(data.rows() - 1);
    let sizes = choices("m", sizes.unwrap_or(&fitted), data.rows() - 1)?;
    let jury = Jury::new(data, rules, &Criterion::Error, data.fewest_others())?;
    let held_out = distance.held_out(data, observer)?;
    let all_sizes: BTreeSet<usize> = sizes.iter().chain(&fitted).copied().collect();
    let (sums, own) = measure(data, &held_out, (rules, &jury), &all_sizes, observer)?;

    let rival = if distance.has_seen(data) { None } else { in_learned_metric(data, observer)? };
    // Each of the two bounds is at 97.5%, and always deciding the commonest class is surer still.
    let [plain, learned] = [Some(&own), rival.as_ref()]
        .map(|found| found.map_or(1.0, |found| found.corrected_error.high));
    let bayes_risk = plain.min(learned).min(1.0 - 1.0 / data.classes() as f64);

    let curve = |&k: &usize| {
        let at = |sizes: &[usize]| {
            let mut found: Vec<&Sums> = sizes.iter().filter_map(|&m| sums.get(&(k, m))).collect();
            found.dedup_by_key(|sums| sums.m());
            found
        };
        let measured = at(&fitted);
        let rows = measured.last().map_or(0, |sums| sums.rows());
        let replicates = measured.iter().map(|sums| (sums.m(), sums.replicates())).collect();
        let forecast = Forecast::new(k, data.columns().len(), rows, replicates);
        let forecast = forecast.map(|forecast| {
            forecast.checked(bayes_risk, rival.as_ref().map(|rival| (&own, rival)))
        });
        Curve {
            k,
            points: at(&sizes).iter().map(|sums| sums.point(data.rows() - 1)).collect(),
            forecast,
        }
    };
    Ok(LearningCurves {
        curves: jury.ks.iter().map(curve).collect(),
        bayes_risk,
        is_bound_learned: learned < plain,
    })
}

/// The usual rules in a learned metric, if the table allows one to be learned.
fn in_learned_metric(
    data: &Dataset,
    observer: &dyn Observer,
) -> Result<Option<Evaluation>, DataError> {
    if data.dimension() > RIVAL_COLUMNS || data.group_sizes().len() < 10 {
        return Ok(None);
    }
    let held_out = HeldOut::relearned(data, observer, |rest, observer| {
        let metric = learn_metric(&rest.subset(0..rest.rows().min(RIVAL_ROWS)), observer)?;
        Geometry::linear(rest, &metric.matrix, 2.0)
    })?;
    evaluate(data, &held_out, &Rules::majority(&default_ks(data)), &Criterion::Error, observer)
        .map(Some)
}

/// Sizes in steps of √2 over a factor of 16.
fn fitted_sizes(others: usize) -> Vec<usize> {
    let size = |step: i32| (others as f64 * libm::exp2(f64::from(step) / 2.0)).ceil() as usize;
    let mut sizes: Vec<usize> = (-8..=0).map(size).collect();
    sizes.dedup();
    sizes
}

/// The errors at each k and m.
type Cells = BTreeMap<(usize, usize), Sums>;

/// Measures each k at each size. The same search gives the deleted estimates of the usual rules.
fn measure(
    data: &Dataset,
    held_out: &HeldOut,
    (rules, jury): (&Rules, &Jury),
    sizes: &BTreeSet<usize>,
    observer: &dyn Observer,
) -> Result<(Cells, Evaluation), DataError> {
    let others = data.rows() - 1;
    let can_count = |&m: &usize| {
        // The k-th of m has a mean rank of about k · others / m, and a long tail.
        let depth = (2 * jury.depth().min(m) + 25).saturating_mul(others / m).min(others);
        jury.is_majority()
            && data.groups().is_none()
            && (16 * m >= others || depth * data.rows() <= RANK_BUDGET)
    };
    let (counted, sampled): (Vec<usize>, Vec<usize>) = sizes.iter().partition(|m| can_count(m));

    let usual =
        Jury::new(data, &Rules { ks: default_ks(data), ..*rules }, &Criterion::Error, others)?;
    let depth = Averager::depth(others, &jury.ks, &counted).max(usual.depth());
    let end = data.rows().min((RANK_BUDGET / depth).max(16 * BINS));
    let leading = held_out.before(end);
    let end =
        leading.parts.iter().filter_map(|(_, rows)| rows.last()).max().map_or(end, |last| last + 1);
    let averager = Averager::new(data, &jury.ks, &counted, leading.rows());
    let empty = |(k, m)| ((k, m), Sums::new(leading.rows() == data.rows()));
    let (mut cells, mut scores) =
        (Cells::from_iter(averager.cells().map(empty)), Scores::new(data, &usual));
    leading.rank(
        data,
        (depth, 2 * cells.len() + Scores::size(&usual)),
        &Steps::new(observer, "averaging over subsets", leading.rows()),
        |row, ranking| (averager.errors(row, ranking), usual.ballot(ranking)),
        |row, (errors, ballot)| {
            let bin = row.row as usize * BINS.min(end) / end;
            for (((_, m), sums), (error, is_exact)) in cells.iter_mut().zip(errors) {
                sums.add(bin, *m, error);
                sums.is_exact &= is_exact;
            }
            scores.add(row, &ballot);
        },
    )?;
    cells.append(&mut blocks::measure(data, held_out, jury, &sampled, observer)?);
    Ok((cells, scores.finish(&Criterion::Error)))
}

#[cfg(test)]
mod tests;
