//! Condensing and editing: the points kept, against the true risk.

use super::cell::Trial;
use super::checks::require_one_neighbour;
use super::findings::{Findings, Row, blank, ends, figure, mean, measured, sample_size_axis};
use super::verdict::{CLEAR, claim, least, short, standard_errors, status};
use super::{Survey, regions};
use crate::experiment::{Experiment, SurveySettings};
use crate::outcome::{Claim, Outcome, Status};
use crate::table::{Table, Value};
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use estimator::survey::{Condensed, Condensing};
use figure::{Axis, Figure, Layer, Point, Series};
use theory::bounds::condensed_tail_useful_from;

/// Up to here, the selective rule's table of pairs always fits in its memory.
const MOST_POINTS: u64 = 10_000;
const METHODS: std::ops::Range<usize> = 0..Condensing::ALL.len();

pub struct CondensingMethods;

impl Survey for CondensingMethods {
    fn check(&self, experiment: &Experiment) -> Result<()> {
        if experiment.sampling.m.iter().any(|&m| m > MOST_POINTS) {
            let message = format!(
                "the selective rule solves a set cover for each sample; keep m to {MOST_POINTS}"
            );
            return Err(experiment.error_at("sampling.m", message));
        }
        require_one_neighbour(experiment)
    }

    fn seconds(&self, _settings: &SurveySettings, m: f64, tests: f64, search: f64) -> f64 {
        (30.0 * m + 5.0 * tests) * search
    }

    /// For each method: the points kept, the risk, its change from keeping all, and the gap.
    fn measure(&self, trial: &Trial) -> Vec<f64> {
        let results = Condensing::ALL.map(|method| {
            let Condensed { kept, gap } = apply(method, trial);
            let risk = trial.risks(&trial.setup.classifier(&kept), &trial.rules())[0].risk;
            (kept.size() as f64, risk.value, gap as f64)
        });
        results
            .iter()
            .flat_map(|&(kept, risk, gap)| [kept, risk, risk - results[0].1, gap])
            .collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![condensing_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = condensing_table(findings.experiment);
        let mut warnings = Vec::new();
        for row in &findings.rows {
            for method in METHODS {
                let estimates = [kept, risk, change].map(|quantity| quantity(row, method));
                let gap =
                    row.figures(method).into_iter().fold(0.0, |most, [_, _, _, gap]| gap.max(most));
                if gap > 0.0 {
                    warnings.push(format!(
                        "At {}, a selective subset may hold {gap} more points than the smallest.",
                        findings.name(row)
                    ));
                }
                let gap = (Condensing::ALL[method] == Condensing::Selective).then_some(gap);
                let useful = condensed_tail_useful_from(
                    row.cell.case.problem.dimension(),
                    estimates[0].value.round() as usize,
                    0.1,
                );
                let estimates = estimates.into_iter().flat_map(Value::pair);
                table.push(findings.line(
                    row,
                    values![name(method)].into_iter().chain(estimates).chain(values![gap, useful]),
                ));
            }
        }
        let summary = findings.summary(|curve| {
            let row = ends(curve).1;
            let each = METHODS.skip(1).map(|method| {
                format!(
                    "{} keeps {:.0} at a risk of {:.4}",
                    name(method),
                    kept(row, method).value,
                    risk(row, method).value
                )
            });
            format!(
                "{}: the whole sample's risk is {}; {}.",
                findings.name(row),
                risk(row, 0),
                Vec::from_iter(each).join("; ")
            )
        });
        Outcome {
            summary,
            claims: vec![improvement(findings)],
            warnings,
            tables: vec![table],
            figures: vec![trade_off(findings), regions::picture(findings)],
            ..Outcome::default()
        }
    }
}

fn condensing_table(experiment: &Experiment) -> Table {
    blank(experiment, "condensing", "The points that each method keeps, the 1-NN risk on them, and its change from keeping all.")
            .keys(["method"])
            .estimate("kept", "kept_std_error")
            .estimate("risk", "risk_std_error")
            .estimate("change", "change_std_error")
            .detail("largest_gap")
            .detail("bound_useful_from")
}

pub fn apply(method: Condensing, trial: &Trial) -> Condensed {
    method.apply(trial.setup.space, &trial.sample).expect("planning limits the sample size")
}

fn name(method: usize) -> &'static str {
    Condensing::ALL[method].name()
}

fn kept(row: &Row, method: usize) -> Estimate {
    // A replicate that none of these was like keeps at least one point more or less.
    let unseen = if method == 0 { 0.0 } else { 1.0 / row.replicates.len() as f64 };
    row.widened(mean(row.figures(method).into_iter().map(|[kept, _, _, _]| kept)), unseen)
}

fn risk(row: &Row, method: usize) -> Estimate {
    row.mean_risk(row.figures(method).into_iter().map(|[_, risk, _, _]| risk))
}

fn change(row: &Row, method: usize) -> Estimate {
    let change = mean(row.figures(method).into_iter().map(|[_, _, change, _]| change));
    if method == 0 { change } else { row.covering(change, 1) }
}

/// On each problem at the largest m, some method must lower the risk. The sparest such one is quoted.
fn improvement(findings: &Findings) -> Claim {
    let gain = |row: &Row, method| -change(row, method).sigmas_above(0.0);
    let best = |row: &Row| {
        let clear = METHODS.skip(1).filter(|&method| gain(row, method) >= CLEAR);
        let sparest = clear.min_by(|&a, &b| kept(row, a).value.total_cmp(&kept(row, b).value));
        sparest.unwrap_or_else(|| least(METHODS.skip(1), |method| -gain(row, method)).0)
    };
    let (row, margin) =
        least(findings.curves().into_iter().map(|curve| ends(curve).1), |row| gain(row, best(row)));
    let mut measured = format!(
        "At {}, {} keeps {}% of the points and changes the risk by {}",
        findings.name(row),
        name(best(row)),
        short(100.0 * kept(row, best(row)).value / row.m() as f64),
        change(row, best(row)),
    );
    for method in METHODS.filter(|&method| gain(row, method) <= -CLEAR) {
        measured += &format!("; {} raises it by {}", name(method), change(row, method));
    }
    let stated = "Condensing, properly done, reduces computation and improves performance";
    // The statement rests on limits, which a small sample cannot speak for.
    let status = if row.is_large() { status(margin) } else { Status::Undecided };
    claim("condensing and editing", stated, measured, standard_errors(margin), status)
}

fn trade_off(findings: &Findings) -> Figure {
    let against_kept =
        findings.panel_per_curve(Axis::log("points kept"), Axis::linear("mean risk"), |curve| {
            let series = |method: usize| {
                let points = curve
                    .iter()
                    .map(|row| Point::measured(kept(row, method).value, risk(row, method)));
                Layer::JoinedPoints(Series::new(name(method), method, points))
            };
            METHODS.map(series).collect()
        });
    let against_m =
        findings.panel_per_curve(sample_size_axis(), Axis::log("points kept"), |curve| {
            METHODS
                .map(|method| measured(curve, name(method), method, |row| kept(row, method)))
                .collect()
        });
    let panels = against_kept.into_iter().zip(against_m).take(4).flat_map(<[_; 2]>::from).collect();
    figure(
        "condensing",
        "Points kept, against the true risk",
        "Each line follows one method as the sample grows.",
        panels,
    )
}
