//! The study `"curvature"`: c2 over many weight matrices, and H recovered from it.

use super::grid::{self, Grid, Measured};
use super::metrics::{from_logarithm, logarithm};
use super::{Setting, Study, portrait, recovery, risk};
use crate::experiment::{Experiment, MAX_CELLS};
use crate::outcome::Outcome;
use crate::table::{Role, Table, Value};
use crate::values;
use crate::wording::rounded;
use anyhow::Result;
use estimator::Estimate;
use figure::{self, Axis, Figure, Layer, Panel, Point, Series};
use sim::Interval;
use theory::Definiteness;

/// The map of the plane has this many tiles along each side.
const TILES: usize = 17;
/// In higher dimensions, ln A is this far from zero along one coordinate at a time.
const PROBE: f64 = 0.35;

pub(super) fn plan(experiment: &Experiment) -> Result<Box<dyn Study + '_>> {
    let fault = |key, message: &str| Err(experiment.error_at(key, format!("this study {message}")));
    if experiment.p.len() > 1 {
        return fault("metric.p", "takes one p");
    }
    if experiment.weights.iter().any(|weights| weights.name() != "identity") {
        return fault("metric.weights", "chooses its own weights; remove this key");
    }
    if experiment.sampling.m.len() < 2 {
        return fault("sampling.m", "fits c2, so it needs two sizes or more, such as [1e6, 1e9]");
    }
    let matrices = experiment.cases.iter().map(|case| match case.problem.dimension() {
        2 => TILES * TILES,
        n => n * (n + 1) - 1,
    });
    let cells = matrices.sum::<usize>() * experiment.rule.k.len() * experiment.sampling.m.len();
    if cells as u64 > MAX_CELLS {
        let message =
            format!("would take {cells} cells, past the limit of {MAX_CELLS}; split the file");
        return fault("study", &message);
    }
    let settings = Setting::all(experiment);
    if let Some(setting) =
        settings.iter().find(|setting| setting.curvature().is_none() || setting.dimension() < 2)
    {
        let message = format!(
            "needs two dimensions or more, and Theorem 1 to apply; see `repro theory` for {}",
            setting.label()
        );
        return fault("problem", &message);
    }
    let is_flat = |setting: &Setting| {
        setting.curvature().is_some_and(|h| h.definiteness() == Definiteness::Zero)
    };
    if settings.iter().all(is_flat) {
        return fault(
            "problem",
            "recovers H, which is zero here; give the classes different densities",
        );
    }
    let weights = |setting: &Setting| {
        let named = |(index, place): (usize, &Vec<f64>)| {
            (format!("A{}", index + 1), from_logarithm(setting.dimension(), place))
        };
        places(setting).iter().enumerate().map(named).collect()
    };
    let tables = vec![weights_table(experiment), recovery::table(experiment)];
    Ok(Box::new(Grid::new(experiment, settings, weights, tables, conclude)?))
}

/// The predicted minimum, in the coordinates of ln A.
fn predicted_minimum(setting: &Setting) -> Option<Vec<f64>> {
    setting.best_weights.as_ref().ok().map(logarithm)
}

/// The sides of the map. It holds A = I and the predicted minimum, with room around both.
fn window(setting: &Setting) -> [Interval; 2] {
    let minimum = predicted_minimum(setting).unwrap_or(vec![0.0; 2]);
    let half = 0.7 * minimum[0].abs().max(minimum[1].abs()) + 0.2;
    [0, 1]
        .map(|axis| Interval { low: 0.7 * minimum[axis] - half, high: 0.7 * minimum[axis] + half })
}

/// The coordinates of each ln A.
fn places(setting: &Setting) -> Vec<Vec<f64>> {
    let n = setting.dimension();
    if n == 2 {
        let sides = window(setting);
        let centre = |axis: usize, tile: usize| sides[axis].at((tile as f64 + 0.5) / TILES as f64);
        return (0..TILES * TILES)
            .map(|tile| vec![centre(0, tile % TILES), centre(1, tile / TILES)])
            .collect();
    }
    let count = n * (n + 1) / 2 - 1;
    let probe =
        |moved: usize, step: f64| (0..count).map(|i| if i == moved { step } else { 0.0 }).collect();
    (0..count)
        .flat_map(|moved| [probe(moved, PROBE), probe(moved, -PROBE)])
        .chain([vec![0.0; count]])
        .collect()
}

fn weights_table(experiment: &Experiment) -> Table {
    grid::table(
        experiment,
        "weights",
        "c2 for each weight matrix, whose rows are separated by semicolons.",
    )
    .keys(["p", "weights"])
    .column("matrix", Role::Matrix)
    .exact("c2_theory")
    .fit("c2_fit", "c2_fit_std_error")
}

fn conclude(experiment: &Experiment, all: &[Measured]) -> Result<Outcome> {
    let mut outcome = Outcome { warnings: risk::shortfalls(all), ..Outcome::default() };
    let mut table = weights_table(experiment);
    let mut panels = Vec::new();
    for one @ Measured { setting, traces } in all {
        let mut fitted = Vec::new();
        for trace in traces {
            let c2 = trace
                .curve(|cell| &cell.excesses)
                .coefficients(&setting.exponents())
                .first()
                .copied();
            let predicted = setting.curvature().map(|h| h.c2(trace.p, trace.matrix()).value);
            let row = values![trace.p, trace.weights, risk::matrix_text(trace.matrix()), predicted];
            table.push(setting.keys().chain(row).chain(Value::pair(c2)));
            fitted.push(c2);
        }
        if setting.dimension() == 2 && panels.len() < 6 {
            panels.push(map(one, &fitted));
        }
    }
    outcome.tables.push(table);
    if !panels.is_empty() {
        let caption = "Each tile is a simulation with A = exp [[a, b], [b, −a]], the form of every symmetric weight matrix in the plane.";
        let title = "Measured c₂ over all weight matrices".into();
        outcome.figures.push(Figure {
            name: "weights".into(),
            title,
            caption: caption.into(),
            panels,
        });
    }
    recovery::add(experiment, all, &mut outcome);
    outcome.figures.push(portrait::figure(&experiment.cases[0]));
    Ok(outcome)
}

fn map(Measured { setting, .. }: &Measured, fitted: &[Option<Estimate>]) -> Panel {
    let [x, y] = window(setting).map(|side| (side.low, side.high));
    let values: Vec<Option<f64>> =
        fitted.iter().map(|c2| c2.map(|c2| rounded(c2.value, 5))).collect();
    let rows = values.chunks(TILES).map(<[_]>::to_vec).collect();
    let mut layers = vec![Layer::Heat(figure::Grid { label: "measured c₂".into(), x, y, rows })];
    let point = |place: &Vec<f64>| Point::at(place[0], place[1]);
    let value = |tile: &usize| values[*tile].unwrap_or(f64::INFINITY);
    let least = (0..values.len())
        .min_by(|a, b| value(a).total_cmp(&value(b)))
        .map(|tile| point(&places(setting)[tile]));
    layers.push(Layer::Points(Series::new("A = I", 4, [Point::at(0.0, 0.0)])));
    if let Some(minimum) = predicted_minimum(setting) {
        layers.push(Layer::Stars(Series::new("predicted minimum", 1, [point(&minimum)])));
    }
    layers.push(Layer::Points(Series::new("lowest measured tile", 2, least)));
    Panel {
        title: setting.label(),
        x: Axis::linear("stretch a"),
        y: Axis::linear("shear b"),
        layers,
    }
}
