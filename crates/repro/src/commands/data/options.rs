//! The arguments that the table commands share.

use crate::terminal::Terminal;
use anyhow::Result;
use clap::builder::{BoolishValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use common::Observer;
use knn::rules::{self, NamedRule};
use learn::MAX_CHOICES;
use learn::reports::{Aim, Input, Measure, MetricFile, Scale};
use std::path::{Path, PathBuf};
use tabular::{Layout, Roles};

/// The table, the distance and the rules.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// A table with a column of classes (CSV, Excel, Parquet, ARFF, .npz), or - for standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,

    /// Numbers of neighbours, such as 1,3,5 or 1-25
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    k: Option<Counts>,

    /// How the neighbours vote
    #[arg(long, value_name = "RULE", default_value = rules::ALL[0].name, value_parser = rule_names())]
    votes: NamedRule,

    /// The exponent of the norm, from 1 to inf
    #[arg(long, default_value = "2", value_parser = parse_exponent)]
    p: f64,

    /// Divide each column by its standard deviation, leave it, or compare rows by their angle
    #[arg(long, default_value = "standard", value_parser = ["standard", "none", "cosine"])]
    scale: String,

    /// Measure distance with the JSON that learn-metric printed, in place of --scale
    #[arg(long, value_name = "FILE")]
    metric: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub columns: Columns,

    #[command(flatten)]
    pub format: Format,
}

/// What a table's columns are for.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Columns and rows")]
pub struct Columns {
    /// The column of classes, by name or by number from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    /// Hold out together the rows that share a value of this column, such as a patient's
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,

    /// Take the rows as independent, though some are copies or seem to share a subject
    #[arg(long, conflicts_with = "group")]
    independent: bool,

    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,

    /// Columns to use as they are, though they look like identifiers or hold odd values
    #[arg(long, value_name = "COLUMNS")]
    keep: Vec<String>,

    /// Columns whose numbers only name categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,

    /// A value that means "missing", such as -999, or age=99 for one column
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    missing: Vec<String>,

    /// Leave out rows with a cell that is missing or unreadable
    #[arg(long)]
    pub drop_incomplete: bool,

    /// Take every label as a class, even "NA", "a" beside "A", or many numbers
    #[arg(long)]
    exact_labels: bool,
}

/// How a file is written.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Format {
    /// Whether a row names the columns [default: told from the file]
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    header: Option<bool>,

    /// The character between cells, or "tab" [default: told from the file]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_delimiter)]
    delimiter: Option<u8>,

    /// Read 1,234 as a decimal, and 1.234 as over a thousand
    #[arg(long)]
    decimal_comma: bool,

    /// Read 1.234 as a decimal, and 1,234 as over a thousand
    #[arg(long, conflicts_with = "decimal_comma")]
    decimal_point: bool,

    /// Whether 01/02/2024 is in February [default: told from the column]
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    day_first: Option<bool>,

    /// The sheet of a workbook, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

/// What a rule is chosen for.
#[derive(Debug, clap::Args)]
pub struct Choice {
    /// What to choose by; the decision follows [default: error, unless evaluate finds it hiding behind a majority]
    #[arg(long, value_name = "MEASURE", value_parser = ["error", "balanced", "auc"])]
    choose_by: Option<String>,

    /// Choose and decide by costs: ill=5 for a missed row of a class, ill:well=5 for one mistake
    #[arg(long, value_name = "LIST", conflicts_with = "choose_by", allow_hyphen_values = true)]
    costs: Vec<String>,
}

impl Options {
    /// The files that are read, and so must not be written.
    pub fn sources(&self) -> Vec<&Path> {
        self.metric.iter().chain([&self.path]).map(PathBuf::as_path).collect()
    }

    pub fn layout(&self) -> Layout {
        Layout { keep_missing_words: self.columns.exact_labels, ..self.format.layout() }
    }

    /// Reads the table and the metric.
    pub fn load(&self, layout: &Layout, terminal: &Terminal) -> Result<Input> {
        let scale = match (&self.metric, self.scale.as_str()) {
            (Some(path), _) => Scale::Metric(MetricFile::load(path)?),
            (None, "none") => Scale::None,
            (None, "cosine") => Scale::Cosine,
            (None, _) => Scale::Standard,
        };
        let (roles, ks) = (self.columns.roles(), self.k.clone().map(|counts| counts.0));
        let options = learn::reports::Options { roles, scale, p: self.p, votes: self.votes, ks };
        terminal.progress("reading the table", 0.0, 1.0);
        Ok(Input::new(tabular::read(&self.path, layout)?, &options, terminal)?)
    }

    /// Prints a report as JSON or as text, in place of the progress bar.
    pub fn print(
        &self,
        report: &(impl serde::Serialize + std::fmt::Display),
        terminal: Terminal,
    ) -> Result<()> {
        super::output::print(report, self.json, terminal)
    }
}

impl Columns {
    pub fn roles(&self) -> Roles {
        Roles {
            label: self.label.clone(),
            group: self.group.clone(),
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            categorical: self.categorical.clone(),
            missing: self.missing.clone(),
            independent: self.independent,
            drop_incomplete: self.drop_incomplete,
            exact_labels: self.exact_labels,
            encoding: None,
        }
    }
}

impl Format {
    pub fn layout(&self) -> Layout {
        Layout {
            header: self.header,
            delimiter: self.delimiter,
            decimal_comma: (self.decimal_comma || self.decimal_point).then_some(self.decimal_comma),
            day_first: self.day_first,
            sheet: self.sheet.clone(),
            ..Layout::default()
        }
    }
}

impl Choice {
    pub fn aim(&self) -> Aim {
        let measure = self.choose_by.as_deref().map(|name| match name {
            "balanced" => Measure::Balanced,
            "auc" => Measure::Auc,
            _ => Measure::Error,
        });
        Aim { measure, costs: self.costs.clone() }
    }
}

/// Whole numbers from 1 up, ascending and without repeats.
#[derive(Clone, Debug)]
pub struct Counts(pub Vec<usize>);

impl Counts {
    /// Reads a list of numbers and ranges, such as `1-5,10,1e3`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut counts = Vec::new();
        for item in text.split(',') {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let range = parse_count(first)?..=parse_count(last)?;
            if range.is_empty() {
                return Err(format!("the range {item} runs backwards"));
            }
            counts.extend(range.take(MAX_CHOICES + 1));
        }
        counts.sort_unstable();
        counts.dedup();
        if counts.len() > MAX_CHOICES {
            return Err(format!("the list is past the limit of {MAX_CHOICES} values"));
        }
        Ok(Self(counts))
    }
}

/// Reads a whole number from 1 up, such as `1000`, `10_000` or `1e6`.
pub fn parse_count(text: &str) -> Result<usize, String> {
    let number = text.trim().replace('_', "").parse::<f64>().ok();
    let count = number.filter(|number| (1.0..=1e15).contains(number) && number.fract() == 0.0);
    count.map(|count| count as usize).ok_or("give whole numbers from 1 to 1e15".into())
}

pub fn parse_exponent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|p| *p >= 1.0).ok_or("give a number from 1 to inf")
}

fn rule_names() -> impl TypedValueParser<Value = NamedRule> {
    let names = rules::ALL.iter().map(|rule| PossibleValue::new(rule.name).help(rule.summary));
    PossibleValuesParser::new(names).map(|name| rules::named(&name).unwrap_or_default())
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] => Ok(*byte),
        _ => Err("give one ASCII character, or \"tab\""),
    }
}
