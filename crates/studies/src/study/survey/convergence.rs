//! (3) and (5): with k fixed, L_m converges to a constant L, whatever the distribution.

use super::Survey;
use super::cell::Trial;
use super::checks::require_fixed_k;
use super::findings::{
    Curve, Findings, Row, blank, dashed, ends, figure, measured, sample_size_axis,
};
use super::verdict::{CLEAR, claim, fall, illustrated_if, least, short, standard_errors};
use crate::experiment::Experiment;
use crate::outcome::{Claim, Outcome};
use crate::table::{Table, Value};
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use estimator::survey::{squared_miss, variance_without_noise};
use figure::{Axis, Figure, Layer, Point, Series};
use theory::bounds::cover_hart;

const PATHS: usize = 6;

pub struct Convergence;

impl Survey for Convergence {
    fn looks_at_single_samples(&self) -> bool {
        true
    }

    fn needs_limits(&self) -> bool {
        true
    }

    fn check(&self, experiment: &Experiment) -> Result<()> {
        require_fixed_k(experiment)
    }

    fn measure(&self, trial: &Trial) -> Vec<f64> {
        trial.own_risks().iter().flat_map(|each| [each.risk.value, each.risk.std_error]).collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![convergence_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = convergence_table(findings.experiment);
        for row in &findings.rows {
            let estimates = [
                mean_risk(row),
                row.covering(variance_without_noise(&risks(row)), 2),
                squared_distance(row),
            ];
            let estimates = estimates.into_iter().flat_map(Value::pair);
            let rest = values![farthest(row), limit(row), row.limits().bayes.value];
            table.push(findings.line(row, estimates.chain(rest)));
        }
        Outcome {
            summary: findings
                .summary(|curve| format!("{}: {}.", findings.label(&curve[0]), approach(curve))),
            claims: claims(findings),
            tables: vec![table],
            figures: figures(findings),
            ..Outcome::default()
        }
    }
}

fn convergence_table(experiment: &Experiment) -> Table {
    blank(
        experiment,
        "convergence",
        "The mean and variance of L_m, and its mean squared distance from its limit.",
    )
    .estimate("risk", "risk_std_error")
    .estimate("variance", "variance_std_error")
    .estimate("squared_distance", "squared_distance_std_error")
    .detail("farthest")
    .exact("limit_risk")
    .exact("bayes_risk")
}

fn risks(row: &Row) -> Vec<Estimate> {
    row.figures(0).into_iter().map(|[value, std_error]| Estimate { value, std_error }).collect()
}

fn limit(row: &Row) -> f64 {
    row.limits().vote.value
}

fn mean_risk(row: &Row) -> Estimate {
    row.mean_risk(risks(row).into_iter().map(|risk| risk.value))
}

/// E(L_m − L)². If it tends to zero, L_m converges in probability.
fn squared_distance(row: &Row) -> Estimate {
    let limit = limit(row);
    row.mean_square(risks(row).into_iter().map(|risk| squared_miss(limit, risk)))
}

/// The largest |L_m − L| of any replicate, with the test points' noise.
fn farthest(row: &Row) -> f64 {
    risks(row).iter().map(|risk| (risk.value - limit(row)).abs()).fold(0.0, f64::max)
}

fn approach(curve: Curve) -> String {
    let (first, last) = ends(curve);
    let [from, to] = [first, last].map(|row| short(squared_distance(row).value.max(0.0).sqrt()));
    format!(
        "the root-mean-square distance of L_m from L = {} goes from {from} at m = {} to {to} at m = {}",
        short(limit(last)),
        first.m(),
        last.m()
    )
}

fn claims(findings: &Findings) -> Vec<Claim> {
    let curves = findings.curves();
    let narrowing =
        |curve: Curve| fall(squared_distance(ends(curve).0), squared_distance(ends(curve).1));
    let (slowest, margin) = least(curves.iter().copied(), narrowing);
    let measured = format!("For {}, {}", findings.label(&slowest[0]), approach(slowest));
    let smooth = |row: &Row| row.cell.case.problem.density().is_some_and(|d| d.is_smooth_inside());
    let single = Vec::from_iter(curves.iter().copied().filter(|curve| curve[0].neighbours() == 1));

    let mut claims = Vec::new();
    let (place, stated) = match findings.rows.iter().all(smooth) {
        true => ("(3), (5)", "With k fixed, L_m and its mean tend to a constant L, in probability"),
        false => (
            "(5), for any distribution",
            "L_m tends to L even with atoms or discontinuous posteriors",
        ),
    };
    claims.push(claim(
        place,
        stated,
        measured,
        standard_errors(margin),
        illustrated_if(margin >= CLEAR, ends(slowest).1),
    ));
    if single.is_empty() {
        return claims;
    }
    if findings.rows.iter().all(smooth) {
        let shrinkage =
            |curve: Curve| farthest(ends(curve).0) / farthest(ends(curve).1).max(1e-300);
        let (curve, factor) = least(single, shrinkage);
        let (first, last) = ends(curve);
        let measured = format!(
            "The farthest of {} growing samples is {} from L at m = {}, and {} at m = {}",
            first.replicates.len(),
            short(farthest(first)),
            first.m(),
            short(farthest(last)),
            last.m()
        );
        let (stated, margin) = (
            "For k = 1, L_m tends to L with probability one",
            format!("a factor of {}", short(factor)),
        );
        claims.push(claim(
            "(5), after Fritz",
            stated,
            measured,
            margin,
            illustrated_if(factor >= 2.0, last),
        ));
    } else {
        let bound =
            |row: &Row| cover_hart(row.limits().bayes.value, row.cell.case.problem.classes());
        let lasts = single.iter().map(|curve| ends(curve).1);
        let (row, margin) = least(lasts, |row| -mean_risk(row).sigmas_above(bound(row)));
        let measured = format!(
            "At {} the mean risk is {}, and the bound is {}",
            findings.name(row),
            mean_risk(row),
            short(bound(row))
        );
        let stated = "For k = 1, that L still obeys Cover and Hart's bound";
        claims.push(claim(
            "(4), for any distribution",
            stated,
            measured,
            standard_errors(margin),
            illustrated_if(margin >= CLEAR, row),
        ));
    }
    claims
}

fn figures(findings: &Findings) -> Vec<Figure> {
    let paths = findings.panel_per_curve(
        sample_size_axis(),
        Axis::linear("risk given the sample"),
        |curve| {
            let band = |label: &str, share: f64| {
                let range = |row: &Row| {
                    let mut values = Vec::from_iter(risks(row).iter().map(|risk| risk.value));
                    values.sort_by(f64::total_cmp);
                    let skipped = (values.len() as f64 * (1.0 - share) / 2.0) as usize;
                    let range = (values[skipped], values[values.len() - 1 - skipped]);
                    Point(row.m() as f64, values[values.len() / 2], Some(range))
                };
                Layer::Band(Series::new(label, None, curve.iter().map(range)))
            };
            let path = |replicate: usize| {
                let points =
                    curve.iter().map(|row| Point::at(row.m() as f64, risks(row)[replicate].value));
                Layer::Line(Series::new(
                    if replicate == 0 { "growing samples" } else { "" },
                    0,
                    points,
                ))
            };
            let paths = (0..PATHS.min(curve[0].replicates.len())).map(path);
            let limit = dashed(curve, "limit L", Some(1), limit);
            [band("90% of samples", 0.9)].into_iter().chain(paths).chain([limit]).collect()
        },
    );
    let distance = findings
        .panel_per_setting(Axis::log("mean squared distance from L"), |curve, label, colour| {
            vec![measured(curve, label, colour, squared_distance)]
        });
    vec![
        figure(
            "paths",
            "The risk of one sample settles as the sample grows",
            "Each line follows one sample as points are added. The band and the lines include the test points' noise.",
            paths,
        ),
        figure(
            "distance",
            "The distribution of the risk narrows around its limit",
            "E(L_m − L)², with the test points' noise removed.",
            distance,
        ),
    ]
}
