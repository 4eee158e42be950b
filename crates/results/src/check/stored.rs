//! A folder of stored results, whose files are held to each other.

use crate::outcome::{Record, digest};
use crate::storage::{Places, RESULT_FILE};
use crate::table::Table;
use common::files::spreadsheet_text;
use common::{OrCannot, Result, Value};
use std::collections::BTreeMap;
use std::path::Path;

/// A number that a program has read and written back may have lost this fraction of itself.
const REWRITING_ERROR: f64 = 1e-13;

/// The lines of a CSV file, with the headings first.
pub type Lines = Vec<Vec<String>>;

/// What a run left in a folder.
#[derive(Clone, Debug)]
pub struct Stored {
    /// `result.json`, if it is there.
    pub record: Option<Record>,
    /// Whether `result.json` differs from the digest that it carries.
    pub is_edited: bool,
    /// Each CSV file, by name.
    pub files: BTreeMap<String, Lines>,
}

impl Stored {
    /// Reads the results in `folder`.
    pub fn load(folder: &Path) -> Result<Self> {
        Places::all_in(folder).ensure_finished()?;
        let mut stored = Self { record: None, is_edited: false, files: BTreeMap::new() };
        if folder.join(RESULT_FILE).exists() {
            let record = Record::load(folder)?;
            let path = folder.join(RESULT_FILE);
            let json = std::fs::read(&path).or_cannot("read", &path)?;
            let json = serde_json::from_slice(&json).or_cannot("read", &path)?;
            stored.is_edited = record.release.is_some() && record.digest != Some(digest(json));
            stored.record = Some(record);
        }
        for entry in folder.read_dir().or_cannot("read", folder)? {
            let path = entry.or_cannot("read", folder)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".csv") && !name.starts_with('.') {
                stored.files.insert(name.into(), read(&path).or_cannot("read", &path)?);
            }
        }
        Ok(stored)
    }

    /// Each way in which the files disagree.
    pub(super) fn inconsistencies(&self) -> Vec<String> {
        let Some(Record { outcome, .. }) = &self.record else {
            return vec![format!("{RESULT_FILE} is missing; keep it beside the CSV files")];
        };
        let mut found = Vec::new();
        if self.is_edited {
            found.push(format!("{RESULT_FILE} was edited after the run that wrote it"));
        }
        let mut files = self.files.clone();
        for table in &outcome.tables {
            match files.remove(&table.file_name()) {
                Some(lines) => found.extend(differences(table, &lines)),
                None => found.push(format!("{} is missing", table.file_name())),
            }
        }
        let stray = |name| format!("{name} is no table of these results; move it elsewhere");
        found.extend(files.into_keys().map(stray));
        found
    }
}

fn read(path: &Path) -> csv::Result<Lines> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.has_headers(false).flexible(true).from_path(path)?;
    let cells = |line: csv::ByteRecord| {
        line.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
    };
    reader.byte_records().map(|line| line.map(cells)).collect()
}

/// How a CSV file differs from the table in `result.json` that it was written from.
fn differences(table: &Table, lines: &Lines) -> Vec<String> {
    let file = table.file_name();
    let headings = Vec::from_iter(table.headings().map(spreadsheet_text));
    if lines.first() != Some(&headings) {
        return vec![format!("{file} should have the columns {}", headings.join(","))];
    }
    let found = lines.len() - 1;
    let wanted = table.rows.len();
    if found != wanted {
        return vec![format!("{file} has {found} rows, and {RESULT_FILE} has {wanted}")];
    }
    let mut differences = Vec::new();
    for (row, line) in table.rows.iter().zip(&lines[1..]) {
        let place = || table.row_name(row);
        if line.len() != row.len() {
            differences.push(format!("the row for {} in {file} has the wrong length", place()));
        }
        for ((heading, value), text) in headings.iter().zip(row).zip(line) {
            if !is_written_as(value, text) {
                differences.push(format!(
                    "{heading} at {} is `{text}` in {file}, and `{value}` in {RESULT_FILE}",
                    place()
                ));
            }
        }
    }
    differences
}

fn is_written_as(value: &Value, text: &str) -> bool {
    let is_close = |(ours, theirs): (f64, f64)| (ours / theirs - 1.0).abs() <= REWRITING_ERROR;
    value.csv_text() == text
        || value.is_like(&text.into())
        || value.number().zip(text.parse().ok()).is_some_and(is_close)
}
