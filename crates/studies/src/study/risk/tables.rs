//! The risk study's tables.

use super::{Analysis, Fitted, is_known};
use crate::study::keys::Keys;
use crate::study::onset;
use crate::study::risks::{self, Against, Risk};
use crate::study::simulation::matrix_text;
use common::Estimate;
use experiment::Experiment;
use results::table::{Columns, Role, Table};
use std::collections::BTreeMap;

pub(super) fn all(
    experiment: &Experiment,
    cells: &[Risk],
    analyses: &[Analysis],
    within: &[f64],
) -> Vec<Table> {
    let curves = analyses.iter().flat_map(|one| one.curves.iter().map(move |curve| (one, curve)));
    let curves = Vec::from_iter(curves);
    let mut tables = vec![
        risks::table(experiment, cells),
        differences(experiment, &curves),
        coefficients(experiment, &curves),
        series(experiment, &curves),
        samples(experiment, &curves, within),
        diagnosis(experiment, analyses),
    ];
    if experiment.rules.iter().any(|rule| !rule.votes.are_equal()) {
        tables.push(votes(experiment, analyses));
    }
    tables.extend(risks::rules_table(experiment, &rule_pairs(experiment, cells), Role::Key));
    tables
}

type Curves<'a> = [(&'a Analysis<'a>, &'a Fitted<'a>)];

/// Rules that list the same values of k meet at each k. Otherwise every k meets every other.
pub(super) fn rule_pairs<'a>(experiment: &Experiment, cells: &[Risk<'a>]) -> Vec<Against<'a>> {
    let lists = experiment.rules.chunk_by(|a, b| a.name == b.name);
    let lists = BTreeMap::from_iter(
        lists.map(|rules| (&rules[0].name, Vec::from_iter(rules.iter().map(|rule| &rule.k)))),
    );
    risks::rule_pairs(cells, |ours, theirs| {
        let [ours, theirs] = [ours, theirs].map(|one| &one.trace.setting.rule);
        ours.k == theirs.k || lists[&ours.name] != lists[&theirs.name]
    })
}

fn differences(experiment: &Experiment, curves: &Curves) -> Table {
    let caption = "Each rival's excess minus that of the candidate, which has p = 2.";
    let pairs = curves
        .iter()
        .filter_map(|(one, rival)| Some((rival.trace, one.candidate_against(rival)?.trace)));
    let cells =
        pairs.flat_map(|(rival, base)| (0..rival.sizes.len()).map(move |size| (rival, base, size)));
    Columns::new("differences", caption, cells)
        .trace(experiment, |(rival, ..)| rival)
        .key("m", |(rival, _, size)| rival.sizes[size])
        .column("candidate_weights", Role::Choice, |(_, base, _)| base.named.weights.as_str())
        .estimate("difference", "std_error", |(rival, base, size)| {
            rival.cells[size].excess_over(base.cells[size])
        })
        .table()
}

fn coefficients(experiment: &Experiment, curves: &Curves) -> Table {
    let caption = "The limit and the leading terms: predicted, and fitted to the measured cells.";
    let limit = |one: &Analysis| Some(one.predicted.prediction.as_ref()?.limit_risk);
    Columns::new("coefficients", caption, curves)
        .trace(experiment, |(_, curve)| curve.trace)
        .exact("limit_risk", |(one, _)| Some(limit(one)?.value))
        .exact("c2_theory", |(_, curve)| Some(curve.c2_theory?.value))
        .fit("c2_fit", "c2_fit_std_error", |(_, curve)| curve.c2)
        .fit("limit_fit", "limit_fit_std_error", |(_, curve)| curve.limit)
        .possible_fit("exponent", "exponent_std_error", |(_, curve)| Some(curve.law?.exponent))
        .column("limit_risk_error", Role::NumericalError, |(one, _)| Some(limit(one)?.error))
        .column("c2_theory_error", Role::NumericalError, |(_, curve)| Some(curve.c2_theory?.error))
        .column("matrix", Role::Matrix, |(_, curve)| matrix_text(curve.trace.metric.matrix()))
        .exact("c2_edges", |(_, curve)| Some(curve.c2_edges?.value))
        .column("c2_edges_error", Role::NumericalError, |(_, curve)| Some(curve.c2_edges?.error))
        .exact("c4_theory", |(_, curve)| Some(curve.orders.next?.c4.value))
        .column("c4_theory_error", Role::NumericalError, |(_, curve)| {
            Some(curve.orders.next?.c4.error)
        })
        .possible_fit("c4_fit", "c4_fit_std_error", |(_, curve)| curve.orders.c4)
        .possible_fit("c3_fit", "c3_fit_std_error", |(_, curve)| curve.orders.c3)
        .possible_fit("remainder_exponent", "remainder_std_error", |(_, curve)| {
            curve.orders.remainder
        })
        .table()
}

fn series(experiment: &Experiment, curves: &Curves) -> Table {
    let caption = "The fitted series for the excess: the sum of coefficient × m^(−power).";
    let terms =
        curves.iter().flat_map(|&(_, curve)| curve.series.iter().map(move |term| (curve, *term)));
    Columns::new("series", caption, terms)
        .trace(experiment, |(curve, _)| curve.trace)
        .column("terms", Role::Choice, |(curve, _)| curve.series.len())
        .key("power", |(_, (power, _))| power)
        .fit("coefficient", "std_error", |(_, (_, coefficient))| Some(coefficient))
        .table()
}

fn samples(experiment: &Experiment, curves: &Curves, within: &[f64]) -> Table {
    let caption = "The sample size from which the excess is within ε, and how many samples the \
                   candidate saves.";
    let largest = experiment.sampling.m.last().map_or(0.0, |&m| m as f64);
    let levels =
        curves.iter().flat_map(|&(one, curve)| (0..within.len()).map(move |at| (one, curve, at)));
    Columns::new("samples", caption, levels)
        .trace(experiment, |(_, curve, _)| curve.trace)
        .key("epsilon", |(.., at)| within[at])
        .possible_fit("samples", "std_error", |(_, curve, at)| curve.sizes[at])
        .possible_fit("saved_by_candidate", "saved_std_error", |(one, curve, at)| {
            let size = curve.sizes[at].filter(is_known)?;
            let best = one.candidate_against(curve)?.sizes[at].filter(is_known)?;
            // The two errors mostly move together, so this one errs on the high side.
            let std_error = libm::hypot(size.std_error, best.std_error);
            Some(Estimate { value: size.value - best.value, std_error })
        })
        .detail("extrapolated", |(_, curve, at)| Some(curve.sizes[at]?.value > largest))
        .table()
}

fn diagnosis(experiment: &Experiment, analyses: &[Analysis]) -> Table {
    let caption = "What the theory says of each problem, and the verdict on its best metric.";
    Columns::new("diagnosis", caption, analyses)
        .setting(experiment, |one| one.setting)
        .exact("bayes_risk", |one| one.predicted.bayes_risk.value)
        .column("bayes_risk_error", Role::NumericalError, |one| one.predicted.bayes_risk.error)
        .exact("theorem_applies", |one| {
            one.predicted.prediction.as_ref().is_some_and(|it| it.applies())
        })
        .exact("h", |one| {
            Some(one.predicted.prediction.as_ref()?.curvature.as_ref()?.definiteness().to_string())
        })
        .detail("leading_term_from", |one| onset::among(one.predicted, one.main().trace))
        .column("verdict", Role::Verdict, |one| one.contest.status.to_string())
        .column("margin", Role::Verdict, |one| one.contest.closest.map(|(_, lead)| lead))
        .exact("c2_basis", |one| Some(one.predicted.scope()?.to_string()))
        .table()
}

fn votes(experiment: &Experiment, analyses: &[Analysis]) -> Table {
    let mut ranks = Vec::new();
    for one in analyses {
        let rule = one.setting.rule_at(one.main().trace.sizes.last().copied().unwrap_or(1));
        let weights = rule.as_vote().map_or(&[][..], knn::Vote::weights);
        ranks.extend((1usize..).zip(weights).map(|(rank, weight)| (one.setting, rank, *weight)));
    }
    Columns::new("votes", "The weight of each rank's vote, at the largest m.", ranks)
        .setting(experiment, |(setting, ..)| setting)
        .key("rank", |(_, rank, _)| rank)
        .exact("weight", |(.., weight)| weight)
        .table()
}
