//! The risk study's figures.

use super::analysis::{Analysis, TrendFit};
use crate::questions::prelude::*;
use common::wording::spread;

/// With more problems than this, results are drawn against the first swept parameter.
const MOST_CASES: usize = 6;
/// The excess is then drawn for an even spread of this many problems.
const SPREAD: usize = 8;

const SURPLUS: &str = "excess above the candidate's (%)";

pub fn all(rows: &RiskRows, analyses: &[Analysis], within: &[f64]) -> Vec<Figure> {
    let experiment = rows.experiment;
    let cases = analyses.chunk_by(|a, b| a.setting.case_index == b.setting.case_index);
    let cases = Vec::from_iter(cases);
    let mut excess_title = match experiment.sampling.m[..] {
        [m] => format!("The excess risk at m = {}", size(m)),
        _ => "The excess risk against the sample size".into(),
    };
    let excess = "Solid lines are the predicted c₂ m^(−2/n). Without a prediction, dashed lines are \
                  power laws through the last cells. Of several p, only the candidate's is drawn.";
    if cases.len() > MOST_CASES {
        if cases.len() > SPREAD {
            excess_title += &format!(" ({SPREAD} of {} problems)", cases.len());
        }
        let shown = spread(cases, SPREAD).into_iter().flatten();
        let curves = shown.map(|one| (one.setting.rule_label(), one.main()));
        let sweep = sweep_panels(rows, analyses, within);
        return vec![
            figure("sweep", &experiment.title, "The sweep, at the largest m.", sweep),
            figure("excess", &excess_title, excess, excess_panels(curves.collect())),
        ];
    }
    let curves = analyses.iter().flat_map(|one| {
        let alike = one.fits.iter().filter(|fit| fit.metric.p == one.main().metric.p);
        alike.map(|fit| (one.setting.case_label(), fit))
    });
    let norms = cases.into_iter().filter_map(super::norm::panel).collect();
    let norm = "Points are the fitted c₂, in units that put the prediction at Dₙ(2) where p = 2.";
    let paired = "Paired differences, as a percentage of the candidate's excess, for each metric that \
                  differs from it in p alone or in the weights alone.";
    let mut figures = vec![
        figure("norm", "Measured c₂ against p, over the predicted curve", norm, norms),
        figure("excess", &excess_title, excess, excess_panels(curves.collect())),
        figure(
            "rivals",
            "Each metric's excess, above the candidate's",
            paired,
            rivals_panels(analyses),
        ),
    ];
    let place = if experiment.compares_metrics() { figures.len() } else { 0 };
    figures.insert(place, answer::regret_figure(&answer::by_k(rows), &[]));
    figures
}

fn figure(name: &str, title: &str, caption: &str, panels: Vec<Panel>) -> Figure {
    let caption = format!("{caption} Bars are 95% intervals, and may be smaller than the markers.");
    Figure::new(name, title, &caption, panels)
}

/// Takes each fit with its panel's title. An excess over R∞ never shares an axis with one over R*.
fn excess_panels(fits: Vec<(Label, &TrendFit)>) -> Vec<Panel> {
    let mut panels = Vec::new();
    for baseline in ["R∞", "R*"] {
        let mut plotter = Plotter::scatter();
        let mut label = format!("risk − {baseline}");
        for (title, fit) in fits.iter().filter(|(_, fit)| fit.trend.last.baseline() == baseline) {
            let RiskTrend { rows, first, last } = fit.trend;
            let curve = plotter.curve(title.clone(), last.setting.label().and(fit.metric.label()));
            for row in rows {
                let excess = row.excess();
                curve.measured(row.size(), excess.scaled(excess.value.signum()));
                if excess.value < 0.0 {
                    label = format!("|risk − {baseline}|");
                }
            }
            let line = |amplitude: f64, power: f64| {
                let point = |m| Point::at(m, amplitude.abs() * libm::pow(m, -power));
                vec![point(first.size()), point(last.size())]
            };
            match (fit.c2_theory, fit.law) {
                (Some(c2), _) => curve.line = line(c2.value, 2.0 / last.dimension() as f64),
                (_, Some(law)) => curve.dashes = line(law.amplitude, law.exponent.value),
                _ => {}
            }
        }
        panels.extend(plotter.against_size(Axis::log(label)));
    }
    // One grey entry in the legend stands for the lines of every colour.
    for Panel { layers, .. } in &mut panels {
        let keys = layers.iter().filter_map(|layer| match layer {
            Layer::Line(_) => Some(Layer::Line(Series::new("predicted", None, []))),
            Layer::Dashed(_) => Some(Layer::Dashed(Series::new("fitted power law", None, []))),
            _ => None,
        });
        layers.splice(..0, Vec::from_iter(keys));
    }
    panels
}

/// The rivals that differ from the candidate in p alone or in the weights alone.
fn rivals<'a>(one: &'a Analysis) -> impl Iterator<Item = RiskTrend<'a>> {
    let candidate = one.main().metric;
    let differs = move |rival: &&TrendFit| {
        (rival.metric.p == candidate.p) != (rival.metric.weights == candidate.weights)
    };
    let fits = one.fits.iter().filter(|_| one.contest.closest.is_some());
    fits.filter(differs).map(|rival| rival.trend)
}

/// The plotter's panels, on an axis that is logarithmic if it can be.
fn on_best_axis(plotter: Plotter, x: Axis, y_label: &str) -> Vec<Panel> {
    let y = Axis { log: plotter.is_positive(), ..Axis::linear(y_label) };
    plotter.panels(x, y)
}

fn rivals_panels(analyses: &[Analysis]) -> Vec<Panel> {
    let panel = |one: &Analysis| {
        let title = one.setting.label().and(format!("against [{}]", one.main().metric.label()));
        let mut plotter = Plotter::default();
        for (row, base) in rivals(one).flat_map(|it| it.rows.iter().zip(one.main().trend.rows)) {
            let curve = plotter.curve(title.clone(), row.metric.label());
            curve.measured(row.size(), row.surplus_over(base).scaled(100.0));
        }
        on_best_axis(plotter, size_axis(), SURPLUS)
    };
    analyses.iter().flat_map(panel).collect()
}

/// Quantities against the first swept parameter, with a curve for each value of the others.
fn sweep_panels(rows: &RiskRows, analyses: &[Analysis], within: &[f64]) -> Vec<Panel> {
    let mut plotters = [(); 4].map(|_| Plotter::scatter());
    let [excesses, regrets, surpluses, samples] = &mut plotters;
    for one in analyses {
        let x = one.setting.case.parameters[0].number().unwrap_or(f64::NAN);
        let others = Label::from_iter(one.setting.label().phrases()[1..].to_vec());
        let label = |own: Label| others.clone().and(own);
        for (at, level) in within.iter().enumerate() {
            let title = "Samples to come within ε of the limit";
            samples
                .curve(title, label(format!("ε = {level}").into()))
                .measured(x, one.main().known_size(at));
        }
        let main = one.main().trend.last;
        // A setting whose k is above the largest m has no cell there.
        if !rows.is_at_largest(main) {
            continue;
        }
        let curve = match one.predicted.limit_risk {
            Some(_) => excesses.curve("The excess", label(main.metric.label())),
            None => regrets.curve("The regret", label(main.metric.label())),
        };
        curve.measured(x, main.excess());
        for rival in rivals(one) {
            let curve = surpluses.curve("The rivals", label(rival.last.metric.label()));
            curve.measured(x, rival.last.surplus_over(main).scaled(100.0));
        }
    }
    let x = Axis::linear(&rows.experiment.swept[0]);
    let plotters = plotters.into_iter().zip(["risk − R∞", "risk − R*", SURPLUS, "sample size m"]);
    plotters.flat_map(|(plotter, y_label)| on_best_axis(plotter, x.clone(), y_label)).collect()
}
