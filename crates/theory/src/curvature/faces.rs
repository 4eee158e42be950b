//! What the faces of a box add to c₂.
//!
//! A test point near a face has neighbours on one side only, so a steady slope does not cancel. That
//! happens in a layer as thick as the neighbours' distance, which makes it a term of the same order:
//!
//! ```text
//! c2_edges = Σ_i P_i · e(axis i)
//! P_i      = ∫ f^(−2/n) Σ_c (s_c − Σ η s) ∇g_c dS  over the lower face, less that over the upper
//! ```
//!
//! The *pull* P_i holds the problem and the vote, and the [offset](super::offset) e holds the metric.

use super::interior::finite;
use super::offset::Offsets;
use super::{CERTAIN_OF_ZERO, MatrixIntegral, NoCurvature, Task};
use crate::Computed;
use crate::integral::{Demands, Domain, Evaluate, Integrand, integrate, worst_ratio};
use crate::law::PosteriorBatch;
use knn::{Costs, Metric};
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::DMatrix;
use rand::RngExt;
use sim::{Density, Derivatives, Interval};
use std::sync::Arc;

/// The aim, as a share of the terms of the faces and the interior.
const TOLERANCE: f64 = 1e-10;
/// Where f may vanish on a face, an integral whose error is above this share is taken to diverge.
const SETTLED: f64 = 5e-2;

/// The pulls of one vote.
#[derive(Clone, Debug)]
pub(super) struct Faces {
    /// Column i is P_i.
    pulls: MatrixIntegral,
    offsets: Arc<Offsets>,
}

impl Faces {
    /// c2_edges.
    pub fn term(&self, metric: &Metric) -> Computed {
        self.offsets.of(metric).times(&self.pulls.matrix, &self.pulls.error)
    }

    /// The same for offsets that are already known.
    pub fn term_of(&self, offsets: &DMatrix<f64>) -> f64 {
        self.pulls.matrix.dot(offsets)
    }

    /// What the faces add to K at p = 2, where c₂ is still linear in (AᵀA)⁻¹, and its error.
    pub fn euclidean_matrix(&self) -> (DMatrix<f64>, DMatrix<f64>) {
        let n = self.pulls.lengths.len() as f64;
        let factor = (libm::exp2(2.0 / n) - 1.0) * (n + 2.0) / 48.0;
        let symmetric = |matrix: &DMatrix<f64>| (matrix + matrix.transpose()) * factor;
        (symmetric(&self.pulls.matrix), symmetric(&self.pulls.error))
    }

    pub fn relative_error(&self) -> f64 {
        self.pulls.relative_error
    }
}

/// Refuses densities whose slope is infinite on a face.
pub(super) fn check(density: &dyn Density, sides: &[Interval]) -> Result<(), NoCurvature> {
    let (random, mut derivatives) = (&mut sim::stream(0, &[]), Derivatives::zeros(density));
    let inside = Vec::from_iter(sides.iter().map(|side| lanes!(|_lane| side.at(random.random()))));
    for axis in density.varying_axes() {
        for end in [sides[axis].low, sides[axis].high] {
            let mut x = inside.clone();
            x[axis] = Lanes::splat(end);
            density.derivatives(&x, &mut derivatives);
            if derivatives.gradient.iter().any(|slope| slope.abs().largest() == f64::INFINITY) {
                return Err(NoCurvature::Steep);
            }
        }
    }
    Ok(())
}

/// Each vote's pulls, or `None` where they are zero. Errors are judged beside the `interiors` too.
pub(super) fn integrals(
    task: Task,
    sides: &[Interval],
    interiors: &[Result<MatrixIntegral, NoCurvature>],
    offsets: &Arc<Offsets>,
) -> Vec<Result<Option<Faces>, NoCurvature>> {
    let size =
        |interior: &Result<MatrixIntegral, _>| interior.as_ref().map_or(f64::MAX, |it| it.size);
    let (axes, interior_sizes) =
        (task.density.varying_axes(), interiors.iter().map(size).collect());
    let integrand = Pulls { task, sides, axes, interior_sizes };
    let domain = Domain::new(task.density, Domain::MASS_REACH);
    let integral = integrate(&domain, &integrand);
    let (scales, sizes) = (integrand.scales(&integral.values), integrand.sizes(&integral.values));

    let of_vote = |(vote, size): (usize, f64)| {
        let own = vote * integrand.entries()..(vote + 1) * integrand.entries();
        let (values, errors) = (&integral.values[own.clone()], &integral.errors[own.clone()]);
        let relative_error = worst_ratio(errors, &scales[own]);
        let is_zero = values.iter().zip(errors).all(|(value, error)| value.abs() <= *error);
        if relative_error > SETTLED && !task.is_positive {
            return Err(NoCurvature::Divergent);
        } else if is_zero && relative_error <= CERTAIN_OF_ZERO {
            return Ok(None);
        }
        let (matrix, error) = (integrand.square(values), integrand.square(errors));
        let lengths = domain.lengths.clone();
        let pulls = MatrixIntegral { matrix, error, lengths, size, relative_error };
        Ok(Some(Faces { pulls, offsets: offsets.clone() }))
    };
    sizes.into_iter().enumerate().map(of_vote).collect()
}

/// Each point of the box stands for its images on the faces, so that one integral serves them all.
/// The outputs are each vote's pulls along the varying axes, then for each vote their terms' size.
struct Pulls<'a> {
    task: Task<'a>,
    sides: &'a [Interval],
    axes: Vec<usize>,
    interior_sizes: Vec<f64>,
}

impl Pulls<'_> {
    fn entries(&self) -> usize {
        self.axes.len() * self.axes.len()
    }

    /// The axis of each entry's face, and that of its slope.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.axes.iter().flat_map(|&face| self.axes.iter().map(move |&slope| (face, slope)))
    }

    fn sizes(&self, values: &[f64]) -> Vec<f64> {
        let own = &values[self.interior_sizes.len() * self.entries()..];
        own.iter().zip(&self.interior_sizes).map(|(own, interior)| own + interior).collect()
    }

    fn square(&self, entries: &[f64]) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.sides.len(), self.sides.len());
        self.places()
            .zip(entries)
            .for_each(|((face, slope), entry)| matrix[(slope, face)] = *entry);
        matrix
    }

    /// Adds one vote's pull at a face, given f^(−2/n) with the face's sign. Gives its terms' size.
    #[inline(always)]
    fn add_pull(
        &self,
        weight: Lanes,
        at: &PosteriorBatch,
        gradient: &[Lanes],
        pull: &mut [Lanes],
    ) -> Lanes {
        let mut size = Lanes::ZERO;
        for (&axis, entry) in self.axes.iter().zip(pull) {
            for (class, slope) in at.slopes.iter().enumerate() {
                let term = finite(*slope * gradient[class * self.sides.len() + axis] * weight);
                *entry += term;
                size += term.abs() * self.sides[axis].width();
            }
        }
        size
    }
}

impl Integrand for Pulls<'_> {
    fn outputs(&self) -> usize {
        self.interior_sizes.len() * (self.entries() + 1)
    }

    fn costs(&self) -> &Costs {
        self.task.costs
    }

    fn bounds(&self, values: &[f64]) -> Vec<f64> {
        [self.scales(values), self.sizes(values)].concat()
    }

    fn demands(&self) -> Demands {
        self.task.demands(2 * self.axes.len().max(1), 2 * self.entries(), TOLERANCE)
    }

    fn scales(&self, values: &[f64]) -> Vec<f64> {
        let area = |(i, j): (usize, usize)| self.sides[i].width() * self.sides[j].width();
        let scales = |size: f64| self.places().map(move |place| size / area(place));
        self.sizes(values).into_iter().flat_map(scales).collect()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let Task { density, costs, group, .. } = self.task;
        let power = -2.0 / self.sides.len() as f64;
        let mut derivatives = Derivatives::zeros(density);
        let mut at = PosteriorBatch::new(density.classes());
        Box::new(move |x, random, joint, outputs| {
            density.joint(x, joint);
            outputs.fill(Lanes::ZERO);
            let (pulls, sizes) = outputs.split_at_mut(group.members.len() * self.entries());
            for (place, &axis) in self.axes.iter().enumerate() {
                let (side, mut image) = (self.sides[axis], x.to_vec());
                for (end, sign) in [(side.low, 1.0), (side.high, -1.0)] {
                    image[axis] = Lanes::splat(end);
                    density.derivatives(&image, &mut derivatives);
                    let f = at.move_to(&derivatives.value, costs);
                    let weight =
                        vectorised!(lanes!(|i| math::pow(f[i], power)) * (sign / side.width()));
                    group.each_slopes(&mut at, random, |vote, at| {
                        let pull = &mut pulls[vote * self.entries() + place * self.axes.len()..];
                        let gradient = &derivatives.gradient;
                        vectorised!(
                            sizes[vote] += self.add_pull(weight, at, gradient, pull) * side.width()
                        );
                    });
                }
            }
        })
    }
}
