//! A study's samples as rows and trends, and the tables and panels that every study makes of them.

use super::samples::{SampleKeys, Samples};
use crate::study::keys::Keys;
use crate::study::{Address, Setting};
use common::wording::{exponent, listed};
use common::{Estimate, RareEvent};
use estimator::REPLICATES;
use estimator::survey::{Moments, Proportion};
use experiment::Experiment;
use figure::{Axis, Layer, Panel, Point, Series};
use knn::DistanceTies;
use rayon::prelude::*;
use results::table::Columns;
use sim::Support;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::collections::BTreeMap;
use theory::{Computed, Effort, Theory};

/// The most lines of summary.
const MOST_LINES: usize = 9;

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

/// One setting of one cell.
pub struct Row<'a, T> {
    pub address: &'a Address,
    pub setting: &'a Setting,
    /// The test points of each sample.
    pub tests: usize,
    /// What each replicate gave.
    pub replicates: Vec<&'a T>,
    /// What sets its problem, metric and tie rule apart from the others.
    pub context: String,
    /// The name of its trend, such as "dimension = 2, k = 3".
    pub label: String,
    limits: Option<Limits>,
}

impl<T> Row<'_, T> {
    /// Such as "dimension = 2, k = 3, m = 100".
    pub fn name(&self) -> String {
        format!("{}, m = {}", self.label, self.m())
    }

    pub fn m(&self) -> usize {
        self.address.m as usize
    }

    pub fn neighbours(&self) -> usize {
        self.setting.k_at(self.address.m)
    }

    pub fn is_large(&self) -> bool {
        self.m() >= LEAST_LARGE_SIZE
    }

    /// The mean of a quantity over replicates.
    pub fn mean(&self, of: impl Fn(&T) -> f64) -> Estimate {
        Moments::from_iter(self.replicates.iter().copied().map(of)).mean()
    }

    /// The mean over replicates of a chance of error, or of a difference between two.
    pub fn mean_risk(&self, of: impl Fn(&T) -> f64) -> Estimate {
        self.covering(self.mean(of), 1)
    }

    /// The same for a squared difference.
    pub fn mean_square(&self, of: impl Fn(&T) -> f64) -> Estimate {
        self.covering(self.mean(of), 2)
    }

    /// The largest size of a quantity in any replicate.
    pub fn largest(&self, of: impl Fn(&T) -> f64) -> f64 {
        self.replicates.iter().copied().map(of).fold(0.0, f64::max)
    }

    /// Widens the error of a mean of risks to this `power`, to cover what no replicate met.
    ///
    /// Three kinds of event could move a risk, each by the mass of the test points that it turns wrong.
    pub fn covering(&self, estimate: Estimate, power: i32) -> Estimate {
        let (problem, m) = (&self.setting.case.problem, self.m());
        let replicates = self.replicates.len() as f64;
        // A part of the problem with a mass up to ln R / m may be lacking from a sample, and half of
        // that puts it inside the 95% interval. Where all replicates agree, close votes on atoms may
        // be hidden too, and those reach its root.
        let reached = (0.5 * libm::log(replicates) / m as f64).min(1.0);
        let lacked = if estimate.std_error < 1e-14 { reached.sqrt() } else { reached };
        // A part that no test point met.
        let untested = 1.0 / self.tests as f64;
        // A class with too few points to win a vote.
        let outvoted = Proportion { count: self.neighbours() / 2, trials: m };
        let turning = |mass: f64| RareEvent::scoring(mass.powi(power));
        let outvoted = problem.priors().iter().map(|&prior| {
            turning(prior).adding_at_most(prior.powi(power) * outvoted.chance_of_at_most(prior))
        });
        self.widened(estimate, outvoted.chain([lacked, untested].map(turning)))
    }

    /// Allows for these `events`, and for a spread that comes from few replicates.
    pub fn widened(&self, estimate: Estimate, events: impl Iterator<Item = RareEvent>) -> Estimate {
        let quantile = |replicates: usize| {
            let law = StudentsT::new(0.0, 1.0, replicates as f64 - 1.0);
            law.map_or(f64::NAN, |law| law.inverse_cdf(0.975))
        };
        let few = match self.replicates.len() {
            REPLICATES.. => 1.0,
            replicates => quantile(replicates) / quantile(REPLICATES),
        };
        let allowance = events.map(|event| event.allowance(self.replicates.len() as f64)).sum();
        Estimate { std_error: few * estimate.std_error, ..estimate }.allowing(allowance)
    }

    pub fn limits(&self) -> Limits {
        self.limits.expect("a study that reads limits asks for them")
    }
}

/// The rows that differ only in m, in ascending order. There is at least one.
pub type Trend<'a, T> = &'a [Row<'a, T>];

pub fn ends<'a, T>(trend: Trend<'a, T>) -> (&'a Row<'a, T>, &'a Row<'a, T>) {
    (&trend[0], &trend[trend.len() - 1])
}

/// A measured quantity against m.
pub fn measured<T>(
    trend: Trend<T>,
    label: &str,
    colour: usize,
    y: impl Fn(&Row<T>) -> Estimate,
) -> Layer {
    let points = trend.iter().map(|row| Point::measured(row.m() as f64, y(row)));
    Layer::JoinedPoints(Series::new(label, colour, points))
}

/// A bound or a limit against m. At a single m it is a short dash.
pub fn dashed<T>(
    trend: Trend<T>,
    label: &str,
    colour: Option<usize>,
    y: impl Fn(&Row<T>) -> f64,
) -> Layer {
    let stretches: &[f64] = if trend.len() == 1 { &[0.8, 1.25] } else { &[1.0] };
    let points = trend.iter().flat_map(|row| {
        let (m, y) = (row.m() as f64, y(row));
        stretches.iter().map(move |stretch| Point::at(m * stretch, y))
    });
    Layer::Dashed(Series::new(label, colour, points))
}

pub fn sample_size_axis() -> Axis {
    Axis::log("sample size m")
}

/// At most so many items, evenly spread from the first to the last.
fn some_of<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|i| items[i * (items.len() - 1) / (count - 1).max(1)]).collect()
}

/// Every row of a study, by problem, metric, tie rule, k and m.
pub struct Rows<'a, T> {
    pub experiment: &'a Experiment,
    pub all: Vec<Row<'a, T>>,
    has_both_distance_ties: bool,
}

impl<'a, T> Rows<'a, T> {
    pub fn new(experiment: &'a Experiment, cells: &'a [(&Samples<T>, Vec<Vec<T>>)]) -> Self {
        Self::under(experiment.study_keys::<SampleKeys>().both_distance_ties, experiment, cells)
    }

    /// The same, for a study that says whether it ran under both rules for equally distant points.
    pub fn under(
        has_both_distance_ties: bool,
        experiment: &'a Experiment,
        cells: &'a [(&Samples<T>, Vec<Vec<T>>)],
    ) -> Self {
        let mut all = Vec::new();
        for (Samples { address, tests, .. }, replicates) in cells {
            let ties = match address.distance_ties {
                DistanceTies::Random => "attached uniforms",
                DistanceTies::Share => "shared votes",
            };
            let parts = [
                Some(address.setting().case.label.clone()),
                (experiment.p.len() > 1).then(|| format!("p = {}", exponent(address.metric.p))),
                (experiment.weights.len() > 1)
                    .then(|| format!("{} weights", address.metric.weights)),
                has_both_distance_ties.then(|| ties.into()),
            ];
            let context = listed(parts.into_iter().flatten());
            all.extend(address.settings.iter().enumerate().map(|(at, setting)| Row {
                address,
                setting,
                tests: *tests,
                replicates: replicates.iter().map(|values| &values[at]).collect(),
                context: context.clone(),
                label: listed([&context, &setting.rule_label()]),
                limits: None,
            }));
        }
        all.sort_by_cached_key(|Row { address, setting, .. }| {
            let shares = has_both_distance_ties && address.distance_ties == DistanceTies::Share;
            (
                setting.case_index,
                address.metric.index(experiment),
                shares,
                setting.rule_index,
                address.m,
            )
        });
        Self { experiment, all, has_both_distance_ties }
    }

    /// Gives each row R* and the limit of its vote.
    pub fn with_limits(mut self) -> Self {
        let settings = self
            .all
            .iter()
            .map(|Row { setting, .. }| ((setting.case_index, setting.rule_index), *setting));
        let settings = Vec::from_iter(BTreeMap::from_iter(settings).into_values());
        let problems = settings.par_chunk_by(|a, b| a.case_index == b.case_index);
        let limits: Vec<Vec<Limits>> = problems.map(limits).collect();
        for row in &mut self.all {
            let Limits { bayes, vote } = limits[row.setting.case_index][row.setting.rule_index];
            // Where all the points on an atom share the votes, a vote becomes the Bayes rule.
            let is_shared = row.address.distance_ties == DistanceTies::Share
                && matches!(row.setting.case.problem.support(), Support::Atoms(_));
            row.limits = Some(Limits { bayes, vote: if is_shared { bayes } else { vote } });
        }
        self
    }

    pub fn trends(&self) -> Vec<Trend<'_, T>> {
        self.all.chunk_by(|a, b| a.label == b.label).collect()
    }

    /// Starts a table with a line for each row.
    pub fn table(&self, name: &str, caption: &str) -> Columns<&Row<'_, T>> {
        self.keyed(Columns::new(name, caption, &self.all), |row| row)
    }

    /// Starts a table with a line for each of the `parts` of each row.
    pub fn table_by<P: Copy, Parts: IntoIterator<Item = P>>(
        &self,
        name: &str,
        caption: &str,
        parts: impl Fn(&Row<T>) -> Parts,
    ) -> Columns<(&Row<'_, T>, P)> {
        let lines =
            self.all.iter().flat_map(|row| parts(row).into_iter().map(move |part| (row, part)));
        self.keyed(Columns::new(name, caption, lines), |(row, _)| row)
    }

    fn keyed<'r, R: Copy>(
        &'r self,
        table: Columns<R>,
        row: impl Fn(R) -> &'r Row<'r, T>,
    ) -> Columns<R> {
        self.keyed_by_trend(table, &row).key("m", |line| row(line).m())
    }

    /// Adds the keys that name each line's trend.
    pub fn keyed_by_trend<'r, R: Copy>(
        &'r self,
        table: Columns<R>,
        row: impl Fn(R) -> &'r Row<'r, T>,
    ) -> Columns<R> {
        let mut table = table
            .setting(self.experiment, |line| row(line).setting)
            .metric(|line| &row(line).address.metric);
        if self.has_both_distance_ties {
            table = table.key("distance_ties", |line| row(line).address.distance_ties_name());
        }
        table
    }

    /// One line of summary for each trend, or for an even spread of them.
    pub fn summary(&self, line: impl Fn(Trend<T>) -> String) -> Vec<String> {
        some_of(&self.trends(), MOST_LINES).into_iter().map(line).collect()
    }

    /// A panel for each trend.
    pub fn panel_per_trend(
        &self,
        x: Axis,
        y: Axis,
        layers: impl Fn(Trend<T>) -> Vec<Layer>,
    ) -> Vec<Panel> {
        let panel = |trend: Trend<T>| Panel {
            title: trend[0].label.clone(),
            x: x.clone(),
            y: y.clone(),
            layers: layers(trend),
        };
        self.trends().into_iter().map(panel).collect()
    }

    /// Panels against m in which each k has a colour. `layers` takes a trend, its label and its colour.
    pub fn panel_per_setting(
        &self,
        y: Axis,
        layers: impl Fn(Trend<T>, &str, usize) -> Vec<Layer>,
    ) -> Vec<Panel> {
        let settings = Vec::from_iter(self.all.chunk_by(|a, b| a.context == b.context));
        let panel = |rows: Trend<T>| {
            let trends = Vec::from_iter(rows.chunk_by(|a, b| a.label == b.label));
            let trends = trends.into_iter().enumerate();
            let each = |(colour, trend): (usize, Trend<T>)| {
                layers(trend, &trend[0].setting.rule_label(), colour)
            };
            Panel {
                title: rows[0].context.clone(),
                x: sample_size_axis(),
                y: y.clone(),
                layers: trends.flat_map(each).collect(),
            }
        };
        settings.into_iter().map(panel).collect()
    }
}

/// The limits of one problem's settings.
fn limits(settings: &[&Setting]) -> Vec<Limits> {
    let (problem, costs) = (&*settings[0].case.problem, settings[0].costs());
    let theory = Theory::new(problem, &costs, Effort::Thorough);
    let votes = Vec::from_iter(settings.iter().filter_map(|setting| setting.fixed_vote()));
    let (bayes, mut limits) = (theory.bayes_risk(), theory.limit_risks(&votes).into_iter());
    let vote = |setting: &&Setting| setting.fixed_vote().and_then(|_| limits.next());
    settings.iter().map(vote).map(|vote| Limits { bayes, vote: vote.unwrap_or(bayes) }).collect()
}
