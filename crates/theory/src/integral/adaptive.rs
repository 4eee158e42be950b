//! Clenshaw–Curtis rules on cells that are halved where the error is, in up to three dimensions.
//!
//! The nodes include a cell's faces, so no jump or kink hides between a face and the first node.

use super::hidden::{Suspicion, suspicion};
use super::{Integral, Task, Worker, worst_ratio};
use lanes::{LANES, lanes, math};
use rayon::prelude::*;
use sim::Interval;

/// Cells stop at this fraction of a side, where rounding would hide a singularity.
const FINEST: f64 = 1e-12;

/// The two halves of a box.
pub(crate) fn halves(cell: &[Interval], axis: usize) -> [Vec<Interval>; 2] {
    let (mut lower, mut upper) = (cell.to_vec(), cell.to_vec());
    [lower[axis], upper[axis]] = cell[axis].halves();
    [lower, upper]
}

/// A Clenshaw–Curtis rule on [0, 1].
struct Rule {
    nodes: Vec<f64>,
    weights: Vec<f64>,
    /// These weights give the last two Chebyshev coefficients, which measure the error.
    tails: [Vec<f64>; 2],
}

impl Rule {
    fn new(degree: usize) -> Self {
        let cosine = |j: usize| math::cos_turns(j as f64 / (2 * degree) as f64);
        let halved_at_ends = |j: usize| if j.is_multiple_of(degree) { 0.5 } else { 1.0 };
        let coefficient = |order: usize, node: usize| {
            2.0 * halved_at_ends(order) * halved_at_ends(node) * cosine(order * node)
                / degree as f64
        };
        let weight = |node| {
            let term = |order: usize| coefficient(order, node) / (1.0 - (order * order) as f64);
            (0..=degree).step_by(2).map(term).sum()
        };
        let tail = |order| (0..=degree).map(|node| coefficient(order, node)).collect();
        Self {
            // The first is exactly 0: a hair away, a root at an edge has a huge but finite curvature.
            nodes: [0.0]
                .into_iter()
                .chain((1..=degree).map(|node| (1.0 - cosine(node)) / 2.0))
                .collect(),
            weights: (0..=degree).map(weight).collect(),
            tails: [tail(degree - 1), tail(degree)],
        }
    }
}

struct Cell {
    sides: Vec<Interval>,
    values: Vec<f64>,
    /// For each axis, the error that comes from it.
    errors: Vec<Vec<f64>>,
    suspect: Option<Suspicion>,
}

struct Cubature<'a> {
    task: Task<'a>,
    whole: &'a [Interval],
    rule: Rule,
    /// For each point of a cell, its node along each axis.
    points: Vec<Vec<usize>>,
}

pub(super) fn integrate(task: Task, whole: &[Interval]) -> Integral {
    let rule = Rule::new([30, 16, 10][whole.len() - 1]);
    let size = rule.nodes.len();
    let digits =
        |point: usize| (0..whole.len() as u32).map(|a| point / size.pow(a) % size).collect();
    let points: Vec<_> = (0..size.pow(whole.len() as u32)).map(digits).collect();
    let character = task.integrand.character();
    // No other method follows this one for the curvature of narrow features.
    let effort = if character.curved && task.chart.narrow { 4 } else { 1 };
    let budget = (effort * character.affordable_points() / 2 / points.len()).min(20_000);
    let cubature = Cubature { task, whole, rule, points };

    let (mut cells, mut fresh, mut spent) = (Vec::new(), vec![whole.to_vec()], 0);
    loop {
        spent += fresh.len();
        let measure = |worker: &mut Worker, sides| cubature.measure(worker, sides);
        cells.par_extend(fresh.into_par_iter().map_init(|| task.worker(&[]), measure));
        let mut integral = total(&cells, task.width());
        let scales = task.integrand.scales(&integral.values);
        let doubt: f64 = cells.iter().flat_map(|cell| cell.suspect).map(|s| s.doubt).sum();
        let settled = worst_ratio(&integral.errors, &scales) + doubt <= character.tolerance;
        let worst: Vec<_> = cells.iter().map(|cell| cubature.worst_axis(cell, &scales)).collect();
        let largest = worst.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        let threshold = (largest / 4.0).max(character.tolerance / (4 * cells.len()) as f64);
        fresh = Vec::new();
        let mut worst = worst.into_iter();
        cells.retain(|cell| {
            let rough = worst.next().filter(|(_, error)| !settled && *error >= threshold);
            let suspect = cell.suspect.filter(|suspect| suspect.doubt == 0.0 && spent < budget / 2);
            let suspect = suspect.map(|suspect| suspect.axis);
            let axis =
                suspect.or(rough.map(|(axis, _)| axis)).filter(|_| spent + fresh.len() < budget);
            fresh.extend(axis.into_iter().flat_map(|axis| halves(&cell.sides, axis)));
            axis.is_none()
        });
        if fresh.is_empty() {
            let bounds = task.integrand.bounds(&integral.values);
            for (error, bound) in integral.errors.iter_mut().zip(&bounds[..scales.len()]) {
                *error += doubt * bound;
            }
            return integral;
        }
    }
}

fn total(cells: &[Cell], width: usize) -> Integral {
    let value = |output: usize| cells.iter().map(|cell| cell.values[output]).sum();
    let error = |output: usize| cells.iter().flat_map(|cell| &cell.errors).map(|e| e[output]).sum();
    Integral { values: (0..width).map(value).collect(), errors: (0..width).map(error).collect() }
}

impl Cubature<'_> {
    fn share(&self, sides: &[Interval], axis: usize) -> f64 {
        sides[axis].width() / self.whole[axis].width()
    }

    fn divisible_axes(&self, sides: &[Interval]) -> impl Iterator<Item = usize> {
        (0..sides.len()).filter(move |&axis| self.share(sides, axis) > FINEST)
    }

    /// The axis most worth halving, and its relative error.
    fn worst_axis(&self, cell: &Cell, scales: &[f64]) -> (usize, f64) {
        let axes = self.divisible_axes(&cell.sides);
        let errors = axes.map(|axis| (axis, worst_ratio(&cell.errors[axis], scales)));
        let doubt = cell.suspect.map(|suspect| (suspect.axis, suspect.doubt));
        errors
            .chain(doubt.filter(|(_, doubt)| *doubt > 0.0))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or((0, 0.0))
    }

    fn measure(&self, worker: &mut Worker, sides: Vec<Interval>) -> Cell {
        let Rule { nodes, weights, tails } = &self.rule;
        let volume = self.task.chart.volume * sides.iter().map(Interval::width).product::<f64>();
        let mut samples = vec![Vec::with_capacity(self.points.len()); self.task.width()];
        for batch in self.points.chunks(LANES) {
            for (axis, side) in sides.iter().enumerate() {
                let node = |i: usize| nodes[batch[i.min(batch.len() - 1)][axis]];
                worker.y[axis] = lanes!(|i| side.at(node(i)).min(side.high));
            }
            worker.evaluate_at_y();
            for (samples, values) in samples.iter_mut().zip(&worker.values) {
                samples.extend_from_slice(&values[..batch.len()]);
            }
        }
        let (mut values, mut errors) = (Vec::new(), vec![Vec::new(); sides.len()]);
        for samples in &samples {
            for (axis, errors) in errors.iter_mut().enumerate() {
                let profile = self.profile(samples, axis, sides.len());
                errors
                    .push(2.0 * volume * tails.iter().map(|t| dot(t, &profile).abs()).sum::<f64>());
                if axis == 0 {
                    values.push(volume * dot(weights, &profile));
                }
            }
        }
        let cuts: Vec<_> =
            self.divisible_axes(&sides).map(|axis| (axis, self.share(&sides, axis))).collect();
        let first = self.task.integrand.outputs();
        let mass_error = |class: usize| errors.iter().map(|errors| errors[first + class]).sum();
        let mass_errors: Vec<f64> = (0..samples.len() - first).map(mass_error).collect();
        let suspect = suspicion(self.task, &sides, &cuts, &samples[first..], &mass_errors);
        Cell { sides, values, errors, suspect }
    }

    /// Integrates over every axis but one.
    fn profile(&self, samples: &[f64], axis: usize, dimension: usize) -> Vec<f64> {
        let weights = &self.rule.weights;
        let mut profile = samples.to_vec();
        for _ in 0..axis {
            profile = profile.chunks_exact(weights.len()).map(|row| dot(weights, row)).collect();
        }
        for _ in axis + 1..dimension {
            let mut sums = vec![0.0; profile.len() / weights.len()];
            for (slab, weight) in profile.chunks_exact(sums.len()).zip(weights) {
                sums.iter_mut().zip(slab).for_each(|(sum, value)| *sum += weight * value);
            }
            profile = sums;
        }
        profile
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
