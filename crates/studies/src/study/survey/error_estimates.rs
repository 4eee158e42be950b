//! (7): how well the deleted, holdout and resubstitution estimates find L_m.

use super::cell::Trial;
use super::checks::require_neighbours;
use super::findings::{Findings, Row, blank, dashed, ends, figure, measured, sample_size_axis};
use super::verdict::{claim, least, short, standard_errors, status};
use super::{Survey, tails};
use crate::experiment::{Experiment, SurveySettings};
use crate::outcome::{Claim, Outcome};
use crate::table::Table;
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use estimator::survey::squared_miss;
use figure::{Axis, Figure};
use theory::bounds::deleted_mean_squared_error;

const ESTIMATORS: [&str; 3] = ["deleted", "holdout", "resubstitution"];
const DELETED: usize = 0;

pub struct ErrorEstimates;

/// The points that the holdout estimate builds its rule from.
fn training_size(settings: &SurveySettings, m: usize) -> usize {
    m - ((m as f64 * settings.holdout).round() as usize).max(1)
}

impl Survey for ErrorEstimates {
    fn looks_at_single_samples(&self) -> bool {
        true
    }

    fn check(&self, experiment: &Experiment) -> Result<()> {
        require_neighbours(experiment, "holdout", |m| training_size(&experiment.survey, m))
    }

    fn key(&self, settings: &SurveySettings) -> String {
        format!("holdout={}", settings.holdout)
    }

    /// Each estimate, with L_m and its standard error.
    fn measure(&self, trial: &Trial) -> Vec<f64> {
        let Trial { setup, sample, .. } = trial;
        let (rules, classifier) = (trial.rules(), setup.classifier(sample));
        let split = training_size(trial.settings, sample.size());
        let (training, held) = (sample.select(0..split), sample.select(split..sample.size()));
        let holdout = setup.classifier(&training).errors_on(&rules, &held);
        let (own, risks) = (classifier.own_errors(&rules), trial.risks(&classifier, &rules));
        let each = |rule: usize| {
            let Estimate { value, std_error } = risks[rule].risk;
            [value, std_error, own[rule].deleted, holdout[rule], own[rule].resubstitution]
        };
        (0..rules.len()).flat_map(each).collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![estimates_table(experiment), tails::table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = estimates_table(findings.experiment);
        for row in &findings.rows {
            for (estimator, name) in ESTIMATORS.into_iter().enumerate() {
                let (bias, mse) = (bias(row, estimator), mse(row, estimator));
                let bound = (estimator == DELETED).then(|| bound(row));
                let figures =
                    values![name, mse.value, mse.std_error, bias.value, bias.std_error, bound];
                table.push(findings.line(row, figures));
            }
        }
        let mut outcome = tails::conclude(findings, |row| guesses(row, DELETED));
        let summary = findings.summary(|curve| {
            let row = ends(curve).1;
            let [deleted, holdout, resubstitution] = [0, 1, 2].map(|e| mse(row, e).scaled(row.m() as f64));
            format!(
                "{}: m × mean squared error is {deleted} deleted (at most {} by (7)), {} holdout and \
                 {} resubstitution.",
                findings.name(row),
                short(row.m() as f64 * bound(row)),
                short(holdout.value),
                short(resubstitution.value),
            )
        });
        outcome.summary.splice(..0, summary);
        outcome.tables.insert(0, table);
        outcome.figures.splice(..0, figures(findings));
        let stated =
            "For the deleted estimate, E(L̂ − L_m)² ≤ (2k + ¼)/m + 2k√(2k + ¼)/m^1.5 + k²/m²";
        let errors = findings.rows.iter().map(|row| (row, findings.name(row), mse(row, DELETED)));
        outcome.claims.insert(0, rogers_wagner("(7)", stated, &errors.collect::<Vec<_>>()));
        outcome
    }
}

fn estimates_table(experiment: &Experiment) -> Table {
    blank(experiment, "estimates", "The bias and mean squared error of each estimate of L_m.")
        .keys(["estimator"])
        .estimate("mse", "mse_std_error")
        .estimate("bias", "bias_std_error")
        .exact("bound")
}

/// Each replicate's estimate, and its L_m.
fn guesses(row: &Row, estimator: usize) -> Vec<(f64, Estimate)> {
    let pair = |[value, std_error, guesses @ ..]: [f64; 5]| {
        (guesses[estimator], Estimate { value, std_error })
    };
    row.figures(0).into_iter().map(pair).collect()
}

fn bias(row: &Row, estimator: usize) -> Estimate {
    row.mean_risk(guesses(row, estimator).into_iter().map(|(guess, risk)| guess - risk.value))
}

fn mse(row: &Row, estimator: usize) -> Estimate {
    row.mean_square(
        guesses(row, estimator).into_iter().map(|(guess, risk)| squared_miss(guess, risk)),
    )
}

pub fn bound(row: &Row) -> f64 {
    deleted_mean_squared_error(row.neighbours(), row.m())
}

/// The verdict on (7), given each row's name and mean squared error.
pub fn rogers_wagner(place: &str, stated: &str, errors: &[(&Row, String, Estimate)]) -> Claim {
    let ((row, name, mse), _) = least(errors, |(row, _, mse)| -mse.value / bound(row));
    let (_, margin) = least(errors, |(row, _, mse)| -mse.sigmas_above(bound(row)));
    let measured = format!(
        "The mean squared error is at most {:.1}% of the bound: {mse} against {} at {name}",
        100.0 * mse.value / bound(row),
        short(bound(row)),
    );
    claim(place, stated, measured, standard_errors(margin), status(margin))
}

fn figures(findings: &Findings) -> [Figure; 3] {
    let against_bound =
        findings.panel_per_setting(Axis::log("m × mean squared error"), |curve, label, colour| {
            vec![
                dashed(curve, "", Some(colour), |row| row.m() as f64 * bound(row)),
                measured(curve, label, colour, |row| mse(row, DELETED).scaled(row.m() as f64)),
            ]
        });
    let compared = |y: Axis, quantity: fn(&Row, usize) -> Estimate| {
        findings.panel_per_curve(sample_size_axis(), y, |curve| {
            let each = |(e, name)| measured(curve, name, e, |row| quantity(row, e));
            ESTIMATORS.into_iter().enumerate().map(each).collect()
        })
    };
    [
        figure(
            "deleted-estimate",
            "The deleted estimate's error, and Rogers and Wagner's bound (dashed)",
            "The mean squared error of the deleted estimate of L_m, times m, below the bound (7).",
            against_bound,
        ),
        figure(
            "mean-squared-error",
            "Three estimates of the risk: mean squared error",
            "How far each estimate falls from the true risk of the same sample.",
            compared(Axis::log("mean squared error"), mse),
        ),
        figure(
            "bias",
            "Three estimates of the risk: bias",
            "The mean of each estimate less the true risk of the same sample.",
            compared(Axis::linear("bias"), bias),
        ),
    ]
}
