//! The table of claims.

use crate::terminal::say;
use anyhow::Result;
use std::path::PathBuf;
use studies::outcome::{Claim, Record};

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

/// Print a Markdown table of the papers' claims and their verdicts, from stored results
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro claims results/* > docs/claims.md")]
pub struct Claims {
    /// Folders that each hold a result.json
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Claims {
    pub fn run(self) -> Result<()> {
        let mut rows = Vec::new();
        for folder in &self.folders {
            let Record { name, outcome, .. } = Record::load(folder)?;
            for Claim { source, stated, measured, margin, status } in outcome.claims {
                rows.push([source, stated, name.clone(), measured, margin, status.to_string()]);
            }
        }
        rows.sort();
        rows.dedup();
        say(HEADING);
        for row in rows {
            say(format_args!("| {} |", row.map(|cell| as_text(&cell)).join(" | ")));
        }
        Ok(())
    }
}

/// Keeps text from being read as Markdown or HTML, or from leaving its cell.
fn as_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '|' | '*' | '_' | '`' | '<' | '[' | '&' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
