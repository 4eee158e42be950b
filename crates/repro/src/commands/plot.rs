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
            let (whole, usual) = (folder.canonicalize()?, Places::usual(&record.name));
            let holds_figures = record
                .file_names()
                .iter()
                .any(|name| name.ends_with(".svg") && folder.join(name).exists());
            let places = match whole.ancestors().nth(2) {
                Some(root) if whole.ends_with(&usual.results) && !holds_figures => {
                    Places { results: folder.clone(), figures: root.join(usual.figures) }
                }
                _ => Places::all_in(folder),
            };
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
