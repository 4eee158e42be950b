//! c₄, against the values that the exact risks give.

use crate::*;
use nalgebra::DMatrix;
use sim::{Fourier, FourierClass, Interval, Wave};
use theory::{Effort, Theory};

#[test]
fn c4_is_that_of_the_exact_risks() {
    let cases = [
        ("plane", 1, -9.580),
        ("plane", 3, -2.267),
        ("space", 1, -1.295216),
        ("space", 2, -2.158694),
    ];
    for (name, k, truth) in cases {
        let (problem, ties, costs) = tables::experiment(name);
        let identity = DMatrix::identity(problem.dimension(), problem.dimension());
        let theory = Theory::new(&problem, &costs, Effort::Thorough);
        let c4 = theory.next_term(&Vote::majority(k, ties), &identity).unwrap().c4;
        let digit = if name == "plane" { 1e-3 } else { 1e-6 };
        assert!((c4.value - truth).abs() < digit && c4.error < 1e-6, "{name}, k = {k}: {c4}");
    }
}

/// With η = (1 ± b cos 2πx)/2 on a circle, the nearest distance r has the density 2m(1 − 2r)^(m − 1),
/// and the excess is (b²/4) E(1 − cos 2πr) = (b²/4)(π²/((m + 1)(m + 2)) − π⁴/m⁴ + …).
#[test]
fn c4_on_a_circle_has_its_closed_form() {
    let classes = [(0.5, "1 + 0.8*cos(2*pi*x1)"), (0.5, "1 - 0.8*cos(2*pi*x1)")];
    let problem = formulas::problem(&[Interval::UNIT], true, &classes);
    let costs = Costs::zero_one(2);
    let theory = Theory::new(&problem, &costs, Effort::Quick);
    let next =
        theory.next_term(&Vote::majority(1, Ties::Nearest), &DMatrix::identity(1, 1)).unwrap();
    let square = std::f64::consts::PI.powi(2);
    assert_covers(next.c4, 0.16 * (7.0 * square - square * square), 1e-6);
    assert_eq!(next.onset, 30.0);
}

/// Waves have Δ²g in closed form, and formulas get it from differences.
#[test]
fn waves_and_their_formulas_have_one_c4() {
    let class = |prior, frequency: [i32; 2], amplitude| {
        let wave = Wave { frequency: frequency.to_vec(), amplitude, phase: 0.0 };
        FourierClass { prior, waves: vec![wave] }
    };
    let waves = Fourier::new(2, &[class(0.4, [2, 1], 0.5), class(0.6, [0, 1], 0.3)]).unwrap();
    let classes = [(0.4, "1 + 0.5*cos(2*pi*(2*x1 + x2))"), (0.6, "1 + 0.3*cos(2*pi*x2)")];
    let typed = formulas::problem(&[Interval::UNIT; 2], true, &classes);
    let costs = Costs::zero_one(2);
    let sheared = DMatrix::from_row_slice(2, 2, &[1.0, 0.3, -0.2, 2.0]);
    let [exact, differenced] = [&waves as &dyn Problem, &typed].map(|problem| {
        let theory = Theory::new(problem, &costs, Effort::Thorough);
        theory.next_term(&Vote::majority(3, Ties::Nearest), &sheared).unwrap().c4
    });
    assert_covers(exact + differenced * -1.0, 0.0, 1e-6 * exact.value.abs());
}

/// Stretching the torus and undoing that with the weights changes nothing.
#[test]
fn c4_follows_the_weights() {
    let costs = Costs::zero_one(2);
    let vote = Vote::samworth(4, 2, Ties::Nearest);
    let [plain, stretched] = [1.0, 3.0].map(|length: f64| {
        let first = format!("2 + cos(2*pi*(x1/{length} + x2))");
        let sides = [Interval { low: 0.0, high: length }, Interval::UNIT];
        let problem = formulas::problem(&sides, true, &[(0.4, &first), (0.6, "2 + sin(2*pi*x2)")]);
        let a = DMatrix::from_row_slice(2, 2, &[1.0 / length, 0.3, 0.2 / length, 1.0]);
        Theory::new(&problem, &costs, Effort::Quick).next_term(&vote, &a).unwrap().c4
    });
    assert_covers(stretched + plain * -1.0, 0.0, 1e-5);
}
