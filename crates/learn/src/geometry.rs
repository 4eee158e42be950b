//! How distance is measured between the rows of a table.

use super::columns::Columns;
use super::dataset::check_points;
use super::{DataError, Dataset};
use knn::matrix::product;
use knn::rows::FARTHEST;
use knn::{Metric, Rows, Space};
use nalgebra::DMatrix;

/// A map of the rows into a space with the plain L_p distance.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// Whether each row is first divided by its length.
    by_angle: bool,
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
        let mut sizes = vec![0.0; data.dimension()];
        data.as_rows().for_each(|_, point| {
            sizes
                .iter_mut()
                .zip(point)
                .for_each(|(size, x)| *size = lanes::math::max(x.abs(), *size));
        });
        let largest = sizes.into_iter().fold(0.0, f64::max);
        let is_moderate = (1.0 / FARTHEST.sqrt()..FARTHEST.sqrt()).contains(&largest);
        let unit = if is_moderate { 1.0 } else { libm::scalbn(1.0, libm::frexp(largest).1) };
        let n = data.dimension();
        Self::plain(vec![0.0; n], vec![unit; n], p)
    }

    /// ‖x − y‖_p on rows of length 1. For p = 2 it ranks them as the cosine of their angle does.
    pub fn cosine(data: &Dataset, p: f64) -> Result<Self, DataError> {
        let n = data.dimension();
        Ok(Self { by_angle: true, ..Self::plain(vec![0.0; n], vec![1.0; n], p)? })
    }

    fn plain(centre: Vec<f64>, spreads: Vec<f64>, p: f64) -> Result<Self, DataError> {
        Ok(Self { by_angle: false, space: space(centre.len(), p)?, centre, spreads, matrix: None })
    }

    /// ‖x − y‖_p, with each column that is not constant divided by its standard deviation.
    ///
    /// The features of a column of categories share one spread, the root of their total variance.
    /// So the column weighs as much as any other, and a rare category is not blown up.
    pub fn standardised(data: &Dataset, p: f64) -> Result<Self, DataError> {
        let columns = Columns::of(data);
        let space = space(data.dimension(), p)?.centred_by(columns.offsets);
        Ok(Self { space, ..Self::plain(columns.centres, columns.spreads, p)? })
    }

    /// ‖matrix · (x − y)‖_p on the columns as they are. The matrix need not be square.
    pub fn linear(data: &Dataset, matrix: &DMatrix<f64>, p: f64) -> Result<Self, DataError> {
        check_points(matrix.nrows(), matrix.as_slice())?;
        if matrix.ncols() != data.dimension() {
            return Err(DataError::Shape);
        } else if matrix.amax() == 0.0 {
            return Err(DataError::ZeroMatrix);
        }
        let Columns { centres, spreads, offsets: mut sizes } = Columns::of(data);
        let standard = Self::plain(centres, spreads, p)?;
        let mut scaled = matrix / matrix.amax();
        for (mut column, spread) in scaled.column_iter_mut().zip(&standard.spreads) {
            column *= *spread;
        }
        scaled /= scaled.amax();
        // The terms of an image can cancel, and leave it the errors of their own sizes.
        let share = 1.0 / data.rows() as f64;
        standard.images(data.as_rows()).for_each(|_, point| {
            sizes.iter_mut().zip(point).for_each(|(size, x)| *size += x.abs() * share);
        });
        let offsets = product(&scaled.abs(), &DMatrix::from_vec(sizes.len(), 1, sizes));
        let space = space(matrix.nrows(), p)?.centred_by(offsets.data.into());
        Ok(Self { space, matrix: Some(scaled), ..standard })
    }

    /// The space that [`apply`](Self::apply) maps into.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The images of points that have the table's columns.
    pub fn apply(&self, points: &[f64]) -> Vec<f64> {
        self.images(&Rows::new(self.centre.len(), points.to_vec())).to_vec()
    }

    /// The same for shared rows, which only a matrix copies.
    pub fn images(&self, rows: &Rows) -> Rows {
        if self.by_angle {
            return rows.unit_length();
        }
        let scaled = rows.scaled(&self.centre, &self.spreads);
        let Some(matrix) = &self.matrix else { return scaled };
        let mut images = Vec::with_capacity(matrix.nrows() * rows.len());
        for run in scaled.runs() {
            images
                .extend(&product(matrix, &DMatrix::from_vec(run.width(), run.len(), run.to_vec())));
        }
        Rows::new(matrix.nrows(), images)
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
