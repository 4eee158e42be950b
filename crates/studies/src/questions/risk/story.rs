//! The risk study's findings in words.

use super::analysis::{Analysis, DESCRIBED, TrendFit};
use super::{later_terms, standing};
use crate::questions::prelude::*;

pub fn tell(experiment: &Experiment, analyses: &[Analysis], within: &[f64], outcome: &mut Outcome) {
    let largest = size(experiment.sampling.m.last().copied().unwrap_or(0));
    let described: Vec<&Analysis> = match analyses {
        [first, .., last] if analyses.len() > DESCRIBED => vec![first, last],
        _ => analyses.iter().collect(),
    };
    let cells = analyses.iter().map(|one| one.main().trend.rows.len()).sum::<usize>();
    if experiment.compares_metrics() {
        add_verdicts(analyses, &largest, outcome);
        outcome.summary.extend(described.iter().filter_map(|one| headline(one, &largest)));
        standing::add_coefficients(analyses, outcome);
        later_terms::add_claims(analyses, outcome);
        outcome.diagnosis = standing::diagnosis(analyses);
    } else {
        // The file does not ask about the paper, so the paper comes up only where the run decides.
        let mut aside = Outcome::default();
        standing::add_coefficients(analyses, &mut aside);
        later_terms::add_claims(analyses, &mut aside);
        let is_decided = |claim: &Claim| claim.status != Status::Undecided;
        if aside.claims.iter().all(is_decided) {
            outcome.summary.extend(aside.summary);
        }
        outcome.claims.extend(aside.claims.into_iter().filter(is_decided));
    }
    if experiment.compares_metrics()
        || experiment.rules.len() == 1
        || !experiment.sampling.within.is_empty()
    {
        let answered = described.iter().take(if analyses.len() > DESCRIBED { 2 } else { 1 });
        outcome.summary.extend(answered.filter_map(|one| practical_answer(one, within)));
    }
    let settings = experiment.cases.len() * experiment.rules.len();
    let has_optimal = experiment.weights.iter().any(|weights| matches!(weights, Weights::Optimal));
    if cells < analyses.len() * experiment.sampling.m.len()
        || (analyses.len() < settings && !has_optimal)
    {
        outcome.diagnosis.push("Cells with k above m are left out.".into());
    }
    let metrics = experiment.p.len() * experiment.weights.len();
    let whole = analyses.iter().filter(|one| one.fits.len() == metrics).count();
    if let (without @ 1.., true) = (settings - whole, has_optimal) {
        outcome.diagnosis.push(format!(
            "No best weights exist in {without} settings, so their optimal cells are left out."
        ));
    }
}

fn headline(
    one @ Analysis { setting, fits, contest, .. }: &Analysis,
    largest: &str,
) -> Option<String> {
    let label = setting.label();
    let main = one.main();
    let (rival, lead) = contest.closest?;
    let candidate = main.metric.label();
    let rival = fits[rival].metric.label();
    let status = contest.status;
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
        Status::Confirmed => format!(
            "{label}: {status}. [{candidate}] beats every rival by {lead} standard errors or more."
        ),
        _ if lead >= DECISIVE => format!(
            "{label}: of these metrics [{candidate}] is best, by {lead} standard errors. The paper's claim is tested only where the weights include \"optimal\"."
        ),
        _ => format!(
            "{label}: {status}. [{candidate}] leads [{rival}] by {lead} standard errors, and {DECISIVE} would decide."
        ),
    })
}

fn add_verdicts(analyses: &[Analysis], largest: &str, outcome: &mut Outcome) {
    let contests =
        || analyses.iter().filter_map(|one| Some((one.contest.status, one.contest.closest?.1)));
    let Some(least) = contests().map(|(_, lead)| lead).min_by(f64::total_cmp) else { return };
    let count = |status| contests().filter(|(found, _)| *found == status).count();
    let mut statuses = [Status::Contradicted, Status::Undecided, Status::Confirmed]
        .into_iter()
        .filter(|status| count(*status) > 0);
    let tally =
        listed(statuses.clone().rev().map(|status| format!("{status} in {}", count(status))));
    let measured =
        format!("{tally} of {} at m = {largest}", counted(contests().count(), "setting"));
    if analyses.len() > 1 && count(Status::Undecided) < contests().count() {
        outcome.summary.push(format!("That p = 2 with AᵀA ∝ H minimises the risk is {measured}."));
    }
    outcome.claims.push(Claim::new(
        "Snapp and Venkatesh, III",
        "p = 2 with AᵀA ∝ H minimises the risk at large m",
        measured,
        format!("the least lead over a rival is {} standard errors", rounded(least, 3)),
        statuses.next().unwrap_or(Status::Undecided),
    ));
}

/// How many samples the plain metric needs, and what the candidate saves.
fn practical_answer(one: &Analysis, within: &[f64]) -> Option<String> {
    let main = one.main();
    let is_plain = |fit: &&TrendFit| fit.metric.is_euclidean(&Weights::Identity);
    let plain = one.fits.iter().find(is_plain).unwrap_or(main);
    let (level, needed, best) = (0..within.len()).rev().find_map(|at| {
        Some((within[at], plain.known_size(at)?.value, main.known_size(at)?.value))
    })?;
    let limit = main.trend.last.baseline();
    let label = one.setting.label();
    let count = size(rounded(needed, 2).ceil() as u64);
    let saving = match best < needed {
        true => {
            format!("; [{}] needs {} fewer", main.metric.label(), percent(1.0 - best / needed))
        }
        false => String::new(),
    };
    Some(format!(
        "{label}: [{}] needs about {count} samples to come within {level} of {limit}{saving} (see samples.csv).",
        plain.metric.label()
    ))
}
