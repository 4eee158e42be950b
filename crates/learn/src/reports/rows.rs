//! Answers for single rows, as CSV.

use super::{Input, Recommendation};
use crate::{Result, RowAnswer, Rules, answer_each_row};
use common::Observer;
use common::files::spreadsheet_text;
use std::io::{self, Write};
use tabular::{NewTable, Table};

/// What the other rows say about each row, from the likeliest to be mislabelled.
#[derive(Clone, Debug)]
pub struct RowAnswers<'a> {
    table: &'a Table,
    /// The answers.
    pub answers: Vec<RowAnswer>,
}

impl Input {
    /// The recommended rule's answer for each held-out row.
    pub fn answer_each_row(
        &self,
        chosen: &Recommendation,
        observer: &dyn Observer,
    ) -> Result<RowAnswers<'_>> {
        let rules = Rules { ks: vec![chosen.recommended_k], ..self.rules([]) };
        let answers =
            answer_each_row(&self.data, &chosen.held_out, (&rules, &chosen.criterion), observer)?;
        Ok(RowAnswers { table: &self.table, answers })
    }
}

impl RowAnswers<'_> {
    /// Writes each row's line, labels and probabilities, and the lines of its nearest rows.
    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let Table { schema, rows, labels, .. } = self.table;
        let names: Vec<String> = schema.classes.iter().map(|name| spreadsheet_text(name)).collect();
        let width = self.answers.iter().map(|answer| answer.nearest.len()).max().unwrap_or(0);
        let mut headings =
            ["line", "actual", "predicted", "probability_of_actual"].map(String::from).to_vec();
        headings.extend(schema.classes.iter().map(|name| format!("probability_{name}")));
        headings.extend((1..=width).map(|rank| format!("nearest_{rank}")));
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(&headings)?;
        for RowAnswer { row, decided, probabilities, nearest } in &self.answers {
            let actual = labels[*row];
            let mut cells =
                vec![rows.lines[*row].to_string(), names[actual].clone(), names[*decided].clone()];
            cells.extend(
                [&probabilities[actual]].into_iter().chain(probabilities).map(f64::to_string),
            );
            cells.extend(nearest.iter().map(|&row| rows.lines[row].to_string()));
            cells.resize(headings.len(), String::new());
            writer.write_record(cells)?;
        }
        writer.flush()
    }
}

impl Recommendation {
    /// Writes the line of each row of the `test` table, its predicted label, and any actual one.
    pub fn write_predictions(&self, test: &NewTable, file: &mut dyn Write) -> io::Result<()> {
        let names: Vec<String> = test.classes.iter().map(|name| spreadsheet_text(name)).collect();
        let (mut writer, width) =
            (csv::Writer::from_writer(file), if test.is_labelled() { 3 } else { 2 });
        writer.write_record(&["line", "predicted", "actual"][..width])?;
        for ((line, &decided), actual) in
            test.rows.lines.iter().zip(&self.predictions).zip(&test.labels)
        {
            let cells = [
                &*line.to_string(),
                &names[usize::from(decided)],
                actual.map_or("", |label| &names[label]),
            ];
            writer.write_record(&cells[..width])?;
        }
        writer.flush()
    }
}
