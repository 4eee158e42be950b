//! What searches over nested boxes share: a queue, and the choice of where to cut.

use crate::{Generator, Interval};
use lanes::{Lanes, lanes};
use rand::RngExt;
use std::collections::BTreeMap;

/// Gives back the item of the highest rank first, and the newest among equals.
#[derive(Debug)]
pub(crate) struct Queue<T> {
    items: BTreeMap<(u64, usize), T>,
    pushed: usize,
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        Self { items: BTreeMap::new(), pushed: 0 }
    }

    /// Ranks are not negative, so their bits have their order.
    pub fn push(&mut self, rank: f64, item: T) {
        self.pushed += 1;
        self.items.insert((rank.abs().to_bits(), self.pushed), item);
    }

    pub fn pop(&mut self) -> Option<T> {
        self.items.pop_last().map(|(_, item)| item)
    }

    /// From the highest rank down.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.values().rev()
    }
}

/// A box that is cut along some of its axes only.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arena<'a> {
    pub sides: &'a [Interval],
    pub axes: &'a [usize],
}

impl Arena<'_> {
    /// The fraction of the volume that `region` takes up.
    pub fn share(&self, region: &[Interval]) -> f64 {
        self.axes.iter().map(|&axis| region[axis].width() / self.sides[axis].width()).product()
    }

    /// Halves `region` along the axis that most lowers the mean of `cost` over the halves, or along
    /// its longest side if none helps much. Gives nothing once rounding leaves no side to cut.
    pub fn halve(
        &self,
        region: &[Interval],
        mut cost: impl FnMut(&[Interval]) -> f64,
    ) -> Option<[Vec<Interval>; 2]> {
        let length = |axis: usize| region[axis].width() / self.sides[axis].width();
        let halves = |axis: usize| region[axis].halves();
        let can_cut =
            |&axis: &usize| length(axis) > 1e-18 && halves(axis).iter().all(|h| h.width() > 0.0);
        let axes = || self.axes.iter().copied().filter(can_cut);
        let mut best = axes().min_by(|&a, &b| length(b).total_cmp(&length(a)))?;
        let mut trial = region.to_vec();
        if self.axes.len() > 1 {
            // The cap lets one finite half count as progress.
            let mut cost = |region: &[Interval]| cost(region).min(1e300);
            // A smaller gain than a tenth is not worth a sliver of a box.
            let mut least = 0.9 * cost(region);
            for axis in axes() {
                let [lower, upper] = halves(axis).map(|half| {
                    trial[axis] = half;
                    cost(&trial)
                });
                trial[axis] = region[axis];
                if 0.5 * (lower + upper) < least {
                    (best, least) = (axis, 0.5 * (lower + upper));
                }
            }
        }
        Some(halves(best).map(|half| {
            trial[best] = half;
            trial.clone()
        }))
    }
}

/// A batch of uniform points in a box.
pub(crate) fn scatter(region: &[Interval], random: &mut Generator) -> Vec<Lanes> {
    region.iter().map(|side| lanes!(|_lane| side.at(random.random()))).collect()
}

/// The middle of a box.
pub(crate) fn centre(region: &[Interval]) -> Vec<f64> {
    region.iter().map(|side| side.at(0.5)).collect()
}
