//! What the commands share: the table, the distance and the values of k.

use super::output::warn;
use super::table::{Reading, Table, read_text};
use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use estimator::data::{DataError, Dataset, Geometry, MAX_CHOICES};
use nalgebra::DMatrix;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use studies::table::Value;
use studies::wording::exponent;

/// The arguments of every command that reads a table.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// A table of numbers with a column of classes, or - for standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,

    /// Numbers of neighbours, such as 1,3,5 or 1-25
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    k: Option<Counts>,

    /// The exponent of the norm, from 1 to inf
    #[arg(long, default_value = "2", value_parser = parse_exponent)]
    pub p: f64,

    /// How the columns are scaled
    #[arg(long, value_enum, default_value_t = Scale::Standard)]
    scale: Scale,

    /// Measure distance with the JSON that learn-metric printed, in place of --scale
    #[arg(long, value_name = "FILE")]
    metric: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Scale {
    /// Divide each column by its standard deviation
    Standard,
    /// Take the columns as they are
    None,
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

fn parse_exponent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|p| *p >= 1.0).ok_or("give a number from 1 to inf")
}

/// The part of `learn-metric`'s JSON that `--metric` reads.
#[derive(serde::Deserialize)]
struct MetricFile {
    columns: Vec<String>,
    matrix: Vec<Vec<f64>>,
    fingerprint: Option<String>,
}

impl MetricFile {
    fn load(path: &Path) -> Result<Self> {
        let file: Self = serde_json::from_str(&read_text(path)?)
            .context("it is not what `repro learn-metric DATA --json` prints")?;
        let width = file.columns.len();
        ensure!(
            width > 0
                && !file.matrix.is_empty()
                && file.matrix.iter().all(|row| row.len() == width),
            "\"matrix\" needs rows with one number for each of the {width} \"columns\""
        );
        Ok(file)
    }

    fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_row_slice(self.matrix.len(), self.columns.len(), &self.matrix.concat())
    }
}

/// Marks a matrix as learned from exactly these rows, in whatever order.
pub fn fingerprint(data: &Dataset, matrix: &DMatrix<f64>) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let numbers = data.points().iter().chain(matrix).map(|number| number.to_bits());
    let words = numbers.chain(data.labels().iter().map(|&label| label as u64));
    words.for_each(|word| hasher.update(&word.to_le_bytes()));
    format!("{:016x}", hasher.digest())
}

/// A table, read and ready.
pub struct Input<'a> {
    options: &'a Options,
    matrix: Option<DMatrix<f64>>,
    pub table: Table,
    pub data: Dataset,
    /// Whether `--metric` was learned from these very rows, so that it flatters them.
    pub is_own_metric: bool,
}

impl Options {
    /// The files that are read, and so must not be written.
    pub fn sources(&self) -> Vec<&Path> {
        self.metric.iter().chain([&self.path]).map(PathBuf::as_path).collect()
    }

    /// The values of `--k`, or else `default`.
    pub fn ks(&self, default: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.k.clone().map_or_else(|| default.into_iter().collect(), |counts| counts.0)
    }

    /// Reads the table and the metric, and warns of anything odd in them.
    pub fn load(&self) -> Result<Input<'_>> {
        let load = |path: &PathBuf| {
            MetricFile::load(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let file = self.metric.as_ref().map(load).transpose()?;
        let wanted = file.as_ref().map(|file| &file.columns[..]);
        let mut table = self.reading.labelled(&self.path, wanted)?;
        table.warnings.iter().for_each(warn);
        let data = table.take_dataset()?;
        let is_own_metric = file.as_ref().is_some_and(|file| {
            file.fingerprint
                .as_ref()
                .is_some_and(|mark| *mark == fingerprint(&data, &file.matrix()))
        });
        let matrix = file.map(|file| file.matrix());
        Ok(Input { options: self, matrix, table, data, is_own_metric })
    }
}

impl Input<'_> {
    /// The distance that the options ask for, with its scales taken from `data`.
    pub fn geometry_of(&self, data: &Dataset) -> Result<Geometry, DataError> {
        match (&self.matrix, self.options.scale) {
            (Some(matrix), _) => Geometry::linear(data, matrix, self.options.p),
            (None, Scale::Standard) => Geometry::standardised(data, self.options.p),
            (None, Scale::None) => Geometry::unscaled(data, self.options.p),
        }
    }

    /// That distance, in words.
    pub fn distance(&self) -> String {
        let columns = match (&self.options.metric, self.options.scale) {
            (Some(path), _) => format!("the matrix in {}", path.display()),
            (None, Scale::Standard) => "standardised columns (--scale standard)".into(),
            (None, Scale::None) => "unscaled columns (--scale none)".into(),
        };
        format!("p = {} on {columns}", exponent(self.options.p))
    }

    /// Prints what was read and then the findings: as JSON `fields`, or else as paragraphs.
    pub fn report(&self, fields: Json, paragraphs: impl IntoIterator<Item = String>) {
        let (table, rows) = (&self.table, self.data.rows());
        let label = table.label_column().unwrap_or_default();
        if !self.options.json {
            let dropped = match table.dropped {
                0 => String::new(),
                count => format!(" ({count} more dropped)"),
            };
            say(format_args!(
                "{rows} rows{dropped}, {} column(s), and {} classes in {label:?}.\nDistance: {}.",
                self.data.dimension(),
                self.data.classes(),
                self.distance()
            ));
            return paragraphs.into_iter().for_each(|text| say(format_args!("\n{text}")));
        }
        let scale = if self.options.scale == Scale::None { "none" } else { "standard" };
        let mut all = json!({
            "rows": rows,
            "dropped_rows": table.dropped,
            "columns": table.columns(),
            "label": label,
            "classes": table.class_names(),
            "scale": if self.matrix.is_some() { "metric" } else { scale },
            "p": Value::from(self.options.p),
            "warnings": table.warnings,
        });
        fields.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        say(format_args!("{all:#}"));
    }
}
