//! Tables for reading: each estimate beside its error, and no more digits than help.

use crate::outcome::Overview;
use crate::table::{Role, Table};
use common::Value;
use common::wording::{rounded, size};
use maud::{Markup, html};

/// Rows past this many are left to the CSV or JSON file.
pub const MAX_ROWS: usize = 200;

/// Says where the rows past [`MAX_ROWS`] are.
pub fn remainder(rows: usize, file: &str) -> Markup {
    html! { @if rows > MAX_ROWS {
        p.note { "These are the first " (MAX_ROWS) " of " (rows) ". All are in " code { (file) } "." }
    } }
}

pub fn overview(Overview { lines, .. }: &Overview) -> Markup {
    html! { .scroll tabindex="0" { table { @for (at, line) in lines.iter().enumerate() {
        tr { @for (column, cell) in line.iter().enumerate() {
            @if at == 0 { th { (cell) } } @else { td.text[column == 0] { (cell) } }
        } } "\n"
    } } } }
}

pub fn table(table: &Table) -> Markup {
    let estimates = table.columns.iter().filter(|column| column.role.is_estimate());
    let is_error = |name| estimates.clone().any(|column| column.error.as_ref() == Some(name));
    let rows = &table.rows[..table.rows.len().min(MAX_ROWS)];
    let is_shown = |&position: &usize| {
        !is_error(&table.columns[position].name)
            && rows.iter().any(|row| row[position] != Value::Missing)
    };
    let is_text = |position: usize| {
        rows.iter().any(|row| row[position] != Value::Missing && row[position].number().is_none())
    };
    let shown = (0..table.columns.len()).filter(is_shown);
    let shown =
        Vec::from_iter(shown.map(|position| (position, is_text(position).then_some("text"))));
    html! {
        h3 { code { (table.file_name()) } }
        p { (table.caption) }
        .scroll tabindex="0" { table {
            thead { tr { @for &(position, class) in &shown {
                th class=[class] { (table.columns[position].name) }
            } } }
            tbody { @for row in rows {
                tr { @for &(position, class) in &shown { td class=[class] { (cell(table, row, position)) } } }
                "\n"
            } }
        } }
        (remainder(table.rows.len(), &table.file_name()))
    }
}

fn cell(table: &Table, row: &[Value], position: usize) -> String {
    let estimate = table.estimate_at(row, position).filter(|estimate| estimate.std_error > 0.0);
    match (estimate, &row[position], &table.columns[position].role) {
        (Some(estimate), ..) => estimate.to_string(),
        (_, Value::Integer(count), Role::Key(_)) => size(*count),
        (_, Value::Number(number), role) if !role.is_key() => {
            Value::from(rounded(*number, 6)).to_string()
        }
        (_, value, _) => value.to_string(),
    }
}
