//! `repro fit`.

use super::destination::Destination;
use crate::terminal::Terminal;
use common::Result;
use learn::classifier::Settings;
use learn::reports::{Aim, Input, Options};
use std::path::PathBuf;
use tabular::{Layout, Roles};

/// Choose a classifier for a labelled table, save it, and estimate its error
///
/// Whatever no flag fixes is chosen from the rows. The model holds all the rows of the table.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro fit wine.csv --out wine.model\n  \
    repro predict wine.model new.csv --out labels.csv")]
pub struct Fit {
    /// A table with a column of classes (CSV, Excel, Parquet, ARFF, .npz), or - for standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,

    /// The file to save the classifier in
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,

    /// Replace that file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    aim: Aim,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    roles: Roles,

    #[command(flatten)]
    layout: Layout,
}

impl Fit {
    pub fn run(mut self) -> Result<()> {
        let destination = Destination::new(&self.out, self.force, &[&self.path])?;
        let terminal = Terminal::new();
        self.layout.keep_missing_words = self.roles.exact_labels;
        let options = Options { roles: self.roles, ..Options::default() };
        let input = Input::new(tabular::read(&self.path, &self.layout)?, &options, &terminal)?;
        self.settings.criterion =
            self.aim.criterion(&input.table.schema.classes)?.unwrap_or_default();
        let (model, report) = input.fit(&self.settings, &terminal)?;
        destination.write(|file| model.write(file))?;
        terminal.report(&report, self.json)
    }
}
