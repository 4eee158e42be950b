//! An output folder: locked against other runs, and careful with files that are not its own.
//!
//! A file is ours if the folder's `result.json` names it, or the list that runs keep in its hidden
//! folder. A picture must also prove it by its [seal](super::seal). In `figures/NAME`, which outlives
//! both lists, the seal alone decides.

use super::places::{Places, RESULT_FILE, UNFINISHED};
use super::seal::{is_ours, is_picture, is_sealed};
use crate::outcome::Record;
use common::files::{read_if_plain, write_atomically};
use common::{Error, Message, Observer, OptionName, OrCannot, Result};
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;

const UNFINISHED_TEXT: &str =
    "A run in this folder has not finished. Give the same command again to continue it.\n";

/// A clash with one of these is refused before any work. Other names are known only at the end.
const USUAL_FILES: [&str; 4] = ["report.html", "risk.csv", "coefficients.csv", "estimates.csv"];

/// The right to write to some [`Places`]. It lasts until dropped, or until the process dies.
#[derive(Debug)]
pub struct Folder {
    /// Where the files go.
    pub places: Places,
    /// The files that runs have written here. A picture among them must still prove to be ours.
    owned: BTreeSet<String>,
    /// The results that were here when the lock was taken, and where their files are.
    earlier: Option<(Record, Places)>,
    _lock: File,
}

impl Folder {
    /// Takes the lock, and learns which files are ours.
    pub fn lock(places: Places) -> Result<Self> {
        let work = places.hidden();
        let lock = fs::create_dir_all(&work)
            .and_then(|()| File::options().append(true).create(true).open(work.join("lock")))
            .or_cannot("write to", &places.results)?;
        lock.try_lock().map_err(|error| lock_error(error, &places.results))?;
        write_if_changed(&work.join(".gitignore"), b"*\n")?;

        let listed = fs::read_to_string(work.join("owned")).unwrap_or_default();
        let mut owned: BTreeSet<String> = listed.lines().map(String::from).collect();
        let mut earlier = None;
        if places.of(RESULT_FILE).exists() {
            let stored = Record::read(&places.results).map_err(|cause| {
                elsewhere(format!("this run would replace result.json: {cause}"), "move it")
            })?;
            owned.extend(stored.file_names());
            let stored_places = Places::of_stored(&places.results, &stored);
            earlier = Some((stored, stored_places));
        }
        if read_if_plain(&places.of(UNFINISHED))
            .is_some_and(|text| text == UNFINISHED_TEXT.as_bytes())
        {
            owned.insert(UNFINISHED.into());
        }
        Ok(Self { places, owned, earlier, _lock: lock })
    }

    /// Counts these files as ours, for a caller that has seen them to be.
    pub fn adopt(&mut self, names: &[&str]) {
        self.owned.extend(names.iter().map(ToString::to_string));
    }

    /// Marks the folder as unfinished.
    pub fn begin(&mut self) -> Result<()> {
        USUAL_FILES.into_iter().try_for_each(|name| self.ensure_free(name))?;
        self.write(&[(UNFINISHED.into(), UNFINISHED_TEXT.into())])
    }

    fn ensure_free(&self, name: &str) -> Result<()> {
        let path = self.places.of(name);
        let is_listed = self.owned.contains(name);
        let may_replace = if is_picture(name) {
            (is_listed || self.places.are_apart()) && is_ours(&self.places.figures, name)
        } else {
            is_listed
        };
        if !may_replace && path.exists() {
            let shown = path.display();
            let cause = format!(
                "{shown} was not written by repro, or has been edited since, and would be replaced"
            );
            return Err(elsewhere(cause, "move it"));
        }
        Ok(())
    }

    /// Notes that these files are about to be written, unless one of them is someone else's.
    pub fn claim<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        for name in names {
            self.ensure_free(name)?;
            self.owned.insert(name.into());
        }
        self.save_list()
    }

    /// Keeps a copy of the results that are here, if `is_other` holds for them, and says where.
    pub fn set_aside(
        &self,
        is_other: impl Fn(&Record) -> bool,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Some((record, places)) = self.earlier.as_ref().filter(|(record, _)| is_other(record))
        else {
            return Ok(());
        };
        let replaced = self.places.hidden().join("replaced");
        let name = Path::new(&record.name).file_name().unwrap_or_default().display();
        let mut kept = replaced.join(name.to_string());
        for copy in 2.. {
            if !kept.exists() {
                break;
            }
            kept = replaced.join(format!("{name}-{copy}"));
        }
        for file in record.file_names() {
            let path = places.of(&file);
            if path.is_file() {
                fs::create_dir_all(&kept)
                    .and_then(|()| fs::copy(&path, kept.join(&file)))
                    .or_cannot("keep a copy of", &path)?;
            }
        }
        observer.warning(&format!(
            "{} holds other or edited results, of {name}; a copy of them is kept in {}",
            self.places.results.display(),
            kept.display()
        ));
        Ok(())
    }

    /// Writes files in order, so the one that marks a finished run goes last.
    pub fn write(&mut self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.claim(files.iter().map(|(name, _)| name.as_str()))?;
        files
            .iter()
            .try_for_each(|(name, content)| write_if_changed(&self.places.of(name), content))
    }

    /// Removes our pictures that the `current` files do not include, wherever runs have put them.
    pub(super) fn remove_stale_pictures(&self, current: &BTreeSet<&str>) -> Result<()> {
        let Places { results, figures } = &self.places;
        let earlier = self.earlier.as_ref().map(|(_, places)| &places.figures);
        for folder in [results, figures].into_iter().chain(earlier) {
            let is_in_use = folder.canonicalize().ok() == figures.canonicalize().ok();
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let name = &*entry.file_name().to_string_lossy().into_owned();
                let is_stale = is_picture(name) && !(is_in_use && current.contains(name));
                let is_owned = || match self.owned.contains(name) {
                    true => is_ours(folder, name),
                    false => is_in_use && self.places.are_apart() && is_sealed(folder, name),
                };
                if is_stale && is_owned() {
                    remove(&entry.path())?;
                }
            }
        }
        Ok(())
    }

    /// Gives up those of our files that `is_stale` picks, and then the mark of an unfinished run.
    pub fn finish(&mut self, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let stale = self.owned.iter().filter(|name| *name != UNFINISHED && is_stale(name));
        for name in stale.cloned().chain([UNFINISHED.into()]).collect::<Vec<String>>() {
            if !is_picture(&name) {
                remove(&self.places.of(&name))?;
            }
            self.owned.remove(&name);
        }
        self.save_list()
    }

    fn save_list(&self) -> Result<()> {
        let list: String = self.owned.iter().flat_map(|name| [name, "\n"]).collect();
        write_if_changed(&self.places.hidden().join("owned"), list.as_bytes())
    }
}

fn lock_error(error: TryLockError, folder: &Path) -> Error {
    let shown = folder.display();
    match error {
        TryLockError::WouldBlock => {
            elsewhere(format!("another run is writing to {shown}"), "wait for it")
        }
        TryLockError::Error(cause) => elsewhere(
            format!("cannot lock {shown}, to keep two runs apart: {cause}"),
            "have its file system mounted with file locks",
        ),
    }
}

/// A refusal that can be mended by hand, or avoided by writing elsewhere.
fn elsewhere(cause: String, by_hand: &str) -> Error {
    Message::from(cause).by_hand(by_hand).give(OptionName::Out, "to write elsewhere").into()
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.or_cannot("remove", path),
    }
}

fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if read_if_plain(path).is_some_and(|old| old == content) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).or_cannot("create", folder)?;
    write_atomically(path, content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_named_as_the_cause() {
        let cause = std::io::Error::other("No locks available");
        let message = lock_error(TryLockError::Error(cause), Path::new("out")).to_string();
        assert!(message.contains("No locks available") && message.contains("with file locks"));
    }
}
