//! `repro fit`.

use super::arguments::TableArguments;
use super::destination::Destination;
use crate::terminal::{Terminal, say};
use common::Result;
use learn::reports::Aim;
use std::path::PathBuf;

/// Choose a classifier for a labelled table, save it, and estimate its error
///
/// Whatever no flag fixes is chosen from the rows. The model holds all the rows of the table.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro fit wine.csv --out wine.model\n  \
    repro predict wine.model new.csv --out labels.csv")]
pub struct FitCommand {
    /// The file to save the classifier in
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,

    /// Replace that file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    aim: Aim,

    #[command(flatten)]
    table: TableArguments,
}

impl FitCommand {
    pub fn run(mut self) -> Result<()> {
        let destination = Destination::new(&self.out, self.force, &self.table.sources())?;
        let terminal = Terminal::new();
        let report = self.table.load(&terminal)?.fit(&self.aim, &terminal)?;
        destination.write(|file| report.findings.write(file))?;
        terminal.report(&report, self.table.json)?;
        if !self.table.json {
            say("\nClassify new rows with `repro predict MODEL DATA --out FILE`.");
        }
        Ok(())
    }
}
