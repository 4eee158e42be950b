//! The one way to run cells: work is saved as it goes, never done twice, watched and stoppable.

use common::{Observer, Result};
use estimator::{ALGORITHM_VERSION, Goal, Job, Measurement, Standing, Tally};
use experiment::Experiment;
use rayon::prelude::*;
use results::storage::Journal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_128;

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
pub struct Effort {
    /// The cells that needed new work.
    pub computed: usize,
    /// The cells that were in saved work or in shards.
    pub reused: usize,
}

/// Measures cells, reusing what earlier runs saved.
pub struct Session<'a> {
    pub experiment: &'a Experiment,
    pub effort: Effort,
    observer: &'a dyn Observer,
    journal: Option<Journal>,
    reuses: bool,
    /// The keys of the work so far, which is reused even if earlier work is not.
    keys: BTreeSet<u128>,
    /// In processor seconds by the cost formulas: the work that is done, the first guess at the
    /// work that has begun, and at the rest.
    done: f64,
    begun: f64,
    waiting: f64,
}

impl<'a> Session<'a> {
    /// A session that neither reads nor saves work.
    pub fn new(experiment: &'a Experiment, observer: &'a dyn Observer) -> Self {
        let (effort, keys) = Default::default();
        Self {
            experiment,
            effort,
            observer,
            journal: None,
            reuses: false,
            keys,
            done: 0.0,
            begun: 0.0,
            waiting: 0.0,
        }
    }

    /// Saves work in `journal` and, if `reuses`, continues from what it holds.
    pub fn saving(self, journal: Journal, reuses: bool) -> Self {
        Self { journal: Some(journal), reuses, ..self }
    }

    /// Announces work that the formulas put at `seconds`.
    pub fn expect(&mut self, seconds: f64) {
        self.waiting += seconds;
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
        let (mut jobs, mut keys, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        for (work, job) in group {
            let key = self.key(&format!("{work}; stream {stream}; engine {}", job.engine()));
            let saved = self.load::<Vec<f64>>(key)?;
            tallies.push(saved.and_then(|saved| Tally::from_numbers(&saved)).unwrap_or_default());
            self.begin(seconds_left(job, &Tally::default(), goal));
            keys.push(key);
            jobs.push(*job);
        }
        let seed = sim::derive_seed(self.experiment.seed, &[stream]);
        let (mut interval, mut is_new) = (FIRST_SAVE, vec![false; jobs.len()]);
        let mut left = estimator::seconds_left(&jobs, &tallies, goal);
        loop {
            // Jobs that share a search each pay only a part of what they would cost alone.
            let note = |at: usize| {
                let alone = seconds_left(jobs[at], &tallies[at], goal).max(f64::MIN_POSITIVE);
                (jobs[at].seconds_spent(&tallies[at]), left[at] / alone)
            };
            let before = Vec::from_iter((0..jobs.len()).map(note));
            let finished = estimator::advance(&jobs, &mut tallies, goal, seed, interval);
            self.experiment.audit()?;
            let saving = Instant::now();
            for (at, (spent, part)) in before.into_iter().enumerate() {
                if let more @ f64::MIN_POSITIVE.. = jobs[at].seconds_spent(&tallies[at]) - spent {
                    self.save(keys[at], &tallies[at].to_numbers())?;
                    (self.done, is_new[at]) = (self.done + part * more, true);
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
        let (mut all, mut wave_size, mut is_new) = (Vec::with_capacity(count), threads, false);
        self.begin(seconds);
        // Replicates are measured in waves, and each wave is saved under its first replicate.
        while all.len() < count {
            let (start, first) = (Instant::now(), all.len());
            let key = self.key(&format!("{work}; from {first}"));
            if let Some(wave) = self.load::<Vec<T>>(key)? {
                all.extend(wave);
                continue;
            }
            all.par_extend((first..count.min(first + wave_size)).into_par_iter().map(&measure));
            self.experiment.audit()?;
            self.save(key, &&all[first..])?;

            let (size, each) = ((all.len() - first) as f64, seconds / count as f64);
            self.done += size * each;
            self.report((count - all.len()) as f64 * each)?;
            let growth = SAVE_INTERVAL.div_duration_f64(start.elapsed()).min(WAVE_GROWTH);
            wave_size = ((size * growth) as usize).max(1).next_multiple_of(threads);
            is_new = true;
        }
        self.count(is_new);
        all.truncate(count);
        Ok(all)
    }

    fn key(&self, work: &str) -> u128 {
        let seed = self.experiment.seed;
        xxh3_128(format!("algorithm {ALGORITHM_VERSION}; seed {seed}; {work}").as_bytes())
    }

    fn load<T: DeserializeOwned>(&mut self, key: u128) -> Result<Option<T>> {
        let may_reuse = !self.keys.insert(key) || self.reuses;
        self.journal.as_ref().filter(|_| may_reuse).map_or(Ok(None), |journal| journal.get(key))
    }

    fn save(&mut self, key: u128, value: &impl Serialize) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.put(key, value))
    }

    fn begin(&mut self, seconds: f64) {
        self.begun += seconds;
        self.waiting = (self.waiting - seconds).max(0.0);
    }

    /// Tells the observer that `left` seconds remain of the work in hand, and stops if it says so.
    fn report(&self, left: f64) -> Result<()> {
        // The guess at the rest is likely to be off by as much as the guess at what has begun.
        let total = (self.done + left) * (1.0 + self.waiting / self.begun.max(f64::MIN_POSITIVE));
        self.observer.progress(&self.experiment.name, self.done, total);
        Ok(self.observer.proceed()?)
    }

    fn count(&mut self, is_new: bool) {
        *if is_new { &mut self.effort.computed } else { &mut self.effort.reused } += 1;
    }
}

/// A guess at the processor seconds that a job still needs.
pub fn seconds_left(job: &Job, tally: &Tally, goal: &Goal) -> f64 {
    match job.standing(tally, goal) {
        Standing::Finished(_) => 0.0,
        Standing::Unfinished { seconds_left, .. } => seconds_left,
    }
}
