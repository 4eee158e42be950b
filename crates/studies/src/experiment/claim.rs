//! The `[[claim]]` entries, and their verdicts.

use super::Experiment;
use super::expect::Pick;
use super::fault::{Checked, Fault};
use super::values::{Amount, OneOrMany};
use crate::error::Result;
use crate::outcome::{Claim, DECISIVE, Status};
use crate::table::Table;
use crate::wording::{listed, short};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A statement from the literature, and the figures that bear on it.
#[derive(Clone, Debug)]
pub struct Statement {
    pub(super) pick: Pick,
    source: String,
    stated: String,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    Below(f64),
    /// The limit in each row, and the value that would mean no effect.
    TendsTo(Vec<f64>, f64),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[claim]] table")]
pub struct ClaimTable {
    /// Who says so.
    source: String,
    /// What is said.
    stated: String,
    /// The column that bears on it, such as "ratio".
    quantity: String,
    /// The table that holds the column, where several do.
    table: Option<String>,
    /// The columns and values that pick the rows, such as `{ rule = "dann" }`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<Amount>>")] // As for `metric.p`.
    cell: BTreeMap<String, Amount>,
    /// The quantity is below this in every row.
    below: Option<f64>,
    /// The quantity tends to this as m grows: one limit, or one for each row.
    tends_to: Option<OneOrMany<f64>>,
    /// With `tends_to`, what the quantity would be if the claim were empty.
    rather_than: Option<f64>,
}

impl ClaimTable {
    pub fn resolve(&self, key: &str) -> Checked<Statement> {
        let test = match (self.below, &self.tends_to, self.rather_than) {
            (Some(bound), None, None) => Test::Below(bound),
            (None, Some(limits), Some(null)) => Test::TendsTo(limits.as_slice().into(), null),
            _ => {
                return Err(Fault::at(key, "give either `below`, or `tends_to` and `rather_than`"));
            }
        };
        let pick = Pick::new(key, &self.quantity, self.table.as_deref(), self.cell.clone());
        Ok(Statement { pick, source: self.source.clone(), stated: self.stated.clone(), test })
    }
}

impl Experiment {
    /// The verdict of these results on each `[[claim]]`.
    pub fn claims(&self, tables: &[Table]) -> impl Iterator<Item = Result<Claim>> {
        self.statements.iter().map(|statement| self.judge(statement, tables))
    }

    fn judge(
        &self,
        Statement { pick, source, stated, test }: &Statement,
        tables: &[Table],
    ) -> Result<Claim> {
        let (table, column, rows) = self.picked_rows(pick, tables)?;
        let (null, limits) = match test {
            Test::Below(bound) => (*bound, vec![None; rows.len()]),
            Test::TendsTo(limits, null) if [1, rows.len()].contains(&limits.len()) => {
                (*null, limits.iter().copied().map(Some).cycle().take(rows.len()).collect())
            }
            Test::TendsTo(limits, _) => {
                let message = format!(
                    "{} limits for {} rows; give one, or one for each",
                    limits.len(),
                    rows.len()
                );
                return Err(self.error_at(&format!("{}.tends_to", pick.key), message));
            }
        };
        let (mut parts, mut margin, mut is_nearer) = (Vec::new(), f64::INFINITY, true);
        for (row, limit) in rows.iter().zip(limits) {
            let Some(found) = table.estimate_at(row, column) else {
                is_nearer = false;
                continue;
            };
            let side = limit.map_or(-1.0, |limit| (limit - null).signum());
            margin = margin.min(side * found.sigmas_above(null));
            is_nearer &=
                limit.is_none_or(|limit| (found.value - limit).abs() < (found.value - null).abs());
            let varying = table
                .key_positions()
                .into_iter()
                .filter(|&at| rows.iter().any(|other| other[at] != row[at]));
            let place =
                listed(varying.map(|at| format!("{} = {}", table.columns[at].name, row[at])));
            let place = if place.is_empty() { place } else { format!(" at {place}") };
            parts.push(format!(
                "{found}{place}{}",
                limit.map_or(String::new(), |limit| format!(", for {}", short(limit)))
            ));
        }
        let status = match test {
            Test::Below(_) if margin <= -DECISIVE => Status::Contradicted,
            _ if margin < DECISIVE || !is_nearer => Status::Undecided,
            Test::Below(_) => Status::Confirmed,
            Test::TendsTo(..) => Status::Illustrated,
        };
        Ok(Claim {
            source: source.clone(),
            stated: stated.clone(),
            measured: format!("{} is {}", pick.quantity, parts.join("; ")),
            margin: format!("{margin:.0} standard errors from {}", short(null)),
            status,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::outcome::Status;
    use crate::{Experiment, Plan};
    use serde_json::json;

    /// Here R_m = 1/3 + (3m + 5)/(2(m + 1)(m + 2)(m + 3)), which is 0.3435 at m = 10.
    #[test]
    fn verdicts_follow_the_measured_risk() {
        let classes =
            ["2*x1", "2 - 2*x1"].map(|density| json!({ "prior": 0.5, "density": density }));
        let claim = |mut test: serde_json::Value| {
            (test["source"], test["stated"], test["quantity"]) =
                (json!("a"), json!("b"), json!("risk"));
            test
        };
        let file = json!({
            "problem": { "kind": "expression", "dimension": 1, "domain": [0, 1], "class": classes },
            "sampling": { "m": 10 },
            "claim": [
                claim(json!({ "below": 0.35 })),
                claim(json!({ "below": 0.34 })),
                claim(json!({ "tends_to": 0.3333, "rather_than": 0.5 })),
                claim(json!({ "tends_to": 0.25, "rather_than": 0.36 })),
            ],
        });
        let record = Plan::new(Experiment::from_value("a", &file).unwrap())
            .unwrap()
            .run(&estimator::Unobserved);
        let claims = record.unwrap().outcome.claims.into_iter().filter(|claim| claim.source == "a");
        let expected =
            [Status::Confirmed, Status::Contradicted, Status::Illustrated, Status::Undecided];
        assert_eq!(Vec::from_iter(claims.map(|claim| claim.status)), expected);
    }
}
