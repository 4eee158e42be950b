//! `repro table`.

use crate::terminal::say;
use common::Result;
use results::outcome::Record;
use results::report::{ColumnChoice, Markup};
use std::path::PathBuf;

/// Print a table of stored results as Markdown or LaTeX, rounded to its errors
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  repro table results/plane risk --format latex --across m > risk.tex"
)]
pub struct TableCommand {
    /// A folder that holds a result.json
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The table, such as `risk` [default: the study's main table]
    name: Option<String>,

    /// The language
    #[arg(long, default_value = "markdown")]
    format: Markup,

    #[command(flatten)]
    selection: ColumnChoice,
}

impl TableCommand {
    pub fn run(self) -> Result<()> {
        let record = Record::load(&self.folder)?;
        say(record.paper_table(self.name.as_deref(), &self.selection, self.format)?);
        Ok(())
    }
}
