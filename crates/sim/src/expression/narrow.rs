//! The search for peaks, ridges and steps that evenly spread points could miss.
//!
//! A faint one hides in the range of a wavy background, but not in its curvature.

use crate::boxes::{SearchSpace, volume};
use crate::{Density, Interval, stream};
use rand::RngExt;
use std::f64::consts::TAU;

/// A feature is narrow if it curves this many times more than is typical. It is then an eighth as
/// wide, and the first rules of an integral could step over it.
const CONTRAST: f64 = 64.0;
/// The curvature of one wave across the domain, which is typical at the least.
const GENTLE: f64 = TAU * TAU;
/// The typical curvature is the median at this many places. Narrow features seldom hold five.
const PLACES: usize = 9;
/// Boxes are not cut below this fraction of a side, where rounding blurs their bounds.
const FINEST: f64 = 1e-12;

/// Whether some box resists a proof, in this many `cuts`, that it holds nothing narrow.
pub(crate) fn may_exist(density: &dyn Density, space: &SearchSpace, cuts: usize) -> bool {
    let SearchSpace { sides, axes } = space;
    let mean = volume(sides).recip();
    let curvature = |region: &[Interval]| {
        let relief = density.relief(region, sides);
        relief.bend / relief.peak.max(mean)
    };
    let random = &mut stream(0, &[]);
    let mut speck = |side: &Interval| {
        let start = random.random_range(0.0..0.999);
        Interval { low: side.at(start), high: side.at(start + 1e-6) }
    };
    let mut typical =
        [(); PLACES].map(|()| curvature(&Vec::from_iter(sides.iter().map(&mut speck))));
    typical.sort_by(f64::total_cmp);
    let limit = CONTRAST * typical[PLACES / 2].max(GENTLE);

    let is_sharp = |region: &[Interval]| curvature(region) > limit;
    let mut pending = vec![sides.to_vec()];
    for _ in 0..cuts {
        while pending.pop_if(|region| !is_sharp(region)).is_some() {}
        let Some(region) = pending.pop() else { return false };
        let is_finest =
            axes.iter().any(|&axis| region[axis].width() < FINEST * sides[axis].width());
        match space.halve(&region, curvature).filter(|_| !is_finest) {
            Some(halves) => pending.extend(halves),
            None if density.enclose(&region).smooth => return true,
            // No box that touches the edge of x^2.5 has a bound, though its neighbours do.
            None => (),
        }
    }
    true
}
