//! `repro reproduce`.

use super::run::RunCommand;
use crate::terminal::{Terminal, warn};
use common::files::{read_if_plain, write_atomically};
use common::{OrCannot, Result};
use experiment::Experiment;
use results::outcome::Record;
use results::storage::{Folder, Places};
use std::path::Path;

/// The experiments behind the headline figures. The last four show where the finding holds and fails.
const HEADLINE: [(&str, &str); 6] = [
    ("finding-weights.toml", include_str!("../../../../experiments/finding-weights.toml")),
    ("finding-finite.toml", include_str!("../../../../experiments/finding-finite.toml")),
    ("finding.toml", include_str!("../../../../experiments/finding.toml")),
    ("finding-normals.toml", include_str!("../../../../experiments/finding-normals.toml")),
    ("finding-flat.toml", include_str!("../../../../experiments/finding-flat.toml")),
    ("finding-box.toml", include_str!("../../../../experiments/finding-box.toml")),
];

/// Show by simulation that p = 2 with AᵀA ∝ H minimises the risk
///
/// Runs the built-in experiments into results/ and figures/, and puts their files in experiments/
/// unless files of those names are there. The results of an edited copy are set aside first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mkdir finding && cd finding && repro reproduce")]
pub struct ReproduceCommand {}

impl ReproduceCommand {
    pub fn run(self) -> Result<()> {
        let folder = Path::new("experiments");
        std::fs::create_dir_all(folder).or_cannot("create", folder)?;
        let unpack = |(name, text): &(&str, &str)| {
            let path = folder.join(name);
            if !path.exists() {
                write_atomically(&path, text.as_bytes())?;
            } else if read_if_plain(&path).is_none_or(|copy| copy != text.as_bytes()) {
                let path = path.display();
                warn(format_args!(
                    "{path} is not the built-in file that runs now; to run it, use `repro run`"
                ));
            }
            let experiment = Experiment::parse(&path, text)?;
            let is_edited = |stored: &Record| {
                stored.source != experiment.text || stored.seed != experiment.seed
            };
            Folder::lock(Places::usual(&experiment.name))?
                .set_aside(is_edited, &Terminal::new())?;
            Ok(experiment)
        };
        RunCommand::default().run_all(HEADLINE.iter().map(unpack).collect::<Result<_>>()?)
    }
}
