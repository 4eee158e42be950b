//! (3) and (5): with k fixed, L_m converges to a constant L, whatever the distribution.

use super::verdict::{claim, every_sample_converges, fall, illustrated_if, least, standard_errors};
use crate::questions::prelude::*;
use estimator::survey::variance_without_noise;
use theory::bounds::cover_hart;

/// The growing samples that are drawn as lines. More would hide the band.
const PATHS: usize = 6;

pub struct Convergence;

impl Study for Convergence {
    type Task = Samples<Estimate>;
    const THEORY: TheoryDepth = TheoryDepth::Limits;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> LaidOut<Self> {
        require_fixed_vote(settings)?;
        let mut procedure = Procedure::new(|trial| trial.own_risks(|each| each.risk));
        procedure.is_of_single_samples = true;
        Ok((Self, procedure.tasks(experiment, settings)?))
    }

    fn tables(&self, rows: &SampleRows<Estimate>) -> Vec<Table> {
        let caption = "The mean and variance of L_m, and its mean squared distance from its limit.";
        let table = rows
            .table("convergence", caption)
            .measured("risk", mean_risk)
            .measured("variance", |row| row.covering(variance_without_noise(row.samples()), 2))
            .measured("squared_distance", squared_distance)
            .detail("farthest", farthest)
            .exact("limit_risk", Row::limit_risk)
            .exact("bayes_risk", Row::bayes_risk);
        vec![table.table()]
    }

    fn conclude(&self, rows: &SampleRows<Estimate>) -> Outcome {
        Outcome {
            summary: rows
                .summary(|trend| format!("{}: {}.", trend.first.trend_label(), approach(trend))),
            claims: claims(rows),
            tables: self.tables(rows),
            figures: figures(rows),
            ..Outcome::default()
        }
    }
}

fn mean_risk(row: &SampleRow<Estimate>) -> Estimate {
    row.mean_risk(|risk| risk.value)
}

/// E(L_m − L)². If it tends to zero, L_m converges in probability.
fn squared_distance(row: &SampleRow<Estimate>) -> Estimate {
    row.mean_square(|risk| squared_miss(row.limit_risk(), *risk))
}

/// The largest |L_m − L| of any replicate, with the test points' noise.
fn farthest(row: &SampleRow<Estimate>) -> f64 {
    row.largest(|risk| (risk.value - row.limit_risk()).abs())
}

fn approach(SampleTrend { first, last, .. }: SampleTrend<Estimate>) -> String {
    let [from, to] = [first, last].map(|row| short(squared_distance(row).value.max(0.0).sqrt()));
    format!(
        "the root-mean-square distance of L_m from L = {} goes from {from} at m = {} to {to} at m = {}",
        short(last.limit_risk()),
        first.m,
        last.m
    )
}

fn claims(rows: &SampleRows<Estimate>) -> Vec<Claim> {
    let trends = rows.trends();
    let narrowing = |trend: SampleTrend<Estimate>| {
        fall(squared_distance(trend.first), squared_distance(trend.last))
    };
    let (slowest, margin) = least(trends.iter().copied(), narrowing);
    let measured = format!("For {}, {}", slowest.first.trend_label(), approach(slowest));
    let is_smooth =
        rows.all.iter().all(|row| row.problem().density().is_some_and(|d| d.is_smooth_inside()));
    let single = Vec::from_iter(trends.iter().copied().filter(|trend| trend.first.k() == 1));

    let (place, stated) = match is_smooth {
        true => ("(3), (5)", "With k fixed, L_m and its mean tend to a constant L, in probability"),
        false => (
            "(5), for any distribution",
            "L_m tends to L even with atoms or discontinuous posteriors",
        ),
    };
    let mut claims = vec![claim(
        place,
        stated,
        measured,
        standard_errors(margin),
        illustrated_if(margin >= DECISIVE, slowest.last),
    )];
    if single.is_empty() {
        return claims;
    }
    if is_smooth {
        let stated = "For k = 1, L_m tends to L with probability one";
        claims.push(every_sample_converges("(5), after Fritz", stated, single, farthest, "from L"));
    } else {
        let bound =
            |row: &SampleRow<Estimate>| cover_hart(row.bayes_risk(), row.problem().classes());
        let lasts = single.iter().map(|trend| trend.last);
        let (row, margin) = least(lasts, |row| -mean_risk(row).sigmas_above(bound(row)));
        let measured = format!(
            "At {} the mean risk is {}, and the bound is {}",
            row.label(),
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

/// One trend's samples as they grow, within the band that holds nine in ten.
fn paths_panel(trend: SampleTrend<Estimate>) -> Panel {
    let range = |row: &SampleRow<Estimate>| {
        let mut values = Vec::from_iter(row.samples().iter().map(|risk| risk.value));
        values.sort_by(f64::total_cmp);
        let skipped = values.len() / 20;
        let range = (values[skipped], values[values.len() - 1 - skipped]);
        Point(row.size(), values[values.len() / 2], Some(range))
    };
    let line = |y: &dyn Fn(&SampleRow<Estimate>) -> f64| {
        Vec::from_iter(trend.rows.iter().map(|row| Point::at(row.size(), y(row))))
    };
    let mut layers =
        vec![Layer::Band(Series::new("90% of samples", None, trend.rows.iter().map(range)))];
    for sample in 0..PATHS.min(trend.first.samples().len()) {
        let path = line(&|row| row.samples()[sample].value);
        layers.push(Layer::Line(Series::new("growing samples", 0, path)));
    }
    layers.push(Layer::Dashed(Series::new("limit L", 1, line(&Row::limit_risk))));
    let y = Axis::linear("risk given the sample");
    Panel { title: trend.first.trend_label(), x: size_axis(), y, layers }
}

fn figures(rows: &SampleRows<Estimate>) -> Vec<Figure> {
    let paths = rows.trends().into_iter().map(paths_panel).collect();
    let distance = rows.panels_by_rule(Axis::log("mean squared distance from L"), |row| {
        (squared_distance(row), None)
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
