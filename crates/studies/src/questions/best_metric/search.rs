//! Newton's method on measured excesses, with common random numbers.
//!
//! A metric's coordinates are 1/p, then those of ln A. Each round measures a stencil around the
//! current point, fits a quadratic, and steps towards its minimum.

use crate::framework::{Address, NamedMetric};
use crate::questions::shared::logarithm::from_logarithm;
use crate::tasks::simulation::Simulated;
use common::{Estimate, Result};
use estimator::{Measurement, Replicates};
use experiment::Experiment;
use knn::matrix::map_eigenvalues;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

/// The stencil's half-width in each round: wide while it travels, then narrow for a true quadratic.
const WIDTHS: [f64; 5] = [0.2, 0.2, 0.15, 0.1, 0.05];
/// No step is longer than this many half-widths, since the quadratic is not trusted farther out.
const STRIDE: f64 = 3.0;
/// The bound on each coordinate of ln A, which allows one axis twenty times another.
const MAX_LOGARITHM: f64 = 1.5;
/// The streams of random numbers for the search, and for confirming its winner.
const SEARCH: u64 = 0;
const CONFIRMATION: u64 = 1;

/// The search's answer, and measurements on fresh random numbers.
#[derive(Serialize, Deserialize)]
pub struct Winner {
    /// 1/p, then the coordinates of ln A.
    pub coordinates: Vec<Estimate>,
    pub measured: Simulated,
    /// p = 2 with A = I.
    pub plain: Simulated,
    /// p = 2 with AᵀA ∝ H, where that exists.
    pub predicted: Option<Simulated>,
}

impl Winner {
    pub fn metric(&self, n: usize) -> (f64, DMatrix<f64>) {
        metric(n, self.coordinates.iter().map(|each| each.value))
    }

    pub fn is_at_the_edge(&self) -> bool {
        self.coordinates[1..].iter().any(|each| each.value.abs() >= MAX_LOGARITHM)
    }
}

fn metric(n: usize, coordinates: impl Iterator<Item = f64>) -> (f64, DMatrix<f64>) {
    let coordinates = Vec::from_iter(coordinates);
    (coordinates[0].recip(), from_logarithm(n, &coordinates[1..]))
}

/// The factor on a round's precision. Differences shrink with the square of the width.
fn looseness(width: f64) -> f64 {
    (10.0 * width).powi(2)
}

/// The seconds of a search in dimension `n`, given those of one cell at each looseness.
pub fn seconds(n: usize, each: impl Fn(f64) -> f64) -> f64 {
    let coordinates = n * (n + 1) / 2;
    let stencil = 1 + coordinates * (coordinates + 3) / 2;
    stencil as f64 * WIDTHS.map(looseness).map(&each).iter().sum::<f64>() + 3.0 * each(1.0)
}

/// Searches at an address. `measure` takes cells, a factor on the precision, and a stream.
pub fn find(
    experiment: &Experiment,
    address: &Address,
    mut measure: impl FnMut(Vec<Address>, f64, u64) -> Result<Vec<Simulated>>,
) -> Result<Winner> {
    let setting = address.setting();
    let n = address.setting().dimension();
    let with = |(p, matrix): (f64, DMatrix<f64>)| {
        let metric = NamedMetric::new(&setting.case, p, "", &matrix);
        let metric = metric.map_err(|error| experiment.error_at("problem", error))?;
        Ok(Address { metric, ..address.clone() })
    };
    let coordinates = minimise(n * (n + 1) / 2, |points, looseness| {
        let cells = points.iter().map(|point| with(metric(n, point.iter().copied())));
        let measured = measure(cells.collect::<Result<_>>()?, looseness, SEARCH)?;
        Ok(measured.into_iter().map(|each| each.measurement).collect())
    })?;
    let winner = metric(n, coordinates.iter().map(|each| each.value));
    let mut finalists = vec![winner, (2.0, DMatrix::identity(n, n))];
    if setting.fixed_vote().is_some() {
        finalists.extend(setting.best_weights().iter().map(|best| (2.0, best.clone())));
    }
    let fresh =
        measure(finalists.into_iter().map(with).collect::<Result<_>>()?, 1.0, CONFIRMATION)?;
    let measured = fresh[0].clone();
    let plain = fresh[1].clone();
    let predicted = fresh.get(2).cloned();
    Ok(Winner { coordinates, measured, plain, predicted })
}

fn bounds(coordinate: usize) -> (f64, f64) {
    if coordinate == 0 { (0.0, 1.0) } else { (-MAX_LOGARITHM, MAX_LOGARITHM) }
}

fn clamped(point: &DVector<f64>, margin: f64) -> DVector<f64> {
    point.map_with_location(|i, _, x| x.clamp(bounds(i).0 + margin, bounds(i).1 - margin))
}

/// The best coordinates. Each error is the sampling error of the last step, widened by that step's
/// length, which stands for what the quadratic model leaves out.
///
/// The search starts from p = 3 and A = I, so that it owes nothing to the theory.
fn minimise(
    coordinates: usize,
    mut measure: impl FnMut(&[DVector<f64>], f64) -> Result<Vec<Measurement>>,
) -> Result<Vec<Estimate>> {
    let unit = |i: usize| DVector::from_fn(coordinates, |j, _| f64::from(i == j));
    let pairs = || (0..coordinates).flat_map(|j| (0..j).map(move |i| (i, j)));
    let mut point = unit(0) / 3.0;
    let mut errors = DVector::zeros(coordinates);
    for width in WIDTHS {
        let centre = clamped(&point, width);
        let along_axes = (0..coordinates).flat_map(|i| [unit(i), -unit(i)]);
        let offsets =
            along_axes.chain(pairs().map(|(i, j)| unit(i) + unit(j))).chain([unit(0) * 0.0]);
        let measured = measure(
            &offsets.map(|offset| clamped(&(&centre + offset * width), 0.0)).collect::<Vec<_>>(),
            looseness(width),
        )?;

        let mean: Vec<f64> = measured.iter().map(|cell| cell.excess().value).collect();
        let middle = mean[mean.len() - 1];
        let mut hessian = DMatrix::from_diagonal(&DVector::from_fn(coordinates, |i, _| {
            mean[2 * i] + mean[2 * i + 1] - 2.0 * middle
        }));
        for ((i, j), corner) in pairs().zip(&mean[2 * coordinates..]) {
            hessian[(i, j)] = corner - mean[2 * i] - mean[2 * j] + middle;
            hessian[(j, i)] = hessian[(i, j)];
        }
        // Where the surface curves down or is flat, the step still goes downhill.
        let floor = 1e-3 * hessian.amax() + f64::MIN_POSITIVE;
        let inverse = map_eigenvalues(hessian, |value| value.abs().max(floor).recip());
        // Each coordinate's slope is the difference of the cells on either side.
        let sides = Vec::from_iter(measured.iter().map(Measurement::excess_replicates));
        let slope = |pair: &[Replicates]| Replicates::combination(&[1.0, -1.0], pair);
        let slopes = Vec::from_iter(sides.chunks(2).take(coordinates).map(slope));
        let step_along = |i: usize| {
            let uphill = Replicates::combination(inverse.row(i).transpose().as_slice(), &slopes);
            Replicates::combination(&[-0.5 * width], &[uphill]).mean()
        };
        let steps = Vec::from_iter((0..coordinates).map(step_along));
        let step = DVector::from_fn(coordinates, |i, _| steps[i].value);
        let next = clamped(&(&centre + &step * (STRIDE * width / step.amax()).min(1.0)), 0.0);
        errors = DVector::from_fn(coordinates, |i, _| {
            // The ends of 1/p are real. Any other step that was cut short counts in full.
            let wanted =
                if i == 0 { (centre[i] + step[i]).clamp(0.0, 1.0) } else { centre[i] + step[i] };
            libm::hypot(steps[i].std_error, wanted - point[i])
        });
        point = next;
    }
    Ok(point
        .iter()
        .zip(&errors)
        .map(|(&value, &std_error)| Estimate { value, std_error })
        .collect())
}
