//! (9): how far the error on the sample can be from L_m, once the sample is condensed to J points.

use super::Survey;
use super::cell::Trial;
use super::checks::require_one_neighbour;
use super::findings::{Findings, Row, blank, dashed, figure, measured, sample_size_axis};
use super::tails::{Comparison, Exceedances, tail_claim};
use super::verdict::short;
use crate::experiment::{Experiment, SurveySettings};
use crate::outcome::Outcome;
use crate::table::{Role, Table};
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use estimator::survey::{prototypes, squared_miss};
use figure::Axis;
use std::f64::consts::{LN_2, LN_10};
use theory::bounds::{condensed_tail_useful_from, ln_condensed_tail};

pub struct CondensedBound;

impl Survey for CondensedBound {
    fn looks_at_single_samples(&self) -> bool {
        true
    }

    fn check(&self, experiment: &Experiment) -> Result<()> {
        let smallest = experiment.sampling.m[0];
        if let Some(kept) = experiment.survey.kept.iter().find(|&&kept| kept as u64 > smallest) {
            let message = format!(
                "{kept} points cannot be kept from m = {smallest}; keep fewer or raise the smallest m"
            );
            return Err(experiment.error_at("survey.kept", message));
        }
        require_one_neighbour(experiment)
    }

    fn key(&self, settings: &SurveySettings) -> String {
        format!("kept={:?}", settings.kept)
    }

    fn seconds(&self, settings: &SurveySettings, m: f64, tests: f64, search: f64) -> f64 {
        settings.kept.len() as f64 * (m + tests + 8000.0) * search
    }

    /// For each J: the error on the sample, and L_m with its standard error.
    fn measure(&self, trial: &Trial) -> Vec<f64> {
        let each = |&count: &usize| {
            let kept = prototypes(&trial.setup, &trial.sample, count);
            let (classifier, rules) = (trial.setup.classifier(&kept), trial.rules());
            let Estimate { value, std_error } = trial.risks(&classifier, &rules)[0].risk;
            [classifier.errors_on(&rules, &trial.sample)[0], value, std_error]
        };
        trial.settings.kept.iter().flat_map(each).collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![deviations_table(experiment), bound_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let SurveySettings { kept, epsilon, .. } = &findings.experiment.survey;
        let epsilons = if epsilon.is_empty() { &vec![0.1] } else { epsilon };
        let mut deviations = deviations_table(findings.experiment);
        let mut bounds = bound_table(findings.experiment);
        let mut comparisons = Vec::new();
        for row in &findings.rows {
            for (part, &count) in kept.iter().enumerate() {
                let (guesses, mse, median) =
                    (guesses(row, part), mse(row, part), bounded_median(row, count));
                let largest = guesses
                    .iter()
                    .map(|(guess, risk)| (guess - risk.value).abs())
                    .fold(0.0, f64::max);
                deviations.push(
                    findings.line(row, values![count, mse.value, mse.std_error, largest, median]),
                );
                for &epsilon in epsilons {
                    let logarithm =
                        ln_condensed_tail(row.m() as f64, dimension(row), count, epsilon) / LN_10;
                    let reached = Exceedances::count(&guesses, epsilon).seen.count;
                    let useful = condensed_tail_useful_from(dimension(row), count, epsilon);
                    bounds.push(
                        findings.line(row, values![count, epsilon, logarithm, reached, useful]),
                    );
                }
                // A tiny bound cannot be tested by counting, so each row is tested where it is ½.
                if median < 1.0 {
                    let name =
                        format!("{}, J = {count}, ε = {}", findings.name(row), short(median));
                    comparisons.push(Comparison {
                        name,
                        tail: Exceedances::count(&guesses, median),
                        bound: 0.5,
                    });
                }
            }
        }
        let useful = |row: &Row| {
            let each = kept.iter().map(|&count| {
                format!(
                    "m = {} for J = {count}",
                    short(condensed_tail_useful_from(dimension(row), count, epsilons[0]))
                )
            });
            format!(
                "At ε = {}, (9) says nothing below {}",
                epsilons[0],
                Vec::from_iter(each).join(", ")
            )
        };
        let stated = "After condensing to J points in any way, P(|L̂ − L_m| ≥ ε) ≤ 4(4m)^(nJ(J − 1)) exp(−mε²/8)";
        let mut claim = tail_claim("(9)", stated, &comparisons);
        claim.measured += &format!(". {}", useful(&findings.rows[0]));

        let panels = findings.panel_per_curve(
            sample_size_axis(),
            Axis::log("deviation from the true risk"),
            |curve| {
                let layers = |(part, &count): (usize, &usize)| {
                    let bound = dashed(curve, "", Some(part), |row| bounded_median(row, count));
                    [
                        bound,
                        measured(curve, &format!("J = {count}"), part, |row| root(mse(row, part))),
                    ]
                };
                kept.iter().enumerate().take(7).flat_map(layers).collect()
            },
        );
        Outcome {
            summary: findings
                .summary(|curve| format!("{}. {}.", findings.label(&curve[0]), useful(&curve[0]))),
            claims: vec![claim],
            tables: vec![deviations, bounds],
            figures: vec![figure(
                "condensed-bound",
                "Measured deviations, and what (9) allows (dashed)",
                "Markers are the root-mean-square deviation. Dashes are the ε at which (9) is ½; above 1 it says nothing.",
                panels,
            )],
            ..Outcome::default()
        }
    }
}

fn deviations_table(experiment: &Experiment) -> Table {
    blank(
        experiment,
        "deviations",
        "The deviation of the error on the sample from L_m, and the ε at which (9) is ½.",
    )
    .keys(["kept"])
    .estimate("mse", "mse_std_error")
    .detail("largest_deviation")
    .exact("bounded_median")
}

fn bound_table(experiment: &Experiment) -> Table {
    blank(experiment, "bound", "The bound (9) in logarithms, the deviations that reached ε, and the m from which (9) is below 1.")
            .keys(["kept", "epsilon"])
            .exact("log10_bound")
            .column("count", Role::Count)
            .exact("useful_from")
}

fn dimension(row: &Row) -> usize {
    row.cell.case.problem.dimension()
}

fn guesses(row: &Row, part: usize) -> Vec<(f64, Estimate)> {
    let pair = |[guess, value, std_error]: [f64; 3]| (guess, Estimate { value, std_error });
    row.figures(part).into_iter().map(pair).collect()
}

fn mse(row: &Row, part: usize) -> Estimate {
    row.mean_square(guesses(row, part).into_iter().map(|(guess, risk)| squared_miss(guess, risk)))
}

fn root(square: Estimate) -> Estimate {
    let value = square.value.sqrt();
    Estimate { value, std_error: square.std_error / (2.0 * value) }
}

/// The ε at which (9) is ½, which bounds the median deviation.
fn bounded_median(row: &Row, kept: usize) -> f64 {
    let m = row.m() as f64;
    (8.0 / m * (ln_condensed_tail(m, dimension(row), kept, 0.0) + LN_2)).sqrt()
}
