//! The literature's standard problems, and one of our own, by name.

use crate::error::{check_size, suggestion};
use crate::gauss_legendre::gauss_legendre;
use crate::{Fourier, Gaussian, GaussianClass, Normal, Problem, ProblemError};
use nalgebra::{DMatrix, DVector};
use std::sync::Arc;

type BuiltProblem = Result<Arc<dyn Problem>, ProblemError>;

/// A problem that [`standard`] knows.
#[derive(Clone, Copy, Debug)]
pub struct StandardProblem {
    /// What it is asked for by.
    pub name: &'static str,
    /// What it is, in one line.
    pub description: &'static str,
    /// Where it comes from.
    pub source: &'static str,
    /// Its dimension, unless another is asked for.
    pub dimension: usize,
    /// Whether it exists in other dimensions too.
    pub any_dimension: bool,
    build: fn(usize) -> BuiltProblem,
}

const FUKUNAGA: &str = "Fukunaga 1990, Introduction to Statistical Pattern Recognition";
const BREIMAN: &str = "Breiman 1996, Bias, Variance, and Arcing Classifiers";

/// Every problem that [`standard`] knows.
pub static STANDARD_PROBLEMS: &[StandardProblem] = &[
    StandardProblem {
        name: "ripples",
        description: "three classes on the torus, with waves that couple neighbouring axes",
        source: "this project",
        dimension: 2,
        any_dimension: true,
        build: |n| Ok(Arc::new(Fourier::ripples(n)?)),
    },
    StandardProblem {
        name: "normals",
        description: "N(−e₁, I) against N(e₁, I)",
        source: "Snapp, Psaltis and Venkatesh 1990",
        dimension: 5,
        any_dimension: true,
        build: |n| pair([-1.0, 1.0].map(|side| round(on_first_axis(n, side), 1.0))),
    },
    StandardProblem {
        name: "fukunaga-i-i",
        description: "N(0, I) against N(2.56 e₁, I)",
        source: FUKUNAGA,
        dimension: 8,
        any_dimension: true,
        build: |n| pair([0.0, 2.56].map(|shift| round(on_first_axis(n, shift), 1.0))),
    },
    StandardProblem {
        name: "fukunaga-i-4i",
        description: "N(0, I) against N(0, 4I)",
        source: FUKUNAGA,
        dimension: 8,
        any_dimension: true,
        build: |n| pair([1.0, 4.0].map(|variance| round(vec![0.0; n], variance))),
    },
    StandardProblem {
        name: "fukunaga-i-lambda",
        description: "N(0, I) against a normal with another mean and variance on each axis",
        source: FUKUNAGA,
        dimension: 8,
        any_dimension: false,
        build: |n| {
            let mean = vec![3.86, 3.10, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01];
            let variances = vec![8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73];
            let covariance = DMatrix::from_diagonal(&DVector::from_vec(variances));
            pair([round(vec![0.0; n], 1.0), Normal { weight: 1.0, mean, covariance }])
        },
    },
    StandardProblem {
        name: "twonorm",
        description: "N((a, …, a), I) against N(−(a, …, a), I), with a = 2/√n",
        source: BREIMAN,
        dimension: 20,
        any_dimension: true,
        build: |n| pair([2.0, -2.0].map(|length| round(on_diagonal(n, length), 1.0))),
    },
    StandardProblem {
        name: "ringnorm",
        description: "N(0, 4I) against N((a, …, a), I), with a = 1/√n",
        source: BREIMAN,
        dimension: 20,
        any_dimension: true,
        build: |n| pair([round(vec![0.0; n], 4.0), round(on_diagonal(n, 1.0), 1.0)]),
    },
    StandardProblem {
        name: "waveform",
        description: "three classes, each a random blend of two of three triangular waves, in noise",
        source: "Breiman, Friedman, Olshen and Stone 1984, Classification and Regression Trees",
        dimension: 21,
        any_dimension: false,
        build: |n| equally_likely([(7, 15), (7, 11), (15, 11)].map(|crests| blend(n, crests))),
    },
    StandardProblem {
        name: "ripley",
        description: "two classes in the plane, each an equal mixture of two normals",
        source: "Ripley 1996, Pattern Recognition and Neural Networks",
        dimension: 2,
        any_dimension: false,
        build: |_| {
            let half = |mean: [f64; 2]| Normal { weight: 0.5, ..round(mean.to_vec(), 0.03) };
            let means = [[[-0.7, 0.3], [0.3, 0.3]], [[-0.3, 0.7], [0.4, 0.7]]];
            equally_likely(means.map(|class| class.map(half).to_vec()))
        },
    },
];

/// One of the [`STANDARD_PROBLEMS`], in its usual dimension or the one given.
pub fn standard(name: &str, dimension: Option<usize>) -> Result<Arc<dyn Problem>, ProblemError> {
    let Some(problem) = STANDARD_PROBLEMS.iter().find(|problem| problem.name == name) else {
        let names: Vec<&str> = STANDARD_PROBLEMS.iter().map(|problem| problem.name).collect();
        let cure = suggestion(name, "the names", &names);
        let cause = format!("no standard problem is named `{name}`; {cure}");
        return Err(ProblemError::Setting { field: "name", cause });
    };
    let (usual, n) = (problem.dimension, dimension.unwrap_or(problem.dimension));
    if n != usual && !problem.any_dimension {
        let cause = format!("`{name}` has {usual} dimensions, not {n}; leave the dimension out");
        return Err(ProblemError::Setting { field: "dimension", cause });
    }
    check_size(n, 2)?;
    (problem.build)(n)
}

fn on_first_axis(n: usize, length: f64) -> Vec<f64> {
    (0..n).map(|axis| if axis == 0 { length } else { 0.0 }).collect()
}

fn on_diagonal(n: usize, length: f64) -> Vec<f64> {
    vec![length / (n as f64).sqrt(); n]
}

/// N(mean, variance · I).
fn round(mean: Vec<f64>, variance: f64) -> Normal {
    let covariance = DMatrix::from_diagonal_element(mean.len(), mean.len(), variance);
    Normal { weight: 1.0, mean, covariance }
}

/// u·h + (1 − u)·h′ + N(0, I), for triangles h and h′ of height 6 with these crests. Quadrature
/// over the uniform u makes it a finite mixture.
fn blend(n: usize, crests: (usize, usize)) -> Vec<Normal> {
    let triangle = |crest: usize, i: usize| 6usize.saturating_sub(crest.abs_diff(i)) as f64;
    let component = |(u, weight): (f64, f64)| {
        let mean = (1..=n).map(|i| u * triangle(crests.0, i) + (1.0 - u) * triangle(crests.1, i));
        Normal { weight, ..round(mean.collect(), 1.0) }
    };
    gauss_legendre(32).into_iter().map(component).collect()
}

fn pair(normals: [Normal; 2]) -> BuiltProblem {
    equally_likely(normals.map(|normal| vec![normal]))
}

fn equally_likely<const C: usize>(classes: [Vec<Normal>; C]) -> BuiltProblem {
    let n = classes[0][0].mean.len();
    let classes = classes.map(|components| GaussianClass { prior: 1.0 / C as f64, components });
    Ok(Arc::new(Gaussian::new(n, &classes)?))
}
