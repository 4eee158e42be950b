//! The votes of the cells that share one search.

use super::mirror::MirroredLaws;
use super::poll::Poll;
use super::samples::{ReferenceSamples, Search};
use super::test_points::TestPoints;
use crate::engines::shared::TrialSums;
use crate::engines::shared::ballot::{Ballot, Candidate, Counting, Stakes, ladder};
use crate::{Baseline, Cell};
use knn::{Rule, Vote};
use lanes::{LANES, Lanes, Scratch, lanes, vectorised};
use rand::Rng;
use sim::Generator;
use std::ops::Range;

/// A search holds at most this many neighbours at once, which is 80 MB.
const MAX_NEIGHBOURS: usize = 1 << 22;

/// A vote is followed through its machine if that has at most this many transitions. Larger ones
/// cost more than a poll.
const MAX_TRANSITIONS: usize = 100;

/// How a vote by rank is averaged over the labels.
#[derive(Clone, Debug)]
pub(super) enum Averaging {
    Ladder(Vote),
    Machine(Counting),
    Poll(Vote),
}

impl Averaging {
    pub fn new(vote: &Vote, classes: usize) -> Self {
        if classes == 2 && vote.is_majority() && vote.weights().len() <= ladder::MAX_K {
            return Self::Ladder(vote.clone());
        }
        match Counting::new(vote, classes, MAX_TRANSITIONS) {
            Counting::Sampled(vote) => Self::Poll(vote),
            machine => Self::Machine(machine),
        }
    }
}

/// Cells of one metric and one tier, in one batch.
pub(super) struct Count<'a> {
    /// The cells on the ladder, with their places among all, and their votes.
    climbing: (Vec<(usize, &'a Cell)>, Vec<&'a Vote>),
    followed: Vec<Followed<'a>>,
    polled: Vec<(usize, &'a Cell)>,
    poll: Poll<'a>,
    /// Each test point draws its labels from a stream under this seed.
    poll_seed: u64,
    /// Any of the cells, for what they have in common. Its k is the largest.
    deepest: &'a Cell,
    mirrored: MirroredLaws,
    stakes: Stakes,
    candidate: Candidate,
    sums: Vec<TrialSums>,
}

struct Followed<'a> {
    place: usize,
    cell: &'a Cell,
    ballot: Box<dyn Ballot + 'a>,
    random: Generator,
}

impl<'a> Count<'a> {
    /// The cells come in order of k.
    pub fn new(cells: &[(&'a Cell, &'a Averaging)], mut random: Generator) -> Self {
        let deepest = cells[cells.len() - 1].0;
        let (classes, poll_seed) = (deepest.problem.classes(), random.next_u64());
        let (mut followed, mut polled, mut votes) = (Vec::new(), Vec::new(), Vec::new());
        let mut climbing = (Vec::new(), Vec::new());
        for (place, &(cell, averaging)) in cells.iter().enumerate() {
            match averaging {
                Averaging::Ladder(vote) => climbing.extend([((place, cell), vote)]),
                Averaging::Machine(machine) => {
                    let (ballot, random) = (machine.ballot(classes), random.clone());
                    followed.push(Followed { place, cell, ballot, random });
                }
                Averaging::Poll(vote) => {
                    polled.push((place, cell));
                    votes.push(vote);
                }
            }
        }
        Self {
            climbing,
            followed,
            polled,
            poll: Poll::new(votes.into_iter(), classes),
            poll_seed,
            deepest,
            mirrored: MirroredLaws::new(deepest),
            stakes: Stakes::new(classes),
            candidate: Candidate::new(classes),
            sums: vec![TrialSums::default(); cells.len()],
        }
    }

    /// Each cell's sums over the test points.
    pub fn run(
        mut self,
        draw: &ReferenceSamples,
        queries: &TestPoints,
        search: Search,
    ) -> Vec<TrialSums> {
        let (k, count) = (self.deepest.vote().map_or(1, Rule::k), queries.weights.len());
        let (n, classes) = (draw.problem.dimension(), draw.problem.classes());
        let (most, mut x) = ((MAX_NEIGHBOURS / k).next_multiple_of(LANES), vec![Lanes::ZERO; n]);
        for start in (0..count).step_by(most) {
            let found = draw.neighbours(queries, start..count.min(start + most), search);
            for (lists, first) in found.chunks(LANES * k).zip((start..).step_by(LANES)) {
                // Spare lanes repeat the last test point, with no weight.
                let used = lists.len() / k;
                let lists = std::array::from_fn(|lane| &lists[lane.min(used - 1) * k..][..k]);
                let weight = lanes!(|i| if i < used { queries.weights[first + i] } else { 0.0 });
                sim::load_batch(&queries.points[first * n..][..used * n], &mut x);
                let posteriors = &queries.posteriors[first * classes..][..used * classes];
                sim::load_batch(posteriors, &mut self.stakes.posteriors);
                vectorised!(self.stakes.price(&self.deepest.costs));
                self.mirrored.look(draw, &x, &self.stakes.posteriors, &lists);
                self.climb(weight);
                self.follow(weight);
                self.hold_poll(first..first + used, weight);
            }
        }
        self.sums
    }

    fn climb(&mut self, weight: Lanes) {
        let Self { climbing: (cells, votes), mirrored, stakes, sums, .. } = self;
        if cells.is_empty() {
            return;
        }
        let (lead, mut limits) = (stakes.losses[0] - stakes.losses[1], Scratch::zeros(0));
        vectorised!({
            let halves = votes.iter().map(|vote| vote.weights().len().div_ceil(2));
            ladder::climb_alike(&stakes.posteriors[0], halves, |_, wins| limits.push(*wins));
            ladder::climb(
                votes,
                |rank| &mirrored.laws[2 * rank],
                #[inline(always)]
                |vote, wins| {
                    let ((place, cell), limit) = (cells[vote], limits[vote]);
                    let (limit, gain) = (stakes.losses[1] + limit * lead, (wins - limit) * lead);
                    sums[place] += stakes.sums(cell.baseline, limit, gain, weight);
                },
            );
        });
    }

    fn follow(&mut self, weight: Lanes) {
        let Self { followed, mirrored, stakes, candidate, sums, .. } = self;
        vectorised!(for Followed { place, cell, ballot, random } in followed {
            ballot.prepare(stakes);
            let (limit, mut gain) = (ballot.open(stakes, &Lanes::ONE, random), Lanes::ZERO);
            for law in mirrored.laws.chunks(stakes.posteriors.len()).take(cell.rule.k()) {
                for (class, posterior) in stakes.posteriors.iter().enumerate() {
                    candidate.chances[class] = law[class];
                    candidate.tilts[class] = law[class] - *posterior;
                }
                gain += ballot.cast(stakes, candidate, random);
                if !ballot.survives(&Lanes::splat(f64::MAX.sqrt()), random) {
                    break;
                }
            }
            sums[*place] += stakes.sums(cell.baseline, limit, gain, weight);
        });
    }

    /// The limit is polled with the same uniforms, so that most of the labels' noise cancels in the excess.
    fn hold_poll(&mut self, queries: Range<usize>, weight: Lanes) {
        let Self { polled, poll, poll_seed, mirrored, stakes, sums, .. } = self;
        if polled.is_empty() {
            return;
        }
        let (classes, least) = (stakes.posteriors.len(), stakes.least());
        let needs_limit = polled.iter().any(|(_, cell)| cell.baseline == Baseline::Limit);
        let mut regrets = vec![[Lanes::ZERO; 2]; polled.len()];
        let mut losses = vec![0.0; classes];
        for (lane, query) in queries.enumerate() {
            (0..classes).for_each(|class| losses[class] = stakes.losses[class][lane] - least[lane]);
            poll.shuffle(sim::stream(*poll_seed, &[query as u64]));
            let law = |rank: usize, class: usize| mirrored.laws[rank * classes + class][lane];
            poll.count(law, &losses, |vote, regret| regrets[vote][0][lane] = regret);
            if needs_limit {
                let law = |_, class: usize| stakes.posteriors[class][lane];
                poll.count(law, &losses, |vote, regret| regrets[vote][1][lane] = regret);
            }
        }
        vectorised!(for ((place, cell), [regret, limit]) in polled.iter().zip(&regrets) {
            let limit = if cell.baseline == Baseline::Limit { *limit } else { Lanes::ZERO };
            sums[*place] += stakes.sums(cell.baseline, least + limit, *regret - limit, weight);
        });
    }
}
