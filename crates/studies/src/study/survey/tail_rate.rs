//! The rate B with which P(|L̂ − L_m| ≥ ε) falls like A·e^(−mB), and how it depends on the dimension.

use super::prelude::*;
use super::tails::{Tails, reaches};
use super::verdict::{claim, least, standard_errors};
use results::outcome::DECISIVE;
use results::table::Columns;

/// A tail that was seen fewer times than this has a logarithm that is far from normal.
const LEAST_COUNT: usize = 20;

/// The slope of −ln P against m, from the first size to the last one at which the tail was seen.
pub struct Rate<'a, T> {
    last: &'a Row<'a, T>,
    epsilon: f64,
    rate: Estimate,
}

impl<'a, T> Rate<'a, T> {
    /// A replicate's samples are nested, so the error comes from each one's effect on both ends.
    fn new(trend: Trend<'a, T>, tails: &Tails<T>, epsilon: f64) -> Option<Self> {
        let seen = |row: &'a Row<'a, T>| {
            let hit = |each: &&T| f64::from(reaches((tails.guess)(each), 0.0, epsilon));
            let hits = Vec::from_iter(row.replicates.iter().map(hit));
            let count: f64 = hits.iter().sum();
            (count >= LEAST_COUNT as f64).then(|| (row, count / hits.len() as f64, hits))
        };
        let mut seen = trend.iter().map_while(seen);
        let ((first, early, first_hits), (last, late, last_hits)) = (seen.next()?, seen.last()?);
        let fall =
            |(first, last): (&f64, &f64)| libm::log(early / late) + first / early - last / late;
        let falls = Vec::from_iter(first_hits.iter().zip(&last_hits).map(fall));
        let rate = Estimate::of_mean(&falls).scaled(((last.m() - first.m()) as f64).recip());
        Some(Self { last, epsilon, rate })
    }

    fn name(&self) -> String {
        format!("{} at {}, ε = {}", self.rate, self.last.label, self.epsilon)
    }
}

pub fn table<T>(rows: &Rows<T>, rates: &[Rate<T>]) -> Table {
    let caption = "The rate B at which each tail falls with m, as A·exp(−mB) does.";
    rows.keyed_by_trend(Columns::new("tail-rates", caption, rates), |rate| rate.last)
        .key("epsilon", |rate| rate.epsilon)
        .possible_fit("rate", "rate_std_error", |rate| Some(rate.rate))
        .table()
}

/// Adds a table, a figure and a claim, if the file fixes ε and has sizes enough to show a rate.
pub fn add<T>(rows: &Rows<T>, tails: &Tails<T>, outcome: &mut Outcome) {
    let of_trend = |trend| tails.epsilons.iter().filter_map(move |&it| Rate::new(trend, tails, it));
    let rates = Vec::from_iter(rows.trends().into_iter().flat_map(of_trend));
    if rates.is_empty() {
        return;
    }
    let (lowest, _) = least(&rates, |it| it.rate.value);
    let (highest, _) = least(&rates, |it| -it.rate.value);
    let (_, margin) = least(&rates, |it| it.rate.sigmas_above(0.0));
    let measured = format!("The measured B runs from {} to {}", lowest.name(), highest.name());
    let stated =
        "P(|L̂ − L_m| ≥ ε) is at most A·exp(−mB), where B > 0 depends on the dimension and ε";
    let status = if margin >= DECISIVE { Status::Illustrated } else { Status::Undecided };
    outcome.summary.push(format!("The tails fall like A·exp(−mB). {measured}."));
    let margin = format!("B is above 0 by {}", standard_errors(margin));
    outcome.claims.push(claim("exponential tails", stated, measured, margin, status));
    outcome.tables.push(table(rows, &rates));
    outcome.figures.extend(figure(rows, &rates));
}

/// B against the dimension, where the file sweeps nothing else and has one metric.
fn figure<T>(rows: &Rows<T>, rates: &[Rate<T>]) -> Option<Figure> {
    let experiment = rows.experiment;
    if experiment.swept != ["dimension"] || experiment.p.len() * experiment.weights.len() > 1 {
        return None;
    }
    let mut series = std::collections::BTreeMap::<_, Vec<Point>>::new();
    for Rate { last, epsilon, rate } in rates {
        let label = format!("{}, ε = {epsilon}", last.setting.rule_label());
        let point = Point::measured(last.setting.dimension() as f64, rate.scaled(epsilon.powi(-2)));
        series.entry(label).or_default().push(point);
    }
    let ends = [&rates[0], &rates[rates.len() - 1]]
        .map(|it| Point::at(it.last.setting.dimension() as f64, 2.0));
    let layer = |(colour, (label, points)): (usize, (String, _))| {
        Layer::JoinedPoints(Series::new(label, colour, points))
    };
    let mut layers = vec![Layer::Dashed(Series::new("2 exp(−2mε²)", None, ends))];
    layers.extend(series.into_iter().enumerate().map(layer));
    let panel = figure::Panel {
        title: String::new(),
        x: Axis::log("dimension n"),
        y: Axis::linear("B / ε²"),
        layers,
    };
    let caption = "The slope of −ln P(|L̂ − L_m| ≥ ε) against m, over ε². Bars are 95% intervals.";
    Some(Figure::new(
        "tail-rates",
        "How fast the deleted estimate's tails fall",
        caption,
        vec![panel],
    ))
}
