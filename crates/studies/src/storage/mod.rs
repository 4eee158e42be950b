//! What is kept on disk: results, shards and saved work.

mod folder;
mod format_1;
mod journal;
mod results;
mod seal;
mod shard;
mod simulation;

pub use folder::{Folder, Places};
pub use format_1::Format1;
pub use journal::{Entries, Journal};
pub use results::RESULT_FILE;
pub use shard::{Shard, ShardFile};
pub use simulation::Simulation;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value as Json;
use std::path::Path;

/// Reads a JSON file that carries a format version, and refuses one past the `newest`.
fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let shown = path.display();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {shown}"))?;
    let damaged = || format!("{shown} is damaged, or was not written by repro");
    let Versioned { format_version } = serde_json::from_slice(&bytes).with_context(damaged)?;
    ensure!(
        format_version <= newest,
        "{shown} has format version {format_version}, and this repro reads up to {newest}; install a newer repro"
    );
    serde_json::from_slice(&bytes).with_context(damaged)
}

/// Indented JSON in which a row of plain values takes one line, so that diffs are readable.
fn json_text(value: &impl Serialize) -> Result<Vec<u8>> {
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
    write(&serde_json::to_value(value)?, 0, &mut text);
    Ok((text + "\n").into_bytes())
}
