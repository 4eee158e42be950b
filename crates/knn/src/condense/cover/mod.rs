//! The fewest members that meet each of a family of sets, by branch and bound.

mod bounds;
mod family;

pub use family::MemberSet;

use bounds::Cover;
use family::SetFamily;

/// Keeps the recursion well within a thread's stack.
const MOST_DEPTH: usize = 400;

/// A good cover of sets whose members are below `size`, found greedily.
pub(super) fn small(sets: &[MemberSet], size: usize) -> Vec<usize> {
    let family = SetFamily::new(sets, size);
    family.greedy(&family.holders())
}

/// A smallest cover, or the best that is found before `work` runs out.
pub(super) fn smallest(sets: &[MemberSet], size: usize, work: &mut u64) -> Cover {
    solve(SetFamily::new(sets, size), usize::MAX, 0, work)
}

/// A cover, which need not be smallest if none is smaller than `target`.
fn solve(mut family: SetFamily, target: usize, depth: usize, work: &mut u64) -> Cover {
    let members = family.reduce(work);
    let mut cover = Cover { lower_bound: members.len(), members };
    let mut parts = family.into_parts();
    let steps = if depth == 0 { 300 } else { 25 };
    let bests: Vec<Cover> = parts.iter_mut().map(|part| part.bounds(steps, work)).collect();
    cover.lower_bound += bests.iter().map(|best| best.lower_bound).sum::<usize>();
    // Small parts come first, and pass on what they do not spend of their share.
    let mut entries: u64 = parts.iter().map(SetFamily::entries).sum();
    for (part, mut best) in parts.into_iter().zip(bests) {
        let mut share = *work / entries * part.entries();
        *work -= share;
        entries -= part.entries();
        cover.lower_bound -= best.lower_bound;
        branch(part, &mut best, target.saturating_sub(cover.lower_bound), depth, &mut share);
        *work += share;
        cover.lower_bound += best.lower_bound;
        cover.members.extend(best.members);
    }
    cover
}

/// Improves `best` by trying the family with one member, and then without it.
fn branch(family: SetFamily, best: &mut Cover, target: usize, depth: usize, work: &mut u64) {
    let open = |best: &Cover| best.lower_bound < target.min(best.members.len());
    if !open(best) || depth == MOST_DEPTH || *work == 0 {
        return;
    }
    let member = family.most_promising();
    let mut lower_bound = usize::MAX;
    for chosen in [true, false] {
        if !open(best) || *work == 0 {
            return;
        }
        let rest = family.deciding(member, chosen);
        let cover = solve(rest, target.min(best.members.len()), depth + 1, work);
        lower_bound = lower_bound.min(cover.lower_bound);
        if cover.members.len() < best.members.len() {
            best.members = cover.members;
        }
    }
    best.lower_bound = best.lower_bound.max(lower_bound);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use rand::seq::IndexedRandom;

    /// Random sets defeat the reductions, unlike most balls, and so exercise the branching.
    #[test]
    fn covers_are_smallest_and_bounds_hold_when_work_runs_out() {
        let mut random = seeded(5);
        let members = Vec::from_iter(0..14u32);
        let mut gaps = 0;
        for case in 0..150 {
            let mut draw = |_| members.sample(&mut random, 2 + case % 3).copied().collect();
            let mut sets: Vec<MemberSet> = (0..10 + case / 2).map(&mut draw).collect();
            sets.iter_mut().for_each(|set| set.sort_unstable());
            let meets = |mask: &u32| sets.iter().all(|set| set.iter().any(|i| mask >> i & 1 == 1));
            let least = (0..1 << 14).filter(meets).map(u32::count_ones).min().unwrap() as usize;
            for work in [0, 100_000, u64::MAX] {
                let cover = smallest(&sets, 14, &mut work.clone());
                assert!(meets(&cover.members.iter().map(|i| 1 << i).sum()));
                assert!(cover.lower_bound <= least);
                assert!(
                    work < u64::MAX || (cover.lower_bound, cover.members.len()) == (least, least)
                );
                gaps += cover.members.len() - cover.lower_bound;
            }
        }
        assert!(gaps > 0, "no case needed branching");
    }
}
