//! The learned metric, and what it gains.

use super::text::{aligned, points, printable, rate, span};
use super::{Input, Report};
use crate::leaks::Provenance;
use crate::{Bounded, Criterion, Distance, HeldOut, MetricFile, RuleScore, Z_95, evaluate};
use common::wording::percent;
use common::{Estimate, Observer, Result};
use dataset::{Direction, learn_metric};
use serde::Serialize;
use std::fmt;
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
    rules: Vec<MetricGain>,
    encoding: Encoding,
    #[serde(flatten)]
    provenance: Provenance,
}

#[derive(Clone, Debug, Serialize)]
struct MetricGain {
    k: usize,
    plain_error: Bounded,
    learned_error: Bounded,
    gain: f64,
    gain_std_error: f64,
}

impl Input {
    /// Learns a metric, without measuring what it gains.
    pub fn metric_file(&self, observer: &dyn Observer) -> Result<MetricFile> {
        let matrix = learn_metric(&self.data, observer)?.matrix;
        Ok(MetricFile::new(&matrix, &self.data, &self.table.schema.encoding))
    }

    /// Learns a metric, and cross-validates it against this input's distance.
    pub fn learn_metric(&self, observer: &dyn Observer) -> Result<Report<MetricReport>> {
        let data = &self.data;
        let rules =
            self.rules(&[if data.fewest_others() < 9 { 1 } else { 5 }], Criterion::Error)?;
        let metric = learn_metric(data, observer)?;
        let held_out = HeldOut::new(data, &Distance::learned(2.0), observer)?;
        let learned = evaluate(&held_out, &rules, observer)?;
        let rows = held_out.rows();
        let same_rows = HeldOut::new(data, &self.distance, observer)?
            .only(&|row| rows.binary_search(row).is_ok());
        let plain = evaluate(&same_rows, &rules, observer)?;

        let gain = |(index, RuleScore { k, score, .. }): (usize, &RuleScore)| {
            let gain = learned.gain_over(&plain, index);
            MetricGain {
                k: *k,
                plain_error: plain.rules[index].score.error,
                learned_error: score.error,
                gain: gain.value,
                gain_std_error: gain.std_error,
            }
        };
        Ok(self.report(MetricReport {
            matrix: MetricFile::rows_of(&metric.matrix),
            h: MetricFile::rows_of(&metric.h),
            importance: metric.importance,
            directions: metric.directions,
            rows_held_out: rows.len(),
            rules: learned.rules.iter().enumerate().map(gain).collect(),
            encoding: self.table.schema.encoding.clone(),
            provenance: Provenance::of(data, metric.matrix.as_slice()),
        }))
    }
}

impl fmt::Display for MetricReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.encoding.features();
        let headings = ["k", "plain", "learned", "95% interval", "points gained", ""];
        let gains = aligned(&headings, self.rules.iter().map(MetricGain::cells));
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
            writeln!(
                out,
                "  {:>6}:{}",
                percent(direction.share),
                terms(&direction.loadings, &names)
            )?;
        }

        let matrices = [
            ("H on the unscaled columns, up to a factor", &self.h),
            ("A, for the distance ‖A(x − y)‖₂ on them", &self.matrix),
        ];
        for (title, matrix) in matrices.iter().filter(|_| names.len() <= MOST_COLUMNS_SHOWN) {
            let rows = matrix.iter().map(|row| row.iter().map(|entry| format!("{entry:.3e}")));
            writeln!(out, "\n{title}:\n{}", aligned(&names, rows))?;
        }
        Ok(())
    }
}

impl MetricGain {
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

/// A direction's largest loadings, with their columns.
fn terms(loadings: &[f64], names: &[String]) -> String {
    let mut terms = by_size(loadings);
    terms.retain(|(_, loading)| loading.abs() >= 0.005);
    let more = if terms.len() > MOST_DIRECTIONS_SHOWN { " …" } else { "" };
    let term =
        |(column, loading): (usize, f64)| format!("  {loading:+.2} {}", printable(&names[column]));
    terms.into_iter().take(MOST_DIRECTIONS_SHOWN).map(term).collect::<String>() + more
}

/// The values with their indices, from the largest in size.
fn by_size(values: &[f64]) -> Vec<(usize, f64)> {
    let mut values: Vec<(usize, f64)> = values.iter().copied().enumerate().collect();
    values.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    values
}
