//! The rows that the nearest-neighbour rule needs.

use super::text::{aligned, quoted, rate};
use super::{Input, Report};
use crate::{CondensingMethod, Criterion, NewRows, Rules, Transform};
use common::{Observer, Result, ensure};
use serde::Serialize;
use std::fmt;

/// The kept rows, and how they do.
#[derive(Clone, Debug, Serialize)]
pub struct Condensation {
    method: CondensingMethod,
    kept: usize,
    kept_by_class: Vec<usize>,
    fewest_possible: Option<usize>,
    classes_kept_whole: Vec<String>,
    rules: Vec<CondensedRule>,
    /// The index of each kept row in the frame, in order.
    #[serde(skip)]
    pub rows: Vec<usize>,
    /// Each class, and its number of rows.
    #[serde(skip)]
    classes: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Serialize)]
struct CondensedRule {
    k: usize,
    error_on_table: f64,
}

impl Input {
    /// Chooses rows, and tries them on the whole table.
    pub fn condense(
        &self,
        method: CondensingMethod,
        observer: &dyn Observer,
    ) -> Result<Report<Condensation>> {
        let Self { data, table, .. } = self;
        let names = &table.schema.classes;
        let transform = Transform::fit(&self.distance, data)?;
        let (mut kept, fewest_possible) = method.choose(data, &transform, observer)?;
        observer.proceed()?;
        ensure!(!kept.is_empty(), "every row is outvoted by its neighbours, so none would be kept");
        let chosen = data.subset(&kept).label_sizes();
        kept.extend((0..data.rows()).filter(|&row| chosen[data.label_of(row)] == 0));
        kept.sort_unstable();
        let reference = data.subset(&kept);

        let mut ks = self.settings.k.clone().unwrap_or(vec![1]);
        ks.retain(|&k| k <= kept.len().min(data.fewest_others()));
        let mut errors = Vec::new();
        if !ks.is_empty() {
            let rules =
                Rules::new(data, self.settings.votes.unwrap_or_default(), &ks, Criterion::Error)?;
            let truths = &Vec::from_iter((0..data.rows()).map(|row| Some(data.label_of(row))));
            let whole = NewRows { points: data.points(), truths, groups: None };
            for (&k, answers) in
                rules.ks.iter().zip(whole.classify(&reference, &transform, &rules, observer)?)
            {
                errors.extend(
                    answers.error.map(|error| CondensedRule { k, error_on_table: error.value }),
                );
            }
        }
        let mut rows =
            Vec::from_iter(kept.iter().map(|&row| table.rows.indices[data.given_row(row)]));
        rows.sort_unstable();
        let kept_whole = names.iter().zip(chosen).filter(|(_, chosen)| *chosen == 0);
        Ok(self.report(Condensation {
            method,
            kept: kept.len(),
            kept_by_class: reference.label_sizes(),
            fewest_possible,
            classes_kept_whole: kept_whole.map(|(name, _)| name.clone()).collect(),
            rules: errors,
            rows,
            classes: names.iter().cloned().zip(data.label_sizes()).collect(),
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
            let names = quoted(&self.classes_kept_whole);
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
                "\n\nTheir error on this table, which chose them; for new rows, evaluate them on a test table:\n{errors}"
            )?;
        }
        Ok(())
    }
}
