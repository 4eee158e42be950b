//! The rows as they look from one viewpoint.

use super::{Learning, Viewpoint};
use crate::metric::{Cloud, Lesson, Stretch, weigh};
use crate::{DataError, Dataset};
use knn::{Metric, Rows, Space};

impl Viewpoint {
    /// What is learned from a table, whose rows are given again as they are `scaled`.
    pub(super) fn learn(&self, data: &Dataset, scaled: &Rows) -> Option<Stretch> {
        let cloud = || Cloud::new(scaled, (data.labels(), data.classes()), data.groups());
        match self.metric {
            Learning::Plain => None,
            // A column that counts w² in a sum of squares counts w² in a sum of sizes too.
            Learning::Weights if self.p == 1.0 => {
                Some(Stretch::of_weights(&weigh(&cloud()).map(|weight| weight * weight)))
            }
            Learning::Weights => Some(Stretch::of_weights(&weigh(&cloud()))),
            Learning::Matrix => Some(Lesson::of(&cloud()).stretch()),
        }
    }

    pub(super) fn space(&self, dimension: usize) -> Result<Space, DataError> {
        Ok(Space::new(Metric::unweighted(dimension, self.p)?, None)?)
    }
}

/// Scaled rows, in the space where they are searched.
pub(super) fn images(scaled: &Rows, stretch: Option<&Stretch>) -> Rows {
    let Some(stretch) = stretch else { return scaled.clone() };
    let mut images = Vec::with_capacity(scaled.len() * scaled.width());
    scaled.runs().for_each(|run| images.extend(stretch.apply(&run)));
    Rows::single(scaled.width(), images)
}
