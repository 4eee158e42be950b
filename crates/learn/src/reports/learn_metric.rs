//! The learned metric, what it gains, and the file that keeps it.

use super::text::{aligned, points, printable, rate, span};
use super::{Input, Report};
use crate::{
    Bounded, Criterion, Distance, Error, Map, Provenance, Result, Z_95, evaluate, learn_metric,
};
use common::wording::percent;
use common::{Estimate, Observer, ensure};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;
use tabular::Encoding;

/// The most columns that the text lists. Matrices with more are left to the JSON.
const MOST_COLUMNS_SHOWN: usize = 10;
/// The most directions that the text lists, and the most columns in each.
const MOST_DIRECTIONS_SHOWN: usize = 4;

/// A learned metric, and what it gains on rows that it was not learned from.
#[derive(Clone, Debug, Serialize)]
pub struct MetricReport {
    /// The rows of A.
    pub matrix: Vec<Vec<f64>>,
    h: Vec<Vec<f64>>,
    importance: Vec<f64>,
    directions: Vec<Direction>,
    rows_held_out: usize,
    rules: Vec<RuleRow>,
    encoding: Encoding,
    #[serde(flatten)]
    provenance: Provenance,
}

#[derive(Clone, Debug, Serialize)]
struct Direction {
    share: f64,
    loadings: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct RuleRow {
    k: usize,
    plain_error: Bounded,
    learned_error: Bounded,
    gain: f64,
    gain_std_error: f64,
}

/// The part of a [`MetricReport`]'s JSON that gives a distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricFile {
    #[serde(skip)]
    pub(super) name: String,
    /// The features that the columns of A stand for.
    pub columns: Vec<String>,
    /// The rows of A.
    pub matrix: Vec<Vec<f64>>,
    /// Without it, the columns are plain numbers.
    encoding: Option<Encoding>,
    #[serde(flatten)]
    provenance: Provenance,
}

impl MetricFile {
    /// Reads and checks a file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &tabular::read_text(path)?)
    }

    /// Checks the text of a file. Messages call it by this `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let file: Self = serde_json::from_str(text).map_err(|error| {
            Error::unusable(format!(
                "{name} is not what `repro learn-metric DATA --json` prints: {error}"
            ))
        })?;
        let width = file.columns.len();
        ensure!(
            width > 0
                && !file.matrix.is_empty()
                && file.matrix.iter().all(|row| row.len() == width),
            "{name}: \"matrix\" needs rows with one number for each of the {width} \"columns\""
        );
        Ok(Self { name: name.into(), ..file })
    }

    /// How a table gives the features. The `columns` decide, since users may edit them.
    pub fn encoding(&self) -> Encoding {
        let stored = self.encoding.clone().filter(|encoding| encoding.features() == self.columns);
        stored.unwrap_or_else(|| Encoding::of_numbers(&self.columns))
    }

    pub(super) fn map(&self) -> Map {
        let matrix =
            DMatrix::from_row_slice(self.matrix.len(), self.columns.len(), &self.matrix.concat());
        Map::Linear(matrix, self.provenance.clone())
    }
}

fn rows(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

impl Input {
    /// Learns a metric, without measuring what it gains.
    pub fn metric_file(&self, observer: &dyn Observer) -> Result<MetricFile> {
        let (matrix, encoding) =
            (learn_metric(&self.data, observer)?.matrix, &self.table.schema.encoding);
        Ok(MetricFile {
            name: "the learned metric".into(),
            columns: encoding.features(),
            matrix: rows(&matrix),
            encoding: Some(encoding.clone()),
            provenance: Provenance::of(&self.data, &matrix),
        })
    }

    /// Learns a metric, and cross-validates it against this input's distance.
    pub fn learn_metric(&self, observer: &dyn Observer) -> Result<Report<MetricReport>> {
        let data = &self.data;
        let rules = self.rules([if data.fewest_others() < 9 { 1 } else { 5 }]);
        let metric = learn_metric(data, observer)?;
        let held_out = Distance { map: Map::Learned, p: 2.0 }.held_out(data, observer)?;
        let learned = evaluate(data, &held_out, &rules, &Criterion::Error, observer)?;
        let same_rows = self.distance.held_out(data, observer)?.on_the_rows_of(&held_out);
        let plain = evaluate(data, &same_rows, &rules, &Criterion::Error, observer)?;

        let rule = |index: usize| {
            let (gain, ours, theirs) =
                (learned.gain_over(&plain, index), &learned.rules[index], &plain.rules[index]);
            RuleRow {
                k: ours.k,
                plain_error: theirs.error,
                learned_error: ours.error,
                gain: gain.value,
                gain_std_error: gain.std_error,
            }
        };
        Ok(self.report(MetricReport {
            provenance: Provenance::of(data, &metric.matrix),
            matrix: rows(&metric.matrix),
            h: rows(&metric.h),
            importance: metric.importance,
            directions: metric
                .directions
                .into_iter()
                .map(|found| Direction { share: found.share, loadings: found.loadings })
                .collect(),
            rows_held_out: held_out.rows(),
            rules: (0..learned.rules.len()).map(rule).collect(),
            encoding: self.table.schema.encoding.clone(),
        }))
    }
}

impl fmt::Display for MetricReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.encoding.features();
        let headings = ["k", "plain", "learned", "95% interval", "points gained", ""];
        let gains = aligned(&headings, self.rules.iter().map(RuleRow::cells));
        writeln!(
            out,
            "Error on {} held-out rows, each in a metric learned without its fold:\n{gains}\n",
            self.rows_held_out
        )?;

        let heaviest = by_size(&self.importance).into_iter().take(MOST_COLUMNS_SHOWN);
        let weights = aligned(
            &["column", "weight"],
            heaviest.map(|(column, share)| [names[column].clone(), rate(share)]),
        );
        writeln!(
            out,
            "The columns that matter most:\n{weights}\n\nThe directions that matter most, in standardised columns:"
        )?;
        for direction in self
            .directions
            .iter()
            .take_while(|direction| direction.share >= 1e-3)
            .take(MOST_DIRECTIONS_SHOWN)
        {
            writeln!(out, "  {:>6}:{}", percent(direction.share), direction.terms(&names))?;
        }

        let matrices = [
            ("H on the unscaled columns, up to a factor", &self.h),
            ("A, for the distance ‖A(x − y)‖₂ on them", &self.matrix),
        ];
        for (title, matrix) in matrices.iter().filter(|_| names.len() <= MOST_COLUMNS_SHOWN) {
            let rows = matrix.iter().map(|row| row.iter().map(|entry| format!("{entry:.3e}")));
            writeln!(out, "\n{title}:\n{}", aligned(&names, rows))?;
        }
        write!(out, "\nSave A and H with --json, and give that file to --metric.")
    }
}

impl RuleRow {
    fn cells(&self) -> [String; 6] {
        let (error, gain) =
            (self.learned_error, Estimate { value: self.gain, std_error: self.gain_std_error });
        let verdict = match gain.sigmas_above(0.0) {
            sigmas if sigmas > Z_95 => "better",
            sigmas if sigmas < -Z_95 => "worse",
            _ => "no clear change",
        };
        [
            self.k.to_string(),
            rate(self.plain_error.value),
            rate(error.value),
            span(error.low, error.high),
            points(gain),
            verdict.into(),
        ]
    }
}

impl Direction {
    /// Its largest loadings, with their columns.
    fn terms(&self, names: &[String]) -> String {
        let mut terms = by_size(&self.loadings);
        terms.retain(|(_, loading)| loading.abs() >= 0.005);
        let more = if terms.len() > MOST_DIRECTIONS_SHOWN { " …" } else { "" };
        let term = |(column, loading): (usize, f64)| {
            format!("  {loading:+.2} {}", printable(&names[column]))
        };
        terms.into_iter().take(MOST_DIRECTIONS_SHOWN).map(term).collect::<String>() + more
    }
}

/// The values with their indices, from the largest in size.
fn by_size(values: &[f64]) -> Vec<(usize, f64)> {
    let mut values: Vec<(usize, f64)> = values.iter().copied().enumerate().collect();
    values.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    values
}
