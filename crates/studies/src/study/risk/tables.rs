//! The risk study's tables.

use super::{Finding, Fitted, is_known};
use crate::experiment::Experiment;
use crate::study::{grid, onset};
use crate::table::{Role, Table, Value};
use crate::values;
use estimator::{Estimate, Stop};
use nalgebra::DMatrix;

/// The tables without their rows.
pub(super) fn blank(experiment: &Experiment) -> Vec<Table> {
    usual(experiment).into_iter().chain(votes_table(experiment)).collect()
}

fn usual(experiment: &Experiment) -> [Table; 6] {
    let table = |name, caption| grid::table(experiment, name, caption);
    let by_metric = |name, caption| table(name, caption).keys(["p", "weights"]);
    let risk = by_metric(
        "risk",
        "The risk of each cell, and its excess over R∞ or, where k grows with m, over R*.",
    )
    .keys(["m"])
    .estimate("risk", "risk_std_error")
    .estimate("excess", "std_error")
    .detail("trials")
    .column("engine", Role::Engine)
    .exact("neighbours")
    .detail("stopped");
    let differences = by_metric(
        "differences",
        "Each rival's excess minus that of the candidate, which has p = 2.",
    )
    .keys(["m"])
    .choice("candidate_weights")
    .estimate("difference", "std_error");
    let coefficients = by_metric(
        "coefficients",
        "The limit and the leading term: predicted, and fitted to the measured cells.",
    )
    .exact("limit_risk")
    .exact("c2_theory")
    .fit("c2_fit", "c2_fit_std_error")
    .fit("limit_fit", "limit_fit_std_error")
    .possible_fit("exponent", "exponent_std_error")
    .column("limit_risk_error", Role::NumericalError)
    .column("c2_theory_error", Role::NumericalError)
    .column("matrix", Role::Matrix);
    let series = by_metric(
        "series",
        "The fitted series for the excess: the sum of coefficient × m^(−power).",
    )
    .choice("terms")
    .keys(["power"])
    .fit("coefficient", "std_error");
    let caption = "The sample size from which the excess is within ε, and how many samples the candidate saves.";
    let samples = by_metric("samples", caption)
        .keys(["epsilon"])
        .possible_fit("samples", "std_error")
        .possible_fit("saved_by_candidate", "saved_std_error")
        .detail("extrapolated");
    let diagnosis = table(
        "diagnosis",
        "What the theory says of each problem, and the verdict on its best metric.",
    )
    .exact("bayes_risk")
    .column("bayes_risk_error", Role::NumericalError)
    .exact("theorem_applies")
    .exact("h")
    .detail("leading_term_from")
    .column("verdict", Role::Verdict)
    .column("margin", Role::Verdict);

    [risk, differences, coefficients, series, samples, diagnosis]
}

fn votes_table(experiment: &Experiment) -> Option<Table> {
    let table =
        grid::table(experiment, "votes", "The weight of each rank's vote, at the largest m.");
    (!experiment.rule.votes.are_equal()).then(|| table.keys(["rank"]).exact("weight"))
}

pub(super) fn all(experiment: &Experiment, findings: &[Finding], within: &[f64]) -> Vec<Table> {
    let [mut risk, mut differences, mut coefficients, mut series, mut samples, mut diagnosis] =
        usual(experiment);
    let largest = experiment.sampling.m.last().map_or(0.0, |&m| m as f64);
    for finding @ Finding { setting, curves, contest } in findings {
        let candidate = contest.candidate.map(|index| &curves[index]);
        let prediction = setting.prediction.as_ref();
        for curve @ Fitted { trace, .. } in curves {
            let keys = || setting.keys().chain(values![trace.p, trace.weights]);
            for (size, (m, cell)) in trace.by_size().enumerate() {
                let job = &trace.jobs[size];
                let details = values![
                    cell.trials,
                    trace.engines[size].to_string(),
                    job.cell().rule.k(),
                    stop_name(cell.stop)
                ];
                risk.push(
                    keys()
                        .chain(values![m])
                        .chain(Value::pair(cell.risk()))
                        .chain(Value::pair(cell.excess()))
                        .chain(details),
                );
                if let Some(candidate) =
                    candidate.filter(|candidate| !std::ptr::eq(*candidate, curve))
                {
                    let difference = Value::pair(cell.excess_over(&candidate.trace.cells[size]));
                    differences
                        .push(keys().chain(values![m, candidate.trace.weights]).chain(difference));
                }
            }
            let predicted = [prediction.map(|prediction| prediction.limit_risk), curve.c2_theory];
            let fits = [curve.c2, curve.limit, curve.law.map(|law| law.exponent)];
            coefficients.push(
                keys()
                    .chain(predicted.map(|figure| figure.map(|figure| figure.value).into()))
                    .chain(fits.into_iter().flat_map(Value::pair))
                    .chain(predicted.map(|figure| figure.map(|figure| figure.error).into()))
                    .chain(values![matrix_text(trace.matrix())]),
            );
            for &(power, coefficient) in &curve.series {
                series.push(
                    keys()
                        .chain(values![curve.series.len(), power])
                        .chain(Value::pair(coefficient)),
                );
            }
            for (index, size) in curve.sizes.iter().enumerate() {
                let best = candidate.and_then(|candidate| candidate.sizes[index]);
                let is_rival = candidate.is_some_and(|candidate| !std::ptr::eq(candidate, curve));
                let both = size.filter(is_known).zip(best.filter(is_known)).filter(|_| is_rival);
                // The two errors mostly move together, so this one errs on the high side.
                let saved = both.map(|(size, best)| Estimate {
                    value: size.value - best.value,
                    std_error: libm::hypot(size.std_error, best.std_error),
                });
                let details = Value::pair(saved)
                    .into_iter()
                    .chain(values![size.map(|size| size.value > largest)]);
                samples.push(
                    keys().chain(values![within[index]]).chain(Value::pair(*size)).chain(details),
                );
            }
        }
        diagnosis.push(setting.keys().chain(values![
            setting.bayes_risk.value,
            setting.bayes_risk.error,
            setting.curvature().is_some(),
            prediction.and_then(|prediction| Some(
                prediction.curvature.as_ref()?.definiteness().to_string()
            )),
            finding.main().and_then(|main| onset::among(setting, main.trace)),
            contest.status.to_string(),
            contest.closest.map(|(_, lead)| lead),
        ]));
    }
    let mut tables = vec![risk, differences, coefficients, series, samples, diagnosis];
    tables.extend(votes_table(experiment).map(|table| with_votes(table, findings)));
    tables
}

fn with_votes(mut table: Table, findings: &[Finding]) -> Table {
    for finding in findings {
        let weights = finding
            .main()
            .and_then(|main| main.trace.jobs.last())
            .and_then(|job| job.cell().rule.as_vote())
            .map_or(&[][..], knn::Vote::weights);
        (1usize..).zip(weights).for_each(|(rank, weight)| {
            table.push(finding.setting.keys().chain(values![rank, *weight]))
        });
    }
    table
}

fn stop_name(stop: Stop) -> &'static str {
    match stop {
        Stop::Precise => "precision",
        Stop::Capped => "max_trials",
        Stop::NearZero => "near_zero",
        Stop::Rounding => "rounding",
    }
}

/// Such as `1 0; 0 1`.
pub(crate) fn matrix_text(matrix: &DMatrix<f64>) -> String {
    let row = |i: usize| {
        Vec::from_iter(matrix.row(i).iter().map(|entry| Value::from(*entry).to_string())).join(" ")
    };
    Vec::from_iter((0..matrix.nrows()).map(row)).join("; ")
}
