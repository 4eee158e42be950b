//! All that fitting chooses and learns. The model file holds it, so its serde names are a format.

use super::blend::Calibration;
use crate::{Score, Transform};
use knn::rules::{self, NamedRule};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// With the [`Examples`](super::Examples), it makes the classifier again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// The distances and votes that were chosen.
    #[serde(rename = "panels")]
    pub views: Vec<View>,
    pub(super) calibration: Calibration,
    /// The loss of each decision (outer) under each truth (inner), unless each error costs 1.
    pub(super) losses: Option<Vec<Vec<f64>>>,
    /// How the classifier fared on held-out rows, unless there were too few or the trial was skipped.
    #[serde(rename = "assessment")]
    pub score: Option<Score>,
}

/// The votes that are taken under one distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    /// The distance, as it was fitted.
    #[serde(flatten)]
    pub transform: Transform,
    /// The votes.
    pub votes: Vec<WeightedVote>,
}

/// One vote in the blend.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WeightedVote {
    /// How it weighs neighbours.
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub vote: NamedRule,
    /// Their number.
    pub k: usize,
    /// Its share of the whole blend.
    pub weight: f64,
}

fn write_name<S: Serializer>(rule: &NamedRule, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(rule.name)
}

fn read_name<'a, D: Deserializer<'a>>(from: D) -> Result<NamedRule, D::Error> {
    let name = String::deserialize(from)?;
    let unknown = || serde::de::Error::custom(format!("this release has no vote {name:?}"));
    rules::named(&name).ok_or_else(unknown)
}

impl Recipe {
    /// Whether one that was read from a file can classify by these rows.
    pub(super) fn fits(&self, rows: &knn::Rows) -> bool {
        let votes = || self.views.iter().flat_map(|view| &view.votes);
        self.calibration.priors.len() <= dataset::MAX_CLASSES
            && self.calibration.is_sound()
            && self
                .views
                .iter()
                .all(|view| view.transform.fits(rows.width()) && !view.votes.is_empty())
            && votes().all(|vote| vote.weight > 0.0 && (1..=rows.len()).contains(&vote.k))
            && (votes().map(|vote| vote.weight).sum::<f64>() - 1.0).abs() < 1e-6
    }
}
