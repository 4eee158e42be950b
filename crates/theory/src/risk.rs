//! The Bayes risk R* and the limit risk R∞.

use crate::Computed;
use crate::integral::{Character, Chart, Evaluate, Integrand, integrate, worst_costs, worst_risk};
use crate::law::{Law, Site};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use sim::Problem;

/// R* = ∫ f · (the least expected cost of a decision). `costs` has a row for each class.
pub fn bayes_risk(problem: &dyn Problem, costs: &Costs) -> Computed {
    risk(problem, costs, None)
}

/// R∞ = ∫ f · loss(η, …, η; η), the risk of the vote as the reference sample grows without bound.
pub fn limit_risk(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Computed {
    risk(problem, costs, Some(Law::of_loss(vote, problem.classes())))
}

struct Risk<'a> {
    problem: &'a dyn Problem,
    costs: &'a Costs,
    /// Without a vote's law, the decision is the best one.
    law: Option<Law>,
    /// Whether the densities themselves may hold something that no point meets.
    may_hide: bool,
}

fn risk(problem: &dyn Problem, costs: &Costs, law: Option<Law>) -> Computed {
    let chart = Chart::new(problem, Chart::MASS_REACH);
    let integral = integrate(&chart, &Risk { problem, costs, law, may_hide: chart.may_hide() });
    Computed { value: integral.values[0], error: integral.errors[0] }
}

impl Integrand for Risk<'_> {
    fn outputs(&self) -> usize {
        2
    }

    fn costs(&self) -> &Costs {
        self.costs
    }

    fn bounds(&self, _values: &[f64]) -> Vec<f64> {
        vec![worst_risk(self.problem.priors(), self.costs); 2]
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

    /// A risk under 1% of the worst is sought to as many digits as that, down to 10⁻⁸ of it.
    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let worst = self.bounds(values)[0];
        vec![(100.0 * values[0].abs()).clamp(1e-6 * worst, worst)]
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut site = Site::new(self.problem.classes());
        let worst_costs = worst_costs(self.costs);
        Box::new(move |x, random, joint, outputs| {
            self.problem.joint(x, joint);
            let mixture = site.move_to(joint, self.costs);
            let loss = match &self.law {
                Some(law) => law.loss(&mut site, random),
                None => least(&site.stakes),
            };
            vectorised!({
                outputs[0] = mixture * loss;
                outputs[1] = match self.may_hide {
                    true => Lanes::combine(&worst_costs, joint),
                    false => mixture * (greatest(&site.stakes) - least(&site.stakes)),
                };
            });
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

fn greatest(stakes: &[Lanes]) -> Lanes {
    vectorised!({
        let mut greatest = stakes[0];
        for stake in &stakes[1..] {
            greatest = lanes!(|i| math::max(greatest[i], stake[i]));
        }
        greatest
    })
}
