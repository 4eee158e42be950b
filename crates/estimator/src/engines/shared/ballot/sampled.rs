//! A ballot that follows one random path through the states of the vote.
//!
//! All k labels start as draws from η. Each neighbour in turn tries every label in its own place,
//! which gives its gain, and then leaves a draw from its own law there.

use super::{Ballot, Candidate, Stakes, Withdrawn, draw_label, pick};
use knn::{Rule, Vote};
use lanes::{LANES, Lanes, lanes};
use rand::RngExt;
use sim::Generator;

pub(super) struct Sampled<'a> {
    vote: &'a Vote,
    /// Totals that differ by less than this may be tied.
    slack: f64,
    polls: Vec<Poll>,
    chances: Vec<f64>,
}

/// The vote in one lane.
#[derive(Clone)]
struct Poll {
    labels: Vec<u8>,
    totals: Vec<f64>,
    neighbours: usize,
    takes_candidates: bool,
}

impl<'a> Sampled<'a> {
    pub fn new(vote: &'a Vote, classes: usize) -> Self {
        let (labels, totals) = (vec![0; vote.k()], vec![0.0; classes]);
        let poll = Poll { labels, totals, neighbours: 0, takes_candidates: false };
        // A negative vote can unseat the leader, so every label then counts as within reach.
        let slack = match vote.weights().iter().all(|weight| *weight >= 0.0) {
            true => 2.0 * Vote::TIE_TOLERANCE * vote.weights().iter().sum::<f64>(),
            false => f64::INFINITY,
        };
        Self { vote, slack, polls: vec![poll; LANES], chances: vec![0.0; classes] }
    }

    /// The expected cost if `label` gets `extra` more votes.
    fn loss(&mut self, stakes: &Stakes, lane: usize, label: usize, extra: f64) -> f64 {
        let poll = &self.polls[lane];
        self.chances.copy_from_slice(&poll.totals);
        self.chances[label] += extra;
        self.vote.settle(&mut self.chances, poll.labels.iter().map(|&label| label.into()));
        self.chances.iter().zip(&stakes.losses).map(|(chance, loss)| chance * loss[lane]).sum()
    }

    /// Gives the next rank to `label`, and the gain of a neighbour whose law is η + `tilt`.
    fn seat(
        &mut self,
        stakes: &Stakes,
        lane: usize,
        label: usize,
        tilt: impl Fn(usize) -> f64,
    ) -> f64 {
        let poll = &mut self.polls[lane];
        let rank = poll.neighbours;
        let weight = self.vote.weights()[rank];
        poll.totals[usize::from(poll.labels[rank])] -= weight;

        // A label that cannot catch the leader leaves the result as any other such label does.
        let within_reach = poll.totals.iter().copied().fold(0.0, f64::max) - weight - self.slack;
        let mut gain = 0.0;
        if poll.totals.iter().filter(|total| **total >= within_reach).count() > 1 {
            let mut hopeless_loss = None;
            for class in 0..self.chances.len() {
                self.polls[lane].labels[rank] = class as u8;
                let loss = if self.polls[lane].totals[class] >= within_reach {
                    self.loss(stakes, lane, class, weight)
                } else {
                    *hopeless_loss.get_or_insert_with(|| self.loss(stakes, lane, class, weight))
                };
                gain += tilt(class) * loss;
            }
        }

        let poll = &mut self.polls[lane];
        poll.labels[rank] = label as u8;
        poll.totals[label] += weight;
        poll.neighbours += 1;
        poll.takes_candidates &= poll.neighbours < poll.labels.len();
        gain
    }
}

impl Ballot for Sampled<'_> {
    fn prepare(&mut self, _: &Stakes) {}

    fn open(&mut self, stakes: &Stakes, active: &Lanes, random: &mut Generator) -> Lanes {
        for (lane, poll) in self.polls.iter_mut().enumerate() {
            poll.totals.fill(0.0);
            (poll.neighbours, poll.takes_candidates) = (0, active[lane] > 0.0);
            for (label, weight) in poll.labels.iter_mut().zip(self.vote.weights()) {
                *label = draw_label(stakes.posteriors.iter().map(|eta| eta[lane]), random) as u8;
                poll.totals[usize::from(*label)] += weight;
            }
        }
        lanes!(|lane| self.loss(stakes, lane, 0, 0.0))
    }

    fn cast(&mut self, stakes: &Stakes, candidate: &Candidate, random: &mut Generator) -> Lanes {
        lanes!(|lane| {
            let chances = candidate.chances.iter().map(|chance| chance[lane]);
            match self.polls[lane].takes_candidates.then(|| pick(chances, random.random())) {
                Some(Some(label)) => {
                    let gain = self.seat(stakes, lane, label, |class| candidate.tilts[class][lane]);
                    gain / (1.0 - candidate.miss[lane])
                }
                _ => 0.0,
            }
        })
    }

    fn survives(&mut self, _: &Lanes, _: &mut Generator) -> bool {
        self.polls.iter().any(|poll| poll.takes_candidates)
    }

    fn pending(&self) -> Lanes {
        lanes!(|lane| f64::from(self.polls[lane].takes_candidates))
    }

    fn withdraw(&mut self, lane: usize, _: &mut Generator) -> Option<Withdrawn> {
        let poll = &mut self.polls[lane];
        let withdrawn = Withdrawn { neighbours: poll.neighbours, weight: 1.0 };
        std::mem::take(&mut poll.takes_candidates).then_some(withdrawn)
    }

    fn hear(&mut self, stakes: &Stakes, lane: usize, law: &[f64], random: &mut Generator) -> f64 {
        let label = draw_label(law.iter().copied(), random);
        self.seat(stakes, lane, label, |class| law[class] - stakes.posteriors[class][lane])
    }
}
