//! The risk study's findings in words.

use super::{Finding, Fitted, is_known};
use crate::experiment::{Experiment, Weights};
use crate::outcome::{Claim, DECISIVE, Outcome, Status};
use crate::study::grid::{Measured, Trace};
use crate::study::{Setting, onset};
use crate::wording::{counted, listed, percent, rounded, size};

use estimator::{Estimate, Stop};
use theory::Computed;

/// With more settings than this, they are counted, and only the first and last are described.
const DESCRIBED: usize = 6;

pub(super) fn tell(
    experiment: &Experiment,
    findings: &[Finding],
    within: &[f64],
    outcome: &mut Outcome,
) {
    let largest = size(experiment.sampling.m.last().copied().unwrap_or(0));
    let described: Vec<&Finding> = match findings {
        [first, .., last] if findings.len() > DESCRIBED => vec![first, last],
        _ => findings.iter().collect(),
    };
    outcome.summary.extend(described.iter().filter_map(|finding| headline(finding, &largest)));
    add_verdicts(findings, &largest, outcome);
    add_coefficients(findings, outcome);
    let answered = described.iter().take(if findings.len() > DESCRIBED { 2 } else { 1 });
    outcome.summary.extend(answered.filter_map(|finding| practical_answer(finding, within)));
    outcome.diagnosis = diagnosis(findings);
    let without = findings.iter().filter(|finding| finding.setting.best_weights.is_err()).count();
    if without > 0 && experiment.weights.iter().any(|weights| matches!(weights, Weights::Optimal)) {
        outcome.diagnosis.push(format!(
            "No best weights exist in {without} settings, so their optimal cells are left out."
        ));
    }
}

fn headline(
    finding @ Finding { setting, curves, contest }: &Finding,
    largest: &str,
) -> Option<String> {
    let (label, main) = (setting.label(), finding.main()?);
    let Some((rival, lead)) = contest.closest else {
        let (risk, excess) = (main.trace.last().risk(), main.trace.last().excess());
        let rate = main
            .law
            .map_or(String::new(), |law| format!(", falling with the exponent {}", law.exponent));
        let label = if curves.len() > 1 { listed([label, main.trace.label()]) } else { label };
        return Some(format!(
            "{label}: at m = {largest} the risk is {risk} and the excess {excess}{rate}."
        ));
    };
    let (candidate, rival, status) =
        (main.trace.label(), curves[rival].trace.label(), contest.status);
    let lead = (10.0 * lead).trunc() / 10.0;
    Some(match status {
        _ if contest.is_premature => {
            let (first, second) = if lead > 0.0 { (candidate, rival) } else { (rival, candidate) };
            format!(
                "{label}: {status}. At m = {largest}, [{first}] leads [{second}] by {} standard errors, but the claim is about large m; add larger sizes.",
                lead.abs()
            )
        }
        Status::Contradicted => format!(
            "{label}: {status}. [{rival}] beats [{candidate}] by {} standard errors.",
            -lead
        ),
        _ if lead >= DECISIVE => {
            let caveat = if status == Status::Confirmed {
                ""
            } else {
                ", but its weights are not the optimal ones"
            };
            format!(
                "{label}: {status}. [{candidate}] beats every rival by {lead} standard errors or more{caveat}."
            )
        }
        _ => format!(
            "{label}: {status}. [{candidate}] leads [{rival}] by {lead} standard errors, and {DECISIVE} would decide."
        ),
    })
}

fn add_verdicts(findings: &[Finding], largest: &str, outcome: &mut Outcome) {
    let contests = || {
        findings
            .iter()
            .filter_map(|finding| Some((finding.contest.status, finding.contest.closest?.1)))
    };
    let Some(least) = contests().map(|(_, lead)| lead).min_by(f64::total_cmp) else { return };
    let count = |status| contests().filter(|(found, _)| *found == status).count();
    let statuses = [Status::Contradicted, Status::Undecided, Status::Confirmed]
        .into_iter()
        .filter(|status| count(*status) > 0);
    let tally =
        listed(statuses.clone().rev().map(|status| format!("{status} in {}", count(status))));
    let measured =
        format!("{tally} of {} at m = {largest}", counted(contests().count(), "setting"));
    if findings.len() > 1 {
        outcome
            .summary
            .insert(0, format!("That p = 2 with AᵀA ∝ H minimises the risk is {measured}."));
    }
    outcome.claims.extend(statuses.take(1).map(|status| Claim {
        source: "Snapp and Venkatesh, III".into(),
        stated: "p = 2 with AᵀA ∝ H minimises the risk at large m".into(),
        measured: measured.clone(),
        margin: format!("the least lead over a rival is {} standard errors", rounded(least, 3)),
        status,
    }));
}

fn add_coefficients(findings: &[Finding], outcome: &mut Outcome) {
    let pairs = || {
        findings
            .iter()
            .flat_map(|finding| &finding.curves)
            .filter_map(|curve| curve.c2.zip(curve.c2_theory))
    };
    let Some(error) =
        pairs().map(|(fit, _)| fit.std_error / fit.value.abs()).max_by(f64::total_cmp)
    else {
        return;
    };
    let traces = findings.iter().flat_map(|finding| {
        let compared =
            finding.curves.iter().filter(|curve| curve.c2.and(curve.c2_theory).is_some());
        compared.map(|curve| (finding.setting, curve.trace))
    });
    let (status, sigmas) = agreement(pairs(), error, traces);
    let measured =
        format!("{} of c2, to {} or better", counted(pairs().count(), "fit"), percent(error));
    outcome.summary.push(match sigmas {
        DECISIVE.. => {
            format!("In {measured}, the theory is missed by up to {sigmas:.1e} standard errors.")
        }
        _ => format!("In {measured}, the theory is matched within {sigmas:.1} standard errors."),
    });
    if sigmas >= DECISIVE && status == Status::Undecided {
        outcome
            .summary
            .push("These sizes are too small to show the rate m^(−2/n); add a larger m.".into());
    }
    outcome.claims.push(Claim {
        source: "Snapp and Venkatesh, Theorem 1".into(),
        stated: "R_m = R∞ + c2 m^(−2/n) + …, with c2 as given".into(),
        measured,
        margin: format!("all within {sigmas:.1} standard errors"),
        status,
    });
}

/// Whether measurements with this relative error agree with predictions, and their largest gap in
/// standard errors. The theorem speaks of large m, so the `traces` behind them must reach it.
pub(crate) fn agreement<'a>(
    pairs: impl Iterator<Item = (Estimate, Computed)>,
    relative_error: f64,
    mut traces: impl Iterator<Item = (&'a Setting<'a>, &'a Trace<'a>)>,
) -> (Status, f64) {
    let gap = |(fit, predicted): (Estimate, Computed)| {
        Estimate { std_error: libm::hypot(fit.std_error, predicted.error), ..fit }
            .sigmas_above(predicted.value)
            .abs()
    };
    let sigmas = pairs.map(gap).fold(0.0, f64::max);
    let status = match sigmas {
        DECISIVE..
            if traces.all(|(setting, trace)| {
                onset::is_large(setting, trace) && onset::shows_rate(setting, trace, 0.01)
            }) =>
        {
            Status::Contradicted
        }
        ..DECISIVE
            if relative_error < 0.05
                && traces.all(|(setting, trace)| onset::is_large(setting, trace)) =>
        {
            Status::Confirmed
        }
        _ => Status::Undecided,
    };
    (status, sigmas)
}

/// How many samples the plain metric needs, and what the candidate saves.
fn practical_answer(finding: &Finding, within: &[f64]) -> Option<String> {
    let main = finding.main()?;
    let is_plain =
        |curve: &&Fitted| curve.trace.p == 2.0 && curve.trace.weights == Weights::Identity.name();
    let plain = finding.curves.iter().find(is_plain).unwrap_or(main);

    let (level, needed, best) = (0..within.len()).rev().find_map(|i| {
        Some((
            within[i],
            plain.sizes[i].filter(is_known)?.value,
            main.sizes[i].filter(is_known)?.value,
        ))
    })?;
    let limit = if finding.setting.prediction.is_some() { "R∞" } else { "R*" };
    let (label, count) = (finding.setting.label(), size(rounded(needed, 2).ceil() as u64));
    let saving = match best < needed {
        true => format!("; [{}] needs {} fewer", main.trace.label(), percent(1.0 - best / needed)),
        false => String::new(),
    };
    Some(format!(
        "{label}: [{}] needs about {count} samples to come within {level} of {limit}{saving} (see samples.csv).",
        plain.trace.label()
    ))
}

/// One line for each distinct thing that the theory says, with the settings that it holds for.
fn diagnosis(findings: &[Finding]) -> Vec<String> {
    let mut groups: Vec<(String, Vec<&Finding>)> = Vec::new();
    for finding in findings {
        let text = standing(finding);
        match groups.iter_mut().find(|(known, _)| *known == text) {
            Some((_, members)) => members.push(finding),
            None => groups.push((text, vec![finding])),
        }
    }
    let line = |(text, members): (String, Vec<&Finding>)| match members.len() {
        count if findings.len() > DESCRIBED => {
            format!("In {count} of {} settings: {text}", findings.len())
        }
        count if count == findings.len() => text,
        _ => format!(
            "For {}: {text}",
            Vec::from_iter(members.iter().map(|member| member.setting.label())).join("; ")
        ),
    };
    let mut lines: Vec<String> = groups.into_iter().take(2 * DESCRIBED).map(line).collect();

    let applicable = findings.iter().filter(|finding| finding.setting.curvature().is_some());
    let onsets: Vec<Option<u64>> =
        applicable.map(|finding| onset::among(finding.setting, finding.main()?.trace)).collect();
    if let Some(latest) = onsets.iter().flatten().max() {
        lines.push(format!(
            "Among the measured sizes, the leading term is within 10% of the excess from m = {}.",
            size(*latest)
        ));
    }
    if let never @ 1.. = onsets.iter().filter(|onset| onset.is_none()).count() {
        lines.push(format!(
            "In {}, the largest m does not show the leading term within 10% of the excess.",
            counted(never, "setting")
        ));
    }
    lines
}

fn standing(Finding { setting, .. }: &Finding) -> String {
    let Some(prediction) = &setting.prediction else {
        return "k grows with m, so Theorem 1 does not apply. The excess is over R*, and its exponent is fitted.".into();
    };
    let h = prediction
        .curvature
        .as_ref()
        .map_or("H does not exist".into(), |h| format!("H is {}", h.definiteness()));
    if prediction.applies() {
        return format!("Every hypothesis of Theorem 1 holds, and {h}.");
    }
    let failed = prediction.hypotheses.iter().filter(|hypothesis| !hypothesis.holds);
    let failed = Vec::from_iter(
        failed
            .map(|hypothesis| format!("that {}, but {}", hypothesis.statement, hypothesis.reason)),
    );
    format!(
        "Theorem 1 does not apply, so c2 is not predicted and the exponent is fitted. It assumes {}. {h}.",
        failed.join("; ")
    )
}

/// A warning for each way in which cells stopped short of the precision.
pub(crate) fn shortfalls(all: &[Measured]) -> Vec<String> {
    let warning = |(stop, what): (Stop, &str)| {
        let traces =
            all.iter().flat_map(|one| one.traces.iter().map(move |trace| (one.setting, trace)));
        let cells = traces.flat_map(|(setting, trace)| {
            trace.by_size().map(move |(m, cell)| (setting, trace, m, cell))
        });
        let mut stopped = cells.filter(|(.., cell)| cell.stop == stop);
        let (setting, trace, m, _) = stopped.next()?;
        let others = match stopped.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!(
            "the cell [{}, {}, m = {}]{others} {what}",
            setting.label(),
            trace.label(),
            size(m)
        ))
    };
    [
        (Stop::Capped, "hit the cap on trials before the precision; raise sampling.max_trials"),
        (Stop::NearZero, "hit the default cap on trials for an excess that may be zero; set sampling.max_trials to go on"),
        (Stop::Rounding, "stopped short of the precision, where rounding errors take over"),
    ]
    .into_iter()
    .filter_map(warning)
    .collect()
}
