//! K = (n + 2)/(24 n) ∫ f^(−2/n) Σ_c s_c (∇²g_c − η_c ∇²f) dx, and whether it converges.

use super::{MatrixIntegral, NoCurvature, Task};
use crate::integral::{Demands, Domain, Evaluate, Integral, Integrand, integrate, worst_ratio};
use crate::law::PosteriorBatch;
use knn::Costs;
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::DMatrix;
use sim::{Derivatives, Support};

/// The aim, as a share of the terms that H sums: far finer than any simulation can test.
const TOLERANCE: f64 = 1e-10;
/// Rounding inside a narrow feature often puts more digits than this out of reach.
const NARROW_TOLERANCE: f64 = 1e-7;
/// Slopes that are equal but for rounding must not look like a measurable H. So this share of each
/// decision's cost is counted among the terms, whatever its slope.
const SLOPE_FLOOR: f64 = 1e-2;
/// An integral that converges gets within this error by fixed nodes in one or two dimensions.
const SETTLED: f64 = 1e-3;
/// Otherwise it gets within this error. One that does not is divergent, or unresolved.
const ROUGHLY_SETTLED: f64 = 5e-2;
/// The size of the terms has kinks, so it is known less well. Beyond this error it diverges.
const SETTLED_SIZE: f64 = 0.2;

/// K for each vote of the task.
pub(super) fn integrals(task: Task) -> Vec<Result<MatrixIntegral, NoCurvature>> {
    let Task { density, group, .. } = task;
    let (n, normal) = (density.dimension(), matches!(density.support(), Support::Space(_)));
    // f^(1 − 2/n) has longer tails than f.
    let domain = Domain::new(density, 2.0 * Domain::MASS_REACH);
    let axes = density.varying_axes();
    let pairs = axes.iter().flat_map(|&i| axes.iter().map(move |&j| (i, j)));
    let integrand = Interior {
        task,
        entries: pairs.filter(|(i, j)| i <= j).collect(),
        lengths: domain.lengths.clone(),
        tolerance: if domain.narrow { NARROW_TOLERANCE } else { TOLERANCE },
        // In the tails of normals on a line, a floor would diverge where H does not.
        slope_floor: if normal && n == 1 { 0.0 } else { SLOPE_FLOOR },
    };
    if domain.narrow && !integrand.demands().suits_fixed_nodes(&domain) {
        return group.members.iter().map(|_| Err(NoCurvature::Unresolved)).collect();
    }
    let mut integral = integrate(&domain, &integrand);
    if normal && n <= 2 {
        let nearer = integrate(&Domain::new(density, Domain::MASS_REACH), &integrand);
        for (output, error) in integral.errors.iter_mut().enumerate() {
            *error += (integral.values[output] - nearer.values[output]).abs();
        }
    }
    // Above the plane, the integrand of normal classes is at most a polynomial times f^(1 − 2/n).
    // Below it their tails were checked, and only the full effort can show that they are too long.
    let must_converge = if normal { n > 2 || task.effort < 1.0 } else { task.is_positive };
    (0..group.members.len())
        .map(|vote| integrand.matrix(&domain, &integral, vote, must_converge))
        .collect()
}

/// Its outputs are each vote's `entries` of the integrand, then for each vote the size of the terms
/// that they sum.
struct Interior<'a> {
    task: Task<'a>,
    entries: Vec<(usize, usize)>,
    lengths: Vec<f64>,
    tolerance: f64,
    slope_floor: f64,
}

impl Interior<'_> {
    fn votes(&self) -> usize {
        self.task.group.members.len()
    }

    fn sizes<'v>(&self, values: &'v [f64]) -> &'v [f64] {
        &values[self.votes() * self.entries.len()..][..self.votes()]
    }

    fn scales_of(&self, size: f64) -> impl Iterator<Item = f64> {
        self.entries.iter().map(move |&(i, j)| size / (self.lengths[i] * self.lengths[j]))
    }

    /// One vote's K, unless its integral diverges or is out of reach.
    fn matrix(
        &self,
        domain: &Domain,
        integral: &Integral,
        vote: usize,
        must_converge: bool,
    ) -> Result<MatrixIntegral, NoCurvature> {
        let own = vote * self.entries.len()..(vote + 1) * self.entries.len();
        let (values, errors) = (&integral.values[own.clone()], &integral.errors[own]);
        let [size, size_error] =
            [&integral.values, &integral.errors].map(|all| self.sizes(all)[vote]);
        let relative_error = worst_ratio(errors, &Vec::from_iter(self.scales_of(size)));

        // A divergent integral keeps a large error however finely it is cut.
        let is_easy = domain.dimension() <= 2 && !self.task.group.is_sampled();
        let usual_error = if is_easy { SETTLED } else { ROUGHLY_SETTLED };
        if !(must_converge || relative_error < usual_error && size_error <= SETTLED_SIZE * size) {
            let normal = matches!(self.task.density.support(), Support::Space(_));
            return Err(if normal { NoCurvature::Remote } else { NoCurvature::Divergent });
        } else if domain.narrow && relative_error > ROUGHLY_SETTLED {
            return Err(NoCurvature::Unresolved);
        } else if size_error > size {
            return Err(NoCurvature::Remote);
        }

        let n = self.lengths.len();
        let factor = (n + 2) as f64 / (24 * n) as f64 * domain.flat_gain(1.0 - 2.0 / n as f64);
        let symmetric = |upper: &[f64]| {
            let mut matrix = DMatrix::zeros(n, n);
            for (&(i, j), entry) in self.entries.iter().zip(upper) {
                (matrix[(i, j)], matrix[(j, i)]) = (factor * entry, factor * entry);
            }
            matrix
        };
        let (matrix, error, lengths) = (symmetric(values), symmetric(errors), self.lengths.clone());
        Ok(MatrixIntegral { matrix, error, lengths, size, relative_error })
    }

    /// Writes one vote's entries, given f^(−2/n) and each class's s_c − Σ η s. Gives their size.
    #[inline(always)]
    fn contract(
        &self,
        weight: Lanes,
        at: &PosteriorBatch,
        hessian: &[Lanes],
        outputs: &mut [Lanes],
    ) -> Lanes {
        let n = self.lengths.len();
        let mut size = Lanes::ZERO;
        for (&(i, j), output) in self.entries.iter().zip(outputs) {
            let (mut sum, mut terms) = (Lanes::ZERO, Lanes::ZERO);
            for (class, slope) in at.slopes.iter().enumerate() {
                let second = hessian[(class * n + i) * n + j];
                sum += *slope * second;
                if i == j {
                    let rounding = (Lanes::ONE - at.posteriors[class])
                        * at.decision_costs[class]
                        * self.slope_floor;
                    terms += (slope.abs() + rounding.abs()) * second.abs();
                }
            }
            *output = finite(sum * weight);
            size += (terms + sum.abs()) * (self.lengths[i] * self.lengths[j]);
        }
        finite(size * weight)
    }
}

/// Leaves out points where f is zero or a derivative is infinite. Their neighbours reveal a divergence.
#[inline(always)]
pub(super) fn finite(values: Lanes) -> Lanes {
    lanes!(|i| if values[i].abs() < f64::INFINITY { values[i] } else { 0.0 })
}

impl Integrand for Interior<'_> {
    fn outputs(&self) -> usize {
        self.votes() * (self.entries.len() + 1)
    }

    fn costs(&self) -> &Costs {
        self.task.costs
    }

    fn bounds(&self, values: &[f64]) -> Vec<f64> {
        [&self.scales(values), self.sizes(values)].concat()
    }

    fn demands(&self) -> Demands {
        self.task.demands(1, self.entries.len(), self.tolerance)
    }

    fn scales(&self, values: &[f64]) -> Vec<f64> {
        self.sizes(values).iter().flat_map(|&size| self.scales_of(size)).collect()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let Task { density, costs, group, .. } = self.task;
        let (power, count) = (-2.0 / self.lengths.len() as f64, self.entries.len());
        let mut derivatives = Derivatives::zeros(density);
        let mut at = PosteriorBatch::new(density.classes());
        Box::new(move |x, random, joint, outputs| {
            density.derivatives(x, &mut derivatives);
            joint.copy_from_slice(&derivatives.value);
            let mixture = at.move_to(joint, costs);
            let weight = vectorised!(lanes!(|i| math::pow(mixture[i], power)));
            let (entries, sizes) = outputs.split_at_mut(self.votes() * count);
            group.each_slopes(&mut at, random, |vote, at| {
                let own = &mut entries[vote * count..];
                sizes[vote] = vectorised!(self.contract(weight, at, &derivatives.hessian, own));
            });
        })
    }
}
