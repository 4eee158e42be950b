//! How much of the best matrix's gain a learned one recovers.

use crate::study::risks::Risk;
use common::Estimate;
use common::wording::{listed, size};
use estimator::Adaptive;
use experiment::Weights;
use results::outcome::{Claim, DECISIVE, Outcome, Status};

/// Adds the shares at each m, if the file has a learned metric beside the identity and the optimal A.
pub fn tell(cells: &[Risk], outcome: &mut Outcome) {
    let learned = cells.iter().filter(|one| {
        one.trace.setting.rule.metric == Some(Adaptive::Learned)
            && is_euclidean(one, &Weights::Identity)
    });
    let learned = Vec::from_iter(learned);
    for curve in learned.chunk_by(|a, b| std::ptr::eq(a.trace, b.trace)) {
        let shares =
            Vec::from_iter(curve.iter().filter_map(|one| Some((one.m(), share(cells, one)?))));
        let Some((_, last)) = shares.last() else { continue };
        let each =
            shares.iter().map(|(m, share)| format!("{}% at m = {}", share.scaled(100.0), size(*m)));
        let (measured, margin) = (listed(each), last.sigmas_above(0.0));
        let label = curve[0].trace.setting.label();
        outcome.summary.push(format!("Of the best A's gain, [{label}] recovers {measured}."));
        outcome.claims.push(Claim {
            source: "Snapp and Venkatesh, carried on".into(),
            stated: "An A that is learned from the sample recovers some of the best A's gain"
                .into(),
            measured,
            margin: format!("{margin:.0} standard errors at the largest m"),
            status: if margin > DECISIVE { Status::Illustrated } else { Status::Undecided },
        });
    }
}

fn is_euclidean(cell: &Risk, weights: &Weights) -> bool {
    cell.trace.named.p == 2.0 && cell.trace.named.weights == weights.name()
}

/// There is none where the best A gains nothing clearly. The error treats the two gains as independent.
fn share(cells: &[Risk], learned: &Risk) -> Option<Estimate> {
    let ours = learned.trace.setting;
    let fixed = |weights: Weights| {
        cells.iter().find(|one| {
            let theirs = one.trace.setting;
            (theirs.case_index, one.k(), one.m()) == (ours.case_index, learned.k(), learned.m())
                && (&theirs.rule.votes, theirs.rule.metric) == (&ours.rule.votes, None)
                && is_euclidean(one, &weights)
        })
    };
    let plain = fixed(Weights::Identity)?;
    let (gain, most) = (plain.gap(*learned), plain.gap(*fixed(Weights::Optimal)?));
    let value = gain.value / most.value;
    let std_error = libm::hypot(gain.std_error, value * most.std_error) / most.value;
    (most.sigmas_above(0.0) > DECISIVE).then_some(Estimate { value, std_error })
}
