//! The start of a run in a folder: locking it, and opening the work that it holds.

use super::{Journal, ShardFile};
use common::{Observer, Result};
use estimator::ALGORITHM_VERSION;
use results::storage::{Folder, Places};
use std::path::PathBuf;

/// The entry of saved work that holds its algorithm version. Version 1 wrote none.
const VERSION_KEY: u128 = 0;

pub fn journal_path(places: &Places) -> PathBuf {
    places.hidden().join("journal")
}

/// Locks the folder, marks it as unfinished, and opens its saved work.
pub fn start(places: &Places, observer: &dyn Observer) -> Result<(Folder, Journal)> {
    let mut folder = Folder::lock(places.clone())?;
    if ShardFile::read(&places.results).is_ok() {
        folder.adopt(&ShardFile::NAMES);
    }
    folder.begin()?;

    let mut journal = Journal::open(&journal_path(places))?;
    let shown = places.results.display();
    if journal.was_damaged {
        observer.warning(&format!("some saved work in {shown} is damaged, and will be done again"));
    }
    if journal.get(VERSION_KEY)? != Some(ALGORITHM_VERSION) {
        if !journal.is_empty() {
            observer.warning(&format!(
                "the saved work in {shown} is from a release that samples differently, so \
                 this one does not use it; it is kept, and that release can still continue it"
            ));
        }
        journal.put(VERSION_KEY, &ALGORITHM_VERSION)?;
    }
    Ok((folder, journal))
}
