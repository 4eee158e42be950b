//! The JSON files that are kept: written so that diffs are readable, and read by format version.

use common::{Error, OrCannot, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use std::path::Path;

/// Reads a JSON file that carries a format version, and refuses one past the `newest`.
///
/// `parse` takes the version and the file's bytes.
pub fn read_versioned<T>(
    path: &Path,
    newest: u32,
    parse: fn(u32, &[u8]) -> serde_json::Result<T>,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let shown = path.display();
    let bytes = std::fs::read(path).or_cannot("read", path)?;
    let damaged = |cause| {
        Error::unusable(format!("{shown} is damaged, or was not written by repro: {cause}"))
    };
    let Versioned { format_version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    ensure!(
        format_version <= newest,
        "{shown} has format version {format_version}, and this repro reads up to {newest}; install a newer repro"
    );
    parse(format_version, &bytes).map_err(damaged)
}

/// Indented JSON in which a row of plain values takes one line, so that diffs are readable.
pub fn json_text(value: &impl Serialize) -> Vec<u8> {
    /// Whether it holds only plain values, in lists that nest no deeper than this.
    fn is_flat(json: &Json, depth: usize) -> bool {
        match json {
            Json::Array(items) => depth > 0 && items.iter().all(|item| is_flat(item, depth - 1)),
            Json::Object(entries) => entries.is_empty(),
            _ => true,
        }
    }
    fn write(json: &Json, indent: usize, text: &mut String) {
        let (brackets, parts): (_, Vec<(String, &Json)>) = match json {
            Json::Object(entries) if !entries.is_empty() => (
                ['{', '}'],
                entries
                    .iter()
                    .map(|(key, value)| (format!("{}: ", Json::from(&**key)), value))
                    .collect(),
            ),
            // A short list, such as a point with its interval, may hold lists too.
            Json::Array(items) if !is_flat(json, 1 + usize::from(items.len() <= 3)) => {
                (['[', ']'], items.iter().map(|item| (String::new(), item)).collect())
            }
            _ => return text.push_str(&json.to_string()),
        };
        text.push(brackets[0]);
        for (index, (key, value)) in parts.into_iter().enumerate() {
            text.extend([if index == 0 { "\n" } else { ",\n" }, &" ".repeat(indent + 1), &key]);
            write(value, indent + 1, text);
        }
        text.extend(["\n", &" ".repeat(indent)]);
        text.push(brackets[1]);
    }
    let mut text = String::new();
    write(&serde_json::json!(value), 0, &mut text);
    (text + "\n").into_bytes()
}
