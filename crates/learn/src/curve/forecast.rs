//! The extrapolation of a learning curve by R_m = R∞ + c · m^(−a).
//!
//! A table rarely pins a down. So the law is fitted for each a on a grid, and the fits are averaged
//! with weights that say how well each one explains the curve's bend.

use crate::Bounded;
use common::{Estimate, LeastSquares, column_means};
use nalgebra::DMatrix;

/// The fewest rows from which a curve is extrapolated.
const MIN_ROWS: usize = 100;
/// The fewest groups from which a curve is extrapolated.
const MIN_GROUPS: usize = 30;
/// The fewest sizes from which a curve is extrapolated. The last five span a factor of four.
const MIN_SIZES: usize = 5;
/// The fewest errors from which a curve is extrapolated.
const MIN_ERRORS: f64 = 5.0;
/// The number of exponents that are tried.
const EXPONENTS: u32 = 32;
/// The largest exponent.
const STEEPEST: f64 = 1.5;
/// How far below 1/n the exponent may be. In many dimensions a curve can steepen before it levels.
const HEAD_START: f64 = 0.3;
/// How far the exponent may move between the measured sizes and the predicted ones.
const DRIFT: f64 = 0.2;
/// The error of the law itself, as a fraction of the fall that it predicts.
const LAW_ERROR: f64 = 0.25;
/// A fit that predicts under this share of what a power law to zero does is on its way below zero,
/// and that law takes its place. A curve in many dimensions may outrun the law a little.
const OVERSHOOT: f64 = 0.7;
/// With fewer rows than this to the power n, a level stretch may be a false limit.
const ROWS_PER_AXIS: f64 = 1.5;

/// Why a curve is not extrapolated.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NoForecast {
    /// The table is too small, or too small for this k.
    #[error(
        "it takes at least {MIN_ROWS} rows, in {MIN_GROUPS} groups if any, and 12 rows for each neighbour"
    )]
    FewRows,
    /// There are too few errors to show a trend.
    #[error("it takes at least {MIN_ERRORS} misclassified rows")]
    FewErrors,
    /// No law of this form fits.
    #[error("the curve does not level off as a power law does")]
    Shape,
    /// The laws that fit disagree widely about the limit.
    #[error("the curve is still falling, and shows no sign of its limit")]
    NoLimit,
    /// The rows are too sparse for any trend to be the last one.
    #[error("the rows are too few for so many columns")]
    Sparse,
    /// The limit is the same in every metric, and another already does better.
    #[error("a learned metric does better on these rows, so this curve is far from its limit")]
    Outdone,
}

/// The laws that fit a learning curve.
pub struct Forecast {
    /// The largest measured size, and the risk there.
    last: (f64, f64),
    dimension: f64,
    laws: Vec<FittedLaw>,
    /// For each replicate, ln R at the largest size and its slope in ln m.
    in_logs: Vec<Vec<f64>>,
    is_outdone: bool,
}

/// The fit for one exponent.
struct FittedLaw {
    exponent: f64,
    weight: f64,
    /// For each replicate, the risk at the largest size and its slope in ln m.
    coefficients: Vec<Vec<f64>>,
}

impl Forecast {
    /// Fits the replicates at each ascending size, which come from `rows` held-out rows.
    pub(super) fn new(
        k: usize,
        dimension: usize,
        rows: usize,
        mut measured: Vec<(usize, Vec<f64>)>,
    ) -> Result<Self, NoForecast> {
        // Until m is well above k, the vote is not local and the curve follows no law.
        measured.retain(|(m, _)| *m >= 3 * k);
        if rows < MIN_ROWS || measured.len() < MIN_SIZES || measured[0].1.len() < MIN_GROUPS {
            return Err(NoForecast::FewRows);
        }
        let of_group = |group| measured.iter().map(|(_, values)| values[group]).collect();
        let replicates = Vec::from_iter((0..measured[0].1.len()).map(of_group));
        let means = column_means(&replicates);
        let last = (measured[measured.len() - 1].0 as f64, means[means.len() - 1].value);
        if last.1 * (rows as f64) < MIN_ERRORS {
            return Err(NoForecast::FewErrors);
        }
        let logs = Vec::from_iter(measured.iter().map(|(m, _)| libm::log(*m as f64 / last.0)));
        let dimension = dimension as f64;
        let flattest = (1.0 / dimension).min(0.5) - HEAD_START;
        let law = |step: u32| {
            // The grid is finer at the flat end, where the exponent matters most.
            let along = f64::from(step) / f64::from(EXPONENTS - 1);
            FittedLaw::new(
                flattest + (STEEPEST - flattest) * along * along.sqrt(),
                &logs,
                &replicates,
            )
        };
        let laws = Vec::from_iter((0..EXPONENTS).filter_map(law));
        let fits = laws.iter().any(FittedLaw::fits);
        let in_logs =
            line_in_logs(&logs, &means, &replicates).filter(|_| fits).ok_or(NoForecast::Shape)?;
        Ok(Self { last, dimension, laws, in_logs, is_outdone: false })
    }

    /// Withdraws a limit that other evidence contradicts: a bound on the Bayes risk, or a learned
    /// metric in which the usual rules clearly outdo those in the curve's.
    pub(super) fn checked(self, bayes_risk: f64, is_outdone: bool) -> Self {
        // No k has a limit above twice the Bayes risk (Cover and Hart 1967).
        let is_too_high = self.limit().is_ok_and(|limit| limit.value > 2.0 * bayes_risk);
        Self { is_outdone: is_too_high || is_outdone, ..self }
    }

    /// The risk with `m` reference rows, more than the table has, with a 90% interval.
    pub fn at(&self, m: f64) -> Bounded {
        self.averaged(self.laws.iter(), m)
    }

    /// R∞ with a 90% interval, if the curve shows where it ends.
    pub fn limit(&self) -> Result<Bounded, NoForecast> {
        if self.is_outdone {
            return Err(NoForecast::Outdone);
        } else if libm::pow(self.last.0, 1.0 / self.dimension) < ROWS_PER_AXIS {
            return Err(NoForecast::Sparse);
        }
        // In the end the exponent is 2/n for smooth densities, and 1/n at a sharp boundary.
        let laws = self.laws.iter().filter(|law| law.exponent * self.dimension >= 1.0);
        let limit = self.averaged(laws.clone(), f64::INFINITY);
        let is_seen = laws.clone().any(FittedLaw::fits) && limit.low > limit.high / 4.0;
        if is_seen { Ok(limit) } else { Err(NoForecast::NoLimit) }
    }

    /// The risk under R_m = c · m^(−a), the fastest fall that a power law has, at e^`log` times the rows.
    fn to_zero(&self, log: f64) -> Estimate {
        let Estimate { value, std_error } = on_lines(&self.in_logs, log);
        let doubt = libm::hypot(std_error, LAW_ERROR * (libm::log(self.last.1) - value));
        Estimate { value: 1.0, std_error: doubt }.scaled(libm::exp(value))
    }

    fn averaged<'a>(&self, laws: impl Iterator<Item = &'a FittedLaw>, m: f64) -> Bounded {
        let log = libm::log(m / self.last.0);
        let to_zero = self.to_zero(log);
        let risk = |law: &FittedLaw| {
            let Estimate { value, std_error } =
                on_lines(&law.coefficients, decayed(law.exponent, log));
            let std_error = libm::hypot(std_error, LAW_ERROR * (self.last.1 - value));
            let overshoots = m.is_finite() && value < OVERSHOOT * to_zero.value;
            (law.weight, if overshoots { to_zero } else { Estimate { value, std_error } })
        };
        let risks = Vec::from_iter(laws.map(risk));
        let [low, value, high] = [0.05, 0.5, 0.95].map(|level| quantile(&risks, level));
        Bounded { value, low, high }
    }
}

impl FittedLaw {
    /// `logs` are ln(m / largest m).
    fn new(exponent: f64, logs: &[f64], replicates: &[Vec<f64>]) -> Option<Self> {
        // The law holds best at the large sizes.
        let doubts = Vec::from_iter(logs.iter().map(|log| libm::exp(-0.25 * log)));
        let fit = |terms| {
            // The third term is the second's derivative in a, so it measures the misfit of a.
            let design = DMatrix::from_fn(logs.len(), terms, |i, term| {
                let [way, steeper] = [exponent, exponent + 1e-4].map(|a| decayed(a, logs[i]));
                [1.0, way, (steeper - way) / 1e-4][term]
            });
            let plan = LeastSquares::new(&design, &doubts)?;
            Some(Vec::from_iter(replicates.iter().map(|values| plan.solve(values))))
        };
        let coefficients = fit(2)?;
        let slope = column_means(&coefficients)[1];
        let bend = column_means(&fit(3)?)[2];
        let misfit = bend.value / libm::hypot(bend.std_error, DRIFT * slope.value);
        // A curve that is exactly level has no bend to explain.
        let weight = if bend.value == 0.0 { 1.0 } else { libm::exp(-misfit * misfit / 2.0) };
        Some(Self { exponent, weight, coefficients })
    }

    /// Whether the bend is within about three standard errors of the law's.
    fn fits(&self) -> bool {
        self.weight > 0.01
    }
}

/// The mean at x of some lines, each given by its intercept and slope.
fn on_lines(lines: &[Vec<f64>], x: f64) -> Estimate {
    Estimate::of_mean(&Vec::from_iter(lines.iter().map(|line| line[0] + line[1] * x)))
}

/// Fits a line to ln R against `logs` at the largest sizes. A replicate enters to first order about the mean.
fn line_in_logs(
    logs: &[f64],
    means: &[Estimate],
    replicates: &[Vec<f64>],
) -> Option<Vec<Vec<f64>>> {
    let first = logs.len() - MIN_SIZES;
    let design = DMatrix::from_fn(MIN_SIZES, 2, |i, term| [1.0, logs[first + i]][term]);
    let plan = LeastSquares::new(&design, &[1.0; MIN_SIZES])?;
    let log = |(value, mean): (&f64, &Estimate)| libm::log(mean.value) + value / mean.value - 1.0;
    let fit = |values: &Vec<f64>| {
        plan.solve(&Vec::from_iter(values.iter().zip(means).skip(first).map(log)))
    };
    means[first..].iter().all(|mean| mean.value > 0.0).then(|| replicates.iter().map(fit).collect())
}

/// (1 − e^(−a · log)) / a, which is the power law in a form that passes smoothly through a = 0.
fn decayed(exponent: f64, log: f64) -> f64 {
    if exponent == 0.0 { log } else { -libm::expm1(-exponent * log) / exponent }
}

/// A quantile of a weighted mixture of normal laws, moved into the range of a risk.
fn quantile(mixture: &[(f64, Estimate)], level: f64) -> f64 {
    let total: f64 = mixture.iter().map(|(weight, _)| weight).sum();
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        let below = |(weight, risk): &(f64, Estimate)| {
            weight * libm::erfc(risk.sigmas_above(middle) / std::f64::consts::SQRT_2) / 2.0
        };
        if mixture.iter().map(below).sum::<f64>() < level * total {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
