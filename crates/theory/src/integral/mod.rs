//! Integrals over a problem's support, each with its numerical error.
//!
//! Every method also integrates each g_c, whose integral is known to be the prior. Mass that is
//! missing shows that a peak was missed: it is added to the error, and another method is tried.

mod adaptive;
mod chart;
mod extras;
mod grid;
mod hidden;
pub(crate) mod normal;
mod randomised;

pub(crate) use adaptive::halves;
pub(crate) use chart::Chart;

use chart::Region;
use knn::Costs;
use lanes::{LANES, Lanes, lanes, math, vectorised};
use randomised::Source;
use rayon::prelude::*;
use sim::Generator;

/// Takes a batch of points, and writes g_c and the outputs there.
pub(crate) type Evaluate<'a> = dyn FnMut(&[Lanes], &mut Generator, &mut [Lanes], &mut [Lanes]) + 'a;

/// What decides the method and its effort.
#[derive(Clone, Copy)]
pub(crate) struct Character {
    /// The rough number of operations for each point.
    pub work: f64,
    /// Whether it has kinks even where the densities are smooth.
    pub kinked: bool,
    /// Whether it reads second derivatives, so that a narrow feature counts for more than its mass.
    pub curved: bool,
    /// Whether its values are random.
    pub noisy: bool,
    /// The relative error to aim for where it is within easy reach.
    pub tolerance: f64,
}

impl Character {
    /// Whether rules with fixed nodes serve it.
    pub fn suits_rules(&self, chart: &Chart) -> bool {
        !self.noisy && chart.dimension() <= 3
    }

    /// The points that one method may take. This bounds its time at about a second.
    fn affordable_points(&self) -> usize {
        (if self.noisy { 2e10 } else { 6e9 } / self.work).min(4.2e6) as usize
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

    fn character(&self) -> Character;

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
fn worst_ratio(errors: &[f64], scales: &[f64]) -> f64 {
    errors.iter().zip(scales).map(|(error, scale)| error / scale).fold(0.0, f64::max)
}

impl Integral {
    pub fn relative_error(&self, integrand: &dyn Integrand) -> f64 {
        worst_ratio(&self.errors, &integrand.scales(&self.values))
    }
}

/// An integrand in a chart's coordinates.
#[derive(Clone, Copy)]
struct Task<'a> {
    chart: &'a Chart<'a>,
    integrand: &'a dyn Integrand,
    /// How much a unit of each class's mass matters. The mean over the priors is 1.
    importance: &'a [f64],
}

/// Weighted sums of each output and each g_c.
struct Totals {
    sums: Vec<f64>,
    /// The largest weighted value of the gauge at one point.
    peak: f64,
}

/// One thread's means of evaluating a task.
struct Worker<'a> {
    chart: &'a Chart<'a>,
    evaluate: Box<Evaluate<'a>>,
    random: Generator,
    /// The point in the chart's coordinates.
    y: Vec<Lanes>,
    /// The point in the problem's coordinates.
    x: Vec<Lanes>,
    /// The outputs there, and then each g_c.
    values: Vec<Lanes>,
    sums: Vec<Lanes>,
    peak: Lanes,
}

impl<'a> Task<'a> {
    fn width(&self) -> usize {
        self.integrand.outputs() + self.chart.problem.classes()
    }

    fn worker(&self, address: &[u64]) -> Worker<'a> {
        Worker {
            chart: self.chart,
            evaluate: self.integrand.evaluator(),
            random: sim::stream(0, address),
            y: vec![Lanes::ZERO; self.chart.dimension()],
            x: vec![Lanes::ZERO; self.chart.problem.dimension()],
            values: vec![Lanes::ZERO; self.width()],
            sums: vec![Lanes::ZERO; self.width()],
            peak: Lanes::ZERO,
        }
    }

    /// Totals what `add` adds for each batch of `points`, given the index of the batch's first.
    /// The order of the sum is fixed, whatever the threads do.
    fn sum(
        &self,
        points: usize,
        address: [u64; 2],
        add: impl Fn(&mut Worker, usize) + Sync,
    ) -> Totals {
        const BLOCK: usize = 128 * LANES;
        let block = |block: usize| {
            let mut worker = self.worker(&[address[0], address[1], block as u64]);
            for first in (block * BLOCK..points.min((block + 1) * BLOCK)).step_by(LANES) {
                add(&mut worker, first);
            }
            Totals {
                sums: worker.sums.iter().map(Lanes::sum).collect(),
                peak: worker.peak.largest(),
            }
        };
        let blocks: Vec<Totals> = (0..points.div_ceil(BLOCK)).into_par_iter().map(block).collect();
        let total = |output: usize| blocks.iter().map(|block| block.sums[output]).sum();
        let peak = blocks.iter().map(|block| block.peak).fold(0.0, f64::max);
        Totals { sums: (0..self.width()).map(total).collect(), peak }
    }

    /// How far the classes' masses are from their priors, and their errors, by importance.
    fn mass_gap(&self, integral: &Integral) -> (f64, f64) {
        let (first, priors) = (self.integrand.outputs(), self.chart.problem.priors());
        let (mut gap, mut error) = (0.0, 0.0);
        for (class, importance) in self.importance.iter().enumerate() {
            gap += importance * (integral.values[first + class] - priors[class]).abs();
            error += importance * integral.errors[first + class];
        }
        (gap, error)
    }

    /// The mass that the method missed, beyond what its own error explains.
    fn missing_mass(&self, integral: &Integral) -> f64 {
        let (gap, error) = self.mass_gap(integral);
        if gap > error.min(0.03) + self.normalisation_error() { gap } else { 0.0 }
    }

    fn normalisation_error(&self) -> f64 {
        self.chart.problem.density().map_or(0.0, |density| density.normalisation_error())
    }

    /// Whether a method may stop. It goes on while mass is missing, in case more points find it.
    fn is_within(&self, integral: &Integral, tolerance: f64) -> bool {
        integral.relative_error(self.integrand) <= tolerance
            && self.missing_mass(integral) <= tolerance.max(1e-9)
    }

    /// Adds rounding, the problem's own error and missing mass to a method's own errors.
    fn audited(&self, mut integral: Integral) -> Integral {
        let missed = match self.mass_gap(&integral) {
            // A feature may lie unseen within the error of the masses.
            (gap, error) if self.chart.may_hide() => gap + error,
            _ => self.missing_mass(&integral),
        };
        let share = self.chart.rounding + self.normalisation_error() + missed;
        let bounds = self.integrand.bounds(&integral.values);
        let scales = self.integrand.scales(&integral.values);
        for ((error, scale), bound) in integral.errors.iter_mut().zip(scales).zip(bounds) {
            *error += 1e-14 * scale + share * bound;
        }
        integral
    }
}

impl Worker<'_> {
    fn evaluate_at_x(&mut self) {
        let outputs = self.values.len() - self.chart.problem.classes();
        let (outputs, joint) = self.values.split_at_mut(outputs);
        (self.evaluate)(&self.x, &mut self.random, joint, outputs);
    }

    fn evaluate_at_y(&mut self) {
        self.chart.locate(&self.y, &mut self.x);
        self.evaluate_at_x();
    }

    fn joint(&self) -> &[Lanes] {
        &self.values[self.values.len() - self.chart.problem.classes()..]
    }

    fn add(&mut self, weight: Lanes) {
        let gauge = &self.values[self.values.len() - self.chart.problem.classes() - 1];
        vectorised!({
            for (sum, value) in self.sums.iter_mut().zip(&self.values) {
                *sum += *value * weight;
            }
            self.peak = lanes!(|i| math::max(self.peak[i], gauge[i] * weight[i]));
        });
    }
}

/// Tries each method that suits the problem, until one is precise, and keeps the best.
pub(crate) fn integrate(chart: &Chart, integrand: &dyn Integrand) -> Integral {
    let worst = worst_risk(chart.problem.priors(), integrand.costs()).max(f64::MIN_POSITIVE);
    let importance = Vec::from_iter(worst_costs(integrand.costs()).iter().map(|cost| cost / worst));
    let task = Task { chart, integrand, importance: &importance };
    let character @ Character { kinked, curved, noisy, .. } = integrand.character();
    let dimension = chart.dimension();
    let (sides, source, smooth_torus) = match &chart.region {
        Region::Atoms(points) => {
            return task.audited(randomised::integrate(task, Source::Atoms(points)));
        }
        Region::Normal { sides, components } => (sides, Source::Normal(components), false),
        Region::Box { sides, periodic, smooth, .. } => {
            (sides, Source::Uniform { sides, periodic: *periodic }, *periodic && *smooth)
        }
    };
    let exact = character.suits_rules(chart);
    if exact && curved && chart.narrow {
        // Missing mass would not betray the other methods.
        return task.audited(adaptive::integrate(task, sides));
    }
    let grid = || grid::integrate(task, sides);
    let adaptive = || adaptive::integrate(task, sides);
    let lattice = || randomised::integrate(task, source);
    let sampler = || randomised::integrate(task, Source::Sampler);
    // Each method, whether it suits, and the error of an earlier one that makes it needless.
    let methods: [(&dyn Fn() -> Integral, bool, f64); 5] = [
        (&grid, exact && (dimension == 0 || (smooth_torus && !kinked && !chart.narrow)), 0.0),
        (&adaptive, exact && dimension > 0 && (dimension == 1 || !kinked), 1e-7),
        (&lattice, true, 1e-6),
        (&adaptive, exact && dimension > 1 && kinked, 1e-4),
        (&sampler, matches!(source, Source::Uniform { .. }), if noisy { 0.1 } else { 2e-3 }),
    ];
    let mut best: Option<(f64, Integral)> = None;
    for (method, suits, needless_below) in methods {
        if suits && best.as_ref().is_none_or(|(error, _)| *error > needless_below) {
            let integral = task.audited(method());
            let error = integral.relative_error(integrand).max(task.missing_mass(&integral));
            best = best.filter(|(least, _)| *least <= error).or(Some((error, integral)));
        }
    }
    best.expect("a lattice suits every continuous problem").1
}
