//! `repro evaluate`.

use super::input::{Input, Options};
use super::learn_metric::cross_validate;
use super::output::{Bar, Destination, aligned, bounded, points, rate, span, warn};
use super::table::Table;
use anyhow::{Result, ensure};
use estimator::data::{Bounded, Evaluation, Predictions, RuleScore, default_ks, evaluate, predict};
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::path::PathBuf;
use studies::files::spreadsheet_text;

/// A confusion matrix with more classes than this is left to the JSON.
const MOST_CLASSES_SHOWN: usize = 30;

/// Estimate the error of k-NN rules on a labelled table, and recommend k
///
/// Each row is classified by all the others. Without --k, up to 13 values from 1 to 101 are tried.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro evaluate iris.csv --k 1,3,5\n  \
    repro evaluate train.csv --test new.csv --predictions labels.csv")]
pub struct Evaluate {
    /// A second table to classify, with or without labels
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,

    /// Write the recommended rule's label for each row of --test
    #[arg(long, value_name = "FILE", requires = "test")]
    predictions: Option<PathBuf>,

    /// Replace the file of predictions if it exists
    #[arg(long, requires = "predictions")]
    force: bool,

    #[command(flatten)]
    options: Options,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let mut sources = self.options.sources();
        sources.extend(self.test.as_deref());
        let open = |path: &PathBuf| Destination::new(path, self.force, &sources);
        let destination = self.predictions.as_ref().map(open).transpose()?;
        let mut input = self.options.load()?;
        let test = self.read_test(&mut input.table)?;

        let (data, bar) = (&input.data, Bar::new("evaluate"));
        let (geometry, ks) = (input.geometry_of(data)?, self.options.ks(default_ks(data.rows())));
        let mut evaluation = evaluate(data, &geometry, &ks, &bar)?;
        if input.is_own_metric {
            evaluation.corrected_error =
                cross_validate(data, &ks, self.options.p, &bar)?.corrected_error();
        }
        let classify = |test: &Table| {
            let truths = test.label_column().map(|_| &test.labels[..]);
            predict(data, &geometry, &ks, (&test.points, truths), &bar)
        };
        let predictions = test.as_ref().map(classify).transpose()?;
        drop(bar);

        let tested = test.as_ref().zip(predictions.as_ref());
        if let (Some(destination), Some((test, predictions))) = (destination, tested) {
            let labels = &predictions.labels[evaluation.best];
            destination.write(|file| write_predictions(file, test, labels))?;
        }
        let findings = Findings { input: &input, evaluation, tested };
        input.report(findings.json(), findings.paragraphs());
        Ok(())
    }

    fn read_test(&self, training: &mut Table) -> Result<Option<Table>> {
        let Some(path) = &self.test else { return Ok(None) };
        let mut test = self.options.reading.like(path, training)?;
        let name = &test.sheet.name;
        ensure!(
            test.label_column().is_some() || self.predictions.is_some(),
            "{name} has no labels in a column {:?} to score; give --predictions FILE to classify it",
            training.label_column().unwrap_or_default()
        );
        if let unknown @ [first, ..] = &test.class_names()[training.class_names().len()..] {
            test.warnings.push(format!(
                "{name} has {} label(s) that the first table lacks, such as {first:?}; their rows \
                 count as errors",
                unknown.len()
            ));
        }
        test.warnings.iter().for_each(warn);
        training.warnings.append(&mut test.warnings);
        Ok(Some(test))
    }
}

fn write_predictions(file: &mut dyn Write, test: &Table, decided: &[u16]) -> io::Result<()> {
    let names: Vec<String> = test.class_names().iter().map(|name| spreadsheet_text(name)).collect();
    let mut writer = csv::Writer::from_writer(file);
    let width = if test.label_column().is_some() { 3 } else { 2 };
    writer.write_record(["line", "predicted", "actual"].iter().take(width))?;
    for (row, line) in test.sheet.lines_of(&test.spans).into_iter().enumerate() {
        let actual = test.labels.get(row).map(|&label| &names[label]);
        let cells = [&line.to_string(), &names[usize::from(decided[row])]];
        writer.write_record(cells.into_iter().chain(actual))?;
    }
    writer.flush()
}

struct Findings<'a> {
    input: &'a Input<'a>,
    evaluation: Evaluation,
    tested: Option<(&'a Table, &'a Predictions)>,
}

impl Findings<'_> {
    /// The 95% interval that Chebyshev's inequality makes of Rogers and Wagner's (7).
    fn guarantee(&self, rule: &RuleScore) -> Bounded {
        let square = theory::bounds::deleted_mean_squared_error(rule.k, self.input.data.rows());
        let (value, margin) = (rule.error.value, (square / 0.05).sqrt());
        Bounded { value, low: (value - margin).max(0.0), high: (value + margin).min(1.0) }
    }

    fn test_error(&self, rule: usize) -> Option<Bounded> {
        Some(self.tested?.1.errors.as_ref()?[rule])
    }

    fn json(&self) -> Json {
        let Evaluation { rules, best, corrected_error, confusion } = &self.evaluation;
        let ends = |range: Bounded| json!({ "low": range.low, "high": range.high });
        let rule = |(index, rule): (usize, &RuleScore)| {
            json!({
                "k": rule.k,
                "deleted_error": rule.error.value,
                "interval": ends(rule.error),
                "guarantee": ends(self.guarantee(rule)),
                "above_best": rule.gap.value,
                "above_best_std_error": rule.gap.std_error,
                "test_error": self.test_error(index).map(|error| error.value),
            })
        };
        let test = self.tested.map(|(table, _)| {
            let error = self.test_error(*best).map(bounded);
            json!({ "rows": table.spans.len(), "dropped_rows": table.dropped, "error": error })
        });
        json!({
            "rules": rules.iter().enumerate().map(rule).collect::<Json>(),
            "recommended_k": rules[*best].k,
            "corrected_error": bounded(*corrected_error),
            "metric_learned_from_these_rows": self.input.is_own_metric,
            "confusion": confusion,
            "test": test,
        })
    }

    fn paragraphs(&self) -> Vec<String> {
        let Evaluation { rules, best, corrected_error, .. } = &self.evaluation;
        let mut headings = vec!["k", "error", "95% interval", "guaranteed", "points above best"];
        headings.extend(self.test_error(0).map(|_| "test error"));
        let row = |(index, rule): (usize, &RuleScore)| {
            let gap = if index == *best { "best".into() } else { points(rule.gap) };
            let (error, guarantee) = (rule.error, span(self.guarantee(rule)));
            let cells = [rule.k.to_string(), rate(error.value), span(error), guarantee, gap];
            cells.into_iter().chain(self.test_error(index).map(|error| rate(error.value)))
        };
        let table = aligned(&headings, rules.iter().enumerate().map(row));
        let correction = match (self.input.is_own_metric, rules.len()) {
            (true, _) => {
                ".\nThe metric was learned from these rows, so the table flatters it. This \
                 figure comes from\nlearning it again without each fifth of the rows"
            }
            (false, 1) => "",
            (false, _) => ", corrected for the choice of k",
        };
        let (k, error) = (rules[*best].k, corrected_error);
        let mut paragraphs = vec![
            format!("Deleted (leave-one-out) estimates:\n{table}"),
            format!(
                "Recommended: k = {k}. Expect an error of {} ({}){correction}.",
                rate(error.value),
                span(*error)
            ),
        ];
        if *best > 0 && best + 1 == rules.len() {
            paragraphs[1] += "\nThat is the largest k tried, so a larger --k may do better.";
        }
        paragraphs.extend(self.tested.map(|(table, _)| {
            let rows = table.spans.len();
            self.test_error(*best).map_or(format!("Classified {rows} test rows."), |error| {
                format!(
                    "On the {rows} test rows it errs on {} ({}).",
                    rate(error.value),
                    span(error)
                )
            })
        }));
        paragraphs.push(self.confusion(k));
        paragraphs
    }

    fn confusion(&self, k: usize) -> String {
        let names = self.input.table.class_names();
        if names.len() > MOST_CLASSES_SHOWN {
            return "The confusion matrix is too wide to show; --json has it.".into();
        }
        // Long names would not fit across the top, so they are numbered.
        let is_numbered = names.iter().map(|name| name.chars().count() + 2).sum::<usize>() > 60;
        let heading = |(name, number): (&String, usize)| match is_numbered {
            true => (format!("{name} ({number})"), format!("({number})")),
            false => (name.clone(), name.clone()),
        };
        let (sides, tops): (Vec<_>, Vec<_>) = names.iter().zip(1..).map(heading).unzip();
        let headings: Vec<&str> = [""].into_iter().chain(tops.iter().map(String::as_str)).collect();
        let count = |count: &f64| ((count * 100.0).round() / 100.0).to_string();
        let rows = sides.into_iter().zip(&self.evaluation.confusion);
        let rows = rows.map(|(side, counts)| [side].into_iter().chain(counts.iter().map(count)));
        format!(
            "True class (down) by decided class (across), k = {k}:\n{}",
            aligned(&headings, rows)
        )
    }
}
