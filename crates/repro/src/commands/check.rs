//! `repro check`.

use super::run::with_seed;
use crate::terminal::{remark, say, visible};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::ExitCode;
use studies::check::{Comparison, Evidence, FALSE_ALARM_RATE, Stored, threshold};
use studies::experiment::Experiment;

use studies::progress::Progress;
use studies::session::Session;
use studies::storage::Places;
use studies::study::{self, Study};
use studies::wording::{counted, percent};

/// At most this many failures of one experiment are listed.
const LISTED: usize = 10;

/// Simulate afresh, and compare with stored results and published figures
///
/// Uses a second seed, derived from the file's. Reuses nothing and writes nothing. The exit status
/// is 1 if a figure is off.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro check experiments/plane.toml")]
pub struct Check {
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

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let mut experiments = Vec::new();
        for file in self.files()? {
            let experiment = Experiment::load(&file)?;
            let stored = self.stored_folder(&experiment)?;
            let second_seed = sim::derive_seed(self.seed.unwrap_or(experiment.seed), &[u64::MAX]);
            experiments.push((with_seed(experiment, Some(second_seed)), stored));
        }
        // Every file is planned before any is simulated, so that a bad one is reported at once.
        let plans = experiments.iter().map(|(experiment, _)| study::plan(experiment));
        let mut evidence = Vec::new();
        for (plan, (experiment, stored)) in
            plans.collect::<Result<Vec<_>>>()?.iter().zip(&experiments)
        {
            evidence.push(gather(experiment, &**plan, stored.as_ref())?);
        }

        let count = evidence.iter().map(|evidence| evidence.comparisons.len()).sum();
        let most = threshold(count, estimator::REPLICATES);
        let reports = experiments.iter().zip(&evidence);
        let failed = reports
            .filter(|((experiment, _), evidence)| {
                !report(&experiment.name, evidence, threshold(count, evidence.replicates))
            })
            .count();
        say(format_args!(
            "A number may be {most:.1} standard errors off, for a false-alarm rate of {FALSE_ALARM_RATE:e} over all {count}."
        ));
        say(format_args!("check: {} passed, {failed} failed", experiments.len() - failed));
        Ok(ExitCode::from(u8::from(failed > 0)))
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        if !self.files.is_empty() {
            return Ok(self.files.clone());
        }
        let advice = "there are no experiment files in experiments/; name the files to check";
        let entries = std::fs::read_dir("experiments").ok().context(advice)?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        // Hidden files are not the user's: macOS leaves a `._NAME.toml` beside each file that it copies.
        files.retain(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".toml") && !name.starts_with('.')
        });
        files.sort();
        ensure!(!files.is_empty(), advice);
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
            return Stored::load(&folder).map(Some);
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

fn gather(experiment: &Experiment, plan: &dyn Study, stored: Option<&Stored>) -> Result<Evidence> {
    let progress = Progress::new(&visible(&experiment.name), plan.costs().iter().sum());
    let fresh = plan.run(&mut Session::new(experiment.seed, progress))?;
    let mut evidence = Evidence::new(&fresh, stored, plan.replicates());
    evidence.add_expectations(experiment, &fresh.tables)?;
    Ok(evidence)
}

/// Prints how an experiment fared, and says whether it passed.
fn report(name: &str, evidence: &Evidence, threshold: f64) -> bool {
    let (comparisons, failures) = (&evidence.comparisons, evidence.failures(threshold));
    let status = if failures.is_empty() { "ok" } else { "FAILED" };
    say(format_args!(
        "{name}: {status}, {} compared{}",
        counted(comparisons.len(), "number"),
        sensitivity(comparisons, threshold)
    ));
    failures.iter().take(LISTED).for_each(|failure| say(format_args!("  {failure}")));
    if failures.len() > LISTED {
        say(format_args!("  and {} more", failures.len() - LISTED));
    }
    if !evidence.newer.is_empty() {
        say(format_args!(
            "  not stored by the release that wrote the results: {}",
            evidence.newer.join(", ")
        ));
    }
    failures.is_empty()
}

/// The smallest shift in the main quantity that would have been caught.
fn sensitivity(comparisons: &[Comparison], threshold: f64) -> String {
    let is_measured = |comparison: &&Comparison| {
        comparison.fresh.std_error > 0.0 && comparison.expected.value != 0.0
    };
    let measured = || comparisons.iter().filter(is_measured);
    let Some(main) =
        measured().find(|comparison| comparison.quantity == "excess").or(measured().next())
    else {
        return String::new();
    };
    let shifts = || {
        let alike = measured().filter(|comparison| comparison.quantity == main.quantity);
        alike.map(|comparison| comparison.allowance(threshold) / comparison.expected.value.abs())
    };
    let [least, most] =
        [shifts().fold(f64::INFINITY, f64::min), shifts().fold(0.0, f64::max)].map(percent);
    format!(
        "; the smallest shift in {} that would be caught is {least} overall, and {most} in the least precise cell",
        main.quantity
    )
}
