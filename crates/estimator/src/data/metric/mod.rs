//! Learning the matrix A from a table.
//!
//! For k = 1 and uniform f, H ∝ Σ_c E[∇η_c ∇η_cᵀ], and the best A has AᵀA ∝ H. The learner weighs
//! the columns, estimates that outer product, and refines its root on a neighbour loss.

mod descent;
mod neighbour_loss;
mod outer_product;

use super::ranking::{Member, Ranker, Ranking};
use super::{DataError, Dataset, Geometry, Steps, check_limit};
use crate::Observer;
use knn::Space;
use knn::matrix::{from_eigenpairs, product};
use nalgebra::DMatrix;
use neighbour_loss::{Freedom, refine};

/// The most columns for which a metric is learned.
pub const MAX_METRIC_COLUMNS: usize = 1000;
/// The most rows from which H is estimated.
const MAX_POOL: usize = 200_000;
/// The number of times that H is estimated, each time with the neighbours of the last estimate.
const ROUNDS: usize = 3;
/// The share of the identity in AᵀA is this many times columns / rows. It stands for what so few
/// rows cannot rule out.
const CAUTION: f64 = 8.0;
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
    /// The principal directions of the metric, the most stretched first.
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
    let n = data.dimension();
    check_limit("columns", n, MAX_METRIC_COLUMNS)?;
    let steps = Steps::new(observer, "learning the metric", ROUNDS + 2);
    let standard = Geometry::standardised(data, 2.0)?;
    let rows = data.rows().min(MAX_POOL);
    let table = Cloud {
        points: DMatrix::from_vec(n, rows, standard.apply(&data.points()[..n * rows])),
        labels: &data.labels()[..rows],
        groups: data.groups().map(|groups| &groups[..rows]),
        classes: data.classes(),
        space: standard.space(),
    };

    let weights = refine(&table, Freedom::Diagonal);
    steps.advance()?;
    let weighted = table.mapped(&weights);
    let caution = LEAST_CAUTION + CAUTION * n as f64 / rows as f64;
    let (mut h, mut root) = (DMatrix::zeros(n, n), DMatrix::identity(n, n));
    for _ in 0..ROUNDS {
        if let Some(spectrum) = outer_product::estimate(&weighted, &weighted.mapped(&root)) {
            (h, root) =
                (spectrum.map(|value| value), spectrum.map(|value| (value + caution).sqrt()));
        }
        steps.advance()?;
    }
    let start = product(&root, &weights);
    let refined = product(&refine(&table.mapped(&start), Freedom::Full), &start);
    steps.advance()?;

    let h = product(&weights, &product(&h, &weights));
    let varies: Vec<bool> = table.points.row_iter().map(|column| column.amax() > 1e-8).collect();
    describe(&refined, &h, standard.spreads(), &varies)
}

/// Takes A and H on the standardised columns back to the unscaled ones.
fn describe(
    matrix: &DMatrix<f64>,
    h: &DMatrix<f64>,
    spreads: &[f64],
    varies: &[bool],
) -> Result<LearnedMetric, DataError> {
    let n = spreads.len();
    let mut form = gram(&matrix.transpose());
    let mut spectrum = Spectrum::of(form.clone()).ok_or(DataError::ZeroMatrix)?;
    spectrum.values.iter_mut().for_each(|value| *value = value.max(1e-12));
    let (stretch, spread) = (geometric_mean(&spectrum.values), geometric_mean(spreads));
    let root = spectrum.map(|value| (value / stretch).sqrt());
    let matrix = DMatrix::from_fn(n, n, |i, j| root[(i, j)] * (spread / spreads[j]));
    let h =
        DMatrix::from_fn(n, n, |i, j| h[(i, j)] * (spread / spreads[i]) * (spread / spreads[j]));
    if !matrix.iter().all(|entry| entry.is_finite()) {
        return Err(DataError::NotFinite);
    }

    // A constant column keeps a weight, for new rows, but counts for nothing in this table.
    for column in (0..n).filter(|&column| !varies[column]) {
        form.fill_row(column, 0.0);
        form.fill_column(column, 0.0);
    }
    let total = form.trace().max(f64::MIN_POSITIVE);
    let importance = form.diagonal().iter().map(|weight| weight / total).collect();
    let directions = Spectrum::of(form).map_or(Vec::new(), |spectrum| spectrum.directions());
    Ok(LearnedMetric { matrix, h, importance, directions })
}

fn geometric_mean(values: &[f64]) -> f64 {
    libm::exp(values.iter().map(|value| libm::log(*value)).sum::<f64>() / values.len() as f64)
}

/// Σ v vᵀ over the columns v.
fn gram(columns: &DMatrix<f64>) -> DMatrix<f64> {
    product(columns, &columns.transpose())
}

/// Labelled points, one to a column.
struct Cloud<'a> {
    points: DMatrix<f64>,
    labels: &'a [usize],
    groups: Option<&'a [usize]>,
    classes: usize,
    space: &'a Space,
}

impl Cloud<'_> {
    fn mapped(&self, matrix: &DMatrix<f64>) -> Self {
        Self { points: product(matrix, &self.points), ..*self }
    }

    fn first(&self, rows: usize) -> Self {
        let rows = rows.min(self.labels.len());
        let (labels, groups) = (&self.labels[..rows], self.groups.map(|groups| &groups[..rows]));
        Self { points: self.points.columns(0, rows).into(), labels, groups, ..*self }
    }

    /// Visits the first `anchors` points, each with its `depth` nearest others.
    fn neighbourhoods<T: Send>(
        &self,
        (anchors, depth): (usize, usize),
        visit: impl Fn(Member, &Ranking) -> T + Sync,
    ) -> Vec<T> {
        let ranker = Ranker::grouped(self.points.as_slice(), self.labels, self.groups, self.space);
        ranker.first(anchors.min(self.labels.len()), depth, visit)
    }
}

#[inline(always)]
fn column(matrix: &DMatrix<f64>, index: u32) -> &[f64] {
    &matrix.as_slice()[index as usize * matrix.nrows()..][..matrix.nrows()]
}

/// The positive part of a symmetric matrix, scaled so that its eigenvalues average 1.
struct Spectrum {
    values: Vec<f64>,
    vectors: DMatrix<f64>,
}

impl Spectrum {
    /// `None` if no eigenvalue is positive.
    fn of(matrix: DMatrix<f64>) -> Option<Self> {
        let (n, largest) = (matrix.nrows(), Some(matrix.amax()).filter(|size| size.is_normal())?);
        let eigen = (matrix / largest).try_symmetric_eigen(f64::EPSILON, 100 * n)?;
        let positive = eigen.eigenvalues.map(|value| value.max(0.0));
        let values = positive.iter().map(|value| value / positive.mean()).collect();
        positive.mean().is_normal().then_some(Self { values, vectors: eigen.eigenvectors })
    }

    /// The matrix with the same eigenvectors, and a function of each eigenvalue.
    fn map(&self, function: impl Fn(f64) -> f64) -> DMatrix<f64> {
        from_eigenpairs(&self.vectors, &Vec::from_iter(self.values.iter().copied().map(function)))
    }

    fn directions(&self) -> Vec<Direction> {
        let direction = |(index, value): (usize, &f64)| {
            let vector = self.vectors.column(index);
            let sign = vector[vector.iamax()].signum();
            let loadings = vector.iter().map(|loading| sign * loading).collect();
            Direction { share: value / self.values.len() as f64, loadings }
        };
        let mut directions: Vec<_> = self.values.iter().enumerate().map(direction).collect();
        directions.sort_by(|a, b| b.share.total_cmp(&a.share));
        directions
    }
}

#[cfg(test)]
mod tests;
