//! The risk study's figures.

use super::{Analysis, Fitted, is_known};
use crate::study::risks::{self, Risk};
use common::Estimate;
use common::wording::{listed, size};
use experiment::Experiment;
use figure::{Axis, Figure, Layer, Panel, Point, Series};

/// With more problems than this, results are drawn against the first swept parameter.
const MOST_CASES: usize = 6;
/// The excess is then drawn for an even spread of this many problems.
const SPREAD: usize = 8;

pub(super) fn all(
    experiment: &Experiment,
    cells: &[Risk],
    analyses: &[Analysis],
    within: &[f64],
) -> Vec<Figure> {
    let cases =
        Vec::from_iter(analyses.chunk_by(|a, b| a.setting.case_index == b.setting.case_index));
    let (mut norms, mut excesses, mut rivals, mut sweep) = (vec![], vec![], vec![], vec![]);
    let mut excess_title = "The excess risk against the sample size".to_string();
    if cases.len() <= MOST_CASES {
        norms.extend(cases.iter().filter_map(|case| super::norm::panel(case)));
        excesses.extend(
            cases.iter().flat_map(|case| {
                excess_panels(&case[0].setting.case.label, &of_each_weights(case))
            }),
        );
        rivals.extend(analyses.iter().filter_map(rivals_panel));
    } else {
        let spaced = Vec::from_iter(cases.iter().step_by(cases.len().div_ceil(SPREAD)));
        for rule in 0..experiment.rules.len() {
            let ones = spaced
                .iter()
                .filter_map(|case| case.iter().find(|one| one.setting.rule_index == rule));
            let label =
                |one: &Analysis| listed([one.setting.label(), one.main().trace.named.label()]);
            excesses.extend(excess_panels(
                "",
                &Vec::from_iter(ones.map(|one| (label(one), one, one.main()))),
            ));
        }
        if spaced.len() < cases.len() {
            excess_title += &format!(" ({} of {} problems)", spaced.len(), cases.len());
        }
        sweep = sweep_panels(experiment, analyses, within);
    }
    if let [m] = experiment.sampling.m[..] {
        excess_title =
            excess_title.replace("against the sample size", &format!("at m = {}", size(m)));
    }
    let figure = |name: &str, title: &str, caption: &str, panels: Vec<Panel>| {
        let caption =
            format!("{caption} Bars are 95% intervals, and may be smaller than the markers.");
        (!panels.is_empty()).then(|| Figure::new(name, title, &caption, panels))
    };
    let norm = "Points are the fitted c₂, in units that put the prediction at Dₙ(2) where p = 2.";
    let excess = "Solid lines are the predicted c₂ m^(−2/n). Without a prediction, dashed lines are \
                  power laws through the last cells. Of several p, only the candidate's is drawn.";
    let paired = "Paired differences, as a percentage of the candidate's excess, for each metric that \
                  differs from it in p alone or in the weights alone.";
    let by_k = risks::regret_by_k(experiment, cells, &[]).filter(|_| sweep.is_empty());
    let (first, later) = if experiment.compares_metrics() { (None, by_k) } else { (by_k, None) };
    [
        first,
        figure("norm", "Measured c₂ against p, over the predicted curve", norm, norms),
        figure("sweep", &experiment.title, "The sweep, at the largest m.", sweep),
        figure("excess", &excess_title, excess, excesses),
        figure("rivals", "Each metric's excess, above the candidate's", paired, rivals),
        later,
    ]
    .into_iter()
    .flatten()
    .collect()
}

type Labelled<'a> = (String, &'a Analysis<'a>, &'a Fitted<'a>);

/// For each k, the curves that share the main one's p.
fn of_each_weights<'a>(case: &'a [Analysis<'a>]) -> Vec<Labelled<'a>> {
    let curves = case.iter().flat_map(|one| {
        let alike =
            one.curves.iter().filter(|curve| one.main().trace.named.p == curve.trace.named.p);
        alike.map(move |curve| {
            (listed([one.setting.rule_label(), curve.trace.named.label()]), one, curve)
        })
    });
    curves.collect()
}

/// An excess over R∞ never shares an axis with one over R*.
fn excess_panels(title: &str, curves: &[Labelled]) -> Vec<Panel> {
    let (fixed, others): (Vec<_>, Vec<_>) =
        curves.iter().cloned().partition(|(_, one, _)| one.predicted.prediction.is_some());
    [excess_panel(title, &fixed, "R∞"), excess_panel(title, &others, "R*")]
        .into_iter()
        .flatten()
        .collect()
}

fn excess_panel(title: &str, curves: &[Labelled], baseline: &str) -> Option<Panel> {
    let (mut lines, mut points, mut has_negative) = (Vec::new(), Vec::new(), false);
    for (colour, (label, one, curve)) in curves.iter().enumerate() {
        let sizes: Vec<f64> = curve.trace.by_size().map(|(m, _)| m as f64).collect();
        let ends = match sizes[..] {
            [m] => [m / 2.0, m * 2.0],
            _ => [sizes[0], sizes[sizes.len() - 1]],
        };
        let line = |amplitude: f64, power: f64| {
            let point = |m| Point::at(m, amplitude.abs() * libm::pow(m, -power));
            Series::new("", colour, ends.map(point))
        };
        lines.extend(match (curve.c2_theory, curve.law) {
            (Some(c2), _) => {
                Some(Layer::Line(line(c2.value, 2.0 / one.setting.dimension() as f64)))
            }
            (None, law) => law.map(|law| Layer::Dashed(line(law.amplitude, law.exponent.value))),
        });
        let unsigned = |excess: Estimate| {
            has_negative |= excess.value < 0.0;
            excess.scaled(excess.value.signum())
        };
        let excesses = curve.trace.cells.iter().map(|cell| cell.excess()).map(unsigned);
        points.push(Layer::Points(Series::new(
            label,
            colour,
            sizes.iter().zip(excesses).map(|(m, excess)| Point::measured(*m, excess)),
        )));
    }
    let label = if has_negative {
        format!("|risk − {baseline}|")
    } else {
        format!("risk − {baseline}")
    };
    // One grey entry in the legend stands for the lines of every colour.
    let grey = |label: &str, line: &Series| Series::new(label, None, line.points.clone());
    let solid = lines.iter().find_map(|line| match line {
        Layer::Line(line) => Some(Layer::Line(grey("predicted", line))),
        _ => None,
    });
    let dashed = lines.iter().find_map(|line| match line {
        Layer::Dashed(line) => Some(Layer::Dashed(grey("fitted power law", line))),
        _ => None,
    });
    let lines: Vec<Layer> = solid.into_iter().chain(dashed).chain(lines).chain(points).collect();
    (!lines.is_empty()).then(|| Panel {
        title: title.into(),
        x: Axis::log("sample size m"),
        y: Axis::log(label),
        layers: lines,
    })
}

/// A rival's excess over the candidate's at one size, in percent of the latter.
fn surplus(rival: &Fitted, candidate: &Fitted, size: usize) -> Estimate {
    let base = candidate.trace.cells[size];
    rival.trace.cells[size].excess_over(base).scaled(100.0 / base.excess().value.abs())
}

/// The rivals that differ from the candidate in p alone or in the weights alone.
fn rivals<'a>(one: &'a Analysis) -> impl Iterator<Item = (&'a Fitted<'a>, &'a Fitted<'a>)> {
    let candidate = one.contest.closest.map(|_| one.main());
    let pairs = candidate
        .into_iter()
        .flat_map(|candidate| one.curves.iter().map(move |rival| (rival, candidate)));
    pairs.filter(|(rival, candidate)| {
        (rival.trace.named.p == candidate.trace.named.p)
            != (rival.trace.named.weights == candidate.trace.named.weights)
    })
}

/// The axis for surpluses, which is logarithmic where all are clearly positive.
fn surplus_axis(layers: &[Layer]) -> Axis {
    let is_positive = |layer: &Layer| match layer {
        Layer::Points(series) | Layer::JoinedPoints(series) => {
            series.points.iter().all(|point| point.1 > 0.0)
        }
        _ => true,
    };
    Axis { log: layers.iter().all(is_positive), ..Axis::linear("excess above the candidate's (%)") }
}

fn rivals_panel(one: &Analysis) -> Option<Panel> {
    let series = rivals(one).enumerate().map(|(colour, (rival, candidate))| {
        let points = rival
            .trace
            .by_size()
            .enumerate()
            .map(|(size, (m, _))| Point::measured(m as f64, surplus(rival, candidate, size)));
        Layer::JoinedPoints(Series::new(rival.trace.named.label(), colour, points))
    });
    let layers: Vec<Layer> = series.collect();
    let title =
        listed([one.setting.label(), format!("against [{}]", one.main().trace.named.label())]);
    (!layers.is_empty()).then(|| Panel {
        title,
        x: Axis::log("sample size m"),
        y: surplus_axis(&layers),
        layers,
    })
}

/// Quantities against the first swept parameter, with a series for each value of the others.
fn sweep_panels(experiment: &Experiment, analyses: &[Analysis], within: &[f64]) -> Vec<Panel> {
    let layers = |points_of: &dyn Fn(&Analysis) -> Vec<(String, Estimate)>| {
        let mut series: Vec<(String, Vec<Point>)> = Vec::new();
        for one in analyses {
            let x = one.setting.case.parameters[0].number().unwrap_or(f64::NAN);
            for (label, y) in points_of(one) {
                let others = experiment.swept.iter().zip(&one.setting.case.parameters).skip(1);
                let others = others.map(|(name, value)| format!("{name} = {value}"));
                let label = listed(others.chain([one.setting.rule_label(), label]));
                match series.iter().position(|(known, _)| *known == label) {
                    Some(index) => series[index].1.push(Point::measured(x, y)),
                    None => series.push((label, vec![Point::measured(x, y)])),
                }
            }
        }
        let layer = |(colour, (label, points)): (usize, (String, Vec<Point>))| {
            Layer::Points(Series::new(label, colour, points))
        };
        series.into_iter().enumerate().map(layer).collect::<Vec<Layer>>()
    };
    // A setting whose k is above the largest m has no cell there.
    let is_whole = |one: &Analysis| one.main().trace.sizes.last() == experiment.sampling.m.last();
    let excess = |is_over_limit: bool| {
        layers(&|one| {
            let main = one.main().trace;
            let is_wanted = is_whole(one) && one.predicted.prediction.is_some() == is_over_limit;
            Vec::from_iter(is_wanted.then(|| (main.named.label(), main.last().excess())))
        })
    };
    let (excess, regret) = (excess(true), excess(false));
    let surpluses = layers(&|one| {
        rivals(one)
            .filter(|_| is_whole(one))
            .map(|(rival, candidate)| {
                (rival.trace.named.label(), surplus(rival, candidate, rival.trace.sizes.len() - 1))
            })
            .collect()
    });
    let samples = layers(&|one| {
        let sizes = within.iter().zip(&one.main().sizes);
        sizes
            .filter_map(|(level, size)| Some((format!("ε = {level}"), size.filter(is_known)?)))
            .collect()
    });
    let axes = [
        ("The excess", Axis { label: "risk − R∞".into(), ..surplus_axis(&excess) }),
        ("The regret", Axis { label: "risk − R*".into(), ..surplus_axis(&regret) }),
        ("The rivals", surplus_axis(&surpluses)),
        ("Samples to come within ε of the limit", Axis::log("sample size m")),
    ];
    let panels = axes
        .into_iter()
        .zip([excess, regret, surpluses, samples])
        .filter(|(_, layers)| !layers.is_empty());
    panels
        .map(|((title, y), layers)| Panel {
            title: title.into(),
            x: Axis::linear(&experiment.swept[0]),
            y,
            layers,
        })
        .collect()
}
