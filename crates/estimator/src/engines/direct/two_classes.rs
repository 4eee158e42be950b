//! The majority of two classes for every k at once, when each rank's label has its own law.
//!
//! Tail i is the chance that at least i of the labels so far, the nearest aside, are of the first
//! class. One more label, of that class with the chance q, moves it by q · (tail i − 1 less tail i).

use knn::{Rule, Ties, Vote};
use lanes::{LANES, Lanes, Scratch};

/// Up to this k, these k²/4 steps cost less than drawing the labels.
pub const MAX_K: usize = 100;

/// Hands `report` each vote's place and the chance that the first class wins it, if the label at
/// rank j is of that class with the chance `law(j)`. The votes are majorities, in order of k.
#[inline(always)]
pub fn first_class_wins<'a>(
    votes: &[&Vote],
    law: impl Fn(usize) -> &'a Lanes,
    mut report: impl FnMut(usize, Lanes),
) {
    let half = votes.last().map_or(0, |vote| vote.k() / 2);
    let mut tails = Scratch::zeros(half + 2);
    let mut counted = 0;
    tails[0] = Lanes::ONE;
    for (place, vote) in votes.iter().enumerate() {
        while counted + 1 < vote.k() {
            counted += 1;
            // No vote will read the lower tails, or those that stem from them.
            let lowest = counted.saturating_sub(half + 1).max(1);
            let q = *law(counted);
            let live = &mut tails[lowest - 1..=counted.min(half + 1)];
            for i in (1..live.len()).rev() {
                let [below, tail] = live[i - 1..].first_chunk_mut().expect("both are live");
                for lane in 0..LANES {
                    tail[lane] += q[lane] * (below[lane] - tail[lane]);
                }
            }
        }
        // How many of the others must be of the first class, if the nearest is and if it is not.
        let h = vote.k() / 2;
        let (with, without) = match (vote.k() % 2, vote.ties()) {
            (1, _) => (tails[h], tails[h + 1]),
            (_, Ties::Nearest) => (tails[h - 1], tails[h + 1]),
            (_, Ties::Random) => ((tails[h - 1] + tails[h]) * 0.5, (tails[h] + tails[h + 1]) * 0.5),
        };
        report(place, without + *law(0) * (with - without));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_are_those_of_every_sequence_of_labels() {
        let laws = [0.9, 0.2, 0.55, 0.4, 0.7, 0.1, 0.35, 0.8].map(Lanes::splat);
        for (ties, most) in [(Ties::Nearest, 8), (Ties::Random, 8), (Ties::Nearest, 7)] {
            let votes = Vec::from_iter((1..=most).map(|k| Vote::majority(k, ties)));
            first_class_wins(
                &Vec::from_iter(&votes),
                |rank| &laws[rank],
                |place, wins| {
                    let sequence = |code: usize| {
                        let voter =
                            |j: usize| knn::Voter { distance: j as f64, label: code >> j & 1 };
                        let voters = Vec::from_iter((0..=place).map(voter));
                        let mut decided = [0.0; 2];
                        votes[place].decide(&voters, &mut decided);
                        let chance = |j: usize| (voters[j].label as f64 - laws[j][0]).abs();
                        decided[0] * (0..=place).map(chance).product::<f64>()
                    };
                    assert!((wins[0] - (0..2 << place).map(sequence).sum::<f64>()).abs() < 1e-14);
                },
            );
        }
    }
}
