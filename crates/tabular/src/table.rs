//! A frame as rows to learn from: points, labels and groups.

use crate::encoding::Source;
use crate::error::{Result, quoted};
use crate::labels::{self, Labels};
use crate::screen::{self, Screen};
use crate::{Encoding, Frame, Rows, Schema};
use serde::Serialize;

/// What a frame's columns are for. Each is given by name, or by number from 1.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// The column of classes. By default it is the last.
    pub label: Option<String>,
    /// The column whose value is shared by rows that must be held out together.
    pub group: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use as they are, though they look like identifiers or hold odd values.
    pub keep: Vec<String>,
    /// Columns whose numbers are only the names of categories.
    pub categorical: Vec<String>,
    /// More ways to write "no value". Each is `VALUE`, or `COLUMN=VALUE` for one column.
    pub missing: Vec<String>,
    /// Whether the rows are known to be independent, so that no column is taken for a subject's key.
    pub independent: bool,
    /// Whether to leave out each row with a missing or unreadable cell.
    pub drop_incomplete: bool,
    /// Whether to take every label as it is written, even "NA", or "a" beside "A".
    pub exact_labels: bool,
    /// The columns and categories to use, where a metric has fixed them.
    pub encoding: Option<Encoding>,
}

/// Labelled rows, in the frame's order.
#[derive(Clone, Debug)]
pub struct Table {
    /// How the rows were made, and how to make more like them.
    pub schema: Schema,
    /// The rows.
    pub rows: Rows,
    /// The class of each row, as an index into the schema's.
    pub labels: Vec<usize>,
    /// Which rows belong together.
    pub groups: Option<Groups>,
    /// The columns that were left out unasked.
    pub left_out: Vec<LeftOut>,
}

/// Rows that depend on each other.
#[derive(Clone, Debug)]
pub struct Groups {
    /// The column that names the groups.
    pub column: String,
    /// The name of each group, in order.
    pub names: Vec<String>,
    /// The group of each row.
    pub of_row: Vec<usize>,
}

impl Groups {
    pub(crate) fn of(column: &str, names: &Labels, rows: &Rows) -> Self {
        let (names, of_row) = names.among(&rows.indices);
        Self { column: column.into(), names, of_row }
    }
}

/// A column that would mislead the distance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    /// Its name.
    pub column: String,
    /// What it is, such as "row numbers".
    pub reason: &'static str,
}

impl Table {
    /// Encodes a frame. What would make an estimate untrue is left out, or else refused.
    pub fn new(mut frame: Frame, roles: &Roles) -> Result<Self> {
        if frame.rows == 0 {
            return Err(frame.place().invalid("it has no rows of data"));
        }
        frame.mark_missing(&roles.missing);
        frame
            .find_all(&roles.categorical)?
            .into_iter()
            .for_each(|column| frame.make_categorical(column));
        let find = |name: &Option<String>| name.as_deref().map(|name| frame.find(name)).transpose();
        let (group, ignored) = (find(&roles.group)?, frame.find_all(&roles.ignore)?);
        let mut columns: Vec<usize> = (0..frame.columns.len())
            .filter(|at| !ignored.contains(at) && group != Some(*at))
            .collect();
        let label = find(&roles.label)?.map_or_else(|| labels::find(&frame, &columns), Ok)?;
        columns.retain(|&column| column != label);
        if columns.is_empty() {
            return Err(frame.place().invalid("it needs a column beside its labels; if its cells were not told apart, give --delimiter"));
        } else if group == Some(label) {
            return Err(frame
                .place_of_column(label)
                .invalid("it cannot hold both the classes and the groups"));
        }

        // A dash is a class beside a plus.
        let is_class = |name: &str, all: &[String]| {
            roles.exact_labels || (name == "-" && all.iter().any(|other| other == "+"))
        };
        let labels = Labels::read(&frame, label, is_class);
        let rows = labelled_rows(&mut frame, label, &labels, &columns);
        labels.check(&frame, label, &rows, roles.exact_labels)?;

        let kept = frame.find_all(&roles.keep)?;
        let screen = Screen { frame: &frame, rows: &rows, labels: &labels, label, kept: &kept };
        let mut left_out = Vec::new();
        let mut encoding = match &roles.encoding {
            Some(encoding) => encoding.clone(),
            None => {
                left_out = screen.leave_out(&mut columns);
                Encoding {
                    sources: columns
                        .iter()
                        .map(|&column| Source::of(&frame, column, &rows))
                        .collect(),
                    summaries: Vec::new(),
                }
            }
        };
        if group.is_none() && !roles.independent {
            screen.ask_about_subjects(&columns)?;
        }
        if roles.encoding.is_some() {
            columns = columns_of(&mut frame, &encoding, &columns)?;
        }
        let groups = group.map(|column| {
            (frame.columns[column].name.clone(), screen::group_names(&mut frame, column))
        });

        let mut schema = Schema::of(&frame, label, &columns, &kept, roles);
        let label_place = frame.place_of_column(label);
        let mut rows = encoding.encode(frame, &columns, rows, roles.drop_incomplete)?;
        encoding.summarise(&rows.points);
        screen::ask_about_codes(&rows, &encoding, &encoding.summaries, &schema.kept)?;
        encoding.fill(&mut rows);

        let (classes, labels) = labels.among(&rows.indices);
        labels::check_count(label_place, &classes)?;
        let mut counts = vec![0; classes.len()];
        labels.iter().for_each(|&label| counts[label] += 1);
        if let Some(lone) =
            classes.iter().zip(counts).filter(|(_, count)| *count == 1).map(|(name, _)| name).min()
        {
            rows.notes.push(format!(
                "the class {} has one row, which the others can never classify rightly",
                quoted(lone)
            ));
        }
        (schema.encoding, schema.classes) = (encoding, classes);
        let groups = groups.map(|(column, names)| Groups::of(&column, &names, &rows));
        schema.group = groups.as_ref().map(|groups| groups.column.clone());
        Ok(Self { schema, rows, labels, groups, left_out })
    }
}

/// The rows that have a label, and are no sum of others. Broken ones stay, to be refused later.
fn labelled_rows(
    frame: &mut Frame,
    label: usize,
    labels: &Labels,
    columns: &[usize],
) -> Vec<usize> {
    let (mut rows, unlabelled): (Vec<usize>, Vec<usize>) =
        (0..frame.rows).partition(|&row| labels.of_row[row].is_some());
    let is_broken = |row: &usize| frame.broken.binary_search_by_key(row, |(row, _)| *row).is_ok();
    let (broken, unlabelled): (Vec<usize>, Vec<usize>) =
        unlabelled.into_iter().partition(is_broken);
    if let [first, ..] = unlabelled[..] {
        let (place, text) = (frame.place_of_cell(label, first), frame.text(label, first));
        let cure = if text.is_empty() {
            String::new()
        } else {
            format!("; if {} is a class, give --exact-labels", quoted(&text))
        };
        frame.notes.push(format!(
            "left out {} row(s) whose label is missing, the first at {place}{cure}",
            unlabelled.len()
        ));
    }
    let totals = screen::totals(frame, &rows, labels, columns);
    if let [first, ..] = totals[..] {
        frame.notes.push(format!(
            "left out {} row(s) of totals, the first at {}",
            totals.len(),
            frame.place().line(frame.line(first))
        ));
        rows.retain(|row| totals.binary_search(row).is_err());
    }
    rows.extend(broken);
    rows.sort_unstable();
    rows
}

/// The columns that a metric's encoding asks for, which must be among the `usable` ones.
fn columns_of(frame: &mut Frame, encoding: &Encoding, usable: &[usize]) -> Result<Vec<usize>> {
    let find = |name| frame.loosely_named(name).ok_or_else(|| frame.lacks(name));
    let columns: Vec<usize> = encoding.columns().into_iter().map(find).collect::<Result<_>>()?;
    if let Some(&barred) = columns.iter().find(|column| !usable.contains(column)) {
        return Err(frame
            .place_of_column(barred)
            .invalid("the metric needs it, but it is ignored, or holds the labels or groups"));
    }
    for &unused in usable.iter().filter(|column| !columns.contains(column)) {
        frame.notes.push(format!(
            "the metric does not use the column {}",
            quoted(&frame.columns[unused].name)
        ));
    }
    Ok(columns)
}
