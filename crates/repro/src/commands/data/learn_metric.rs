//! `repro learn-metric`.

use super::arguments::TableArguments;
use crate::terminal::{Terminal, say};
use common::Result;

/// Learn the matrix A from a labelled table, and measure what it gains
///
/// The gain is cross-validated, for k = 5 without --k, against the distance that --scale, --p and
/// --metric describe.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro learn-metric wine.csv --json > metric.json\n  \
    repro evaluate wine.csv --metric metric.json")]
pub struct LearnMetricCommand {
    #[command(flatten)]
    table: TableArguments,
}

impl LearnMetricCommand {
    pub fn run(mut self) -> Result<()> {
        let terminal = Terminal::new();
        let report = self.table.load(&terminal)?.learn_metric(&terminal)?;
        terminal.report(&report, self.table.json)?;
        if !self.table.json {
            say("Save A and H with --json, and give that file to --metric.");
        }
        Ok(())
    }
}
