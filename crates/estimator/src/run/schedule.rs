//! Running jobs on all cores.

use crate::engines::local::LocalRunner;
use crate::engines::shared::uniforms::Uniforms;
use crate::engines::{direct, profile};
use crate::run::job::Method;
use crate::run::tally::{Track, TrialSums};
use crate::{Engine, Goal, Job, Measurement, REPLICATES, Standing, Tally};
use rayon::prelude::*;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The clock is read once in about this much work, since a batch may cost little more than a reading.
const GLANCE_SECONDS: f64 = 1e-3;
/// A further k costs about this share of what it would alone.
const FURTHER_K: f64 = 0.01;

/// Measures jobs from scratch. The result depends on the seed alone, not on threads or companions.
pub fn measure(jobs: &[Job], goal: &Goal, seed: u64) -> Vec<Measurement> {
    let jobs: Vec<&Job> = jobs.iter().collect();
    let mut tallies = vec![Tally::default(); jobs.len()];
    loop {
        if let Some(measured) = advance(&jobs, &mut tallies, goal, seed, Duration::from_secs(60)) {
            return measured;
        }
    }
}

/// Adds trials for about `time`. Gives the measurements once every job is finished.
///
/// The tallies may be stored between calls.
pub fn advance(
    jobs: &[&Job],
    tallies: &mut [Tally],
    goal: &Goal,
    seed: u64,
    time: Duration,
) -> Option<Vec<Measurement>> {
    let deadline = Instant::now() + time;
    loop {
        let (mut measured, mut targets) = (Vec::new(), vec![0; jobs.len()]);
        for (index, job) in jobs.iter().enumerate() {
            match job.standing(&tallies[index], goal) {
                Standing::Finished(measurement) => measured.push(measurement),
                Standing::Unfinished { next_batches, .. } => targets[index] = next_batches,
            }
        }
        if measured.len() == jobs.len() {
            return Some(measured);
        }

        let mut replicates: Vec<Vec<Errand>> = (0..REPLICATES).map(|_| Vec::new()).collect();
        for ((job, tally), target) in jobs.iter().zip(&mut *tallies).zip(targets) {
            for (errands, track) in replicates.iter_mut().zip(&mut tally.tracks) {
                if track.batches < target {
                    errands.push(Errand { job, track, target });
                }
            }
        }
        replicates.par_iter_mut().with_max_len(1).enumerate().for_each(|(replicate, errands)| {
            let mut uniforms = Uniforms::new(seed, replicate);
            let mut timer = Timer { deadline, unwatched_seconds: f64::INFINITY };
            for errands in errands.chunk_by_mut(|a, b| share_a_problem(a.job, b.job)) {
                errands.sort_by_key(|errand| draws_of(errand.job));
                for errands in errands.chunk_by_mut(|a, b| draws_of(a.job) == draws_of(b.job)) {
                    run(errands, &mut uniforms, &mut timer);
                }
            }
        });
        if Instant::now() >= deadline {
            return None;
        }
    }
}

/// A guess at the processor seconds that each job still needs, if [`advance`] runs them together.
///
/// Jobs that differ only in k share most of their work, so they split the cost of the slowest.
pub fn seconds_left(jobs: &[&Job], tallies: &[Tally], goal: &Goal) -> Vec<f64> {
    let alone = |(job, tally): (&&Job, &Tally)| match job.standing(tally, goal) {
        Standing::Finished(_) => 0.0,
        Standing::Unfinished { seconds_left, .. } => seconds_left,
    };
    let mut seconds = Vec::from_iter(jobs.iter().zip(tallies).map(alone));
    let mut left = Vec::from_iter((0..jobs.len()).filter(|&at| seconds[at] > 0.0));
    left.retain(|&at| jobs[at].engine() != Engine::Local && jobs[at].cell.rule.as_vote().is_some());
    while let Some(first) = left.first().map(|&at| jobs[at]) {
        let shares = |at: &mut usize| {
            let job = jobs[*at];
            share_a_problem(job, first)
                && (draws_of(job), job.batch_trials) == (draws_of(first), first.batch_trials)
                && job.cell.space.metric() == first.cell.space.metric()
        };
        let group = Vec::from_iter(left.extract_if(.., shares));
        let each = || group.iter().map(|&at| seconds[at]);
        let (total, slowest) = (each().sum::<f64>(), each().fold(0.0, f64::max));
        let factor = (slowest + FURTHER_K * (total - slowest)) / total;
        group.iter().for_each(|&at| seconds[at] *= factor);
    }
    seconds
}

/// The batches that one replicate of one job still needs.
struct Errand<'a> {
    job: &'a Job,
    track: &'a mut Track,
    target: u64,
}

impl Errand<'_> {
    fn next_batch(&self) -> Option<u64> {
        Some(self.track.batches).filter(|done| *done < self.target)
    }
}

fn share_a_problem(a: &Job, b: &Job) -> bool {
    Arc::ptr_eq(&a.cell.problem, &b.cell.problem) && a.cell.costs == b.cell.costs
}

/// Jobs of one problem can share each batch's draws if this is the same.
fn draws_of(job: &Job) -> (Engine, u64) {
    let engine = job.engine();
    (engine, if engine == Engine::Local { job.batch_trials } else { job.cell.m })
}

/// Says when the time is up, without reading the clock after every batch.
struct Timer {
    deadline: Instant,
    unwatched_seconds: f64,
}

impl Timer {
    /// Whether to start work that costs about `seconds`.
    fn allows(&mut self, seconds: f64) -> bool {
        if self.unwatched_seconds > GLANCE_SECONDS {
            if Instant::now() >= self.deadline {
                return false;
            }
            self.unwatched_seconds = 0.0;
        }
        self.unwatched_seconds += seconds;
        true
    }
}

/// Runs errands that share their draws, side by side.
fn run(errands: &mut [Errand], uniforms: &mut Uniforms, timer: &mut Timer) {
    let (mut direct, mut local, mut profile) = (Vec::new(), Vec::new(), Vec::new());
    for &Errand { job, .. } in &*errands {
        match &job.method {
            Method::Direct(method) => direct.push((&job.cell, method)),
            Method::Local(method) => local.push((&job.cell, &**method)),
            Method::Profile(method) => profile.push((&job.cell, method)),
        }
    }
    let (mut group, mut wanted) = (None, Vec::new());
    while let Some(batch) = errands.iter().filter_map(Errand::next_batch).min() {
        wanted.clear();
        wanted.extend((0..errands.len()).filter(|&at| errands[at].next_batch() == Some(batch)));
        if !timer.allows(wanted.iter().map(|&at| errands[at].job.batch_seconds).sum()) {
            return;
        }
        let mut add = |sums: &[TrialSums]| {
            wanted.iter().zip(sums).for_each(|(&at, sums)| errands[at].track.add(*sums));
        };
        if let Some(density) = local.first().and_then(|(cell, _)| cell.problem.density()) {
            let group = group.get_or_insert_with(|| LocalRunner::new(density, &local));
            add(group.run(batch, &wanted, uniforms, None));
        } else if !profile.is_empty() {
            let cells = Vec::from_iter(wanted.iter().map(|&at| profile[at]));
            add(&profile::run(&cells, batch, uniforms));
        } else {
            let cells = Vec::from_iter(wanted.iter().map(|&at| direct[at]));
            add(&direct::run(&cells, batch, uniforms));
        }
    }
}
