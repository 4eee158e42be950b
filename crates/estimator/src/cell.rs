//! What one measurement is of.

use knn::{Costs, DistanceTies, Rule, Space, Vote};
use sim::Problem;
use std::sync::Arc;

/// A classifier on a problem, with one sample size.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The distribution of points and labels.
    pub problem: Arc<dyn Problem>,
    /// The metric, on the problem's torus if it has one.
    pub space: Space,
    /// The rule. Unless it is a vote by rank, only the direct engine serves it, over R*.
    pub rule: Arc<dyn Rule>,
    /// How equally distant points are ordered.
    pub distance_ties: DistanceTies,
    /// The cost of each decision.
    pub costs: Costs,
    /// The number of reference points.
    pub m: u64,
    /// What the excess is taken over.
    pub baseline: Baseline,
}

/// The risk that is subtracted from R_m to give the excess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// R∞, the limit for this vote.
    Limit,
    /// R*, for a k that grows with m or a rule whose limit is not known.
    Bayes,
}

impl Cell {
    /// A majority vote with the default ties and zero-one costs.
    pub fn new(
        problem: Arc<dyn Problem>,
        metric: knn::Metric,
        k: usize,
        m: u64,
    ) -> Result<Self, knn::MetricError> {
        Ok(Self {
            space: Space::new(metric, problem.support().periods().as_deref())?,
            rule: Arc::new(Vote::majority(k, knn::Ties::default())),
            distance_ties: DistanceTies::default(),
            costs: Costs::zero_one(problem.classes()),
            baseline: Baseline::Limit,
            problem,
            m,
        })
    }

    /// The vote by rank that the rule holds, in the cell's metric or one of its own.
    pub(crate) fn vote(&self) -> Option<&Vote> {
        self.rule.as_vote().or(self.rule.vote_in_own_metric())
    }

    /// The largest size of a cost, when the truth is this class.
    pub(crate) fn largest_cost(&self, truth: usize) -> f64 {
        let costs = (0..self.costs.classes()).map(|decided| self.costs.of_deciding(decided)[truth]);
        costs.fold(0.0, |largest, cost| cost.abs().max(largest))
    }

    /// The most that classes of these masses can add to the risk.
    pub(crate) fn stake(&self, masses: &[f64]) -> f64 {
        masses.iter().enumerate().map(|(class, mass)| mass * self.largest_cost(class)).sum()
    }

    /// (k/m)^(2/n): the squared size of a neighbourhood, beside that of the whole problem.
    pub(crate) fn locality(&self) -> f64 {
        let k = self.vote().map_or(self.rule.k(), Rule::k) as f64;
        libm::pow((k / self.m as f64).min(1.0), 2.0 / self.problem.dimension() as f64)
    }
}
