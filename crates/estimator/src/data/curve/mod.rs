//! The learning curve averaged over all subsets, its extrapolation, and bounds on the Bayes risk.

mod diagram;
mod forecast;
mod subsets;

pub use forecast::{Forecast, Unsupported};

use super::evaluate::{Ballot, Scores};
use super::ranking::{Member, Ranker, Ranking, Wanted};
use super::{Bounded, DataError, Dataset, Geometry, Progress, Z_90, choices, default_ks};
use crate::Estimate;
use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::SQRT_2;
use subsets::{Averager, rank_weights};

/// The neighbours that may be listed, over all rows. Past it, only some rows are held out.
const RANK_BUDGET: usize = 1 << 26;
/// The number of groups of rows whose spread gives the standard errors.
const GROUPS: usize = 64;

/// The risk of one rule at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct CurvePoint {
    /// The number of reference rows.
    pub m: usize,
    /// The estimate of R_m. Its standard error covers the luck of the table and any sampling.
    pub risk: Estimate,
    /// Whether it averages over every row and every subset.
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
    /// A lower and an upper bound on the Bayes risk, each at 95% confidence.
    pub bayes_risk: (f64, f64),
}

/// The learning curves at `sizes`, or by default from a sixteenth of the rows to all but one.
pub fn learning_curves(
    data: &Dataset,
    geometry: &Geometry,
    ks: &[usize],
    sizes: Option<&[usize]>,
    progress: &dyn Progress,
) -> Result<LearningCurves, DataError> {
    geometry.check_fits(data)?;
    let others = data.rows() - 1;
    let fitted = fitted_sizes(others);
    let sizes = choices("m", sizes.unwrap_or(&fitted), others)?;
    let ks = choices("k", ks, others)?;

    // The bound on the Bayes risk needs the curve of k = 1.
    let wanted = ks.iter().flat_map(|&k| sizes.iter().chain(&fitted).map(move |&m| (k, m)));
    let cells = wanted.chain(fitted.iter().map(|&m| (1, m))).filter(|(k, m)| k <= m);
    let (mut together, mut apart) = (Plan::new(), BTreeMap::<usize, Vec<usize>>::new());
    for (k, m) in cells.collect::<BTreeSet<_>>() {
        // The k-th of m has a mean rank of about k · others / m, and a long tail.
        let depth = (2 * k + 25).saturating_mul(others / m).min(others);
        if m >= fitted[0] || depth * data.rows() <= RANK_BUDGET {
            together.insert((k, m), rank_weights(others, k, m));
        } else {
            apart.entry(m).or_default().push(k);
        }
    }
    let (mut tallies, best_error) = on_whole_table(data, geometry, together, progress);
    for (m, ks) in apart {
        tallies.append(&mut on_blocks(data, geometry, &ks, m, progress));
    }

    let forecast = |k: usize| {
        let measured = fitted.iter().filter_map(|&m| Some((m, tallies.get(&(k, m))?.replicates())));
        Forecast::new(k, data.dimension(), tallies[&(k, others)].rows(), measured.collect())
    };
    let curve = |&k: &usize| {
        let point = |&m: &usize| tallies.get(&(k, m)).map(|tally| tally.point(m, others));
        Curve { k, points: sizes.iter().filter_map(point).collect(), forecast: forecast(k) }
    };
    let least_limit =
        forecast(1).and_then(|forecast| forecast.limit()).map_or(0.0, |limit| limit.low);
    let low = least_bayes_risk(least_limit, data.classes()).min(best_error.low);
    // Always deciding the commonest class errs no more often than this.
    let high = best_error.high.min(1.0 - 1.0 / data.classes() as f64);
    Ok(LearningCurves { curves: ks.iter().map(curve).collect(), bayes_risk: (low.min(high), high) })
}

/// Sizes in steps of √2 over a factor of 16.
fn fitted_sizes(others: usize) -> Vec<usize> {
    let size = |step: i32| (others as f64 * libm::exp2(f64::from(step) / 2.0)).ceil() as usize;
    let mut sizes: Vec<usize> = (-8..=0).map(size).collect();
    sizes.dedup();
    sizes
}

/// The least R* that Cover and Hart's R∞ ≤ R* (2 − C R* / (C − 1)) allows for the 1-NN limit.
fn least_bayes_risk(limit: f64, classes: usize) -> f64 {
    let chance = 1.0 - 1.0 / classes as f64;
    chance * (1.0 - (1.0 - limit / chance).max(0.0).sqrt())
}

/// The rank weights of each (k, m).
type Plan = BTreeMap<(usize, usize), Vec<f64>>;
type Tallies = BTreeMap<(usize, usize), Tally>;

/// Measures the cells with every other row as a candidate. The same search gives the error of the
/// best k, with a 90% interval.
fn on_whole_table(
    data: &Dataset,
    geometry: &Geometry,
    plan: Plan,
    progress: &dyn Progress,
) -> (Tallies, Bounded) {
    let ks = default_ks(data.rows());
    let depth = depth_of(&plan).max(ks[ks.len() - 1]);
    let rows = data.rows().min((RANK_BUDGET / depth).max(16 * GROUPS));
    let (pass, mut scores) = (Pass::new(plan, data, rows), Scores::new(&ks, data.classes()));
    let mut tallies = pass.tallies(rows == data.rows());
    progress.expect(rows);
    Ranker::new(data, geometry).hold_out(
        Wanted { rows, depth, size: pass.cells.len() + ks.len() },
        progress,
        |row, ranking| {
            let ballot = Ballot::new(ranking, &ks, data.classes(), row.class as usize);
            (pass.errors(row, ranking), ballot)
        },
        |row, (errors, ballot)| {
            pass.add(&mut tallies, row.row as usize, &errors);
            scores.add(row, ballot);
        },
    );
    (tallies, Bounded::of_deleted(scores.finish(data).corrected_error.value, rows, Z_90))
}

/// Measures a size far below the table's within disjoint blocks of rows, each a random subset.
fn on_blocks(
    data: &Dataset,
    geometry: &Geometry,
    ks: &[usize],
    m: usize,
    progress: &dyn Progress,
) -> Tallies {
    let size = (4 * m).max(64);
    let plan: Plan = ks.iter().map(|&k| ((k, m), rank_weights(size - 1, k, m))).collect();
    let depth = depth_of(&plan);
    let affordable = (RANK_BUDGET / (8 * depth)).max(16 * GROUPS);
    let (held_out, blocks) = (size.min(affordable), affordable.min(data.rows()) / size);
    let pass = Pass::new(plan, data, blocks.max(1) * held_out);
    let mut tallies = pass.tallies(false);
    progress.expect(pass.rows);
    for block in 0..blocks.max(1) {
        Ranker::new(&data.subset(block * size..(block + 1) * size), geometry).hold_out(
            Wanted { rows: held_out, depth, size: pass.cells.len() },
            progress,
            |row, ranking| pass.errors(row, ranking),
            |row, errors| pass.add(&mut tallies, block * held_out + row.row as usize, &errors),
        );
    }
    tallies
}

fn depth_of(plan: &Plan) -> usize {
    plan.values().map(Vec::len).max().unwrap_or(0)
}

/// The cells that one search measures.
struct Pass {
    cells: Vec<(usize, usize)>,
    averagers: Vec<Averager>,
    rows: usize,
}

impl Pass {
    fn new(plan: Plan, data: &Dataset, rows: usize) -> Self {
        let cells = plan.keys().copied().collect();
        let mut by_k = BTreeMap::<usize, Vec<Vec<f64>>>::new();
        plan.into_iter().for_each(|((k, _), weights)| by_k.entry(k).or_default().push(weights));
        let averager = |(k, weights)| Averager::new(k, weights, data.classes(), rows);
        Self { cells, averagers: by_k.into_iter().map(averager).collect(), rows }
    }

    fn tallies(&self, is_exact: bool) -> Tallies {
        let empty = Tally { groups: vec![(0.0, 0); GROUPS.min(self.rows)], is_exact };
        self.cells.iter().map(|&cell| (cell, empty.clone())).collect()
    }

    fn errors(&self, row: Member, ranking: &Ranking) -> Vec<(Vec<f64>, bool)> {
        self.averagers.iter().map(|averager| averager.errors(row, ranking)).collect()
    }

    fn add(&self, tallies: &mut Tallies, place: usize, errors: &[(Vec<f64>, bool)]) {
        let group = place * GROUPS.min(self.rows) / self.rows;
        let each = errors.iter().flat_map(|(errors, exact)| errors.iter().map(move |e| (e, exact)));
        for (tally, (error, is_exact)) in tallies.values_mut().zip(each) {
            let (sum, count) = &mut tally.groups[group];
            (*sum, *count) = (*sum + error, *count + 1);
            tally.is_exact &= is_exact;
        }
    }
}

/// The errors of one cell: their sum and number in each group of rows.
#[derive(Clone, Debug)]
struct Tally {
    groups: Vec<(f64, usize)>,
    is_exact: bool,
}

impl Tally {
    fn rows(&self) -> usize {
        self.groups.iter().map(|(_, count)| count).sum()
    }

    fn mean(&self) -> f64 {
        self.groups.iter().map(|(sum, _)| sum).sum::<f64>() / self.rows() as f64
    }

    /// The groups' means, spread out to twice their variance: each row also counts as a reference.
    fn replicates(&self) -> Vec<f64> {
        let (mean, usual) = (self.mean(), self.rows() as f64 / self.groups.len() as f64);
        let deviation = |&(sum, count): &(f64, usize)| (sum - mean * count as f64) / usual;
        self.groups.iter().map(|group| mean + SQRT_2 * deviation(group)).collect()
    }

    /// At small m the table's luck acts on the held-out and the reference rows alike, so the
    /// variance is taken from twice the groups' at m = `others` up to three times.
    fn point(&self, m: usize, others: usize) -> CurvePoint {
        let widening = (1.5 - 0.5 * m as f64 / others as f64).sqrt();
        let std_error = widening * Estimate::of_mean(&self.replicates()).std_error;
        let risk = Estimate { value: self.mean(), std_error };
        CurvePoint { m, risk, is_exact: self.is_exact, rows: self.rows() }
    }
}

#[cfg(test)]
mod tests;
