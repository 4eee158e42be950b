//! The `[[expect]]` entries.

use crate::{Amount, Checked, require};
use common::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A published or exact figure that `repro check` compares with.
#[derive(Clone, Debug, Serialize)]
pub struct Expectation {
    /// Where the measured figure is.
    #[serde(flatten)]
    pub pick: Pick,
    /// The figure.
    pub value: f64,
    /// How far the truth may be from the figure. Sampling error is allowed on top.
    pub tolerance: f64,
    /// Where the figure comes from.
    pub source: String,
}

/// Some cells of one column of the results.
#[derive(Clone, Debug, Serialize)]
pub struct Pick {
    /// The column.
    pub quantity: String,
    /// The table that holds the column, where several do.
    pub table: Option<String>,
    /// Key columns and the values that pick the rows.
    pub cell: Vec<(String, Value)>,
    /// The entry's key in the file.
    #[serde(skip)]
    pub key: String,
    /// The keys of `cell` that the file gives outside it.
    #[serde(skip)]
    pub shorthands: Vec<&'static str>,
}

impl Pick {
    pub(super) fn new(
        key: &str,
        quantity: &str,
        table: &Option<String>,
        cell: BTreeMap<String, Amount>,
    ) -> Self {
        let entry = |(name, value): (String, Amount)| {
            let value = match value {
                Amount::Number(x) if name != "p" && x == x as u64 as f64 => (x as u64).into(),
                Amount::Number(x) => x.into(),
                Amount::Formula(text) => text.into(),
            };
            (name, value)
        };
        Self {
            quantity: quantity.into(),
            table: table.as_ref().map(|table| table.trim_end_matches(".csv").into()),
            cell: cell.into_iter().map(entry).collect(),
            key: key.into(),
            shorthands: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an [[expect]] table")]
pub struct ExpectTable {
    /// The column that holds the figure, such as "risk" or "limit_risk".
    quantity: String,
    /// The table that holds the column, where several do, such as "coefficients".
    table: Option<String>,
    /// The columns and values that pick the row, such as `{ k = 1, m = 1000 }`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<Amount>>")] // As for `metric.p`.
    cell: BTreeMap<String, Amount>,
    /// Short for `cell.k`.
    k: Option<Amount>,
    /// Short for `cell.p`.
    p: Option<Amount>,
    /// Short for `cell.weights`.
    weights: Option<Amount>,
    /// Short for `cell.m`.
    m: Option<Amount>,
    /// The figure.
    value: f64,
    /// How far the truth may be from the figure. Sampling error is allowed on top.
    #[serde(default)]
    tolerance: f64,
    /// Where the figure comes from.
    #[serde(default)]
    source: String,
}

impl ExpectTable {
    pub fn resolve(&self, key: &str) -> Checked<Expectation> {
        require!(
            self.tolerance >= 0.0,
            format!("{key}.tolerance"),
            "a tolerance must be 0 or more"
        );
        let mut cell = self.cell.clone();
        let shorthands =
            [("k", &self.k), ("p", &self.p), ("weights", &self.weights), ("m", &self.m)];
        let mut given = Vec::new();
        for (name, value) in shorthands {
            let Some(value) = value else { continue };
            let is_new = cell.insert(name.into(), value.clone()).is_none();
            require!(is_new, format!("{key}.{name}"), "{name} is in `cell` too; keep one");
            given.push(name);
        }
        Ok(Expectation {
            pick: Pick { shorthands: given, ..Pick::new(key, &self.quantity, &self.table, cell) },
            value: self.value,
            tolerance: self.tolerance,
            source: self.source.clone(),
        })
    }
}
