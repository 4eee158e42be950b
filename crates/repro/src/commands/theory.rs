//! `repro theory`.

use crate::terminal::Terminal;
use common::Result;
use experiment::Experiment;
use std::path::PathBuf;
use studies::TheoryReport;

/// Print R*, R∞, H, the best A and c2, and whether the theorem applies
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro theory experiments/plane.toml")]
pub struct TheoryCommand {
    /// An experiment file
    file: PathBuf,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl TheoryCommand {
    pub fn run(self) -> Result<()> {
        let terminal = Terminal::new();
        let predictions = TheoryReport::new(&Experiment::load(&self.file)?, &terminal)?;
        terminal.report(&predictions, self.json)?;
        predictions.mistake.map_or(Ok(()), Err)
    }
}
