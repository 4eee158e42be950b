//! `repro curve`.

use super::arguments::TableArguments;
use super::destination::Destination;
use crate::terminal::Terminal;
use common::{Error, Result, ensure};
use learn::options::CurveSizes;
use std::path::PathBuf;

/// Show how the error falls with more rows, where it ends, and a bound on the Bayes risk
///
/// The curve is the average over all subsets of each size. Without --k, it is for k = 1 and 5.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro curve iris.csv --k 1 --m 10,100 --figure curve.svg")]
pub struct CurveCommand {
    #[command(flatten)]
    sizes: CurveSizes,

    /// Draw the curves in a .svg or .png file
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,

    /// Replace the figure if it exists
    #[arg(long, requires = "figure")]
    force: bool,

    #[command(flatten)]
    table: TableArguments,
}

impl CurveCommand {
    pub fn run(mut self) -> Result<()> {
        let mut figure = None;
        if let Some(path) = &self.figure {
            let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
            let is_png = ending == "png";
            ensure!(
                is_png || ending == "svg",
                "the figure's name, {}, must end in .svg or .png",
                path.display()
            );
            figure = Some((is_png, Destination::new(path, self.force, &self.table.sources())?));
        }
        let terminal = Terminal::new();
        let report = self.table.load(&terminal)?.curves(self.sizes, &terminal)?;
        if let Some((is_png, destination)) = figure {
            let picture = report.findings.figure().draw().map_err(Error::unusable)?;
            let bytes = if is_png { picture.png } else { picture.svg.into_bytes() };
            destination.write(|file| file.write_all(&bytes))?;
        }
        terminal.report(&report, self.table.json)
    }
}
