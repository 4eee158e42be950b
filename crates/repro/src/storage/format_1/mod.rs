//! Shards of format 1, which hold raw sums under the hash of a description of the work.
//!
//! They say nothing else, so reading them takes the first release's descriptions and batch sizes.
//! The samples in `tests/stored/1` pin both.

mod batch;

use super::{Entries, Simulation};
use estimator::{Engine, Estimate, Goal, Job, Measurement, Stop};
use rayon::prelude::*;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_128;

const REPLICATES: usize = 32;
/// The most matrices that one step of the search for a stored one tries.
const MAX_TRIES: usize = 1 << 21;

/// The sums in a whole set of shards.
#[derive(Debug)]
pub struct Format1 {
    entries: Entries,
    seed: u64,
    /// What the search found for each matrix, as text.
    searched: BTreeMap<String, Option<String>>,
}

impl Format1 {
    /// Takes the entries of every shard.
    pub fn new(entries: Entries, seed: u64) -> Self {
        Self { entries, seed, searched: BTreeMap::new() }
    }

    /// The measurement of `job`, whose description is `work` followed by an engine.
    pub fn simulation(&mut self, work: &str, job: &Job, goal: &Goal) -> Option<Simulation> {
        let work = self.stored_wording(work, &[" direct", " local"])?;
        let (engine, tally) = [Engine::Direct, Engine::Local]
            .into_iter()
            .find_map(|engine| Some((engine, self.get(&format!("{work} {engine}"))?)))?;
        let (batches, sums) = last_stage(tally)?;
        let trials = batches * batch::trials(job.cell(), engine);
        let (rounding, relative_error) = job.shared_errors();
        let mut measurement = Measurement {
            excesses: sums.iter().map(|[excess, _]| excess / trials as f64).collect(),
            risks: sums.iter().map(|[excess, base]| (base + excess) / trials as f64).collect(),
            trials: trials * REPLICATES as u64,
            stop: Stop::Capped,
            rounding,
            relative_error,
        };
        measurement.stop = stop(&measurement, goal);
        Some(Simulation { engine, measurement })
    }

    /// The waves of replicates that `work` describes, by their first replicate.
    pub fn waves(&mut self, work: &str) -> Option<impl Fn(usize) -> Option<Vec<f64>> + use<'_>> {
        let work = self.stored_wording(work, &[" from 0"])?;
        Some(move |first| self.get(&format!("{work} from {first}")).cloned())
    }

    fn get(&self, work: &str) -> Option<&Vec<f64>> {
        self.entries.get(&xxh3_128(format!("1 {} {work}", self.seed).as_bytes()))
    }

    /// The description as it was stored, with one of these endings.
    ///
    /// Its first list is the weight matrix, whose last bits may have changed with the theory.
    fn stored_wording(&mut self, work: &str, endings: &[&str]) -> Option<String> {
        let (before, rest) = work.split_once('[').unwrap_or((work, ""));
        let (matrix, after) = rest.split_once(']').unwrap_or_default();
        let is_stored =
            |work: &str| endings.iter().any(|end| self.get(&[work, end].concat()).is_some());
        if is_stored(work) {
            return Some(work.into());
        }
        let wording = |matrix: &str| [before, "[", matrix, "]", after].concat();
        let found = match self.searched.get(matrix) {
            Some(known) if known.as_ref().is_none_or(|old| is_stored(&wording(old))) => {
                known.clone()
            }
            _ => search_near(matrix, &|old| is_stored(&wording(old))),
        };
        self.searched.insert(matrix.into(), found.clone());
        Some(wording(&found?))
    }
}

/// The list that `is_it` accepts, among those within rounding error of the entries of `matrix`.
fn search_near(matrix: &str, is_it: &(dyn Fn(&str) -> bool + Sync)) -> Option<String> {
    let entries: Vec<f64> = matrix.split(", ").map(|x| x.parse().ok()).collect::<Option<_>>()?;
    let n = Some(entries.len().isqrt()).filter(|n| n * n == entries.len())?;
    let mirror =
        |at: usize| Some(at % n * n + at / n).filter(|&to| to < at && entries[to] == entries[at]);
    let mut radius = f64::EPSILON * entries.iter().fold(0.0, |most, x| x.abs().max(most));
    loop {
        let mut tries = 1usize;
        let mut choices = Vec::new();
        for (at, x) in entries.iter().enumerate() {
            let is_free = *x != 0.0 && mirror(at).is_none();
            let reach = if is_free { radius / (x.abs().next_up() - x.abs()) } else { 0.0 } as u32;
            tries = tries.checked_mul(2 * reach as usize + 1).filter(|all| *all <= MAX_TRIES)?;
            let bits = x.to_bits() - u64::from(reach)..=x.to_bits() + u64::from(reach);
            choices.push(Vec::from_iter(bits.map(|bits| format!("{:?}", f64::from_bits(bits)))));
        }
        let list = |mut index: usize| {
            let mut texts: Vec<&str> = Vec::with_capacity(entries.len());
            for (at, own) in choices.iter().enumerate() {
                texts.push(mirror(at).map_or(&own[index % own.len()], |other| texts[other]));
                index /= own.len();
            }
            texts.join(", ")
        };
        if let Some(found) = (0..tries).into_par_iter().map(list).find_any(|list| is_it(list)) {
            return Some(found);
        }
        radius *= 2.0;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_is_found_again_after_its_last_bits_change() {
        let stored =
            "1.440875547883583, 0.3741602499941275, 0.3741602499941275, 0.7911827599199254";
        let is_stored = |list: &str| list == stored;
        let moved =
            "1.4408755478835837, 0.3741602499941276, 0.3741602499941276, 0.7911827599199251";
        assert_eq!(search_near(moved, &is_stored).as_deref(), Some(stored));
        assert_eq!(search_near("1.0, 1e-17, 1e-17, 1.0", &is_stored), None);
    }
}
