//! What is integrated, and what comes back.

use super::domain::Domain;
use crate::Computed;
use knn::Costs;
use lanes::Lanes;
use sim::Generator;

/// The operations that one method may spend: about a second's work.
const BUDGET: f64 = 6e9;
/// The same for a sampled vote, whose operations are cheaper than they are counted.
const RANDOM_BUDGET: f64 = 2e10;
/// However cheap a point is, placing it takes about a second at just over 2²² of them.
const MOST_POINTS: f64 = 4.2e6;
/// The nodes of a product rule grow too many beyond this dimension.
const MOST_FIXED_AXES: usize = 3;

/// Takes a batch of points, and writes g_c and the outputs there.
pub(crate) type Evaluate<'a> = dyn FnMut(&[Lanes], &mut Generator, &mut [Lanes], &mut [Lanes]) + 'a;

/// What decides the method and its effort.
#[derive(Clone, Copy)]
pub(crate) struct Demands {
    /// The rough number of operations for each point.
    pub work: f64,
    /// Whether it has kinks even where the densities are smooth.
    pub has_kinks: bool,
    /// Whether it reads second derivatives, so that a narrow feature counts for more than its mass.
    pub reads_curvature: bool,
    /// Whether its values are random.
    pub is_random: bool,
    /// The relative error to aim for where it is within easy reach.
    pub tolerance: f64,
    /// The share of the budget that it may spend.
    pub effort: f64,
}

impl Demands {
    /// Whether rules with fixed nodes serve it.
    pub fn suits_fixed_nodes(&self, domain: &Domain) -> bool {
        !self.is_random && domain.dimension() <= MOST_FIXED_AXES
    }

    /// The points that one method may take.
    pub fn affordable_points(&self) -> usize {
        let budget = if self.is_random { RANDOM_BUDGET } else { BUDGET };
        ((budget / self.work).min(MOST_POINTS) * self.effort) as usize
    }
}

/// Several functions of x, to be integrated together.
///
/// The last output is a *gauge*: the size of what a point could add to the others.
pub(crate) trait Integrand: Sync {
    fn outputs(&self) -> usize;

    fn costs(&self) -> &Costs;

    /// The most that each output could be, the gauge included, given the integrals.
    fn bounds(&self, values: &[f64]) -> Vec<f64>;

    fn demands(&self) -> Demands;

    /// What each error is measured against, given the integrals. Outputs past the end do not count.
    fn scales(&self, values: &[f64]) -> Vec<f64>;

    fn evaluator(&self) -> Box<Evaluate<'_>>;
}

/// The integral of each output, and then of each g_c.
#[derive(Clone, Debug)]
pub(crate) struct Integral {
    pub values: Vec<f64>,
    pub errors: Vec<f64>,
}

/// For each class, the most that a decision can cost when that class is the truth.
pub(crate) fn worst_costs(costs: &Costs) -> Vec<f64> {
    let classes = || 0..costs.classes();
    let worst =
        |truth: usize| classes().map(|d| costs.of_deciding(d)[truth].abs()).fold(0.0, f64::max);
    classes().map(worst).collect()
}

/// Σ P_c · the worst cost of class c, which no risk can exceed.
pub(crate) fn worst_risk(priors: &[f64], costs: &Costs) -> f64 {
    priors.iter().zip(worst_costs(costs)).map(|(prior, cost)| prior * cost).sum()
}

/// The largest ratio of an error to its scale.
pub(crate) fn worst_ratio(errors: &[f64], scales: &[f64]) -> f64 {
    errors.iter().zip(scales).map(|(error, scale)| error / scale).fold(0.0, f64::max)
}

impl Integral {
    pub fn computed(&self, output: usize) -> Computed {
        Computed { value: self.values[output], error: self.errors[output] }
    }

    pub fn relative_error(&self, integrand: &dyn Integrand) -> f64 {
        worst_ratio(&self.errors, &integrand.scales(&self.values))
    }
}
