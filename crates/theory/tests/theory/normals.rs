//! Normal classes, and the values that are published for them.

use crate::*;
use nalgebra::DMatrix;
use sim::{Gaussian, GaussianClass, Normal, standard};
use theory::{Definiteness, NoCurvature};

pub fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

/// Equally likely classes, each given by its mean and covariance.
pub fn pair(classes: [(&[f64], &[f64]); 2]) -> Gaussian {
    let n = classes[0].0.len();
    let class = |(mean, covariance): (&[f64], &[f64])| {
        let covariance = DMatrix::from_row_slice(n, n, covariance);
        GaussianClass {
            prior: 0.5,
            components: vec![Normal { weight: 1.0, mean: mean.to_vec(), covariance }],
        }
    };
    Gaussian::new(n, &classes.map(class)).unwrap()
}

/// Round classes, each given by its prior, its mean along the first axis and its variance.
pub fn spherical(n: usize, classes: &[(f64, f64, f64)]) -> Gaussian {
    let class = |&(prior, first, variance): &(f64, f64, f64)| {
        let mean = (0..n).map(|axis| if axis == 0 { first } else { 0.0 }).collect();
        let covariance = DMatrix::identity(n, n) * variance;
        GaussianClass { prior, components: vec![Normal { weight: 1.0, mean, covariance }] }
    };
    Gaussian::new(n, &Vec::from_iter(classes.iter().map(class))).unwrap()
}

#[test]
fn two_unit_normals_have_the_published_risks() {
    let problem = standard("normals", None).unwrap();
    assert_covers(bayes_risk(&*problem), normal_tail(1.0), 1e-11);
    assert!((limit_risk(&*problem, 1).value - 0.22479975).abs() < 5e-9);
    for (k, published) in [(1, 0.2248), (7, 0.1746), (63, 0.1606)] {
        assert!((limit_risk(&*problem, k).value - published).abs() < 5e-5, "k = {k}");
    }
}

#[test]
fn fukunagas_and_breimans_problems_have_the_published_bayes_risks() {
    let risk = |name| bayes_risk(&*standard(name, None).unwrap());
    assert_covers(risk("fukunaga-i-i"), normal_tail(1.28), 1e-11);
    assert_covers(risk("twonorm"), normal_tail(2.0), 1e-11);
    // The boundary is the sphere |x|² = (32/3) ln 4, and |x|² is chi-square with 8 degrees of freedom.
    let beyond = |x: f64| libm::exp(-x / 2.0) * (1.0 + x / 2.0 + x * x / 8.0 + x * x * x / 48.0);
    let boundary = 32.0 / 3.0 * libm::log(4.0);
    let four_i = risk("fukunaga-i-4i");
    let lambda = risk("fukunaga-i-lambda");
    assert_covers(four_i, (beyond(boundary) + 1.0 - beyond(boundary / 4.0)) / 2.0, 1e-11);
    assert!(lambda.error < 1e-11, "{lambda}");
    let published = [
        (risk("fukunaga-i-i"), 0.1003),
        (four_i, 0.09),
        (lambda, 0.018),
        (risk("twonorm"), 0.02275),
    ];
    for (computed, value) in published {
        assert!((computed.value - value).abs() < 1e-4, "{computed} against {value}");
    }
}

#[test]
fn h_converges_above_two_dimensions_though_the_theorem_does_not_apply() {
    let prediction = |n| predict(&*standard("normals", Some(n)).unwrap(), 1);
    let five = prediction(5);
    assert_eq!(holding(&five), [true, true, false, true]);
    let curvature = five.predicted().unwrap();
    assert_eq!(curvature.definiteness(), Definiteness::Singular);
    assert!((curvature.c2(2.0, &DMatrix::identity(5, 5)).value - 0.19502).abs() < 5e-6);
    for n in [1, 2] {
        assert_eq!(prediction(n).no_curvature, Some(NoCurvature::Divergent));
    }
    let tilted = pair([(&[0.0, 0.0], &[1.0, 0.0, 0.0, 2.0]), (&[1.0, 0.0], &[2.0, 0.0, 0.0, 1.0])]);
    assert_eq!(predict(&tilted, 1).no_curvature, Some(NoCurvature::Divergent));
}

#[test]
fn h_of_correlated_normals_is_the_papers() {
    let shared = [1.0, 0.3, 0.1, 0.3, 0.8, -0.2, 0.1, -0.2, 1.1];
    let flat = pair([(&[0.0, 0.1, 0.0], &shared), (&[0.5, -0.4, 0.3], &shared)]);
    let nested = pair([(&[0.0, 0.0], &[1.0, 0.2, 0.2, 0.8]), (&[0.3, 0.0], &[2.0, 0.0, 0.0, 2.5])]);
    for (problem, reach, step) in [(flat, 16, 0.65), (nested, 70, 0.2)] {
        let nodes: Vec<_> = (-reach..=reach).map(|node| f64::from(node) * step).collect();
        let papers = tables::papers_h(&problem, 1, &nodes);
        let ours = predict(&problem, 1).curvature.unwrap();
        assert!((ours.h() - &papers).amax() < 1e-4 * papers.amax(), "{} {papers}", ours.h());
    }
}

#[test]
fn a_narrow_class_inside_a_wide_one_is_found() {
    let deviation: f64 = 1e-5;
    let problem = pair([(&[0.0], &[1.0]), (&[0.0], &[deviation * deviation])]);
    let boundary = (-2.0 * libm::log(deviation) / (deviation.powi(-2) - 1.0)).sqrt();
    let truth = 0.5 - normal_tail(boundary) + normal_tail(boundary / deviation);
    assert_covers(bayes_risk(&problem), truth, 1e-11);
}
