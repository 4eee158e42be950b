//! What follows the leading term: c3, c4, and the order of the remainder.

use super::{Analysis, Fitted};
use crate::study::Predicted;
use crate::study::simulation::Trace;
use common::Estimate;
use common::wording::{counted, rounded};
use estimator::fit::Curve;
use results::outcome::{Claim, DECISIVE, Outcome, Status};
use sim::Support;
use theory::{NextTerm, Scope};

/// A fit tests a later term only if its error is under this share of the size that it is held to.
const RESOLVED: f64 = 0.1;

/// The later terms of one curve. They are known for p = 2, on a torus or a box.
#[derive(Default)]
pub(super) struct Orders {
    /// The predicted c4.
    pub next: Option<NextTerm>,
    /// The fitted one.
    pub c4: Option<Estimate>,
    /// The coefficient of m^(−3/n), in a fit that allows every multiple of 1/n.
    pub c3: Option<Estimate>,
    /// The exponent with which the excess less the predicted leading term falls.
    pub remainder: Option<Estimate>,
}

impl Orders {
    pub fn new(predicted: &Predicted, trace: &Trace, excess: &Curve) -> Self {
        let is_bounded = predicted.scope().is_some_and(|scope| scope != Scope::NormalTails);
        let Some(c2) = predicted.c2(&trace.metric).filter(|_| is_bounded && trace.named.p == 2.0)
        else {
            return Self::default();
        };
        let (n, exponents) = (trace.setting.dimension() as f64, predicted.exponents());
        let every = Vec::from_iter((2..10).map(|power| f64::from(power) / n));
        let (next, fourth) =
            (predicted.next_term(&trace.metric), exponents.iter().position(|it| *it == 4.0 / n));
        let remainder = excess.less(|m| {
            let leading = c2 * libm::pow(m, -2.0 / n);
            Estimate { value: leading.value, std_error: leading.error }
        });
        Self {
            next,
            c4: next.and(fourth).and_then(|term| excess.coefficient(&exponents, term)),
            c3: excess.coefficient(&every, 1),
            remainder: remainder.power_law().map(|law| law.exponent),
        }
    }
}

/// A measurement beside what it should be.
struct Comparison {
    measured: Estimate,
    expected: f64,
    /// The size that its error is held to.
    size: f64,
}

/// A statement about the later terms.
struct Statement {
    stated: &'static str,
    quantity: &'static str,
    /// Whether it is for a torus, or else for a box whose faces count.
    on_torus: bool,
    /// Whether it says that the measurement differs from the expected value.
    differs: bool,
    compare: fn(&Fitted) -> Option<Comparison>,
}

const STATEMENTS: [Statement; 5] = [
    Statement {
        stated: "On a torus at p = 2, the next term is c4 m^(−4/n), with c4 from the mean over a ball",
        quantity: "c4",
        on_torus: true,
        differs: false,
        compare: |curve| {
            let (fit, c4) = (curve.orders.c4?, curve.orders.next?.c4);
            let measured = Estimate { std_error: libm::hypot(fit.std_error, c4.error), ..fit };
            Some(Comparison { measured, expected: c4.value, size: c4.value })
        },
    },
    Statement {
        stated: "On a torus, the coefficient c3 of m^(−3/n) is zero",
        quantity: "c3",
        on_torus: true,
        differs: false,
        compare: third_term,
    },
    Statement {
        stated: "On a box, the coefficient c3 of m^(−3/n) is not zero",
        quantity: "c3",
        on_torus: false,
        differs: true,
        compare: third_term,
    },
    Statement {
        stated: "After c2 m^(−2/n) the remainder is O(m^(−3/n)); on a torus it falls as m^(−4/n)",
        quantity: "the remainder's exponent",
        on_torus: true,
        differs: false,
        compare: |curve| remainder(curve, 4.0),
    },
    Statement {
        stated: "After c2 m^(−2/n) the remainder is O(m^(−3/n)); on a box it falls at just that rate",
        quantity: "the remainder's exponent",
        on_torus: false,
        differs: false,
        compare: |curve| remainder(curve, 3.0),
    },
];

fn third_term(curve: &Fitted) -> Option<Comparison> {
    Some(Comparison { measured: curve.orders.c3?, expected: 0.0, size: curve.c2_theory?.value })
}

/// The exponent must be told from the next multiple of 1/n by five standard errors.
fn remainder(curve: &Fitted, multiple: f64) -> Option<Comparison> {
    let step = (curve.trace.setting.dimension() as f64).recip();
    Some(Comparison {
        measured: curve.orders.remainder?,
        expected: multiple * step,
        size: 2.0 * step,
    })
}

/// Adds a claim for each statement that every setting's main curve resolves. On a line, m^(−3/n) is
/// also the first term's own successor, so lines are left out.
pub(super) fn add_claims(analyses: &[Analysis], outcome: &mut Outcome) {
    for Statement { stated, quantity, on_torus, differs, compare } in STATEMENTS {
        let is_concerned = |one: &&Analysis| match one.setting.case.problem.support() {
            _ if one.setting.dimension() == 1 => false,
            Support::Torus(_) => on_torus,
            _ => !on_torus && one.predicted.scope() == Some(Scope::WithFaces),
        };
        let resolved = |one: &Analysis| {
            compare(one.main()).filter(|it| it.measured.std_error < RESOLVED * it.size.abs())
        };
        let all = analyses.iter().filter(is_concerned).map(resolved).collect::<Option<Vec<_>>>();
        let all = all.unwrap_or_default();
        let gap = |it: &Comparison| it.measured.sigmas_above(it.expected).abs();
        let doubt = |it: &Comparison| if differs { -gap(it) } else { gap(it) };
        let Some(worst) = all.iter().max_by(|a, b| doubt(a).total_cmp(&doubt(b))) else { continue };
        // A short series can miss for want of larger sizes, so a miss contradicts nothing.
        let is_large =
            |one: &Analysis| crate::study::onset::is_large(one.predicted, one.main().trace);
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
        outcome.claims.push(Claim {
            source: "Snapp and Venkatesh, Theorem 1, carried on".into(),
            stated: stated.into(),
            measured,
            margin: format!("{:.1} standard errors from it", gap(worst)),
            status,
        });
    }
}
