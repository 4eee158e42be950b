//! `repro curve`.

use super::options::{Counts, Options};
use super::output::Destination;
use crate::terminal::Terminal;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// Show how the error falls with more rows, where it ends, and a bound on the Bayes risk
///
/// The curve is the average over all subsets of each size. Without --k, it is for k = 1 and 5.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro curve iris.csv --k 1 --m 10,100 --figure curve.svg")]
pub struct LearningCurve {
    /// Numbers of reference rows [default: nine, from a sixteenth of the rows to all but one]
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    m: Option<Counts>,

    /// Numbers of rows to extrapolate to [default: twice and ten times the table's]
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    to: Option<Counts>,

    /// Draw the curves in a .svg or .png file
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,

    /// Replace the figure if it exists
    #[arg(long, requires = "figure")]
    force: bool,

    #[command(flatten)]
    options: Options,
}

impl LearningCurve {
    pub fn run(self) -> Result<()> {
        let (options, terminal) = (&self.options, Terminal::new());
        let open = |path: &PathBuf| -> Result<_> {
            Ok((is_png(path)?, Destination::new(path, self.force, &options.sources())?))
        };
        let destination = self.figure.as_ref().map(open).transpose()?;
        let [sizes, targets] =
            [&self.m, &self.to].map(|list| list.as_ref().map(|counts| &counts.0[..]));
        let report =
            options.load(&options.layout(), &terminal)?.curves(sizes, targets, &terminal)?;
        if let Some((is_png, destination)) = destination {
            let picture = report.findings.figure().draw().context("cannot draw the figure")?;
            let bytes = if is_png { picture.png } else { picture.svg.into_bytes() };
            destination.write(|file| file.write_all(&bytes))?;
        }
        options.print(&report, terminal)
    }
}

fn is_png(path: &Path) -> Result<bool> {
    match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "png" || ending == "svg" => Ok(ending == "png"),
        _ => bail!("the figure's name, {}, must end in .svg or .png", path.display()),
    }
}
