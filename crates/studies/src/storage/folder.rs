//! An output folder: locked against other runs, and careful with files that are not its own.

use super::{Journal, RESULT_FILE, ShardFile};
use crate::files::write_atomically;
use crate::outcome::Record;
use anyhow::{Context, Result, bail, ensure};
use estimator::{ALGORITHM_VERSION, Observer};
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The hidden folder of saved work.
const WORK: &str = ".work";
/// The entry of saved work that holds its algorithm version. Version 1 wrote none.
const VERSION_KEY: u128 = 0;
/// Present from the start of a run until its last file is in place.
const UNFINISHED: &str = "UNFINISHED";
const UNFINISHED_TEXT: &str =
    "A run in this folder has not finished. Give the same command again to continue it.\n";

/// A clash with one of these is refused before any work. Other names are known only at the end.
const USUAL_FILES: [&str; 4] = ["report.html", "risk.csv", "coefficients.csv", "estimates.csv"];

/// Where an experiment's files go.
#[derive(Clone, Debug)]
pub struct Places {
    /// Tables, `result.json`, the report and saved work.
    pub results: PathBuf,
    /// SVG and PNG files.
    pub figures: PathBuf,
}

impl Places {
    /// `results/NAME` and `figures/NAME`.
    pub fn usual(name: &str) -> Self {
        Self { results: Path::new("results").join(name), figures: Path::new("figures").join(name) }
    }

    /// Everything in one folder.
    pub fn all_in(folder: &Path) -> Self {
        Self { results: folder.into(), figures: folder.into() }
    }

    /// Where a file of this name belongs.
    pub fn of(&self, name: &str) -> PathBuf {
        let is_figure = name.ends_with(".svg") || name.ends_with(".png");
        if is_figure { &self.figures } else { &self.results }.join(name)
    }

    /// The file of saved work.
    pub fn journal(&self) -> PathBuf {
        self.of(WORK).join("journal")
    }

    /// Refuses a folder in which a run was cut short, or is under way.
    pub fn ensure_finished(&self) -> Result<()> {
        let shown = self.results.display();
        ensure!(
            !self.of(UNFINISHED).exists(),
            "the run in {shown} has not finished; give its command again to continue it"
        );
        Ok(())
    }
}

/// The right to write to some [`Places`]. It lasts until dropped, or until the process dies.
#[derive(Debug)]
pub struct Folder {
    /// Where the files go.
    pub places: Places,
    /// The files that runs have written here.
    owned: BTreeSet<String>,
    /// The name and files of the experiment whose results are here.
    earlier: Option<(String, Vec<String>)>,
    _lock: File,
}

impl Folder {
    /// Takes the lock, and learns which files are ours.
    pub fn lock(places: Places) -> Result<Self> {
        let (work, shown) = (places.of(WORK), places.results.display());
        let lock = fs::create_dir_all(&work)
            .and_then(|()| File::options().append(true).create(true).open(work.join("lock")))
            .with_context(|| format!("cannot write to {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another run is writing to {shown}; wait for it, or choose another --out")
            }
            result => result.with_context(|| format!("cannot lock {shown}"))?,
        }
        write_if_changed(&work.join(".gitignore"), b"*\n")?;

        let listed = fs::read_to_string(work.join("owned")).unwrap_or_default();
        let mut owned: BTreeSet<String> = listed.lines().map(String::from).collect();
        let mut earlier = None;
        if places.of(RESULT_FILE).exists() {
            let stored = Record::read(&places.results)
                .context("this run would replace result.json; move it, or choose another --out")?;
            owned.extend(stored.file_names());
            earlier = Some((stored.name.clone(), stored.file_names()));
        }
        if ShardFile::read(&places.results).is_ok() {
            owned.extend(ShardFile::NAMES.map(String::from));
        }
        if fs::read(places.of(UNFINISHED)).is_ok_and(|text| text == UNFINISHED_TEXT.as_bytes()) {
            owned.insert(UNFINISHED.into());
        }
        Ok(Self { places, owned, earlier, _lock: lock })
    }

    /// Marks the folder as unfinished, and opens its saved work.
    pub fn begin(&mut self, observer: &dyn Observer) -> Result<Journal> {
        USUAL_FILES.into_iter().try_for_each(|name| self.ensure_free(name))?;
        self.claim([UNFINISHED])?;
        write_if_changed(&self.places.of(UNFINISHED), UNFINISHED_TEXT.as_bytes())?;
        let mut journal = Journal::open(&self.places.journal())?;
        let shown = self.places.results.display();
        if journal.was_damaged {
            observer
                .warning(&format!("some saved work in {shown} is damaged, and will be done again"));
        }
        let (saved, ours) = (journal.get(VERSION_KEY)?, vec![f64::from(ALGORITHM_VERSION)]);
        if !journal.is_empty() && *saved.as_ref().unwrap_or(&vec![1.0]) != ours {
            observer.warning(&format!(
                "the saved work in {shown} is from a release that samples differently, so \
                 this one does not use it; it is kept, and that release can still continue it"
            ));
        }
        if saved.as_ref() != Some(&ours) {
            journal.put(VERSION_KEY, &ours)?;
        }
        Ok(journal)
    }

    fn ensure_free(&self, name: &str) -> Result<()> {
        let path = self.places.of(name);
        ensure!(
            self.owned.contains(name) || path.symlink_metadata().is_err(),
            "{} was not written by repro and would be replaced; move it, or choose another --out",
            path.display()
        );
        Ok(())
    }

    /// Notes that these files are about to be written, unless one of them is someone else's.
    pub(super) fn claim<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        for name in names {
            self.ensure_free(name)?;
            self.owned.insert(name.into());
        }
        self.save_list()
    }

    /// Keeps a copy of the results here, if they are of another experiment than `name`.
    pub(super) fn set_aside_others(&self, name: &str, observer: &dyn Observer) -> Result<()> {
        let Some((other, files)) = self.earlier.as_ref().filter(|(other, _)| other != name) else {
            return Ok(());
        };
        let kept = self
            .places
            .of(WORK)
            .join("replaced")
            .join(Path::new(other).file_name().unwrap_or_default());
        for file in files.iter().filter(|file| self.places.of(file).exists()) {
            write_if_changed(&kept.join(file), &fs::read(self.places.of(file))?)?;
        }
        observer.warning(&format!(
            "the results of {other} were in this folder; they are now in {}",
            kept.display()
        ));
        Ok(())
    }

    /// Writes files in order, so the one that marks a finished run goes last.
    pub(super) fn write(&mut self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.claim(files.iter().map(|(name, _)| name.as_str()))?;
        files
            .iter()
            .try_for_each(|(name, content)| write_if_changed(&self.places.of(name), content))
    }

    /// Removes those of our files that `is_stale` picks, and then the mark of an unfinished run.
    pub(super) fn finish(&mut self, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let stale = self.owned.iter().filter(|name| *name != UNFINISHED && is_stale(name));
        for name in stale.cloned().chain([UNFINISHED.into()]).collect::<Vec<String>>() {
            self.remove(&name)?;
            self.owned.remove(&name);
        }
        self.save_list()
    }

    /// Removes a file if it is ours.
    pub(super) fn remove(&self, name: &str) -> Result<()> {
        let path = self.places.of(name);
        match self.owned.contains(name).then(|| fs::remove_file(&path)) {
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot remove {}", path.display()))
            }
            _ => Ok(()),
        }
    }

    fn save_list(&self) -> Result<()> {
        let list: String = self.owned.iter().flat_map(|name| [name, "\n"]).collect();
        write_if_changed(&self.places.of(WORK).join("owned"), list.as_bytes())
    }
}

fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    write_atomically(path, content)
}
