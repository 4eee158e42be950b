//! The study `"risk"`: R_m for each k, metric and m, its series, and the verdict on the best metric.

mod figures;
mod learning;
mod norm;
mod orders;
mod standing;
mod story;
mod tables;
mod verdict;

use super::simulation::{Simulation, Trace, shortfalls};
use super::{Measured, Predicted, Setting, Study, portrait, recovery, risks};
use common::{Estimate, Result};
use estimator::Baseline;
use estimator::fit::PowerLaw;
use experiment::Experiment;
use orders::Orders;
use rayon::prelude::*;
use results::outcome::Outcome;
use results::table::Table;
use std::sync::Arc;
use theory::Computed;
use verdict::Contest;

/// With more settings than this, they are counted, and only the first and last are described.
const DESCRIBED: usize = 6;

pub struct Risk {
    /// The distances from R∞ for which sample sizes are given.
    within: Vec<f64>,
}

impl Study for Risk {
    type Task = Simulation;
    const TAKES_ANY_RULE: bool = true;
    const PREDICTS: bool = true;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Simulation>)> {
        let addresses = Simulation::addresses_of_file(experiment, settings)?;
        let within = match &experiment.sampling.within[..] {
            [] => vec![1e-2, 1e-3, 1e-4],
            given => given.into(),
        };
        Ok((Self { within }, Simulation::all(experiment, addresses, Baseline::Limit)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        [tables::all(experiment, &[], &[], &self.within), vec![recovery::table(experiment, &[])]]
            .concat()
    }

    fn conclude(&self, experiment: &Experiment, measured: &Measured<Simulation>) -> Outcome {
        let (traces, within) = (Trace::all(measured), &self.within);
        let settings = Trace::by_setting(experiment, &traces);
        let analyses = settings.par_iter().map(|(predicted, traces)| Analysis {
            setting: predicted.setting,
            predicted,
            curves: traces.par_iter().map(|trace| Fitted::new(predicted, trace, within)).collect(),
            contest: Contest::new(predicted, traces),
        });
        let analyses: Vec<Analysis> = analyses.collect();
        let cells = Vec::from_iter(
            settings.iter().flat_map(|(predicted, traces)| risks::of(predicted, traces)),
        );
        let (overview, mut summary) = risks::answer(experiment, &cells);
        summary.extend(risks::at_most_a_screen(risks::rule_lines(
            experiment,
            &tables::rule_pairs(experiment, &cells),
        )));
        let mut outcome = Outcome {
            overview: Some(overview),
            summary,
            verdicts: analyses.iter().map(|one| verdict::record(experiment, one)).collect(),
            warnings: shortfalls(&traces),
            tables: tables::all(experiment, &cells, &analyses, within),
            figures: figures::all(experiment, &cells, &analyses, within),
            ..Outcome::default()
        };
        learning::tell(&cells, &mut outcome);
        story::tell(experiment, &analyses, within, &mut outcome);
        recovery::add(experiment, &settings, &mut outcome);
        outcome.figures.push(portrait::figure(&experiment.cases[0]));
        outcome
    }
}

/// All that is concluded about one setting.
struct Analysis<'a> {
    setting: &'a Setting,
    predicted: &'a Predicted<'a>,
    /// One for each metric, and at least one.
    curves: Vec<Fitted<'a>>,
    contest: Contest,
}

impl<'a> Analysis<'a> {
    /// The curve that stands for the setting: the candidate's, or else the first.
    fn main(&self) -> &Fitted<'a> {
        &self.curves[self.contest.candidate.unwrap_or(0)]
    }

    /// The candidate's curve, unless that is this one.
    fn candidate_against(&self, rival: &Fitted<'a>) -> Option<&Fitted<'a>> {
        Some(&self.curves[self.contest.candidate?]).filter(|ours| !std::ptr::eq(*ours, rival))
    }
}

/// One metric's curve and what is fitted to it.
struct Fitted<'a> {
    trace: &'a Trace<'a>,
    /// The prediction of c2, where there is one.
    c2_theory: Option<Computed>,
    /// The part of it that a box's faces add.
    c2_edges: Option<Computed>,
    /// What follows the leading term.
    orders: Orders,
    /// The series for the excess: each power of 1/m with its coefficient.
    series: Vec<(f64, Estimate)>,
    /// The coefficient of m^(−2/n), where that is the leading term.
    c2: Option<Estimate>,
    /// R∞ from the risks alone.
    limit: Option<Estimate>,
    law: Option<PowerLaw>,
    /// For each ε, the sample size from which the excess is within it.
    sizes: Vec<Option<Estimate>>,
}

impl<'a> Fitted<'a> {
    fn new(predicted: &Predicted, trace: &'a Trace<'a>, within: &[f64]) -> Self {
        let (excess, exponents) =
            (trace.curve(estimator::Measurement::excess_replicates), predicted.exponents());
        let series = predicted.series(&excess);
        let (with_limit, n) = ([&[0.0], &exponents[..]].concat(), trace.setting.dimension() as f64);
        Self {
            trace,
            c2_theory: predicted.c2(&trace.metric),
            c2_edges: predicted
                .curvature()
                .map(|h| h.c2_edges(trace.named.p, trace.metric.matrix())),
            orders: Orders::new(predicted, trace, &excess),
            c2: series.first().filter(|(power, _)| *power == 2.0 / n).map(|(_, c2)| *c2),
            series,
            limit: trace
                .curve(estimator::Measurement::risk_replicates)
                .coefficients(&with_limit)
                .first()
                .copied(),
            law: excess.power_law(),
            sizes: within.iter().map(|&level| excess.size_to_reach(level)).collect(),
        }
    }
}

/// Whether a sample size is known well enough to quote.
fn is_known(size: &Estimate) -> bool {
    size.std_error < 0.25 * size.value && size.value < 1e18
}
