//! The matrix H, and the coefficient c₂ and best weights that follow from it.

use crate::Computed;
use knn::Metric;
use knn::matrix::{product, unit_determinant_root};
use libm::{exp, lgamma};
use nalgebra::DMatrix;

/// D_n(p) = Γ(3/p + 1) Γ(n/p + 1)^(1 + 2/n) / (Γ((n + 2)/p + 1) Γ(1/p + 1)³).
///
/// It is the whole effect of p on c₂, and is least at p = 2. `p` may be infinite.
pub fn d_n(n: usize, p: f64) -> f64 {
    let n = n as f64;
    let term = |a: f64| lgamma(a / p + 1.0);
    exp(term(3.0) + (1.0 + 2.0 / n) * term(n) - term(n + 2.0) - 3.0 * term(1.0))
}

/// The signs of H's eigenvalues. One that lies within the numerical error counts as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definiteness {
    /// All are positive.
    Positive,
    /// All are negative.
    Negative,
    /// Both signs occur.
    Indefinite,
    /// Some are zero, and the others share a sign.
    Singular,
    /// All are zero.
    Zero,
    /// The error hides the sign of some, and is too large for them to be called zero.
    Undetermined,
}

impl std::fmt::Display for Definiteness {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Positive => "positive definite",
            Self::Negative => "negative definite",
            Self::Indefinite => "indefinite",
            Self::Singular => "singular",
            Self::Zero => "zero",
            Self::Undetermined => "of undetermined sign",
        })
    }
}

/// Why no matrix A minimises c₂.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoBestWeights {
    /// H is negative definite.
    #[error(
        "H is negative definite, so no best weights exist: stretching any direction lowers c2 \
         without limit"
    )]
    Negative,
    /// H has eigenvalues of both signs.
    #[error(
        "H is indefinite, so no best weights exist: shrinking a direction in which H is negative \
         lowers c2 without limit"
    )]
    Indefinite,
    /// H has a zero eigenvalue.
    #[error(
        "H is singular to within its numerical error, so no best weights exist: whatever the \
         weights, shrinking one direction further lowers c2"
    )]
    Singular,
    /// H is zero.
    #[error("H is zero, so no best weights exist: its term of c2 is zero for all of them")]
    Zero,
    /// H is not known well enough.
    #[error(
        "H is of undetermined sign, so no best weights can be given: its least eigenvalue is \
         smaller than its numerical error"
    )]
    Undetermined,
}

/// Snapp and Venkatesh's matrix H, for any number of classes.
#[derive(Clone, Debug)]
pub struct Curvature {
    h: DMatrix<f64>,
    h_error: DMatrix<f64>,
    scale: f64,
    /// The problem's extent along each axis. In these units the entries of H are comparable.
    lengths: Vec<f64>,
    /// The error as a fraction of the terms that H sums.
    relative_error: f64,
}

impl Curvature {
    /// From K = scale · H and its error, for a vote among `k` neighbours.
    pub(crate) fn new(
        matrix: DMatrix<f64>,
        error: DMatrix<f64>,
        k: usize,
        lengths: Vec<f64>,
        relative_error: f64,
    ) -> Self {
        let (k, n) = (k as f64, lengths.len() as f64);
        let scale = exp(lgamma(k + 1.0 + 2.0 / n) - 2.0 * lgamma((k + 1.0) / 2.0)) / 24.0;
        Self { h: matrix / scale, h_error: error / scale, scale, lengths, relative_error }
    }

    /// The symmetric matrix H.
    pub fn h(&self) -> &DMatrix<f64> {
        &self.h
    }

    /// The numerical error of each entry of H.
    pub fn h_error(&self) -> &DMatrix<f64> {
        &self.h_error
    }

    /// Γ(k + 1 + 2/n) / (24 Γ((k + 1)/2)²), the paper's factor in c₂.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// c₂ = D_n(p) · scale · tr(H (AᵀA)⁻¹), for the weights `a` rescaled to determinant ±1.
    ///
    /// It is NaN unless p and `a` make a [`Metric`].
    pub fn c2(&self, p: f64, a: &DMatrix<f64>) -> Computed {
        let Ok(metric) = Metric::new(p, a) else {
            return Computed { value: f64::NAN, error: f64::NAN };
        };
        let factor = d_n(self.lengths.len(), p) * self.scale;
        let spread = product(metric.inverse(), &metric.inverse().transpose());
        let error = self.h_error.dot(&spread.abs()) + trace_rounding(&self.h, &metric);
        Computed { value: factor * self.h.dot(&spread), error: factor * error }
    }

    /// The signs of the eigenvalues, judged against the numerical error.
    pub fn definiteness(&self) -> Definiteness {
        // A change of units keeps the signs (Sylvester), and an error moves no eigenvalue by more
        // than its norm (Weyl).
        let unitless = |matrix: &DMatrix<f64>| {
            matrix.map_with_location(|i, j, x| x * self.scale * self.lengths[i] * self.lengths[j])
        };
        let error = unitless(&self.h_error).norm();
        let eigenvalues = unitless(&self.h).symmetric_eigenvalues();
        let count = |sign: f64| eigenvalues.iter().filter(|value| sign * **value > error).count();
        match (count(1.0), count(-1.0)) {
            (positive, _) if positive == self.lengths.len() => Definiteness::Positive,
            (_, negative) if negative == self.lengths.len() => Definiteness::Negative,
            (1.., 1..) => Definiteness::Indefinite,
            _ if self.relative_error > 1e-5 => Definiteness::Undetermined,
            (0, 0) => Definiteness::Zero,
            _ => Definiteness::Singular,
        }
    }

    /// The A that minimises c₂: the symmetric square root of H / (det H)^(1/n).
    pub fn best_weights(&self) -> Result<DMatrix<f64>, NoBestWeights> {
        match self.definiteness() {
            Definiteness::Positive => {}
            Definiteness::Negative => return Err(NoBestWeights::Negative),
            Definiteness::Indefinite => return Err(NoBestWeights::Indefinite),
            Definiteness::Singular => return Err(NoBestWeights::Singular),
            Definiteness::Zero => return Err(NoBestWeights::Zero),
            Definiteness::Undetermined => return Err(NoBestWeights::Undetermined),
        }
        unit_determinant_root(&self.h).ok_or(NoBestWeights::Undetermined)
    }

    /// The error of each entry of the `best` weights: how far they move as each entry of H in turn
    /// moves by its error.
    pub fn best_weights_error(&self, best: &DMatrix<f64>) -> DMatrix<f64> {
        let n = best.nrows();
        let mut total = best
            .map_with_location(|i, j, _| n as f64 * f64::EPSILON * best[(i, i)].min(best[(j, j)]));
        for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let mut moved = self.h.clone();
            moved[(i, j)] += self.h_error[(i, j)];
            moved[(j, i)] = moved[(i, j)];
            match unit_determinant_root(&moved) {
                Some(root) => total += (root - best).abs(),
                None => total.fill(f64::INFINITY),
            }
        }
        total
    }
}

/// A bound on what rounding does to tr(H B Bᵀ), where B = A⁻¹. It does not depend on the units.
fn trace_rounding(h: &DMatrix<f64>, metric: &Metric) -> f64 {
    let (a, b, n) = (metric.matrix(), metric.inverse(), metric.dimension());
    let rounding = n as f64 * f64::EPSILON;
    // B is the inverse of (I + residual) A, so it is off by B · residual, and det A by its trace.
    let residual =
        (product(a, b) - DMatrix::identity(n, n)).abs() + product(&a.abs(), &b.abs()) * rounding;
    let image = product(h, b);
    let of_inverse = 2.0 * image.abs().dot(&product(&b.abs(), &residual));
    let of_determinant = 2.0 * residual.trace() / n as f64 * image.dot(b).abs();
    of_inverse + of_determinant + rounding * product(&h.abs(), &b.abs()).dot(&b.abs())
}
