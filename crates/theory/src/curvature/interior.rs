//! K = (n + 2)/(24 n) ∫ f^(−2/n) Σ_c s_c (∇²g_c − η_c ∇²f) dx, and whether it converges.

use super::{MatrixIntegral, NoCurvature};
use crate::integral::{Demands, Domain, Evaluate, Integral, Integrand, integrate};
use crate::law::{TestPoints, VoteLaw};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::DMatrix;
use sim::{Density, Derivatives, Support};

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

pub(super) fn integral(
    density: &dyn Density,
    vote: &Vote,
    costs: &Costs,
) -> Result<MatrixIntegral, NoCurvature> {
    let (n, normal) = (density.dimension(), matches!(density.support(), Support::Space(_)));
    // f^(1 − 2/n) has longer tails than f.
    let domain = Domain::new(density, 2.0 * Domain::MASS_REACH);
    let axes = density.varying_axes();
    let pairs = axes.iter().flat_map(|&i| axes.iter().map(move |&j| (i, j)));
    let integrand = Interior {
        density,
        costs,
        law: VoteLaw::of_slopes(vote, density.classes(), n),
        entries: pairs.filter(|(i, j)| i <= j).collect(),
        lengths: domain.lengths.clone(),
        tolerance: if domain.narrow { NARROW_TOLERANCE } else { TOLERANCE },
        // In the tails of normals on a line, a floor would diverge where H does not.
        slope_floor: if normal && n == 1 { 0.0 } else { SLOPE_FLOOR },
    };
    if domain.narrow && !integrand.demands().suits_fixed_nodes(&domain) {
        return Err(NoCurvature::Unresolved);
    }
    let refusal = if normal { NoCurvature::Remote } else { NoCurvature::Divergent };
    let integral = integrand.converged(&domain).ok_or(refusal)?;
    if domain.narrow && integral.relative_error(&integrand) > ROUGHLY_SETTLED {
        return Err(NoCurvature::Unresolved);
    }
    let size = integrand.entries.len();
    if integral.errors[size] > integral.values[size] {
        return Err(NoCurvature::Remote);
    }

    let factor = (n + 2) as f64 / (24 * n) as f64 * domain.flat_gain(1.0 - 2.0 / n as f64);
    let symmetric = |upper: &[f64]| {
        let mut matrix = DMatrix::zeros(n, n);
        for (&(i, j), entry) in integrand.entries.iter().zip(upper) {
            (matrix[(i, j)], matrix[(j, i)]) = (factor * entry, factor * entry);
        }
        matrix
    };
    let (matrix, error) = (symmetric(&integral.values), symmetric(&integral.errors));
    let relative_error = integral.relative_error(&integrand);
    Ok(MatrixIntegral { matrix, error, lengths: domain.lengths, relative_error })
}

/// Its outputs are the `entries` of the integrand, then the size of the terms that they sum.
struct Interior<'a> {
    density: &'a dyn Density,
    costs: &'a Costs,
    law: VoteLaw,
    entries: Vec<(usize, usize)>,
    lengths: Vec<f64>,
    tolerance: f64,
    slope_floor: f64,
}

impl Interior<'_> {
    fn converged(&self, domain: &Domain) -> Option<Integral> {
        let normal = matches!(self.density.support(), Support::Space(_));
        if normal && self.density.dimension() > 2 {
            // The integrand is at most a polynomial times f^(1 − 2/n).
            return Some(integrate(domain, self));
        }
        let mut integral = integrate(domain, self);
        if normal {
            let nearer = integrate(&Domain::new(self.density, Domain::MASS_REACH), self);
            for (output, error) in integral.errors.iter_mut().enumerate() {
                *error += (integral.values[output] - nearer.values[output]).abs();
            }
        }
        // A divergent integral keeps a large error however finely it is cut.
        let usual_error = if domain.dimension() <= 2 && !self.law.is_sampled() {
            SETTLED
        } else {
            ROUGHLY_SETTLED
        };
        let size = self.entries.len();
        let settled = integral.relative_error(self) < usual_error
            && integral.errors[size] <= SETTLED_SIZE * integral.values[size];
        (settled || (!normal && crate::hypotheses::positivity(self.density).holds))
            .then_some(integral)
    }

    /// Writes the outputs, given f and each class's s_c − Σ η s.
    #[inline(always)]
    fn contract(&self, mixture: Lanes, at: &TestPoints, hessian: &[Lanes], outputs: &mut [Lanes]) {
        let n = self.density.dimension();
        let weight = lanes!(|i| math::pow(mixture[i], -2.0 / n as f64));
        let mut size = Lanes::ZERO;
        for (&(i, j), output) in self.entries.iter().zip(&mut *outputs) {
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
        outputs[self.entries.len()] = finite(size * weight);
    }
}

/// Leaves out points where f is zero or a derivative is infinite. Their neighbours reveal a divergence.
#[inline(always)]
fn finite(values: Lanes) -> Lanes {
    lanes!(|i| if values[i].abs() < f64::INFINITY { values[i] } else { 0.0 })
}

impl Integrand for Interior<'_> {
    fn outputs(&self) -> usize {
        self.entries.len() + 1
    }

    fn costs(&self) -> &Costs {
        self.costs
    }

    fn bounds(&self, values: &[f64]) -> Vec<f64> {
        [self.scales(values), vec![values[self.entries.len()]]].concat()
    }

    fn demands(&self) -> Demands {
        let (n, classes) = (self.density.dimension(), self.density.classes());
        Demands {
            // Each class has a Hessian to make and to contract, costs to weigh, and an exponential.
            work: (classes * (6 * n * n + classes + 100)) as f64 + self.law.work(),
            has_kinks: false,
            reads_curvature: true,
            is_random: self.law.is_sampled(),
            tolerance: self.tolerance,
        }
    }

    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let size = values[self.entries.len()];
        self.entries.iter().map(|&(i, j)| size / (self.lengths[i] * self.lengths[j])).collect()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut derivatives = Derivatives::zeros(self.density);
        let mut at = TestPoints::new(self.density.classes());
        Box::new(move |x, random, joint, outputs| {
            self.density.derivatives(x, &mut derivatives);
            joint.copy_from_slice(&derivatives.value);
            let mixture = at.move_to(joint, self.costs);
            self.law.slopes(&mut at, random);
            vectorised!(self.contract(mixture, &at, &derivatives.hessian, outputs));
        })
    }
}
