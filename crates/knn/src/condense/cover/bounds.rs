//! Bounds on the size of a smallest cover, by Lagrangian relaxation.
//!
//! Give each set a price u ≥ 0, and each member the cost 1 − Σ u over the sets that hold it.
//! No cover is smaller than Σ u + Σ min(0, cost).

use super::family::{MemberSet, SetFamily, spend};
use std::collections::BinaryHeap;

/// Members that meet every set.
pub struct Cover {
    pub members: Vec<usize>,
    pub lower_bound: usize,
}

impl SetFamily {
    /// A lower bound and a cover, after up to `steps` subgradient steps on the prices.
    pub fn bounds(&mut self, steps: usize, work: &mut u64) -> Cover {
        let holders = self.holders();
        let entries = self.entries();
        let whole = |bound: f64| (bound - 1e-6).ceil() as usize;
        let mut cover = self.greedy(&holders);
        let mut bound = 0.0;
        let mut best_prices = self.prices.clone();
        // The step is halved whenever the bound has stalled for a while.
        let mut pace = 1.0;
        let mut stalled = 0;
        let mut slopes = vec![0.0; self.sets.len()];
        for _ in 0..steps {
            spend(work, entries);
            let mut value: f64 = self.prices.iter().sum();
            slopes.fill(1.0);
            for sets in &holders {
                let cost = 1.0 - self.price_of(sets);
                if cost < 0.0 {
                    value += cost;
                    sets.iter().for_each(|&set| slopes[set as usize] -= 1.0);
                }
            }
            if value > bound {
                bound = value;
                stalled = 0;
                best_prices.copy_from_slice(&self.prices);
            } else if stalled > steps / 30 {
                pace /= 2.0;
                stalled = 0;
            } else {
                stalled += 1;
            }
            let free = slopes.iter().zip(&self.prices).filter(|(s, u)| **s > 0.0 || **u > 0.0);
            let square: f64 = free.map(|(slope, _)| slope * slope).sum();
            if whole(bound) >= cover.len() || square == 0.0 {
                break;
            }
            let stride = pace * (cover.len() as f64 - value) / square;
            for (price, slope) in self.prices.iter_mut().zip(&slopes) {
                *price = (*price + stride * slope).max(0.0);
            }
        }
        self.prices = best_prices;
        if whole(bound) < cover.len() {
            cover = std::cmp::min_by_key(cover, self.greedy(&holders), Vec::len);
        }
        spend(work, 30 * entries);
        Cover { members: cover, lower_bound: whole(bound) }
    }

    /// The member to branch on: a cheap one that is in many sets.
    pub fn most_promising(&self) -> u32 {
        let merit = |sets: &MemberSet| self.price_of(sets).min(1.0).powi(2) * sets.len() as f64;
        let merits = self.holders().into_iter().map(|sets| merit(&sets).to_bits());
        merits.zip(0..).max().map_or(0, |(_, member)| member)
    }

    fn price_of(&self, sets: &[u32]) -> f64 {
        sets.iter().map(|&set| self.prices[set as usize]).sum()
    }

    /// Takes the member that meets most new sets for its cost, again and again; then drops spares.
    pub fn greedy(&self, holders: &[MemberSet]) -> Vec<usize> {
        let mut times_met = vec![0u32; self.sets.len()];
        let merit = |member: usize, times_met: &[u32]| {
            let new = holders[member].iter().filter(|&&set| times_met[set as usize] == 0);
            let (count, cost) = new.fold((0.0, 1.0), |(count, cost), &set| {
                (count + 1.0, cost - self.prices[set as usize])
            });
            (count / f64::max(cost, 0.01)).to_bits()
        };
        let mut queue: BinaryHeap<_> = (0..holders.len())
            .map(|member| (merit(member, &times_met), member))
            .filter(|(merit, _)| *merit > 0)
            .collect();
        let mut chosen = Vec::new();
        // Merits only fall, so one that is still current when it comes up is the largest.
        while let Some((stale, member)) = queue.pop() {
            let current = merit(member, &times_met);
            if current == stale {
                holders[member].iter().for_each(|&set| times_met[set as usize] += 1);
                chosen.push(member);
            } else if current > 0 {
                queue.push((current, member));
            }
        }
        chosen.reverse();
        chosen.retain(|&member| {
            let needed = holders[member].iter().any(|&set| times_met[set as usize] == 1);
            holders[member].iter().for_each(|&set| times_met[set as usize] -= u32::from(!needed));
            needed
        });
        chosen.into_iter().map(|member| self.names[member]).collect()
    }
}
