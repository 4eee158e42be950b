//! `repro fit`.

use super::options::{Choice, Columns, Format, parse_count, parse_exponent};
use super::output::{Destination, print};
use crate::terminal::Terminal;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use learn::classifier::{Learning, Scaling, Settings, VoteKind};
use learn::reports::{Input, Options};
use std::path::PathBuf;
use tabular::Layout;

/// Choose a classifier for a labelled table, save it, and estimate its error
///
/// Whatever no flag fixes is chosen from the rows. The model holds all the rows of the table.
#[derive(Debug, clap::Args)]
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

    /// How the columns are made alike
    #[arg(long, value_parser = one_of(&Scaling::ALL, Scaling::name))]
    scale: Option<Scaling>,

    /// What is learned: nothing, a weight for each column, or a whole matrix
    #[arg(long, value_name = "KIND", value_parser = one_of(&Learning::ALL, Learning::name))]
    metric: Option<Learning>,

    /// The exponent of the norm, from 1 to inf
    #[arg(long, value_parser = parse_exponent)]
    p: Option<f64>,

    /// How the neighbours are weighed
    #[arg(long, value_name = "KIND", value_parser = one_of(&VoteKind::ALL, VoteKind::name))]
    votes: Option<VoteKind>,

    /// The number of neighbours
    #[arg(long, value_parser = parse_count)]
    k: Option<usize>,

    #[command(flatten)]
    choice: Choice,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    columns: Columns,

    #[command(flatten)]
    format: Format,
}

impl Fit {
    pub fn run(self) -> Result<()> {
        let (destination, terminal) =
            (Destination::new(&self.out, self.force, &[&self.path])?, Terminal::new());
        let roles = self.columns.roles();
        let layout = Layout { keep_missing_words: roles.exact_labels, ..self.format.layout() };
        let options = Options { roles, ..Options::default() };
        let input = Input::new(tabular::read(&self.path, &layout)?, &options, &terminal)?;
        let settings = Settings {
            scaling: self.scale,
            metric: self.metric,
            p: self.p,
            vote: self.votes,
            k: self.k,
            criterion: self
                .choice
                .aim()
                .criterion(&input.table.schema.classes)?
                .unwrap_or_default(),
            skip_trial: false,
        };
        let (model, report) = input.fit(&settings, &terminal)?;
        destination.write(|file| model.write(file))?;
        print(&report, self.json, terminal)
    }
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| {
        all.iter().copied().find(|&value| name(value) == given).unwrap_or(all[0])
    };
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).map(find)
}
