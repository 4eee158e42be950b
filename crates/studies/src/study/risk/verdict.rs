//! The verdict on "p = 2 with AᵀA ∝ H is best", from paired differences at the largest m.

use super::Analysis;
use crate::study::simulation::Trace;
use crate::study::{Predicted, onset};
use experiment::{Experiment, Weights};
use results::outcome::{DECISIVE, Status, Verdict};

/// Metrics this near are one: computed optimal weights are known to about this much.
const SAME_METRIC: f64 = 1e-6;

/// How the candidate fared against its rivals. Metrics are named by their place in the list.
pub(super) struct Contest {
    /// The metric with p = 2 and optimal weights or, without one, the best with p = 2.
    pub candidate: Option<usize>,
    /// The distinct rival that the candidate leads by the fewest standard errors, and that number.
    pub closest: Option<(usize, f64)>,
    pub status: Status,
    /// Whether the lead would decide, were the largest m shown to be large.
    pub is_premature: bool,
}

impl Contest {
    pub fn new(predicted: &Predicted, traces: &[Trace]) -> Self {
        let euclidean = || (0..traces.len()).filter(|&index| traces[index].named.p == 2.0);
        let excess = |index: &usize| traces[*index].last().excess().value;
        let optimal =
            euclidean().find(|&index| traces[index].named.weights == Weights::Optimal.name());
        let candidate =
            optimal.or_else(|| euclidean().min_by(|a, b| excess(a).total_cmp(&excess(b))));
        let closest = candidate.and_then(|candidate| {
            let rivals =
                traces.iter().enumerate().filter(|(_, rival)| !is_same(rival, &traces[candidate]));
            let leads = rivals.map(|(index, rival)| {
                (index, rival.last().excess_over(traces[candidate].last()).sigmas_above(0.0))
            });
            leads.min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let status = match closest {
            Some((_, lead)) if lead <= -DECISIVE => Status::Contradicted,
            Some((_, lead)) if lead >= DECISIVE && optimal.is_some() => Status::Confirmed,
            _ => Status::Undecided,
        };
        let is_large = |(candidate, (rival, _)): (usize, (usize, f64))| {
            let (candidate, rival) = (&traces[candidate], &traces[rival]);
            onset::is_large(predicted, candidate)
                && (status == Status::Confirmed || onset::is_lasting(predicted, candidate, rival))
        };
        let is_premature =
            status != Status::Undecided && !candidate.zip(closest).is_some_and(is_large);
        let status = if is_premature { Status::Undecided } else { status };
        Self { candidate, closest, status, is_premature }
    }
}

/// Whether a rival orders neighbours as the Euclidean candidate does. On a line, every metric does.
fn is_same(rival: &Trace, candidate: &Trace) -> bool {
    candidate.metric.is_same_euclidean(&rival.metric, SAME_METRIC)
}

pub(super) fn record(
    experiment: &Experiment,
    Analysis { setting, curves, contest, .. }: &Analysis,
) -> Verdict {
    Verdict {
        parameters: experiment.swept.iter().cloned().zip(setting.case.parameters.clone()).collect(),
        k: setting.rule.k.label(),
        verdict: contest.status,
        margin: contest.closest.map(|(_, lead)| lead).filter(|lead| lead.is_finite()),
        closest_rival: contest.closest.map(|(rival, _)| curves[rival].trace.named.label()),
    }
}
