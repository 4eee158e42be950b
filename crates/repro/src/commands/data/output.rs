//! Reports, and files that are written without destroying anything.

use crate::terminal::{Terminal, say};
use anyhow::{Context, Result, ensure};
use common::files::{is_stream, stream_atomically};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Prints a report as JSON or as text, in place of the progress bar.
pub fn print(
    report: &(impl serde::Serialize + std::fmt::Display),
    json: bool,
    terminal: Terminal,
) -> Result<()> {
    drop(terminal);
    say(if json { serde_json::to_string_pretty(report)? } else { report.to_string() });
    Ok(())
}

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
