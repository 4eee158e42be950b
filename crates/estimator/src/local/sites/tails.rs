//! Test points for mixtures of normals.
//!
//! A point is one component's mean plus its factor times independent logistic variables. Their
//! tails are heavier than a normal's, so the weighted score fades smoothly at the lattice's faces.
//! Component j answers for the share ρ_j(x) of the score, where Σ ρ_j = 1.

use super::features::narrowest_share;
use crate::Cell;
use crate::local::draws::transform;
use crate::strata::Strata;
use crate::uniforms::Uniforms;
use lanes::{Lanes, lanes, math, select, vectorised};
use nalgebra::DMatrix;
use sim::Component;
use std::f64::consts::{E, PI};
use std::sync::Arc;

/// The scale of the logistic law that best matches a standard normal.
const LOGISTIC_SCALE: f64 = 0.58;

#[derive(Clone, Debug)]
pub(crate) struct Tails {
    anchors: Arc<[Anchor]>,
    /// The mean density of the components at their own points.
    typical_density: f64,
    locality: f64,
    /// Whether a component is thinner than the neighbourhoods of a wider one.
    has_spike: bool,
}

/// A widened component.
#[derive(Debug)]
struct Anchor {
    /// The values of the choosing coordinate that pick it.
    turn: std::ops::Range<f64>,
    mean: Vec<f64>,
    factor: DMatrix<f64>,
    inverse: DMatrix<f64>,
    /// ln(chance of being picked / det factor).
    log_height: f64,
}

impl Tails {
    /// The excess has about the density f^(1 − 2/n), out to where a neighbourhood is as wide as the
    /// component itself.
    pub fn new(cell: &Cell, components: &[Component], strata: &Strata) -> Self {
        let n = cell.problem.dimension() as f64;
        let sparse_edge = 1.0 + libm::log(cell.m as f64 / cell.rule.k() as f64) / (0.5 * n + 1.0);
        let scale = LOGISTIC_SCALE * (n / (n - 2.0).max(0.0)).min(sparse_edge).sqrt();
        let mut start = 0.0;
        let anchor = |(component, &chance): (&Component, &f64)| {
            let factor = &component.factor * scale;
            let mut inverse = DMatrix::identity(factor.nrows(), factor.nrows());
            factor.solve_lower_triangular_unchecked_mut(&mut inverse);
            let log_height = libm::log(chance) - factor.diagonal().map(libm::log).sum();
            let turn = start..start + chance;
            start = turn.end;
            Anchor { turn, mean: component.mean.clone(), factor, inverse, log_height }
        };
        let mut anchors: Vec<Anchor> = components.iter().zip(&strata.shares).map(anchor).collect();
        anchors.last_mut().into_iter().for_each(|last| last.turn.end = 1.0);
        let height =
            |component: &Component| component.weight / component.factor.diagonal().product();
        let typical_density =
            components.iter().map(height).sum::<f64>() * libm::pow(2.0 * PI * E, -0.5 * n);
        let locality = cell.locality();
        // Neighbourhoods are larger in the tails.
        let has_spike =
            narrowest_share(components).is_some_and(|share| share < 10.0 * locality.sqrt());
        Self { anchors: anchors.into(), typical_density, locality, has_spike }
    }

    /// A neighbour on a spike can turn the vote, and test points have weights of up to about 2.
    /// Elsewhere a score is about as large as the neighbours' squared distance.
    pub fn rare_score(&self) -> f64 {
        if self.has_spike { 2.0 } else { self.locality }
    }

    /// The size of the score where the density is `mixture`, beside that at a typical point.
    /// It grows with the neighbours' squared distance, until that spans the problem.
    #[inline(always)]
    pub fn likely_score(&self, mixture: &Lanes) -> Lanes {
        let (power, most) = (2.0 / self.anchors[0].mean.len() as f64, self.locality.recip());
        lanes!(|i| math::min(math::pow(self.typical_density / mixture[i], power), most))
    }

    pub fn nanoseconds(&self, dimension: usize) -> f64 {
        (dimension * (2 + self.anchors.len())) as f64
    }

    /// Writes the points, and gives chance_j · q_j(x) / ρ_j(x) for the component j that each is from.
    pub fn place(&self, uniforms: &Uniforms, x: &mut [Lanes]) -> Lanes {
        let n = x.len();
        let mut scratch = vec![Lanes::ZERO; 2 * n];
        let (from, to) = scratch.split_at_mut(n);
        vectorised!({
            let (mut density, mut own_square) = (Lanes::ONE, Lanes::ZERO);
            for (axis, logistic) in from.iter_mut().enumerate() {
                let u = uniforms.coordinate(axis);
                *logistic = logit(u);
                density *= u * (-u + 1.0);
                own_square += *logistic * *logistic;
            }
            let choice = uniforms.coordinate(n);
            for anchor in &*self.anchors {
                let picked = lanes!(|i| f64::from(
                    (anchor.turn.start <= choice[i]) & (choice[i] < anchor.turn.end)
                ));
                if picked.largest() > 0.0 {
                    transform(&anchor.factor, from, to);
                    for axis in 0..n {
                        x[axis] = select(&picked, &(to[axis] + anchor.mean[axis]), &x[axis]);
                    }
                }
            }
            // ρ_j is proportional to the height of the normal that matches component j's logistic.
            let mut heights = Lanes::ZERO;
            for anchor in &*self.anchors {
                for axis in 0..n {
                    from[axis] = x[axis] - anchor.mean[axis];
                }
                transform(&anchor.inverse, from, to);
                let mut exponent = own_square;
                for coordinate in &*to {
                    exponent -= *coordinate * *coordinate;
                }
                let exponent =
                    exponent * (0.5 * LOGISTIC_SCALE * LOGISTIC_SCALE) + anchor.log_height;
                heights += lanes!(|i| math::exp(exponent[i]));
            }
            density * heights
        })
    }
}

#[inline(always)]
fn logit(u: Lanes) -> Lanes {
    lanes!(|i| math::ln(u[i] / (1.0 - u[i])))
}

/// The squared distance of each test point from its component, in that component's units.
pub(crate) fn remoteness(uniforms: &Uniforms, dimension: usize) -> Lanes {
    vectorised!({
        let mut square = Lanes::ZERO;
        for axis in 0..dimension {
            let logistic = logit(uniforms.coordinate(axis));
            square += logistic * logistic;
        }
        square
    })
}
