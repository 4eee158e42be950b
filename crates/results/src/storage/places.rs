//! Where an experiment's files go.

use super::seal::{is_ours, is_picture};
use crate::outcome::Record;
use common::{Result, ensure};
use std::path::{Path, PathBuf};

/// The file that holds a [`Record`]. It is written last.
pub const RESULT_FILE: &str = "result.json";
/// Present from the start of a run until its last file is in place.
pub const UNFINISHED: &str = "UNFINISHED";

/// The two folders of an experiment, which may be one.
#[derive(Clone, Debug)]
pub struct Places {
    /// Tables, `result.json`, the report and saved work.
    pub results: PathBuf,
    /// SVG, PNG and PDF files.
    pub figures: PathBuf,
}

impl Places {
    /// `results/NAME` and `figures/NAME`.
    pub fn usual(name: &str) -> Self {
        Self { results: Path::new("results").join(name), figures: Path::new("figures").join(name) }
    }

    /// Everything in one folder.
    pub fn all_in(folder: &Path) -> Self {
        Self { results: folder.into(), figures: folder.into() }
    }

    /// Where the files of `record` are, given the folder that holds its `result.json`.
    pub fn of_stored(folder: &Path, record: &Record) -> Self {
        let is_here = |name: &String| is_picture(name) && is_ours(folder, name);
        let usual = Self::usual(&record.name);
        // As given first, because `results` may be a link to a folder of another name.
        let root = [std::path::absolute(folder), folder.canonicalize()]
            .into_iter()
            .flatten()
            .find(|whole| whole.ends_with(&usual.results))
            .and_then(|whole| Some(whole.parent()?.parent()?.to_owned()));
        match root {
            Some(root) if !record.file_names().iter().any(is_here) => {
                Self { results: folder.into(), figures: root.join(usual.figures) }
            }
            _ => Self::all_in(folder),
        }
    }

    /// Where a file of this name belongs.
    pub fn of(&self, name: &str) -> PathBuf {
        if is_picture(name) { &self.figures } else { &self.results }.join(name)
    }

    pub(super) fn are_apart(&self) -> bool {
        self.results != self.figures
    }

    /// The hidden folder for the lock, saved work and replaced results.
    pub fn hidden(&self) -> PathBuf {
        self.of(".work")
    }

    /// Refuses a folder in which a run was cut short, or is under way.
    pub fn ensure_finished(&self) -> Result<()> {
        let shown = self.results.display();
        ensure!(
            !self.of(UNFINISHED).exists(),
            "the run in {shown} has not finished; give its command again to continue it"
        );
        Ok(())
    }
}
