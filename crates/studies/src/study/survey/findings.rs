//! A study's measurements as rows and curves, and the tables and panels that every study makes of them.

use super::cell::{Cell, has_both_distance_ties};
use crate::experiment::{Experiment, NeighbourCount};
use crate::table::{Table, Value};
use crate::values;
use crate::wording::exponent;
use estimator::survey::Proportion;
use estimator::{Estimate, REPLICATES};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use knn::DistanceTies;
use statrs::distribution::{ContinuousCDF, StudentsT};
use theory::Computed;

const MOST_PANELS: usize = 9;
const MOST_SERIES: usize = 7;

/// A smaller sample says nothing of a limit, even where it happens to agree with it.
const LEAST_LARGE_SIZE: usize = 100;

/// What the risk tends to.
#[derive(Clone, Copy)]
pub struct Limits {
    /// R*.
    pub bayes: Computed,
    /// The limit of the row's vote, if its k is fixed.
    pub vote: Computed,
}

/// One k of one cell.
pub struct Row<'a> {
    pub cell: &'a Cell<'a>,
    pub k_place: usize,
    pub k: &'a NeighbourCount,
    /// Each replicate's figures, of which this row's begin at `start`.
    pub replicates: std::slice::Chunks<'a, f64>,
    pub start: usize,
    pub limits: Option<Limits>,
}

impl Row<'_> {
    pub fn m(&self) -> usize {
        self.cell.m
    }

    pub fn neighbours(&self) -> usize {
        self.k.at(self.m() as u64)
    }

    pub fn is_large(&self) -> bool {
        self.m() >= LEAST_LARGE_SIZE
    }

    /// The mean over replicates of a chance of error, or of a difference between two.
    pub fn mean_risk(&self, values: impl IntoIterator<Item = f64>) -> Estimate {
        self.covering(mean(values), 1)
    }

    /// The same for a squared difference.
    pub fn mean_square(&self, values: impl IntoIterator<Item = f64>) -> Estimate {
        self.covering(mean(values), 2)
    }

    /// Widens the error of a mean of risks to this `power`, to cover what no replicate met.
    ///
    /// An event that R replicates all missed has a chance of about 1/R or less. Three kinds
    /// could move a risk, each by the mass of the test points that it turns wrong.
    pub fn covering(&self, estimate: Estimate, power: i32) -> Estimate {
        let (problem, m) = (&self.cell.case.problem, self.m());
        let replicates = self.replicates.len() as f64;
        // A part of the problem with a mass up to ln R / m may be lacking from a sample, and half of
        // that puts it inside the 95% interval. Where all replicates agree, close votes on atoms may
        // be hidden too, and those reach its root.
        let reached = (0.5 * libm::log(replicates) / m as f64).min(1.0);
        let lacked = if estimate.std_error < 1e-14 { reached.sqrt() } else { reached };
        // A part that no test point met.
        let untested = 1.0 / self.cell.tests as f64;
        // A class with too few points to win a vote.
        let outvoted = Proportion { count: self.neighbours() / 2, trials: m };
        let outvoted = problem.priors().iter().map(|&prior| {
            prior.powi(power) * outvoted.chance_of_at_most(prior).min(1.0 / replicates)
        });
        let unseen =
            (lacked.powi(power) + untested.powi(power)) / replicates + outvoted.sum::<f64>();
        self.widened(estimate, unseen)
    }

    /// Adds an `unseen` error, and allows for a spread that comes from few replicates.
    pub fn widened(&self, estimate: Estimate, unseen: f64) -> Estimate {
        let quantile = |replicates: usize| {
            let law = StudentsT::new(0.0, 1.0, replicates as f64 - 1.0);
            law.map_or(f64::NAN, |law| law.inverse_cdf(0.975))
        };
        let few = match self.replicates.len() {
            REPLICATES.. => 1.0,
            replicates => quantile(replicates) / quantile(REPLICATES),
        };
        Estimate { std_error: libm::hypot(few * estimate.std_error, unseen), ..estimate }
    }

    pub fn limits(&self) -> Limits {
        self.limits.expect("a study that reads limits says that it needs them")
    }

    /// From each replicate, the `part`-th run of N figures.
    pub fn figures<const N: usize>(&self, part: usize) -> Vec<[f64; N]> {
        let run = |all: &[f64]| std::array::from_fn(|i| all[self.start + part * N + i]);
        self.replicates.clone().map(run).collect()
    }
}

/// The mean of a quantity over replicates.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Estimate {
    // Counting from the first value keeps a constant's error at exactly zero.
    let values = Vec::from_iter(values);
    let first = values[0];
    let shifted = Estimate::of_mean(&Vec::from_iter(values.iter().map(|value| value - first)));
    Estimate { value: first + shifted.value, ..shifted }
}

/// The rows that differ only in m, in ascending order. There is at least one.
pub type Curve<'a> = &'a [Row<'a>];

pub fn ends<'a>(curve: Curve<'a>) -> (&'a Row<'a>, &'a Row<'a>) {
    (&curve[0], &curve[curve.len() - 1])
}

/// A measured quantity against m.
pub fn measured(curve: Curve, label: &str, colour: usize, y: impl Fn(&Row) -> Estimate) -> Layer {
    let points = curve.iter().map(|row| Point::measured(row.m() as f64, y(row)));
    Layer::JoinedPoints(Series::new(label, colour, points))
}

/// A bound or a limit against m. At a single m it is a short dash.
pub fn dashed(curve: Curve, label: &str, colour: Option<usize>, y: impl Fn(&Row) -> f64) -> Layer {
    let stretches: &[f64] = if curve.len() == 1 { &[0.8, 1.25] } else { &[1.0] };
    let points = curve.iter().flat_map(|row| {
        let (m, y) = (row.m() as f64, y(row));
        stretches.iter().map(move |stretch| Point::at(m * stretch, y))
    });
    Layer::Dashed(Series::new(label, colour, points))
}

pub fn sample_size_axis() -> Axis {
    Axis::log("sample size m")
}

pub fn figure(name: &str, title: &str, caption: &str, panels: Vec<Panel>) -> Figure {
    Figure { name: name.into(), title: title.into(), caption: caption.into(), panels }
}

/// At most so many items, evenly spread from the first to the last.
fn some_of<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|i| items[i * (items.len() - 1) / (count - 1).max(1)]).collect()
}

/// A table whose first columns name a row.
pub fn blank(experiment: &Experiment, name: &str, caption: &str) -> Table {
    let table = Table::new(name, caption).keys(&experiment.swept).keys(["k", "p", "weights"]);
    table.keys(has_both_distance_ties(experiment).then_some("distance_ties")).keys(["m"])
}

pub struct Findings<'a> {
    pub experiment: &'a Experiment,
    pub rows: Vec<Row<'a>>,
    both_distance_ties: bool,
}

impl<'a> Findings<'a> {
    pub fn new(experiment: &'a Experiment, mut rows: Vec<Row<'a>>) -> Self {
        rows.sort_by_key(|row| (row.cell.place, row.k_place, row.m()));
        let both_distance_ties = has_both_distance_ties(experiment);
        Self { experiment, rows, both_distance_ties }
    }

    pub fn curves(&self) -> Vec<Curve<'_>> {
        curves_of(&self.rows)
    }

    /// A line of a table that began as a [`blank`].
    pub fn line(&self, row: &Row, rest: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let Cell { case, metric, distance_ties, .. } = row.cell;
        let mut line = case.parameters.clone();
        line.extend(values![row.k.label(), metric.p, metric.weights.as_str()]);
        line.extend(self.both_distance_ties.then(|| match distance_ties {
            DistanceTies::Random => Value::from("random"),
            DistanceTies::Share => Value::from("share"),
        }));
        line.push(row.m().into());
        line.extend(rest);
        line
    }

    /// What sets a row's problem, metric and tie rule apart from the others.
    fn setting(&self, row: &Row) -> Vec<String> {
        let Cell { case, metric, distance_ties, .. } = row.cell;
        let parts = [
            (!case.label.is_empty()).then(|| case.label.clone()),
            (self.experiment.p.len() > 1).then(|| format!("p = {}", exponent(metric.p))),
            (self.experiment.weights.len() > 1).then(|| format!("{} weights", metric.weights)),
            self.both_distance_ties.then(|| match distance_ties {
                DistanceTies::Random => "attached uniforms".into(),
                DistanceTies::Share => "shared votes".into(),
            }),
        ];
        parts.into_iter().flatten().collect()
    }

    /// The name of a row's curve, such as "dimension = 2, k = 3".
    pub fn label(&self, row: &Row) -> String {
        [self.setting(row), vec![format!("k = {}", row.k.label())]].concat().join(", ")
    }

    /// The name of a row, such as "dimension = 2, k = 3, m = 100".
    pub fn name(&self, row: &Row) -> String {
        format!("{}, m = {}", self.label(row), row.m())
    }

    /// One line of summary for each curve, or for an even spread of them.
    pub fn summary(&self, line: impl Fn(Curve) -> String) -> Vec<String> {
        some_of(&self.curves(), MOST_PANELS).into_iter().map(line).collect()
    }

    /// A panel for each curve, or for an even spread of them.
    pub fn panel_per_curve(
        &self,
        x: Axis,
        y: Axis,
        layers: impl Fn(Curve) -> Vec<Layer>,
    ) -> Vec<Panel> {
        let panel = |curve: Curve| Panel {
            title: self.label(&curve[0]),
            x: x.clone(),
            y: y.clone(),
            layers: layers(curve),
        };
        some_of(&self.curves(), MOST_PANELS).into_iter().map(panel).collect()
    }

    /// Panels against m in which each k has a colour. `layers` takes a curve, its label and its colour.
    pub fn panel_per_setting(
        &self,
        y: Axis,
        layers: impl Fn(Curve, &str, usize) -> Vec<Layer>,
    ) -> Vec<Panel> {
        let settings = Vec::from_iter(self.rows.chunk_by(|a, b| a.cell.place == b.cell.place));
        let panel = |rows: Curve| {
            let curves = some_of(&curves_of(rows), MOST_SERIES).into_iter().enumerate();
            let each = |(colour, curve): (usize, Curve)| {
                layers(curve, &format!("k = {}", curve[0].k.label()), colour)
            };
            Panel {
                title: self.setting(&rows[0]).join(", "),
                x: sample_size_axis(),
                y: y.clone(),
                layers: curves.flat_map(each).collect(),
            }
        };
        some_of(&settings, MOST_PANELS).into_iter().map(panel).collect()
    }
}

fn curves_of<'a>(rows: &'a [Row<'a>]) -> Vec<Curve<'a>> {
    rows.chunk_by(|a, b| (a.cell.place, a.k_place) == (b.cell.place, b.k_place)).collect()
}
