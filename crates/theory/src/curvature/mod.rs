//! The matrix H, and the coefficient c₂ and best weights that follow from it.

mod definiteness;
mod interior;
mod rounding;
mod tails;

pub use definiteness::{Definiteness, NoBestWeights};

use crate::Computed;
use crate::law::MAX_EXACT_K;
use knn::matrix::{product, unit_determinant_root};
use knn::{Costs, Metric, Vote};
use libm::{exp, lgamma};
use nalgebra::DMatrix;
use rounding::trace_rounding;
use sim::{Problem, Support};

/// An eigenvalue is called zero only if H is known to this share of the terms that it sums. Fixed
/// nodes reach it with ease, and a lattice seldom does.
const CERTAIN_OF_ZERO: f64 = 1e-5;

/// D_n(p) = Γ(3/p + 1) Γ(n/p + 1)^(1 + 2/n) / (Γ((n + 2)/p + 1) Γ(1/p + 1)³).
///
/// It is the whole effect of p on c₂, and is least at p = 2. `p` may be infinite.
pub fn d_n(n: usize, p: f64) -> f64 {
    let n = n as f64;
    let term = |a: f64| lgamma(a / p + 1.0);
    exp(term(3.0) + (1.0 + 2.0 / n) * term(n) - term(n + 2.0) - 3.0 * term(1.0))
}

/// Why a problem has no matrix H.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCurvature {
    /// The problem is discrete.
    #[error("H needs densities, and the problem is discrete")]
    Discrete,
    /// A density has a jump or a kink.
    #[error("H needs second derivatives, and a density may have a jump or a kink")]
    Rough,
    /// The integral does not converge.
    #[error("the integral for H does not converge where the density f nears zero")]
    Divergent,
    /// A narrow feature, which may hold most of H, could not be integrated.
    #[error("a density has a peak, ridge or step that is too narrow for H to be integrated")]
    Unresolved,
    /// Most of the integral lies where points cannot be put, or where too few fall.
    #[error("most of H lies so far out in the tails that it cannot be integrated")]
    Remote,
    /// H, which shrinks as 2⁻ᵏ, is not computed for so many neighbours.
    #[error("H is computed only for k up to {MAX_EXACT_K}")]
    TooManyNeighbours,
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

/// The matrix K = scale · H, as it is integrated.
struct MatrixIntegral {
    matrix: DMatrix<f64>,
    error: DMatrix<f64>,
    lengths: Vec<f64>,
    relative_error: f64,
}

impl Curvature {
    /// Integrates H for this vote. `costs` has a row for each of the problem's classes.
    pub fn new(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Result<Self, NoCurvature> {
        let density = problem.density().ok_or(NoCurvature::Discrete)?;
        if !density.is_smooth_inside() {
            return Err(NoCurvature::Rough);
        } else if vote.weights().len() > MAX_EXACT_K {
            return Err(NoCurvature::TooManyNeighbours);
        } else if let Support::Space(components) = problem.support() {
            tails::check(components, problem.classes(), vote)?;
        }
        let MatrixIntegral { matrix, error, lengths, relative_error } =
            interior::integral(density, vote, costs)?;
        let (k, n) = (vote.weights().len() as f64, lengths.len() as f64);
        let scale = exp(lgamma(k + 1.0 + 2.0 / n) - 2.0 * lgamma((k + 1.0) / 2.0)) / 24.0;
        Ok(Self { h: matrix / scale, h_error: error / scale, scale, lengths, relative_error })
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
            _ if self.relative_error > CERTAIN_OF_ZERO => Definiteness::Undetermined,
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
