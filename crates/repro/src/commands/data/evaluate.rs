//! `repro evaluate`.

use super::options::{Choice, Options};
use super::output::Destination;
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// Estimate the error of k-NN rules on a labelled table, and recommend k
///
/// Each row is classified by all the others. Without --k, up to 13 values from 1 to 101 are tried.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro evaluate iris.csv --k 1,3,5\n  \
    repro evaluate train.csv --test new.csv --predictions labels.csv")]
pub struct Evaluate {
    /// A second table to classify, with or without labels
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,

    /// Write the recommended rule's label for each row of --test
    #[arg(long, value_name = "FILE", requires = "test")]
    predictions: Option<PathBuf>,

    /// Write each row's held-out probabilities and nearest rows, the likeliest mislabelled first
    #[arg(long, value_name = "FILE")]
    each_row: Option<PathBuf>,

    /// Replace those files if they exist
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    choice: Choice,

    #[command(flatten)]
    options: Options,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let (options, terminal) = (&self.options, Terminal::new());
        let mut sources = options.sources();
        sources.extend(self.test.as_deref());
        ensure!(
            self.each_row.is_none() || self.each_row != self.predictions,
            "give --each-row and --predictions a file each"
        );
        let open = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| Destination::new(path, self.force, &sources)).transpose()
        };
        let (predictions, each_row) = (open(&self.predictions)?, open(&self.each_row)?);

        let input = options.load(&options.layout(), &terminal)?;
        let schema = &input.table.schema;
        let read =
            |path: &PathBuf| schema.read(path, &options.layout(), options.columns.drop_incomplete);
        let test = self.test.as_ref().map(read).transpose()?;
        if let Some(test) = &test {
            ensure!(
                test.is_labelled() || predictions.is_some(),
                "{} has no labels in a column {:?} to score; give --predictions FILE to classify it",
                test.rows.name,
                schema.label
            );
        }

        let report = input.evaluate(&self.choice.aim(), test.as_ref(), &terminal)?;
        if let Some((destination, test)) = predictions.zip(test) {
            destination.write(|file| report.findings.write_predictions(&test, file))?;
        }
        if let Some(destination) = each_row {
            let answers = input.answer_each_row(&report.findings, &terminal)?;
            destination.write(|file| answers.write(file))?;
        }
        options.print(&report, terminal)
    }
}
