//! Claims about what follows the leading term: c3, c4, and the order of the remainder.

use super::analysis::{Analysis, TrendFit};
use crate::questions::prelude::*;

/// A fit tests a later term only if its error is under this share of the size that it is held to.
const RESOLVED: f64 = 0.1;

/// A measurement beside what it should be.
struct TermTest {
    measured: Estimate,
    expected: f64,
    /// The size that its error is held to.
    size: f64,
}

/// A statement about the later terms.
struct TermClaim {
    stated: &'static str,
    quantity: &'static str,
    /// Whether it is for a torus, or else for a box whose faces count.
    on_torus: bool,
    /// Whether it says that the measurement differs from the expected value.
    differs: bool,
    compare: fn(&TrendFit) -> Option<TermTest>,
}

const STATEMENTS: [TermClaim; 5] = [
    TermClaim {
        stated: "On a torus at p = 2, the next term is c4 m^(−4/n), with c4 from the mean over a ball",
        quantity: "c4",
        on_torus: true,
        differs: false,
        compare: |fit| {
            let c4 = fit.later.next?.c4;
            let measured = fit.later.c4?.allowing(c4.error);
            Some(TermTest { measured, expected: c4.value, size: c4.value })
        },
    },
    TermClaim {
        stated: "On a torus, the coefficient c3 of m^(−3/n) is zero",
        quantity: "c3",
        on_torus: true,
        differs: false,
        compare: third_term,
    },
    TermClaim {
        stated: "On a box, the coefficient c3 of m^(−3/n) is not zero",
        quantity: "c3",
        on_torus: false,
        differs: true,
        compare: third_term,
    },
    TermClaim {
        stated: "After c2 m^(−2/n) the remainder is O(m^(−3/n)); on a torus it falls as m^(−4/n)",
        quantity: "the remainder's exponent",
        on_torus: true,
        differs: false,
        compare: |fit| remainder(fit, 4.0),
    },
    TermClaim {
        stated: "After c2 m^(−2/n) the remainder is O(m^(−3/n)); on a box it falls at just that rate",
        quantity: "the remainder's exponent",
        on_torus: false,
        differs: false,
        compare: |fit| remainder(fit, 3.0),
    },
];

fn third_term(fit: &TrendFit) -> Option<TermTest> {
    Some(TermTest { measured: fit.later.c3?, expected: 0.0, size: fit.c2_theory?.value })
}

/// The exponent must be told from the next multiple of 1/n by five standard errors.
fn remainder(fit: &TrendFit, multiple: f64) -> Option<TermTest> {
    let step = (fit.trend.last.dimension() as f64).recip();
    Some(TermTest { measured: fit.later.remainder?, expected: multiple * step, size: 2.0 * step })
}

/// Adds a claim for each statement that every setting's main fit resolves. On a line, m^(−3/n) is
/// also the first term's own successor, so lines are left out.
pub(super) fn add_claims(analyses: &[Analysis], outcome: &mut Outcome) {
    for TermClaim { stated, quantity, on_torus, differs, compare } in STATEMENTS {
        let is_concerned = |one: &&Analysis| match one.setting.problem().support() {
            _ if one.setting.dimension() == 1 => false,
            Support::Torus(_) => on_torus,
            _ => !on_torus && one.predicted.scope() == Some(Scope::WithFaces),
        };
        let resolved = |one: &Analysis| {
            compare(one.main()).filter(|it| it.measured.std_error < RESOLVED * it.size.abs())
        };
        let all = analyses.iter().filter(is_concerned).map(resolved).collect::<Option<Vec<_>>>();
        let all = all.unwrap_or_default();
        let gap = |it: &TermTest| it.measured.sigmas_above(it.expected).abs();
        let doubt = |it: &TermTest| if differs { -gap(it) } else { gap(it) };
        let Some(worst) = all.iter().max_by(|a, b| doubt(a).total_cmp(&doubt(b))) else { continue };
        // A short series can miss for want of larger sizes, so a miss contradicts nothing.
        let is_large = |one: &Analysis| onset::is_large(one.main().trend);
        let agrees = (gap(worst) >= DECISIVE) == differs;
        let status = if agrees && analyses.iter().filter(is_concerned).all(is_large) {
            Status::Confirmed
        } else {
            Status::Undecided
        };
        let expected = rounded(worst.expected, 5);
        let measured = format!(
            "Of {}, the least favourable has {quantity} = {}, against {expected}",
            counted(all.len(), "fit"),
            worst.measured
        );
        let margin = format!("{:.1} standard errors from it", gap(worst));
        let source = "Snapp and Venkatesh, Theorem 1, carried on";
        outcome.claims.push(Claim::new(source, stated, measured, margin, status));
    }
}
