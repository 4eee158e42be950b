//! The numbers of one problem in a sweep, and the values that follow from them.

use super::sweep::ProblemVariable;
use crate::{Amount, Checked, Fault, OneOrMany, each, require};
use common::Value;
use sim::formula::Formula;
use std::collections::BTreeMap;

/// The value of a formula in these named numbers.
pub fn evaluate(key: &str, formula: &str, names: &BTreeMap<String, f64>) -> Checked<f64> {
    let parsed = Formula::parse(formula, &[], names);
    let value = parsed.map_err(|error| Fault::in_formula(key, error))?.value(&[]);
    require!(value.is_finite(), key, "this formula gives {value}; make it give a finite number");
    Ok(value)
}

/// How a list with one item for each axis grows and shrinks in a sweep over the dimension.
pub enum NewAxes<T> {
    /// New axes get this item, and only axes that have it can be dropped.
    With(T),
    /// New axes repeat the last item.
    Repeat,
}

/// Each of the problem's numbers, with its value in one case.
pub struct CaseScope<'a>(pub Vec<(&'a ProblemVariable, &'a Value)>);

impl CaseScope<'_> {
    /// The value of one of `[problem]`'s own keys, if the file gives it.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(variable, _)| variable.name == name)?.1.number()
    }

    pub fn dimension(&self) -> Checked<usize> {
        Ok(self.get("dimension").ok_or_else(|| Fault::missing("problem", "dimension"))? as usize)
    }

    pub fn sweeps_dimension(&self) -> bool {
        self.0.iter().any(|(each, _)| each.name == "dimension" && each.is_swept)
    }

    /// The names that formulas may use: the parameters, and n for the dimension.
    pub fn names(&self) -> BTreeMap<String, f64> {
        let parameters = self.0.iter().filter(|(variable, _)| variable.is_parameter);
        parameters
            .filter_map(|(variable, value)| Some((variable.name.clone(), value.number()?)))
            .chain(self.get("dimension").map(|n| ("n".into(), n)))
            .collect()
    }

    pub fn number(&self, key: &str, amount: &Amount) -> Checked<f64> {
        match amount {
            Amount::Number(number) => Ok(*number),
            Amount::Formula(formula) => evaluate(key, formula, &self.names()),
        }
    }

    pub fn numbers(&self, key: &str, amounts: &[Amount]) -> Checked<Vec<f64>> {
        each(key, amounts, |key, amount| self.number(key, amount))
    }

    pub fn rows(&self, key: &str, rows: &[OneOrMany<Amount>]) -> Checked<Vec<Vec<f64>>> {
        each(key, rows, |key, row| self.numbers(key, row))
    }

    /// Builds each item from its key, itself and its `share`, which is its `field`. If no item has
    /// one, they share 1 equally.
    pub fn with_shares<T, U>(
        &self,
        key: &str,
        items: &[T],
        field: &str,
        share: fn(&T) -> &Option<Amount>,
        build: impl Fn(&str, &T, f64) -> Checked<U>,
    ) -> Checked<Vec<U>> {
        let is_equal = items.iter().all(|item| share(item).is_none());
        each(key, items, |key, item| match share(item) {
            Some(share) => build(key, item, self.number(&format!("{key}.{field}"), share)?),
            None if is_equal => build(key, item, 1.0 / items.len() as f64),
            None => {
                Err(Fault::at(key, format!("`{field}` is missing; give all a {field}, or none")))
            }
        })
    }

    /// One item for each axis. Only in a sweep over the dimension may the file give more or fewer.
    pub fn per_axis<T: Copy + PartialEq>(
        &self,
        key: &str,
        mut items: Vec<T>,
        extend: NewAxes<T>,
    ) -> Checked<Vec<T>> {
        let n = self.dimension()?;
        let given = items.len();
        require!(
            given == n || (self.sweeps_dimension() && given > 0),
            key,
            "this list's length is {given} but the dimension is {n}; give one entry for each axis"
        );
        let filler = match extend {
            NewAxes::With(filler) => {
                require!(
                    items.iter().skip(n).all(|item| *item == filler),
                    key,
                    "this list is too long for the dimension; shorten it or start the sweep higher"
                );
                filler
            }
            NewAxes::Repeat => items[given - 1],
        };
        items.resize(n, filler);
        Ok(items)
    }
}
