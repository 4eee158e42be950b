//! Ill-conditioned matrices, and axes in very different units.

use crate::*;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use sim::{Fourier, FourierClass, Gaussian, GaussianClass, Interval, Normal, Wave};
use theory::Definiteness;

#[test]
fn c2_of_an_ill_conditioned_matrix_is_within_its_error() {
    let class = |amplitude: f64| {
        let frequency = |axis| (0..4).map(|i| i32::from(i == axis)).collect();
        let wave = |axis| Wave { frequency: frequency(axis), amplitude, phase: 0.0 };
        FourierClass { prior: 0.5, waves: (0..4).map(wave).collect() }
    };
    let problem = Fourier::new(4, &[class(0.2), class(-0.2)]).unwrap();
    let curvature = predict(&problem, 1).curvature.unwrap();
    let plain = curvature.c2(2.0, &DMatrix::identity(4, 4)).value;
    // I + t·vvᵀ holds whole numbers, and has the eigenvalues 1, 1, 1 and 1 + 39t.
    let v = DVector::from_column_slice(&[2.0, 1.0, 3.0, 5.0]);
    for (t, precision) in [(1e2, 1e-10), (3e4, 1e-7), (1e9, 1e-2)] {
        let largest: f64 = 1.0 + 39.0 * t;
        let truth = plain * largest.sqrt() * (3.0 + largest.powi(-2)) / 4.0;
        let c2 = curvature.c2(2.0, &(DMatrix::identity(4, 4) + &v * v.transpose() * t));
        assert_covers(c2, truth, precision * truth);
    }
}

/// Waves on a torus, or three normal classes, with each axis stretched by its `unit`.
fn stretched(seed: u64, units: &[f64; 3]) -> Box<dyn Problem> {
    let mut random = sim::stream(seed, &[]);
    if seed.is_multiple_of(2) {
        let phases = ["x1/A", "x2/B", "x3/C + x1/A"];
        let waves =
            phases.map(|phase| format!("{}*cos(2*pi*({phase}))", random.random_range(0.1..0.3)));
        let u = ["A", "B", "C"].iter().zip(units);
        let u = u
            .fold(waves.join(" + "), |text, (name, unit)| text.replace(name, &format!("{unit:e}")));
        let (first, second) = (format!("1 + ({u})"), format!("1 - ({u})"));
        let sides = units.map(|high| Interval { low: 0.0, high });
        return Box::new(formulas::problem(&sides, true, &[(0.5, &first), (0.5, &second)]));
    }
    let root = DMatrix::from_fn(3, 3, |i, j| {
        (f64::from(i == j) + random.random_range(-0.3..0.3)) * units[j]
    });
    let class = |_| {
        let mean = units.iter().map(|unit| unit * random.random_range(-1.0..1.0)).collect();
        let normal = Normal { weight: 1.0, mean, covariance: root.tr_mul(&root) };
        GaussianClass { prior: 1.0 / 3.0, components: vec![normal] }
    };
    Box::new(Gaussian::new(3, &[0, 1, 2].map(class)).unwrap())
}

#[test]
fn rescaling_an_axis_with_its_weight_changes_no_prediction() {
    for seed in 0..6 {
        let mut random = sim::stream(seed, &[1]);
        let units = [(); 3].map(|()| libm::pow(10.0, random.random_range(-9.0..9.0)));
        let a = DMatrix::from_fn(3, 3, |i, j| f64::from(i == j) + random.random_range(-0.4..0.4));
        let plain = predict(&*stretched(seed, &[1.0; 3]), 3);
        let scaled = predict(&*stretched(seed, &units), 3);
        let agree = |a: Computed, b: Computed| {
            assert!((a.value - b.value).abs() <= a.error + b.error, "{units:?}: {a:?} and {b:?}");
            assert!(b.error < 1e-6 * b.value.abs(), "{units:?}: {b:?}");
        };
        agree(plain.limit_risk, scaled.limit_risk);
        assert_eq!(holding(&plain), holding(&scaled));
        let plain = plain.curvature.unwrap();
        let scaled = scaled.curvature.unwrap();
        agree(plain.c2(1.5, &a), scaled.c2(1.5, &a.map_with_location(|_, j, x| x / units[j])));
        assert_eq!(plain.definiteness(), scaled.definiteness());
        assert_eq!(plain.definiteness() == Definiteness::Positive, seed.is_multiple_of(2));
        assert_eq!(plain.best_weights().err(), scaled.best_weights().err());
        if let (Ok(first), Ok(second)) = (plain.best_weights(), scaled.best_weights()) {
            agree(plain.c2(2.0, &first), scaled.c2(2.0, &second));
        }
    }
}

#[test]
fn the_error_covers_a_covariance_that_is_nearly_singular() {
    // The classes differ along (1, −1), where the variance is the exact difference of the entries.
    let (variance, shared): (f64, f64) = (3.0, 3.0 - 1e-11);
    let offset = (2.0 * (variance - shared)).sqrt();
    let covariance = [variance, shared, shared, variance];
    let problem = normals::pair([(&[0.0, 0.0], &covariance), (&[offset, -offset], &covariance)]);
    assert_covers(bayes_risk(&problem), normals::normal_tail(1.0), 1e-3);
}
