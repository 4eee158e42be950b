//! The progress bar. It shows only on a terminal.

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// Shows the time left, from the studies' cost formulas and the pace so far.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// Formula seconds of the work that has not begun.
    waiting: f64,
    /// Formula seconds of the work done.
    done: f64,
}

impl Progress {
    /// Starts a bar for work that costs `seconds` by the formulas.
    pub fn new(name: &str, seconds: f64) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {msg:24}");
        let bar = ProgressBar::new(1000)
            .with_style(
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "),
            )
            .with_prefix(name.to_string())
            .with_finish(ProgressFinish::AndClear);
        Self { bar, waiting: seconds, done: 0.0 }
    }

    /// Takes up work that the formulas put at `seconds`.
    pub fn begin(&mut self, seconds: f64) {
        self.waiting = (self.waiting - seconds).max(0.0);
    }

    /// Notes that `done` more seconds of work are done, and that `left` remain of the work in hand.
    pub fn advance(&mut self, done: f64, left: f64) {
        self.done += done;
        let left = left + self.waiting;
        let seconds = self.bar.elapsed().as_secs_f64() * left / self.done;
        if let Ok(time) = Duration::try_from_secs_f64(seconds) {
            self.bar.set_position((1000.0 * self.done / (self.done + left)) as u64);
            self.bar.set_message(format!("about {} left", HumanDuration(time)));
        }
    }
}
