//! (3) and (5): with k fixed, L_m converges to a constant L, whatever the distribution.

use super::checks::require_fixed_vote;
use super::prelude::*;
use super::verdict::{claim, fall, illustrated_if, least, standard_errors};
use estimator::survey::{squared_miss, variance_without_noise};
use theory::bounds::cover_hart;

/// The growing samples that are drawn as lines. More would hide the band.
const PATHS: usize = 6;

pub struct Convergence;

impl Study for Convergence {
    type Task = Samples<Estimate>;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Self::Task>)> {
        require_fixed_vote(experiment, settings)?;
        let mut probe = Probe::new(|trial| trial.own_risks(|each| each.risk));
        probe.is_of_single_samples = true;
        Ok((Self, probe.tasks(experiment, settings)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![table(&Rows::new(experiment, &[]))]
    }

    fn conclude(&self, experiment: &Experiment, samples: &Measured<Self::Task>) -> Outcome {
        let rows = &Rows::new(experiment, samples).with_limits();
        let summary = rows.summary(|trend| format!("{}: {}.", trend[0].label, approach(trend)));
        let (claims, tables, figures) = (claims(rows), vec![table(rows)], figures(rows));
        Outcome { summary, claims, tables, figures, ..Outcome::default() }
    }
}

fn table(rows: &Rows<Estimate>) -> Table {
    let caption = "The mean and variance of L_m, and its mean squared distance from its limit.";
    rows.table("convergence", caption)
        .estimate("risk", "risk_std_error", mean_risk)
        .estimate("variance", "variance_std_error", |row| {
            row.covering(
                variance_without_noise(&Vec::from_iter(row.replicates.iter().map(|risk| **risk))),
                2,
            )
        })
        .estimate("squared_distance", "squared_distance_std_error", squared_distance)
        .detail("farthest", farthest)
        .exact("limit_risk", limit)
        .exact("bayes_risk", |row| row.limits().bayes.value)
        .table()
}

fn limit(row: &Row<Estimate>) -> f64 {
    row.limits().vote.value
}

fn mean_risk(row: &Row<Estimate>) -> Estimate {
    row.mean_risk(|risk| risk.value)
}

/// E(L_m − L)². If it tends to zero, L_m converges in probability.
fn squared_distance(row: &Row<Estimate>) -> Estimate {
    row.mean_square(|risk| squared_miss(limit(row), *risk))
}

/// The largest |L_m − L| of any replicate, with the test points' noise.
fn farthest(row: &Row<Estimate>) -> f64 {
    row.largest(|risk| (risk.value - limit(row)).abs())
}

fn approach(trend: Trend<Estimate>) -> String {
    let (first, last) = ends(trend);
    let [from, to] = [first, last].map(|row| short(squared_distance(row).value.max(0.0).sqrt()));
    format!(
        "the root-mean-square distance of L_m from L = {} goes from {from} at m = {} to {to} at m = {}",
        short(limit(last)),
        first.m(),
        last.m()
    )
}

fn claims(rows: &Rows<Estimate>) -> Vec<Claim> {
    let trends = rows.trends();
    let narrowing = |trend: Trend<Estimate>| {
        fall(squared_distance(ends(trend).0), squared_distance(ends(trend).1))
    };
    let (slowest, margin) = least(trends.iter().copied(), narrowing);
    let measured = format!("For {}, {}", slowest[0].label, approach(slowest));
    let smooth = |row: &Row<Estimate>| {
        row.setting.case.problem.density().is_some_and(|d| d.is_smooth_inside())
    };
    let single = Vec::from_iter(trends.iter().copied().filter(|trend| trend[0].neighbours() == 1));

    let mut claims = Vec::new();
    let (place, stated) = match rows.all.iter().all(smooth) {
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
        illustrated_if(margin >= DECISIVE, ends(slowest).1),
    ));
    if single.is_empty() {
        return claims;
    }
    if rows.all.iter().all(smooth) {
        let shrinkage =
            |trend: Trend<Estimate>| farthest(ends(trend).0) / farthest(ends(trend).1).max(1e-300);
        let (trend, factor) = least(single, shrinkage);
        let (first, last) = ends(trend);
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
        let bound = |row: &Row<Estimate>| {
            cover_hart(row.limits().bayes.value, row.setting.case.problem.classes())
        };
        let lasts = single.iter().map(|trend| ends(trend).1);
        let (row, margin) = least(lasts, |row| -mean_risk(row).sigmas_above(bound(row)));
        let measured = format!(
            "At {} the mean risk is {}, and the bound is {}",
            row.name(),
            mean_risk(row),
            short(bound(row))
        );
        let stated = "For k = 1, that L still obeys Cover and Hart's bound";
        claims.push(claim(
            "(4), for any distribution",
            stated,
            measured,
            standard_errors(margin),
            illustrated_if(margin >= DECISIVE, row),
        ));
    }
    claims
}

fn figures(rows: &Rows<Estimate>) -> Vec<Figure> {
    let paths =
        rows.panel_per_trend(sample_size_axis(), Axis::linear("risk given the sample"), |trend| {
            let band = |label: &str, share: f64| {
                let range = |row: &Row<Estimate>| {
                    let mut values = Vec::from_iter(row.replicates.iter().map(|risk| risk.value));
                    values.sort_by(f64::total_cmp);
                    let skipped = (values.len() as f64 * (1.0 - share) / 2.0) as usize;
                    let range = (values[skipped], values[values.len() - 1 - skipped]);
                    Point(row.m() as f64, values[values.len() / 2], Some(range))
                };
                Layer::Band(Series::new(label, None, trend.iter().map(range)))
            };
            let path = |replicate: usize| {
                let points = trend
                    .iter()
                    .map(|row| Point::at(row.m() as f64, row.replicates[replicate].value));
                Layer::Line(Series::new(
                    if replicate == 0 { "growing samples" } else { "" },
                    0,
                    points,
                ))
            };
            let paths = (0..PATHS.min(trend[0].replicates.len())).map(path);
            let limit = dashed(trend, "limit L", Some(1), limit);
            [band("90% of samples", 0.9)].into_iter().chain(paths).chain([limit]).collect()
        });
    let distance = rows
        .panel_per_setting(Axis::log("mean squared distance from L"), |trend, label, colour| {
            vec![measured(trend, label, colour, squared_distance)]
        });
    vec![
        Figure::new(
            "paths",
            "The risk of one sample settles as the sample grows",
            "Each line follows one sample as points are added. The band and the lines include the test points' noise.",
            paths,
        ),
        Figure::new(
            "distance",
            "The distribution of the risk narrows around its limit",
            "E(L_m − L)², with the test points' noise removed.",
            distance,
        ),
    ]
}
