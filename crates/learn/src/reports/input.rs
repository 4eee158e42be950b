//! What every report starts from: a table that is screened and encoded, and a distance.

use super::MetricFile;
use super::text::some_of;
use crate::{Dataset, Distance, Map, Result, Rules, group_copies};
use common::wording::{counted, exponent};
use common::{Observer, Value};
use knn::rules::NamedRule;
use serde::Serialize;
use std::fmt;
use tabular::{Frame, LeftOut, Numbers, Roles, Table};

/// How to use a table.
#[derive(Clone, Debug)]
pub struct Options {
    /// What its columns are for.
    pub roles: Roles,
    /// How they are scaled.
    pub scale: Scale,
    /// The exponent of the norm.
    pub p: f64,
    /// How the neighbours vote.
    pub votes: NamedRule,
    /// The values of k. Each report has its own default.
    pub ks: Option<Vec<usize>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            roles: Roles::default(),
            scale: Scale::Standard,
            p: 2.0,
            votes: NamedRule::default(),
            ks: None,
        }
    }
}

/// How the columns are scaled.
#[derive(Clone, Debug)]
pub enum Scale {
    /// Each is divided by its standard deviation.
    Standard,
    /// They are taken as they are.
    None,
    /// Each row is divided by its length, so that rows are compared by their angle.
    Cosine,
    /// They are multiplied by a saved matrix.
    Metric(MetricFile),
}

/// A table, ready for any report.
#[derive(Clone, Debug)]
pub struct Input {
    /// The table. Its points have moved to `data`.
    pub table: Table,
    /// Its rows in canonical order, with their groups.
    pub data: Dataset,
    /// The distance between them.
    pub distance: Distance,
    /// What was read, and what was done to it.
    pub summary: Summary,
    votes: NamedRule,
    ks: Option<Vec<usize>>,
}

/// What was read, and what was done to it.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    rows: usize,
    dropped_rows: usize,
    /// The features: a column of categories gives several.
    pub(super) columns: Vec<String>,
    label: String,
    pub(super) classes: Vec<String>,
    left_out_columns: Vec<LeftOut>,
    filled_cells: usize,
    filled_columns: Vec<Filled>,
    group: Option<String>,
    groups: Option<usize>,
    copied_rows: Option<usize>,
    /// Absent where the findings choose their own.
    #[serde(flatten)]
    pub(super) rule: Option<GivenRule>,
    assumes: String,
    pub(super) warnings: Vec<String>,
    #[serde(skip)]
    given_columns: usize,
}

/// The distance and the votes that were asked for.
#[derive(Clone, Debug, Serialize)]
pub(super) struct GivenRule {
    scale: &'static str,
    p: Value,
    votes: &'static str,
    metric_learned_from_these_rows: bool,
    #[serde(skip)]
    distance: String,
}

#[derive(Clone, Debug, Serialize)]
struct Filled {
    column: String,
    cells: usize,
}

/// Findings, under the summary of their table.
#[derive(Clone, Debug, Serialize)]
pub struct Report<Findings> {
    /// What was read.
    #[serde(flatten)]
    pub summary: Summary,
    /// What was found.
    #[serde(flatten)]
    pub findings: Findings,
}

impl Input {
    /// Screens and encodes a frame. The observer is warned of anything odd in it.
    pub fn new(frame: Frame, options: &Options, observer: &dyn Observer) -> Result<Self> {
        let mut roles = options.roles.clone();
        let (map, scale, columns) = match &options.scale {
            Scale::Standard => {
                (Map::Standard, "standard", "standardised columns (--scale standard)".into())
            }
            Scale::None => (Map::Unscaled, "none", "unscaled columns (--scale none)".into()),
            Scale::Cosine => (Map::Cosine, "cosine", "rows of length 1 (--scale cosine)".into()),
            Scale::Metric(file) => {
                roles.encoding = Some(file.encoding());
                (file.map(), "metric", format!("the matrix in {}", file.name))
            }
        };
        let mut table = Table::new(frame, &roles)?;
        table.rows.notes.iter().for_each(|note| observer.warning(note));
        let (schema, groups) = (&table.schema, table.groups.as_ref());
        let points = shared_rows(&mut table.rows, schema.encoding.dimension());
        let data =
            Dataset::of_rows(&points, &table.labels, groups.map(|groups| &groups.of_row[..]))?;
        let (mut data, distance) =
            (data.with_widths(&schema.encoding.widths())?, Distance { map, p: options.p });
        // Groups would not change whether the metric has seen the rows, nor their order.
        let is_seen = distance.has_seen(&data);
        let copied_rows =
            if roles.independent { None } else { group_copies(&mut data, &distance, observer)? };

        let assumes = match (groups, copied_rows) {
            (Some(groups), _) => format!(
                "the groups in {:?} are independent, and new rows come from new groups like them",
                groups.column
            ),
            (_, Some(_)) => {
                "the rows are independent but for their copies, and new rows are like them".into()
            }
            _ => "the rows are independent, and new rows are drawn as they were".into(),
        };
        let filled =
            |(column, cells): &(String, usize)| Filled { column: column.clone(), cells: *cells };
        let summary = Summary {
            rows: data.rows(),
            dropped_rows: table.rows.dropped,
            columns: schema.encoding.features(),
            label: schema.label.clone(),
            classes: schema.classes.clone(),
            left_out_columns: table.left_out.clone(),
            filled_cells: table.rows.filled.iter().map(|(_, cells)| cells).sum(),
            filled_columns: table.rows.filled.iter().map(filled).collect(),
            group: schema.group.clone(),
            groups: groups.map(|groups| groups.names.len()),
            copied_rows,
            rule: Some(GivenRule {
                scale,
                p: options.p.into(),
                votes: options.votes.name,
                metric_learned_from_these_rows: is_seen,
                distance: format!("p = {} on {columns}", exponent(options.p)),
            }),
            assumes,
            warnings: table.rows.notes.clone(),
            given_columns: schema.encoding.columns().len(),
        };
        Ok(Self { table, data, distance, summary, votes: options.votes, ks: options.ks.clone() })
    }

    /// The rules that were asked for, with these values of k if none were.
    pub(super) fn rules(&self, default: impl IntoIterator<Item = usize>) -> Rules {
        Rules {
            ks: self.ks.clone().unwrap_or_else(|| default.into_iter().collect()),
            votes: self.votes,
        }
    }

    /// Puts findings under this table's summary.
    pub fn report<Findings>(&self, findings: Findings) -> Report<Findings> {
        Report { summary: self.summary.clone(), findings }
    }
}

/// Moves the points out of a table's rows, at the precision that they have.
pub(super) fn shared_rows(rows: &mut tabular::Rows, width: usize) -> knn::Rows {
    match std::mem::take(&mut rows.points) {
        Numbers::Single(numbers) => knn::Rows::single(width, numbers),
        Numbers::Double(numbers) => knn::Rows::new(width, numbers),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} rows", self.rows)?;
        if self.dropped_rows > 0 {
            write!(out, " ({} more left out)", self.dropped_rows)?;
        }
        self.groups.iter().try_for_each(|groups| write!(out, " in {groups} groups"))?;
        write!(out, ", {}", counted(self.given_columns, "column"))?;
        if self.columns.len() > self.given_columns {
            write!(out, " ({} with each category counted)", self.columns.len())?;
        }
        writeln!(out, ", and {} classes in {:?}.", self.classes.len(), self.label)?;
        if !self.left_out_columns.is_empty() {
            let columns = some_of(
                self.left_out_columns
                    .iter()
                    .map(|LeftOut { column, reason }| format!("{column:?} ({reason})")),
            );
            writeln!(out, "Left out: {columns}. --keep COLUMN keeps one.")?;
        }
        if self.filled_cells > 0 {
            let columns = some_of(
                self.filled_columns
                    .iter()
                    .map(|Filled { column, cells }| format!("{column:?} ({cells})")),
            );
            writeln!(
                out,
                "Filled in {} with the column's mean: {columns}.",
                counted(self.filled_cells, "missing cell")
            )?;
        }
        if let Some(copies) = self.copied_rows {
            writeln!(
                out,
                "{copies} rows are copies of others, too exact for chance, so each row is held out with its copies."
            )?;
        }
        self.rule.iter().try_for_each(|rule| rule.fmt(out))?;
        write!(out, "Every estimate assumes that {}.", self.assumes)
    }
}

impl fmt::Display for GivenRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Distance: {}.", self.distance)?;
        if self.metric_learned_from_these_rows {
            writeln!(
                out,
                "It was learned from these rows, so each error is for a metric learned without the row's fold."
            )?;
        }
        if self.votes != NamedRule::default().name {
            writeln!(out, "Votes: {}.", self.votes)?;
        }
        Ok(())
    }
}

impl<Findings: fmt::Display> fmt::Display for Report<Findings> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.summary, self.findings)
    }
}
