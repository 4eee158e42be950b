//! The verdict on "p = 2 with AᵀA ∝ H is best", from paired differences at the largest m.

use crate::questions::prelude::*;

/// Metrics this near are one: computed optimal weights are known to about this much.
const SAME_METRIC: f64 = 1e-6;

/// How the candidate fared against its rivals. Metrics are named by their place in the list.
pub struct Contest {
    /// The metric with p = 2 and optimal weights or, without one, the best with p = 2.
    pub candidate: Option<usize>,
    /// The distinct rival that the candidate leads by the fewest standard errors, and that number.
    pub closest: Option<(usize, f64)>,
    pub status: Status,
    /// Whether the lead would decide, were the largest m shown to be large.
    pub is_premature: bool,
}

impl Contest {
    pub fn new(trends: &[RiskTrend]) -> Self {
        let last = |index: usize| trends[index].last;
        let euclidean = (0..trends.len()).filter(|&index| last(index).metric.p == 2.0);
        let optimal = trends.iter().position(|it| it.last.metric.is_euclidean(&Weights::Optimal));
        let excess = |index: &usize| last(*index).excess().value;
        let candidate =
            optimal.or_else(|| euclidean.min_by(|a, b| excess(a).total_cmp(&excess(b))));
        let closest = candidate.map(last).and_then(|candidate| {
            let rivals = (0..trends.len()).filter(|&rival| !is_same(last(rival), candidate));
            let leads =
                rivals.map(|rival| (rival, last(rival).excess_over(candidate).sigmas_above_zero()));
            leads.min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let status = match closest {
            Some((_, lead)) if lead < 0.0 || optimal.is_some() => Status::of_margin(lead),
            _ => Status::Undecided,
        };
        let is_large = |(candidate, (rival, _)): (usize, (usize, f64))| {
            onset::is_large(trends[candidate])
                && (status == Status::Confirmed
                    || onset::is_lasting(trends[candidate], trends[rival]))
        };
        let is_premature =
            status != Status::Undecided && !candidate.zip(closest).is_some_and(is_large);
        let status = if is_premature { Status::Undecided } else { status };
        Self { candidate, closest, status, is_premature }
    }
}

/// Whether a rival orders neighbours as the Euclidean candidate does. On a line, every metric does.
fn is_same(rival: &RiskRow, candidate: &RiskRow) -> bool {
    candidate.metric.space.metric().is_same_euclidean(rival.metric.space.metric(), SAME_METRIC)
}
