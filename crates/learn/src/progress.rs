//! Telling an observer how far the work has come.

use common::{Cancelled, Observer};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Counts a task's steps on any thread, and tells an observer now and then.
pub struct Steps<'a> {
    observer: &'a dyn Observer,
    task: &'a str,
    total: usize,
    done: AtomicUsize,
}

impl<'a> Steps<'a> {
    /// The observer hears this many times in all, and at least once in as many steps.
    const REPORTS: usize = 500;

    pub fn new(observer: &'a dyn Observer, task: &'a str, total: usize) -> Self {
        Self { observer, task, total, done: 0.into() }
    }

    pub fn advance(&self) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        if !done.is_multiple_of((self.total / Self::REPORTS).clamp(1, Self::REPORTS)) {
            return Ok(());
        }
        self.observer.progress(self.task, done as f64, self.total as f64);
        self.observer.proceed()
    }
}
