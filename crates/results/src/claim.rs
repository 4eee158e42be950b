//! The verdicts on the `[[claim]]` entries of an experiment.

use crate::outcome::{Claim, DECISIVE, Status};
use crate::picked::picked_rows;
use crate::table::Table;
use common::Result;
use common::wording::{listed, short};
use experiment::{Experiment, Statement, Test};

/// The verdict of these results on each `[[claim]]`.
pub fn claims(experiment: &Experiment, tables: &[Table]) -> impl Iterator<Item = Result<Claim>> {
    experiment.statements.iter().map(|statement| judge(experiment, statement, tables))
}

fn judge(
    experiment: &Experiment,
    Statement { pick, source, stated, test }: &Statement,
    tables: &[Table],
) -> Result<Claim> {
    let (table, column, rows) = picked_rows(experiment, pick, tables)?;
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
            return Err(experiment.error_at(&format!("{}.tends_to", pick.key), message));
        }
    };
    let mut parts = Vec::new();
    let mut margin = f64::INFINITY;
    let mut is_nearer = true;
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
        let place = listed(varying.map(|at| format!("{} = {}", table.columns[at].name, row[at])));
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
