//! When m is large: from where the leading term c2 · m^(−2/n) is within 10% of the excess.

use super::address::NamedMetric;
use super::simulation::{Trace, cell};
use super::{Address, Predicted, Setting};
use crate::saved::Session;
use common::wording::{rounded, size};
use common::{Estimate, Result};
use estimator::{Goal, MAX_POINTS, Planner};
use nalgebra::DMatrix;
use results::outcome::{DECISIVE, Status};
use std::sync::Arc;
use theory::Computed;

/// The search spends about this many seconds on each sample size, so that its dozen steps stay quick.
const STEP_SECONDS: f64 = 0.25;
/// It ends when it has the answer to within this factor, which is all that short simulations can tell.
const RESOLUTION: f64 = 1.2;

/// No m is large while (k/m)^(2/n), a neighbourhood's squared size beside the problem's, is above
/// this. The series is in powers of that ratio, so above it any agreement is luck.
const MAX_LOCALITY: f64 = 0.05;
/// A rival's lead has settled if it is within this fraction of what it tends to. A lead that comes
/// from a later term at least halves over the span that is looked at.
const SETTLED: f64 = 0.25;

/// Whether a neighbourhood at this m is a small part of the problem.
pub fn is_local(setting: &Setting, m: u64) -> bool {
    let share = setting.k_at(m) as f64 / m as f64;
    !matches!(setting.case.problem.support(), sim::Support::Atoms(_))
        && libm::pow(share, 2.0 / setting.dimension() as f64) <= MAX_LOCALITY
}

/// The last size, and the nearest one before it at which m^(−2/n) is twice as large or more.
fn last_span(Trace { setting, sizes, .. }: &Trace) -> Option<[usize; 2]> {
    let (last, factor) = (sizes.len() - 1, libm::exp2(setting.dimension() as f64 / 2.0));
    Some([sizes.iter().rposition(|&m| factor * m as f64 <= sizes[last] as f64)?, last])
}

/// The exponent of the excess over that span, as a fraction of 2/n.
fn rate(trace: &Trace) -> Option<f64> {
    let [(m, first), (larger, last)] =
        last_span(trace)?.map(|size| (trace.sizes[size] as f64, trace.cells[size].excess()));
    let exponent = libm::log(first.value / last.value) / libm::log(larger / m);
    (last.std_error < 0.05 * last.value.abs())
        .then_some(exponent * trace.setting.dimension() as f64 / 2.0)
}

/// Whether the measurements alone show the rate m^(−2/n), to this fraction of its exponent.
fn shows_rate(trace: &Trace, tolerance: f64) -> bool {
    rate(trace).is_some_and(|rate| (rate - 1.0).abs() < tolerance)
}

/// Whether the largest m can speak for all larger ones: the excess follows its leading term there.
///
/// That term may be the predicted one or a measured one, so that a wrong theory can still lose.
pub fn is_large(predicted: &Predicted, trace: &Trace) -> bool {
    let follows = match predicted.curvature() {
        Some(_) => among(predicted, trace).is_some() || shows_rate(trace, 0.05),
        // Jumps can slow the rate to m^(−1/n).
        None => rate(trace).is_some_and(|rate| rate > 0.4),
    };
    follows && trace.sizes.last().is_some_and(|&m| is_local(trace.setting, m))
}

/// Whether a rival's lead over the candidate will last. One that comes from a later term of the
/// series shrinks beside the excess as m grows.
pub fn is_lasting(predicted: &Predicted, candidate: &Trace, rival: &Trace) -> bool {
    let lead = |size: usize| {
        let base = candidate.cells[size];
        rival.cells[size].excess_over(base).value / base.excess().value.abs()
    };
    let both = predicted.c2(&candidate.metric).zip(predicted.c2(&rival.metric));
    let predicted = both.map(|(base, other)| (other.value - base.value) / base.value.abs());
    let earlier = last_span(candidate).map(|[size, _]| lead(size));
    let last = lead(candidate.cells.len() - 1);
    [predicted, earlier].into_iter().flatten().any(|other| (other / last - 1.0).abs() < SETTLED)
}

/// Whether measurements with this relative error agree with predictions, and their largest gap in
/// standard errors. The theorem speaks of large m, so the `traces` behind them must reach it.
pub fn agreement<'a>(
    pairs: impl Iterator<Item = (Estimate, Computed)>,
    relative_error: f64,
    traces: &[(&'a Predicted, &'a Trace)],
) -> (Status, f64) {
    let gap = |(fit, predicted): (Estimate, Computed)| {
        let std_error = libm::hypot(fit.std_error, predicted.error);
        Estimate { std_error, ..fit }.sigmas_above(predicted.value).abs()
    };
    let sigmas = pairs.map(gap).fold(0.0, f64::max);
    let status = match sigmas {
        _ if !traces.iter().all(|(predicted, trace)| is_large(predicted, trace)) => {
            Status::Undecided
        }
        DECISIVE.. if traces.iter().all(|(_, trace)| shows_rate(trace, 0.01)) => {
            Status::Contradicted
        }
        ..DECISIVE if relative_error < 0.05 => Status::Confirmed,
        _ => Status::Undecided,
    };
    (status, sigmas)
}

/// Gives `None` if the measurement is too vague to tell.
fn is_close(c2: f64, dimension: usize, m: u64, excess: Estimate) -> Option<bool> {
    let leading = c2 * libm::pow(m as f64, -2.0 / dimension as f64);
    let size = excess.value.abs();
    (excess.std_error < 0.05 * size).then(|| (leading - excess.value).abs() < 0.1 * size)
}

/// The smallest measured m from which the leading term stays close.
pub fn among(predicted: &Predicted, trace: &Trace) -> Option<u64> {
    let (c2, n) = (predicted.c2(&trace.metric)?.value, trace.setting.dimension());
    let sizes = trace.by_size().rev();
    Some(sizes.take_while(|(m, cell)| is_close(c2, n, *m, cell.excess()) == Some(true)).last()?.0)
}

/// Finds that m by bisection on short simulations, and says so in a sentence.
pub fn search(
    setting: &Arc<Setting>,
    c2: f64,
    (p, matrix): (f64, &DMatrix<f64>),
    session: &mut Session,
) -> Result<String> {
    let planner = Planner::default();
    let metric = NamedMetric::new(&setting.case, p, "", matrix)
        .map_err(|error| session.experiment.error_at("metric.weights", error))?;
    let mut close_at = |m: u64| -> Result<Option<bool>> {
        let address = Address::new(setting, &metric, m);
        let Ok(job) = planner.plan(cell(&address), None) else { return Ok(None) };
        let Some(trials) = job.trials_within(STEP_SECONDS) else { return Ok(None) };
        let goal = Goal { precision: 0.005, max_trials: Some(trials) };
        let excess = session.simulate(&[(address.work(), &job)], &goal, 0)?[0].excess();
        Ok(is_close(c2, setting.dimension(), m, excess))
    };
    let within = "within 10% of the excess";
    match close_at(MAX_POINTS)? {
        None => {
            return Ok(format!(
                "a short simulation cannot tell where the leading term is {within}."
            ));
        }
        Some(false) => return Ok(format!("the leading term is not {within} even at m = 1e12.")),
        Some(true) => {}
    }
    let (mut low, mut high, mut is_sharp) = (setting.k_at(1) as u64, MAX_POINTS, true);
    while high as f64 > RESOLUTION * low as f64 && high > low + 1 {
        let middle =
            (rounded((low as f64 * high as f64).sqrt(), 2).round() as u64).clamp(low + 1, high - 1);
        match close_at(middle)? {
            Some(true) => high = middle,
            answer => (low, is_sharp) = (middle, answer.is_some()),
        }
    }
    let caveat = if is_sharp { "" } else { "; smaller m is too costly for a short simulation" };
    let m = size(high);
    Ok(format!("the leading term is within 10% of the measured excess from about m = {m}{caveat}."))
}
