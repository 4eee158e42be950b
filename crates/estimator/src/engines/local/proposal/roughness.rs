//! Judging boxes for jumps, kinks and narrow peaks, by interval bounds.

use sim::boxes::volume;
use sim::{Density, Interval, Relief, Support};

/// A box is calm if its bend is within this multiple of its rise. A parabola's is within 8.
const CALM: f64 = 16.0;
/// A bend past this multiple of the rise shows that something is narrow, but not how much of it
/// there is: such bounds are loose by any factor.
const SATURATED: f64 = 1e4;

/// Judges boxes within a problem's domain.
pub struct RoughnessGauge<'a> {
    density: &'a dyn Density,
    sides: &'a [Interval],
    mean_density: f64,
    widened: Vec<Interval>,
}

/// How a box looks.
#[derive(Clone, Copy)]
pub struct BoxRoughness {
    /// How much the densities curve in it, up to 1 at a jump or kink.
    pub roughness: f64,
    /// An upper bound on the sum of the ranges of the g_c.
    pub rise: f64,
    /// An upper bound on f over its mean, or 1 if that is more.
    pub crowding: f64,
    pub is_smooth: bool,
    /// Whether nothing in it is much narrower than it is.
    pub is_calm: bool,
}

impl<'a> RoughnessGauge<'a> {
    pub fn new(density: &'a dyn Density, sides: &'a [Interval]) -> Self {
        let mean_density = volume(sides).recip();
        Self { density, sides, mean_density, widened: sides.to_vec() }
    }

    /// Reads the box with a margin along each axis, so that a jump just outside it counts.
    pub fn read(&mut self, region: &[Interval], margin: impl Fn(usize) -> f64) -> BoxRoughness {
        let has_edges = matches!(self.density.support(), Support::Box(_));
        for (axis, widened) in self.widened.iter_mut().enumerate() {
            widened.low = region[axis].low - margin(axis);
            widened.high = region[axis].high + margin(axis);
            if has_edges {
                widened.low = widened.low.max(self.sides[axis].low);
                widened.high = widened.high.min(self.sides[axis].high);
            }
        }
        let Relief { peak, rise, bend, smooth } = self.density.relief(&self.widened, &self.widened);
        let scale = peak.max(self.mean_density);
        BoxRoughness {
            roughness: if smooth { rise.min(bend / SATURATED) / scale } else { 1.0 },
            rise,
            crowding: scale / self.mean_density,
            is_smooth: smooth,
            is_calm: bend <= CALM * rise,
        }
    }
}
