//! Runs nearest-neighbour experiments and compares prediction with measurement.
//!
//! An [`experiment`] file names a [`study`], which is a list of cells. A [`session`] measures each
//! cell and saves the work. The study turns its cells into an [`outcome`], which is stored as
//! tables and drawn as figures and a [`report`].

pub mod check;
pub mod experiment;
pub mod files;
pub mod outcome;
pub mod progress;
pub mod report;
pub mod session;
pub mod storage;
pub mod study;
pub mod table;
pub mod wording;
