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
    #[arg(long, value_enum, default_value = "markdown")]
    format: Format,

    /// The columns to show [default: the keys that vary, and the results]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,

    /// Show the first result alone, in a column for each value of this key
    #[arg(long, value_name = "KEY")]
    across: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Markdown,
    Latex,
}

impl TableCommand {
    pub fn run(self) -> Result<()> {
        let Self { folder, name, format, columns, across } = self;
        let markup = match format {
            Format::Markdown => Markup::Markdown,
            Format::Latex => Markup::Latex,
        };
        say(Record::load(&folder)?.paper_table(
            name.as_deref(),
            &ColumnChoice { columns, across },
            markup,
        )?);
        Ok(())
    }
}
