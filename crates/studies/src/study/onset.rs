//! From what m the leading term c2 · m^(−2/n) is within 10% of the excess.

use super::grid::Trace;
use super::{Setting, metrics};
use crate::experiment::Experiment;
use crate::wording::{rounded, size};
use estimator::{Estimate, Goal, MAX_POINTS, Planner};
use nalgebra::DMatrix;

/// The search spends about this many seconds on each sample size, by the cost formula.
const STEP_SECONDS: f64 = 0.25;
/// It ends when it has the answer to within this factor.
const RESOLUTION: f64 = 1.2;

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
pub fn search(experiment: &Experiment, setting: &Setting, p: f64, matrix: &DMatrix<f64>) -> String {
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
