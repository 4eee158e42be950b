//! From what m the leading term c2 · m^(−2/n) is within 10% of the excess.

use super::grid::Trace;
use super::{Setting, metrics};
use crate::experiment::Experiment;
use crate::wording::{rounded, size};
use anyhow::Result;
use estimator::{Estimate, Goal, MAX_POINTS, Planner};
use nalgebra::DMatrix;

/// The search spends about this many seconds on each sample size, by the cost formula.
const STEP_SECONDS: f64 = 0.25;
/// It ends when it has the answer to within this factor.
const RESOLUTION: f64 = 1.2;

/// No m is large while (k/m)^(2/n), a neighbourhood's squared size beside the problem's, is above
/// this. The series is in powers of that ratio, so above it any agreement is luck.
const MAX_LOCALITY: f64 = 0.05;
/// A rival's lead has settled if it is within this fraction of what it tends to.
const SETTLED: f64 = 0.25;

/// Whether a neighbourhood at this m is a small part of the problem.
pub(super) fn is_local(setting: &Setting, m: u64) -> bool {
    let share = setting.k.at(m) as f64 / m as f64;
    setting.case.problem.density().is_some()
        && libm::pow(share, 2.0 / setting.dimension() as f64) <= MAX_LOCALITY
}

/// The last size, and the nearest one before it at which m^(−2/n) is twice as large or more.
fn last_span(setting: &Setting, trace: &Trace) -> Option<[usize; 2]> {
    let sizes = Vec::from_iter(trace.by_size().map(|(m, _)| m as f64));
    let (last, factor) = (sizes.len() - 1, libm::exp2(setting.dimension() as f64 / 2.0));
    Some([sizes.iter().rposition(|m| factor * m <= sizes[last])?, last])
}

/// The exponent of the excess over that span, as a fraction of 2/n.
fn rate(setting: &Setting, trace: &Trace) -> Option<f64> {
    let [(m, first), (larger, last)] = last_span(setting, trace)?
        .map(|size| (trace.jobs[size].cell().m as f64, trace.cells[size].excess()));
    let exponent = libm::log(first.value / last.value) / libm::log(larger / m);
    (last.std_error < 0.05 * last.value.abs())
        .then_some(exponent * setting.dimension() as f64 / 2.0)
}

/// Whether the measurements alone show the rate m^(−2/n), to this fraction of its exponent.
pub(super) fn shows_rate(setting: &Setting, trace: &Trace, tolerance: f64) -> bool {
    rate(setting, trace).is_some_and(|rate| (rate - 1.0).abs() < tolerance)
}

/// Whether the largest m can speak for all larger ones: the excess follows its leading term there.
///
/// That term may be the predicted one or a measured one, so that a wrong theory can still lose.
pub(super) fn is_large(setting: &Setting, trace: &Trace) -> bool {
    let follows = match setting.curvature() {
        Some(_) => among(setting, trace).is_some() || shows_rate(setting, trace, 0.05),
        // Jumps can slow the rate to m^(−1/n).
        None => rate(setting, trace).is_some_and(|rate| rate > 0.4),
    };
    follows && trace.by_size().last().is_some_and(|(m, _)| is_local(setting, m))
}

/// Whether a rival's lead over the candidate will last. One that comes from a later term of the
/// series shrinks beside the excess as m grows.
pub(super) fn is_lasting(setting: &Setting, candidate: &Trace, rival: &Trace) -> bool {
    let lead = |size: usize| {
        let base = &candidate.cells[size];
        rival.cells[size].excess_over(base).value / base.excess().value.abs()
    };
    let predicted = setting.curvature().map(|h| {
        let [base, other] = [candidate, rival].map(|trace| h.c2(trace.p, trace.matrix()).value);
        (other - base) / base.abs()
    });
    let earlier = last_span(setting, candidate).map(|[size, _]| lead(size));
    let last = lead(candidate.cells.len() - 1);
    [predicted, earlier].into_iter().flatten().any(|other| (other / last - 1.0).abs() < SETTLED)
}

/// Gives `None` if the measurement is too vague to tell.
fn is_close(c2: f64, dimension: usize, m: u64, excess: Estimate) -> Option<bool> {
    let leading = c2 * libm::pow(m as f64, -2.0 / dimension as f64);
    let size = excess.value.abs();
    (excess.std_error < 0.05 * size).then(|| (leading - excess.value).abs() < 0.1 * size)
}

/// The smallest measured m from which the leading term stays close.
pub(super) fn among(setting: &Setting, trace: &Trace) -> Option<u64> {
    let c2 = setting.curvature()?.c2(trace.p, trace.matrix()).value;
    let close = trace
        .by_size()
        .rev()
        .take_while(|(m, cell)| is_close(c2, setting.dimension(), *m, cell.excess()) == Some(true));
    close.last().map(|(m, _)| m)
}

/// Finds that m by bisection on short simulations, and says so in a sentence.
pub fn search(
    experiment: &Experiment,
    setting: &Setting,
    p: f64,
    matrix: &DMatrix<f64>,
) -> Result<String> {
    let sentence = bisect(experiment, setting, p, matrix);
    setting.case.problem.audit()?;
    Ok(sentence)
}

fn bisect(experiment: &Experiment, setting: &Setting, p: f64, matrix: &DMatrix<f64>) -> String {
    let (planner, c2) =
        (Planner::default(), setting.curvature().map_or(0.0, |h| h.c2(p, matrix).value));
    let close_at = |m: u64| {
        let space = metrics::space(setting.case, p, matrix).ok()?;
        let job = planner.plan(setting.cell(experiment, space, m), None).ok()?;
        let goal = Goal { precision: 0.005, max_trials: Some(job.trials_within(STEP_SECONDS)?) };
        let excess = estimator::measure(&[job], &goal, experiment.seed)[0].excess();
        is_close(c2, setting.dimension(), m, excess)
    };
    match close_at(MAX_POINTS) {
        None => return "a short simulation cannot tell where the leading term is within 10% of the excess.".into(),
        Some(false) => return "the leading term is not within 10% of the excess even at m = 1e12.".into(),
        Some(true) => {}
    }
    let (mut low, mut high, mut is_sharp) = (setting.k.at(1) as u64, MAX_POINTS, true);
    while high as f64 > RESOLUTION * low as f64 && high > low + 1 {
        let middle =
            (rounded((low as f64 * high as f64).sqrt(), 2).round() as u64).clamp(low + 1, high - 1);
        match close_at(middle) {
            Some(true) => high = middle,
            answer => (low, is_sharp) = (middle, answer.is_some()),
        }
    }
    let caveat = if is_sharp { "" } else { "; smaller m is too costly for a short simulation" };
    format!(
        "the leading term is within 10% of the measured excess from about m = {}{caveat}.",
        size(high)
    )
}
