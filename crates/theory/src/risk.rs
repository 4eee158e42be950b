//! The Bayes risk R* and the limit risk R∞.

use crate::integral::{Demands, Domain, Evaluate, Integrand, integrate, worst_costs, worst_risk};
use crate::law::{PosteriorBatch, VoteGroup};
use crate::{Computed, normal_pair};
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use sim::Problem;

/// The aim: two digits short of what rounding allows.
const TOLERANCE: f64 = 1e-12;
/// Adding one output to its sum takes about this many operations, under the slowest method.
const OUTPUT_WORK: usize = 12;

/// R* = ∫ f · (the least expected cost of a decision).
pub(crate) fn bayes(problem: &dyn Problem, costs: &Costs, effort: f64) -> Computed {
    normal_pair::bayes_risk(problem, costs)
        .unwrap_or_else(|| risks(problem, costs, None, effort)[0])
}

/// R∞ = ∫ f · loss(η, …, η; η) for each vote.
pub(crate) fn limits(
    problem: &dyn Problem,
    costs: &Costs,
    votes: &[Vote],
    effort: f64,
) -> Vec<Computed> {
    let groups = VoteGroup::of_losses(votes, problem.classes());
    VoteGroup::gather(&groups, |group, _| risks(problem, costs, Some(group), effort))
}

/// Its outputs are f times each loss, and the most that a missed feature or vote could change one.
struct Risk<'a> {
    problem: &'a dyn Problem,
    domain: &'a Domain<'a>,
    costs: &'a Costs,
    /// Without votes, the decision is the best one.
    group: Option<&'a VoteGroup>,
    effort: f64,
}

/// A chart is far more precise than the sampler where it suits, and the sampler is its check.
fn risks(
    problem: &dyn Problem,
    costs: &Costs,
    group: Option<&VoteGroup>,
    effort: f64,
) -> Vec<Computed> {
    let over = |domain: &Domain| {
        let integrand = Risk { problem, domain, costs, group, effort };
        let integral = integrate(domain, &integrand);
        Vec::from_iter((0..integrand.losses()).map(|output| integral.computed(output)))
    };
    let mut risks = over(&Domain::new(problem, Domain::MASS_REACH));
    for (risk, charted) in risks.iter_mut().zip(Domain::of_chart(problem).iter().flat_map(over)) {
        let agrees = (charted.value - risk.value).abs() <= charted.error + 2.0 * risk.error;
        if agrees && charted.error < risk.error {
            *risk = charted;
        }
    }
    risks
}

impl Risk<'_> {
    fn losses(&self) -> usize {
        self.group.map_or(1, |group| group.members.len())
    }
}

impl Integrand for Risk<'_> {
    fn outputs(&self) -> usize {
        self.losses() + 1
    }

    fn costs(&self) -> &Costs {
        self.costs
    }

    fn bounds(&self, _values: &[f64]) -> Vec<f64> {
        vec![worst_risk(self.problem.priors(), self.costs); self.outputs()]
    }

    fn demands(&self) -> Demands {
        let (n, classes) = (self.problem.dimension(), self.problem.classes());
        // Each class has a quadratic form, costs to weigh, and an exponential.
        let densities = classes * (n * n / 2 + classes + 40);
        Demands {
            work: (densities + OUTPUT_WORK * (self.losses() - 1)) as f64
                + self.group.map_or(0.0, VoteGroup::work),
            has_kinks: self.group.is_none(),
            reads_curvature: false,
            is_random: self.group.is_some_and(VoteGroup::is_sampled),
            tolerance: TOLERANCE,
            effort: self.effort,
        }
    }

    /// A risk under 1% of the worst is sought to as many digits as that, down to 10⁻⁸ of it.
    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let worst = worst_risk(self.problem.priors(), self.costs);
        let scale = |risk: &f64| (100.0 * risk.abs()).clamp(1e-6 * worst, worst);
        values[..self.losses()].iter().map(scale).collect()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut at = PosteriorBatch::new(self.problem.classes());
        let worst_costs = worst_costs(self.costs);
        Box::new(move |x, random, joint, outputs| {
            self.domain.joint(x, joint);
            let mixture = at.move_to(joint, self.costs);
            let (least, greatest) = extremes(&at.decision_costs);
            let (gauge, losses) = outputs.split_last_mut().expect("the gauge is an output");
            match self.group {
                Some(group) => group.write_losses(&mut at, random, losses),
                None => losses[0] = least,
            }
            vectorised!({
                losses.iter_mut().for_each(|loss| *loss *= mixture);
                *gauge = match self.domain.may_hide() {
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
