//! A distance that has been fitted to a table.

use super::scaler::Scaler;
use super::{Distance, Learning, Scaling};
use common::{Error, Result, Unobserved};
use dataset::{
    Dataset, MAX_METRIC_COLUMNS, Stretch, check_limit, learn_metric, learn_stretch, learn_weights,
};
use knn::{Metric, Rows, Space};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A map of rows into a space with the plain L_p distance: a scaling, and then any learned stretch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transform {
    /// What was asked for.
    #[serde(rename = "viewpoint")]
    pub distance: Distance,
    scaler: Scaler,
    stretch: Option<Stretch>,
}

impl Transform {
    /// Takes the scales, and learns the metric, from all of `data`.
    pub fn fit(distance: &Distance, data: &Dataset) -> Result<Self> {
        Ok(Self::unlearned(distance, data)?.stretched_by(data))
    }

    /// The matrix that `learn-metric` would save from `data`, with this exponent.
    pub fn of_learned_matrix(data: &Dataset, p: f64) -> Result<Self> {
        let distance =
            Distance { scaling: Scaling::None, metric: Learning::Saved(Arc::default()), p };
        let scaler = Scaler::linear(learn_metric(data, &Unobserved)?.matrix, data)?;
        Ok(Self { distance, scaler, stretch: None })
    }

    /// Takes only the scales, which use no label.
    pub(crate) fn unlearned(distance: &Distance, data: &Dataset) -> Result<Self> {
        if let Learning::Matrix = distance.metric {
            check_limit("columns", data.dimension(), MAX_METRIC_COLUMNS)?;
        }
        Ok(Self { distance: distance.clone(), scaler: Scaler::new(distance, data)?, stretch: None })
    }

    /// The same, with whatever comes from labels learned from these rows alone.
    pub(crate) fn relearned(&self, data: &Dataset) -> Result<Self> {
        match self.distance.metric {
            Learning::Saved(_) => Self::of_learned_matrix(data, self.distance.p),
            _ => Ok(self.clone().stretched_by(data)),
        }
    }

    fn stretched_by(mut self, data: &Dataset) -> Self {
        let scaled = || data.clone().with_points(self.scaler.apply(data.points()));
        self.stretch = match self.distance.metric {
            Learning::Plain | Learning::Saved(_) => None,
            Learning::Weights => Some(learn_weights(&scaled(), self.distance.p)),
            Learning::Matrix => Some(learn_stretch(&scaled())),
        };
        self
    }

    /// The images of rows that have the table's columns.
    pub fn apply(&self, rows: &Rows) -> Rows {
        let scaled = self.scaler.apply(rows);
        self.stretch.as_ref().map(|stretch| stretch.apply(&scaled)).unwrap_or(scaled)
    }

    /// The space of the images of rows with this width.
    pub fn space(&self, width: usize) -> Result<Space> {
        let offsets = match self.scaler.offsets() {
            [] => vec![0.0; width],
            offsets => offsets.to_vec(),
        };
        let metric = Metric::unweighted(offsets.len(), self.distance.p).map_err(Error::unusable)?;
        Ok(Space::new(metric, None).map_err(Error::unusable)?.centred_by(offsets))
    }

    /// Whether one that was read from a file can map rows of this width.
    pub(crate) fn fits(&self, width: usize) -> bool {
        let stretches = |stretch: &Stretch| stretch.fits(width) && self.scaler.offsets().is_empty();
        self.scaler.fits(width) && self.stretch.as_ref().is_none_or(stretches)
    }
}
