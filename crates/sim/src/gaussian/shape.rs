//! A covariance matrix Σ = L·Lᵀ, in the forms that densities need.

use crate::Interval;
use crate::error::rounded;
use lanes::Lanes;
use nalgebra::DMatrix;
use std::f64::consts::TAU;

/// A checked covariance matrix.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// L.
    pub factor: DMatrix<f64>,
    /// Σ⁻¹.
    pub precision: DMatrix<f64>,
    /// ln of the normal density at its mean.
    pub log_peak: f64,
    /// The non-zero entries of each row of L⁻¹, with their columns. A diagonal Σ has one in a row.
    whitening: Vec<Vec<(usize, f64)>>,
}

impl Shape {
    /// Gives the cause if `covariance` is not a symmetric positive definite matrix of this size.
    pub fn new(covariance: &DMatrix<f64>, n: usize) -> Result<Self, String> {
        check_entries(covariance, n)?;
        // Each squared pivot is the variance that the earlier axes leave unexplained.
        let is_firm =
            |l: &DMatrix<f64>| (0..n).all(|i| l[(i, i)] * l[(i, i)] > 1e-13 * covariance[(i, i)]);
        let factor = covariance.clone().cholesky().map(|cholesky| cholesky.unpack());
        let factor = factor.filter(is_firm).ok_or(
            "the covariance is not positive definite: some direction has a variance of 0 or less; \
             shrink the entries off the diagonal",
        )?;
        let mut inverse = DMatrix::identity(n, n);
        factor.solve_lower_triangular_mut(&mut inverse);
        let precision = inverse.tr_mul(&inverse);
        let log_peak: f64 = (0..n).map(|i| -libm::log(TAU.sqrt() * factor[(i, i)])).sum();
        if log_peak.abs() > 300.0 || precision.amax() > 1e100 || covariance.amax() > 1e100 {
            return Err("the variances are too far from 1 to compute with; change the units".into());
        }
        let entries = |i| (0..=i).map(|j| (j, inverse[(i, j)])).filter(|e| e.1 != 0.0).collect();
        Ok(Self { factor, precision, log_peak, whitening: (0..n).map(entries).collect() })
    }

    pub fn is_diagonal(&self) -> bool {
        self.whitening.iter().all(|row| row.len() == 1)
    }

    /// Coordinate `axis` of L⁻¹v.
    #[inline(always)]
    pub fn whitened(&self, axis: usize, v: &[Lanes]) -> Lanes {
        let mut total = Lanes::ZERO;
        for &(column, entry) in &self.whitening[axis] {
            total += v[column] * entry;
        }
        total
    }

    /// vᵀΣ⁻¹v.
    #[inline(always)]
    pub fn squared_length(&self, v: &[Lanes]) -> Lanes {
        let mut total = Lanes::ZERO;
        for axis in 0..v.len() {
            let z = self.whitened(axis, v);
            total += z * z;
        }
        total
    }

    /// Adds `z` times row `axis` of L⁻¹ to `slope`. Over all axes, that turns L⁻¹v into Σ⁻¹v.
    #[inline(always)]
    pub fn add_row(&self, axis: usize, z: &Lanes, slope: &mut [Lanes]) {
        for &(column, entry) in &self.whitening[axis] {
            slope[column] += *z * entry;
        }
    }

    /// Bounds on (x − mean)ᵀΣ⁻¹(x − mean) over a box. They are attained if Σ is diagonal.
    pub fn squared_distances(&self, region: &[Interval], mean: &[f64]) -> Interval {
        let mut squares = Interval { low: 0.0, high: 0.0 };
        for row in &self.whitening {
            let (mut low, mut high) = (0.0, 0.0);
            for &(j, entry) in row {
                let ends = [region[j].low, region[j].high].map(|x| (x - mean[j]) * entry);
                low += ends[0].min(ends[1]);
                high += ends[0].max(ends[1]);
            }
            let (nearest, farthest) = (low.max(-high).max(0.0), high.max(-low));
            squares.low += nearest * nearest;
            squares.high += farthest * farthest;
        }
        squares
    }
}

fn check_entries(covariance: &DMatrix<f64>, n: usize) -> Result<(), String> {
    let (rows, columns) = covariance.shape();
    if (rows, columns) != (n, n) {
        return Err(format!("the covariance must be {n} × {n}, not {rows} × {columns}"));
    }
    if let Some(bad) = covariance.iter().find(|entry| !entry.is_finite()) {
        return Err(format!("the covariance must hold finite numbers, not {bad}"));
    }
    for i in 0..n {
        let (variance, row) = (covariance[(i, i)], i + 1);
        if variance <= 0.0 {
            return Err(format!(
                "the covariance is not positive definite: the variance in row {row} is \
                 {variance}, and must be above 0"
            ));
        }
        for j in 0..i {
            let (below, above, column) = (covariance[(i, j)], covariance[(j, i)], j + 1);
            if (below - above).abs() > 1e-9 * (variance * covariance[(j, j)]).sqrt() {
                let (below, above) = (rounded(below), rounded(above));
                return Err(format!(
                    "the covariance is not symmetric: row {row}, column {column} is {below}, but \
                     row {column}, column {row} is {above}; make them equal"
                ));
            }
        }
    }
    Ok(())
}
