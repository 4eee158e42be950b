//! The `[rule]` table.

use super::MAX_K;
use super::fault::{Checked, Fault, require, suggest};
use super::problem::{Case, evaluate};
use super::shape::by_shape;
use super::values::{Amount, Scale, Sweep, count, distinct, each, square};
use crate::table::Value;
use knn::rules::{self, NamedRule};
use knn::{Costs, DistanceTies, Rule, Ties, Vote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One rule of the experiment, with one of its values of k.
#[derive(Clone, Debug)]
pub struct RuleSettings {
    /// The number of neighbours.
    pub k: NeighbourCount,
    /// How a tied vote is settled.
    pub ties: Ties,
    /// How equally distant points are ordered.
    pub distance_ties: DistanceTies,
    /// How the neighbours vote.
    pub votes: Votes,
    /// The cost matrix, unless it is zero-one.
    pub cost: Option<Costs>,
    /// The key of its table in the file, and the place of its k in that table's list.
    place: (String, usize),
}

impl RuleSettings {
    /// The rule for `k` neighbours in this dimension.
    pub fn rule(&self, k: usize, dimension: usize) -> Arc<dyn Rule> {
        match &self.votes {
            Votes::Named(named) => named.rule(k, dimension, self.ties),
            Votes::Ranked(weights) => Arc::new(
                Vote::weighted(weights.clone(), self.ties).expect("reading checks the weights"),
            ),
        }
    }

    /// The key in the file that sets this part of the rule, such as `k` or `votes`.
    pub fn key_of(&self, part: &str) -> String {
        let (table, k) = &self.place;
        if part == "k" { format!("{table}.k.{k}") } else { format!("{table}.{part}") }
    }

    /// The costs for this many classes.
    pub fn costs(&self, classes: usize) -> Costs {
        self.cost.clone().unwrap_or_else(|| Costs::zero_one(classes))
    }
}

/// How the neighbours vote.
#[derive(Clone, Debug, PartialEq)]
pub enum Votes {
    /// By one of [`knn::rules::ALL`], or a rule of the program's own.
    Named(NamedRule),
    /// With these weights, nearest first. There are k of them.
    Ranked(Vec<f64>),
}

impl Votes {
    /// Whether each neighbour has one vote.
    pub fn are_equal(&self) -> bool {
        *self == Self::Named(NamedRule::default())
    }

    /// The name, or the weights. It is stored with saved work, so it must not change.
    pub fn key(&self) -> String {
        match self {
            Self::Named(named) => named.name.into(),
            Self::Ranked(weights) => Vec::from_iter(weights.iter().map(f64::to_string)).join(","),
        }
    }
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
    /// How the neighbours vote: a rule's name, or k weights with the nearest first.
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
    Named(#[schemars(extend("enum" = rule_names()))] String),
    Ranked(Vec<f64>),
}
by_shape!(VotesEntry, "a rule's name, such as \"equal\", or a list of weights", Text => Named, List => Ranked);

fn rule_names() -> Vec<&'static str> {
    rules::ALL.iter().map(|rule| rule.name).collect()
}

impl Default for VotesEntry {
    fn default() -> Self {
        Self::Named(NamedRule::default().name.into())
    }
}

impl RuleTable {
    pub fn resolve(&self) -> Checked<Vec<RuleSettings>> {
        let (votes, usual_k) = match &self.votes {
            VotesEntry::Named(name) => {
                let named = rules::named(name).ok_or_else(|| {
                    let advice = suggest(name, &rule_names());
                    Fault::at("rule.votes", format!("unknown choice `{name}`; {advice}"))
                })?;
                (Votes::Named(named), 1)
            }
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
        let Self { ties, distance_ties, .. } = *self;
        let with = |(index, k)| {
            let (votes, cost, place) = (votes.clone(), cost.clone(), ("rule".into(), index));
            RuleSettings { k, ties, distance_ties, votes, cost, place }
        };
        Ok(k.into_iter().enumerate().map(with).collect())
    }

    /// Checks that the cost matrix fits a problem.
    pub fn check_against(&self, case: &Case) -> Checked<()> {
        let classes = case.problem.classes();
        let reason = format!("the problem has {classes} classes");
        self.cost.iter().try_for_each(|rows| square("rule.cost", rows, classes, &reason))
    }
}

impl RuleSettings {
    /// Checks that k suits a sample of size `m`.
    pub(super) fn check_at(&self, m: u64) -> Checked<()> {
        let key = &self.key_of("k");
        let k = self.k.checked_at(key, m).map_err(|fault| fault.in_case(&format!("m = {m}")))?;
        require!(
            k as u64 <= m,
            key,
            "k = {k} is more than m = {m}; lower k or raise the smallest m"
        );
        require!(
            k as u64 <= MAX_K,
            key,
            "k = {k} at m = {m} passes the limit of {MAX_K}; lower it"
        );
        if let Votes::Ranked(weights) = &self.votes {
            let given = weights.len();
            require!(k == given, key, "k is {k} but `votes` has {given} weights; make them agree");
        }
        Ok(())
    }
}
