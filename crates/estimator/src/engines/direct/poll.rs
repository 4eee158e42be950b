//! Votes with too many states to follow, counted on drawn labels.
//!
//! Each lane holds one draw of all the labels around a test point. At each rank the lanes take one
//! uniform from each of their equal slices, in random order (McKay, Beckman and Conover 1979), which
//! leaves a few hundredths of the noise of a single draw. A vote whose weights continue another's
//! continues its count, so every k costs about what the largest does.

use knn::{Rule, Ties, Vote};
use lanes::{LANES, Lanes, Scratch, lanes, math, vectorised};
use rand::{Rng, seq::SliceRandom};
use sim::Generator;
use std::sync::LazyLock;

/// How many orders of the slices there are to choose from, each with its rotations. They fill 8 kB.
const ORDERS: usize = 16;

/// Each order twice over, so that a rotation is a window.
static SLICES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let random = &mut sim::stream(0, &[]);
    let order = |_| {
        let mut slices = Vec::from_iter((0..LANES).map(|slice| slice as f64));
        slices.shuffle(random);
        slices.repeat(2)
    };
    (0..ORDERS).flat_map(order).collect()
});

/// The uniforms of one rank: lane i has (slices\[i\] + jitter) / LANES.
struct Ticket {
    slices: &'static [f64; LANES],
    jitter: f64,
}

impl Ticket {
    fn new(slices: &'static [f64], bits: u64) -> Self {
        let (order, rotation) = (bits as usize % ORDERS, bits as usize / ORDERS % LANES);
        let window = slices[2 * LANES * order + rotation..].first_chunk();
        let jitter = (bits >> 11) as f64 / (1u64 << 53) as f64;
        Self { slices: window.expect("each order is written twice"), jitter }
    }

    /// `value` in the lanes whose uniform is below `chance`, and 0 in the others.
    #[inline(always)]
    fn below(&self, chance: f64, value: f64) -> Lanes {
        let bar = chance * LANES as f64 - self.jitter;
        lanes!(|i| if self.slices[i] < bar { value } else { 0.0 })
    }
}

/// Several votes, counted on the same labels.
pub(super) struct Poll<'a> {
    /// In order of k, each with the rank from which it must count, and its whole weight.
    votes: Vec<(&'a Vote, usize, f64)>,
    tickets: Vec<Ticket>,
    /// The chance that the label at rank j is class c or an earlier one, at index j·C + c.
    cumulative: Vec<f64>,
    /// The votes for each class and the earlier ones.
    running: Scratch,
    /// 1 where a class wins, or shares the win.
    winners: Scratch,
    /// 1 / the rank at which each class first appears, among the first `ranked`, or else 0.
    precedence: Scratch,
    ranked: usize,
}

impl<'a> Poll<'a> {
    /// The votes come in order of k.
    pub fn new(votes: impl Iterator<Item = &'a Vote>, classes: usize) -> Self {
        let mut counted: &[f64] = &[];
        let seat = |vote: &'a Vote| {
            let from = if vote.weights().starts_with(counted) { counted.len() } else { 0 };
            counted = vote.weights();
            (vote, from, counted.iter().sum())
        };
        Self {
            votes: votes.map(seat).collect(),
            tickets: Vec::new(),
            cumulative: Vec::new(),
            running: Scratch::zeros(classes),
            winners: Scratch::zeros(classes),
            precedence: Scratch::zeros(classes),
            ranked: 0,
        }
    }

    /// Draws the uniforms for a new test point.
    pub fn shuffle(&mut self, mut random: Generator) {
        let (k, slices) = (self.votes.last().map_or(0, |(vote, ..)| vote.k()), &SLICES[..]);
        self.tickets.clear();
        self.tickets.extend((0..k).map(|_| Ticket::new(slices, random.next_u64())));
    }

    /// Hands `report` each vote's place and mean loss, if rank j has class c with the chance
    /// `law(j, c)` and deciding c loses `losses[c]`.
    #[inline(always)]
    pub fn count(
        &mut self,
        law: impl Fn(usize, usize) -> f64,
        losses: &[f64],
        mut report: impl FnMut(usize, f64),
    ) {
        let classes = losses.len();
        // The last class takes whatever is left.
        self.cumulative.resize(self.tickets.len() * classes, 2.0);
        for (rank, cumulative) in self.cumulative.chunks_exact_mut(classes).enumerate() {
            let mut total = 0.0;
            for class in 0..classes - 1 {
                total += law(rank, class);
                cumulative[class] = total;
            }
        }
        self.ranked = 0;
        vectorised!(for place in 0..self.votes.len() {
            let (vote, from, whole) = self.votes[place];
            for class in 0..classes - 1 {
                let mut total = if from > 0 { self.running[class] } else { Lanes::ZERO };
                for (rank, &weight) in vote.weights().iter().enumerate().skip(from) {
                    total +=
                        self.tickets[rank].below(self.cumulative[rank * classes + class], weight);
                }
                self.running[class] = total;
            }
            self.running[classes - 1] = Lanes::splat(whole);
            report(place, self.settle(vote, whole, losses));
        });
    }

    /// The mean loss of the decisions, as [`Vote::settle`] makes them.
    #[inline(always)]
    fn settle(&mut self, vote: &Vote, whole: f64, losses: &[f64]) -> f64 {
        let mut earlier = Lanes::ZERO;
        for (total, running) in self.winners.iter_mut().zip(&*self.running) {
            (*total, earlier) = (*running - earlier, *running);
        }
        let mut sharing = keep_largest(&mut self.winners, Vote::TIE_TOLERANCE * whole);
        if sharing.largest() == 1.0 {
            return Lanes::combine(losses, &self.winners).sum() / LANES as f64;
        }
        if vote.ties() == Ties::Nearest {
            while self.ranked < vote.k() && !self.has_met_a_winner() {
                self.rank_next();
            }
            for (winner, precedence) in self.winners.iter_mut().zip(&*self.precedence) {
                *winner *= *precedence + 1.0;
            }
            sharing = keep_largest(&mut self.winners, 0.0);
        }
        (Lanes::combine(losses, &self.winners) / sharing).sum() / LANES as f64
    }

    /// Whether in every lane some winning class has appeared.
    #[inline(always)]
    fn has_met_a_winner(&self) -> bool {
        let mut met = Lanes::ZERO;
        for (winner, precedence) in self.winners.iter().zip(&*self.precedence) {
            met += *winner * *precedence;
        }
        self.ranked > 0 && (-met).largest() < 0.0
    }

    #[inline(always)]
    fn rank_next(&mut self) {
        let (rank, classes, mut earlier) = (self.ranked, self.precedence.len(), Lanes::ZERO);
        for (class, precedence) in self.precedence.iter_mut().enumerate() {
            let chance = self.cumulative[rank * classes + class];
            let so_far = self.tickets[rank].below(chance, 1.0 / (rank + 1) as f64);
            let known = if rank > 0 { *precedence } else { Lanes::ZERO };
            *precedence = lanes!(|i| math::max(known[i], so_far[i] - earlier[i]));
            earlier = so_far;
        }
        self.ranked += 1;
    }
}

/// Writes 1 over the values within `slack` of their lane's largest and 0 over the rest, and counts them.
#[inline(always)]
fn keep_largest(values: &mut [Lanes], slack: f64) -> Lanes {
    let mut most = values[0];
    for value in &values[1..] {
        most = lanes!(|i| math::max(most[i], value[i]));
    }
    let mut count = Lanes::ZERO;
    for value in values {
        *value = lanes!(|i| f64::from(value[i] >= most[i] - slack));
        count += *value;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With certain labels, every lane must decide as the vote itself does.
    #[test]
    fn every_sequence_of_labels_ends_as_the_vote_decides() {
        let losses = [1.0, 10.0, 100.0];
        for ties in [Ties::Nearest, Ties::Random] {
            let ranked = Vote::weighted(vec![0.3, 0.2, 0.1, 0.0, 0.1], ties).unwrap();
            let votes = [1, 2, 4].map(|k| Vote::majority(k, ties));
            let votes = [&votes[..], &[ranked, Vote::majority(6, ties)]].concat();
            let mut poll = Poll::new(votes.iter(), 3);
            for code in 0..3usize.pow(6) {
                let label = |rank: usize| code / 3usize.pow(rank as u32) % 3;
                poll.shuffle(sim::stream(1, &[code as u64]));
                let law = |rank, class| f64::from(label(rank) == class);
                poll.count(law, &losses, |place, loss| {
                    let voter = |rank| knn::Voter { distance: rank as f64, label: label(rank) };
                    let (vote, mut chances) = (&votes[place], [0.0; 3]);
                    vote.decide(&Vec::from_iter((0..vote.k()).map(voter)), &mut chances);
                    let truth: f64 = chances.iter().zip(losses).map(|(a, b)| a * b).sum();
                    assert!((loss - truth).abs() < 1e-12, "{vote:?} on {code}");
                });
            }
        }
    }
}
