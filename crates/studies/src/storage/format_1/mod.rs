//! Shards of format 1, which hold raw sums under the hash of a description of the work.
//!
//! They say nothing else, so reading them takes the first release's descriptions and batch sizes.
//! A description holds every bit of the weight matrix, so optimal weights must keep theirs too. The
//! samples in `tests/stored/1` pin all three.

mod batch;

use super::{Entries, Simulation};
use estimator::{Engine, Estimate, Goal, Job, Measurement, Stop};
use xxhash_rust::xxh3::xxh3_128;

const REPLICATES: usize = 32;

/// The sums in a whole set of shards.
#[derive(Debug)]
pub struct Format1 {
    entries: Entries,
    seed: u64,
}

impl Format1 {
    /// Takes the entries of every shard.
    pub fn new(entries: Entries, seed: u64) -> Self {
        Self { entries, seed }
    }

    /// The measurement of `job`, whose description is `work` followed by an engine.
    pub fn simulation(&self, work: &str, job: &Job, goal: &Goal) -> Option<Simulation> {
        let (engine, tally) = [Engine::Direct, Engine::Local]
            .into_iter()
            .find_map(|engine| Some((engine, self.get(&format!("{work} {engine}"))?)))?;
        let (batches, sums) = last_stage(tally)?;
        let trials = batches * batch::trials(job.cell(), engine);
        let (rounding, relative_error) = job.shared_errors();
        let mut measurement = Measurement {
            excesses: sums.iter().map(|[excess, _]| excess / trials as f64).collect(),
            risks: sums.iter().map(|[excess, base]| (base + excess) / trials as f64).collect(),
            regrets: Vec::new(),
            trials: trials * REPLICATES as u64,
            stop: Stop::Capped,
            rounding,
            relative_error,
        };
        measurement.stop = stop(&measurement, goal);
        Some(Simulation { engine, measurement })
    }

    /// The wave of replicates that `work` describes, from the `first` on.
    pub fn wave(&self, work: &str, first: usize) -> Option<Vec<f64>> {
        self.get(&format!("{work} from {first}")).cloned()
    }

    fn get(&self, work: &str) -> Option<&Vec<f64>> {
        self.entries.get(&xxh3_128(format!("1 {} {work}", self.seed).as_bytes()))
    }
}

/// The most batches that every replicate has sums for, and those sums of the excess and its baseline.
///
/// A replicate is its count of batches, their sums, and the sums after 1, 2, 4, … batches.
fn last_stage(mut tally: &[f64]) -> Option<(u64, Vec<[f64; 2]>)> {
    let mut replicates = Vec::new();
    while let [batches, _, _, rest @ ..] = tally {
        let stages;
        (stages, tally) =
            rest.split_at_checked(2 + 2 * (*batches as u64).checked_ilog2()? as usize)?;
        replicates.push(stages.as_chunks::<2>().0);
    }
    let last = replicates.iter().map(|stages| stages.len() - 1).min()?;
    Some((1 << last, replicates.iter().map(|stages| stages[last]).collect()))
}

/// Why the sampling must have ended.
fn stop(measurement: &Measurement, goal: &Goal) -> Stop {
    let Estimate { value, std_error } = measurement.excess();
    let spread = Estimate::of_few(&measurement.excesses).std_error;
    if spread > 0.0 && std_error <= goal.precision * value.abs() {
        Stop::Precise
    } else if spread > 0.0 && 2.0 * spread < std_error {
        Stop::Rounding
    } else if goal.max_trials.is_none() && (spread == 0.0 || value.abs() < 4.0 * std_error) {
        Stop::NearZero
    } else {
        Stop::Capped
    }
}
