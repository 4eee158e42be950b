//! The shortest way between two points of a torus, whose axes wrap alone or in coupled sets.

use super::lattice::ShiftLattice;
use super::norm::with_vector;
use super::{Metric, MetricError, TorusTile};
use lanes::math;
use nalgebra::DMatrix;

#[derive(Debug)]
pub struct Torus {
    pub periods: Vec<f64>,
    /// Each set of axes that the weight matrix couples. Any other axis wraps alone.
    coupled: Vec<(Vec<usize>, ShiftLattice)>,
    /// The injectivity radius.
    pub radius: f64,
    /// Present if any axes are coupled.
    pub tile: Option<TorusTile>,
}

impl Torus {
    pub fn new(metric: &Metric, periods: &[f64]) -> Result<Self, MetricError> {
        let n = metric.dimension();
        let matrix = metric.matrix();
        if periods.len() != n || !periods.iter().all(|side| side.is_normal() && *side > 0.0) {
            return Err(MetricError::Periods(n));
        }
        let mut torus =
            Self { periods: periods.to_vec(), coupled: Vec::new(), radius: f64::MAX, tile: None };
        for axes in coupled_axes(matrix) {
            let weights = matrix.select_rows(&axes).select_columns(&axes);
            let sides: Vec<f64> = axes.iter().map(|&axis| periods[axis]).collect();
            if let [side] = sides[..] {
                torus.radius = torus.radius.min(weights[0].abs() * side / 2.0);
            } else {
                let lattice = ShiftLattice::new(metric.exponent, weights, &sides)
                    .ok_or(MetricError::TooCostly(axes.len()))?;
                torus.radius = torus.radius.min(lattice.radius);
                torus.coupled.push((axes, lattice));
            }
        }
        if !torus.coupled.is_empty() {
            let tile = TorusTile::new(metric, periods, &torus.coupled);
            torus.tile = Some(tile.ok_or(MetricError::TooCostly(n))?);
        }
        Ok(torus)
    }

    #[inline(always)]
    pub fn shortest_offset(&self, x: &[f64], y: &[f64], limit: f64, offset: &mut [f64]) {
        wrap_axes(x, y, &self.periods, offset);
        if !self.coupled.is_empty() {
            self.shorten(offset, limit);
        }
    }

    fn shorten(&self, offset: &mut [f64], limit: f64) {
        for (axes, lattice) in &self.coupled {
            with_vector(axes.len(), |part| {
                part.iter_mut().zip(axes).for_each(|(v, &axis)| *v = offset[axis]);
                lattice.shorten(part, limit);
                part.iter().zip(axes).for_each(|(v, &axis)| offset[axis] = *v);
            });
        }
    }
}

/// Writes x − y, with each coordinate shifted as near to zero as it goes.
#[inline(always)]
pub fn wrap_axes(x: &[f64], y: &[f64], periods: &[f64], offset: &mut [f64]) {
    let mut is_far_out = false;
    for (((v, x), y), &period) in offset.iter_mut().zip(x).zip(y).zip(periods) {
        is_far_out |= math::max(x.abs(), y.abs()) >= period;
        *v = nearest_shift(x - y, period);
    }
    if is_far_out {
        // The remainder is exact but slow, and seldom needed.
        for (((v, x), y), &period) in offset.iter_mut().zip(x).zip(y).zip(periods) {
            *v = nearest_shift(libm::fmod(*x, period) - libm::fmod(*y, period), period);
        }
    }
}

#[inline(always)]
fn nearest_shift(difference: f64, period: f64) -> f64 {
    difference - period * math::round(difference / period)
}

/// The axes, grouped into the diagonal blocks of `matrix`.
fn coupled_axes(matrix: &DMatrix<f64>) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for i in 0..matrix.nrows() {
        let linked = |j: &usize| matrix[(i, *j)] != 0.0 || matrix[(*j, i)] != 0.0;
        let joined = groups.extract_if(.., |group| group.iter().any(linked));
        let group = joined.flatten().chain([i]).collect();
        groups.push(group);
    }
    groups
}
