//! The matrix H, and the coefficient c₂ and best weights that follow from it.

mod best;
mod definiteness;
mod faces;
mod interior;
mod offset;
mod rounding;
mod tails;

pub use best::BestMetric;
pub use definiteness::{Definiteness, NoBestWeights};

use crate::Computed;
use crate::integral::Demands;
use crate::law::{MAX_EXACT_K, VoteGroup};
use faces::Faces;
use knn::matrix::{product, unit_determinant_root};
use knn::{Costs, Metric, Vote};
use libm::{exp, lgamma};
use nalgebra::DMatrix;
use offset::Offsets;
use rounding::trace_rounding;
use sim::{Density, Problem, Support};
use std::sync::Arc;

/// Votes share an integral until it has this many outputs, which fill a megabyte of cache.
const MOST_OUTPUTS: usize = 2048;
/// An eigenvalue is called zero only if H is known to this share of the terms that it sums. Fixed
/// nodes reach it with ease, and a lattice seldom does.
const CERTAIN_OF_ZERO: f64 = 1e-5;

/// D_n(p) = Γ(3/p + 1) Γ(n/p + 1)^(1 + 2/n) / (Γ((n + 2)/p + 1) Γ(1/p + 1)³).
///
/// Away from a box's faces it is the whole effect of p on c₂,
/// and is least at p = 2. `p` may be infinite.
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
    /// The problem is known only by its samples.
    #[error(
        "H needs the densities' derivatives, and this problem has only a sampler and posteriors"
    )]
    Sampled,
    /// A density has a jump or a kink.
    #[error("H needs second derivatives, and a density may have a jump or a kink")]
    Rough,
    /// A density, such as √x₁, rises too steeply from a face of its box.
    #[error("H needs the densities' slopes at the faces of the box, and one is infinite")]
    Steep,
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

/// Snapp and Venkatesh's matrix H, for any number of classes, and with the term of a box's faces.
#[derive(Clone, Debug)]
pub struct Curvature {
    h: DMatrix<f64>,
    h_error: DMatrix<f64>,
    scale: f64,
    /// The problem's extent along each axis. In these units the entries of H are comparable.
    lengths: Vec<f64>,
    /// The error as a fraction of the terms that H sums.
    relative_error: f64,
    /// Where the faces add to c₂: their term, and the H of the interior alone.
    faces: Option<Box<(Faces, Curvature)>>,
}

/// A matrix as it is integrated, such as K = scale · H.
#[derive(Clone, Debug)]
struct MatrixIntegral {
    matrix: DMatrix<f64>,
    error: DMatrix<f64>,
    lengths: Vec<f64>,
    /// The sum of the sizes of its terms, in units of the `lengths`.
    size: f64,
    /// The error as a fraction of that.
    relative_error: f64,
}

/// Votes whose matrices are integrated together.
#[derive(Clone, Copy)]
struct Task<'a> {
    density: &'a dyn Density,
    costs: &'a Costs,
    group: &'a VoteGroup,
    /// Whether f is bounded away from zero, so that the integrals converge.
    is_positive: bool,
    effort: f64,
}

impl Task<'_> {
    /// The demands of an integrand that visits so many `places` for each point, and has so many
    /// `entries` for each vote.
    fn demands(&self, places: usize, entries: usize, tolerance: f64) -> Demands {
        let (n, classes) = (self.density.dimension(), self.density.classes());
        // Each class has a Hessian to make and to contract, costs to weigh, and an exponential.
        let first = classes * (6 * n * n + classes + 100);
        let others = (self.group.members.len() - 1) * (entries + 1) * (2 * classes + 12);
        Demands {
            work: places as f64 * (first as f64 + self.group.work()) + others as f64,
            has_kinks: false,
            reads_curvature: true,
            is_random: self.group.is_sampled(),
            tolerance,
            effort: self.effort,
        }
    }
}

/// What to integrate of one problem.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub problem: &'a dyn Problem,
    pub costs: &'a Costs,
    pub with_faces: bool,
    pub effort: f64,
}

impl Request<'_> {
    /// H for each vote.
    pub fn curvatures(self, votes: &[Vote]) -> Vec<Result<Curvature, NoCurvature>> {
        let density = match self.problem.density() {
            None if matches!(self.problem.support(), Support::Sampled) => {
                return vec![Err(NoCurvature::Sampled); votes.len()];
            }
            None => return vec![Err(NoCurvature::Discrete); votes.len()],
            Some(rough) if !rough.is_smooth_inside() => {
                return vec![Err(NoCurvature::Rough); votes.len()];
            }
            Some(density) => density,
        };
        let screen = |vote: &Vote| match density.support() {
            _ if vote.weights().len() > MAX_EXACT_K => Err(NoCurvature::TooManyNeighbours),
            Support::Space(components) => tails::check(components, density.classes(), vote),
            Support::Box(sides) if self.with_faces => faces::check(density, sides),
            _ => Ok(()),
        };
        let screened = Vec::from_iter(votes.iter().map(screen));
        let passed = votes.iter().zip(&screened).filter(|(_, outcome)| outcome.is_ok());
        let passed = Vec::from_iter(passed.map(|(vote, _)| vote.clone()));
        let mut found = self.integrate(density, &passed).into_iter();
        screened.into_iter().map(|it| it.and_then(|()| found.next().expect("it passed"))).collect()
    }

    fn integrate(
        self,
        density: &dyn Density,
        votes: &[Vote],
    ) -> Vec<Result<Curvature, NoCurvature>> {
        let (n, axes) = (density.dimension(), density.varying_axes().len());
        let most = MOST_OUTPUTS / (axes * (axes + 1) / 2 + 1);
        let groups = VoteGroup::of_slopes(votes, density.classes(), n, most);
        let is_positive = !votes.is_empty() && crate::hypotheses::positivity(density).holds;
        let offsets = Arc::new(Offsets::default());
        VoteGroup::gather(&groups, |group, share| {
            let effort = self.effort * share;
            let task = Task { density, costs: self.costs, group, is_positive, effort };
            let interiors = interior::integrals(task);
            let mut faces = match density.support() {
                Support::Box(sides) if self.with_faces && interiors.iter().any(Result::is_ok) => {
                    faces::integrals(task, sides, &interiors, &offsets).into_iter()
                }
                _ => Vec::new().into_iter(),
            };
            let assemble = |(interior, &member): (Result<_, _>, &usize)| {
                let faces = faces.next().unwrap_or(Ok(None));
                let interior = Curvature::from_integral(interior?, votes[member].weights().len());
                Ok(match faces? {
                    Some(faces) => interior.with_faces(faces),
                    None => interior,
                })
            };
            interiors.into_iter().zip(&group.members).map(assemble).collect()
        })
    }
}

impl Curvature {
    /// Integrates H for this vote. `costs` has a row for each of the problem's classes.
    pub fn new(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Result<Self, NoCurvature> {
        Self::alone(Request { problem, costs, with_faces: true, effort: 1.0 }, vote)
    }

    /// H as the paper prints it, without a box's faces.
    pub fn of_interior(
        problem: &dyn Problem,
        vote: &Vote,
        costs: &Costs,
    ) -> Result<Self, NoCurvature> {
        Self::alone(Request { problem, costs, with_faces: false, effort: 1.0 }, vote)
    }

    fn alone(request: Request, vote: &Vote) -> Result<Self, NoCurvature> {
        request.curvatures(std::slice::from_ref(vote)).remove(0)
    }

    fn from_integral(integral: MatrixIntegral, k: usize) -> Self {
        let MatrixIntegral { matrix, error, lengths, relative_error, .. } = integral;
        let (k, n) = (k as f64, lengths.len() as f64);
        let scale = exp(lgamma(k + 1.0 + 2.0 / n) - 2.0 * lgamma((k + 1.0) / 2.0)) / 24.0;
        let (h, h_error) = (matrix / scale, error / scale);
        Self { h, h_error, scale, lengths, relative_error, faces: None }
    }

    fn with_faces(self, faces: Faces) -> Self {
        let (matrix, error) = faces.euclidean_matrix();
        Self {
            h: &self.h + matrix / self.scale,
            h_error: &self.h_error + error / self.scale,
            scale: self.scale,
            lengths: self.lengths.clone(),
            relative_error: self.relative_error.max(faces.relative_error()),
            faces: Some(Box::new((faces, self))),
        }
    }

    /// Whether a box's faces add to c₂. The best p then need not be 2.
    pub fn has_faces(&self) -> bool {
        self.faces.is_some()
    }

    /// The part that the paper prints.
    pub fn interior(&self) -> &Self {
        self.faces.as_deref().map_or(self, |(_, interior)| interior)
    }

    /// The symmetric matrix H. On a box it includes what the faces add at p = 2.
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

    /// c₂ for the weights `a`, rescaled to determinant ±1: the faces' term, plus
    /// D_n(p) · scale · tr(H (AᵀA)⁻¹) with the interior's H.
    ///
    /// It is NaN unless p and `a` make a [`Metric`].
    pub fn c2(&self, p: f64, a: &DMatrix<f64>) -> Computed {
        Metric::new(p, a).map_or(Computed::NAN, |metric| {
            self.interior().trace_term(&metric) + self.faces_term(&metric)
        })
    }

    /// The part of [`c2`](Self::c2) that the faces add.
    pub fn c2_edges(&self, p: f64, a: &DMatrix<f64>) -> Computed {
        Metric::new(p, a).map_or(Computed::NAN, |metric| self.faces_term(&metric))
    }

    fn faces_term(&self, metric: &Metric) -> Computed {
        self.faces.as_deref().map_or(Computed::ZERO, |(faces, _)| faces.term(metric))
    }

    fn trace_term(&self, metric: &Metric) -> Computed {
        let factor = d_n(self.lengths.len(), metric.p()) * self.scale;
        let spread = product(metric.inverse(), &metric.inverse().transpose());
        let error = self.h_error.dot(&spread.abs()) + trace_rounding(&self.h, metric);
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

    /// The A that minimises c₂ at p = 2: the symmetric square root of H / (det H)^(1/n).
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
