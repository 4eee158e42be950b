//! The study `"best-k"`: the regret R_m − R* against k, the best k at each m, and how both grow.

use super::risks::{self, Against, Risk};
use super::simulation::{Simulation, Trace, shortfalls};
use super::{Measured, Predicted, Setting, Study, portrait, predicted};
use crate::study::keys::Keys;
use common::wording::{listed, short, size};
use common::{Estimate, Result};
use estimator::Baseline;
use experiment::{Experiment, MAX_K};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use rayon::prelude::*;
use results::outcome::{Outcome, Overview};
use results::table::{Columns, Role, Table};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The best k clearly beats another if it leads by this many paired standard errors. The truly best
/// then falls outside the range about once in a hundred, even among dozens of close values.
const CLEAR: f64 = 3.0;
/// Each k that is tried by default is about this many times the last. The regret is flat at its
/// least, so the gaps cost under 1% of it.
const LADDER_RATIO: f64 = 1.15;

pub struct BestK;

/// The largest k that is tried by default: ten times the order of the best k, or what papers try.
fn reach(dimension: usize, m: u64) -> usize {
    let order = libm::pow(m as f64, rate(dimension));
    (10.0 * order).max(101.0).min(0.75 * m as f64).clamp(1.0, MAX_K as f64) as usize
}

/// On a smooth problem the best k grows as m to this power, and its regret falls as fast (Hall, Park
/// and Samworth 2008).
fn rate(dimension: usize) -> f64 {
    4.0 / (dimension as f64 + 4.0)
}

/// Odd values, so that a vote between two classes is never tied.
fn ladder(reach: usize) -> impl Iterator<Item = usize> {
    let next = |k: &usize| Some((k + 2).max((LADDER_RATIO * *k as f64) as usize | 1));
    std::iter::successors(Some(1), next).take_while(move |k| *k <= reach)
}

impl Study for BestK {
    type Task = Simulation;
    const TAKES_ANY_RULE: bool = true;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Simulation>)> {
        let largest = experiment.sampling.m[experiment.sampling.m.len() - 1];
        let mut tried = Vec::new();
        for setting in settings {
            if setting.rule.is_k_given {
                tried.push(setting.clone());
                continue;
            }
            for k in ladder(reach(setting.dimension(), largest)) {
                tried.push(setting.with_k(experiment, k)?);
            }
        }
        let mut addresses = Simulation::addresses_of_file(experiment, &tried)?;
        addresses.retain(|cell| {
            let setting = cell.setting();
            setting.rule.is_k_given || setting.k_at(cell.m) <= reach(setting.dimension(), cell.m)
        });
        Ok((Self, Simulation::all(experiment, addresses, Baseline::Bayes)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        tables(experiment, &[], &[])
    }

    fn conclude(&self, experiment: &Experiment, measured: &Measured<Simulation>) -> Outcome {
        let traces = Trace::all(measured);
        let cases =
            Vec::from_iter(traces.chunk_by(|a, b| a.setting.case_index == b.setting.case_index));
        let predicted: Vec<Predicted> = cases
            .par_iter()
            .map(|traces| Predicted::bayes_only(traces[0].setting, predicted::effort(experiment)))
            .collect();
        let all = cases
            .iter()
            .zip(&predicted)
            .flat_map(|(traces, predicted)| risks::of(predicted, traces));
        let all = Vec::from_iter(all);
        let best = Best::all(experiment, &all);

        let at_edge = best.iter().filter(|one| one.is_at_the_edge());
        let edge_warning = at_edge.take(1).map(|one| {
            let place = listed([one.label(experiment), format!("m = {}", size(one.risk.m()))]);
            format!(
                "at [{place}] the largest k that was tried is the best; list larger ones in rule.k"
            )
        });
        let mut summary =
            Vec::from_iter(trends(&best).filter_map(|trend| growth_line(experiment, trend)));
        summary.extend(risks::rule_lines(experiment, &rule_pairs(&best)));
        let mut figures = Vec::from_iter(risks::regret_by_k(
            experiment,
            &all,
            &Vec::from_iter(best.iter().map(|one| one.risk)),
        ));
        figures.extend(growth_figure(experiment, &best));
        figures.push(portrait::figure(&experiment.cases[0]));
        Outcome {
            overview: Some(overview(experiment, &best)),
            summary: risks::at_most_a_screen(summary),
            warnings: shortfalls(&traces).into_iter().chain(edge_warning).collect(),
            tables: tables(experiment, &all, &best),
            figures,
            ..Outcome::default()
        }
    }
}

/// The best k of one problem, rule, metric and m.
struct Best<'a> {
    risk: Risk<'a>,
    /// Every k that was tried, ascending.
    tried: Vec<usize>,
    /// The least and the greatest k that it does not clearly beat.
    range: [usize; 2],
}

impl<'a> Best<'a> {
    /// By problem, rule, metric and m.
    fn all(experiment: &Experiment, risks: &[Risk<'a>]) -> Vec<Self> {
        let mut rivals = BTreeMap::<_, Vec<Risk>>::new();
        for risk @ Risk { trace: Trace { setting, named, .. }, .. } in risks {
            let rule = experiment.rules.iter().position(|rule| rule.name == setting.rule.name);
            rivals
                .entry((setting.case_index, rule, named.index(experiment), risk.m()))
                .or_default()
                .push(*risk);
        }
        rivals.into_values().map(|rivals| Self::among(&rivals)).collect()
    }

    fn among(rivals: &[Risk<'a>]) -> Self {
        let risk = Risk::least(rivals);
        let close = rivals.iter().filter(|rival| rival.gap(risk).sigmas_above(0.0) < CLEAR);
        let range = close
            .fold([risk.k(); 2], |[low, high], rival| [low.min(rival.k()), high.max(rival.k())]);
        let mut tried = Vec::from_iter(rivals.iter().map(|rival| rival.k()));
        tried.sort_unstable();
        Self { risk, tried, range }
    }

    /// What sets its problem, rule and metric apart from the others.
    fn label(&self, experiment: &Experiment) -> String {
        let setting = self.risk.trace.setting;
        listed([
            setting.case.label.clone(),
            setting.rule_name(),
            self.risk.metric_label(experiment),
        ])
    }

    /// One of its values of k, unless the rule has none.
    fn shown(&self, k: usize) -> Option<usize> {
        self.risk.has_k().then_some(k)
    }

    fn is_at_the_edge(&self) -> bool {
        let k = self.risk.k();
        self.tried.len() > 1 && self.tried.last() == Some(&k) && (k as u64) < self.risk.m() / 2
    }

    fn regret(&self) -> Estimate {
        self.risk.cell().excess()
    }

    /// ln k, which may lie anywhere in the range or halfway to the next k on either side.
    fn log_k(&self) -> Estimate {
        let [low, high] = self.range;
        let below = self.tried.iter().rfind(|k| **k < low).unwrap_or(&low);
        let above = self.tried.iter().find(|k| **k > high).unwrap_or(&high);
        let width = libm::log((high * above) as f64 / (low * below) as f64) / 2.0;
        Estimate { value: libm::log(self.risk.k() as f64), std_error: width / 12f64.sqrt() }
    }

    fn log_regret(&self) -> Estimate {
        let Estimate { value, std_error } = self.regret();
        Estimate { value: libm::log(value), std_error: std_error / value }
    }
}

/// The runs of results that differ only in m.
fn trends<'b, 'a>(best: &'b [Best<'a>]) -> impl Iterator<Item = &'b [Best<'a>]> {
    let place = |one: &Best<'a>| {
        let Trace { setting, named, .. } = one.risk.trace;
        (setting.case_index, &setting.rule.name, named.p, &named.weights)
    };
    best.chunk_by(move |a, b| place(a) == place(b))
}

/// The slope of a logarithm against ln m, by least squares, given two sizes or more.
fn slope<'a>(trend: &[Best<'a>], logarithm: fn(&Best<'a>) -> Estimate) -> Option<Estimate> {
    let x = Vec::from_iter(trend.iter().map(|one| libm::log(one.risk.m() as f64)));
    let centre = x.iter().sum::<f64>() / x.len() as f64;
    let spread: f64 = x.iter().map(|x| (x - centre).powi(2)).sum();
    let terms = x.iter().zip(trend).map(|(x, one)| logarithm(one).scaled((x - centre) / spread));
    let add = |sum: Estimate, term: Estimate| Estimate {
        value: sum.value + term.value,
        std_error: libm::hypot(sum.std_error, term.std_error),
    };
    terms.reduce(add).filter(|slope| slope.value.is_finite() && slope.std_error > 0.0)
}

/// Each rule at its best k, against each earlier one at its own.
fn rule_pairs<'a>(best: &[Best<'a>]) -> Vec<Against<'a>> {
    risks::rule_pairs(&Vec::from_iter(best.iter().map(|one| one.risk)), |_, _| true)
}

fn tables(experiment: &Experiment, all: &[Risk], best: &[Best]) -> Vec<Table> {
    let caption = "The k with the least regret R_m − R* at each m, and the range of k that it does \
                   not clearly beat.";
    let winners = Columns::new("best-k", caption, best)
        .rule(experiment, |one| one.risk.trace.setting)
        .metric(|one| one.risk.trace.named)
        .key("m", |one| one.risk.m())
        .detail("k", |one| one.shown(one.risk.k()))
        .estimate("regret", "regret_std_error", Best::regret)
        .detail("k_low", |one| one.shown(one.range[0]))
        .detail("k_high", |one| one.shown(one.range[1]))
        .estimate("risk", "risk_std_error", |one| one.risk.risk());
    let caption = "The powers of m by which the best k and its regret change over these sizes. On a \
                   smooth problem they tend to `rate` and −`rate`, which is 4/(n + 4).";
    let growth = Columns::new("growth", caption, trends(best))
        .rule(experiment, |trend| trend[0].risk.trace.setting)
        .metric(|trend| trend[0].risk.trace.named)
        .possible_fit("k_exponent", "k_exponent_std_error", |trend| slope(trend, Best::log_k))
        .possible_fit("regret_exponent", "regret_exponent_std_error", |trend| {
            slope(trend, Best::log_regret)
        })
        .exact("rate", |trend| rate(trend[0].risk.trace.setting.dimension()));
    let mut tables = vec![winners.table(), risks::table(experiment, all), growth.table()];
    tables.extend(risks::rules_table(experiment, &rule_pairs(best), Role::Detail));
    tables
}

fn overview(experiment: &Experiment, best: &[Best]) -> Overview {
    let row = |one: &Best| {
        let [low, high] = one.range;
        let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
        let (m, k) = (size(one.risk.m()), one.shown(one.risk.k()).map(|k| k.to_string()));
        let [range, k] = [k.is_some().then_some(range), k].map(Option::unwrap_or_default);
        vec![
            one.label(experiment),
            m,
            k,
            range,
            one.regret().to_string(),
            one.risk.risk().to_string(),
        ]
    };
    let headings = ["", "m", "best k", "about as good", "regret R_m − R*", "risk R_m"];
    Overview::new(
        "The best k at each sample size",
        &headings,
        best.iter().map(row).collect(),
        "best-k.csv",
    )
}

fn growth_line(experiment: &Experiment, trend: &[Best]) -> Option<String> {
    let (k, regret) = (slope(trend, Best::log_k)?, slope(trend, Best::log_regret)?);
    let (label, rate) =
        (trend[0].label(experiment), short(rate(trend[0].risk.trace.setting.dimension())));
    Some(format!(
        "{}he best k grows as m^({k}) and its regret as m^({regret}); on a smooth problem the \
         powers tend to {rate} and −{rate}.",
        if label.is_empty() { "T".into() } else { format!("{label}: t") }
    ))
}

fn growth_figure(experiment: &Experiment, best: &[Best]) -> Option<Figure> {
    let panel = |title: &str, y: &str, guide: &str, sign: f64, point: fn(&Best) -> Point| {
        let mut layers = Vec::new();
        for (colour, trend) in trends(best).enumerate() {
            if sign > 0.0 && !trend[0].risk.has_k() {
                continue;
            }
            let (first, Point(m, y, _)) =
                (trend[0].risk.m() as f64, point(&trend[trend.len() - 1]));
            let power = sign * rate(trend[0].risk.trace.setting.dimension());
            let line = [Point::at(first, y * libm::pow(first / m, power)), Point::at(m, y)];
            layers.push(Layer::Dashed(Series::new(guide, None, line)));
            layers.push(Layer::JoinedPoints(Series::new(
                trend[0].label(experiment),
                colour,
                trend.iter().map(point),
            )));
        }
        Panel { title: title.into(), x: Axis::log("sample size m"), y: Axis::log(y), layers }
    };
    let k = |one: &Best| {
        let [low, high] = one.range.map(|k| k as f64);
        Point(one.risk.m() as f64, one.risk.k() as f64, Some((low, high)))
    };
    let regret = |one: &Best| Point::measured(one.risk.m() as f64, one.regret());
    let panels = vec![
        panel("The best k", "neighbours k", "slope 4/(n + 4)", 1.0, k),
        panel("Its regret", "regret", "slope −4/(n + 4)", -1.0, regret),
    ];
    let caption = "Bars on k span the values that it does not clearly beat, and those on the regret \
                   are 95% intervals. Dashes have the slope that a smooth problem tends to.";
    (experiment.sampling.m.len() > 1).then(|| {
        Figure::new("growth", "The best k and its regret, as the sample grows", caption, panels)
    })
}
