//! `repro evaluate`.

use super::arguments::TableArguments;
use super::destination::Destination;
use crate::terminal::Terminal;
use common::{Result, ensure};
use learn::reports::Aim;
use std::path::PathBuf;

/// Estimate the error of k-NN rules on a labelled table, and recommend k
///
/// Each row is classified by all the others. Without --k, up to 13 values from 1 to 101 are tried.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro evaluate iris.csv --k 1,3,5\n  \
    repro evaluate train.csv --test new.csv --predictions labels.csv")]
pub struct EvaluateCommand {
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
    aim: Aim,

    #[command(flatten)]
    table: TableArguments,
}

impl EvaluateCommand {
    pub fn run(mut self) -> Result<()> {
        let mut sources = self.table.sources();
        sources.extend(self.test.as_deref());
        ensure!(
            self.each_row.is_none() || self.each_row != self.predictions,
            "give --each-row and --predictions a file each"
        );
        let open = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| Destination::new(path, self.force, &sources)).transpose()
        };
        let predictions = open(&self.predictions)?;
        let each_row = open(&self.each_row)?;

        let terminal = Terminal::new();
        let input = self.table.load(&terminal)?;
        let schema = &input.table.schema;
        let mut test = None;
        if let Some(path) = &self.test {
            let table = schema.read(path, self.table.layout, self.table.options.roles.odd_rows)?;
            ensure!(
                table.is_labelled() || predictions.is_some(),
                "{} has no labels in a column {:?} to score; give --predictions FILE to classify it",
                table.rows.name,
                schema.label
            );
            test = Some(table);
        }

        let report = input.evaluate(&self.aim, test.as_ref(), &terminal)?;
        if let Some((destination, test)) = predictions.zip(test) {
            destination.write(|file| report.findings.write_predictions(&test, file))?;
        }
        if let Some(destination) = each_row {
            let answers = input.answer_each_row(&report.findings, &terminal)?;
            destination.write(|file| input.write_answers(&answers, file))?;
        }
        terminal.report(&report, self.table.json)
    }
}
