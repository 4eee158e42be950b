//! What a rule is chosen for, and the decision that follows from it.

use common::{Result, ensure};
use dataset::Dataset;
use knn::Costs;

/// What a good rule is good at. It decides the class with the least expected loss.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// The share of the rows that are misclassified.
    #[default]
    Error,
    /// The mean over the classes of each one's error.
    Balanced,
    /// The area under the ROC curve; it decides as for the balanced error.
    Auc,
    /// The cost of its mistakes, by the table's given labels.
    #[value(skip)]
    #[serde(rename = "cost")]
    Costs(#[serde(skip)] Costs),
}

impl Criterion {
    /// The loss of each decision on this table, by its given labels.
    pub fn losses(&self, data: &Dataset) -> Result<Costs> {
        let sizes = data.label_sizes();
        match self {
            Self::Error => Ok(Costs::zero_one(sizes.len())),
            Self::Costs(costs) => {
                ensure!(
                    costs.classes() == sizes.len() && costs.largest() > 0.0,
                    "the costs need a row for each class, and some mistake that is not free"
                );
                Ok(costs.clone())
            }
            Self::Balanced | Self::Auc => {
                let even =
                    data.rows() as f64 / sizes.iter().filter(|size| **size > 0).count() as f64;
                let of_missing =
                    Vec::from_iter(sizes.iter().map(|&size| even / size.max(1) as f64));
                let mut losses = vec![of_missing; sizes.len()];
                for class in 0..sizes.len() {
                    losses[class][class] = 0.0;
                }
                Ok(Costs::new(losses).expect("they are square"))
            }
        }
    }
}
