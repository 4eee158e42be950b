//! The `[rule]` table.

use super::MAX_K;
use super::fault::{Checked, require};
use super::problem::{Case, evaluate};
use super::shape::by_shape;
use super::values::{Amount, Scale, Sweep, count, distinct, each, square};
use crate::table::Value;
use knn::{Costs, DistanceTies, Ties, Vote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The classifier's rule.
#[derive(Clone, Debug)]
pub struct RuleSettings {
    /// The numbers of neighbours.
    pub k: Vec<NeighbourCount>,
    /// How a tied vote is settled.
    pub ties: Ties,
    /// How equally distant points are ordered.
    pub distance_ties: DistanceTies,
    /// The weight of each rank's vote.
    pub votes: Votes,
    /// The cost matrix, unless it is zero-one.
    pub cost: Option<Costs>,
}

impl RuleSettings {
    /// The vote among `k` neighbours in this dimension.
    pub fn vote(&self, k: usize, dimension: usize) -> Vote {
        match &self.votes {
            Votes::Equal => Vote::majority(k, self.ties),
            Votes::Samworth => Vote::samworth(k, dimension, self.ties),
            Votes::Ranked(weights) => {
                Vote::weighted(weights.clone(), self.ties).expect("reading checks the weights")
            }
        }
    }

    /// The costs for this many classes.
    pub fn costs(&self, classes: usize) -> Costs {
        self.cost.clone().unwrap_or_else(|| Costs::zero_one(classes))
    }
}

/// The weight of each rank's vote.
#[derive(Clone, Debug, PartialEq)]
pub enum Votes {
    /// One vote each.
    Equal,
    /// Samworth's optimal weights.
    Samworth,
    /// These weights, nearest first. There are k of them.
    Ranked(Vec<f64>),
}

/// A number of neighbours, fixed or growing with m.
#[derive(Clone, Debug)]
pub enum NeighbourCount {
    /// The same at every m.
    Fixed(usize),
    /// A formula in m.
    Growing(String),
}

impl NeighbourCount {
    /// k at a sample size. At the experiment's own sizes it is at most m.
    pub fn at(&self, m: u64) -> usize {
        self.checked_at("", m).unwrap_or(1)
    }

    /// The number or the formula.
    pub fn label(&self) -> Value {
        match self {
            Self::Fixed(k) => Value::from(*k),
            Self::Growing(formula) => Value::from(formula.as_str()),
        }
    }

    fn checked_at(&self, key: &str, m: u64) -> Checked<usize> {
        match self {
            Self::Fixed(k) => Ok(*k),
            Self::Growing(formula) => {
                let k = evaluate(key, formula, &[("m".into(), m as f64)].into())?;
                Ok(k.round().max(1.0) as usize)
            }
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [rule] table")]
pub struct RuleTable {
    /// The numbers of neighbours, or formulas in m such as "m^0.5". The default is 1.
    k: Option<Sweep<Amount>>,
    /// A tied vote goes to the class with the nearest point, or to one drawn at random.
    #[serde(with = "TiesName")]
    #[schemars(with = "TiesName")]
    ties: Ties,
    /// Equally distant points are ordered at random, or share their votes as in Stone's rule.
    #[serde(with = "DistanceTiesName")]
    #[schemars(with = "DistanceTiesName")]
    distance_ties: DistanceTies,
    /// The weight of each rank's vote: a name, or k numbers with the nearest first.
    votes: VotesEntry,
    /// `cost[i][j]` is the cost of deciding class i when the truth is j. By default errors cost 1.
    cost: Option<Vec<Vec<f64>>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Ties", rename_all = "lowercase")]
enum TiesName {
    Nearest,
    Random,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "DistanceTies", rename_all = "lowercase")]
enum DistanceTiesName {
    Random,
    Share,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum VotesEntry {
    Named(VotesName),
    Ranked(Vec<f64>),
}
by_shape!(VotesEntry, "\"equal\", \"samworth\" or a list of weights", Text => Named, List => Ranked);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum VotesName {
    Equal,
    Samworth,
}

impl Default for VotesEntry {
    fn default() -> Self {
        Self::Named(VotesName::Equal)
    }
}

impl RuleTable {
    pub fn resolve(&self) -> Checked<RuleSettings> {
        let (votes, usual_k) = match &self.votes {
            VotesEntry::Named(VotesName::Equal) => (Votes::Equal, 1),
            VotesEntry::Named(VotesName::Samworth) => (Votes::Samworth, 1),
            VotesEntry::Ranked(weights) => {
                require!(
                    Vote::weighted(weights.clone(), self.ties).is_some(),
                    "rule.votes",
                    "the weights of votes must be 0 or more, and at least one must be above 0"
                );
                (Votes::Ranked(weights.clone()), weights.len())
            }
        };
        let k = self.k.clone().unwrap_or(Sweep::One(Amount::Number(usual_k as f64)));
        let k = each("rule.k", &k.values("rule.k", Scale::Count)?, |key, k| {
            let fixed = match k {
                Amount::Number(k) => *k,
                // A formula without m is a fixed k, whose excess is over R∞ and not R*.
                Amount::Formula(formula) => match evaluate(key, formula, &[].into()) {
                    Ok(k) => k,
                    Err(_) => return Ok(NeighbourCount::Growing(formula.clone())),
                },
            };
            Ok(NeighbourCount::Fixed(count(key, fixed, 1..=MAX_K)? as usize))
        })?;
        distinct("rule.k", k.iter().map(NeighbourCount::label))?;
        let cost = self.cost.clone().and_then(Costs::new);
        Ok(RuleSettings { k, ties: self.ties, distance_ties: self.distance_ties, votes, cost })
    }

    /// Checks that the cost matrix fits a problem.
    pub fn check_against(&self, case: &Case) -> Checked<()> {
        let classes = case.problem.classes();
        let reason = format!("the problem has {classes} classes");
        self.cost.iter().try_for_each(|rows| square("rule.cost", rows, classes, &reason))
    }
}

impl RuleSettings {
    /// Checks that every k suits a sample of size `m`.
    pub(super) fn check_at(&self, m: u64) -> Checked<()> {
        each("rule.k", &self.k, |key, k| {
            let k =
                k.checked_at(key, m).map_err(|fault| fault.in_case(&format!("m = {m}")))? as u64;
            require!(k <= m, key, "k = {k} is more than m = {m}; lower k or raise the smallest m");
            require!(k <= MAX_K, key, "k = {k} at m = {m} passes the limit of {MAX_K}; lower it");
            if let Votes::Ranked(weights) = &self.votes {
                let given = weights.len() as u64;
                require!(
                    k == given,
                    key,
                    "k is {k} but `votes` has {given} weights; make them agree"
                );
            }
            Ok(())
        })?;
        Ok(())
    }
}
