//! The table of claims.

use super::markup::markdown_character;
use crate::outcome::{Claim, Record};

const HEADING: &str = "\
# Claims

What the papers state, beside what the experiments measured. `repro claims` writes this page from
stored results. The sample size is m and the dimension is n throughout.

| Verdict | Meaning |
| --- | --- |
| confirmed | The measurement agrees, by a clear margin. |
| contradicted | The measurement disagrees, by a clear margin. |
| illustrated | The measurement shows the trend towards a limit, which simulation cannot prove. |
| undecided | This experiment cannot tell. |

| Source | Stated | Experiment | Measured | Margin | Verdict |
| --- | --- | --- | --- | --- | --- |";

/// A Markdown page of the papers' claims and their verdicts.
pub fn claims_page(records: Vec<Record>) -> String {
    let mut rows = Vec::new();
    for Record { name, outcome, .. } in records {
        for Claim { source, stated, measured, margin, status } in outcome.claims {
            rows.push([source, stated, name.clone(), measured, margin, status.to_string()]);
        }
    }
    rows.sort();
    rows.dedup();
    let line = |row: [String; 6]| {
        format!(
            "\n| {} |",
            row.map(|cell| String::from_iter(cell.chars().map(markdown_character))).join(" | ")
        )
    };
    HEADING.to_string() + &String::from_iter(rows.into_iter().map(line))
}
