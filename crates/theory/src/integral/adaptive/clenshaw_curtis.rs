//! The rule of Clenshaw and Curtis (1960), which integrates the polynomial through Chebyshev points.

use lanes::math;

/// A Clenshaw–Curtis rule on [0, 1].
pub struct ClenshawCurtis {
    pub nodes: Vec<f64>,
    pub weights: Vec<f64>,
    /// These weights give the last two Chebyshev coefficients, which measure the error.
    pub tails: [Vec<f64>; 2],
}

impl ClenshawCurtis {
    pub fn new(degree: usize) -> Self {
        let cosine = |j: usize| math::cos_turns(j as f64 / (2 * degree) as f64);
        let halved_at_ends = |j: usize| if j.is_multiple_of(degree) { 0.5 } else { 1.0 };
        let coefficient = |order: usize, node: usize| {
            2.0 * halved_at_ends(order) * halved_at_ends(node) * cosine(order * node)
                / degree as f64
        };
        let weight = |node| {
            (0..=degree)
                .step_by(2)
                .map(|order| coefficient(order, node) / (1.0 - (order * order) as f64))
                .sum()
        };
        let tail = |order| (0..=degree).map(|node| coefficient(order, node)).collect();
        Self {
            // The first is exactly 0: a hair away, a root at an edge has a huge but finite curvature.
            nodes: [0.0]
                .into_iter()
                .chain((1..=degree).map(|node| (1.0 - cosine(node)) / 2.0))
                .collect(),
            weights: (0..=degree).map(weight).collect(),
            tails: [tail(degree - 1), tail(degree)],
        }
    }
}
