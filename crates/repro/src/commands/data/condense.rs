//! `repro condense`.

use super::options::Options;
use super::output::Destination;
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use std::path::PathBuf;
use tabular::Layout;

/// Write the rows of a table that the nearest-neighbour rule needs
///
/// The kept rows are copied as they stand, in their order and under their header. They are then
/// tried on the whole table, with k = 1 without --k.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro condense iris.csv --method hart --out kept.csv")]
pub struct Condense {
    /// Which rows to keep
    #[arg(long, value_enum)]
    method: Method,

    /// Where to write them
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Replace that file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Method {
    /// Enough rows for 1-NN to classify all the others rightly
    Hart,
    /// The fewest rows such that each row is nearer to a kept one than to any of another class
    Selective,
    /// The rows that their three nearest neighbours do not outvote
    Wilson,
}

impl Condense {
    pub fn run(self) -> Result<()> {
        let (options, terminal) = (&self.options, Terminal::new());
        let is_binary = |ending: &&str| {
            self.out.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
        };
        ensure!(
            !["xlsx", "xls", "ods", "parquet", "npz", "gz"].iter().any(is_binary),
            "the kept rows are written as plain text, so give --out a name such as kept.csv"
        );
        let destination = Destination::new(&self.out, self.force, &options.sources())?;
        let input = options.load(&Layout { keep_records: true, ..options.layout() }, &terminal)?;
        let method = match self.method {
            Method::Hart => learn::Method::Hart,
            Method::Selective => learn::Method::Selective,
            Method::Wilson => learn::Method::Wilson,
        };
        let report = input.condense(method, &terminal)?;
        destination.write(|file| {
            let kept = || report.findings.rows.iter().copied();
            let mut lines =
                input.table.rows.records.iter().flat_map(|records| records.with_header(kept()));
            lines.try_for_each(|line| writeln!(file, "{line}"))
        })?;
        options.print(&report, terminal)
    }
}
