//! `repro run`.

use crate::terminal::{Terminal, remark, say, visible, warn};
use anyhow::{Result, bail};
use indicatif::HumanDuration;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use studies::check::Evidence;
use studies::experiment::Experiment;
use studies::outcome::{Outcome, Record};
use studies::progress::Progress;
use studies::session::Session;
use studies::storage::{Folder, Places, Shard};
use studies::study::{self, Study};
use studies::wording::counted;

/// Run experiments, continuing from any saved work
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Example:\n  repro init fourier && repro run fourier.toml --out first-try")]
pub struct Run {
    /// Experiment files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write everything to DIR, or to DIR/NAME for several files [default: results/NAME and figures/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Use this seed in place of the file's
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Measure only part I of N, for `repro merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Check the files and estimate their time, but measure and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Ignore saved work, and measure everything again
    #[arg(long)]
    fresh: bool,

    /// Do not print the findings
    #[arg(long, short)]
    quiet: bool,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let load = |file: &PathBuf| Ok(with_seed(Experiment::load(file)?, self.seed));
        self.run_all(&self.files.iter().map(load).collect::<Result<Vec<_>>>()?)
    }

    /// Plans every experiment before it runs any, so that a bad file is reported at once.
    pub fn run_all(&self, experiments: &[Experiment]) -> Result<()> {
        for (index, Experiment { name, .. }) in experiments.iter().enumerate() {
            if experiments[..index].iter().any(|other| other.name == *name) {
                bail!(
                    "two files are named {name}, and would share a folder; rename one, or run them apart with --out"
                );
            }
        }
        let plans = experiments.iter().map(study::plan).collect::<Result<Vec<_>>>()?;
        for (experiment, plan) in experiments.iter().zip(&plans) {
            if self.dry_run {
                self.estimate(experiment, &**plan);
            } else {
                let places = self.places(&experiment.name, experiments.len() > 1);
                self.carry_out(experiment, &**plan, Folder::lock(places)?)?;
            }
        }
        Ok(())
    }

    fn places(&self, name: &str, is_one_of_several: bool) -> Places {
        let usual = Places::usual(name);
        match (&self.out, self.shard) {
            (Some(out), _) if is_one_of_several => Places::all_in(&out.join(name)),
            (Some(out), _) => Places::all_in(out),
            (None, Some(Shard { index, count })) => {
                Places::all_in(&usual.of(&format!("shard-{index}-of-{count}")))
            }
            (None, None) => usual,
        }
    }

    /// The cells to measure, and their cost in processor seconds.
    fn share(&self, plan: &dyn Study) -> (Vec<usize>, f64) {
        let costs = plan.costs();
        let cells = self.shard.unwrap_or(Shard { index: 1, count: 1 }).cells(&costs);
        let seconds = cells.iter().map(|&cell| costs[cell]).sum();
        (cells, seconds)
    }

    fn estimate(&self, experiment: &Experiment, plan: &dyn Study) {
        let ((cells, seconds), threads) = (self.share(plan), rayon::current_num_threads());
        let time = Duration::try_from_secs_f64((seconds / threads as f64).max(1.0))
            .unwrap_or(Duration::MAX);
        let (name, count, time) = (&experiment.name, cells.len(), HumanDuration(time));
        say(format_args!(
            "{name} is valid. Cells: {count}. Threads: {threads}. Time from scratch: roughly {time}."
        ));
    }

    /// Measures what the saved work lacks, and stores the results or the shard.
    fn carry_out(
        &self,
        experiment: &Experiment,
        plan: &dyn Study,
        mut folder: Folder,
    ) -> Result<()> {
        let (start, (cells, seconds)) = (Instant::now(), self.share(plan));
        let mut journal = folder.begin(&Terminal::new())?;
        let mut session =
            Session::new(experiment.seed, Progress::new(&visible(&experiment.name), seconds))
                .saving(&mut journal, !self.fresh);
        let figures = plan.measure(&cells, &mut session)?;
        let Session { computed, reused, .. } = { session };
        match self.shard {
            Some(shard) => {
                let keys = cells.iter().map(|&cell| shard_key(plan, cell));
                folder.publish_shard(experiment, shard, &keys.zip(figures).collect())?;
            }
            None => publish(experiment, plan.conclude(&figures)?, &mut folder, self.quiet)?,
        }
        sum_up(experiment, [computed, reused], start, &folder);
        Ok(())
    }
}

/// The key of a cell's figures in a shard.
pub fn shard_key(plan: &dyn Study, cell: usize) -> u128 {
    xxhash_rust::xxh3::xxh3_128(plan.address(cell).as_bytes())
}

/// Stores the results, and prints the findings.
pub fn publish(
    experiment: &Experiment,
    outcome: Outcome,
    folder: &mut Folder,
    quiet: bool,
) -> Result<()> {
    let record = Record::new(experiment, outcome);
    folder.publish(&record, &Terminal::new())?;
    let Record { name, title, outcome, .. } = &record;
    if !quiet {
        say(visible(title));
        let lines = outcome.summary.iter().chain(&outcome.diagnosis);
        lines.for_each(|line| say(format_args!("  {line}")));
    }
    outcome.warnings.iter().for_each(|warning| warn(format_args!("{name}: {warning}")));
    if let Err(fault) = Evidence::new(outcome, None, estimator::REPLICATES)
        .add_expectations(experiment, &outcome.tables)
    {
        warn(format_args!("`repro check` will refuse this entry: {fault:#}"));
    }
    Ok(())
}

/// Says how much work was done, and where it went.
pub fn sum_up(
    experiment: &Experiment,
    [computed, reused]: [usize; 2],
    start: Instant,
    folder: &Folder,
) {
    let (name, computed) = (&experiment.name, counted(computed, "cell"));
    let (seconds, place) = (start.elapsed().as_secs_f64(), folder.places.results.display());
    remark(format_args!(
        "{name}: {computed} computed and {reused} reused in {seconds:.1} s; wrote {place}"
    ));
}

/// The experiment with another seed, if one is given.
pub fn with_seed(mut experiment: Experiment, seed: Option<u64>) -> Experiment {
    experiment.seed = seed.unwrap_or(experiment.seed);
    experiment.resolved["seed"] = experiment.seed.into();
    experiment
}
