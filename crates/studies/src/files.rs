//! Writing files so that a crash never leaves half of one.

use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Replaces the file at `path` in one step.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    stream_atomically(path, |file| file.write_all(content))
}

/// Replaces the file at `path` in one step, with what `fill` writes.
pub fn stream_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    // The name is fixed, so that the next attempt clears away what a killed one left.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let partial = path.with_file_name(format!(".{name}.repro-partial"));
    let write = || {
        let mut file = BufWriter::new(File::create(&partial)?);
        fill(&mut file)?;
        file.into_inner()?.sync_data()?;
        fs::rename(&partial, path)
    };
    write()
        .inspect_err(|_| drop(fs::remove_file(&partial)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Text that a spreadsheet shows as it is, and never runs as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.into() }
}
