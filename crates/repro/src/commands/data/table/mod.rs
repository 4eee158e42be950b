//! Labelled tables, as people save them.

mod cells;
mod row;
mod sheet;

pub use sheet::{Sheet, read_text};

use anyhow::{Result, bail, ensure};
use cells::{Classes, number};
use csv::StringRecord;
use estimator::data::{Dataset, MAX_CLASSES, MAX_ROWS};
use row::{DecimalMarks, Row};
use std::ops::Range;
use std::path::Path;

/// How to read a table.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Reading the table")]
pub struct Reading {
    /// The column of classes, by name or by number from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    /// Columns to leave out, such as identifiers
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,

    /// Leave out rows with a cell that is empty or not a finite number
    #[arg(long)]
    drop_incomplete: bool,

    /// Take every label as it is written, even "NA", or "a" beside "A"
    #[arg(long)]
    exact_labels: bool,

    /// Read 1,234 as a decimal
    #[arg(long)]
    decimal_comma: bool,

    #[command(flatten)]
    layout: sheet::Layout,
}

/// The numbers and labels of a file, in the file's order.
#[derive(Debug)]
pub struct Table {
    /// The file.
    pub sheet: Sheet,
    /// The features, one row after another.
    pub points: Vec<f64>,
    /// The class of each row. It is empty for a table without labels.
    pub labels: Vec<usize>,
    /// Where each row is in the file.
    pub spans: Vec<Range<usize>>,
    /// The number of rows that were left out as incomplete.
    pub dropped: usize,
    /// What the user should know about how the file was read.
    pub warnings: Vec<String>,
    features: Vec<usize>,
    label: Option<usize>,
    classes: Classes,
}

impl Reading {
    /// Reads a table to learn from. Its features are `wanted`, or else all but the label.
    pub fn labelled(&self, path: &Path, wanted: Option<&[String]>) -> Result<Table> {
        let sheet = Sheet::open(path, &self.layout)?;
        let mut ignored = Vec::new();
        for names in &self.ignore {
            // A name may itself hold a comma.
            let each = |_| names.split(',').map(|name| sheet.find(name)).collect();
            ignored.extend(sheet.find(names).map(|column| vec![column]).or_else(each)?);
        }
        let mut used: Vec<usize> = (0..sheet.columns.len()).collect();
        used.retain(|column| !ignored.contains(column));
        let named = self.label.as_deref().map(|name| sheet.find(name)).transpose()?;
        let label = named.or(used.last().copied());
        used.retain(|&column| Some(column) != label);
        ensure!(
            !used.is_empty(),
            "{} needs a column of numbers beside its labels; if the cells are not separated by \
             {:?}, give --delimiter",
            sheet.name,
            char::from(sheet.delimiter)
        );
        let features = match wanted {
            Some(names) => names.iter().map(|name| sheet.find(name)).collect::<Result<_>>()?,
            None => used.clone(),
        };
        if let Some(&barred) = features.iter().find(|column| !used.contains(column)) {
            let name = &sheet.columns[barred].name;
            bail!("the metric needs the column {name:?}, which is the label or is ignored");
        }
        let mut table = self.read(sheet, features, label, Classes::default())?;
        for column in used.into_iter().filter(|column| !table.features.contains(column)) {
            let name = &table.sheet.columns[column].name;
            table.warnings.push(format!("the metric does not use the column {name:?}"));
        }
        table.check_classes(named.is_some())?;
        table.point_out_identifiers();
        Ok(table)
    }

    /// Reads a table with the features of `training`, and with or without its labels.
    pub fn like(&self, path: &Path, training: &Table) -> Result<Table> {
        let sheet = Sheet::open(path, &self.layout)?;
        let (theirs, width) = (&training.sheet.columns, sheet.columns.len());
        let (features, label);
        if sheet.header.is_some() && training.sheet.header.is_some() {
            let find = |column: &usize| sheet.find(&theirs[*column].name);
            features = training.features.iter().map(find).collect::<Result<_>>()?;
            label = training.label.and_then(|column| find(&column).ok());
        } else if width == theirs.len() {
            (features, label) = (training.features.clone(), training.label);
        } else {
            let (name, expected) = (&sheet.name, theirs.len());
            ensure!(width + 1 == expected, "{name} has {width} columns, and not {expected}");
            let shifted = |&column: &usize| column - usize::from(Some(column) > training.label);
            (features, label) = (training.features.iter().map(shifted).collect(), None);
        }
        // A column of labels that is yet to be filled in is no column of labels.
        let label = label.filter(|&column| !sheet.is_blank(column));
        self.read(sheet, features, label, Classes::named(training.classes.names.clone()))
    }

    fn read(
        &self,
        sheet: Sheet,
        features: Vec<usize>,
        label: Option<usize>,
        mut classes: Classes,
    ) -> Result<Table> {
        let (mut points, mut labels, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        let (mut records, mut record) = (sheet.records(), StringRecord::new());
        let (mut marks, mut dropped, mut first_fault) = (DecimalMarks::default(), 0, None);
        while let Some(span) = records.next_into(&mut record)? {
            let name = &sheet.name;
            ensure!(spans.len() < MAX_ROWS, "{name} is past the limit of {MAX_ROWS} rows");
            let row = Row { sheet: &sheet, record: &record, span: &span };
            let parsed = row
                .push_numbers(&features, &mut points, &mut marks)
                .and_then(|()| label.map(|at| row.label(at, self.exact_labels)).transpose());
            match parsed {
                Ok(text) => {
                    labels.extend(text.map(|text| classes.class_of(text)));
                    spans.push(span);
                }
                Err(fault) if self.drop_incomplete => {
                    first_fault.get_or_insert_with(|| row.describe(&fault));
                    points.truncate(spans.len() * features.len());
                    dropped += 1;
                }
                Err(fault) => bail!("{}; {}", row.describe(&fault), row.cure(&fault)),
            }
            ensure!(
                classes.names.len() <= MAX_CLASSES,
                "the labels of {name} are past the limit of {MAX_CLASSES} classes; {NAME_THE_LABEL}"
            );
        }
        marks.check(&sheet, self.decimal_comma)?;
        if let Some(mut pair) = classes.lookalikes().filter(|_| !self.exact_labels) {
            pair.sort_by_key(|class| labels.iter().filter(|label| *label == class).count());
            let [rare, usual] = pair.map(|class| &classes.names[class]);
            let row = labels.iter().position(|&label| label == pair[0]);
            bail!(
                "{}: the label {rare:?} looks like {usual:?}; spell them alike, or give \
                 --exact-labels if they are two classes",
                row.map_or(sheet.name.clone(), |row| sheet.place(&spans[row]))
            );
        }

        let mut warnings = Vec::new();
        if sheet.title_records > 0 {
            let (name, count) = (&sheet.name, sheet.title_records);
            warnings.push(format!("{name}: skipped {count} line(s) above the table as a title"));
        }
        if let Some(first) = first_fault {
            ensure!(!spans.is_empty(), "every row is incomplete, as at {first}; give --ignore");
            warnings.push(format!("dropped {dropped} incomplete row(s), the first at {first}"));
        }
        ensure!(!spans.is_empty(), "{} has no rows of data", sheet.name);
        Ok(Table { sheet, points, labels, spans, dropped, warnings, features, label, classes })
    }
}

const NAME_THE_LABEL: &str = "name the column of classes with --label";

impl Table {
    /// The names of the features.
    pub fn columns(&self) -> Vec<&str> {
        self.features.iter().map(|&column| self.sheet.columns[column].name.as_str()).collect()
    }

    /// The name of the column of labels, if there is one.
    pub fn label_column(&self) -> Option<&str> {
        self.label.map(|column| self.sheet.columns[column].name.as_str())
    }

    /// The name of each class.
    pub fn class_names(&self) -> &[String] {
        &self.classes.names
    }

    /// The rows in canonical order. The table gives up its points.
    pub fn take_dataset(&mut self) -> Result<Dataset> {
        let points = std::mem::take(&mut self.points);
        Ok(Dataset::new(self.features.len(), &points, &self.labels)?)
    }

    /// Refuses a doubtful column of labels that the user has not named, and numbers the classes in
    /// the order of their names.
    fn check_classes(&mut self, is_named: bool) -> Result<()> {
        let (names, rows) = (&self.classes.names, self.spans.len());
        let column =
            format!("{}: the column {:?}", self.sheet.name, self.label_column().unwrap_or(""));
        ensure!(
            names.len() > 1,
            "{column} has only one class, {:?}; add rows of another, or {NAME_THE_LABEL}",
            names[0]
        );
        ensure!(
            is_named || !names.iter().all(|name| name.contains([';', '\t'])),
            "{column} has labels such as {:?}; if those are two cells, give --delimiter, or else \
             {NAME_THE_LABEL}",
            names[0]
        );
        let is_fraction = |name: &&String| number(name).is_some_and(|value| value.fract() != 0.0);
        ensure!(
            is_named
                || (names.iter().filter(is_fraction).count() <= 10
                    && (rows < 20 || 2 * names.len() <= rows)),
            "{column} has {} different values in {rows} rows, which do not look like classes; \
             {NAME_THE_LABEL}",
            names.len()
        );
        let is_title = |name: &&str| {
            ["class", "label", "target"].iter().any(|title| name.eq_ignore_ascii_case(title))
        };
        if let Some(rival) = self.columns().into_iter().find(is_title) {
            ensure!(
                is_named || self.label_column().is_some_and(|name| is_title(&name)),
                "{column} is the last, but {rival:?} may hold the classes; {NAME_THE_LABEL}"
            );
        }

        let mut counts = vec![0; names.len()];
        self.labels.iter().for_each(|&label| counts[label] += 1);
        if let Some(lone) =
            names.iter().zip(counts).filter(|(_, count)| *count == 1).map(|(name, _)| name).min()
        {
            self.warnings.push(format!(
                "the class {lone:?} has one row, which the others can never classify rightly"
            ));
        }

        let mut sorted = names.clone();
        let value = |name: &str| number(name).unwrap_or(f64::INFINITY);
        sorted.sort_by(|a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
        let mut classes = Classes::named(sorted);
        let renumbered: Vec<usize> = names.iter().map(|name| classes.class_of(name)).collect();
        self.labels.iter_mut().for_each(|label| *label = renumbered[*label]);
        self.classes = classes;
        Ok(())
    }

    fn point_out_identifiers(&mut self) {
        let (rows, width) = (self.spans.len(), self.features.len());
        for (index, &column) in self.features.iter().enumerate() {
            let values = || self.points[index..].iter().step_by(width).copied();
            if values().any(|value| value.fract() != 0.0) {
                continue;
            }
            let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
            if 2.0 * (range + 1.0) <= rows as f64 {
                continue;
            }
            let name = &self.sheet.columns[column].name;
            let is_key = |word: &str| ["id", "index", "key", "unnamed"].contains(&word);
            let is_named_so = name.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_key)
                || name.ends_with("Id")
                || name.ends_with("ID");
            let mut distinct: Vec<f64> = values().collect();
            distinct.sort_unstable_by(f64::total_cmp);
            distinct.dedup();
            // Measured whole numbers that lie this close together would repeat.
            let counts_rows = distinct.len() == rows && 20.0 * range < (rows * rows) as f64;
            if counts_rows || (is_named_so && 2 * distinct.len() > rows) {
                self.warnings.push(format!(
                    "the column {name:?} looks like an identifier, but counts towards the \
                     distance; leave it out with --ignore {name:?}"
                ));
            }
        }
    }
}
