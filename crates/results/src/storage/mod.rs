//! Results on disk: where their files go, and how a run replaces them without harming any other.

mod folder;
mod json;
mod places;
mod results;
mod seal;

pub use folder::Folder;
pub use json::{json_text, read_versioned};
pub use places::{Places, RESULT_FILE};
