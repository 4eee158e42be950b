//! The study `"curvature"`: c2 over many weight matrices, and H recovered from it.

use super::logarithm::{from_logarithm, logarithm};
use super::simulation::{Simulation, Trace, matrix_text, shortfalls};
use super::{Measured, Predicted, Setting, Study, portrait, recovery};
use crate::study::keys::Keys;
use common::wording::rounded;
use common::{Estimate, Result};
use estimator::Baseline;
use experiment::{Experiment, MAX_CELLS};
use figure::{self, Axis, Figure, Layer, Panel, Point, Series};
use results::outcome::Outcome;
use results::table::{Columns, Role, Table};
use sim::Interval;
use std::sync::Arc;
use theory::{Definiteness, Effort};

/// The map of the plane has this many tiles along each side.
const TILES: usize = 17;
/// In higher dimensions, ln A is this far from zero along one coordinate at a time.
const PROBE: f64 = 0.35;

pub struct Curvature;

impl Study for Curvature {
    type Task = Simulation;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Simulation>)> {
        check(experiment, settings)?;
        let weights = |setting: &Setting| {
            let matrices = places(setting)
                .into_iter()
                .map(|place| from_logarithm(setting.dimension(), &place));
            (1..).map(|index| format!("A{index}")).zip(matrices).collect()
        };
        let addresses = Simulation::addresses(experiment, settings, weights)?;
        Ok((Self, Simulation::all(experiment, addresses, Baseline::Limit)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![weights_table(experiment, &[]), recovery::table(experiment, &[])]
    }

    fn conclude(&self, experiment: &Experiment, measured: &Measured<Simulation>) -> Outcome {
        let traces = Trace::all(measured);
        let settings = Trace::by_setting(experiment, &traces);
        let (mut fits, mut panels) = (Vec::new(), Vec::new());
        for (predicted, traces) in &settings {
            let fit = |trace: &Trace| {
                Some(
                    predicted
                        .series(&trace.curve(estimator::Measurement::excess_replicates))
                        .first()?
                        .1,
                )
            };
            let fitted = Vec::from_iter(traces.iter().map(fit));
            if predicted.setting.dimension() == 2 {
                panels.push(map(predicted.setting, &fitted));
            }
            fits.extend(traces.iter().zip(fitted).map(|(trace, c2)| (predicted, trace, c2)));
        }
        let tables = vec![weights_table(experiment, &fits)];
        let mut outcome = Outcome { warnings: shortfalls(&traces), tables, ..Outcome::default() };
        if !panels.is_empty() {
            let caption = "Each tile is a simulation with A = exp [[a, b], [b, −a]], the form of \
                           every symmetric weight matrix in the plane.";
            let title = "Measured c₂ over all weight matrices";
            outcome.figures.push(Figure::new("weights", title, caption, panels));
        }
        recovery::add(experiment, &settings, &mut outcome);
        outcome.figures.push(portrait::figure(&experiment.cases[0]));
        outcome
    }
}

fn check(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<()> {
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
    let cells = matrices.sum::<usize>() * experiment.rules.len() * experiment.sampling.m.len();
    if cells as u64 > MAX_CELLS {
        let message =
            format!("would take {cells} cells, past the limit of {MAX_CELLS}; split the file");
        return fault("study", &message);
    }
    let all = Predicted::all(&Vec::from_iter(settings.iter().map(Arc::as_ref)), Effort::Quick);
    if let Some(one) =
        all.iter().find(|one| one.curvature().is_none() || one.setting.dimension() < 2)
    {
        let needs = "needs two dimensions or more, and a prediction of c2";
        return fault(
            "problem",
            &format!("{needs}; see `repro theory` for {}", one.setting.label()),
        );
    }
    if experiment.p != [2.0] && all.iter().filter_map(Predicted::curvature).any(|h| h.has_faces()) {
        return fault(
            "metric.p",
            "needs p = 2 on this box, whose faces' term is linear only there",
        );
    }
    if all.iter().filter_map(Predicted::curvature).all(|h| h.definiteness() == Definiteness::Zero) {
        let message = "recovers H, which is zero here; give the classes different densities";
        return fault("problem", message);
    }
    Ok(())
}

/// The predicted minimum, in the coordinates of ln A.
fn predicted_minimum(setting: &Setting) -> Option<Vec<f64>> {
    setting.best_weights().as_ref().ok().map(logarithm)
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

fn weights_table(
    experiment: &Experiment,
    fits: &[(&Predicted, &Trace, Option<Estimate>)],
) -> Table {
    let caption = "c2 for each weight matrix, whose rows are separated by semicolons.";
    Columns::new("weights", caption, fits)
        .trace(experiment, |(_, trace, _)| trace)
        .column("matrix", Role::Matrix, |(_, trace, _)| matrix_text(trace.metric.matrix()))
        .exact("c2_theory", |(predicted, trace, _)| Some(predicted.c2(&trace.metric)?.value))
        .fit("c2_fit", "c2_fit_std_error", |(.., c2)| *c2)
        .table()
}

fn map(setting: &Setting, fitted: &[Option<Estimate>]) -> Panel {
    let [x, y] = window(setting).map(|side| (side.low, side.high));
    let values: Vec<Option<f64>> =
        fitted.iter().map(|c2| c2.map(|c2| rounded(c2.value, 5))).collect();
    let rows = values.chunks(TILES).map(<[_]>::to_vec).collect();
    let mut layers =
        vec![Layer::Heat(figure::Grid {
            label: "measured c₂".into(), x, y, rows, leads: vec![]
        })];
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
