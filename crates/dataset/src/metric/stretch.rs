//! A learned map, in the form that is quickest to apply and smallest to store.

use super::cloud::{scale_rows, singles};
use knn::Rows;
use knn::matrix::product;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

/// The map x ↦ (I + `up` · `down`) diag(`weights`) x.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredStretch", into = "StoredStretch")]
pub struct Stretch {
    weights: Vec<f32>,
    down: DMatrix<f32>,
    up: DMatrix<f32>,
}

/// Each matrix is stored column after column.
#[derive(Serialize, Deserialize)]
struct StoredStretch {
    weights: Vec<f32>,
    down: Vec<f32>,
    up: Vec<f32>,
}

impl Stretch {
    pub(super) fn new(weights: &DVector<f64>, down: &DMatrix<f64>, up: &DMatrix<f64>) -> Self {
        let weights = weights.iter().map(|&weight| weight as f32).collect();
        Self { weights, down: down.clone().cast(), up: up.clone().cast() }
    }

    /// The width of the rows that it maps.
    pub fn width(&self) -> usize {
        self.weights.len()
    }

    /// The images of some rows. Each depends on its own row alone.
    pub fn apply(&self, rows: &Rows) -> Rows {
        let mut all = Vec::with_capacity(rows.len() * rows.width());
        for run in rows.runs() {
            let mut images = singles(&run);
            scale_rows(&mut images, &self.weights);
            if !self.up.is_empty() {
                images += product(&self.up, &product(&self.down, &images));
            }
            all.extend_from_slice(images.as_slice());
        }
        Rows::single(rows.width(), all)
    }
}

impl From<Stretch> for StoredStretch {
    fn from(Stretch { weights, down, up }: Stretch) -> Self {
        Self { weights, down: down.data.into(), up: up.data.into() }
    }
}

impl TryFrom<StoredStretch> for Stretch {
    type Error = &'static str;

    fn try_from(StoredStretch { weights, down, up }: StoredStretch) -> Result<Self, Self::Error> {
        // Learned entries are far below this, which keeps every image finite.
        const LARGEST: f32 = 1e6;
        let (n, rank) = (weights.len(), up.len() / weights.len().max(1));
        let is_moderate = [&weights, &down, &up].into_iter().flatten().all(|x| x.abs() < LARGEST);
        if n == 0 || [down.len(), up.len()] != [n * rank; 2] || !is_moderate {
            return Err("the metric's numbers do not fit together");
        }
        Ok(Self {
            weights,
            down: DMatrix::from_vec(rank, n, down),
            up: DMatrix::from_vec(n, rank, up),
        })
    }
}
