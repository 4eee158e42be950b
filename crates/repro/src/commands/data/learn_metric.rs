//! `repro learn-metric`.

use super::options::Options;
use crate::terminal::Terminal;
use anyhow::Result;

/// Learn the matrix A from a labelled table, and measure what it gains
///
/// The gain is cross-validated, for k = 5 without --k, against the distance that --scale, --p and
/// --metric describe.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro learn-metric wine.csv --json > metric.json\n  \
    repro evaluate wine.csv --metric metric.json")]
pub struct LearnMetric {
    #[command(flatten)]
    options: Options,
}

impl LearnMetric {
    pub fn run(self) -> Result<()> {
        let (options, terminal) = (&self.options, Terminal::new());
        let report = options.load(&options.layout(), &terminal)?.learn_metric(&terminal)?;
        options.print(&report, terminal)
    }
}
