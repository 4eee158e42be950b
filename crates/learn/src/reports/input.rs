//! What every report starts from: a table that is screened and encoded, and a distance.

use super::MetricFile;
use super::text::some_of;
use crate::options::{Counts, parse_counts, parse_exponent, vote_parser};
use crate::{Dataset, Distance, Map, Result, Rules, group_copies};
use common::wording::{counted, exponent};
use common::{Observer, Value};
use knn::rules::NamedRule;
use serde::Serialize;
use std::fmt;
use tabular::{Filled, Frame, LeftOut, Numbers, Roles, Table};

/// How to use a table.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Numbers of neighbours, such as 1,3,5 or 1-25
    #[arg(long, value_name = "LIST", value_parser = parse_counts)]
    pub k: Option<Counts>,

    /// How the neighbours vote [default: equal]
    #[arg(long, value_name = "RULE", value_parser = vote_parser())]
    pub votes: Option<NamedRule>,

    /// The exponent of the norm, from 1 to inf [default: 2]
    #[arg(long, value_parser = parse_exponent)]
    pub p: Option<f64>,

    /// How the columns are made alike [default: standard]
    #[arg(long)]
    pub scale: Option<Scale>,

    /// Measure distance with the JSON that learn-metric printed, in place of any scale
    #[arg(long, value_name = "FILE", value_parser = |path: &str| MetricFile::load(path.as_ref()))]
    pub metric: Option<MetricFile>,

    /// What the columns are for.
    #[command(flatten)]
    pub roles: Roles,
}

impl Options {
    /// The file that the metric was read from.
    pub fn metric_path(&self) -> Option<&std::path::Path> {
        self.metric.as_ref().map(|file| file.name.as_ref())
    }
}

/// How the columns are scaled.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Scale {
    /// Each is divided by its standard deviation.
    Standard,
    /// They are taken as they are.
    None,
    /// Each row is divided by its length, so that rows are compared by their angle.
    Cosine,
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
        let roles = &options.roles;
        let p = options.p.unwrap_or(2.0);
        let votes = options.votes.unwrap_or_default();
        let (map, scale, columns) =
            match (&options.metric, options.scale.unwrap_or(Scale::Standard)) {
                (Some(file), _) => (file.map(), "metric", format!("the matrix in {}", file.name)),
                (_, Scale::Standard) => {
                    (Map::Standard, "standard", "standardised columns (--scale standard)".into())
                }
                (_, Scale::None) => {
                    (Map::Unscaled, "none", "unscaled columns (--scale none)".into())
                }
                (_, Scale::Cosine) => {
                    (Map::Cosine, "cosine", "rows of length 1 (--scale cosine)".into())
                }
            };
        let mut table =
            Table::new(frame, roles, options.metric.as_ref().map(MetricFile::encoding))?;
        let warnings = observer.warn_of(&table.rows.notes);
        let (schema, groups) = (&table.schema, table.groups.as_ref());
        let points = shared_rows(&mut table.rows, schema.encoding.dimension());
        let data =
            Dataset::of_rows(&points, &table.labels, groups.map(|groups| &groups.of_row[..]))?;
        let (mut data, distance) =
            (data.with_widths(&schema.encoding.widths())?, Distance { map, p });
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
        let summary = Summary {
            rows: data.rows(),
            dropped_rows: table.rows.dropped,
            columns: schema.encoding.features(),
            label: schema.label.clone(),
            classes: schema.classes.clone(),
            left_out_columns: table.left_out.clone(),
            filled_cells: table.rows.filled_cells(),
            filled_columns: table.rows.filled.clone(),
            group: schema.group.clone(),
            groups: groups.map(|groups| groups.names.len()),
            copied_rows,
            rule: Some(GivenRule {
                scale,
                p: p.into(),
                votes: votes.name,
                metric_learned_from_these_rows: is_seen,
                distance: format!("p = {} on {columns}", exponent(p)),
            }),
            assumes,
            warnings,
            given_columns: schema.encoding.columns().len(),
        };
        Ok(Self { table, data, distance, summary, votes, ks: options.k.clone() })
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
pub(super) fn shared_rows(rows: &mut tabular::EncodedRows, width: usize) -> knn::Rows {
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
