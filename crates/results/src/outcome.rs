//! What a study found. It is the content of `result.json`, and all that figures and reports need.

use crate::table::Table;
use common::Value;
use experiment::Experiment;
use figure::Figure;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// The version of `result.json`.
pub const FORMAT_VERSION: u32 = 1;

/// A margin of this many standard errors decides.
pub const DECISIVE: f64 = 5.0;

/// A finished experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this layout.
    pub format_version: u32,
    /// The release and sampling algorithm that wrote it. Up to 0.2.0 none is stored.
    #[serde(default)]
    pub release: Option<String>,
    /// A hash of all the rest, by which a check notices edits.
    #[serde(default)]
    pub digest: Option<String>,
    /// The experiment file's name, without `.toml`.
    pub name: String,
    /// The experiment's title.
    pub title: String,
    /// The seed that was used.
    pub seed: u64,
    /// The experiment with every default filled in.
    pub experiment: serde_json::Value,
    /// The experiment file's text.
    pub source: String,
    /// The findings.
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Record {
    /// The record of an experiment's outcome.
    pub fn new(experiment: &Experiment, outcome: Outcome) -> Self {
        let record = Self {
            format_version: FORMAT_VERSION,
            release: Some(release()),
            digest: None,
            name: experiment.name.clone(),
            title: experiment.title.clone(),
            seed: experiment.seed,
            experiment: experiment.resolved(),
            source: experiment.text.clone(),
            outcome,
        };
        Self { digest: Some(digest(serde_json::json!(record))), ..record }
    }

    pub(crate) fn is_from_this_release(&self) -> bool {
        self.release == Some(release())
    }
}

/// The findings, as the terminal shows them.
impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.title.replace('\n', "\\u000a"))?;
        let Outcome { overview, summary, diagnosis, .. } = &self.outcome;
        overview.iter().try_for_each(|overview| write!(out, "\n{overview}"))?;
        summary.iter().chain(diagnosis).try_for_each(|line| write!(out, "\n  {line}"))
    }
}

fn release() -> String {
    format!("{}, algorithm {}", env!("CARGO_PKG_VERSION"), estimator::ALGORITHM_VERSION)
}

/// The hash of a record's JSON, whatever its layout and apart from its own digest.
pub(crate) fn digest(mut json: serde_json::Value) -> String {
    json["digest"] = serde_json::Value::Null;
    json.sort_all_objects();
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(json.to_string().as_bytes()))
}

/// The findings of a study.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The answer to the file's own question, as a small table. Up to 0.2.0 none is stored.
    #[serde(default)]
    pub overview: Option<Overview>,
    /// The finding, in a few plain lines.
    pub summary: Vec<String>,
    /// Whether p = 2 with AᵀA ∝ H is best, for each k.
    pub verdicts: Vec<Verdict>,
    /// Statements of the papers, and how they fared.
    pub claims: Vec<Claim>,
    /// What the theory does and does not say about this problem.
    pub diagnosis: Vec<String>,
    /// What fell short, such as a cell that reached its cap on trials.
    pub warnings: Vec<String>,
    /// The numbers.
    pub tables: Vec<Table>,
    /// The pictures, as data.
    pub figures: Vec<Figure>,
}

/// A table that is small enough to read at a glance. Its first column names the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// What it shows.
    pub title: String,
    /// The headings, then the rows.
    pub lines: Vec<Vec<String>>,
}

impl Overview {
    /// With the summary, this many rows still fit a terminal.
    pub const MOST_ROWS: usize = 16;

    /// Keeps an even spread of the rows, and then says that `file` has them all.
    pub fn new(
        title: &str,
        headings: &[impl ToString],
        rows: Vec<Vec<String>>,
        file: &str,
    ) -> Self {
        let (all, count) = (rows.len(), rows.len().min(Self::MOST_ROWS));
        let kept = (0..count).map(|step| rows[step * (all - 1) / (count - 1).max(1)].clone());
        let lines = [headings.iter().map(ToString::to_string).collect()].into_iter().chain(kept);
        let note = if count < all {
            format!(" ({count} of {all} rows; see {file})")
        } else {
            String::new()
        };
        Self { title: format!("{title}{note}"), lines: lines.collect() }
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.lines.iter().filter_map(|line| line.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        writeln!(out, "  {}:", self.title)?;
        for line in &self.lines {
            for (column, cell) in line.iter().enumerate() {
                match (column, width(column)) {
                    (0, width) => write!(out, "    {cell:width$}")?,
                    (_, width) => write!(out, "   {cell:>width$}")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// The verdict on "p = 2 with AᵀA ∝ H is best", at the largest m.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The value of each swept parameter.
    pub parameters: BTreeMap<String, Value>,
    /// The number of neighbours, or its formula.
    pub k: Value,
    /// The verdict.
    pub verdict: Status,
    /// The candidate's lead over its closest rival, in paired standard errors.
    pub margin: Option<f64>,
    /// That rival.
    pub closest_rival: Option<String>,
}

impl Verdict {
    /// Such as "dimension = 2, k = 1".
    pub fn setting(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, value)| format!("{name} = {value}"));
        common::wording::listed(parameters.chain([format!("k = {}", self.k)]))
    }
}

/// One statement of a paper, beside its measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The paper and equation, such as "Devroye and Wagner (7)".
    pub source: String,
    /// What is stated.
    pub stated: String,
    /// What was measured.
    pub measured: String,
    /// By how much, such as "41 standard errors".
    pub margin: String,
    /// The verdict.
    pub status: Status,
}

/// How a statement fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The measurement agrees, by a clear margin.
    Confirmed,
    /// The measurement disagrees, by a clear margin.
    Contradicted,
    /// The measurement cannot tell.
    Undecided,
    /// The measurement shows the trend towards a limit, which simulation cannot prove.
    Illustrated,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
