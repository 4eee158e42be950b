//! What a rule is.

use super::Model;
use crate::{Neighbour, Vote, Voter};
use std::sync::Arc;

/// Turns a query's nearest points into a decision. Only `k` and `decide` are required.
pub trait Rule: Send + Sync {
    /// The number of neighbours that the rule reads.
    fn k(&self) -> usize;

    /// Writes the chance that each class is decided. `voters` come nearest first.
    ///
    /// Equally distant voters have no order, so a rule must treat them alike. They occur only under
    /// [`DistanceTies::Share`](crate::DistanceTies::Share), and run past k when the k-th distance
    /// is tied.
    fn decide(&self, voters: &[Voter], chances: &mut [f64]);

    /// Writes the rule's estimate of each class's probability. By default that is its decision.
    fn probabilities(&self, voters: &[Voter], probabilities: &mut [f64]) {
        self.decide(voters, probabilities);
    }

    /// The rule as a plain vote by rank, if it is one. Those have exact and faster treatments.
    fn as_vote(&self) -> Option<&Vote> {
        None
    }

    /// For a k or a metric that depends on the query: who votes, in place of its k `neighbours`.
    fn own_neighbours(
        &self,
        _model: &Model,
        _query: &[f64],
        _neighbours: &[Neighbour],
    ) -> Option<OwnNeighbours> {
        None
    }

    /// For a rule that learns from the sample, as by choosing k: the rule to use on this one.
    fn fit(&self, _model: &Model) -> Option<Arc<dyn Rule>> {
        None
    }

    /// For a classifier that needs more than a query's neighbours: the chance of deciding each class
    /// at each of these new points, one point after another. Simulations ask this first.
    fn decide_all(&self, _model: &Model, _points: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// The vote by rank that the rule comes to among these neighbours, if no label of the sample has
    /// a say in it. Simulations then average the labels out.
    fn vote_among(&self, _neighbours: &[Neighbour]) -> Option<Vote> {
        None
    }

    /// For a rule that goes by where its `neighbours` lie, and not only by how far: the vote by rank
    /// that is held among them, in place of [`decide`](Self::decide). Its weights sum to 1.
    fn vote_by_position(
        &self,
        _model: &Model,
        _query: &[f64],
        _neighbours: &[Neighbour],
    ) -> Option<Vote> {
        None
    }

    /// The rule's vote, if its [`own_neighbours`](Self::own_neighbours) is the nearest rows in a norm that
    /// depends on the query alone. It then has that vote's limit R∞.
    fn vote_in_own_metric(&self) -> Option<&Vote> {
        None
    }
}

/// The points that a rule lets vote at one query.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnNeighbours {
    /// The candidates in any order, at whatever distances the rule gives them.
    pub candidates: Vec<Neighbour>,
    /// How many of the nearest of them vote: at least 1.
    pub k: usize,
}

impl std::fmt::Debug for dyn Rule + '_ {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Rule").field("k", &self.k()).field("vote", &self.as_vote()).finish()
    }
}

impl Rule for Vote {
    fn k(&self) -> usize {
        self.weights().len()
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        self.count(voters, chances);
        self.ties().settle(chances, voters);
    }

    fn probabilities(&self, voters: &[Voter], probabilities: &mut [f64]) {
        self.count(voters, probabilities);
        crate::vote::normalise(probabilities);
    }

    fn as_vote(&self) -> Option<&Vote> {
        Some(self)
    }
}
