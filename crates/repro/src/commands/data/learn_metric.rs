//! `repro learn-metric`.

use super::input::{Input, Options, fingerprint};
use super::output::{Bar, aligned, bounded, points, printable, rate, span};
use anyhow::Result;
use estimator::data::{
    DataError, Dataset, Direction, Geometry, HeldOut, LearnedMetric, Z_95, learn_metric,
};
use nalgebra::DMatrix;
use serde_json::{Value as Json, json};
use studies::wording::percent;

/// The most columns that the text lists. Matrices with more are left to the JSON.
const MOST_COLUMNS_SHOWN: usize = 10;
/// The most directions that the text lists, and the most columns in each.
const MOST_DIRECTIONS_SHOWN: usize = 4;

/// Learn the matrix A from a labelled table, and measure what it gains
///
/// The gain is cross-validated, for k = 5 without --k, against the distance that --scale, --p and
/// --metric describe.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro learn-metric wine.csv --json > metric.json\n  \
    repro evaluate wine.csv --metric metric.json")]
pub struct LearnMetric {
    #[command(flatten)]
    options: Options,
}

impl LearnMetric {
    pub fn run(self) -> Result<()> {
        let input = self.options.load()?;
        let (data, bar) = (&input.data, Bar::new("learn-metric"));
        let ks = self.options.ks([if data.rows() < 10 { 1 } else { 5 }]);
        let held_out = || {
            let plain = || HeldOut::new(data, &ks, |rest| input.geometry_of(rest));
            rayon::join(|| cross_validate(data, &ks, 2.0, &bar), plain)
        };
        let (metric, (learned, plain)) = rayon::join(|| learn_metric(data, &bar), held_out);
        drop(bar);
        let (metric, learned, plain) = (metric?, learned?, plain?);
        let findings = Findings { input: &input, metric, plain, learned };
        input.report(findings.json(), findings.paragraphs());
        Ok(())
    }
}

/// The errors of learned metrics, each on rows that it was not learned from.
pub fn cross_validate(
    data: &Dataset,
    ks: &[usize],
    p: f64,
    bar: &Bar,
) -> Result<HeldOut, DataError> {
    HeldOut::new(data, ks, |rest| Geometry::linear(rest, &learn_metric(rest, bar)?.matrix, p))
}

struct Findings<'a> {
    input: &'a Input<'a>,
    metric: LearnedMetric,
    plain: HeldOut,
    learned: HeldOut,
}

impl Findings<'_> {
    fn json(&self) -> Json {
        let rows = |matrix: &DMatrix<f64>| -> Json {
            matrix.row_iter().map(|row| row.iter().copied().collect::<Json>()).collect()
        };
        let direction = |Direction { share, loadings }: &Direction| json!({ "share": share, "loadings": loadings });
        let rule = |(rule, k): (usize, &usize)| {
            let gain = self.learned.gain_over(&self.plain, rule);
            json!({
                "k": k,
                "plain_error": bounded(self.plain.error(rule)),
                "learned_error": bounded(self.learned.error(rule)),
                "gain": gain.value,
                "gain_std_error": gain.std_error,
            })
        };
        json!({
            "matrix": rows(&self.metric.matrix),
            "h": rows(&self.metric.h),
            "importance": self.metric.importance,
            "directions": self.metric.directions.iter().map(direction).collect::<Json>(),
            "rows_held_out": self.learned.rows(),
            "rules": self.learned.ks.iter().enumerate().map(rule).collect::<Json>(),
            "fingerprint": fingerprint(&self.input.data, &self.metric.matrix),
        })
    }

    fn paragraphs(&self) -> Vec<String> {
        let names = self.input.table.columns();
        let mut paragraphs = vec![self.gains(), self.columns(&names), self.directions(&names)];
        if names.len() <= MOST_COLUMNS_SHOWN {
            let show = |title: &str, matrix: &DMatrix<f64>| {
                let entry = |entry: &f64| format!("{entry:.3e}");
                let rows = matrix.row_iter().map(|row| row.iter().map(entry).collect::<Vec<_>>());
                format!("{title}:\n{}", aligned(&names, rows))
            };
            paragraphs.push(show("H on the unscaled columns, up to a factor", &self.metric.h));
            paragraphs.push(show("A, for the distance ‖A(x − y)‖₂ on them", &self.metric.matrix));
        }
        paragraphs.push("Save A and H with --json, and give that file to --metric.".into());
        paragraphs
    }

    fn gains(&self) -> String {
        let row = |(rule, k): (usize, &usize)| {
            let (error, gain) =
                (self.learned.error(rule), self.learned.gain_over(&self.plain, rule));
            let verdict = match gain.sigmas_above(0.0) {
                sigmas if sigmas > Z_95 => "better",
                sigmas if sigmas < -Z_95 => "worse",
                _ => "no clear change",
            };
            let plain = rate(self.plain.error(rule).value);
            [k.to_string(), plain, rate(error.value), span(error), points(gain), verdict.into()]
        };
        let headings = ["k", "plain", "learned", "95% interval", "points gained", ""];
        format!(
            "Error on {} held-out rows, with the metric learned again for each of {} fold(s):\n{}",
            self.learned.rows(),
            self.learned.folds,
            aligned(&headings, self.learned.ks.iter().enumerate().map(row))
        )
    }

    fn columns(&self, names: &[&str]) -> String {
        let heaviest = by_size(&self.metric.importance).into_iter().take(MOST_COLUMNS_SHOWN);
        let rows = heaviest.map(|(column, share)| [names[column].into(), rate(share)]);
        format!("The columns that matter most:\n{}", aligned(&["column", "weight"], rows))
    }

    fn directions(&self, names: &[&str]) -> String {
        let line = |direction: &Direction| {
            let mut terms = by_size(&direction.loadings);
            terms.retain(|(_, loading)| loading.abs() >= 0.005);
            let more = if terms.len() > MOST_DIRECTIONS_SHOWN { " …" } else { "" };
            let term = |(column, loading)| format!("  {loading:+.2} {}", printable(names[column]));
            let terms: String = terms.into_iter().take(MOST_DIRECTIONS_SHOWN).map(term).collect();
            format!("\n  {:>6}:{terms}{more}", percent(direction.share))
        };
        let shown = self.metric.directions.iter().take_while(|direction| direction.share >= 1e-3);
        let lines: String = shown.take(MOST_DIRECTIONS_SHOWN).map(line).collect();
        format!("The directions that matter most, in standardised columns:{lines}")
    }
}

/// The values with their indices, from the largest in size.
fn by_size(values: &[f64]) -> Vec<(usize, f64)> {
    let mut values: Vec<(usize, f64)> = values.iter().copied().enumerate().collect();
    values.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    values
}
