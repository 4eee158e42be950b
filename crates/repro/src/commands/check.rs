//! `repro check`.

use crate::terminal::{Terminal, remark, say};
use common::{Result, ensure};
use experiment::Experiment;
use results::check::Stored;
use results::storage::Places;
use std::path::PathBuf;

/// Simulate afresh, and compare with stored results and published figures
///
/// Uses a second seed, derived from the file's. Reuses nothing and writes nothing. The exit status
/// is 1 if a figure is off.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro check experiments/plane.toml")]
pub struct CheckCommand {
    /// Experiment files [default: experiments/*.toml]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The stored results: one experiment's folder, or a folder of them [default: results]
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,

    /// Derive the second seed from this one
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl CheckCommand {
    pub fn run(self) -> Result<u8> {
        let mut subjects = Vec::new();
        for file in self.files()? {
            let mut experiment = Experiment::load(&file)?;
            experiment.seed = self.seed.unwrap_or(experiment.seed);
            let stored = self.stored_folder(&experiment)?;
            subjects.push((experiment, stored));
        }
        let report = studies::check(subjects, &Terminal::new())?;
        say(&report);
        Ok(u8::from(report.failed() > 0))
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        if !self.files.is_empty() {
            return Ok(self.files.clone());
        }
        let entries = std::fs::read_dir("experiments").into_iter().flatten().flatten();
        let mut files = Vec::from_iter(entries.map(|entry| entry.path()));
        // Hidden files are not the user's: macOS leaves a `._NAME.toml` beside each file that it copies.
        files.retain(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".toml") && !name.starts_with('.')
        });
        files.sort();
        ensure!(
            !files.is_empty(),
            "there are no experiment files in experiments/; name the files to check"
        );
        Ok(files)
    }

    /// A file that is named, has `[[expect]]` entries and was never run is checked against those alone.
    fn stored_folder(&self, experiment: &Experiment) -> Result<Option<Stored>> {
        let folder = match &self.against {
            Some(folder) if folder.join(&experiment.name).is_dir() => folder.join(&experiment.name),
            Some(folder) => folder.clone(),
            None => Places::usual(&experiment.name).results,
        };
        if folder.is_dir() {
            return Ok(Some(Stored::load(&folder)?));
        }
        ensure!(
            self.against.is_none() && !self.files.is_empty() && !experiment.expectations.is_empty(),
            "there are no results in {} to compare with; `repro run` writes them",
            folder.display()
        );
        remark(format_args!(
            "note: {} does not exist, so only the [[expect]] entries are checked",
            folder.display()
        ));
        Ok(None)
    }
}
