//! Votes that are evaluated together, at the same points and by the same method.

use super::binary::Binary;
use super::exact::Exact;
use super::sampled::Sampled;
use super::{TestPoints, rank_factors};
use knn::{Ties, Vote};
use lanes::Lanes;
use rayon::prelude::*;
use sim::Generator;

/// Beyond this many steps of the recurrences of all the votes, sampling is more precise in the same
/// time.
const MOST_MOVES: usize = 40_000;

pub(crate) struct Panel {
    /// Each vote's place in the list that the panels were made from, the shortest vote first.
    pub members: Vec<usize>,
    method: Method,
}

/// The cheapest exact method or, where none is affordable, an unbiased one.
enum Method {
    Binary(Binary),
    Exact(Vec<Exact>),
    Sampled(Sampled),
}

impl Panel {
    /// Panels that are asked only for their losses.
    pub fn of_losses(votes: &[Vote], classes: usize) -> Vec<Self> {
        // Equal votes are exchangeable, so the tie rule is immaterial, and with two classes an even
        // k does exactly as well as k − 1.
        let simplest = |vote: &Vote| match vote.weights().len() {
            _ if !vote.is_majority() => vote.clone(),
            k => Vote::majority(k - usize::from(classes == 2 && k % 2 == 0), Ties::Random),
        };
        let votes = Vec::from_iter(votes.iter().map(simplest));
        Self::all(&votes, classes, &vec![0.0; longest(&votes)], votes.len())
    }

    /// Panels of at `most` so many votes, that are asked for their slopes in n dimensions.
    pub fn of_slopes(votes: &[Vote], classes: usize, dimension: usize, most: usize) -> Vec<Self> {
        Self::all(votes, classes, &rank_factors(longest(votes), 2.0 / dimension as f64), most)
    }

    fn all(votes: &[Vote], classes: usize, factors: &[f64], most: usize) -> Vec<Self> {
        let size = |member: &usize| votes[*member].weights().len();
        let mut order = Vec::from_iter(0..votes.len());
        order.sort_by_key(size);
        let is_binary = |member: &usize| {
            classes == 2 && votes.len() > 1 && votes[*member].is_majority() && size(member) % 2 == 1
        };
        let (binary, others): (Vec<_>, Vec<_>) = order.into_iter().partition(is_binary);

        let (mut exact, mut sampled) = (Vec::new(), Vec::<usize>::new());
        for &member in &others {
            let vote = &votes[member];
            // Where one vote is too long, so are the later ones of its kind.
            let is_alike = |other: &usize| votes[*other].is_majority() == vote.is_majority();
            let law = (!sampled.iter().any(is_alike))
                .then(|| Exact::new(vote, classes, factors, MOST_MOVES / others.len()));
            match law.flatten() {
                Some(law) => exact.push((member, law)),
                None => sampled.push(member),
            }
        }

        let (most, mut panels) = (most.max(1), Vec::new());
        for members in binary.chunks(most) {
            let method = Method::Binary(Binary::new(members.iter().map(size), factors));
            panels.push(Self { members: members.to_vec(), method });
        }
        while !exact.is_empty() {
            let (members, laws) = exact.drain(..most.min(exact.len())).unzip();
            panels.push(Self { members, method: Method::Exact(laws) });
        }
        let of_sampled =
            |members: &[usize]| Self::sampled(members.to_vec(), votes, classes, factors);
        panels.extend(sampled.chunks(most).map(of_sampled));
        panels
    }

    pub(super) fn sampled(
        members: Vec<usize>,
        votes: &[Vote],
        classes: usize,
        factors: &[f64],
    ) -> Self {
        let own = Vec::from_iter(members.iter().map(|&member| votes[member].clone()));
        let factors = &factors[..longest(&own)];
        Self { members, method: Method::Sampled(Sampled::new(own, classes, factors)) }
    }

    /// A result for each vote, in the order of their list. `solve` gives those of one panel, and is
    /// told its share of the votes.
    pub fn gather<T: Send>(panels: &[Self], solve: impl Fn(&Self, f64) -> Vec<T> + Sync) -> Vec<T> {
        let count: usize = panels.iter().map(|panel| panel.members.len()).sum();
        let solve = |panel: &Self| {
            let results = solve(panel, panel.members.len() as f64 / count as f64);
            Vec::from_iter(panel.members.iter().copied().zip(results))
        };
        let mut results: Vec<_> = panels.par_iter().flat_map_iter(solve).collect();
        results.sort_by_key(|(member, _)| *member);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Whether results are random.
    pub fn is_sampled(&self) -> bool {
        matches!(self.method, Method::Sampled(_))
    }

    /// The rough number of operations for each point.
    pub fn work(&self) -> f64 {
        match &self.method {
            Method::Binary(law) => law.work(),
            Method::Exact(laws) => laws.iter().map(Exact::work).sum(),
            Method::Sampled(law) => law.work(),
        }
    }

    /// Hands `visit` each vote's place in the panel, and its loss(η, …, η; η).
    pub fn each_loss(
        &self,
        at: &mut TestPoints,
        random: &mut Generator,
        mut visit: impl FnMut(usize, Lanes),
    ) {
        match &self.method {
            Method::Binary(law) => law.each_loss(at, visit),
            Method::Exact(laws) => {
                laws.iter().enumerate().for_each(|(place, law)| visit(place, law.loss(at)));
            }
            Method::Sampled(law) => law.each_loss(at, random, visit),
        }
    }

    /// Hands `visit` each vote's place in the panel, and the points with its slopes.
    pub fn each_slopes(
        &self,
        at: &mut TestPoints,
        random: &mut Generator,
        mut visit: impl FnMut(usize, &TestPoints),
    ) {
        match &self.method {
            Method::Binary(law) => law.each_slopes(at, visit),
            Method::Exact(laws) => {
                for (place, law) in laws.iter().enumerate() {
                    law.write_slopes(at);
                    visit(place, at);
                }
            }
            Method::Sampled(law) => law.each_slopes(at, random, visit),
        }
    }
}

fn longest(votes: &[Vote]) -> usize {
    votes.iter().map(|vote| vote.weights().len()).max().unwrap_or(0)
}
