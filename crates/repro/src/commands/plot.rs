//! `repro plot`.

use crate::terminal::remark;
use anyhow::Result;
use std::path::PathBuf;
use studies::outcome::Record;
use studies::storage::{Folder, Places};

/// Redraw the figures and the report from stored results
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro plot results/plane")]
pub struct Plot {
    /// Folders that hold a result.json
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        for folder in &self.folders {
            let record = Record::load(folder)?;
            let places = Places::of_stored(folder, &record);
            Folder::lock(places.clone())?.redraw(&record)?;
            remark(format_args!(
                "{}: drew the report, and the figures in {}",
                record.name,
                places.figures.display()
            ));
        }
        Ok(())
    }
}
