//! How distance is measured between the rows of a table.

use super::dataset::check_points;
use super::{DataError, Dataset};
use knn::matrix::product;
use knn::{Metric, Space};
use nalgebra::DMatrix;
use rayon::prelude::*;

/// New points are kept within this many spreads of the table, so that squares stay finite.
const FARTHEST: f64 = 1e100;

/// A map of the rows into a space with the plain L_p distance.
#[derive(Clone, Debug)]
pub struct Geometry {
    centre: Vec<f64>,
    spreads: Vec<f64>,
    /// Acts on the centred and scaled columns.
    matrix: Option<DMatrix<f64>>,
    space: Space,
}

impl Geometry {
    /// ‖x − y‖_p on the columns as they are.
    pub fn unscaled(data: &Dataset, p: f64) -> Result<Self, DataError> {
        // A common power of two changes no comparison, and brings extreme sizes into range.
        let largest = data.points().iter().fold(0.0, |most, value| value.abs().max(most));
        let is_moderate = (1.0 / FARTHEST.sqrt()..FARTHEST.sqrt()).contains(&largest);
        let unit = if is_moderate { 1.0 } else { libm::scalbn(1.0, libm::frexp(largest).1) };
        let n = data.dimension();
        Ok(Self { centre: vec![0.0; n], spreads: vec![unit; n], matrix: None, space: space(n, p)? })
    }

    /// ‖x − y‖_p, with each column that is not constant divided by its standard deviation.
    ///
    /// The features of a column of categories share one spread, the root of their total variance.
    /// So the column weighs as much as any other, and a rare category is not blown up.
    pub fn standardised(data: &Dataset, p: f64) -> Result<Self, DataError> {
        let n = data.dimension();
        let column = |j: usize| data.points().chunks_exact(n).map(|point| point[j]).collect();
        let (centre, mut spreads): (Vec<f64>, Vec<f64>) =
            (0..n).into_par_iter().map(|j| centre_and_spread(column(j))).unzip();
        for features in data.columns().iter().filter(|features| features.len() > 1) {
            let varies =
                |j: &usize| data.points().chunks_exact(n).any(|point| point[*j] != centre[*j]);
            let variance: f64 =
                features.clone().filter(varies).map(|j| spreads[j] * spreads[j]).sum();
            spreads[features.clone()].fill(if variance > 0.0 { variance.sqrt() } else { 1.0 });
        }
        let plain = Self { centre, spreads, matrix: None, space: space(n, p)? };
        Ok(Self { space: plain.space.clone().centred_by(plain.offsets(data)), ..plain })
    }

    /// ‖matrix · (x − y)‖_p on the columns as they are. The matrix need not be square.
    pub fn linear(data: &Dataset, matrix: &DMatrix<f64>, p: f64) -> Result<Self, DataError> {
        check_points(matrix.nrows(), matrix.as_slice())?;
        if matrix.ncols() != data.dimension() {
            return Err(DataError::Shape);
        } else if matrix.amax() == 0.0 {
            return Err(DataError::ZeroMatrix);
        }
        let standard = Self::standardised(data, p)?;
        let mut scaled = matrix / matrix.amax();
        for (mut column, spread) in scaled.column_iter_mut().zip(&standard.spreads) {
            column *= *spread;
        }
        scaled /= scaled.amax();
        // The terms of an image can cancel, and leave it the errors of their own sizes.
        let mut sizes = standard.offsets(data);
        for point in standard.apply(data.points()).chunks_exact(sizes.len()) {
            sizes.iter_mut().zip(point).for_each(|(size, x)| *size += x.abs() / data.rows() as f64);
        }
        let offsets = product(&scaled.abs(), &DMatrix::from_vec(sizes.len(), 1, sizes));
        let space = space(matrix.nrows(), p)?.centred_by(offsets.data.into());
        Ok(Self { space, matrix: Some(scaled), ..standard })
    }

    /// The size of each column's centre, in spreads. It is zero where centring hides no rounding:
    /// in a constant column, or one of whole numbers.
    fn offsets(&self, data: &Dataset) -> Vec<f64> {
        let mut kinds = vec![(true, true); self.centre.len()];
        for point in data.points().chunks_exact(kinds.len()) {
            for (((is_whole, is_constant), x), centre) in
                kinds.iter_mut().zip(point).zip(&self.centre)
            {
                *is_whole = *is_whole && knn::is_exact(*x);
                *is_constant &= x == centre;
            }
        }
        let offset = |(j, (is_whole, is_constant))| {
            if is_whole || is_constant { 0.0 } else { f64::abs(self.centre[j]) / self.spreads[j] }
        };
        kinds.into_iter().enumerate().map(offset).collect()
    }

    /// The space that [`apply`](Self::apply) maps into.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The images of points that have the table's columns.
    pub fn apply(&self, points: &[f64]) -> Vec<f64> {
        let n = self.centre.len();
        let mut scaled = points.to_vec();
        for point in scaled.chunks_exact_mut(n) {
            for ((value, centre), spread) in point.iter_mut().zip(&self.centre).zip(&self.spreads) {
                *value = ((*value - centre) / spread).clamp(-FARTHEST, FARTHEST);
            }
        }
        match &self.matrix {
            Some(matrix) => {
                product(matrix, &DMatrix::from_vec(n, points.len() / n, scaled)).data.into()
            }
            None => scaled,
        }
    }

    /// What each column is divided by.
    pub(super) fn spreads(&self) -> &[f64] {
        &self.spreads
    }

    pub(super) fn check_fits(&self, data: &Dataset) -> Result<(), DataError> {
        if self.centre.len() == data.dimension() { Ok(()) } else { Err(DataError::Shape) }
    }
}

fn space(dimension: usize, p: f64) -> Result<Space, DataError> {
    Ok(Space::new(Metric::unweighted(dimension, p)?, None)?)
}

/// A column's median and standard deviation.
///
/// The median is one of the values, so subtracting it takes off a huge offset exactly.
fn centre_and_spread(mut column: Vec<f64>) -> (f64, f64) {
    let (count, middle) = (column.len() as f64, column.len() / 2);
    let centre = *column.select_nth_unstable_by(middle, f64::total_cmp).1;
    let reach = column.iter().fold(0.0, |most, value| (value - centre).abs().max(most));
    if reach <= 2.0 * f64::EPSILON * centre.abs() || !reach.is_normal() {
        // The column is constant, but for rounding.
        return (centre, (reach / f64::EPSILON).max(1.0));
    }
    column.iter_mut().for_each(|value| *value = (*value - centre) / reach);
    let mean = careful_sum(column.iter().copied()) / count;
    let variance = careful_sum(column.iter().map(|value| (value - mean) * (value - mean))) / count;
    (centre, reach * variance.sqrt())
}

/// Kahan's compensated sum. A plain one would give equal columns unequal spreads in a long table.
fn careful_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, excess): (f64, f64), term: f64| {
        let next = sum + (term - excess);
        (next, (next - sum) - (term - excess))
    };
    terms.fold((0.0, 0.0), add).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreads_survive_huge_offsets_and_extreme_sizes() {
        for (offset, unit) in [(0.0, 1.0), (1.7e15, 1.0), (0.0, 1e290), (0.0, 1e-290)] {
            let column = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(|x| offset + unit * x);
            assert!((centre_and_spread(column.to_vec()).1 / unit - 2.0).abs() < 1e-14);
        }
    }

    #[test]
    fn rounding_noise_in_a_constant_column_is_not_blown_up() {
        assert_eq!(centre_and_spread(vec![0.3, 0.1 + 0.2, 0.3]).1, 1.0);
    }
}
