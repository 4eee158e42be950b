//! How long a run will take, from a short trial of the run itself.
//!
//! The cost formulas know neither this machine nor how noisy a problem is. The trial shows both.

use crate::plan::Plan;
use crate::saved::{Session, Shard};
use crate::tasks::simulation::GROUP_CELLS;
use common::{Error, Observer, Result};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// The trial's length: enough for most cells to show their noise, and short enough to wait for.
const TRIAL: Duration = Duration::from_secs(1);
/// There is no trial where one step, which cannot be stopped, would take more seconds than this.
const LONGEST_STEP: f64 = 2.0;
/// Drawing and storing the results takes about this many seconds.
const PUBLISHING: f64 = 0.3;

/// The work that was done by some time, and the whole of it, in seconds by the formulas.
#[derive(Clone, Copy)]
struct ProgressMark {
    time: Instant,
    done: f64,
    total: f64,
}

/// Keeps the first mark and the latest, and ends the work when the trial is over.
///
/// The first comes after the planning, which says nothing of the pace.
#[derive(Default)]
struct Stopwatch {
    first: OnceLock<ProgressMark>,
    latest: Mutex<Option<ProgressMark>>,
}

impl Observer for Stopwatch {
    fn progress(&self, _: &str, done: f64, total: f64) {
        let mark = ProgressMark { time: Instant::now(), done, total };
        self.first.get_or_init(|| mark);
        if let Ok(mut latest) = self.latest.lock() {
            *latest = Some(mark);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.first.get().is_some_and(|first| first.time.elapsed() > TRIAL)
    }
}

impl Plan {
    /// The time by the clock that a shard will take from scratch. Nothing is read or written.
    pub fn forecast(&self, shard: Shard) -> Result<Duration> {
        let costs = self.study.costs();
        let addresses = self.study.addresses();
        let mut cells = shard.cells(&costs);
        cells.sort_by_cached_key(|&cell| addresses[cell].sharing_order());
        // The trial runs the middle group of cells, which are neither the cheapest nor the dearest.
        let sample = &cells[cells.len().saturating_sub(GROUP_CELLS) / 2..];
        let sample = &sample[..sample.len().min(GROUP_CELLS)];
        let cost = |cells: &[usize]| cells.iter().map(|&cell| costs[cell]).sum::<f64>();
        let by_formula = cost(&cells) / rayon::current_num_threads() as f64;
        let is_stoppable = sample.iter().all(|&cell| self.study.step_seconds(cell) < LONGEST_STEP);
        let tried = if is_stoppable {
            self.try_out(sample)? * cost(&cells) / cost(sample)
        } else {
            f64::NAN
        };
        let theory = if shard.count == 1 { self.study.time_theory(self.experiment()) } else { 0.0 };
        let seconds = if tried.is_finite() { tried } else { by_formula };
        Ok(Duration::try_from_secs_f64(seconds + theory + PUBLISHING).unwrap_or(Duration::MAX))
    }

    /// The seconds that these cells take, or would take at the pace of their trial.
    fn try_out(&self, cells: &[usize]) -> Result<f64> {
        let watch = Stopwatch::default();
        let start = Instant::now();
        let measured = self.study.measure(cells, &mut Session::new(self.experiment(), &watch));
        let elapsed = start.elapsed().as_secs_f64();
        match (measured, watch.first.get(), watch.latest.into_inner()) {
            (Err(Error::Cancelled(_)), Some(first), Ok(Some(latest))) => {
                let pace = (latest.time - first.time).as_secs_f64() / (latest.done - first.done);
                Ok(elapsed + (latest.total - latest.done) * pace)
            }
            (measured, ..) => measured.map(|_| elapsed),
        }
    }
}
