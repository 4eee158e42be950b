//! A distance that has been fitted to a table.

use super::scaler::Scaler;
use super::{Distance, Learning};
use common::{Error, Result};
use dataset::{Dataset, MAX_METRIC_COLUMNS, Stretch, check_limit, learn_stretch, learn_weights};
use knn::{Metric, Rows, Space};
use serde::{Deserialize, Serialize};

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
        let unlearned = Self::unlearned(distance, data)?;
        Ok(Self { stretch: unlearned.learn(&|| unlearned.map(data)), ..unlearned })
    }

    /// Takes only the scales, which use no label.
    pub(crate) fn unlearned(distance: &Distance, data: &Dataset) -> Result<Self> {
        if let Learning::Matrix = distance.metric {
            check_limit("columns", data.dimension(), MAX_METRIC_COLUMNS)?;
        }
        Ok(Self { distance: distance.clone(), scaler: Scaler::new(distance, data)?, stretch: None })
    }

    /// What the distance learns from some `scaled` rows, which are made only if it learns anything.
    pub(crate) fn learn(&self, scaled: &dyn Fn() -> Dataset) -> Option<Stretch> {
        match self.distance.metric {
            Learning::Plain | Learning::Saved(_) => None,
            Learning::Weights => Some(learn_weights(&scaled(), self.distance.p)),
            Learning::Matrix => Some(learn_stretch(&scaled())),
        }
    }

    /// The images of rows that have the table's columns.
    pub fn apply(&self, rows: &Rows) -> Rows {
        let scaled = self.scaler.apply(rows);
        self.stretch.as_ref().map(|stretch| stretch.apply(&scaled)).unwrap_or(scaled)
    }

    /// A table of the images of this one's rows.
    pub fn map(&self, data: &Dataset) -> Dataset {
        data.clone().with_points(self.apply(data.points()))
    }

    /// The space that these images lie in.
    pub fn space(&self, images: &Rows) -> Result<Space> {
        let space = Metric::unweighted(images.width(), self.distance.p)
            .and_then(|metric| Space::new(metric, None))
            .map_err(Error::unusable)?;
        let offsets = self.scaler.offsets();
        Ok(if offsets.is_empty() { space } else { space.centred_by(offsets.into()) })
    }

    /// Whether one that was read from a file can map rows of this width.
    pub(crate) fn fits(&self, width: usize) -> bool {
        let stretches = |stretch: &Stretch| stretch.fits(width) && self.scaler.offsets().is_empty();
        self.scaler.fits(width) && self.stretch.as_ref().is_none_or(stretches)
    }
}
