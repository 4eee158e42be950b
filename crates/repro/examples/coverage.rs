//! How often 95% intervals cover the exact answers, over many seeds.
//!
//! Usage: `coverage SEEDS FILE…`. A file's exact answers are those in `experiments/exact/` whose
//! name is the file's, up to any dot. Prints one Markdown row for each file and quantity.

#![expect(clippy::print_stdout)]

use anyhow::{Context, Result};
use experiment::Experiment;
use rayon::prelude::*;
use results::table::Table;
use std::collections::HashMap;
use std::path::Path;
use studies::Plan;

/// Each table and column, with the file and column of its exact values.
const QUANTITIES: [[&str; 4]; 3] = [
    ["risk", "excess", "risk", "excess"],
    ["coefficients", "c2_fit", "theory", "c2_theory"],
    ["coefficients", "limit_fit", "theory", "limit_risk"],
];

/// Each row's error in standard errors, for the rows that have an exact value.
fn errors(
    table: &Table,
    column: &str,
    exact: &[HashMap<String, String>],
    truth: &str,
) -> Vec<Option<f64>> {
    let error = |row: &Vec<common::Value>| {
        let is_same = |exact: &&HashMap<String, String>| {
            table.key_positions().iter().all(|&key| {
                exact.get(&table.columns[key].name).is_none_or(|it| *it == row[key].to_string())
            })
        };
        let truth = exact.iter().find(is_same)?[truth].parse().ok()?;
        Some(table.estimate_at(row, table.position(column)?)?.sigmas_above(truth))
    };
    table.rows.iter().map(error).collect()
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let seeds: u64 = arguments.next().context("usage: coverage SEEDS FILE…")?.parse()?;
    println!(
        "| Experiment | Quantity | Cells | Least coverage | Mean | Greatest | Largest error, in standard errors |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for file in arguments {
        let experiment = Experiment::load(Path::new(&file))?;
        let mut plan = Plan::new(experiment.clone())?;
        let run = |seed| {
            plan.reseed(seed);
            Ok(plan.run(&common::Unobserved)?.outcome.tables)
        };
        let runs = (0..seeds).map(run).collect::<Result<Vec<Vec<Table>>>>()?;
        let stem = experiment.name.split('.').next().unwrap_or_default();
        for [name, column, kind, truth] in QUANTITIES {
            let Ok(mut reader) =
                csv::Reader::from_path(format!("experiments/exact/{stem}.{kind}.csv"))
            else {
                continue;
            };
            let exact = reader.deserialize().collect::<Result<Vec<_>, _>>()?;
            let tables = runs
                .par_iter()
                .flat_map_iter(|tables| tables.iter().filter(|table| table.name == name));
            let by_seed: Vec<Vec<Option<f64>>> =
                tables.map(|table| errors(table, column, &exact, truth)).collect();
            let of_row =
                |row: usize| by_seed.iter().map(|errors| errors[row]).collect::<Option<Vec<f64>>>();
            let by_row: Vec<Vec<f64>> = (0..by_seed[0].len()).filter_map(of_row).collect();
            let covered =
                |errors: &Vec<f64>| errors.iter().filter(|error| error.abs() < 1.96).count() as f64;
            let mut rates: Vec<f64> =
                by_row.iter().map(|errors| 100.0 * covered(errors) / seeds as f64).collect();
            rates.sort_by(f64::total_cmp);
            if let [least, .., most] | [least @ most] = rates[..] {
                let cells = rates.len();
                let mean = rates.iter().sum::<f64>() / rates.len() as f64;
                let worst =
                    by_row.iter().flatten().fold(0.0, |worst, error| error.abs().max(worst));
                println!(
                    "| {} | {column} | {cells} | {least:.1}% | {mean:.1}% | {most:.1}% | {worst:.1} |",
                    experiment.name
                );
            }
        }
    }
    Ok(())
}
