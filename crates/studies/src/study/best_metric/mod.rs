//! The study `"best-metric"`: the p and A with the least risk at each finite m, found by simulation.

mod search;

pub use search::{Winner, find};

use super::address::NamedMetric;
use super::logarithm::logarithm;
use super::simulation::{Simulation, goal, matrix_text};
use super::{Address, Measured, Setting, Study, Task, onset};
use crate::saved::Session;
use crate::study::keys::Keys;
use common::wording::{exponent, percent, size};
use common::{Estimate, Result};
use estimator::{Baseline, Goal, Measurement, Stop};
use experiment::Experiment;
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use nalgebra::DMatrix;
use results::outcome::{Claim, DECISIVE, Outcome, Status};
use results::table::{Columns, Table};
use std::sync::Arc;

/// The stencil grows with the fourth power of the dimension.
const MAX_DIMENSION: usize = 6;
/// The winner is at the paper's limit if 1/p and ln A are this near it: 4% in p, and 2% in A.
const NEAR: f64 = 0.02;

pub struct BestMetric;

/// The search in one setting at one m. Its address has the metric that it starts from.
pub struct Search {
    address: Address,
    seconds: f64,
    step_seconds: f64,
}

/// The experiment's goal, with this factor on its precision.
fn loosened(experiment: &Experiment, looseness: f64) -> Goal {
    Goal { precision: looseness * experiment.sampling.precision, ..goal(experiment) }
}

impl Task for Search {
    type Measurement = Winner;

    fn address(&self) -> &Address {
        &self.address
    }

    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn measure(tasks: &[&Self], session: &mut Session) -> Result<Vec<Winner>> {
        let experiment = session.experiment;
        let mut measure = |addresses: Vec<Address>, looseness: f64, stream| {
            let cells = Simulation::all(experiment, addresses, Baseline::Limit)?;
            Simulation::measure_to(
                &Vec::from_iter(&cells),
                &loosened(experiment, looseness),
                stream,
                session,
            )
        };
        tasks.iter().map(|task| find(experiment, &task.address, &mut measure)).collect()
    }
}

impl Study for BestMetric {
    type Task = Search;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Search>)> {
        if experiment.p != [2.0] || experiment.weights.iter().any(|each| each.name() != "identity")
        {
            let message = "this study searches for the metric; remove this table";
            return Err(experiment.error_at("metric", message));
        }
        let mut addresses = Vec::new();
        for setting in settings {
            let n = setting.dimension();
            if !(2..=MAX_DIMENSION).contains(&n)
                || matches!(setting.case.problem.support(), sim::Support::Atoms(_))
            {
                let message = format!(
                    "the search for a metric takes a continuous problem of dimension 2 to {MAX_DIMENSION}"
                );
                return Err(experiment.error_at("problem.dimension", message));
            }
            let start = NamedMetric::new(&setting.case, 3.0, "identity", &DMatrix::identity(n, n))
                .map_err(|error| experiment.error_at("problem", error))?;
            addresses
                .extend(experiment.sampling.m.iter().map(|&m| Address::new(setting, &start, m)));
        }
        let search = |start: Simulation| {
            let each = |looseness| start.seconds_to(&loosened(experiment, looseness));
            let seconds = search::seconds(start.address().setting().dimension(), each);
            Search { address: start.address().clone(), seconds, step_seconds: start.step_seconds() }
        };
        let starts = Simulation::all(experiment, addresses, Baseline::Limit)?;
        Ok((Self, starts.into_iter().map(search).collect()))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![table(experiment, &[])]
    }

    fn conclude(&self, experiment: &Experiment, measured: &Measured<Search>) -> Outcome {
        let found =
            Vec::from_iter(measured.iter().map(|(search, winner)| Found::new(search, winner)));
        let (tables, figures) = (vec![table(experiment, &found)], vec![figure(experiment, &found)]);
        let mut outcome = Outcome { tables, figures, ..Outcome::default() };
        for one in &found {
            let (label, m) = (one.setting.label(), size(one.m));
            let Some(winner) = one.winner else {
                let cause = "the excess cannot be told from zero, so no metric is best";
                outcome.summary.push(format!("{label}: at m = {m} {cause}."));
                continue;
            };
            let mut warn = |what| outcome.warnings.push(format!("[{label}, m = {m}] {what}"));
            if winner.measured.measurement.stop != Stop::Precise {
                warn("stopped short of the precision");
            }
            if winner.is_at_the_edge() {
                warn("ended at the edge of the search; rescale the problem's axes");
            }
            if Some(&one.m) == experiment.sampling.m.last() {
                tell(one, winner, &mut outcome);
            }
        }
        outcome
    }
}

/// What one search found.
struct Found<'a> {
    setting: &'a Setting,
    m: u64,
    /// Without an excess to reduce, the search only returns its starting point, and none is kept.
    winner: Option<&'a Winner>,
}

impl<'a> Found<'a> {
    fn new(Search { address, .. }: &'a Search, winner: &'a Winner) -> Self {
        let has_excess = winner.plain.measurement.excess().sigmas_above(0.0).abs() > DECISIVE;
        Self { setting: address.setting(), m: address.m, winner: has_excess.then_some(winner) }
    }

    fn metric(&self) -> Option<(f64, DMatrix<f64>)> {
        Some(self.winner?.metric(self.setting.dimension()))
    }

    fn inverse_p(&self) -> Option<Estimate> {
        Some(self.winner?.coordinates[0])
    }

    /// The distance from the predicted A, in the coordinates of ln A.
    fn distance(&self) -> Option<Estimate> {
        let found = &self.winner.filter(|winner| winner.predicted.is_some())?.coordinates[1..];
        let gaps = found.iter().zip(logarithm(self.setting.best_weights().as_ref().ok()?));
        let squares = gaps.map(|(found, predicted)| (found.value - predicted).powi(2));
        let variance = found.iter().map(|found| found.std_error.powi(2)).sum::<f64>();
        Some(Estimate { value: squares.sum::<f64>().sqrt(), std_error: variance.sqrt() })
    }

    /// How much less excess the winner has than `other`, as a fraction of the latter's.
    fn gain(&self, other: &Measurement) -> Option<Estimate> {
        let gain = other.excess_over(&self.winner?.measured.measurement);
        Some(gain.scaled(other.excess().value.abs().recip()))
    }

    fn gain_over_identity(&self) -> Option<Estimate> {
        self.gain(&self.winner?.plain.measurement)
    }

    fn gain_over_optimal(&self) -> Option<Estimate> {
        self.gain(&self.winner?.predicted.as_ref()?.measurement)
    }
}

fn table(experiment: &Experiment, found: &[Found]) -> Table {
    let caption = "The best metric at each m. Gains are fractions of the other metric's excess, \
                   measured on fresh random numbers.";
    Columns::new("best", caption, found)
        .setting(experiment, |one| one.setting)
        .key("m", |one| one.m)
        .detail("p", |one| Some(one.metric()?.0))
        .possible_fit("inverse_p", "inverse_p_std_error", Found::inverse_p)
        .possible_fit("distance_from_optimal", "distance_std_error", Found::distance)
        .possible_fit("excess", "std_error", |one| Some(one.winner?.measured.measurement.excess()))
        .possible_fit(
            "gain_over_identity",
            "gain_over_identity_std_error",
            Found::gain_over_identity,
        )
        .possible_fit("gain_over_optimal", "gain_over_optimal_std_error", Found::gain_over_optimal)
        .detail("matrix", |one| Some(matrix_text(&one.metric()?.1)))
        .table()
}

fn figure(experiment: &Experiment, found: &[Found]) -> Figure {
    let sizes = &experiment.sampling.m;
    let panel = |title: &str, y: &str, limit: f64, quantity: fn(&Found) -> Option<Estimate>| {
        let ends = [sizes[0], sizes[sizes.len() - 1]].map(|m| Point::at(m as f64, limit));
        let mut layers = vec![Layer::Dashed(Series::new("the paper's limit", None, ends))];
        for (colour, found) in found.chunks(sizes.len()).enumerate() {
            let points =
                found.iter().filter_map(|one| Some(Point::measured(one.m as f64, quantity(one)?)));
            layers.push(Layer::JoinedPoints(Series::new(found[0].setting.label(), colour, points)));
        }
        Panel { title: title.into(), x: Axis::log("sample size m"), y: Axis::linear(y), layers }
    };
    let mut panels = vec![panel("The best p", "1/p", 0.5, |one| one.inverse_p())];
    if found.iter().any(|one| one.distance().is_some()) {
        let gain = |one: &Found| Some(one.gain_over_optimal()?.scaled(100.0));
        panels.push(panel("The best A", "distance of ln A from the prediction", 0.0, |one| {
            one.distance()
        }));
        panels.push(panel("Its gain over p = 2, AᵀA ∝ H", "less excess (%)", 0.0, gain));
    }
    let caption = "The winner of a search by simulation. Its gain is measured on fresh random \
                   numbers. Bars are 95% intervals.";
    Figure::new("best-metric", "The best metric at each sample size", caption, panels)
}

/// Describes the winner at the largest m.
fn tell(one @ Found { setting, m, .. }: &Found, winner: &Winner, outcome: &mut Outcome) {
    let (label, inverse_p) = (setting.label(), winner.coordinates[0].value);
    let saving = percent(one.gain_over_identity().map_or(0.0, |gain| gain.value));
    let found = format!(
        "{label}: at m = {} the best metric has p = {}",
        size(*m),
        exponent(inverse_p.recip())
    );
    let Some((distance, gain)) = one.distance().zip(one.gain_over_optimal()) else {
        let reason = setting.best_weights().err();
        outcome.diagnosis.extend(reason.map(|reason| format!("For {label}, {reason}.")));
        outcome
            .summary
            .push(format!("{found}, and {saving} less excess than the plain Euclidean one."));
        return;
    };
    let measured = format!("{found}, and ln A is {distance} from the prediction");
    outcome
        .summary
        .push(format!("{measured}. It has {saving} less excess than the plain Euclidean metric."));
    let is_near =
        onset::is_local(setting, *m) && (inverse_p - 0.5).abs() < NEAR && distance.value < NEAR;
    outcome.claims.push(Claim {
        source: "Snapp and Venkatesh, abstract".into(),
        stated: "The best metric tends to p = 2 with AᵀA ∝ H as m grows".into(),
        measured,
        margin: format!("it gains {gain} of the predicted metric's excess"),
        status: if is_near { Status::Illustrated } else { Status::Undecided },
    });
}
