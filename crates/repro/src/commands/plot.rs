//! `repro plot`.

use crate::terminal::remark;
use common::Result;
use experiment::Experiment;
use results::storage::Places;
use std::path::PathBuf;

/// Redraw the figures and the report from stored results
///
/// To restyle them, edit the [figure.NAME] tables of the experiment file, and name that file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro plot results/plane\n  repro plot experiments/plane.toml")]
pub struct PlotCommand {
    /// Folders that hold a result.json, or experiment files whose results are in results/NAME
    #[arg(required = true, value_name = "DIR|FILE")]
    sources: Vec<PathBuf>,

    /// Take the [figure.NAME] tables for the folders from this file
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
}

impl PlotCommand {
    pub fn run(self) -> Result<()> {
        let shared = self.experiment.as_deref().map(Experiment::load).transpose()?;
        for source in self.sources {
            let own = source.is_file().then(|| Experiment::load(&source)).transpose()?;
            let folder = own.as_ref().map_or(source, |own| Places::usual(&own.name).results);
            let places = results::plot(&folder, own.as_ref().or(shared.as_ref()))?;
            let folder = folder.display();
            let figures = places.figures.display();
            remark(format_args!("{folder}: drew the report, and the figures in {figures}"));
        }
        Ok(())
    }
}
