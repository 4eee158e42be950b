//! When m is large: from where the leading term c2 · m^(−2/n) is within 10% of the excess.

use super::task::cell;
use super::{RiskRow, RiskTrend};
use crate::framework::{Address, NamedMetric, Setting};
use crate::saved::Session;
use common::wording::{rounded, size};
use common::{Computed, Estimate, Result};
use estimator::{Goal, MAX_POINTS, Planner};
use nalgebra::DMatrix;
use results::outcome::{DECISIVE, Status};
use std::sync::Arc;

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
    !matches!(setting.problem().support(), sim::Support::Atoms(_))
        && libm::pow(share, 2.0 / setting.dimension() as f64) <= MAX_LOCALITY
}

/// The place of the nearest row before the last at which m^(−2/n) is twice as large or more.
fn earlier(RiskTrend { rows, last, .. }: RiskTrend) -> Option<usize> {
    let factor = libm::exp2(last.dimension() as f64 / 2.0);
    rows.iter().rposition(|row| factor * row.size() <= last.size())
}

/// The exponent of the excess from that row on, as a fraction of 2/n.
fn rate(trend @ RiskTrend { rows, last, .. }: RiskTrend) -> Option<f64> {
    let start = &rows[earlier(trend)?];
    let excess = last.excess();
    let exponent =
        libm::log(start.excess().value / excess.value) / libm::log(last.size() / start.size());
    (excess.std_error < 0.05 * excess.value.abs())
        .then_some(exponent * last.dimension() as f64 / 2.0)
}

/// Whether the measurements alone show the rate m^(−2/n), to this fraction of its exponent.
fn shows_rate(trend: RiskTrend, tolerance: f64) -> bool {
    rate(trend).is_some_and(|rate| (rate - 1.0).abs() < tolerance)
}

/// Whether the largest m can speak for all larger ones: the excess follows its leading term there.
///
/// That term may be the predicted one or a measured one, so that a wrong theory can still lose.
pub fn is_large(trend: RiskTrend) -> bool {
    let follows = match trend.last.predicted().curvature() {
        Some(_) => among(trend).is_some() || shows_rate(trend, 0.05),
        // Jumps can slow the rate to m^(−1/n).
        None => rate(trend).is_some_and(|rate| rate > 0.4),
    };
    follows && is_local(&trend.last.setting, trend.last.m)
}

/// Whether a rival's lead over the candidate will last. One that comes from a later term of the
/// series shrinks beside the excess as m grows.
pub fn is_lasting(candidate: RiskTrend, rival: RiskTrend) -> bool {
    let both = candidate.last.c2().zip(rival.last.c2());
    let predicted = both.map(|(base, other)| (other.value - base.value) / base.value.abs());
    let before =
        earlier(candidate).map(|at| rival.rows[at].surplus_over(&candidate.rows[at]).value);
    let last = rival.last.surplus_over(candidate.last).value;
    [predicted, before].into_iter().flatten().any(|other| (other / last - 1.0).abs() < SETTLED)
}

/// Whether measurements with this relative error agree with predictions, and their largest gap in
/// standard errors. The theorem speaks of large m, so the `trends` behind them must reach it.
pub fn agreement(
    pairs: impl Iterator<Item = (Estimate, Computed)>,
    relative_error: f64,
    trends: &[RiskTrend],
) -> (Status, f64) {
    let gap = |(fit, predicted): (Estimate, Computed)| {
        fit.allowing(predicted.error).sigmas_above(predicted.value).abs()
    };
    let sigmas = pairs.map(gap).fold(0.0, f64::max);
    let status = match sigmas {
        _ if !trends.iter().copied().all(is_large) => Status::Undecided,
        DECISIVE.. if trends.iter().all(|trend| shows_rate(*trend, 0.01)) => Status::Contradicted,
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
pub fn among(trend: RiskTrend) -> Option<u64> {
    let c2 = trend.last.c2()?.value;
    let stays = |row: &&RiskRow| is_close(c2, row.dimension(), row.m, row.excess()) == Some(true);
    Some(trend.rows.iter().rev().take_while(stays).last()?.m)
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
    let mut low = setting.k_at(1) as u64;
    let mut high = MAX_POINTS;
    let mut is_sharp = true;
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
