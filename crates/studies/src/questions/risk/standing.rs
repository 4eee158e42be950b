//! How Theorem 1 stands on each problem, and how its c2 compares with the measured one.

use super::analysis::{Analysis, DESCRIBED, TrendFit};
use crate::questions::prelude::*;
use indexmap::IndexMap;

/// A formula for c2 that is put to the test.
struct C2Formula {
    /// The settings that it is tested on.
    scope: Scope,
    /// What the summary calls it.
    name: &'static str,
    stated: &'static str,
    value: fn(&TrendFit) -> Option<Computed>,
}

const FORMULAS: [C2Formula; 4] = [
    C2Formula {
        scope: Scope::AsPrinted,
        name: "the theory",
        stated: "with c2 as given",
        value: |fit| fit.c2_theory,
    },
    C2Formula {
        scope: Scope::NormalTails,
        name: "the theory",
        stated: "with c2 as given, on normal classes",
        value: |fit| fit.c2_theory,
    },
    C2Formula {
        scope: Scope::WithFaces,
        name: "the theory with the faces' term",
        stated: "with the faces' term added to c2, on a box",
        value: |fit| fit.c2_theory,
    },
    C2Formula {
        scope: Scope::WithFaces,
        name: "the paper's formula",
        stated: "with c2 as given, on a box whose faces are not flat",
        value: |fit| Some(fit.c2_theory? + fit.c2_edges? * -1.0),
    },
];

/// Adds a claim for each formula that some fit of c2 tests.
pub fn add_coefficients(analyses: &[Analysis], outcome: &mut Outcome) {
    for C2Formula { scope, name, stated, value } in FORMULAS {
        let concerned = analyses.iter().filter(|one| one.predicted.scope() == Some(scope));
        let fits = concerned.flat_map(|one| &one.fits);
        let (pairs, trends): (Vec<_>, Vec<_>) =
            fits.filter_map(|fit| Some((fit.c2.zip(value(fit))?, fit.trend))).unzip();
        let errors =
            pairs.iter().map(|(fit, c2)| libm::hypot(fit.std_error, c2.error) / fit.value.abs());
        let Some(error) = errors.max_by(f64::total_cmp) else { continue };
        let measured =
            format!("{} of c2, to {} or better", counted(pairs.len(), "fit"), percent(error));
        let (status, sigmas) = onset::agreement(pairs.into_iter(), error, &trends);
        let (outcome_text, margin) = match sigmas {
            DECISIVE.. => ("missed by", format!("up to {} standard errors", rounded(sigmas, 2))),
            _ => ("matched", format!("within {sigmas:.1} standard errors")),
        };
        let advice = match (sigmas, status) {
            (DECISIVE.., Status::Undecided) => {
                " These sizes are too small to show the rate m^(−2/n); add a larger m."
            }
            _ => "",
        };
        outcome.summary.push(format!("In {measured}, {name} is {outcome_text} {margin}.{advice}"));
        outcome.claims.push(Claim::new(
            "Snapp and Venkatesh, Theorem 1",
            &format!("R_m = R∞ + c2 m^(−2/n) + …, {stated}"),
            measured,
            format!("{outcome_text} {margin}"),
            status,
        ));
    }
}

/// One line for each distinct thing that the theory says, with the settings that it holds for.
pub fn diagnosis(analyses: &[Analysis]) -> Vec<String> {
    let mut groups = IndexMap::<_, Vec<String>>::new();
    for one in analyses {
        groups.entry(standing(one)).or_default().push(one.setting.label().to_string());
    }
    let line = |(text, members): (String, Vec<String>)| match members.len() {
        count if analyses.len() > DESCRIBED => {
            format!("In {count} of {} settings: {text}", analyses.len())
        }
        count if count == analyses.len() => text,
        _ => format!("For {}: {text}", members.join("; ")),
    };
    let mut lines: Vec<String> = groups.into_iter().take(2 * DESCRIBED).map(line).collect();

    let applicable = analyses.iter().filter(|one| one.predicted.curvature().is_some());
    let onsets: Vec<Option<u64>> = applicable.map(|one| onset::among(one.main().trend)).collect();
    if let Some(latest) = onsets.iter().flatten().max() {
        lines.push(format!(
            "Among the measured sizes, the leading term is within 10% of the excess from m = {}.",
            size(*latest)
        ));
    }
    let by_c4 = analyses.iter().filter_map(|one| Some(one.main().later.next?.onset));
    if let Some(latest) = by_c4.filter(|onset| *onset < 1e18).reduce(f64::max) {
        let m = size(rounded(latest, 2).ceil() as u64);
        lines.push(format!(
            "By the predicted c4, the next term is under 10% of the leading one from m = {m}."
        ));
    }
    if let never @ 1.. = onsets.iter().filter(|onset| onset.is_none()).count() {
        lines.push(format!(
            "In {}, the largest m does not show the leading term within 10% of the excess.",
            counted(never, "setting")
        ));
    }
    lines
}

fn standing(Analysis { predicted, .. }: &Analysis) -> String {
    let Some(prediction) = &predicted.prediction else {
        return "Theorem 1 is for a fixed vote by rank. The excess is over R*, and its exponent is fitted.".into();
    };
    let h = match (&prediction.curvature, prediction.no_curvature) {
        (Some(curvature), _) => format!("H is {}", curvature.definiteness()),
        (None, reason) => {
            format!("There is no H: {}", reason.map_or_else(String::new, |it| it.to_string()))
        }
    };
    let failed = prediction.hypotheses.iter().filter(|hypothesis| !hypothesis.holds);
    let failed =
        Vec::from_iter(failed.map(|it| format!("that {}, but {}", it.statement, it.reason)));
    match (prediction.scope, predicted.setting.problem().support()) {
        (Some(Scope::AsPrinted), Support::Box(_)) => {
            format!("The box's faces add nothing, so Theorem 1 holds as printed, and {h}.")
        }
        (Some(Scope::AsPrinted), _) => format!("Every hypothesis of Theorem 1 holds, and {h}."),
        (Some(Scope::WithFaces), _) => format!(
            "The box's faces add a term that Theorem 1 leaves out. c2 and H include it, and {h}. \
             p = 2 need not be best; `repro theory` gives the best p."
        ),
        (Some(Scope::NormalTails), _) => format!(
            "Normal classes are not bounded away from zero, as Theorem 1 assumes, but its integral \
             converges and predicts c2. {h}."
        ),
        (None, _) if failed.is_empty() => {
            format!("c2 is not predicted, and the exponent is fitted. {h}.")
        }
        (None, _) => format!(
            "Theorem 1 does not apply, so c2 is not predicted and the exponent is fitted. It assumes {}. {h}.",
            failed.join("; ")
        ),
    }
}
