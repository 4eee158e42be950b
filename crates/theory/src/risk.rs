//! The Bayes risk R* and the limit risk R∞.

use crate::Computed;
use crate::integral::{Character, Chart, Evaluate, Integrand, integrate};
use crate::law::{Law, Site};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use sim::Problem;

/// R* = ∫ f · (the least expected cost of a decision). `costs` has a row for each class.
pub fn bayes_risk(problem: &dyn Problem, costs: &Costs) -> Computed {
    Risk { problem, costs, law: None }.compute()
}

/// R∞ = ∫ f · loss(η, …, η; η), the risk of the vote as the reference sample grows without bound.
pub fn limit_risk(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Computed {
    Risk { problem, costs, law: Some(Law::of_loss(vote, problem.classes())) }.compute()
}

struct Risk<'a> {
    problem: &'a dyn Problem,
    costs: &'a Costs,
    /// Without a vote's law, the decision is the best one.
    law: Option<Law>,
}

impl Risk<'_> {
    fn compute(&self) -> Computed {
        let integral = integrate(&Chart::new(self.problem, Chart::MASS_REACH), self);
        Computed { value: integral.values[0], error: integral.errors[0] }
    }
}

impl Integrand for Risk<'_> {
    fn outputs(&self) -> usize {
        1
    }

    fn character(&self) -> Character {
        let (n, classes) = (self.problem.dimension(), self.problem.classes());
        let densities = (classes * (n * n / 2 + classes + 40)) as f64;
        Character {
            work: densities + self.law.as_ref().map_or(0.0, Law::work),
            kinked: self.law.is_none(),
            curved: false,
            noisy: self.law.as_ref().is_some_and(Law::is_sampled),
            tolerance: 1e-12,
        }
    }

    fn scales(&self, _values: &[f64]) -> Vec<f64> {
        vec![self.costs.largest()]
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut site = Site::new(self.problem.classes());
        Box::new(move |x, random, joint, outputs| {
            self.problem.joint(x, joint);
            let mixture = site.move_to(joint, self.costs);
            let loss = match &self.law {
                Some(law) => law.loss(&mut site, random),
                None => least(&site.stakes),
            };
            outputs[0] = vectorised!(mixture * loss);
        })
    }
}

fn least(stakes: &[Lanes]) -> Lanes {
    vectorised!({
        let mut least = stakes[0];
        for stake in &stakes[1..] {
            least = lanes!(|i| math::min(least[i], stake[i]));
        }
        least
    })
}
