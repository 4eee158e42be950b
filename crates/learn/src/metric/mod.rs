//! Learning the matrix A from a table.
//!
//! For k = 1 and uniform f, H ∝ Σ_c E[∇η_c ∇η_cᵀ], and the best A has AᵀA ∝ H. The learner weighs
//! the columns, estimates that outer product, and refines its root on a neighbour loss. In a wide
//! table the last two steps keep to the leading directions, so their cost stops growing.

mod cloud;
mod descent;
mod neighbour_loss;
mod outer_product;
mod spectrum;
mod stretch;

pub(super) use cloud::Cloud;
pub(super) use stretch::Stretch;

use super::{DataError, Dataset, Geometry, check_limit};
use common::Observer;
use knn::matrix::product;
use nalgebra::{DMatrix, DVector};
use spectrum::{Spectrum, leading_vectors};

/// The most columns for which a metric is learned.
pub const MAX_METRIC_COLUMNS: usize = 4096;
/// The most directions that are stretched apart. On real tables, more gain nothing.
const MOST_DIRECTIONS: usize = 64;
/// The number of times that H is estimated, each time with the neighbours of the last estimate.
const ROUNDS: usize = 3;
/// The share of the identity in AᵀA is this many times columns / rows. It stands for what so few
/// rows cannot rule out.
const CAUTION: f64 = 12.0;
/// The share of the identity that keeps A well conditioned however many rows there are.
const LEAST_CAUTION: f64 = 1e-3;

/// A metric, and what it says about the columns.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedMetric {
    /// A, with determinant 1. The distance is ‖A(x − y)‖₂ on the unscaled columns.
    pub matrix: DMatrix<f64>,
    /// The estimate of H on the unscaled columns, up to a factor.
    pub h: DMatrix<f64>,
    /// Each column's share of the squared weight, once the columns are standardised.
    pub importance: Vec<f64>,
    /// The principal directions of the metric, the most stretched first: at most 64.
    pub directions: Vec<Direction>,
}

/// An eigenvector of AᵀA on the standardised columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Direction {
    /// Its eigenvalue's share of the trace.
    pub share: f64,
    /// Its coordinates. The largest is positive.
    pub loadings: Vec<f64>,
}

/// Learns a Euclidean metric in which the classes of near rows agree.
pub fn learn_metric(data: &Dataset, observer: &dyn Observer) -> Result<LearnedMetric, DataError> {
    check_limit("columns", data.dimension(), MAX_METRIC_COLUMNS)?;
    let step = |done: f64| {
        observer.progress("learning the metric", done, 2.0);
        observer.proceed()
    };
    step(0.0)?;
    let standard = Geometry::standardised(data, 2.0)?;
    let labels = (data.labels(), data.classes());
    let cloud = Cloud::new(&standard.images(data.as_rows()), labels, data.groups());
    let lesson = Lesson::of(&cloud);
    step(1.0)?;
    lesson.describe(standard.spreads(), &cloud.varying_columns())
}

/// What is learned from a cloud: weights W, then a matrix B within some directions Q.
///
/// The distance is ‖(I + Q (B − I) Qᵀ) W (x − y)‖₂.
pub(super) struct Lesson {
    weights: DVector<f64>,
    /// Q, with orthonormal columns.
    basis: DMatrix<f64>,
    /// B.
    inner: DMatrix<f64>,
    /// The estimate of H within Q.
    h: DMatrix<f64>,
}

impl Lesson {
    pub fn of(cloud: &Cloud) -> Self {
        let (n, rows) = cloud.points.shape();
        let weights = weigh(cloud);
        let weighted = cloud.weighted(&weights);
        let basis = match n {
            ..=MOST_DIRECTIONS => DMatrix::identity(n, n),
            _ => weighted.leading_directions(MOST_DIRECTIONS),
        };
        let (within, size) = (weighted.mapped(&basis.transpose()), basis.ncols());

        let caution = LEAST_CAUTION + CAUTION * n as f64 / rows as f64;
        let (mut h, mut root) = (DMatrix::zeros(size, size), DMatrix::identity(size, size));
        for _ in 0..ROUNDS {
            if let Some(spectrum) = outer_product::estimate(&within, &within.mapped(&root)) {
                h = spectrum.map(|value| value);
                root = spectrum.map(|value| (1.0 + value / caution).sqrt());
            }
        }
        let inner = product(&neighbour_loss::best_matrix(&within.mapped(&root)), &root);
        Self { weights, basis, inner, h }
    }

    /// Q (B − I).
    fn lift(&self) -> DMatrix<f64> {
        product(&self.basis, &self.inner) - &self.basis
    }

    pub fn stretch(&self) -> Stretch {
        Stretch::new(&self.weights, &self.basis.transpose(), &self.lift())
    }

    /// Takes A and H on the standardised columns back to the unscaled ones.
    fn describe(&self, spreads: &[f64], varies: &[bool]) -> Result<LearnedMetric, DataError> {
        let (n, across) = (spreads.len(), self.basis.transpose());
        let mut matrix = product(&self.lift(), &across);
        for (j, mut column) in matrix.column_iter_mut().enumerate() {
            column[j] += 1.0;
            column *= self.weights[j];
        }
        let (importance, directions) = principal_directions(&matrix, varies);

        // det A = det B · det W, over the product of the spreads.
        let factors = self.inner.clone().lu();
        let pivots = factors.u().diagonal();
        matrix.row_mut(0).scale_mut(factors.determinant().signum());
        let size = libm::exp(log_product(pivots.iter().chain(&self.weights)) / n as f64);
        let spread = libm::exp(log_product(spreads.iter()) / n as f64);
        let mut h = product(&product(&self.basis, &self.h), &across);
        let factors = DVector::from_fn(n, |j, _| self.weights[j] * (spread / spreads[j]));
        for j in 0..n {
            matrix.column_mut(j).scale_mut(spread / spreads[j] / size);
            h.column_mut(j).zip_apply(&factors, |entry, factor| *entry *= factor * factors[j]);
        }
        if !matrix.iter().all(|entry| entry.is_finite()) {
            return Err(DataError::NotFinite);
        }
        Ok(LearnedMetric { matrix, h, importance, directions })
    }
}

/// A positive weight for each column.
pub(super) fn weigh(cloud: &Cloud) -> DVector<f64> {
    let start = cloud.starting_weights();
    neighbour_loss::best_weights(&cloud.weighted(&start)).component_mul(&start)
}

/// Each column's share of the trace of AᵀA, and its leading eigenvectors.
fn principal_directions(matrix: &DMatrix<f64>, varies: &[bool]) -> (Vec<f64>, Vec<Direction>) {
    // A constant column keeps a weight, for new rows, but counts for nothing in this table.
    let (n, mut transposed) = (varies.len(), matrix.clone());
    (0..n).filter(|&j| !varies[j]).for_each(|j| transposed.fill_column(j, 0.0));
    let total = transposed.norm_squared().max(f64::MIN_POSITIVE);
    let importance = transposed.column_iter().map(|column| column.norm_squared() / total).collect();
    transposed.transpose_mut();

    let basis = match n {
        ..=MOST_DIRECTIONS => DMatrix::identity(n, n),
        _ => leading_vectors(&transposed, MOST_DIRECTIONS),
    };
    let within = product(&basis.transpose(), &transposed);
    let Some(spectrum) = Spectrum::of(product(&within, &within.transpose())) else {
        return (importance, Vec::new());
    };
    let unit = within.norm_squared() / total / basis.ncols() as f64;
    let vectors = product(&basis, &spectrum.vectors);
    let direction = |(index, value): (usize, &f64)| {
        let vector = vectors.column(index);
        let sign = vector[vector.iamax()].signum();
        Direction { share: value * unit, loadings: vector.iter().map(|x| sign * x).collect() }
    };
    let mut directions: Vec<_> = spectrum.values.iter().enumerate().map(direction).collect();
    directions.sort_by(|a, b| b.share.total_cmp(&a.share));
    (importance, directions)
}

fn log_product<'a>(factors: impl Iterator<Item = &'a f64>) -> f64 {
    factors.map(|factor| libm::log(factor.abs())).sum()
}

#[cfg(test)]
mod tests;
