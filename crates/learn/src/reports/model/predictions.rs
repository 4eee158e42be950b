//! What a model says of a new table.

use super::{Model, Scores};
use crate::Result;
use crate::classifier::Decider;
use crate::reports::input::shared_rows;
use crate::reports::text::{bounded, some_of};
use common::Observer;
use common::files::spreadsheet_text;
use common::wording::counted;
use serde::Serialize;
use std::fmt;
use std::io::{self, Write};
use tabular::NewTable;

/// The answer for each row of a new table, and their scores if it has labels.
#[derive(Clone, Debug, Serialize)]
pub struct Predictions {
    rows: usize,
    dropped_rows: usize,
    filled_cells: usize,
    /// The model's classes.
    pub classes: Vec<String>,
    /// The number of rows for which each class was decided.
    decided: Vec<usize>,
    /// How the answers match the table's labels, unless it has none or the model has seen its rows.
    pub scores: Option<Scores>,
    warnings: Vec<String>,
    /// The class that is decided for each row.
    #[serde(skip)]
    pub labels: Vec<usize>,
    /// The probability of each class, for one row after another.
    #[serde(skip)]
    pub probabilities: Vec<f64>,
    /// For each row, the lines of the first table that weighed most, if they were asked for.
    #[serde(skip)]
    pub deciders: Vec<Vec<Decider>>,
    #[serde(skip)]
    table: NewTable,
}

impl Model {
    /// Classifies a table that the model's schema has encoded, and names some `deciders` of each row.
    pub fn predict(
        &self,
        mut table: NewTable,
        deciders: usize,
        observer: &dyn Observer,
    ) -> Result<Predictions> {
        let (classifier, mut warnings) = (&self.classifier, table.rows.notes.clone());
        let rows = shared_rows(&mut table.rows, self.schema.encoding.dimension());
        let is_seen = table.is_labelled() && classifier.has_seen(&rows);
        if is_seen {
            warnings.push(format!(
                "the model was fitted on rows of {}, so its labels are not scored; `repro fit` gave the error to expect",
                table.rows.name
            ).into());
        }
        let warnings = observer.warn_of(&warnings);

        let probabilities = classifier.probabilities(&rows, observer)?;
        let each = probabilities.chunks_exact(classifier.classes());
        let labels: Vec<usize> =
            each.map(|probabilities| classifier.decide(probabilities)).collect();
        let mut decided = vec![0; classifier.classes()];
        labels.iter().for_each(|&label| decided[label] += 1);
        let groups = table.groups.as_ref().map(|groups| &groups.of_row[..]);
        let assessment =
            classifier.assess(&probabilities, &table.labels, groups).filter(|_| !is_seen);
        Ok(Predictions {
            rows: rows.len(),
            dropped_rows: table.rows.dropped,
            filled_cells: table.rows.filled_cells(),
            classes: self.schema.classes.clone(),
            decided,
            scores: assessment.map(|found| Scores::new(&found, &table.classes)),
            warnings,
            labels,
            probabilities,
            deciders: if deciders > 0 {
                classifier.deciders(&rows, deciders, observer)?
            } else {
                Vec::new()
            },
            table,
        })
    }
}

impl Predictions {
    /// Writes each row's line, predicted label, any actual one, probabilities and deciders, as CSV.
    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let names: Vec<String> =
            self.table.classes.iter().map(|name| spreadsheet_text(name)).collect();
        let is_labelled = self.table.is_labelled();
        let mut headings = vec!["line".to_owned(), "predicted".into()];
        headings.extend(is_labelled.then(|| "actual".into()));
        headings.extend(self.classes.iter().map(|name| format!("probability_{name}")));
        for rank in 1..=self.deciders.iter().map(Vec::len).max().unwrap_or(0) {
            headings
                .extend(["line", "label", "weight"].map(|part| format!("decider_{rank}_{part}")));
        }
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(&headings)?;
        for (row, probabilities) in self.probabilities.chunks_exact(self.classes.len()).enumerate()
        {
            let mut cells =
                vec![self.table.rows.lines[row].to_string(), names[self.labels[row]].clone()];
            if is_labelled {
                cells.push(
                    self.table.labels[row].map_or(String::new(), |label| names[label].clone()),
                );
            }
            cells.extend(probabilities.iter().map(f64::to_string));
            for Decider { row, label, weight } in self.deciders.get(row).into_iter().flatten() {
                cells.extend([row.to_string(), names[*label].clone(), weight.to_string()]);
            }
            cells.resize(headings.len(), String::new());
            writer.write_record(cells)?;
        }
        writer.flush()
    }
}

impl fmt::Display for Predictions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.decided.iter().zip(&self.classes).filter(|(count, _)| **count > 0);
        let counts = some_of(counts.map(|(count, name)| format!("{count} as {name:?}")));
        write!(out, "Classified {}: {counts}.", counted(self.rows, "row"))?;
        if self.dropped_rows > 0 {
            write!(out, "\nLeft out {}.", counted(self.dropped_rows, "incomplete row"))?;
        }
        if self.filled_cells > 0 {
            write!(
                out,
                "\nFilled in {} from the first table.",
                counted(self.filled_cells, "missing cell")
            )?;
        }
        let Some(scores) = &self.scores else { return Ok(()) };
        let (rows, error) = (counted(scores.rows, "labelled row"), bounded(scores.error));
        write!(out, "\n\nOn the {rows} it errs on {error}.\n{scores}")
    }
}
