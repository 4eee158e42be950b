//! The unit interval, stretched over the support of some laws.
//!
//! With v from −½ to ½, x = centre + spread · v/(¼ − v²). That leaves even a Cauchy density bounded.

use crate::{Interval, Marginal};
use lanes::{Lanes, lanes, math, vectorised};

/// The draws from each law that place the centre and the spread, which need only be roughly right.
const PILOT: usize = 256;
/// v stops this close to ±½, which leaves out a mass of about as much.
const MARGIN: f64 = 1e-14;

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    centre: f64,
    spread: f64,
    support: Interval,
    /// The values of v that the support takes.
    range: Interval,
}

impl Stretch {
    pub fn new<'a>(laws: impl Iterator<Item = &'a Marginal> + Clone) -> Self {
        let random = &mut crate::stream(0, &[]);
        let mut pilot = Vec::from_iter(laws.clone().flat_map(|law| law.sample(PILOT, random)));
        pilot.sort_by(f64::total_cmp);
        let [lower, centre, upper] = [1, 2, 3].map(|quarter| pilot[quarter * pilot.len() / 4]);
        let (spread, support) = (upper - lower, Interval::hull(laws.map(Marginal::support)));
        let inverse = |x: f64| {
            let t = ((x - centre) / spread).clamp(-1.0 / MARGIN, 1.0 / MARGIN);
            0.5 * t / (1.0 + libm::hypot(1.0, t))
        };
        let range = Interval { low: inverse(support.low), high: inverse(support.high) };
        Self { centre, spread, support, range }
    }

    /// x, and ln dx/du.
    pub fn place(&self, u: &Lanes) -> (Lanes, Lanes) {
        vectorised!({
            let v = *u * self.range.width() + self.range.low;
            let room = (v + 0.5) * (-v + 0.5);
            let x = v / room * self.spread + self.centre;
            let slope = (v * v + 0.25) / (room * room) * (self.spread * self.range.width());
            let Interval { low, high } = self.support;
            (lanes!(|i| math::min(math::max(x[i], low), high)), lanes!(|i| math::ln(slope[i])))
        })
    }
}

/// A density on the cube, from its logarithm. A pole at the end of a support counts as zero.
pub(super) fn bounded_exp(log: &Lanes) -> Lanes {
    // A density of e⁴⁰ would hold all the mass within one rounding error of u.
    const LN_POLE: f64 = 40.0;
    vectorised!(lanes!(|i| if log[i] < LN_POLE { math::exp(log[i]) } else { 0.0 }))
}
