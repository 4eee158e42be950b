//! What every report starts from: a table that is screened and encoded, and a distance.

use super::text::some_of;
use crate::{
    Criterion, Dataset, Distance, Learning, MetricFile, Rules, Scaling, Settings, group_copies,
};
use common::wording::{counted, exponent};
use common::{Message, Observer, OptionName, Result, Spelling, Value};
use knn::rules::NamedRule;
use serde::Serialize;
use std::fmt;
use tabular::{Filled, Frame, LabelledTable, LeftOut, Numbers, Roles};

/// How to use a table.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The distance and the votes.
    #[command(flatten)]
    pub settings: Settings,

    /// What the columns are for.
    #[command(flatten)]
    pub roles: Roles,
}

impl Options {
    /// The file that the metric was read from.
    pub fn metric_path(&self) -> Option<&std::path::Path> {
        Some(self.settings.metric.as_ref()?.saved()?.name.as_ref())
    }
}

/// A table, ready for any report.
#[derive(Clone, Debug)]
pub struct Input {
    /// The table. Its points have moved to `data`.
    pub table: LabelledTable,
    /// Its rows in canonical order, with their groups.
    pub data: Dataset,
    /// The distance between them.
    pub distance: Distance,
    /// What was read, and what was done to it.
    pub summary: Summary,
    pub(super) settings: Settings,
}

/// What was read, and what was done to it.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    rows: usize,
    dropped_rows: usize,
    /// The features: a column of categories gives several.
    columns: Vec<String>,
    label: String,
    classes: Vec<String>,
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
    #[serde(skip)]
    spelling: Spelling,
}

/// The distance and the votes that were asked for.
#[derive(Clone, Debug, Serialize)]
pub(super) struct GivenRule {
    scale: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    metric: Option<&'static str>,
    p: Value,
    votes: &'static str,
    metric_learned_from_these_rows: bool,
    #[serde(skip)]
    distance: String,
}

/// What a command found, under the summary of its table. It prints as text, and serialises as JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Report<Findings, Json = serde_json::Value> {
    /// What was read.
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    json: Json,
    #[serde(skip)]
    text: String,
    /// What a program can go on with.
    #[serde(skip)]
    pub findings: Findings,
}

impl Input {
    /// Screens and encodes a frame. The observer is warned of anything odd in it.
    pub fn new(frame: Frame, options: &Options, observer: &dyn Observer) -> Result<Self> {
        let Options { settings, roles } = options;
        let distance = settings.distance(Distance::default());
        let mut table =
            LabelledTable::new(frame, roles, distance.metric.saved().map(MetricFile::encoding))?;
        let warnings = observer.warn_of(&table.rows.notes);
        let schema = &table.schema;
        let groups = table.groups.as_ref();
        let points = shared_rows(&mut table.rows, schema.encoding.dimension());
        let data =
            Dataset::of_rows(&points, &table.labels, groups.map(|groups| &groups.of_row[..]))?;
        let mut data = data.with_widths(&schema.encoding.widths())?;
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
        let spelling = observer.spelling();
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
            rule: Some(GivenRule::new(
                &distance,
                settings.votes.unwrap_or_default(),
                &data,
                spelling,
            )),
            assumes,
            warnings,
            given_columns: schema.encoding.columns().len(),
            spelling,
        };
        Ok(Self { table, data, distance, summary, settings: settings.clone() })
    }

    /// The rules that were asked for, with these values of k if none were.
    pub(super) fn rules(&self, usual_ks: &[usize], criterion: Criterion) -> Result<Rules> {
        let Settings { k, votes, .. } = &self.settings;
        Rules::new(
            &self.data,
            votes.unwrap_or_default(),
            k.as_deref().unwrap_or(usual_ks),
            criterion,
        )
    }

    /// Puts findings, in their three forms, under this table's summary.
    pub(super) fn report<F, J>(&self, findings: F, json: J, text: String) -> Report<F, J> {
        Report { summary: self.summary.clone(), json, text, findings }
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
            let remedy = OptionName::Keep.with("COLUMN");
            let note = Message::from(format!("Left out: {columns}")).give(remedy, "to keep one");
            writeln!(out, "{}.", note.worded(self.spelling))?;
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

impl GivenRule {
    fn new(distance: &Distance, votes: NamedRule, data: &Dataset, spelling: Spelling) -> Self {
        let mut scale = distance.scaling.name();
        let mut metric = None;
        let scaled = match distance.scaling {
            Scaling::Standard => "standardised columns",
            Scaling::None => "unscaled columns",
            Scaling::Ranks => "the columns' ranks",
            Scaling::Cosine => "rows of length 1",
        };
        let option = spelling(&[OptionName::Scale.with(scale)]).unwrap_or_default();
        let mut columns = format!("{scaled} ({option})");
        match &distance.metric {
            Learning::Plain => {}
            Learning::Saved(file) => {
                scale = "metric";
                columns = format!("the matrix in {}", file.name);
            }
            learned => {
                metric = Some(learned.name());
                columns += &format!(", times the learned {}", learned.name());
            }
        }
        Self {
            scale,
            metric,
            p: distance.p.into(),
            votes: votes.name,
            metric_learned_from_these_rows: distance.has_seen(data),
            distance: format!("p = {} on {columns}", exponent(distance.p)),
        }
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

impl<F, J> fmt::Display for Report<F, J> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.summary, self.text)
    }
}
