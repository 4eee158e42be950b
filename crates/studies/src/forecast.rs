//! How long a run will take, from a short trial of the run itself.
//!
//! The cost formulas know neither this machine nor how noisy a problem is. The trial shows both.

use crate::plan::Plan;
use crate::saved::{Session, Shard};
use crate::study::simulation::GROUP_CELLS;
use common::{Error, Observer, Result};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The trial's length: enough for most cells to show their noise, and short enough to wait for.
const TRIAL: Duration = Duration::from_secs(1);
/// There is no trial where one step, which cannot be stopped, would take more seconds than this.
const LONGEST_STEP: f64 = 2.0;
/// Drawing and storing the results takes about this many seconds.
const PUBLISHING: f64 = 0.3;

/// Notes how the work goes, and ends it when the trial is over.
struct Stopwatch {
    start: Instant,
    /// At the first report and at the latest: the time, the work done and the whole work.
    reports: Mutex<Vec<[f64; 3]>>,
}

impl Observer for Stopwatch {
    fn progress(&self, _: &str, done: f64, total: f64) {
        if let Ok(mut reports) = self.reports.lock() {
            reports.truncate(1);
            reports.push([self.start.elapsed().as_secs_f64(), done, total]);
        }
    }

    fn is_cancelled(&self) -> bool {
        // The first report comes after the planning, which says nothing of the pace.
        let first = self.reports.lock().ok().and_then(|reports| reports.first().copied());
        first.is_some_and(|[time, ..]| {
            self.start.elapsed().as_secs_f64() - time > TRIAL.as_secs_f64()
        })
    }
}

impl Plan {
    /// The time by the clock that a shard will take from scratch. Nothing is read or written.
    pub fn forecast(&self, shard: Shard) -> Result<Duration> {
        let (costs, addresses) = (self.study.costs(), self.study.addresses());
        let mut cells = shard.cells(&costs);
        cells.sort_by_cached_key(|&cell| addresses[cell].sharing_order());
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
        let watch = Stopwatch { start: Instant::now(), reports: Mutex::default() };
        let measured = self.study.measure(cells, &mut Session::new(self.experiment(), &watch));
        let elapsed = watch.start.elapsed().as_secs_f64();
        match (measured, watch.reports.into_inner().as_deref()) {
            (Ok(_), _) => Ok(elapsed),
            (Err(Error::Cancelled(_)), Ok(&[[start, at_first, _], [end, done, total]])) => {
                Ok(elapsed + (total - done) * (end - start) / (done - at_first))
            }
            (Err(error), _) => Err(error),
        }
    }
}
