//! Fresh tables against those in `result.json`, cell by cell.

use super::{Comparison, Evidence, NOT_COMPARABLE, threshold};
use crate::outcome::Record;
use crate::table::{Role, Table};
use common::{Estimate, Value, canonical};
use estimator::REPLICATES;
use std::collections::BTreeMap;

/// How far a number that does not depend on the seed may move, as a fraction of itself.
const EXACT_TOLERANCE: f64 = 1e-6;
/// The same across releases, which may integrate anew, for a number that states no error.
const RELEASE_TOLERANCE: f64 = 1e-3;
/// The standard errors of two runs may differ by this factor. The spread of 32 replicates gives up
/// to 3.4 at the false-alarm rate, and stopping a stage apart on a lattice gives the rest.
pub(super) const ERROR_FACTOR: f64 = 30.0;
/// The same for fits, whose errors also depend on how many terms the noise lets them keep.
const FIT_ERROR_FACTOR: f64 = 1000.0;
/// Another release's engines may have been less precise, up to twice the default precision.
const RELEASE_PRECISION: f64 = 0.02;
/// The most that the error of a gap or a ratio of regrets may be, where it has no like to be held to.
const LOOSEST_ERROR: f64 = 0.1;
/// Trials stop by the excess's error, and not by these columns'. On a lattice, one more doubling can
/// cut theirs a thousandfold, so errors below this fraction of the value are all alike.
const UNSTEERED: [&str; 4] = ["risk", "regret", "simulated_risk", "limit_fit"];
const SLIGHT_ERROR: f64 = 1e-4;

/// A table and one of its rows.
#[derive(Clone, Copy)]
struct Row<'a>(&'a Table, &'a [Value]);

impl<'a> Row<'a> {
    fn get(self, heading: &str) -> Option<&'a Value> {
        Some(&self.1[self.0.position(heading)?])
    }

    fn number(self, heading: &str) -> Option<f64> {
        self.get(heading)?.number()
    }

    fn texts(self, headings: &[&str]) -> Vec<String> {
        let cells = headings.iter().filter_map(|heading| self.get(heading));
        cells.map(|value| canonical(&value.to_string())).collect()
    }
}

impl Evidence {
    pub(super) fn add_tables(&mut self, fresh: &[Table], record: &Record) {
        let (stored, is_ours) = (&record.outcome.tables, record.is_from_this_release());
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
        let headings = |wanted: fn(&Role) -> bool| {
            let columns = fresh.columns.iter().filter(|column| wanted(&column.role));
            let headings = columns.map(|column| column.name.as_str());
            Vec::from_iter(headings.filter(|heading| stored.position(heading).is_some()))
        };
        let (keys, choices) = (headings(Role::is_key), headings(|role| *role == Role::Choice));
        let mut unmatched = BTreeMap::new();
        for row in stored.rows.iter().map(|row| Row(stored, row)) {
            if unmatched.insert(row.texts(&keys), row).is_some() {
                self.mismatches.push(format!("{file} repeats {}", stored.row_name(row.1)));
            }
        }
        let mut lone = Vec::new();
        for row in fresh.rows.iter().map(|row| Row(fresh, row)) {
            match unmatched.remove(&row.texts(&keys)) {
                Some(stored) => self.add_row(row, stored, is_ours),
                None => lone.push(row),
            }
        }

        // A row has no partner where the other run made another choice for the same problem and k.
        let setting = &keys[..keys.iter().position(|key| *key == "k").map_or(0, |at| at + 1)];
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

    fn add_row(&mut self, fresh: Row, stored: Row, is_ours: bool) {
        for (column, ours) in fresh.0.columns.iter().zip(fresh.1) {
            let (heading, role) = (column.name.as_str(), &column.role);
            let Some(theirs) = stored.get(heading) else { continue };
            let pair = Pair { fresh, stored, heading, is_ours };
            let agrees = match (role, ours, theirs) {
                (Role::Detail, ..) => {
                    NOT_COMPARABLE.contains(&&*format!("{}.{heading}", fresh.0.name))
                }
                // These go with their rows, estimates and verdicts.
                (Role::Key | Role::Choice | Role::StdError | Role::Verdict, ..) => true,
                (_, Value::Missing, Value::Missing) => true,
                (Role::PossibleFit(_), Value::Missing, _)
                | (Role::PossibleFit(_), _, Value::Missing) => true,
                // A later release may predict more, and choose other engines.
                (Role::Exact | Role::NumericalError, _, Value::Missing) | (Role::Engine, ..)
                    if !is_ours =>
                {
                    true
                }
                (Role::Estimate(error), ..) => {
                    self.add_estimate(pair, error, ERROR_FACTOR).is_some()
                }
                (Role::Fit(error) | Role::PossibleFit(error), ..) => {
                    self.add_estimate(pair, error, FIT_ERROR_FACTOR).is_some()
                }
                (Role::Count, ..) => self.add_count(pair, 1.0).is_some(),
                (Role::Share, ..) => self.add_count(pair, self.replicates as f64).is_some(),
                _ if ours.is_like(theirs) => true,
                (Role::Exact, ..) => self.add_exact(pair).is_some(),
                (Role::NumericalError, ..) => pair.has_like_numerical_errors() == Some(true),
                (Role::Matrix, ..) => pair.has_like_matrices() == Some(true),
                (Role::Engine, ..) => false,
            };
            if !agrees {
                let (place, file) = (fresh.0.row_name(fresh.1), fresh.0.file_name());
                self.mismatches
                    .push(format!("{heading} at {place} is `{ours}`, and `{theirs}` in {file}"));
            }
        }
    }

    fn add_estimate(&mut self, pair: Pair, error: &str, factor: f64) -> Option<()> {
        let (values, errors) = (pair.numbers()?, Pair { heading: error, ..pair }.numbers()?);
        let [fresh, stored] =
            [0, 1].map(|at| Estimate { value: values[at], std_error: errors[at] });
        // An error from few replicates is itself far less certain.
        let factor = factor * threshold(1000, self.replicates) / threshold(1000, REPLICATES);
        let rounding = 1e-13 * fresh.value.abs();
        // A run that stopped at another doubling has, on a lattice, a very different small error.
        let is_same_stage = pair
            .fresh
            .get("trials")
            .zip(pair.stored.get("trials"))
            .is_some_and(|(a, b)| a.is_like(b));
        let is_small = errors.iter().all(|error| *error <= RELEASE_PRECISION * fresh.value.abs());
        let factor = if is_small && !is_same_stage { factor.max(FIT_ERROR_FACTOR) } else { factor };
        let is_near = |large: f64, small: f64| large <= factor * small + rounding;
        // Where each run chose its own best k, a near tie can give the two quite different errors.
        let chose_alike = ["k", "against_k"]
            .iter()
            .all(|k| pair.fresh.get(k).zip(pair.stored.get(k)).is_none_or(|(a, b)| a.is_like(b)));
        let is_slight = UNSTEERED.contains(&pair.heading)
            && errors.iter().all(|error| *error <= SLIGHT_ERROR * fresh.value.abs());
        // A sample size that is extrapolated far enough has an error of any size.
        let is_guess = pair.heading == "samples" && fresh.std_error > fresh.value.abs();
        let is_fair = match pair.is_ours {
            _ if is_slight || is_guess => true,
            _ if !chose_alike && pair.fresh.0.name == "rules" => errors[1] <= LOOSEST_ERROR,
            true => is_near(errors[0], errors[1]) && is_near(errors[1], errors[0]),
            false => {
                is_near(errors[1], errors[0]) || errors[1] <= RELEASE_PRECISION * fresh.value.abs()
            }
        };
        let comparison = pair.comparison(fresh, stored, rounding);
        if !is_fair || stored.std_error < 0.0 {
            let Comparison { place, source, .. } = &comparison;
            self.mismatches.push(format!(
                "{error} at {place} is {:.1e}, far from {:.1e} in {source}",
                errors[0], errors[1]
            ));
        }
        self.comparisons.push(comparison);
        Some(())
    }

    /// Compares counts of events, given as fractions of `trials`. A count's variance is at most its mean.
    fn add_count(&mut self, pair: Pair, trials: f64) -> Option<()> {
        let [fresh, stored] = pair.numbers()?.map(|value| Estimate {
            value,
            std_error: (value.abs() * trials + 1.0).sqrt() / trials,
        });
        self.comparisons.push(pair.comparison(fresh, stored, 0.0));
        Some(())
    }

    /// A prediction may also move by its numerical errors, as when a release integrates anew.
    fn add_exact(&mut self, pair: Pair) -> Option<()> {
        let [fresh, stored] = pair.numbers()?.map(|value| Estimate { value, std_error: 0.0 });
        let errors = Pair { heading: &format!("{}_error", pair.heading), ..pair }.numbers();
        let tolerance = match errors {
            Some([ours, theirs]) => EXACT_TOLERANCE * fresh.value.abs() + ours + theirs,
            None => pair.tolerance() * fresh.value.abs(),
        };
        self.comparisons.push(pair.comparison(fresh, stored, tolerance));
        fresh.value.is_finite().then_some(())
    }
}

/// A fresh cell and the stored one in its place.
#[derive(Clone, Copy)]
struct Pair<'a> {
    fresh: Row<'a>,
    stored: Row<'a>,
    heading: &'a str,
    /// Whether this release stored it.
    is_ours: bool,
}

impl Pair<'_> {
    fn numbers(self) -> Option<[f64; 2]> {
        Some([self.fresh.number(self.heading)?, self.stored.number(self.heading)?])
    }

    fn tolerance(self) -> f64 {
        if self.is_ours { EXACT_TOLERANCE } else { RELEASE_TOLERANCE }
    }

    fn comparison(self, fresh: Estimate, expected: Estimate, tolerance: f64) -> Comparison {
        let Row(table, row) = self.fresh;
        let (place, source) = (table.row_name(row), table.file_name());
        Comparison { quantity: self.heading.into(), place, fresh, expected, tolerance, source }
    }

    /// A stored numerical error widens a comparison, so it must not be far above the fresh one.
    fn has_like_numerical_errors(self) -> Option<bool> {
        let [ours, theirs] = self.numbers()?;
        let size = self.fresh.number(self.heading.strip_suffix("_error")?)?.abs();
        let factor = if self.is_ours { ERROR_FACTOR } else { FIT_ERROR_FACTOR };
        Some((0.0..=factor * ours + self.tolerance() * size).contains(&theirs))
    }

    fn has_like_matrices(self) -> Option<bool> {
        let entries = |row: Row| {
            let text = row.get(self.heading)?.to_string().replace(';', " ");
            text.split_whitespace().map(|entry| entry.parse().ok()).collect::<Option<Vec<f64>>>()
        };
        let (ours, theirs) = (entries(self.fresh)?, entries(self.stored)?);
        let allowed = self.tolerance() * ours.iter().fold(0.0, |most, entry| entry.abs().max(most));
        let is_close = |(ours, theirs): (&f64, &f64)| (ours - theirs).abs() <= allowed;
        Some(ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close))
    }
}
