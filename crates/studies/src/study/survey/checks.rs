//! What the survey's studies refuse.

use super::cell::Cell;
use crate::experiment::{Experiment, NeighbourCount};
use anyhow::Result;

/// The most coordinates, m·n, in one sample.
const MOST_COORDINATES: u64 = 20_000_000;
/// The most results to hold: replicates × rows.
const MOST_RESULTS: usize = 20_000_000;
/// The most processor seconds for one sample.
const MOST_SAMPLE_SECONDS: f64 = 600.0;
/// The most for one cell.
const MOST_CELL_SECONDS: f64 = 86_400.0;

/// Refuses a k that is a formula.
pub fn require_fixed_k(experiment: &Experiment) -> Result<()> {
    match experiment.rule.k.iter().position(|k| matches!(k, NeighbourCount::Growing(_))) {
        Some(at) => Err(experiment.error_at(
            &format!("rule.k.{at}"),
            "this study needs a fixed k; give a number, or use the study \"consistency\"",
        )),
        None => Ok(()),
    }
}

/// Refuses any rule but the 1-NN rule.
pub fn require_one_neighbour(experiment: &Experiment) -> Result<()> {
    match experiment.rule.k[..] {
        [NeighbourCount::Fixed(1)] => Ok(()),
        _ => Err(experiment.error_at("rule.k", "condensing is for the 1-NN rule; set k = 1")),
    }
}

/// Refuses a k above the `neighbours` that a sample of size m leaves for the named estimate.
pub fn require_neighbours(
    experiment: &Experiment,
    estimate: &str,
    neighbours: impl Fn(usize) -> usize,
) -> Result<()> {
    for (at, k) in experiment.rule.k.iter().enumerate() {
        if let Some(&m) = experiment.sampling.m.iter().find(|&&m| k.at(m) > neighbours(m as usize))
        {
            let (k, left) = (k.at(m), neighbours(m as usize));
            let message = format!(
                "k = {k}, but at m = {m} the {estimate} estimate leaves {left} points to vote; \
                 lower k or raise the smallest m"
            );
            return Err(experiment.error_at(&format!("rule.k.{at}"), message));
        }
    }
    Ok(())
}

/// Refuses cells that would take too much memory, or too long by their `costs`.
pub fn require_affordable(experiment: &Experiment, cells: &[Cell], costs: Vec<f64>) -> Result<()> {
    let replicates = experiment.sampling.replicates;
    let refuse = |key, message: String| Err(experiment.error_at(key, message));
    for (cell, seconds) in cells.iter().zip(costs) {
        let m = cell.m;
        let most = MOST_COORDINATES / cell.case.problem.dimension() as u64;
        if m as u64 > most {
            let cause = "this study draws whole samples";
            return refuse(
                "sampling.m",
                format!("{cause}, so m = {m} is too many; keep to {most}"),
            );
        }
        let each = seconds / replicates as f64;
        if each > MOST_SAMPLE_SECONDS {
            let cost = format!("one sample of m = {m} would take about {:.0} minutes", each / 60.0);
            return refuse(
                "sampling.m",
                format!("{cost}, and the limit is 10; lower m, k or the test points"),
            );
        }
        if seconds > MOST_CELL_SECONDS {
            let cost = format!("at m = {m} these would take about {:.0} hours", seconds / 3600.0);
            let most = (MOST_CELL_SECONDS / each).floor();
            return refuse(
                "sampling.replicates",
                format!("{cost}, and the limit is 24; keep to {most}"),
            );
        }
    }
    let rows: usize = cells.iter().map(|cell| cell.ks.len()).sum();
    if rows * replicates > MOST_RESULTS {
        let most = MOST_RESULTS / rows;
        return refuse(
            "sampling.replicates",
            format!(
                "{rows} rows of results can hold at most {most} replicates each; ask for fewer"
            ),
        );
    }
    Ok(())
}
