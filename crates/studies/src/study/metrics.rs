//! The metrics that an experiment names.

use crate::experiment::{Case, Experiment, Weights};
use anyhow::Result;
use knn::matrix::map_eigenvalues;
use knn::{Metric, Space, Vote};
use nalgebra::DMatrix;
use theory::Prediction;

/// One choice of p and weights.
#[derive(Clone, Debug)]
pub struct NamedSpace {
    /// The exponent.
    pub p: f64,
    /// The weights' name.
    pub weights: String,
    /// The metric, on the problem's torus if it has one.
    pub space: Space,
}

/// Every metric of the experiment, for one problem and vote.
pub fn metrics(experiment: &Experiment, case: &Case, vote: &Vote) -> Result<Vec<NamedSpace>> {
    let mut spaces = Vec::new();
    for (index, weights) in experiment.weights.iter().enumerate() {
        let fault = |cause: String| experiment.error_at(&format!("metric.weights.{index}"), cause);
        let matrix = matrix(weights, case, || best_weights(&predict(experiment, case, vote)))
            .map_err(fault)?;
        for &p in &experiment.p {
            let space = space(case, p, &matrix).map_err(|error| fault(error.to_string()))?;
            spaces.push(NamedSpace { p, weights: weights.name().into(), space });
        }
    }
    Ok(spaces)
}

/// What the theory says of a vote on a problem, under the experiment's costs.
pub(super) fn predict(experiment: &Experiment, case: &Case, vote: &Vote) -> Prediction {
    theory::predict(&*case.problem, vote, &experiment.rule.costs(case.problem.classes()))
}

/// The A with AᵀA ∝ H, or why there is none.
pub(super) fn best_weights(prediction: &Prediction) -> Result<DMatrix<f64>, String> {
    match (&prediction.curvature, &prediction.no_curvature) {
        (Some(curvature), _) => curvature.best_weights().map_err(|reason| reason.to_string()),
        (None, reason) => Err(format!(
            "no best weights exist: {}",
            reason.as_ref().map_or_else(String::new, ToString::to_string)
        )),
    }
}

/// The matrix that `weights` stands for.
pub(super) fn matrix(
    weights: &Weights,
    case: &Case,
    best: impl FnOnce() -> Result<DMatrix<f64>, String>,
) -> Result<DMatrix<f64>, String> {
    let n = case.problem.dimension();
    match weights {
        Weights::Identity => Ok(DMatrix::identity(n, n)),
        Weights::Optimal => best(),
        Weights::Named(_, matrix) => Ok(matrix.clone()),
    }
}

pub(super) fn space(case: &Case, p: f64, matrix: &DMatrix<f64>) -> Result<Space, knn::MetricError> {
    Space::new(Metric::new(p, matrix)?, case.problem.support().periods().as_deref())
}

/// The symmetric A with determinant 1 whose logarithm has these coordinates: first those in an
/// orthogonal basis of diagonals with zero trace, then the entries above the diagonal.
pub(super) fn from_logarithm(n: usize, coordinates: &[f64]) -> DMatrix<f64> {
    let mut logarithm = DMatrix::zeros(n, n);
    for (last, coordinate) in (1..n).zip(coordinates) {
        let unit = coordinate * (2.0 / (last * (last + 1)) as f64).sqrt();
        (0..last).for_each(|i| logarithm[(i, i)] += unit);
        logarithm[(last, last)] -= unit * last as f64;
    }
    let above = (0..n).flat_map(|j| (0..j).map(move |i| (i, j)));
    for ((i, j), &coordinate) in above.zip(&coordinates[n - 1..]) {
        (logarithm[(i, j)], logarithm[(j, i)]) = (coordinate, coordinate);
    }
    map_eigenvalues(logarithm, libm::exp)
}

/// The inverse of [`from_logarithm`].
pub(super) fn logarithm(matrix: &DMatrix<f64>) -> Vec<f64> {
    let (n, logarithm) = (matrix.nrows(), map_eigenvalues(matrix.clone(), libm::log));
    let diagonal = |last: usize| {
        let sum: f64 = (0..last).map(|i| logarithm[(i, i)] - logarithm[(last, last)]).sum();
        sum / ((2 * last * (last + 1)) as f64).sqrt()
    };
    let above = (0..n).flat_map(|j| (0..j).map(move |i| (i, j)));
    (1..n).map(diagonal).chain(above.map(|entry| logarithm[entry])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_undo_exponentials() {
        let coordinates = [0.3, -0.2, 0.1, 0.5, -0.4];
        let matrix = from_logarithm(3, &coordinates);
        assert!((matrix.determinant() - 1.0).abs() < 1e-12);
        assert!(logarithm(&matrix).iter().zip(coordinates).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
