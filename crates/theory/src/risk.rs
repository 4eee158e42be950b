//! The Bayes risk R* and the limit risk R∞.

use crate::Computed;
use crate::integral::{Demands, Domain, Evaluate, Integrand, integrate, worst_costs, worst_risk};
use crate::law::{TestPoints, VoteLaw};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use sim::Problem;

/// The aim: two digits short of what rounding allows.
const TOLERANCE: f64 = 1e-12;

/// R* = ∫ f · (the least expected cost of a decision). `costs` has a row for each class.
pub fn bayes_risk(problem: &dyn Problem, costs: &Costs) -> Computed {
    risk(problem, costs, None)
}

/// R∞ = ∫ f · loss(η, …, η; η), the risk of the vote as the reference sample grows without bound.
pub fn limit_risk(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Computed {
    risk(problem, costs, Some(VoteLaw::of_loss(vote, problem.classes())))
}

/// Its outputs are f times the loss, and the most that a missed feature or vote could change that.
struct Risk<'a> {
    problem: &'a dyn Problem,
    costs: &'a Costs,
    /// Without a vote's law, the decision is the best one.
    law: Option<VoteLaw>,
    /// Whether the densities themselves may hold something that no point meets.
    may_hide: bool,
}

fn risk(problem: &dyn Problem, costs: &Costs, law: Option<VoteLaw>) -> Computed {
    let domain = Domain::new(problem, Domain::MASS_REACH);
    let integral = integrate(&domain, &Risk { problem, costs, law, may_hide: domain.may_hide() });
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

    fn demands(&self) -> Demands {
        let (n, classes) = (self.problem.dimension(), self.problem.classes());
        // Each class has a quadratic form, costs to weigh, and an exponential.
        let densities = (classes * (n * n / 2 + classes + 40)) as f64;
        Demands {
            work: densities + self.law.as_ref().map_or(0.0, VoteLaw::work),
            has_kinks: self.law.is_none(),
            reads_curvature: false,
            is_random: self.law.as_ref().is_some_and(VoteLaw::is_sampled),
            tolerance: TOLERANCE,
        }
    }

    /// A risk under 1% of the worst is sought to as many digits as that, down to 10⁻⁸ of it.
    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let worst = self.bounds(values)[0];
        vec![(100.0 * values[0].abs()).clamp(1e-6 * worst, worst)]
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut at = TestPoints::new(self.problem.classes());
        let worst_costs = worst_costs(self.costs);
        Box::new(move |x, random, joint, outputs| {
            self.problem.joint(x, joint);
            let mixture = at.move_to(joint, self.costs);
            let (least, greatest) = extremes(&at.decision_costs);
            let loss = match &self.law {
                Some(law) => law.loss(&mut at, random),
                None => least,
            };
            vectorised!({
                outputs[0] = mixture * loss;
                outputs[1] = match self.may_hide {
                    true => Lanes::combine(&worst_costs, joint),
                    false => mixture * (greatest - least),
                };
            });
        })
    }
}

/// The least and the greatest cost of a decision.
fn extremes(costs: &[Lanes]) -> (Lanes, Lanes) {
    vectorised!({
        let (mut least, mut greatest) = (costs[0], costs[0]);
        for cost in &costs[1..] {
            least = lanes!(|i| math::min(least[i], cost[i]));
            greatest = lanes!(|i| math::max(greatest[i], cost[i]));
        }
        (least, greatest)
    })
}
