//! The masses at which a test point's profile is read, and what each counts for each k.
//!
//! The ball that reaches to neighbour k + 1 has a mass u with the law Beta(k + 1, m − k). In the
//! angle θ = arcsin √u, that law has the spread 1/2√m whatever k is. So one even grid of angles
//! serves every k, and a random shift of the grid makes the sum over it unbiased.

use std::f64::consts::FRAC_PI_2;

/// The grid's step, in spreads. The shift then moves the total weight by about 1%.
const STEP: f64 = 2.0;
/// A node counts for a k within this many spreads of its mean. The rest weigh under 10⁻¹¹.
const REACH: f64 = 8.0;
/// No ball leaves out less mass than this, or its radius would be lost to the series' truncation.
pub const MAX_LOGIT: f64 = 14.0;

/// The law of the angle for one k and m.
pub struct AngleLaw {
    k: f64,
    m: f64,
    /// ln(2/B(k + 1, m − k)).
    log_height: f64,
}

/// One mass, and the weight that it has for some of the votes.
pub struct MassNode {
    /// `None` stands for all of space, which k = m needs.
    pub logit: Option<f64>,
    pub weights: Vec<(usize, f64)>,
}

impl AngleLaw {
    pub fn new(k: usize, m: u64) -> Self {
        // A difference of log-gammas would lose the digits at a large m.
        let falling: f64 = (0..=k as u64).map(|j| libm::log(m.saturating_sub(j) as f64)).sum();
        let log_height = std::f64::consts::LN_2 + falling - libm::lgamma(k as f64 + 1.0);
        Self { k: k as f64, m: m as f64, log_height }
    }

    fn step(&self) -> f64 {
        0.5 * STEP / self.m.sqrt()
    }

    /// The angles between which nodes count.
    fn span(&self) -> (f64, f64) {
        let mean = libm::asin(((self.k + 1.0) / (self.m + 1.0)).sqrt());
        let reach = REACH / STEP * self.step();
        ((mean - reach).max(0.0), (mean + reach).min(FRAC_PI_2))
    }

    /// The largest mass that counts, and the number of nodes up to it.
    pub fn last(&self) -> (f64, f64) {
        let sine = libm::sin(self.span().1);
        let nodes = self.span().1 / self.step();
        (sine * sine, nodes)
    }

    fn density(&self, angle: f64) -> f64 {
        let sine = libm::sin(angle);
        let outside = (self.m - self.k - 0.5) * libm::log1p(-sine * sine);
        libm::exp(self.log_height + (2.0 * self.k + 1.0) * libm::log(sine) + outside)
    }
}

/// The nodes for votes with these angles, all of one m, from the smallest mass up.
pub fn nodes<'a>(angles: impl Iterator<Item = &'a AngleLaw>, shift: f64) -> Vec<MassNode> {
    let mut nodes = Vec::new();
    let mut whole = Vec::new();
    for (vote, angle) in angles.enumerate() {
        if angle.k == angle.m {
            whole.push((vote, 1.0));
            continue;
        }
        let (low, high) = angle.span();
        let step = angle.step();
        let at = |index: usize| (index as f64 + shift) * step;
        for index in (0..).take_while(|&index| at(index) < high) {
            if index == nodes.len() {
                let logit = (2.0 * libm::log(libm::tan(at(index)))).min(MAX_LOGIT);
                nodes.push(MassNode { logit: Some(logit), weights: Vec::new() });
            }
            if at(index) > low {
                nodes[index].weights.push((vote, step * angle.density(at(index))));
            }
        }
    }
    nodes.extend((!whole.is_empty()).then_some(MassNode { logit: None, weights: whole }));
    nodes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_have_the_total_and_the_mean_of_the_beta_law() {
        for (k, m) in
            [(1, 2), (1, 1_000_000_000_000), (3, 7), (50, 51), (999, 5000), (10_000, 1 << 30)]
        {
            let angle = AngleLaw::new(k, m);
            let shifts = 2000;
            let mut total = 0.0;
            let mut mean = 0.0;
            for shift in 0..shifts {
                for node in nodes([&angle].into_iter(), (shift as f64 + 0.5) / shifts as f64) {
                    let weight =
                        node.weights.first().map_or(0.0, |(_, weight)| weight / shifts as f64);
                    total += weight;
                    mean += weight / (1.0 + libm::exp(-node.logit.unwrap()));
                }
            }
            let errors = [total - 1.0, mean * (m + 1) as f64 / (k + 1) as f64 - 1.0];
            assert!(errors.iter().all(|error| error.abs() < 1e-7), "k = {k}, m = {m}: {errors:?}");
        }
    }
}
