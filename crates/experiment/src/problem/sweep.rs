//! The problems that a file describes: one for each combination of its swept numbers.

use super::layout::ProblemTable;
use crate::{Checked, Fault, RangeOf, Sweep, distinct, require};
use common::Value;
use sim::{MAX_CLASSES, MAX_DIMENSION};
use std::collections::HashSet;

/// The most problems in a sweep.
const MAX_CASES: u64 = 10_000;
/// The keys of `[problem]` itself that can be swept.
const OWN_KEYS: [&str; 4] = ["dimension", "classes", "roughness", "seed"];

/// A number of the problem, and every value that it takes.
pub struct ProblemVariable {
    pub name: String,
    pub values: Vec<Value>,
    pub is_swept: bool,
    pub is_parameter: bool,
}

/// The problem's numbers, in the order of their columns. The last varies fastest.
pub struct ProblemSweep(pub Vec<ProblemVariable>);

impl ProblemSweep {
    pub fn new(table: &ProblemTable, rules: &serde_json::Value) -> Checked<Self> {
        let mut sweep = Self(Vec::new());
        // Each has the limits of a whole number, if it is one. Those are exact in an f64 up to 2⁵³.
        let own = [
            (&table.dimension, Some(1..=MAX_DIMENSION as u64)),
            (&table.classes, Some(2..=MAX_CLASSES as u64)),
            (&table.roughness, None),
            (&table.seed, Some(0..=1 << 53)),
        ];
        for (name, (given, limits)) in OWN_KEYS.into_iter().zip(own) {
            let Some(given) = given else { continue };
            let key = format!("problem.{name}");
            let values = match limits {
                Some(limits) => given
                    .counts(&key, RangeOf::Count, limits)?
                    .into_iter()
                    .map(Value::from)
                    .collect(),
                None => reals(&key, given)?,
            };
            sweep.push(&key, name, given, values)?;
        }
        let ProblemTable { class, domain, marginals, map, region, label_noise, .. } = table;
        let formulas =
            serde_json::json!([rules, class, domain, marginals, map, region, label_noise])
                .to_string();
        // In JSON, a line break or a tab inside a formula is a letter after a backslash.
        let formulas = formulas.replace("\\n", " ").replace("\\t", " ");
        let words = HashSet::<&str>::from_iter(formulas.split(|c| !is_in_name(c)));
        for (name, given) in table.parameters.iter().flatten() {
            let key = format!("problem.parameters.{name}");
            check_name(&key, name).map_err(Fault::on_key)?;
            sweep.push(&key, name, given, reals(&key, given)?)?;
            require!(
                matches!(given, Sweep::One(_)) || words.contains(name.as_str()),
                key,
                "no formula uses `{name}`, so sweeping it changes nothing; use it or remove it"
            );
        }
        Ok(sweep)
    }

    fn push(&mut self, key: &str, name: &str, given: &Sweep, values: Vec<Value>) -> Checked<()> {
        let cases = self.cases() as u64 * values.len() as u64;
        require!(
            cases <= MAX_CASES,
            key,
            "{cases} problems pass the limit of {MAX_CASES} in a sweep; sweep fewer values"
        );
        self.0.push(ProblemVariable {
            name: name.into(),
            values,
            is_swept: !matches!(given, Sweep::One(_)),
            is_parameter: !OWN_KEYS.contains(&name),
        });
        Ok(())
    }

    /// The number of problems.
    pub fn cases(&self) -> usize {
        self.0.iter().map(|variable| variable.values.len()).product()
    }

    /// The names of the swept numbers.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().filter(|each| each.is_swept).map(|each| each.name.clone()).collect()
    }

    /// Each number's value in one problem.
    pub fn case(&self, index: usize) -> Vec<(&ProblemVariable, &Value)> {
        let mut stride = self.cases();
        Vec::from_iter(self.0.iter().map(|variable| {
            stride /= variable.values.len();
            (variable, &variable.values[index / stride % variable.values.len()])
        }))
    }
}

fn reals(key: &str, given: &Sweep) -> Checked<Vec<Value>> {
    let values = Vec::from_iter(given.values(key, RangeOf::Real)?.into_iter().map(Value::from));
    distinct(key, &values)?;
    Ok(values)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Refuses a parameter's name that formulas could not use.
fn check_name(key: &str, name: &str) -> Checked<()> {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(is_in_name);
    let is_axis = name.strip_prefix('x').is_some_and(|axis| axis.parse::<usize>().is_ok());
    require!(is_word, key, "a parameter's name is a letter, then letters, digits or _; rename it");
    require!(
        !OWN_KEYS.contains(&name),
        key,
        "`{name}` is a key of [problem]; move it there, or rename the parameter"
    );
    require!(name != "n", key, "`n` stands for the dimension in formulas; rename the parameter");
    require!(!is_axis, key, "`{name}` stands for a coordinate in formulas; rename the parameter");
    Ok(())
}
