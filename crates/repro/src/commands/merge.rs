//! `repro merge`.

use super::run::{show, sum_up};
use crate::terminal::Terminal;
use common::Result;
use experiment::Experiment;
use std::path::PathBuf;
use std::time::Instant;

/// Join shards into the results of a single run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro merge parts/shard-* --out merged")]
pub struct MergeCommand {
    /// The folders that `repro run --shard` wrote
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,

    /// Where the results go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Refuse shards that were not run from this very file, with its own seed
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
}

impl MergeCommand {
    pub fn run(self) -> Result<()> {
        let wanted = self.experiment.as_deref().map(Experiment::load).transpose()?;
        let start = Instant::now();
        let (record, effort) =
            studies::saved::merge(&self.shards, wanted.as_ref(), &self.out, &Terminal::new())?;
        show(&record, false);
        sum_up(&record.name, effort, start, &self.out);
        Ok(())
    }
}
