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

use super::NoCurvature;
use super::matrix::{MatrixIntegral, MatrixIntegrand, MatrixTask, finite};
use super::offset::Offsets;
use crate::integral::{Domain, PointBatch};
use lanes::*;
use sim::boxes::scatter;
use sim::{Density, Derivatives, Interval};
use std::sync::Arc;

/// The aim, as a share of the terms of the faces and the interior.
const TOLERANCE: f64 = 1e-10;
/// Where f may vanish on a face, an integral whose error is above this share is taken to diverge.
const SETTLED: f64 = 5e-2;

/// The pulls of one vote.
#[derive(Clone, Debug)]
pub struct FaceTerm {
    /// Column i is P_i.
    pub pulls: MatrixIntegral,
    pub offsets: Arc<Offsets>,
}

/// Refuses densities whose slope is infinite on a face.
pub fn check(density: &dyn Density, sides: &[Interval]) -> Result<(), NoCurvature> {
    let mut derivatives = Derivatives::zeros(density);
    let inside = scatter(sides, &mut sim::stream(0, &[]));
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
pub fn integrals(
    task: MatrixTask,
    sides: &[Interval],
    interiors: &[Result<MatrixIntegral, NoCurvature>],
    offsets: &Arc<Offsets>,
) -> Vec<Result<Option<FaceTerm>, NoCurvature>> {
    let axes = task.density.varying_axes();
    let entries = axes.iter().flat_map(|&face| axes.iter().map(move |&slope| (slope, face)));
    let entries = &Vec::from_iter(entries);
    let integrand = MatrixIntegrand {
        entries,
        evaluate: &|batch| evaluate(task, sides, &axes, batch),
        other_sizes: interiors.iter().map(|k| k.as_ref().map_or(f64::MAX, |k| k.size)).collect(),
        work: task.work(2 * axes.len().max(1), 2 * entries.len()),
        tolerance: TOLERANCE,
    };
    let judge = |pulls: MatrixIntegral| {
        if pulls.relative_error > SETTLED && !task.is_positive {
            return Err(NoCurvature::Divergent);
        }
        let is_zero = pulls.can_show_zero() && pulls.matrix.abs() <= pulls.error;
        Ok((!is_zero).then(|| FaceTerm { pulls, offsets: offsets.clone() }))
    };
    let domain = Domain::new(task.density, Domain::MASS_REACH);
    task.integrate(integrand, &domain, None).into_iter().map(judge).collect()
}

/// Writes each vote's pulls along the varying `axes`, and the size of their terms.
///
/// Each point of the box stands for its images on the faces, so that one integral serves them all.
fn evaluate(task: MatrixTask, sides: &[Interval], axes: &[usize], batch: &mut PointBatch) {
    let MatrixTask { theory, density, group, .. } = task;
    let PointBatch { x, random, joint, outputs, at, derivatives } = batch;
    let n = sides.len();
    density.joint(x, joint);
    outputs.fill(Lanes::ZERO);
    let (pulls, sizes) = outputs.split_at_mut(group.members.len() * axes.len() * axes.len());
    for (place, &face) in axes.iter().enumerate() {
        let side = sides[face];
        let mut image = x.clone();
        for (end, sign) in [(side.low, 1.0), (side.high, -1.0)] {
            image[face] = Lanes::splat(end);
            density.derivatives(&image, derivatives);
            let f = at.move_to(&derivatives.value, theory.costs);
            let weight = vectorised!(f.pow(-2.0 / n as f64) * (sign / side.width()));
            group.each_slopes(at, random, |vote, at| {
                let pull = &mut pulls[(vote * axes.len() + place) * axes.len()..];
                vectorised!({
                    let mut size = Lanes::ZERO;
                    for (&axis, entry) in axes.iter().zip(pull) {
                        for (class, slope) in at.slopes.iter().enumerate() {
                            let term =
                                finite(*slope * derivatives.gradient[class * n + axis] * weight);
                            *entry += term;
                            size += term.abs() * sides[axis].width();
                        }
                    }
                    sizes[vote] += size * side.width();
                });
            });
        }
    }
}
