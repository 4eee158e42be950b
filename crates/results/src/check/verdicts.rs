//! Stored verdicts and claims, against the stored margins and a fresh run.
//!
//! Near its threshold a verdict may be undecided on one seed and decided on another. So each is
//! held to its own margin, and that margin to the fresh one. No two seeds give opposite verdicts.

use super::comparison::ERROR_FACTOR;
use crate::outcome::{DECISIVE, Outcome, Status, Verdict};
use crate::table::Role;
use common::Value;

/// Two margins may differ by this much through noise alone: 8 standard errors of their difference.
const MARGIN_NOISE: f64 = 11.3;

pub(super) fn disagreements(fresh: &Outcome, stored: &Outcome) -> Vec<String> {
    let mut found = Vec::new();
    let settings =
        |outcome: &Outcome| Vec::from_iter(outcome.verdicts.iter().map(Verdict::setting));
    if settings(fresh) != settings(stored) {
        found.push("result.json has verdicts for other settings than the experiment's".into());
    }
    let tabled = tabled_verdicts(fresh, stored);
    for (index, (ours, theirs)) in fresh.verdicts.iter().zip(&stored.verdicts).enumerate() {
        let setting = ours.setting();
        let margin = theirs.margin;
        let is_tabled = tabled.get(index).is_some_and(|cells| {
            matches!(&cells[..], [verdict, lead] if **verdict == theirs.verdict.to_string().into()
                && lead.number().filter(|lead| lead.is_finite()) == margin)
        });
        if !is_tabled || !follows_from_margin(theirs) {
            found.push(format!(
                "the stored verdict at {setting} does not fit its stored row and margin"
            ));
        } else if are_opposed(ours.verdict, theirs.verdict) || !are_like(ours.margin, margin) {
            let [ours, theirs] = [ours, theirs].map(|each| {
                format!("{} by {:.1} standard errors", each.verdict, each.margin.unwrap_or(0.0))
            });
            found.push(format!("the verdict at {setting} is {ours}, and {theirs} in result.json"));
        }
    }

    // Claims are matched in order, since a study can state one several times.
    let mut unmatched = Vec::from_iter(&stored.claims);
    for ours in &fresh.claims {
        let at = unmatched
            .iter()
            .position(|theirs| (&theirs.source, &theirs.stated) == (&ours.source, &ours.stated));
        let status = at.map(|at| unmatched.remove(at).status);
        if let Some(status) = status.filter(|status| are_opposed(ours.status, *status)) {
            found.push(format!(
                "\"{}\" is {}, and {status} in result.json",
                ours.stated, ours.status
            ));
        }
    }
    found
}

/// The cells that repeat each stored verdict in a table.
fn tabled_verdicts<'a>(fresh: &Outcome, stored: &'a Outcome) -> Vec<Vec<&'a Value>> {
    let mut rows = Vec::new();
    for ours in &fresh.tables {
        let columns = ours.columns.iter().filter(|column| column.role == Role::Verdict);
        let Some(theirs) = stored.tables.iter().find(|table| table.name == ours.name) else {
            continue;
        };
        let positions = Vec::from_iter(columns.filter_map(|column| theirs.position(&column.name)));
        let cells = theirs.rows.iter().map(|row| positions.iter().map(|&at| &row[at]).collect());
        rows.extend(cells.filter(|_| !positions.is_empty()));
    }
    rows
}

fn follows_from_margin(Verdict { verdict, margin, closest_rival, .. }: &Verdict) -> bool {
    // A lead without sampling error is stored as no margin.
    let is_past =
        |sign: f64| closest_rival.is_some() && margin.is_none_or(|lead| sign * lead >= DECISIVE);
    match verdict {
        Status::Confirmed => is_past(1.0),
        Status::Contradicted => is_past(-1.0),
        Status::Undecided => true,
        Status::Illustrated => false,
    }
}

fn are_opposed(ours: Status, theirs: Status) -> bool {
    ours != theirs && ours != Status::Undecided && theirs != Status::Undecided
}

/// Whether noise, and a standard error at another stage, can turn one margin into the other.
fn are_like(ours: Option<f64>, theirs: Option<f64>) -> bool {
    let reaches = |from: f64, to: f64| {
        let least = (from.abs() - MARGIN_NOISE).max(0.0) / ERROR_FACTOR - MARGIN_NOISE;
        to * from.signum() >= least || from.abs() < MARGIN_NOISE
    };
    ours.zip(theirs).is_none_or(|(ours, theirs)| reaches(ours, theirs) && reaches(theirs, ours))
}
