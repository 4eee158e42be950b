//! The decisions of several rules about one query, from one ranking.

use super::ranking::{Member, Ranking};
use super::{Criterion, DataError, Dataset, Folds, choices};
use knn::rules::NamedRule;
use knn::{Costs, Neighbour, Rule, TiedRows, Ties};
use std::sync::Arc;

/// The number of folds in which k is chosen afresh. With the whole vote they fill a vector.
pub const FOLDS: usize = 15;

/// A vote's winner when the rows of each fold abstain and, last, when none do.
pub type Winners = [u16; FOLDS + 1];

/// The rules to compare: one way of voting, with several numbers of neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// The values of k.
    pub ks: Vec<usize>,
    /// How the neighbours vote.
    pub votes: NamedRule,
}

impl Rules {
    /// One vote for each neighbour. A tie goes to the class with the nearest row.
    pub fn majority(ks: &[usize]) -> Self {
        Self { ks: ks.into(), votes: NamedRule::default() }
    }
}

/// Odd values of k, roughly evenly spaced in their logarithm, up to twice the root of the rows.
pub fn default_ks(data: &Dataset) -> Vec<usize> {
    let (ladder, most) = ([1, 3, 5, 7, 9, 11, 15, 21, 31, 41, 51, 71, 101], data.fewest_others());
    ladder.into_iter().filter(|&k| k <= most && k * k <= 4 * data.rows()).collect()
}

/// Rules, ready to decide under a criterion.
pub struct Jury<'a> {
    /// The values of k, ascending.
    pub ks: Vec<usize>,
    pub rules: Vec<Arc<dyn Rule>>,
    pub losses: Costs,
    pub folds: Folds<'a>,
    /// The loss of missing each class over the least such, if it is the same whatever is decided.
    weights: Option<Vec<f32>>,
    is_majority: bool,
}

/// What the rules say about one query.
pub struct Ballot {
    pub winners: Vec<Winners>,
    /// Each rule and class with a probability above zero, and that probability.
    pub shares: Vec<(u16, u16, f32)>,
    pub nearest: Member,
    /// The equally near rows, where the first rule follows one neighbour and there are several.
    tie: Option<TiedRows>,
}

impl Ballot {
    /// Each class that the rule with this index may decide, and the chance that it does.
    pub fn chances(&self, rule: usize) -> impl Iterator<Item = (usize, f64)> {
        let tied = self.tie.as_ref().filter(|_| rule == 0).map_or(&[][..], |tie| &tie.shares);
        tied.iter().copied().chain(tied.is_empty().then(|| (self.decided(rule), 1.0)))
    }

    pub fn decided(&self, rule: usize) -> usize {
        self.winners[rule][FOLDS].into()
    }

    /// The chance that the rule with this index misses `truth`.
    pub fn error(&self, rule: usize, truth: usize) -> f64 {
        1.0 - self
            .chances(rule)
            .find(|(class, _)| *class == truth)
            .map_or(0.0, |(_, chance)| chance)
    }
}

impl<'a> Jury<'a> {
    /// Takes values of k up to `most`.
    pub fn new(
        data: &'a Dataset,
        rules: &Rules,
        criterion: &Criterion,
        most: usize,
    ) -> Result<Self, DataError> {
        let (ks, losses) = (choices("k", &rules.ks, most)?, criterion.losses(data)?);
        let classes = 0..data.classes();
        let of_missing = |truth: usize| losses.of_deciding((truth + 1) % data.classes())[truth];
        let is_by_class = classes.clone().all(|decided| {
            let is_usual = |truth| {
                losses.of_deciding(decided)[truth]
                    == if truth == decided { 0.0 } else { of_missing(truth) }
            };
            classes.clone().all(is_usual)
        });
        let least = classes.clone().map(of_missing).fold(f64::INFINITY, f64::min);
        let weights = (is_by_class && least > 0.0)
            .then(|| classes.map(|truth| (of_missing(truth) / least) as f32).collect());
        let rules: Vec<_> =
            ks.iter().map(|&k| rules.votes.rule(k, data.dimension(), Ties::Nearest)).collect();
        let is_majority =
            rules.iter().all(|rule| rule.as_vote().is_some_and(|vote| vote.is_majority()));
        Ok(Self { ks, rules, losses, folds: Folds::new(data, FOLDS), weights, is_majority })
    }

    /// The number of neighbours that the rules read.
    pub fn depth(&self) -> usize {
        self.rules.iter().map(|rule| rule.k()).max().unwrap_or(1)
    }

    /// Whether the decision is the rules' own, with every error alike.
    pub fn is_plain(&self) -> bool {
        self.weights.as_ref().is_some_and(|weights| weights.iter().all(|weight| *weight == 1.0))
    }

    pub fn is_majority(&self) -> bool {
        self.is_majority
    }

    /// Takes a ranking that is not empty.
    pub fn ballot(&self, ranking: &Ranking) -> Ballot {
        let follows_one = self.rules[0].k() == 1 && self.weights.is_some();
        let tie = ranking.ties.first().filter(|tie| follows_one && tie.ranks.start == 0).cloned();
        let (winners, shares) =
            (Vec::with_capacity(self.ks.len()), Vec::with_capacity(2 * self.ks.len()));
        let mut ballot = Ballot { winners, shares, nearest: ranking.members[0], tie };
        match &self.weights {
            Some(weights) if self.is_majority => self.count(&ranking.members, weights, &mut ballot),
            _ => self.ask(ranking, &mut ballot),
        }
        ballot
    }

    /// The majority votes for every k and fold, in one pass down the ranking.
    fn count(&self, members: &[Member], weights: &[f32], ballot: &mut Ballot) {
        const LANES: usize = FOLDS + 1;
        const NEAREST: u32 = i32::MAX as u32;
        // Each class's votes, and the nearness of its first voter: NEAREST less that voter's rank.
        let mut standings = vec![([0_i32; LANES], [0_u32; LANES]); weights.len()];
        // A lead packs the bits of the weighted votes over the nearness, so the largest one wins.
        let (mut leads, mut met, mut counted) = ([0_i64; LANES], Vec::new(), 0);
        lanes::vectorised!(for (rule, &k) in self.ks.iter().enumerate() {
            for (rank, member) in members.iter().enumerate().take(k).skip(counted) {
                let (class, abstains) = (member.class as usize, self.folds.of(member.row as usize));
                let ((mut votes, mut nearness), weight) = (standings[class], weights[class]);
                if votes[FOLDS] == 0 {
                    met.push(class);
                }
                for lane in 0..LANES {
                    let vote = u32::from(lane as u32 != abstains as u32);
                    votes[lane] += vote as i32;
                    nearness[lane] = nearness[lane].max(vote * (NEAREST - rank as u32));
                    let total = (votes[lane] as f32 * weight).to_bits();
                    leads[lane] =
                        leads[lane].max(i64::from(total) << 32 | i64::from(nearness[lane]));
                }
                standings[class] = (votes, nearness);
            }
            counted = k.min(members.len());
            let mut winners = [0; LANES];
            for (winner, lead) in winners.iter_mut().zip(leads) {
                // Where every voter abstains, the answer is never used.
                *winner = members[((NEAREST - lead as u32) as usize).min(counted - 1)].class as u16;
            }
            ballot.winners.push(winners);
            for &class in &met {
                let share = standings[class].0[FOLDS] as f32 / counted as f32;
                ballot.shares.push((rule as u16, class as u16, share));
            }
        });
    }

    /// Puts the question to each rule, for each fold.
    fn ask(&self, ranking: &Ranking, ballot: &mut Ballot) {
        let (near, is_plain) = (ranking.near, self.is_plain());
        let mut voters: Vec<Neighbour> = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            let decide = |voters: &[Neighbour]| {
                let near = near.with(voters);
                if is_plain {
                    near.prediction(&**rule)
                } else {
                    self.cheapest(&near.probabilities(&**rule), near.labels())
                }
            };
            let seated = || near.neighbours.iter().zip(&ranking.members).take(rule.k());
            let mut winners = [decide(near.neighbours) as u16; FOLDS + 1];
            // Abstention serves only to choose among rules, and cannot sway voters who agree.
            let is_open = self.rules.len() > 1
                && seated().any(|(_, member)| member.class != ballot.nearest.class);
            for fold in (0..self.folds.count()).filter(|_| is_open) {
                voters.clear();
                voters.extend(
                    seated()
                        .filter(|(_, member)| self.folds.of(member.row as usize) != fold)
                        .map(|(voter, _)| voter),
                );
                winners[fold] = decide(&voters) as u16;
            }
            ballot.winners.push(winners);
            let shares = near
                .probabilities(&**rule)
                .into_iter()
                .enumerate()
                .filter(|(_, share)| *share != 0.0);
            ballot
                .shares
                .extend(shares.map(|(class, share)| (index as u16, class as u16, share as f32)));
        }
    }

    /// The class with the least expected loss. Of equals, it is the one with the nearest voter.
    fn cheapest(&self, probabilities: &[f64], voters: impl Iterator<Item = usize>) -> usize {
        let loss = |class: usize| match &self.weights {
            Some(weights) => -f64::from(weights[class]) * probabilities[class],
            None => self.losses.expected(class, probabilities),
        };
        let losses: Vec<f64> = (0..probabilities.len()).map(loss).collect();
        voters.chain(0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Geometry;
    use crate::ranking::Ranker;
    use crate::testing::grid;

    #[test]
    fn the_quick_count_is_the_classifiers_vote() {
        let (data, rules) = (grid(200, 2, 9, 5, 1), Rules::majority(&[1, 2, 3, 4, 7, 8, 20]));
        let geometry = Geometry::unscaled(&data, 2.0).unwrap();
        let doubled = |decided: usize| {
            (0..5).map(|truth| f64::from(decided != truth) * [1.0, 2.0][truth % 2]).collect()
        };
        for criterion in
            [Criterion::Error, Criterion::Costs(Costs::new((0..5).map(doubled).collect()).unwrap())]
        {
            let jury = || Jury::new(&data, &rules, &criterion, 199).unwrap();
            let (quick, slow) = (jury(), Jury { is_majority: false, ..jury() });
            Ranker::new(&data, &geometry).first(200, 20, |_, ranking| {
                let [mut quick, slow] = [&quick, &slow].map(|jury| jury.ballot(ranking));
                // Without the nearest row's fold there may be no voter.
                let void = quick.nearest.row as usize % FOLDS;
                quick
                    .winners
                    .iter_mut()
                    .zip(&slow.winners)
                    .for_each(|(ours, theirs)| ours[void] = theirs[void]);
                quick.shares.sort_by_key(|(rule, class, _)| (*rule, *class));
                assert_eq!((quick.winners, quick.shares), (slow.winners, slow.shares));
            });
        }
    }
}
