//! R* for two normal classes in any dimension, as an integral along a line.
//!
//! For positive a and b, min(a, b) = (1/2π) ∫ a^(1 − s) bˢ / (¼ + ω²) dω along s = ½ + iω. The
//! integral of a^(1 − s) bˢ over x has a closed form where both are normal densities: Chernoff's
//! function, at a complex s.

use crate::Computed;
use crate::normal::sensitivity;
use knn::Costs;
use knn::matrix::{eigenpairs, product};
use sim::{Problem, Support};
use std::f64::consts::PI;

/// The trapezoid rule's step. Poles at ω = ±i/2 make its error e^(−π/STEP), or 10⁻²⁷, of the costs.
const STEP: f64 = 0.05;
/// So many nodes take a few milliseconds for each axis.
const MOST_NODES: usize = 1 << 15;
/// An answer whose relative error is above this is left to the general methods.
const GOOD: f64 = 1e-7;

/// `None` for any other problem, and where the integral converges slowly.
pub fn bayes_risk(problem: &dyn Problem, costs: &Costs) -> Option<Computed> {
    let Support::Space([first, second]) = problem.support() else { return None };
    let cost = |decided: usize, truth: usize| costs.of_deciding(decided)[truth];
    let stakes = [(first, second), (second, first)].map(|(own, other)| {
        own.weight * (cost(other.class, own.class) - cost(own.class, own.class))
    });
    if problem.dimension() < 3 || stakes.iter().any(|stake| *stake <= 0.0) {
        return None;
    }
    // Along these axes the first class is standard, and the second has independent coordinates.
    let root = first.factor.solve_lower_triangular(&second.factor)?;
    let (axes, variances) = eigenpairs(product(&root, &root.transpose()));
    let offset = first.whitened(&second.mean);
    let means = Vec::from_iter(axes.column_iter().map(|axis| axis.dot(&offset)));

    // Each axis brings λ^((1 − s)/2) D^(−1/2) exp(−s(1 − s) μ²/(2D)), where D = s + (1 − s)λ.
    let chernoff = |omega: f64| {
        let mut log_size = 0.5 * libm::log(stakes[0] * stakes[1]);
        let mut phase = omega * libm::log(stakes[1] / stakes[0]);
        for (mean, &variance) in means.iter().zip(&variances) {
            let real = 0.5 * (1.0 + variance);
            let imaginary = omega * (1.0 - variance);
            let square = real * real + imaginary * imaginary;
            let fall = (0.25 + omega * omega) * mean * mean / (2.0 * square);
            log_size += 0.25 * libm::log(variance / square) - fall * real;
            phase += fall * imaginary
                - 0.5 * (omega * libm::log(variance) + libm::atan2(imaginary, real));
        }
        (libm::exp(log_size), phase)
    };
    let peak = chernoff(0.0).0;
    let mut overlap = 2.0 * peak * STEP / PI;
    let mut rest = f64::INFINITY;
    for node in 1..MOST_NODES {
        let omega = node as f64 * STEP;
        let (size, phase) = chernoff(omega);
        overlap += size * libm::cos(phase) / (0.25 + omega * omega) * STEP / PI;
        // The size never rises with ω, which bounds what is left.
        rest = size / (PI * omega);
        if rest < f64::EPSILON * peak {
            break;
        }
    }
    let value =
        overlap + [first, second].map(|c| c.weight * cost(c.class, c.class)).iter().sum::<f64>();
    let condition = sensitivity(first) + sensitivity(second) + variances.max() / variances.min();
    let rounding = 16.0 * f64::EPSILON * (condition * peak + value.abs());
    let error = rest + rounding + 2.0 * (stakes[0] + stakes[1]) * libm::exp(-PI / STEP);
    (error <= GOOD * overlap).then_some(Computed { value, error })
}
