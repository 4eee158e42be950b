//! The votes at the test points of a draw.

use super::Direct;
use super::draw::{Draw, Found, Listed};
use crate::ballot::{Ballot, Candidate, Stakes};
use crate::tally::Sums;
use crate::uniforms::{Purpose, Uniforms};
use crate::{Baseline, Cell};
use knn::{Index, Neighbour, Queries, Reach, Rule, Voter};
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
    pub fn new(cell: &'a Cell, direct: &'a Direct, uniforms: &Uniforms) -> Self {
        let classes = cell.problem.classes();
        Self {
            cell,
            queries: direct.queries,
            ballot: direct.counting.ballot(classes),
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
        for rank in 0..cell.vote.k() {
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

/// Stone's shared votes at each atom.
pub(super) fn shared_votes(cell: &Cell, draw: &Draw, atoms: &Listed, index: &Index) -> Sums {
    let vote = |atom: usize, neighbours: &[Neighbour]| {
        let posteriors = draw.posteriors(atom..atom + 1);
        shared_vote(cell, &draw.sample.labels, neighbours, posteriors).scaled(atoms.weights[atom])
    };
    index
        .map(Queries::Points(&atoms.points), Reach::WithTies(cell.vote.k()), vote)
        .into_iter()
        .sum()
}

/// In the limit, all votes come from the atom itself and its likeliest class wins.
fn shared_vote(
    cell: &Cell,
    labels: &[usize],
    neighbours: &[Neighbour],
    posteriors: &[f64],
) -> Sums {
    let loss = |chances: &[f64]| -> f64 {
        let each = chances.iter().enumerate();
        each.map(|(class, chance)| chance * cell.costs.expected(class, posteriors)).sum()
    };
    let voter = |found: &Neighbour| Voter { distance: found.distance, label: labels[found.index] };
    let voters: Vec<Voter> = neighbours.iter().map(voter).collect();
    let mut chances = posteriors.to_vec();
    cell.vote.settle(&mut chances, []);
    let baseline = match cell.baseline {
        Baseline::Limit => loss(&chances),
        Baseline::Bayes => cell.costs.least(posteriors),
    };
    cell.vote.decide(&voters, &mut chances);
    Sums { excess: loss(&chances) - baseline, baseline }
}
