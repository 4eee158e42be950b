//! Numerical normalisation, against closed forms.

use crate::catalogue::{cube, typed};
use sim::formula::Formula;
use sim::{Interval, Problem};
use std::f64::consts::{E, PI};

/// I₀(1), the mean of exp(cos θ).
const BESSEL: f64 = 1.266_065_877_752_008_4;

/// Checks the mass to `tolerance`, and that the stated error is neither too small nor useless.
#[track_caller]
fn assert_mass(text: &str, domain: Vec<Interval>, truth: f64, tolerance: f64) {
    let names: Vec<String> = (1..=domain.len()).map(|axis| format!("x{axis}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let point: Vec<f64> =
        (0..domain.len()).map(|axis| domain[axis].at([0.45, 0.55][axis % 2])).collect();
    let problem =
        typed(domain, false, &[text, "1"]).unwrap_or_else(|error| panic!("{text}: {error}"));
    let raw = Formula::parse(text, &names, &[].into()).unwrap().value(&point);
    let mass = 0.5 * raw / problem.joint_at(&point)[0];
    let error = (mass / truth - 1.0).abs();
    let stated = problem.normalisation_error();
    assert!(error <= tolerance, "{text}: the mass is off by {error:e}");
    assert!(
        error <= stated + 1e-14 && stated <= 100.0 * tolerance,
        "{text}: {stated:e} for {error:e}"
    );
}

/// `term` for each axis from 1 to `count`, with `#` its number and `@` the next, joined by `link`.
fn repeated(term: &str, link: &str, count: usize) -> String {
    let term = |i: usize| term.replace('#', &i.to_string()).replace('@', &(i + 1).to_string());
    (1..=count).map(term).collect::<Vec<_>>().join(link)
}

#[test]
fn on_a_line() {
    for (text, truth) in [
        ("x1*(1 - x1)", 1.0 / 6.0),
        ("x1 - x1^2", 1.0 / 6.0),
        ("x1^2 - 0.6*x1 + 0.09", 1.0 / 3.0 - 0.21),
        ("sqrt(x1)", 2.0 / 3.0),
        ("x1^0.1", 1.0 / 1.1),
        ("sqrt(x1 - x1^2)", PI / 8.0),
        ("1 + cos(2*pi*x1)", 1.0),
        ("exp(cos(200*pi*x1))", BESSEL),
        ("1/(1e-6 + x1^2)", 1e3 * libm::atan(1e3)),
        ("floor(7*x1) + (x1 < 0.1)", 3.1),
        ("if(x1 > 0.2, ln(x1 + 0.8), 0)", 1.8 * libm::log(1.8) - 0.8),
        ("exp(-1/x1)", 0.148_495_506_775_922_05),
    ] {
        assert_mass(text, cube(1, 0.0, 1.0), truth, 1e-13);
    }
}

#[test]
fn narrow_peaks_are_found() {
    let line = || cube(1, 0.0, 1.0);
    let square = || cube(2, 0.0, 1.0);
    assert_mass("1 + 1e9*exp(-1e18*(x1 - 0.3)^2)", line(), 1.0 + PI.sqrt(), 1e-7);
    assert_mass(
        "(1 + x1)*(1 + 0.01*exp(-1e10*(x1 - 0.3)^2))",
        line(),
        1.5 + 1.3e-7 * PI.sqrt(),
        1e-13,
    );
    assert_mass("max(1, 1e6*(abs(x1 - 0.7) < 1e-6))", line(), 3.0 - 2e-6, 1e-9);
    let spot = "(x1 - 0.3)^2 + (x2 - 0.6)^2";
    assert_mass(
        &format!("(1 + x1*x2)*(1 + 1e9*exp(-1e10*({spot})))"),
        square(),
        1.25 + 0.118 * PI,
        1e-10,
    );
    assert_mass(&format!("if({spot} < 1e-8, 1e8, 1)"), square(), 1.0 + PI * (1.0 - 1e-8), 1e-7);
    assert_mass("1 + 1e3*exp(-1e6*(x1 + x2 - 0.5)^2)", square(), 1.0 + 0.5 * PI.sqrt(), 1e-10);
}

#[test]
fn jumps_along_curves() {
    let square = || cube(2, -1.0, 1.0);
    assert_mass("x1^2 + x2^2 < 0.81", square(), 0.81 * PI, 1e-10);
    assert_mass("1 + (x2 > 0.3*x1 + 0.1)", square(), 5.8, 1e-10);
    assert_mass("abs(x1 - x2)", square(), 8.0 / 3.0, 1e-10);
    assert_mass("sqrt(max(0, 1 - x1^2 - x2^2))", square(), 2.0 * PI / 3.0, 1e-7);
    assert_mass(
        "if(x1^2 + x2^2 < 1, exp(-1/(1 - x1^2 - x2^2)), 0)",
        square(),
        PI * 0.148_495_506_775_922_05,
        1e-11,
    );
    assert_mass("x1^2 + x2^2 + x3^2 < 1", cube(3, -1.0, 1.0), 4.0 * PI / 3.0, 1e-5);
}

#[test]
fn in_many_dimensions() {
    let unit = |n| cube(n, 0.0, 1.0);
    let bell = format!("exp(-({})/2)", repeated("x#^2", " + ", 32));
    assert_mass(&bell, cube(32, -9.0, 9.0), (2.0 * PI).powi(16), 1e-12);
    assert_mass(
        &format!("1 + {}", repeated("(x# < 0.9)*x#", "*", 20)),
        unit(20),
        1.0 + 0.405f64.powi(20),
        1e-13,
    );
    assert_mass(
        "exp(-2000*(x1^2 - x1 + 0.25) - x2 + x3)",
        unit(3),
        (PI / 2e3).sqrt() * (E - 1.0).powi(2) / E,
        1e-12,
    );
    let spike = repeated("exp(-1e6*(x# - 0.5)^2)*1e3/sqrt(pi)", "*", 5);
    assert_mass(&format!("1 + x2 - 2*x1*x2 + {spike}"), unit(5), 2.0, 1e-10);
    assert_mass("exp(-x1^2 - x1*x2 - x2^2)", cube(2, -8.0, 8.0), 2.0 * PI / 3f64.sqrt(), 1e-13);
    for (n, tolerance) in [(3, 1e-13), (4, 1e-13), (5, 1e-11), (6, 1e-5)] {
        let chain = format!("exp({})", repeated("cos(2*pi*(x# + x@))", " + ", n - 1));
        assert_mass(&chain, unit(n), BESSEL.powi(n as i32 - 1), tolerance);
    }
    assert_mass(&format!("(1 + {})^2", repeated("x#", " + ", 24)), unit(24), 171.0, 1e-5);
}

#[test]
fn entropies_are_zero_where_their_logarithms_are_infinite() {
    assert_mass("-x1*ln(x1)", cube(1, 0.0, 1.0), 0.25, 1e-13);
    assert_mass("-x1*ln(x1) - (1 - x1)*ln(1 - x1)", cube(1, 0.0, 1.0), 0.5, 1e-13);
}

#[test]
fn a_faint_peak_counts_where_it_scales_a_wave() {
    let text = "(2 + sin(2*pi*(x1 + x2)))*(1 + 0.1*exp(-((x1 - 0.3)^2 + (x2 - 0.7)^2)/1e-8))";
    assert_mass(text, cube(2, 0.0, 1.0), 2.0 + 0.2 * PI * 1e-8, 1e-12);
}

#[test]
fn a_peak_in_five_dimensions_may_stand_on_a_falling_slope() {
    let peak = repeated("exp(-((x# - 0.5)/0.001)^2)/(sqrt(pi)*0.001)", "*", 5);
    assert_mass(&format!("2 - 2*x1 + {peak}"), cube(5, 0.0, 1.0), 2.0, 1e-11);
}
