//! The one way to run cells: work is saved as it goes, never done twice, watched and stoppable.

use super::Journal;
use common::{Observer, Result};
use estimator::{ALGORITHM_VERSION, Goal, Job, Measurement, Tally};
use experiment::Experiment;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Work is saved after this long at first, so that a short run can be continued too. The interval
/// then doubles up to `SAVE_INTERVAL`, where saving costs under 1% and a stop still feels prompt.
const FIRST_SAVE: Duration = Duration::from_millis(20);
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Work goes on for at least this many times as long as it took to save, however large the group.
const WORK_PER_SAVE: u32 = 20;
/// A wave of samples is at most this many times the last, in case that one was quick by luck.
const WAVE_GROWTH: f64 = 16.0;

/// How many cells a run had to work on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellCounts {
    /// The cells that needed new work.
    pub computed: usize,
    /// The cells that were in saved work or in shards.
    pub reused: usize,
}

/// The run's work, in processor seconds by the cost formulas.
#[derive(Default)]
struct Workload {
    done: f64,
    /// The first guess at the work that has begun.
    begun: f64,
    /// The first guess at the rest.
    waiting: f64,
}

impl Workload {
    fn begin(&mut self, seconds: f64) {
        self.begun += seconds;
        self.waiting = (self.waiting - seconds).max(0.0);
    }

    /// The whole, if `left` seconds remain of what has begun. The guess at the rest is likely to be
    /// off by as much as the guess at that was.
    fn total(&self, left: f64) -> f64 {
        (self.done + left) * (1.0 + self.waiting / self.begun.max(f64::MIN_POSITIVE))
    }
}

/// Measures cells, reusing what earlier runs saved.
pub struct Session<'a> {
    pub experiment: &'a Experiment,
    pub counts: CellCounts,
    observer: &'a dyn Observer,
    journal: Option<Journal>,
    reuses_earlier_runs: bool,
    /// The keys of this run's work, which is always reused.
    own_keys: BTreeSet<u128>,
    workload: Workload,
}

impl<'a> Session<'a> {
    /// A session that neither reads nor saves work.
    pub fn new(experiment: &'a Experiment, observer: &'a dyn Observer) -> Self {
        Self {
            experiment,
            counts: CellCounts::default(),
            observer,
            journal: None,
            reuses_earlier_runs: false,
            own_keys: BTreeSet::new(),
            workload: Workload::default(),
        }
    }

    /// The same, saving its work in `journal`.
    pub fn saving(self, journal: Journal, reuses_earlier_runs: bool) -> Self {
        Self { journal: Some(journal), reuses_earlier_runs, ..self }
    }

    /// Announces work that the formulas put at `seconds`.
    pub fn expect(&mut self, seconds: f64) {
        self.workload.waiting += seconds;
    }

    /// Measures jobs side by side to the goal. Different `stream`s have independent random numbers.
    ///
    /// Each job comes with text that names all that its sums depend on, but for seed and engine.
    pub fn simulate(
        &mut self,
        group: &[(String, &Job)],
        goal: &Goal,
        stream: u64,
    ) -> Result<Vec<Measurement>> {
        let mut jobs = Vec::new();
        let mut keys = Vec::new();
        let mut tallies = Vec::new();
        for (work, job) in group {
            let key = self.key(&format!("{work}; stream {stream}; engine {}", job.engine()));
            tallies.push(self.load::<Tally>(key)?.unwrap_or_default());
            self.workload.begin(job.seconds_left(&Tally::default(), goal));
            keys.push(key);
            jobs.push(*job);
        }
        let seed = sim::derive_seed(self.experiment.seed, &[stream]);
        let mut interval = FIRST_SAVE;
        let mut is_new = vec![false; jobs.len()];
        let mut left = estimator::seconds_left(&jobs, &tallies, goal);
        loop {
            let before = tallies.clone();
            let finished = estimator::advance(&jobs, &mut tallies, goal, seed, interval);
            self.experiment.audit()?;
            let saving = Instant::now();
            for (at, job) in jobs.iter().enumerate() {
                let spent = job.seconds_spent(&tallies[at]) - job.seconds_spent(&before[at]);
                if spent > 0.0 {
                    self.save(keys[at], &tallies[at])?;
                    // Jobs that share a search each pay only a part of what they would cost alone.
                    let alone = job.seconds_left(&before[at], goal).max(f64::MIN_POSITIVE);
                    self.workload.done += left[at] / alone * spent;
                    is_new[at] = true;
                }
            }
            left = estimator::seconds_left(&jobs, &tallies, goal);
            self.report(left.iter().sum())?;
            if let Some(finished) = finished {
                is_new.into_iter().for_each(|is_new| self.count(is_new));
                return Ok(finished);
            }
            interval = SAVE_INTERVAL.min(2 * interval).max(WORK_PER_SAVE * saving.elapsed());
        }
    }

    /// What `measure` gives for each of `count` replicates, which together cost `seconds`.
    ///
    /// `work` names everything that it depends on, apart from the seed and the replicate.
    pub fn replicates<T: Serialize + DeserializeOwned + Send>(
        &mut self,
        work: &str,
        count: usize,
        seconds: f64,
        measure: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let threads = rayon::current_num_threads();
        let seconds_each = seconds / count as f64;
        let mut all = Vec::with_capacity(count);
        let mut wave_size = threads;
        let mut is_new = false;
        self.workload.begin(seconds);
        // Replicates are measured in waves, and each wave is saved under its first replicate.
        while all.len() < count {
            let first = all.len();
            let key = self.key(&format!("{work}; from {first}"));
            if let Some(wave) = self.load::<Vec<T>>(key)? {
                all.extend(wave);
                continue;
            }
            let start = Instant::now();
            all.extend(common::parallel::map(first..count.min(first + wave_size), &measure));
            self.experiment.audit()?;
            self.save(key, &&all[first..])?;
            is_new = true;

            let size = (all.len() - first) as f64;
            self.workload.done += size * seconds_each;
            self.report((count - all.len()) as f64 * seconds_each)?;
            let growth = SAVE_INTERVAL.div_duration_f64(start.elapsed()).min(WAVE_GROWTH);
            wave_size = ((size * growth) as usize).max(1).next_multiple_of(threads);
        }
        self.count(is_new);
        all.truncate(count);
        Ok(all)
    }

    fn key(&self, work: &str) -> u128 {
        let text = format!("algorithm {ALGORITHM_VERSION}; seed {}; {work}", self.experiment.seed);
        xxhash_rust::xxh3::xxh3_128(text.as_bytes())
    }

    fn load<T: DeserializeOwned>(&mut self, key: u128) -> Result<Option<T>> {
        let is_own = !self.own_keys.insert(key);
        match &self.journal {
            Some(journal) if is_own || self.reuses_earlier_runs => journal.get(key),
            _ => Ok(None),
        }
    }

    fn save(&mut self, key: u128, value: &impl Serialize) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.put(key, value))
    }

    /// Tells the observer that `left` seconds remain of the work in hand, and stops if it says so.
    fn report(&self, left: f64) -> Result<()> {
        self.observer.progress(
            &self.experiment.name,
            self.workload.done,
            self.workload.total(left),
        );
        Ok(self.observer.proceed()?)
    }

    fn count(&mut self, is_new: bool) {
        if is_new {
            self.counts.computed += 1;
        } else {
            self.counts.reused += 1;
        }
    }
}
