//! The rows that the nearest-neighbour rule needs.

use super::text::{aligned, rate, some_of};
use super::{Input, Report};
use crate::{Method, Result, condense};
use common::Observer;
use serde::Serialize;
use std::fmt;

/// The kept rows, and how they do.
#[derive(Clone, Debug, Serialize)]
pub struct Condensation {
    method: Method,
    kept: usize,
    kept_by_class: Vec<usize>,
    fewest_possible: Option<usize>,
    classes_kept_whole: Vec<String>,
    rules: Vec<RuleRow>,
    /// The index of each kept row in the frame, in order.
    #[serde(skip)]
    pub rows: Vec<usize>,
    /// Each class, and its number of rows.
    #[serde(skip)]
    classes: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Serialize)]
struct RuleRow {
    k: usize,
    error_on_table: f64,
}

impl Input {
    /// Chooses rows, and tries them on the whole table.
    pub fn condense(
        &self,
        method: Method,
        observer: &dyn Observer,
    ) -> Result<Report<Condensation>> {
        let (table, geometry) = (&self.table, self.distance.geometry(&self.data, observer)?);
        let found = condense(&self.data, &geometry, method, &self.rules([1]), observer)?;
        let mut classes: Vec<(String, usize)> =
            table.schema.classes.iter().map(|name| (name.clone(), 0)).collect();
        common::ensure!(
            found.spared.len() < classes.len(),
            "every row is outvoted by its neighbours, so none would be kept"
        );
        let mut kept_by_class = vec![0; classes.len()];
        table.labels.iter().for_each(|&label| classes[label].1 += 1);
        found.kept.iter().for_each(|&row| kept_by_class[table.labels[row]] += 1);
        Ok(self.report(Condensation {
            method,
            kept: found.kept.len(),
            kept_by_class,
            fewest_possible: found.fewest_possible,
            classes_kept_whole: found
                .spared
                .iter()
                .map(|&class| classes[class].0.clone())
                .collect(),
            rules: found
                .errors
                .iter()
                .map(|&(k, error_on_table)| RuleRow { k, error_on_table })
                .collect(),
            rows: found.kept.iter().map(|&row| table.rows.indices[row]).collect(),
            classes,
        }))
    }
}

impl fmt::Display for Condensation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "Kept {} of {} rows.",
            self.kept,
            self.classes.iter().map(|(_, rows)| rows).sum::<usize>()
        )?;
        match self.fewest_possible {
            Some(fewest) if fewest == self.kept => write!(out, " No selective subset is smaller.")?,
            Some(fewest) => write!(
                out,
                " The search stopped early; the smallest subset has at least {fewest}."
            )?,
            None => {}
        }
        if !self.classes_kept_whole.is_empty() {
            let names = some_of(self.classes_kept_whole.iter().map(|name| format!("{name:?}")));
            write!(
                out,
                "\nEvery row of {names} is outvoted, so they are all kept, lest the class be lost."
            )?;
        }
        let by_class = self.classes.iter().zip(&self.kept_by_class);
        let by_class =
            by_class.map(|((name, all), kept)| [name.clone(), all.to_string(), kept.to_string()]);
        write!(out, "\n\n{}", aligned(&["class", "rows", "kept"], by_class))?;
        if !self.rules.is_empty() {
            let errors =
                self.rules.iter().map(|rule| [rule.k.to_string(), rate(rule.error_on_table)]);
            let errors = aligned(&["k", "error"], errors);
            write!(
                out,
                "\n\nTheir error on this table, which chose them; for new rows, use evaluate --test:\n{errors}"
            )?;
        }
        Ok(())
    }
}
