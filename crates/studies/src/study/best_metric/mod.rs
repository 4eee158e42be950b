//! The study `"best-metric"`: the p and A with the least risk at each finite m, found by simulation.

mod search;

use super::metrics::{from_logarithm, logarithm};
use super::{MALFORMED, Setting, Study, grid, onset, risk};
use crate::experiment::Experiment;
use crate::outcome::{Claim, Outcome, Status};
use crate::session::{Session, Task, seconds_left};
use crate::storage::Simulation;
use crate::table::{Table, Value};
use crate::values;
use crate::wording::{exponent, percent, size};
use anyhow::{Context, Result};
use estimator::{Estimate, Goal, Job, Measurement, Planner, Stop, Tally};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use nalgebra::{DMatrix, DVector};

/// The stencil grows with the fourth power of the dimension.
const MAX_DIMENSION: usize = 6;
/// The streams of random numbers for the search, and for confirming its winner.
const SEARCH: u64 = 0;
const CONFIRMATION: u64 = 1;

/// A cell is one setting at one m.
struct BestMetric<'a> {
    experiment: &'a Experiment,
    settings: Vec<Setting<'a>>,
    planner: Planner,
    seconds: Vec<f64>,
}

/// The search's answer, and measurements on fresh random numbers.
struct Winner {
    /// 1/p, then the coordinates of ln A.
    coordinates: Vec<Estimate>,
    measured: Measurement,
    /// p = 2 with A = I.
    plain: Measurement,
    /// p = 2 with AᵀA ∝ H, where that exists.
    predicted: Option<Measurement>,
}

pub(super) fn plan(experiment: &Experiment) -> Result<Box<dyn Study + '_>> {
    if experiment.p != [2.0]
        || experiment.weights.iter().any(|weights| weights.name() != "identity")
    {
        return Err(
            experiment.error_at("metric", "this study searches for the metric; remove this table")
        );
    }
    let is_searchable = |problem: &dyn sim::Problem| {
        (2..=MAX_DIMENSION).contains(&problem.dimension()) && problem.density().is_some()
    };
    if !experiment.cases.iter().all(|case| is_searchable(&*case.problem)) {
        let message = format!(
            "the search for a metric takes a continuous problem of dimension 2 to {MAX_DIMENSION}"
        );
        return Err(experiment.error_at("problem.dimension", message));
    }
    let (settings, planner) = (Setting::all(experiment), Planner::default());
    let mut seconds = Vec::new();
    for setting in &settings {
        let n = setting.dimension();
        for &m in &experiment.sampling.m {
            let job = setting.job(experiment, &planner, 3.0, &DMatrix::identity(n, n), m)?;
            let metrics = search::WIDTHS.len() * search::stencil_size(n * (n + 1) / 2);
            seconds.push(
                metrics as f64 * seconds_left(&job, &Tally::default(), &grid::goal(experiment)),
            );
        }
    }
    Ok(Box::new(BestMetric { experiment, settings, planner, seconds }))
}

fn table(experiment: &Experiment) -> Table {
    let caption = "The best metric at each m. Gains are fractions of the other metric's excess, measured on fresh random numbers.";
    grid::table(experiment, "best", caption)
        .keys(["m"])
        .detail("p")
        .possible_fit("inverse_p", "inverse_p_std_error")
        .possible_fit("distance_from_optimal", "distance_std_error")
        .possible_fit("excess", "std_error")
        .possible_fit("gain_over_identity", "gain_over_identity_std_error")
        .possible_fit("gain_over_optimal", "gain_over_optimal_std_error")
        .detail("matrix")
}

fn metric(n: usize, coordinates: &[f64]) -> (f64, DMatrix<f64>) {
    (coordinates[0].recip(), from_logarithm(n, &coordinates[1..]))
}

impl Winner {
    /// Reads what [`BestMetric::find`] gave.
    fn from_figures(n: usize, mut figures: &[f64]) -> Option<Self> {
        let (pairs, _) = figures.split_off(..n * (n + 1))?.as_chunks();
        let mut next = || Simulation::take(&mut figures).map(|finalist| finalist.measurement);
        Some(Self {
            coordinates: pairs
                .iter()
                .map(|&[value, std_error]| Estimate { value, std_error })
                .collect(),
            measured: next()?,
            plain: next()?,
            predicted: next(),
        })
    }

    fn metric(&self, n: usize) -> (f64, DMatrix<f64>) {
        metric(n, &Vec::from_iter(self.coordinates.iter().map(|coordinate| coordinate.value)))
    }

    /// The distance from the predicted A, in the coordinates of ln A.
    fn distance(&self, setting: &Setting) -> Option<Estimate> {
        let predicted = logarithm(setting.best_weights.as_ref().ok()?);
        let found = &self.coordinates[1..];
        let value = found
            .iter()
            .zip(predicted)
            .map(|(found, predicted)| (found.value - predicted).powi(2))
            .sum::<f64>()
            .sqrt();
        Some(Estimate {
            value,
            std_error: found.iter().map(|found| found.std_error.powi(2)).sum::<f64>().sqrt(),
        })
    }

    /// Without an excess to reduce, the search only returns its starting point.
    fn is_meaningful(&self) -> bool {
        self.plain.excess().sigmas_above(0.0).abs() > 5.0
    }

    /// How much less excess the winner has than `other`, as a fraction of the latter's.
    fn gain(&self, other: &Measurement) -> Estimate {
        other.excess_over(&self.measured).scaled(other.excess().value.abs().recip())
    }
}

impl BestMetric<'_> {
    fn place(&self, cell: usize) -> (&Setting<'_>, u64) {
        let sizes = &self.experiment.sampling.m;
        (&self.settings[cell / sizes.len()], sizes[cell % sizes.len()])
    }

    /// Each coordinate with its error, then the finalists on fresh random numbers.
    fn find(&self, cell: usize, session: &mut Session) -> Result<Vec<f64>> {
        let (setting, m) = self.place(cell);
        let n = setting.dimension();
        let mut measure = |metrics: Vec<(f64, DMatrix<f64>)>, looseness: f64, stream| {
            let jobs = metrics
                .iter()
                .map(|(p, matrix)| setting.job(self.experiment, &self.planner, *p, matrix, m));
            let jobs: Vec<Job> = jobs.collect::<Result<_>>()?;
            let tasks: Vec<Task> =
                jobs.iter().map(|job| (setting.case.fingerprint.as_str(), job)).collect();
            let precision = looseness * self.experiment.sampling.precision;
            session.measure(&tasks, &Goal { precision, ..grid::goal(self.experiment) }, stream)
        };
        let at = |points: &[DVector<f64>], looseness| {
            let metrics = points.iter().map(|point| metric(n, point.as_slice())).collect();
            Ok(measure(metrics, looseness, SEARCH)?
                .into_iter()
                .map(|each| each.measurement)
                .collect())
        };
        let coordinates = search::minimise(n * (n + 1) / 2, at)?;

        let winner =
            metric(n, &Vec::from_iter(coordinates.iter().map(|coordinate| coordinate.value)));
        let mut finalists = vec![winner, (2.0, DMatrix::identity(n, n))];
        finalists.extend(setting.best_weights.iter().map(|best| (2.0, best.clone())));
        let fresh = measure(finalists, 1.0, CONFIRMATION)?;
        let coordinates = coordinates.iter().flat_map(|each| [each.value, each.std_error]);
        Ok(coordinates.chain(fresh.iter().flat_map(Simulation::to_numbers)).collect())
    }

    fn figure(&self, winners: &[Winner]) -> Figure {
        let sizes = &self.experiment.sampling.m;
        let panel = |title: &str,
                     y: Axis,
                     limit: f64,
                     quantity: &dyn Fn(&Setting, &Winner) -> Option<Estimate>| {
            let ends = [sizes[0], sizes[sizes.len() - 1]].map(|m| Point::at(m as f64, limit));
            let mut layers = vec![Layer::Dashed(Series::new("the paper's limit", None, ends))];
            for (colour, (setting, winners)) in
                self.settings.iter().zip(winners.chunks(sizes.len())).take(8).enumerate()
            {
                let points = sizes
                    .iter()
                    .zip(winners)
                    .filter(|(_, winner)| winner.is_meaningful())
                    .filter_map(|(&m, winner)| {
                        Some(Point::measured(m as f64, quantity(setting, winner)?))
                    });
                layers.push(Layer::JoinedPoints(Series::new(setting.label(), colour, points)));
            }
            Panel { title: title.into(), x: Axis::log("sample size m"), y, layers }
        };
        let mut panels = vec![panel("The best p", Axis::linear("1/p"), 0.5, &|_, winner| {
            Some(winner.coordinates[0])
        })];
        if self.settings.iter().any(|setting| setting.best_weights.is_ok()) {
            let gain = |_: &Setting, winner: &Winner| {
                Some(winner.gain(winner.predicted.as_ref()?).scaled(100.0))
            };
            panels.push(panel(
                "The best A",
                Axis::linear("distance of ln A from the prediction"),
                0.0,
                &|setting, winner| winner.distance(setting),
            ));
            panels.push(panel(
                "Its gain over p = 2, AᵀA ∝ H",
                Axis::linear("less excess (%)"),
                0.0,
                &gain,
            ));
        }
        Figure {
            name: "best-metric".into(),
            title: "The best metric at each sample size".into(),
            caption: "The winner of a search by simulation. Its gain is measured on fresh random numbers. Bars are 95% intervals.".into(),
            panels,
        }
    }
}

impl Study for BestMetric<'_> {
    fn costs(&self) -> Vec<f64> {
        self.seconds.clone()
    }

    fn tables(&self) -> Vec<Table> {
        vec![table(self.experiment)]
    }

    fn address(&self, cell: usize) -> String {
        cell.to_string()
    }

    fn measure(&self, cells: &[usize], session: &mut Session) -> Result<Vec<Vec<f64>>> {
        cells.iter().map(|&cell| self.find(cell, session)).collect()
    }

    fn conclude(&self, figures: &[Vec<f64>]) -> Result<Outcome> {
        let winner = |cell| Winner::from_figures(self.place(cell).0.dimension(), &figures[cell]);
        let winners: Vec<Winner> =
            (0..figures.len()).map(winner).collect::<Option<_>>().context(MALFORMED)?;
        let mut outcome = Outcome { figures: vec![self.figure(&winners)], ..Outcome::default() };
        let mut table = table(self.experiment);
        for (cell, winner) in winners.iter().enumerate() {
            let (setting, m) = self.place(cell);
            if !winner.is_meaningful() {
                outcome.summary.push(format!(
                    "{}: at m = {} the excess cannot be told from zero, so no metric is best.",
                    setting.label(),
                    size(m)
                ));
                table.push(
                    setting
                        .keys()
                        .chain(values![m])
                        .chain(std::iter::repeat(Value::Missing))
                        .take(table.columns.len()),
                );
                continue;
            }
            let ((p, matrix), distance) =
                (winner.metric(setting.dimension()), winner.distance(setting));
            let gains = [Some(&winner.plain), winner.predicted.as_ref()]
                .map(|other| other.map(|other| winner.gain(other)));
            let estimates = [
                Some(winner.coordinates[0]),
                distance,
                Some(winner.measured.excess()),
                gains[0],
                gains[1],
            ];
            let estimates = estimates.into_iter().flat_map(Value::pair);
            table.push(
                setting
                    .keys()
                    .chain(values![m, p])
                    .chain(estimates)
                    .chain(values![risk::matrix_text(&matrix)]),
            );
            if winner.measured.stop != Stop::Precise {
                outcome.warnings.push(format!(
                    "[{}, m = {}] stopped short of the precision",
                    setting.label(),
                    size(m)
                ));
            }
            if winner.coordinates[1..].iter().any(|each| each.value.abs() >= search::MAX_LOGARITHM)
            {
                outcome.warnings.push(format!(
                    "[{}, m = {}] ended at the edge of the search; rescale the problem's axes",
                    setting.label(),
                    size(m)
                ));
            }
            if Some(&m) == self.experiment.sampling.m.last() {
                tell(setting, m, winner, &mut outcome);
            }
        }
        outcome.tables.push(table);
        Ok(outcome)
    }
}

/// Describes the winner at the largest m.
fn tell(setting: &Setting, m: u64, winner: &Winner, outcome: &mut Outcome) {
    let (label, inverse_p) = (setting.label(), winner.coordinates[0]);
    let (p, saving) =
        (exponent(inverse_p.value.recip()), percent(winner.gain(&winner.plain).value));
    let found = format!("{label}: at m = {} the best metric has p = {p}", size(m));
    let Some((distance, predicted)) = winner.distance(setting).zip(winner.predicted.as_ref())
    else {
        outcome.diagnosis.extend(
            setting.best_weights.as_ref().err().map(|reason| format!("For {label}, {reason}.")),
        );
        return outcome
            .summary
            .push(format!("{found}, and {saving} less excess than the plain Euclidean one."));
    };
    let measured = format!("{found}, and ln A is {distance} from the prediction");
    outcome
        .summary
        .push(format!("{measured}. It has {saving} less excess than the plain Euclidean metric."));
    let is_near = onset::is_local(setting, m)
        && (inverse_p.value - 0.5).abs() < 0.02
        && distance.value < 0.02;
    outcome.claims.push(Claim {
        source: "Snapp and Venkatesh, abstract".into(),
        stated: "The best metric tends to p = 2 with AᵀA ∝ H as m grows".into(),
        measured,
        margin: format!("it gains {} of the predicted metric's excess", winner.gain(predicted)),
        status: if is_near { Status::Illustrated } else { Status::Undecided },
    });
}
