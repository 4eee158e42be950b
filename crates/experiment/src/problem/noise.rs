//! `label_noise`, which any kind of problem may have.

use super::build::{Built, is_flat};
use super::layout::{NumbersEntry, ProblemTable};
use super::scope::CaseScope;
use crate::{Checked, require, square};
use sim::LabelNoise;

const KEY: &str = "problem.label_noise";

impl ProblemTable {
    /// The problem of the recorded labels, and its noise if it has any.
    pub fn with_noise(
        &self,
        clean: Built,
        scope: &CaseScope,
    ) -> Checked<(Built, Option<LabelNoise>)> {
        let classes = clean.0.classes();
        let noise = match &self.label_noise {
            None => return Ok((clean, None)),
            Some(NumbersEntry::One(rate)) => {
                LabelNoise::with_rates(&vec![scope.number(KEY, rate)?; classes])
            }
            Some(NumbersEntry::List(rates)) if is_flat(rates) => {
                let count = rates.len();
                require!(
                    count == classes,
                    KEY,
                    "this list's length is {count} but there are {classes} classes; give a chance for each"
                );
                LabelNoise::with_rates(&scope.rows(KEY, rates)?.concat())
            }
            Some(NumbersEntry::List(rows)) => {
                let rows = scope.rows(KEY, rows)?;
                square(KEY, &rows, classes, &format!("there are {classes} classes"))?;
                LabelNoise::new(&rows)
            }
        };
        let noise = noise.map_err(|error| self.locate(error))?;
        let problem = noise.apply(clean.0).map_err(|error| self.locate(error))?;
        Ok(((problem, format!("{} {noise:?}", clean.1)), Some(noise)))
    }
}
