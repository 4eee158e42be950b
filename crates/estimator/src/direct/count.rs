//! The votes at the test points of a draw.

use super::draw::{Draw, Found};
use crate::Cell;
use crate::ballot::{Ballot, Candidate, Counting, Stakes};
use crate::tally::Sums;
use crate::uniforms::{Purpose, Uniforms};
use lanes::{LANES, Lanes, lanes, vectorised};
use sim::Generator;
use std::ops::Range;

/// One cell's votes in one batch.
pub(super) struct Count<'a> {
    pub cell: &'a Cell,
    pub queries: usize,
    ballot: Box<dyn Ballot + 'a>,
    stakes: Stakes,
    candidate: Candidate,
    random: Generator,
}

impl<'a> Count<'a> {
    pub fn new(
        cell: &'a Cell,
        counting: &'a Counting,
        queries: usize,
        uniforms: &Uniforms,
    ) -> Self {
        let classes = cell.problem.classes();
        Self {
            cell,
            queries,
            ballot: counting.ballot(classes),
            stakes: Stakes::new(classes),
            candidate: Candidate::new(classes),
            random: uniforms.generator(Purpose::Votes),
        }
    }

    /// Adds the scores of the test points whose neighbours were found.
    pub fn add(&mut self, draw: &Draw, found: &Found, sums: &mut Sums) {
        let end = found.queries.end;
        for first in found.queries.clone().step_by(LANES) {
            *sums += vectorised!(self.score(draw, found, first..end.min(first + LANES)));
        }
    }

    #[inline(always)]
    fn score(&mut self, draw: &Draw, found: &Found, queries: Range<usize>) -> Sums {
        let Self { cell, ballot, stakes, candidate, random, .. } = self;
        // Spare lanes repeat the last test point, with no weight.
        let query = |lane: usize| (queries.start + lane).min(queries.end - 1);
        let lists: [_; LANES] = std::array::from_fn(|lane| found.of(query(lane)));
        let mut weight = lanes!(|lane| f64::from(lane < queries.len()));
        if let Some(listed) = &draw.listed {
            weight *= lanes!(|lane| listed.weights[query(lane)]);
        }
        sim::load_batch(draw.posteriors(queries.clone()), &mut stakes.posteriors);
        stakes.price(&cell.costs);
        ballot.prepare(stakes);

        let limit = ballot.open(stakes, &Lanes::ONE, random);
        let (laws, classes, mut gain) = (draw.laws(), stakes.posteriors.len(), Lanes::ZERO);
        for rank in 0..cell.rule.k() {
            for (lane, list) in lists.iter().enumerate() {
                let law = &laws[list[rank] as usize * classes..][..classes];
                candidate.chances.iter_mut().zip(law).for_each(|(chance, eta)| chance[lane] = *eta);
            }
            for (class, posterior) in stakes.posteriors.iter().enumerate() {
                candidate.tilts[class] = candidate.chances[class] - *posterior;
            }
            gain += ballot.cast(stakes, candidate, random);
            if !ballot.survives(&Lanes::splat(f64::MAX.sqrt()), random) {
                break;
            }
        }
        stakes.sums(cell.baseline, limit, gain, weight)
    }
}
