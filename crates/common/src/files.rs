//! Writing files so that a crash never leaves half of one.

use crate::error::{OrCannot, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces the file at `path` in one step.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    stream_atomically(path, |file| file.write_all(content))
}

/// Replaces the file at `path` in one step, with what `fill` writes, and keeps its mode.
///
/// A symbolic link stays, and its target is replaced. A [stream](is_stream) is written to.
pub fn stream_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let written = if is_stream(path) {
        open_stream(path).and_then(|stream| buffered(stream, fill)).map(drop)
    } else {
        replace(path, fill)
    };
    written.or_cannot("write", path)
}

/// Whether `path` is a device, a pipe, or a name such as `/dev/stdout` for a file that is open.
pub fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some()
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The content of a plain file. Reading a pipe or a device might never end.
pub fn read_if_plain(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

/// `path`, and each path to which symbolic links lead from it.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS)
}

/// The number of the file descriptor that `path` names.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let is_descriptor = |link: &PathBuf| {
        link.parent().and_then(|folder| folder.canonicalize().ok()).as_ref() == Some(&descriptors)
    };
    links(path).find(is_descriptor)?.file_name()?.to_str()?.parse().ok()
}

fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    // Opened again, a redirected stream would have two positions, and overwrite itself.
    Ok(match descriptor(path) {
        Some(1) => Box::new(io::stdout()),
        Some(2) => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    let target = links(path).last().unwrap_or_default();
    // The name is fixed, so that the next attempt clears away what a killed one left.
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let partial = target.with_file_name(format!(".{name}.repro-partial"));
    fs::remove_file(&partial).ok();
    let write = || {
        let file = File::create_new(&partial)?;
        if let Some(old) = &old {
            copy_access(old, &file);
        }
        buffered(file, fill)?.sync_data()?;
        fs::rename(&partial, &target)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Gives `file` the group, owner and mode of `old`, as far as this user and file system allow.
fn copy_access(old: &fs::Metadata, file: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file, None, Some(old.gid())).ok();
        fchown(file, Some(old.uid()), None).ok();
    }
    file.set_permissions(old.permissions()).ok();
}

fn buffered<W: Write>(
    sink: W,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<W> {
    let mut buffer = BufWriter::new(sink);
    fill(&mut buffer)?;
    buffer.flush()?;
    Ok(buffer.into_inner()?)
}

/// Text that a spreadsheet shows as it is, and never runs as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    // A sign alone is a common label, and no formula.
    let is_plain = matches!(text, "+" | "-") || text.parse::<f64>().is_ok();
    if is_formula && !is_plain { format!("'{text}") } else { text.into() }
}
