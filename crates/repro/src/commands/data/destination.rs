//! Files that are written without destroying anything.

use common::files::{is_stream, stream_atomically};
use common::{OrCannot, Result, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A file to be written.
pub struct Destination {
    path: PathBuf,
    force: bool,
}

impl Destination {
    /// Refuses, before any work is done, a path that cannot be written or is one of the `sources`.
    pub fn new(path: &Path, force: bool, sources: &[&Path]) -> Result<Self> {
        let name = path.display();
        let real = path.canonicalize().ok();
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
        let path = &self.path;
        let has_content = path.metadata().is_ok_and(|found| found.len() > 0);
        if self.force || !has_content || is_stream(path) {
            return stream_atomically(path, fill);
        }
        let old = std::fs::read(path).or_cannot("read", path)?;
        // The new content is cut short where it outgrows the old.
        let mut new = vec![0; old.len()];
        let mut room = &mut new[..];
        ensure!(
            fill(&mut room).is_ok() && room.is_empty() && new == old,
            "{} exists and holds something else; give --force to replace it",
            path.display()
        );
        Ok(())
    }
}
