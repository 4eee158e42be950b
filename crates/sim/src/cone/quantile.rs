//! Quantiles of the density proportional to exp(−xᵖ) on x > 0.

use lanes::{Lanes, lanes, math};

/// The table spans the logits from −`RANGE` to `RANGE`, which leaves out a chance of 10⁻¹².
const RANGE: f64 = 28.0;
/// A cubic is off by the fourth power of the step, and this makes that 10⁻⁹.
const NODES_PER_UNIT: f64 = 32.0;

/// ln x as a piecewise cubic in the logit of its rank. The error is about 10⁻⁹.
#[derive(Debug)]
pub(super) struct LogQuantile {
    cubics: Vec<[f64; 4]>,
}

impl LogQuantile {
    pub fn new(p: f64) -> Self {
        let log_gamma = libm::lgamma(1.0 + 1.0 / p);
        let step = NODES_PER_UNIT.recip();
        let mut log_x = log_gamma - RANGE;
        let node = |index: usize| {
            let target = index as f64 * step - RANGE;
            let mut slope = 0.0;
            for _ in 0..3 {
                let (below, above) = tails(p, log_x, log_gamma);
                slope = below * above * libm::exp(log_gamma + libm::exp(p * log_x) - log_x);
                log_x += (target - libm::log(below / above)) * slope;
            }
            let node = (log_x, slope * step);
            log_x += slope * step;
            node
        };
        let nodes: Vec<(f64, f64)> = (0..=(2.0 * RANGE / step) as usize + 1).map(node).collect();
        let hermite = |pair: &[(f64, f64)]| {
            let (start, rise, first, last) =
                (pair[0].0, pair[1].0 - pair[0].0, pair[0].1, pair[1].1);
            [start, first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise]
        };
        Self { cubics: nodes.windows(2).map(hermite).collect() }
    }

    #[inline(always)]
    pub fn at(&self, rank: &Lanes) -> Lanes {
        let place = lanes!(|i| {
            let logit = math::ln(rank[i] / (1.0 - rank[i]));
            (math::min(math::max(logit, -RANGE), RANGE) + RANGE) * NODES_PER_UNIT
        });
        lanes!(|i| {
            let node = place[i] as u32;
            math::polynomial(place[i] - f64::from(node), &self.cubics[node as usize])
        })
    }
}

/// The chances of lying below and above x: the incomplete gamma ratios P and Q at (1/p, xᵖ).
///
/// statrs has them, but through the system's `exp`, and not where xᵖ underflows.
fn tails(p: f64, log_x: f64, log_gamma: f64) -> (f64, f64) {
    let (a, g) = (1.0 / p, libm::exp(p * log_x));
    let front = libm::exp(log_x - g - log_gamma);
    if g < 3.0 {
        let below = front * (1..30).rev().fold(1.0, |sum, j| 1.0 + sum * g / (a + f64::from(j)));
        return (below, 1.0 - below);
    }
    let rest = (1..30)
        .rev()
        .map(f64::from)
        .fold(0.0, |rest, j| j * (j - a) / (g + 2.0 * j + 1.0 - a - rest));
    let above = a * front / (g + 1.0 - a - rest);
    (1.0 - above, above)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_invert_the_gamma_distribution() {
        let ranks = lanes!(|i| 1.0 / (1.0 + libm::exp(0.61 * (15.3 - i as f64))));
        for p in [1.0, 1.5, 2.0, 3.0, 1e3, 1e6] {
            let logs = LogQuantile::new(p).at(&ranks);
            for (rank, log_x) in ranks.iter().zip(logs.iter()) {
                let g = libm::exp(p * log_x);
                let below = match g < 1e-12 {
                    true => libm::exp(log_x - libm::lgamma(1.0 + 1.0 / p)),
                    false => statrs::function::gamma::gamma_lr(1.0 / p, g),
                };
                assert!((below - rank).abs() < 1e-8, "p = {p}: {below} for {rank}");
            }
        }
    }
}
