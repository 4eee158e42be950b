//! What a rule is chosen for, and the decision that follows from it.

use super::{DataError, Dataset};
use knn::Costs;

/// What a good rule does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Criterion {
    /// It errs on few rows.
    #[default]
    Error,
    /// It errs little on each class, however small. Each vote is divided by its class's size.
    Balanced,
    /// It ranks each class's rows above the others. It decides as for the balanced error.
    Auc,
    /// Its errors cost little. It decides the class with the least expected cost. The classes are
    /// numbered as the table's labels were given.
    Costs(Costs),
}

impl Criterion {
    /// What users call it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Balanced => "balanced",
            Self::Auc => "auc",
            Self::Costs(_) => "cost",
        }
    }

    /// The loss of each decision on this table, with the classes in their canonical numbering.
    pub fn losses(&self, data: &Dataset) -> Result<Costs, DataError> {
        let (classes, sizes) = (data.classes(), data.class_sizes());
        if matches!(self, Self::Costs(costs) if costs.classes() != classes || costs.largest() == 0.0)
        {
            return Err(DataError::Shape);
        }
        let even = data.rows() as f64 / sizes.iter().filter(|size| **size > 0).count() as f64;
        let loss = |decided: usize, truth: usize| match self {
            Self::Costs(costs) => {
                costs.of_deciding(data.given_label(decided))[data.given_label(truth)]
            }
            _ if decided == truth => 0.0,
            Self::Error => 1.0,
            Self::Balanced | Self::Auc => even / sizes[truth].max(1) as f64,
        };
        Costs::new(
            (0..classes)
                .map(|decided| (0..classes).map(|truth| loss(decided, truth)).collect())
                .collect(),
        )
        .ok_or(DataError::NotFinite)
    }
}
