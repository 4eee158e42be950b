//! Work that is saved as it goes, and never done twice.

use crate::progress::Progress;
use crate::storage::{Format1, Journal, Simulation};
use anyhow::Result;
use estimator::{ALGORITHM_VERSION, Cell, Goal, Job, Standing, Tally};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_128;

/// Work is saved after this long at first, and then less often, up to `SAVE_INTERVAL`.
const FIRST_SAVE: Duration = Duration::from_millis(20);
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// This many cells are measured side by side, and share what they can.
const GROUP_CELLS: usize = 128;

/// A job, with the fingerprint of its problem.
pub type Task<'a> = (&'a str, &'a Job);

/// Measures cells, reusing what earlier runs saved.
#[derive(Debug)]
pub struct Session<'a> {
    seed: u64,
    journal: Option<&'a mut Journal>,
    reuses: bool,
    progress: Progress,
    /// The shards that are being merged, if they hold raw sums.
    shards: Option<Format1>,
    /// The keys of the work so far, which is reused even if earlier work is not.
    keys: BTreeSet<u128>,
    /// How many cells needed new work.
    pub computed: usize,
    /// How many were in the saved work.
    pub reused: usize,
    /// How many were in shards.
    pub from_shards: usize,
}

impl<'a> Session<'a> {
    /// A session that neither reads nor saves work.
    pub fn new(seed: u64, progress: Progress) -> Self {
        Self {
            seed,
            journal: None,
            reuses: false,
            progress,
            shards: None,
            keys: BTreeSet::new(),
            computed: 0,
            reused: 0,
            from_shards: 0,
        }
    }

    /// Saves work in `journal` and, if `reuses`, continues from what it holds.
    pub fn saving(self, journal: &'a mut Journal, reuses: bool) -> Self {
        Self { journal: Some(journal), reuses, ..self }
    }

    /// Takes what it can from these shards.
    pub fn merging(self, shards: Format1) -> Self {
        Self { shards: Some(shards), ..self }
    }

    /// Measures each task to the goal. Different `stream`s have independent random numbers.
    pub fn measure(&mut self, tasks: &[Task], goal: &Goal, stream: u64) -> Result<Vec<Simulation>> {
        let stored =
            |task: &Task| self.shards.as_ref()?.simulation(&describe(task, stream), task.1, goal);
        let stored = tasks.iter().map(stored).collect();
        self.complete(stored, |lacking, session| {
            session.simulate(&Vec::from_iter(lacking.iter().map(|&task| tasks[task])), goal, stream)
        })
    }

    /// Fills the gaps in what shards hold. `measure` is given their positions, in order.
    pub fn complete<T>(
        &mut self,
        stored: Vec<Option<T>>,
        measure: impl FnOnce(&[usize], &mut Self) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let lacking = Vec::from_iter((0..stored.len()).filter(|&cell| stored[cell].is_none()));
        self.from_shards += stored.len() - lacking.len();
        let mut new = measure(&lacking, self)?.into_iter();
        Ok(stored.into_iter().filter_map(|stored| stored.or_else(|| new.next())).collect())
    }

    fn simulate(&mut self, tasks: &[Task], goal: &Goal, stream: u64) -> Result<Vec<Simulation>> {
        let seed = sim::derive_seed(self.seed, &[stream]);
        let mut measured = Vec::with_capacity(tasks.len());
        for group in tasks.chunks(GROUP_CELLS) {
            let jobs: Vec<&Job> = group.iter().map(|(_, job)| *job).collect();
            let key = |task: &Task| format!("{} {}", describe(task, stream), task.1.engine());
            let keys: Vec<u128> = group.iter().map(|task| self.key(&key(task))).collect();
            let mut tallies = Vec::new();
            for &key in &keys {
                tallies.push(
                    self.load(key)?
                        .and_then(|numbers| Tally::from_numbers(&numbers))
                        .unwrap_or_default(),
                );
            }
            let at_first: Vec<u64> = tallies.iter().map(Tally::batches).collect();
            self.progress
                .begin(jobs.iter().map(|job| seconds_left(job, &Tally::default(), goal)).sum());

            let mut interval = FIRST_SAVE;
            let finished = loop {
                let before: Vec<f64> = jobs
                    .iter()
                    .zip(&tallies)
                    .map(|(job, tally)| job.seconds_spent(tally))
                    .collect();
                let finished = estimator::advance(&jobs, &mut tallies, goal, seed, interval);
                jobs.iter().try_for_each(|job| job.cell().problem.audit())?;
                interval = SAVE_INTERVAL.min(2 * interval);
                let (mut done, mut left) = (0.0, 0.0);
                for (index, (job, tally)) in jobs.iter().zip(&tallies).enumerate() {
                    if job.seconds_spent(tally) > before[index] {
                        done += job.seconds_spent(tally) - before[index];
                        self.save(keys[index], &tally.to_numbers())?;
                    }
                    left += seconds_left(job, tally, goal);
                }
                self.progress.advance(done, left);
                if let Some(finished) = finished {
                    break finished;
                }
            };
            let simulation =
                |(job, measurement): (&&Job, _)| Simulation { engine: job.engine(), measurement };
            measured.extend(jobs.iter().zip(finished).map(simulation));
            tallies
                .iter()
                .zip(at_first)
                .for_each(|(tally, batches)| self.count(tally.batches() > batches));
        }
        Ok(measured)
    }

    /// The figures of replicates `0..count`, computed in parallel and saved as they finish.
    ///
    /// `key` names everything that `compute` depends on, apart from the seed and the replicate.
    pub fn replicates(
        &mut self,
        problem: &dyn sim::Problem,
        key: &str,
        count: usize,
        compute: impl Fn(usize) -> Vec<f64> + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        // Each wave is saved under its first replicate, as lists that each start with their length.
        let mut all: Vec<Vec<f64>> = Vec::with_capacity(count);
        let unpack = |wave: Vec<f64>, all: &mut Vec<Vec<f64>>| {
            let mut numbers = wave.into_iter();
            while let Some(length) = numbers.next() {
                all.push(numbers.by_ref().take(length as usize).collect());
            }
        };
        while let Some(wave) = self.shards.as_ref().and_then(|shards| shards.wave(key, all.len())) {
            unpack(wave, &mut all);
        }
        if !all.is_empty() {
            self.from_shards += 1;
            all.truncate(count);
            return Ok(all);
        }
        let threads = rayon::current_num_threads();
        let (mut wave_size, mut is_new) = (threads, false);
        while all.len() < count {
            let wave_key = self.key(&format!("{key} from {}", all.len()));
            if let Some(wave) = self.load(wave_key)? {
                unpack(wave, &mut all);
                continue;
            }
            let (start, first) = (Instant::now(), all.len());
            all.par_extend((first..count.min(first + wave_size)).into_par_iter().map(&compute));
            problem.audit()?;
            let lists = all[first..]
                .iter()
                .flat_map(|list| [list.len() as f64].into_iter().chain(list.iter().copied()));
            self.save(wave_key, &lists.collect::<Vec<f64>>())?;

            let (elapsed, size) = (start.elapsed().as_secs_f64(), (all.len() - first) as f64);
            let seconds = elapsed * threads as f64;
            self.progress.begin(seconds);
            self.progress.advance(seconds, 0.0);
            let growth = (SAVE_INTERVAL.as_secs_f64() / elapsed).min(16.0);
            (wave_size, is_new) =
                (((size * growth) as usize).max(1).next_multiple_of(threads), true);
        }
        self.count(is_new);
        all.truncate(count);
        Ok(all)
    }

    fn key(&self, work: &str) -> u128 {
        xxh3_128(format!("{ALGORITHM_VERSION} {} {work}", self.seed).as_bytes())
    }

    fn load(&mut self, key: u128) -> Result<Option<Vec<f64>>> {
        let is_ours = !self.keys.insert(key);
        self.journal
            .as_ref()
            .filter(|_| self.reuses || is_ours)
            .map_or(Ok(None), |journal| journal.get(key))
    }

    fn save(&mut self, key: u128, numbers: &[f64]) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.put(key, numbers))
    }

    fn count(&mut self, is_new: bool) {
        *if is_new { &mut self.computed } else { &mut self.reused } += 1;
    }
}

/// Everything that a task's sums depend on, but for the engine. Shards of format 1 are keyed by it.
fn describe((problem, job): &Task, stream: u64) -> String {
    let Cell { problem: _, space, rule, distance_ties, costs, m, baseline } = job.cell();
    let vote = rule.as_vote().map_or(String::new(), |vote| format!("{vote:?}"));
    let (p, matrix) = (space.metric().p(), space.metric().matrix().as_slice());
    format!("{stream} {problem} {p} {matrix:?} {vote} {distance_ties:?} {costs:?} {m} {baseline:?}")
}

/// A guess at the processor seconds that a job still needs.
pub fn seconds_left(job: &Job, tally: &Tally, goal: &Goal) -> f64 {
    match job.standing(tally, goal) {
        Standing::Finished(_) => 0.0,
        Standing::Unfinished { seconds_left, .. } => seconds_left,
    }
}
