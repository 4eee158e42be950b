//! K = (n + 2)/(24 n) ∫ f^(−2/n) Σ_c s_c (∇²g_c − η_c ∇²f) dx, and whether it converges.

mod tails;

use crate::Curvature;
use crate::integral::{Character, Chart, Evaluate, Integral, Integrand, integrate};
use crate::law::{Law, MAX_EXACT_K, Site};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::DMatrix;
use sim::{Density, Derivatives, Problem, Support};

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

pub(crate) fn curvature(
    problem: &dyn Problem,
    vote: &Vote,
    costs: &Costs,
) -> Result<Curvature, NoCurvature> {
    let density = problem.density().ok_or(NoCurvature::Discrete)?;
    if !density.is_smooth_inside() {
        return Err(NoCurvature::Rough);
    }
    let (n, k) = (problem.dimension(), vote.weights().len());
    if k > MAX_EXACT_K {
        return Err(NoCurvature::TooManyNeighbours);
    }
    if let Support::Space(components) = problem.support() {
        tails::check(components, problem.classes(), vote)?;
    }
    // f^(1 − 2/n) has longer tails than f.
    let chart = Chart::new(problem, 2.0 * Chart::MASS_REACH);
    let axes = density.varying_axes();
    let pairs = axes.iter().flat_map(|&i| axes.iter().map(move |&j| (i, j)));
    let integrand = Bending {
        density,
        costs,
        law: Law::of_slopes(vote, problem.classes(), n),
        entries: pairs.filter(|(i, j)| i <= j).collect(),
        lengths: chart.lengths.clone(),
        // Rounding inside a narrow feature often puts more digits out of reach.
        tolerance: if chart.narrow { 1e-7 } else { 1e-10 },
        // In the tails of normals on a line, a floor would diverge where H does not.
        slope_floor: if n == 1 && matches!(problem.support(), Support::Space(_)) {
            0.0
        } else {
            1e-2
        },
    };
    if chart.narrow && !integrand.character().suits_rules(&chart) {
        return Err(NoCurvature::Unresolved);
    }
    let integral = integrand.converged(&chart).ok_or(match problem.support() {
        Support::Space(_) => NoCurvature::Remote,
        _ => NoCurvature::Divergent,
    })?;
    if chart.narrow && integral.relative_error(&integrand) > 0.05 {
        return Err(NoCurvature::Unresolved);
    }
    let size = integrand.entries.len();
    if integral.errors[size] > integral.values[size] {
        return Err(NoCurvature::Remote);
    }

    let factor = (n + 2) as f64 / (24 * n) as f64 * chart.flat_gain(1.0 - 2.0 / n as f64);
    let symmetric = |upper: &[f64]| {
        let mut matrix = DMatrix::zeros(n, n);
        for (&(i, j), entry) in integrand.entries.iter().zip(upper) {
            (matrix[(i, j)], matrix[(j, i)]) = (factor * entry, factor * entry);
        }
        matrix
    };
    let (matrix, error) = (symmetric(&integral.values), symmetric(&integral.errors));
    Ok(Curvature::new(matrix, error, k, chart.lengths, integral.relative_error(&integrand)))
}

/// Its outputs are the `entries` of the integrand, then the size of the terms that they sum.
struct Bending<'a> {
    density: &'a dyn Density,
    costs: &'a Costs,
    law: Law,
    entries: Vec<(usize, usize)>,
    lengths: Vec<f64>,
    tolerance: f64,
    /// The share of a class's stake that is counted among the terms, whatever its slope.
    slope_floor: f64,
}

impl Bending<'_> {
    fn converged(&self, chart: &Chart) -> Option<Integral> {
        let normal = matches!(self.density.support(), Support::Space(_));
        if normal && self.density.dimension() > 2 {
            // The integrand is at most a polynomial times f^(1 − 2/n).
            return Some(integrate(chart, self));
        }
        let mut integral = integrate(chart, self);
        if normal {
            let nearer = integrate(&Chart::new(self.density, Chart::MASS_REACH), self);
            for (output, error) in integral.errors.iter_mut().enumerate() {
                *error += (integral.values[output] - nearer.values[output]).abs();
            }
        }
        // A divergent integral keeps a large error however finely it is cut.
        let usual_error =
            if chart.dimension() <= 2 && !self.law.is_sampled() { 1e-3 } else { 5e-2 };
        let size = self.entries.len();
        let settled = integral.relative_error(self) < usual_error
            && integral.errors[size] <= 0.2 * integral.values[size];
        (settled || (!normal && crate::hypotheses::positivity(self.density).holds))
            .then_some(integral)
    }

    /// Writes the outputs, given f and each class's s_c − Σ η s.
    #[inline(always)]
    fn contract(&self, mixture: Lanes, site: &Site, hessian: &[Lanes], outputs: &mut [Lanes]) {
        let n = self.density.dimension();
        let weight = lanes!(|i| math::pow(mixture[i], -2.0 / n as f64));
        let mut size = Lanes::ZERO;
        for (&(i, j), output) in self.entries.iter().zip(&mut *outputs) {
            let (mut sum, mut terms) = (Lanes::ZERO, Lanes::ZERO);
            for (class, slope) in site.slopes.iter().enumerate() {
                let second = hessian[(class * n + i) * n + j];
                sum += *slope * second;
                if i == j {
                    // Slopes that are equal but for rounding must not look like a measurable H.
                    let rounding = (Lanes::ONE - site.posteriors[class])
                        * site.stakes[class]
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

impl Integrand for Bending<'_> {
    fn outputs(&self) -> usize {
        self.entries.len() + 1
    }

    fn costs(&self) -> &Costs {
        self.costs
    }

    fn bounds(&self, values: &[f64]) -> Vec<f64> {
        [self.scales(values), vec![values[self.entries.len()]]].concat()
    }

    fn character(&self) -> Character {
        let (n, classes) = (self.density.dimension(), self.density.classes());
        Character {
            work: (classes * (6 * n * n + classes + 100)) as f64 + self.law.work(),
            kinked: false,
            curved: true,
            noisy: self.law.is_sampled(),
            tolerance: self.tolerance,
        }
    }

    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let size = values[self.entries.len()];
        self.entries.iter().map(|&(i, j)| size / (self.lengths[i] * self.lengths[j])).collect()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut derivatives = Derivatives::zeros(self.density);
        let mut site = Site::new(self.density.classes());
        Box::new(move |x, random, joint, outputs| {
            self.density.derivatives(x, &mut derivatives);
            joint.copy_from_slice(&derivatives.value);
            let mixture = site.move_to(joint, self.costs);
            self.law.slopes(&mut site, random);
            vectorised!(self.contract(mixture, &site, &derivatives.hessian, outputs));
        })
    }
}
