//! Measures the coverage and width of the intervals that are made from a table.
//!
//! Tables are drawn from problems whose risks are found by classifying fresh rows. Run it with
//! `cargo run --release -p learn --example table_coverage`; it prints Markdown tables.

#![expect(clippy::print_stdout)]

use common::Unobserved;
use learn::{
    Bounded, Dataset, Distance, HeldOut, Learning, NewRows, RuleAnswers, Rules, Scaling, Transform,
    default_ks, evaluate, learning_curves,
};
use sim::{Fourier, Problem};
use std::error::Error;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const STANDARD: Distance = Distance { scaling: Scaling::Standard, metric: Learning::Plain, p: 2.0 };
const KS: [usize; 2] = [1, 5];
/// Each size of table, and how many are drawn from each problem.
const TABLES: [(usize, u64); 3] = [(200, 40), (1000, 20), (4000, 8)];
/// The fresh rows that measure one table's true error.
const FRESH_ROWS: usize = 5000;

fn main() -> Result<()> {
    let mut problems: Vec<(String, Arc<dyn Problem>)> = Vec::new();
    for standard in sim::STANDARD_PROBLEMS {
        problems.push((standard.name.into(), sim::standard(standard.name, None)?));
    }
    for (name, dimension) in [("normals", 1), ("normals", 12), ("ringnorm", 4)] {
        problems.push((name.into(), sim::standard(name, Some(dimension))?));
    }
    for (dimension, classes) in [(2, 3), (3, 2), (5, 4)] {
        let name = format!("random waves, {classes} classes");
        problems.push((name, Arc::new(Fourier::random(dimension, classes, 1.0, 1)?)));
    }
    println!(
        "| Problem | n | Error of a rule | Error of the chosen k | Risk at 10× | Bayes risk |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    let mut by_size = TABLES.map(|_| Vec::new());
    for (name, problem) in &problems {
        let mut all = Vec::new();
        for (&(rows, count), trials) in TABLES.iter().zip(&mut by_size) {
            let found = trials_of(&**problem, rows, count)?;
            all.extend(&found);
            trials.extend(found);
        }
        println!("| {name} | {} | {} |", problem.dimension(), summary(&all));
    }
    for ((rows, _), trials) in TABLES.iter().zip(&by_size) {
        println!("| All, {rows} rows | | {} |", summary(trials));
    }
    println!("| All | | {} |", summary(&by_size.concat()));
    Ok(())
}

/// One interval against its truth.
#[derive(Clone, Copy)]
struct Trial {
    /// The column of the printed table.
    column: usize,
    /// Whether it covered, and its width, unless no interval was given.
    outcome: Option<(bool, f64)>,
}

fn trials_of(problem: &dyn Problem, rows: usize, count: u64) -> Result<Vec<Trial>> {
    let bayes_risk = bayes_risk(problem);
    let far = mean_risks(problem, 10 * rows)?;
    let one = |seed: u64| -> Result<Vec<Trial>> {
        let data = table(problem, rows, seed)?;
        let ks = default_ks(&data);
        let held_out = HeldOut::new(&data, &STANDARD, &Unobserved)?;
        let truths = true_errors(problem, &data, &ks, FRESH_ROWS, seed)?;
        let evaluation = evaluate(&held_out, &Rules::majority(&data, &ks)?, &Unobserved)?;
        let curves =
            learning_curves(&data, &STANDARD, &Rules::majority(&data, &KS)?, None, &Unobserved)?;
        let trial = |column, interval: Option<Bounded>, truth: f64| Trial {
            column,
            outcome: interval.map(|i| ((i.low..=i.high).contains(&truth), i.high - i.low)),
        };
        let rules = evaluation.rules.iter().zip(&truths);
        let mut trials: Vec<_> =
            rules.map(|(rule, &truth)| trial(0, Some(rule.score.error), truth)).collect();
        trials.push(trial(1, Some(evaluation.corrected_error), truths[evaluation.best]));
        for (curve, &truth) in curves.curves.into_iter().zip(&far) {
            trials.push(trial(2, curve.forecast.ok().map(|f| f.at(10.0 * rows as f64)), truth));
        }
        let (low, high) = (0.0, curves.bayes_risk);
        trials.push(trial(3, Some(Bounded { value: high, low, high }), bayes_risk));
        Ok(trials)
    };
    Ok(common::parallel::try_map(0..count, one)?.concat())
}

/// For each column: coverage, mean width in points, and the share of intervals that were declined.
fn summary(trials: &[Trial]) -> String {
    let cell = |column: usize| {
        let asked = trials.iter().filter(|trial| trial.column == column);
        let given: Vec<(bool, f64)> = asked.clone().filter_map(|trial| trial.outcome).collect();
        let count = given.len() as f64;
        let covered = 100.0 * given.iter().filter(|(covered, _)| *covered).count() as f64 / count;
        let width = 100.0 * given.iter().map(|(_, width)| width).sum::<f64>() / count;
        match 100.0 * (1.0 - count / asked.count() as f64) {
            declined if declined >= 0.5 => format!("{covered:.0}%, {width:.1} ({declined:.0}%)"),
            _ => format!("{covered:.0}%, {width:.1}"),
        }
    };
    (0..4).map(cell).collect::<Vec<_>>().join(" | ")
}

fn table(problem: &dyn Problem, rows: usize, seed: u64) -> Result<Dataset> {
    let sample = problem.sample(rows, &mut sim::stream(seed, &[0, rows as u64]));
    Ok(Dataset::new(problem.dimension(), &sample.points, &sample.labels)?)
}

/// Each rule's error on fresh rows, averaged over their labels through the posteriors.
fn true_errors(
    problem: &dyn Problem,
    data: &Dataset,
    ks: &[usize],
    fresh_rows: usize,
    seed: u64,
) -> Result<Vec<f64>> {
    let fresh = problem.sample(fresh_rows, &mut sim::stream(seed, &[1, data.rows() as u64])).points;
    let points = &knn::Rows::new(data.dimension(), fresh.clone());
    let transform = Transform::fit(&STANDARD, data)?;
    let decided = NewRows { points, truths: &[], groups: None }.classify(
        data,
        &transform,
        &Rules::majority(data, ks)?,
        &Unobserved,
    )?;
    let posteriors = problem.posteriors(&fresh);
    let error = |RuleAnswers { labels, .. }: &RuleAnswers| {
        let each = posteriors.chunks_exact(problem.classes()).zip(labels);
        each.map(|(eta, &label)| 1.0 - eta[usize::from(label)]).sum::<f64>() / fresh_rows as f64
    };
    Ok(decided.iter().map(error).collect())
}

/// R_m for each of [`KS`].
fn mean_risks(problem: &dyn Problem, m: usize) -> Result<Vec<f64>> {
    let tables = 10;
    let mut risks = vec![0.0; KS.len()];
    for seed in 0..tables {
        let errors = true_errors(problem, &table(problem, m, seed)?, &KS, FRESH_ROWS, seed)?;
        risks.iter_mut().zip(errors).for_each(|(risk, error)| *risk += error / tables as f64);
    }
    Ok(risks)
}

fn bayes_risk(problem: &dyn Problem) -> f64 {
    let rows = 200_000;
    let posteriors = problem.posteriors(&problem.sample(rows, &mut sim::stream(0, &[2])).points);
    let error = |eta: &[f64]| 1.0 - eta.iter().copied().fold(0.0, f64::max);
    posteriors.chunks_exact(problem.classes()).map(error).sum::<f64>() / rows as f64
}
