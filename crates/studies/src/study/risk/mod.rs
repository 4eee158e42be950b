//! The study `"risk"`: R_m for each k, metric and m, its series, and the verdict on the best metric.

mod figures;
mod story;
mod tables;
mod verdict;

pub(super) use story::{agreement, shortfalls};
pub(super) use tables::matrix_text;

use super::grid::{Grid, Measured, Trace};
use super::{Setting, Study, portrait, recovery};
use crate::experiment::Experiment;
use crate::outcome::Outcome;
use anyhow::Result;
use estimator::Estimate;
use estimator::fit::PowerLaw;
use rayon::prelude::*;
use theory::Computed;
use verdict::Contest;

/// The distances from R∞ for which sample sizes are given, unless the file names its own.
const WITHIN: [f64; 3] = [1e-2, 1e-3, 1e-4];

pub(super) fn plan(experiment: &Experiment) -> Result<Box<dyn Study + '_>> {
    let settings = Setting::all(experiment);
    Setting::ensure_optimal_exists(experiment, &settings)?;
    let weights = |setting: &Setting| {
        let named = experiment
            .weights
            .iter()
            .map(|weights| Some((weights.name().into(), setting.unit_matrix(weights)?)));
        named.flatten().collect()
    };
    let mut tables = tables::blank(experiment);
    tables.push(recovery::table(experiment));
    Ok(Box::new(Grid::new(experiment, settings, weights, tables, conclude)?))
}

/// All that is concluded about one setting.
struct Finding<'a> {
    setting: &'a Setting<'a>,
    curves: Vec<Fitted<'a>>,
    contest: Contest,
}

impl<'a> Finding<'a> {
    fn new(Measured { setting, traces }: &'a Measured<'a>, within: &[f64]) -> Self {
        let curves = traces.iter().map(|trace| Fitted::new(setting, trace, within)).collect();
        Self { setting, curves, contest: Contest::new(setting, traces) }
    }

    /// The curve that stands for the setting: the candidate's, or else the first.
    fn main(&self) -> Option<&Fitted<'a>> {
        self.curves.get(self.contest.candidate.unwrap_or(0))
    }
}

/// One metric's curve and what is fitted to it.
struct Fitted<'a> {
    trace: &'a Trace<'a>,
    /// The prediction of c2, where Theorem 1 applies.
    c2_theory: Option<Computed>,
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
    fn new(setting: &Setting, trace: &'a Trace<'a>, within: &[f64]) -> Self {
        let (excess, exponents) = (trace.curve(|cell| &cell.excesses), setting.exponents());
        let series: Vec<(f64, Estimate)> =
            exponents.iter().copied().zip(excess.coefficients(&exponents)).collect();
        let with_limit = [&[0.0], &exponents[..]].concat();
        Self {
            trace,
            c2_theory: setting.curvature().map(|h| h.c2(trace.p, trace.matrix())),
            c2: series
                .first()
                .filter(|(power, _)| *power == 2.0 / setting.dimension() as f64)
                .map(|(_, c2)| *c2),
            series,
            limit: trace.curve(|cell| &cell.risks).coefficients(&with_limit).first().copied(),
            law: excess.power_law(),
            sizes: within.iter().map(|&level| excess.size_to_reach(level)).collect(),
        }
    }
}

fn conclude(experiment: &Experiment, all: &[Measured]) -> Result<Outcome> {
    let within = if experiment.sampling.within.is_empty() {
        &WITHIN[..]
    } else {
        &experiment.sampling.within
    };
    let findings: Vec<Finding> = all.par_iter().map(|one| Finding::new(one, within)).collect();
    let mut outcome = Outcome {
        verdicts: findings.iter().map(|finding| verdict::record(experiment, finding)).collect(),
        warnings: shortfalls(all),
        tables: tables::all(experiment, &findings, within),
        figures: figures::all(experiment, &findings, within),
        ..Outcome::default()
    };
    story::tell(experiment, &findings, within, &mut outcome);
    recovery::add(experiment, all, &mut outcome);
    outcome.figures.push(portrait::figure(&experiment.cases[0]));
    Ok(outcome)
}

/// Whether a sample size is known well enough to quote.
fn is_known(size: &Estimate) -> bool {
    size.std_error < 0.25 * size.value && size.value < 1e18
}
