//! A problem and a number of neighbours: what the theory says of them, and their cells.

use super::metrics;
use crate::experiment::{Case, Experiment, NeighbourCount, Weights};
use crate::table::Value;
use crate::wording::{exponent, listed};
use anyhow::Result;
use estimator::{Baseline, Cell, Job, Planner, Refusal};
use knn::{DistanceTies, Metric, Space, Vote};
use nalgebra::DMatrix;
use rayon::prelude::*;
use sim::Support;
use theory::{Computed, Curvature, Prediction};

/// A problem and a number of neighbours, with what the theory says of them.
#[derive(Debug)]
pub struct Setting<'a> {
    /// The problem.
    pub case: &'a Case,
    /// The number of neighbours.
    pub k: &'a NeighbourCount,
    /// R*.
    pub bayes_risk: Computed,
    /// There is none where k grows with m.
    pub prediction: Option<Prediction>,
    /// The A with AᵀA ∝ H, or why there is none. Where k grows, it is for the largest k.
    pub best_weights: Result<DMatrix<f64>, String>,
}

impl<'a> Setting<'a> {
    /// Each problem with each k.
    pub fn all(experiment: &'a Experiment) -> Vec<Self> {
        let of_case = |case: &'a Case| {
            let bayes_risk =
                theory::bayes_risk(&*case.problem, &experiment.rule.costs(case.problem.classes()));
            experiment.rule.k.par_iter().map(move |k| Self::new(experiment, case, k, bayes_risk))
        };
        experiment.cases.par_iter().flat_map(of_case).collect()
    }

    fn new(
        experiment: &Experiment,
        case: &'a Case,
        k: &'a NeighbourCount,
        bayes_risk: Computed,
    ) -> Self {
        let largest = k.at(experiment.sampling.m.last().copied().unwrap_or(1));
        let vote = experiment.rule.vote(largest, case.problem.dimension());
        let is_fixed = matches!(k, NeighbourCount::Fixed(_));
        let mut prediction = (is_fixed || optimal_index(experiment).is_some())
            .then(|| metrics::predict(experiment, case, &vote));
        if let (Some(prediction), Support::Atoms(atoms), DistanceTies::Share) =
            (&mut prediction, case.problem.support(), experiment.rule.distance_ties)
        {
            prediction.limit_risk.value = shared_limit(experiment, case, &vote, atoms);
        }
        let best_weights =
            prediction.as_ref().map_or(Err("k grows with m".into()), metrics::best_weights);
        Self { case, k, bayes_risk, prediction: prediction.filter(|_| is_fixed), best_weights }
    }

    /// Refuses optimal weights unless, for each k, some problem of the sweep has them.
    pub fn ensure_optimal_exists(experiment: &Experiment, settings: &[Self]) -> Result<()> {
        let Some(index) = optimal_index(experiment) else { return Ok(()) };
        let rules = experiment.rule.k.len();
        for (rule, first) in settings.iter().take(rules).enumerate() {
            if let Err(reason) = &first.best_weights
                && settings[rule..]
                    .iter()
                    .step_by(rules)
                    .all(|setting| setting.best_weights.is_err())
            {
                let message = format!(
                    "for {}, {reason}; remove \"optimal\", or give a matrix",
                    first.label()
                );
                return Err(experiment.error_at(&format!("metric.weights.{index}"), message));
            }
        }
        Ok(())
    }

    /// Such as "dimension = 3, k = 1".
    pub fn label(&self) -> String {
        listed([&self.case.label, &format!("k = {}", self.k.label())])
    }

    /// The swept parameters and k, which start each row of a table.
    pub fn keys(&self) -> impl Iterator<Item = Value> + use<> {
        self.case.parameters.clone().into_iter().chain([self.k.label()])
    }

    /// The dimension n.
    pub fn dimension(&self) -> usize {
        self.case.problem.dimension()
    }

    /// H, where Theorem 1 applies.
    pub fn curvature(&self) -> Option<&Curvature> {
        self.prediction.as_ref().filter(|prediction| prediction.applies())?.curvature.as_ref()
    }

    /// The matrix that `weights` stands for, with determinant 1, if there is one.
    pub fn unit_matrix(&self, weights: &Weights) -> Option<DMatrix<f64>> {
        let matrix = metrics::matrix(weights, self.case, || self.best_weights.clone()).ok()?;
        Some(Metric::new(2.0, &matrix).ok()?.matrix().clone())
    }

    /// The powers of 1/m in the series for the excess.
    ///
    /// Where Theorem 1 applies they are 2i/n + j. Edges and tails bring in every multiple of 1/n
    /// from the second on, and jumps or very heavy tails the first as well.
    pub fn exponents(&self) -> Vec<f64> {
        let (n, Some(prediction)) = (self.dimension(), &self.prediction) else { return Vec::new() };
        let occurs = |power: &usize| match (prediction.applies(), &prediction.curvature) {
            _ if self.case.problem.density().is_none() => false,
            (true, _) => {
                *power >= 2 && (power.is_multiple_of(2) || (n % 2 == 1 && *power >= n + 2))
            }
            (false, curvature) => *power >= 2 || curvature.is_none(),
        };
        (1..=16).filter(occurs).map(|power| power as f64 / n as f64).collect()
    }

    /// The cell with this metric and sample size.
    pub fn cell(&self, experiment: &Experiment, space: Space, m: u64) -> Cell {
        Cell {
            problem: self.case.problem.clone(),
            space,
            rule: experiment.rule.rule(self.k.at(m), self.dimension()),
            distance_ties: experiment.rule.distance_ties,
            costs: experiment.rule.costs(self.case.problem.classes()),
            m,
            baseline: if self.prediction.is_some() { Baseline::Limit } else { Baseline::Bayes },
        }
    }

    /// Plans a cell, and points a refusal at the key to change.
    pub fn job(
        &self,
        experiment: &Experiment,
        planner: &Planner,
        p: f64,
        matrix: &DMatrix<f64>,
        m: u64,
    ) -> Result<Job> {
        let space = metrics::space(self.case, p, matrix)
            .map_err(|error| experiment.error_at("metric.weights", error))?;
        planner.plan(self.cell(experiment, space, m), experiment.sampling.engine).map_err(
            |refusal| {
                let key =
                    if refusal == Refusal::NoDensity { "sampling.engine" } else { "sampling.m" };
                experiment
                    .error_at(key, format!("for {}, p = {}: {refusal}", self.label(), exponent(p)))
            },
        )
    }
}

fn optimal_index(experiment: &Experiment) -> Option<usize> {
    experiment.weights.iter().position(|weights| matches!(weights, Weights::Optimal))
}

/// R∞ when tied points share the votes: at each atom, the likeliest class wins.
fn shared_limit(experiment: &Experiment, case: &Case, vote: &Vote, atoms: &[f64]) -> f64 {
    let (problem, costs) = (&*case.problem, experiment.rule.costs(case.problem.classes()));
    let loss = |joint: &[f64]| {
        let mut chances = joint.to_vec();
        vote.settle(&mut chances, []);
        chances
            .iter()
            .enumerate()
            .map(|(class, chance)| chance * costs.expected(class, joint))
            .sum::<f64>()
    };
    problem.joint_at(atoms).chunks(problem.classes()).map(loss).sum()
}
