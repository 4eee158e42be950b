//! Distances, in flat space or on a torus.

mod equality;
mod lattice;
mod metric;
mod norm;
mod reduction;
#[cfg(test)]
mod tests;
mod tile;

pub use equality::is_exact;
pub use metric::{Metric, MetricError};

pub(crate) use {
    metric::Form,
    norm::{Norm, SAFE_SUMS},
    tile::Tile,
};

use crate::Neighbour;
use equality::Rounding;
use lanes::math;
use lattice::Lattice;
use nalgebra::DMatrix;
use norm::with_vector;
use std::sync::Arc;

/// A metric on flat space or on a torus. Clones share their tables.
#[derive(Clone, Debug)]
pub struct Space {
    metric: Metric,
    torus: Option<Arc<Torus>>,
    rounding: Arc<Rounding>,
}

#[derive(Debug)]
struct Torus {
    periods: Vec<f64>,
    /// Each set of axes that the weight matrix couples. Any other axis wraps alone.
    coupled: Vec<(Vec<usize>, Lattice)>,
    radius: f64,
    /// Present if any axes are coupled.
    tile: Option<Tile>,
}

impl Space {
    /// Flat space or, given a period for each axis, a torus.
    pub fn new(metric: Metric, periods: Option<&[f64]>) -> Result<Self, MetricError> {
        let torus = periods.map(|periods| Torus::new(&metric, periods)).transpose()?;
        let rounding = Arc::new(Rounding::new(&metric, vec![0.0; metric.dimension()]));
        Ok(Self { metric, torus: torus.map(Arc::new), rounding })
    }

    /// The metric.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// The period of each axis, on a torus.
    pub fn periods(&self) -> Option<&[f64]> {
        self.torus.as_ref().map(|torus| torus.periods.as_slice())
    }

    /// ‖A(x − y)‖_p; on a torus, its minimum over lattice shifts.
    ///
    /// It depends on x − y alone, and opposite offsets give the same bits.
    pub fn distance(&self, x: &[f64], y: &[f64]) -> f64 {
        self.distance_within(x, y, f64::INFINITY)
    }

    /// Half the least ‖Az‖_p over lattice shifts z ≠ 0: no ball of this radius overlaps itself.
    ///
    /// It is infinite off a torus, and a lower bound where the exact value is too costly.
    pub fn injectivity_radius(&self) -> f64 {
        self.torus.as_ref().map_or(f64::INFINITY, |torus| torus.radius)
    }

    /// The distance if it is at most `limit`, and otherwise some value above `limit`.
    pub(crate) fn distance_within(&self, x: &[f64], y: &[f64], limit: f64) -> f64 {
        if self.is_plain() {
            return self.metric.exponent.between(x, y);
        }
        with_vector(self.metric.dimension(), |offset| self.measure(x, y, limit, offset))
    }

    #[inline(always)]
    fn offset(&self, x: &[f64], y: &[f64], limit: f64, offset: &mut [f64]) {
        match &self.torus {
            None => subtract(x, y, offset),
            Some(torus) => torus.shortest_offset(x, y, limit, offset),
        }
    }

    #[inline(always)]
    fn measure(&self, x: &[f64], y: &[f64], limit: f64, offset: &mut [f64]) -> f64 {
        self.offset(x, y, limit, offset);
        match self.metric.form {
            Form::Identity => self.metric.exponent.of(offset),
            _ => self.metric.norm(offset),
        }
    }

    /// Adds to `list` the distances from `x` to these rows of `points`.
    #[inline(always)]
    pub(crate) fn distances(
        &self,
        x: &[f64],
        points: &[f64],
        rows: impl Iterator<Item = usize>,
        list: &mut Vec<Neighbour>,
    ) {
        match (self.metric.exponent, self.metric.form, x.len()) {
            // A loop whose length is known is unrolled, and keeps its offset in registers.
            (Norm::Two, Form::Identity, 2) => self.euclidean_distances::<2>(x, points, rows, list),
            (Norm::Two, Form::Identity, 3) => self.euclidean_distances::<3>(x, points, rows, list),
            (Norm::Two, Form::Identity, 4) => self.euclidean_distances::<4>(x, points, rows, list),
            (Norm::Two, Form::Identity, n) if self.torus.is_none() => {
                for index in rows {
                    let distance = Norm::Two.between(x, &points[index * n..][..n]);
                    list.push(Neighbour { index, distance });
                }
            }
            (_, _, n) => with_vector(
                n,
                #[inline(always)]
                |offset| {
                    for index in rows {
                        let point = &points[index * n..][..n];
                        let distance = self.measure(x, point, f64::INFINITY, offset);
                        list.push(Neighbour { index, distance });
                    }
                },
            ),
        }
    }

    #[inline(always)]
    fn euclidean_distances<const N: usize>(
        &self,
        x: &[f64],
        points: &[f64],
        rows: impl Iterator<Item = usize>,
        list: &mut Vec<Neighbour>,
    ) {
        let (x, points) = (&x[..N], points.as_chunks::<N>().0);
        let periods = self.periods().map(|periods| &periods[..N]);
        for index in rows {
            let mut offset: [f64; N] = std::array::from_fn(|i| x[i] - points[index][i]);
            if let Some(periods) = periods {
                wrap_axes(x, &points[index], periods, &mut offset);
            }
            list.push(Neighbour { index, distance: Norm::Two.of(&offset) });
        }
    }

    #[inline(always)]
    fn is_plain(&self) -> bool {
        self.torus.is_none() && self.metric.form == Form::Identity
    }

    /// The tile of a torus whose axes do not wrap one by one.
    pub(crate) fn tile(&self) -> Option<&Tile> {
        self.torus.as_ref()?.tile.as_ref()
    }

    /// Writes each point less its `centre`: on a torus, the shift of that which lies in the tile
    /// about the origin. `centres` and `periods` are repeated for each point.
    #[inline(always)]
    pub(crate) fn centre(
        &self,
        points: &[f64],
        centres: &[f64],
        periods: &[f64],
        offsets: &mut [f64],
    ) {
        if self.torus.is_none() {
            return subtract(points, centres, offsets);
        }
        wrap_axes(points, centres, periods, offsets);
        if let Some(tile) = self.tile() {
            offsets.chunks_mut(self.metric.dimension()).for_each(|offset| tile.wrap(offset));
        }
    }
}

#[inline(always)]
fn subtract(x: &[f64], y: &[f64], offset: &mut [f64]) {
    offset.iter_mut().zip(x.iter().zip(y)).for_each(|(v, (x, y))| *v = x - y);
}

impl Torus {
    fn new(metric: &Metric, periods: &[f64]) -> Result<Self, MetricError> {
        let (n, matrix) = (metric.dimension(), metric.matrix());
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
                let lattice = Lattice::new(metric.exponent, weights, &sides)
                    .ok_or(MetricError::TooCostly(axes.len()))?;
                torus.radius = torus.radius.min(lattice.radius);
                torus.coupled.push((axes, lattice));
            }
        }
        if !torus.coupled.is_empty() {
            torus.tile = Some(Tile::new(metric, &torus).ok_or(MetricError::TooCostly(n))?);
        }
        Ok(torus)
    }

    #[inline(always)]
    fn shortest_offset(&self, x: &[f64], y: &[f64], limit: f64, offset: &mut [f64]) {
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
fn wrap_axes(x: &[f64], y: &[f64], periods: &[f64], offset: &mut [f64]) {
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
