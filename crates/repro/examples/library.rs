//! Does a command's work through the libraries alone, and prints the seconds that it took.
//!
//! The benchmark times it beside the command. There are no figures, files or saved work, and a
//! table is plain CSV with the class last.

#![expect(clippy::print_stdout)]

use anyhow::Result;
use clap::Parser;
use common::Unobserved;
use experiment::Experiment;
use learn::{Dataset, Distance, HeldOut, Model, Rules, evaluate, learn_metric, learning_curves};
use std::path::{Path, PathBuf};
use std::time::Instant;
use studies::Plan;

#[derive(Parser)]
struct Arguments {
    work: Work,
    file: PathBuf,
    #[arg(long, value_delimiter = ',')]
    k: Vec<usize>,
    #[arg(long, value_delimiter = ',')]
    m: Vec<usize>,
    /// The rows that `predict` classifies with the model in the file.
    #[arg(long)]
    table: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Work {
    Run,
    Evaluate,
    Curve,
    LearnMetric,
    Predict,
}

fn main() -> Result<()> {
    let Arguments { work, file, k, m, table } = Arguments::parse();
    if let (Work::Predict, Some(table)) = (work, table) {
        return predict(&Model::load(&file)?, &table);
    }
    let (points, labels) = if work == Work::Run { Default::default() } else { read(&file)? };
    let start = Instant::now();
    if work == Work::Run {
        Plan::new(Experiment::load(&file)?)?.run(&Unobserved)?;
    } else {
        let data = Dataset::new(points.len() / labels.len(), &points, &labels)?;
        let distance = Distance::default();
        match work {
            Work::Evaluate => {
                let held_out = HeldOut::new(&data, &distance, &Unobserved)?;
                evaluate(&held_out, &Rules::majority(&data, &k)?, &Unobserved)?;
            }
            Work::Curve => drop(learning_curves(
                &data,
                &distance,
                &Rules::majority(&data, &k)?,
                Some(&m),
                &Unobserved,
            )?),
            _ => drop(learn_metric(&data, &Unobserved)?),
        }
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

/// Prints the seconds for each row, when they come singly and together, and the model's largest k.
fn predict(Model { schema, classifier }: &Model, table: &Path) -> Result<()> {
    const LONE_ROWS: usize = 100;
    let table = schema.apply(tabular::read(table, &tabular::Layout::default())?, false)?;
    let rows = knn::Rows::new(schema.encoding.dimension(), table.rows.points.into_doubles());
    let singly = (0..LONE_ROWS.min(rows.len())).map(|row| rows.select(&[row])).collect();
    for batches in [singly, vec![rows]] {
        let start = Instant::now();
        let mut count = 0;
        for batch in &batches {
            classifier.probabilities(batch, &Unobserved)?;
            count += batch.len();
        }
        println!("{}", start.elapsed().as_secs_f64() / count as f64);
    }
    let votes = classifier.recipe().views.iter().flat_map(|view| &view.votes);
    println!("{}", votes.map(|vote| vote.k).max().unwrap_or(0));
    Ok(())
}

fn read(path: &Path) -> Result<(Vec<f64>, Vec<usize>)> {
    let mut points = Vec::new();
    let mut labels = Vec::new();
    let mut names = Vec::new();
    for record in csv::Reader::from_path(path)?.deserialize() {
        let mut cells: Vec<String> = record?;
        let name = cells.pop();
        labels.push(names.iter().position(|known| *known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        }));
        for cell in cells {
            points.push(cell.parse()?);
        }
    }
    Ok((points, labels))
}
