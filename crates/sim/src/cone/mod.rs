//! The law of the direction of a uniform point in an L_p ball.

mod quantile;

use crate::MAX_DIMENSION;
use lanes::{Lanes, lanes, math, vectorised};
use quantile::LogQuantile;

/// From this p on, the ball differs from a cube by less than 10⁻¹⁰ of its volume.
const CUBIC_P: f64 = 1e6;

/// The cone measure of the unit L_p sphere, in any dimension.
///
/// It is the law of independent coordinates with the density exp(−|x|ᵖ), divided by their norm
/// (Schechtman and Zinn, 1990).
#[derive(Debug)]
pub struct ConeMeasure {
    p: f64,
    /// A cube's coordinates are uniform, and need none.
    table: Option<LogQuantile>,
}

impl ConeMeasure {
    /// `p` runs from 1 to ∞.
    pub fn new(p: f64) -> Self {
        Self { p, table: (p < CUBIC_P).then(|| LogQuantile::new(p)) }
    }

    /// Turns a batch of points that are uniform in the unit cube into directions.
    pub fn place(&self, point: &mut [Lanes]) {
        let (p, mut logs) = (self.p, [Lanes::ZERO; MAX_DIMENSION]);
        let logs = &mut logs[..point.len()];
        vectorised!({
            let mut log_norm = Lanes::splat(f64::MIN);
            for (log, uniform) in logs.iter_mut().zip(&*point) {
                let rank = (*uniform * 2.0 - 1.0).abs();
                *log = match &self.table {
                    Some(table) => table.at(&rank),
                    None => lanes!(|i| math::ln(rank[i])),
                };
                log_norm = lanes!(|i| math::max(log_norm[i], log[i]));
            }
            if self.table.is_some() {
                let mut powers = Lanes::ZERO;
                for log in &*logs {
                    powers += lanes!(|i| math::exp(p * (log[i] - log_norm[i])));
                }
                log_norm += lanes!(|i| math::ln(powers[i])) * p.recip();
            }
            for (entry, log) in point.iter_mut().zip(&*logs) {
                *entry = lanes!(|i| math::exp(log[i] - log_norm[i]).copysign(entry[i] - 0.5));
            }
        });
    }
}
