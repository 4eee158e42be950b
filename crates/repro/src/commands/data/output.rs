//! What the commands write: files that destroy nothing, aligned text, and the progress bar.

use crate::terminal::Terminal;
use anyhow::{Context, Result, ensure};
use estimator::Estimate;
use estimator::Observer;
use estimator::data::Bounded;
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use studies::files::{is_stream, stream_atomically};

/// A file to be written.
pub struct Destination {
    path: PathBuf,
    force: bool,
}

impl Destination {
    /// Refuses, before any work is done, a path that cannot be written or is one of the `sources`.
    pub fn new(path: &Path, force: bool, sources: &[&Path]) -> Result<Self> {
        let (name, real) = (path.display(), path.canonicalize().ok());
        // A redirected standard input may be the very file.
        let is_source = |source: &&Path| {
            let source = if *source == Path::new("-") { Path::new("/dev/stdin") } else { source };
            path.is_file() && source.canonicalize().ok() == real
        };
        ensure!(!sources.iter().any(is_source), "{name} is an input; write to another file");
        ensure!(!path.is_dir() && path != Path::new("-"), "cannot write {name}; name a file");
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "cannot write {name}: its folder does not exist");
        Ok(Self { path: path.into(), force })
    }

    /// Writes the file in one step. One that holds anything else is replaced only by force.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let name = self.path.display();
        match self.path.metadata() {
            Ok(found) if found.len() > 0 && !self.force && !is_stream(&self.path) => {
                let old =
                    std::fs::read(&self.path).with_context(|| format!("cannot read {name}"))?;
                let mut unmatched = Unmatched(&old);
                ensure!(
                    fill(&mut unmatched).is_ok() && unmatched.0.is_empty(),
                    "{name} exists and holds something else; give --force to replace it"
                );
                Ok(())
            }
            _ => Ok(stream_atomically(&self.path, fill)?),
        }
    }
}

/// Accepts exactly these bytes.
struct Unmatched<'a>(&'a [u8]);

impl Write for Unmatched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.strip_prefix(bytes).ok_or(io::ErrorKind::InvalidData)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A progress bar that any thread may advance.
pub struct Bar {
    name: String,
    terminal: Terminal,
    total: AtomicUsize,
    done: AtomicUsize,
}

impl Bar {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), terminal: Terminal::new(), total: 0.into(), done: 0.into() }
    }
}

impl estimator::data::Progress for Bar {
    fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    fn advance(&self, steps: usize) {
        let (done, total) = (self.done.fetch_add(steps, Relaxed) + steps, self.total.load(Relaxed));
        if done.is_multiple_of(total / 500 + 1) {
            self.terminal.progress(&self.name, done as f64, total as f64);
        }
    }
}

pub fn warn(warning: impl std::fmt::Display) {
    crate::terminal::warn(warning);
}

/// A rate as a percentage, with two decimals or more if it is tiny.
pub fn rate(value: f64) -> String {
    let places = if value != 0.0 && value.abs() < 1e-3 { 4 } else { 2 };
    format!("{:.places$}%", 100.0 * value)
}

/// A rate's interval, such as `3.10% to 9.84%`.
pub fn span(bounded: Bounded) -> String {
    format!("{} to {}", rate(bounded.low), rate(bounded.high))
}

/// A difference of rates and its standard error, in percentage points.
pub fn points(difference: Estimate) -> String {
    format!("{:+.2} ± {:.2}", 100.0 * difference.value, 100.0 * difference.std_error)
}

/// A rate and its interval, as JSON.
pub fn bounded(bounded: Bounded) -> Json {
    json!({ "value": bounded.value, "low": bounded.low, "high": bounded.high })
}

/// Rows of cells as lines of text, with each column aligned on the right.
pub fn aligned<Row: IntoIterator<Item = String>>(
    headings: &[&str],
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let mut cells: Vec<Vec<String>> = vec![headings.iter().map(|text| printable(text)).collect()];
    cells.extend(rows.into_iter().map(|row| row.into_iter().map(|c| printable(&c)).collect()));
    let width = |at: usize| cells.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..headings.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}"));
        padded.collect::<String>().trim_end().to_owned()
    };
    cells.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A name from the user's file, cut short and without characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().take(120).map(|c| if c.is_control() { '�' } else { c }).collect()
}
