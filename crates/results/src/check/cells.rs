//! Fresh tables against those in `result.json`, cell by cell.

use super::comparison::ERROR_FACTOR;
use super::{Comparison, Evidence, Stored, threshold, verdicts};
use crate::outcome::{Outcome, Record};
use crate::table::{Column, Factor, Role, Table};
use common::{Estimate, Value, canonical};
use estimator::REPLICATES;
use std::collections::BTreeMap;

/// How far a number that does not depend on the seed may move, as a fraction of itself.
const EXACT_TOLERANCE: f64 = 1e-6;
/// The same across releases, which may integrate anew, for a number that states no error.
const RELEASE_TOLERANCE: f64 = 1e-3;
/// The standard errors of two fits may differ by this factor, since they also depend on how many
/// terms the noise lets them keep.
const FIT_ERROR_FACTOR: f64 = 1000.0;
/// Another release's engines may have been less precise, up to twice the default precision.
const RELEASE_PRECISION: f64 = 0.02;
/// The most that the error of a gap or a ratio of regrets may be, where it has no like to be held to.
const LOOSEST_ERROR: f64 = 0.1;
/// On a lattice, one more doubling can cut a by-product's error a thousandfold, so its errors below
/// this fraction of the value are all alike.
const SLIGHT_ERROR: f64 = 1e-4;

/// A table and one of its rows.
#[derive(Clone, Copy)]
struct TableRow<'a>(&'a Table, &'a [Value]);

impl<'a> TableRow<'a> {
    fn get(self, heading: &str) -> Option<&'a Value> {
        Some(&self.1[self.0.position(heading)?])
    }

    fn texts(self, headings: &[&str]) -> Vec<String> {
        let cells = headings.iter().filter_map(|heading| self.get(heading));
        cells.map(|value| canonical(&value.to_string())).collect()
    }
}

impl Evidence {
    /// Holds a `fresh` outcome to the results that are `stored`, if any.
    pub fn new(fresh: &Outcome, stored: Option<&Stored>, replicates: usize) -> Self {
        let mut evidence = Self { replicates, ..Self::default() };
        fresh.tables.iter().for_each(|table| evidence.refuse_nan(table));
        if let Some(stored) = stored {
            evidence.mismatches.extend(stored.inconsistencies());
            if let Some(record) = &stored.record {
                evidence.add_tables(&fresh.tables, record);
                evidence.mismatches.extend(verdicts::disagreements(fresh, &record.outcome));
            }
        }
        evidence
    }

    fn add_tables(&mut self, fresh: &[Table], record: &Record) {
        let stored = &record.outcome.tables;
        let is_ours = record.is_from_this_release();
        for table in fresh {
            match stored.iter().find(|other| other.name == table.name) {
                Some(stored) => self.add_table(table, stored, is_ours),
                // No release has been without a study's main table.
                None => self.lacks(table.file_name(), is_ours || table.name == fresh[0].name),
            }
        }
        for table in stored.iter().filter(|table| fresh.iter().all(|ours| ours.name != table.name))
        {
            self.mismatches.push(format!("the experiment gives no {}", table.file_name()));
        }
    }

    fn lacks(&mut self, part: String, is_fault: bool) {
        match is_fault {
            true => self.mismatches.push(format!("the stored results lack {part}")),
            false => self.newer.push(part),
        }
    }

    fn add_table(&mut self, fresh: &Table, stored: &Table, is_ours: bool) {
        let file = fresh.file_name();
        for heading in fresh.headings().filter(|heading| stored.position(heading).is_none()) {
            self.lacks(format!("the column {heading} of {file}"), is_ours);
        }
        for heading in stored.headings().filter(|heading| fresh.position(heading).is_none()) {
            self.mismatches.push(format!("the experiment gives no column {heading} in {file}"));
        }
        let headings = |wanted: fn(Role) -> bool| {
            let columns = fresh.columns.iter().filter(|column| wanted(column.role));
            let headings = columns.map(|column| column.name.as_str());
            Vec::from_iter(headings.filter(|heading| stored.position(heading).is_some()))
        };
        let keys = headings(Role::is_key);
        let choices = headings(|role| role == Role::Choice);
        let mut unmatched = BTreeMap::new();
        for row in stored.rows.iter().map(|row| TableRow(stored, row)) {
            if unmatched.insert(row.texts(&keys), row).is_some() {
                self.mismatches.push(format!("{file} repeats {}", stored.row_name(row.1)));
            }
        }
        let mut lone = Vec::new();
        for row in fresh.rows.iter().map(|row| TableRow(fresh, row)) {
            match unmatched.remove(&row.texts(&keys)) {
                Some(stored) => self.add_row(row, stored, is_ours),
                None => lone.push(row),
            }
        }

        // A row has no partner where the other run made another choice for the same problem and k.
        let setting = &headings(|role| {
            matches!(role, Role::Key(Factor::Parameter | Factor::Rule | Factor::Neighbours))
        });
        let extra = Vec::from_iter(unmatched.into_values());
        for (rows, others, fault) in [(&lone, &extra, "no row"), (&extra, &lone, "an extra row")] {
            let mut chosen = BTreeMap::<_, Vec<_>>::new();
            for other in others {
                chosen.entry(other.texts(setting)).or_default().push(other.texts(&choices));
            }
            for row in rows {
                let (theirs, ours) = (chosen.get(&row.texts(setting)), row.texts(&choices));
                if !theirs.is_some_and(|theirs| theirs.iter().any(|choice| *choice != ours)) {
                    self.mismatches
                        .push(format!("{file} has {fault} for {}", row.0.row_name(row.1)));
                }
            }
        }
    }

    fn add_row(&mut self, fresh: TableRow, stored: TableRow, is_ours: bool) {
        for (column, ours) in fresh.0.columns.iter().zip(fresh.1) {
            let Some(theirs) = stored.get(&column.name) else { continue };
            let pair = CellPair { fresh, stored, column, is_ours };
            let is_missing = [ours, theirs].map(|value| *value == Value::Missing);
            let agrees = match column.role {
                Role::Trials | Role::BestK | Role::Detail => true,
                // These go with their rows, estimates and verdicts.
                Role::Key(_) | Role::Choice | Role::Error | Role::Verdict => true,
                _ if is_missing == [true; 2] => true,
                role if role.may_be_missing() && is_missing.contains(&true) => true,
                // A later release may predict more, and choose other engines.
                Role::Exact if !is_ours && is_missing[1] => true,
                Role::Engine => !is_ours || ours == theirs,
                Role::Measurement => self.add_estimate(pair, ERROR_FACTOR).is_some(),
                Role::Fit | Role::PossibleFit | Role::Extrapolation => {
                    self.add_estimate(pair, FIT_ERROR_FACTOR).is_some()
                }
                Role::Count => self.add_count(pair, 1.0).is_some(),
                Role::Share => self.add_count(pair, self.replicates as f64).is_some(),
                Role::Exact => {
                    (ours.is_like(theirs) || self.add_exact(pair).is_some())
                        && pair.has_like_numerical_errors()
                }
                Role::Matrix => pair.has_like_matrices() == Some(true),
            };
            if !agrees {
                self.mismatches.push(format!(
                    "{} at {} is `{}`, and `{}` in {}",
                    column.name,
                    fresh.0.row_name(fresh.1),
                    pair.with_error(fresh),
                    pair.with_error(stored),
                    fresh.0.file_name()
                ));
            }
        }
    }

    fn add_estimate(&mut self, pair: CellPair, factor: f64) -> Option<()> {
        let values = pair.values()?;
        let errors = pair.errors()?;
        let [fresh, stored] =
            [0, 1].map(|at| Estimate { value: values[at], std_error: errors[at] });
        let size = fresh.value.abs();
        let are_below = |fraction: f64| errors.iter().all(|error| *error <= fraction * size);
        // An error from few replicates is itself far less certain.
        let mut factor = factor * threshold(1000, self.replicates) / threshold(1000, REPLICATES);
        // A run that stopped at another doubling has, on a lattice, a very different small error.
        if are_below(RELEASE_PRECISION) && pair.agrees_on(Role::Trials) != Some(true) {
            factor = factor.max(FIT_ERROR_FACTOR);
        }
        let rounding = 1e-13 * size;
        let is_near = |large: f64, small: f64| large <= factor * small + rounding;
        let is_fair = match pair.is_ours {
            _ if pair.column.is_by_product && are_below(SLIGHT_ERROR) => true,
            _ if pair.column.role == Role::Extrapolation && errors[0] > size => true,
            // A near tie for the best k can give the two runs quite different errors.
            _ if pair.agrees_on(Role::BestK) == Some(false) => errors[1] <= LOOSEST_ERROR,
            true => is_near(errors[0], errors[1]) && is_near(errors[1], errors[0]),
            false => is_near(errors[1], errors[0]) || errors[1] <= RELEASE_PRECISION * size,
        };
        let comparison = pair.comparison(fresh, stored, rounding);
        if !is_fair || stored.std_error < 0.0 {
            let Comparison { quantity, place, source, .. } = &comparison;
            self.mismatches.push(format!(
                "the standard error of {quantity} at {place} is {:.1e}, far from {:.1e} in {source}",
                errors[0], errors[1]
            ));
        }
        self.comparisons.push(comparison);
        Some(())
    }

    /// Compares counts of events, given as fractions of `trials`. A count's variance is at most its mean.
    fn add_count(&mut self, pair: CellPair, trials: f64) -> Option<()> {
        let [fresh, stored] = pair.values()?.map(|value| Estimate {
            value,
            std_error: (value.abs() * trials + 1.0).sqrt() / trials,
        });
        self.comparisons.push(pair.comparison(fresh, stored, 0.0));
        Some(())
    }

    /// A prediction may also move by its numerical errors, as when a release integrates anew.
    fn add_exact(&mut self, pair: CellPair) -> Option<()> {
        let [fresh, stored] = pair.values()?.map(|value| Estimate { value, std_error: 0.0 });
        let tolerance = match pair.errors() {
            Some([ours, theirs]) => EXACT_TOLERANCE * fresh.value.abs() + ours + theirs,
            None => pair.tolerance() * fresh.value.abs(),
        };
        self.comparisons.push(pair.comparison(fresh, stored, tolerance));
        fresh.value.is_finite().then_some(())
    }
}

/// A fresh cell and the stored one in its place.
#[derive(Clone, Copy)]
struct CellPair<'a> {
    fresh: TableRow<'a>,
    stored: TableRow<'a>,
    /// The fresh run's column, since a stored role could have been edited.
    column: &'a Column,
    /// Whether this release stored it.
    is_ours: bool,
}

impl CellPair<'_> {
    fn numbers(self, heading: &str) -> Option<[f64; 2]> {
        Some([self.fresh.get(heading)?.number()?, self.stored.get(heading)?.number()?])
    }

    fn values(self) -> Option<[f64; 2]> {
        self.numbers(&self.column.name)
    }

    fn errors(self) -> Option<[f64; 2]> {
        self.numbers(self.column.error.as_ref()?)
    }

    /// One side's cell as text, such as `0.25 ± 1e-9`.
    fn with_error(self, row: TableRow) -> String {
        let headings = Vec::from_iter(
            [&self.column.name].into_iter().chain(&self.column.error).map(String::as_str),
        );
        row.texts(&headings).join(" ± ")
    }

    /// Whether the two rows agree in the columns of this role, if they have any.
    fn agrees_on(self, role: Role) -> Option<bool> {
        let columns = self.fresh.0.columns.iter().filter(|column| column.role == role);
        let headings = Vec::from_iter(columns.map(|column| column.name.as_str()));
        (!headings.is_empty()).then(|| self.fresh.texts(&headings) == self.stored.texts(&headings))
    }

    fn tolerance(self) -> f64 {
        if self.is_ours { EXACT_TOLERANCE } else { RELEASE_TOLERANCE }
    }

    fn comparison(self, fresh: Estimate, expected: Estimate, tolerance: f64) -> Comparison {
        let TableRow(table, row) = self.fresh;
        Comparison {
            quantity: self.column.name.clone(),
            is_by_product: self.column.is_by_product,
            place: table.row_name(row),
            fresh,
            expected,
            tolerance,
            source: table.file_name(),
        }
    }

    /// A stored numerical error widens a comparison, so it must not be far above the fresh one.
    fn has_like_numerical_errors(self) -> bool {
        let Some(([ours, theirs], [value, _])) = self.errors().zip(self.values()) else {
            // An earlier release may have stated none.
            return self.column.error.is_none() || !self.is_ours;
        };
        let factor = if self.is_ours { ERROR_FACTOR } else { FIT_ERROR_FACTOR };
        (0.0..=factor * ours + self.tolerance() * value.abs()).contains(&theirs)
    }

    fn has_like_matrices(self) -> Option<bool> {
        let entries = |row: TableRow| {
            let text = row.get(&self.column.name)?.to_string().replace(';', " ");
            text.split_whitespace().map(|entry| entry.parse().ok()).collect::<Option<Vec<f64>>>()
        };
        let ours = entries(self.fresh)?;
        let theirs = entries(self.stored)?;
        let allowed = self.tolerance() * ours.iter().fold(0.0, |most, entry| entry.abs().max(most));
        let is_close = |(ours, theirs): (&f64, &f64)| (ours - theirs).abs() <= allowed;
        Some(ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close))
    }
}
