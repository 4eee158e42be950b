//! The commands on a user's own table.

mod columns;
mod commands;
mod formats;
mod model;
mod pitfalls;
mod truth;

use crate::support::{Folder, repository};
use serde_json::Value as Json;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("crates/repro/tests/data").join(name)).unwrap()
}

/// A scratch folder that holds `t.csv`.
fn folder_with(table: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", table);
    folder
}

/// Every fifth row of iris.
fn clean() -> String {
    fixture("iris.csv").lines().step_by(5).map(|line| format!("{line}\n")).collect()
}

fn refusal(table: impl AsRef<[u8]>) -> String {
    folder_with(table).refuse("evaluate t.csv")
}

/// A number from 0 to 1 that depends on its `place` alone.
fn noise(place: &[usize]) -> f64 {
    (sim::derive_seed(1, &Vec::from_iter(place.iter().map(|&at| at as u64))) % 10_000) as f64 / 1e4
}

/// A table with this header, and a row for each index.
fn table_of(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |table, at| table + &row(at) + "\n")
}

/// A table with a new first column.
fn with_column(table: &str, heading: &str, cell: impl Fn(usize, &str) -> String) -> String {
    format!("{heading},{}", map_rows(table, |at, row| format!("{},{row}", cell(at, row))))
}

fn json(folder: &Folder, arguments: &str) -> Json {
    serde_json::from_str(&folder.succeed(&format!("{arguments} --json"))).unwrap()
}

/// The number under `key` in each entry of a list.
fn each(list: &Json, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_f64().unwrap()).collect()
}

/// The deleted estimates for a table.
fn errors(table: impl AsRef<[u8]>, flags: &str) -> Vec<f64> {
    each(&json(&folder_with(table), &format!("evaluate t.csv {flags}"))["rules"], "deleted_error")
}

/// A table with the same header, and `change` applied to each row and its index.
fn map_rows(table: &str, change: impl Fn(usize, &str) -> String) -> String {
    let (header, rows) = table.split_once('\n').unwrap();
    let rows: String = rows.lines().enumerate().map(|(at, row)| change(at, row) + "\n").collect();
    format!("{header}\n{rows}")
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
