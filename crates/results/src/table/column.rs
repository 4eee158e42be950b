//! What a column of results is.

use serde::{Deserialize, Serialize};

/// A column's heading and meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The heading.
    pub name: String,
    /// What it holds.
    pub role: Role,
    /// The heading of its errors: standard ones for an estimate, numerical ones for a prediction.
    pub error: Option<String>,
    /// Whether it only tells how the results were made, so that a paper can do without it.
    pub is_aside: bool,
    /// Whether it comes with trials that stop by another column's error.
    pub is_by_product: bool,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Part of the row's name, which the experiment sets.
    Key(Factor),
    /// Part of the row's name that was chosen by measurement, and so can change with the seed.
    Choice,
    /// The best k, at which the row's estimates were taken. It can change with the seed.
    BestK,
    /// A nearly normal estimate.
    Measurement,
    /// An estimate that is fitted to others.
    Fit,
    /// A fit that one seed may give and another not.
    PossibleFit,
    /// Such a fit, taken so far from the measurements that its error may be of any size.
    Extrapolation,
    /// A value that does not depend on the seed, such as a prediction.
    Exact,
    /// A matrix that does not depend on the seed.
    Matrix,
    /// The errors of another column.
    Error,
    /// In how many replicates something happened.
    Count,
    /// Such a count, or an end of its interval, over the number of replicates.
    Share,
    /// A copy of a verdict, or of its margin.
    Verdict,
    /// The engine, which depends on the release.
    Engine,
    /// The number of trials, which depends on the seed.
    Trials,
    /// Any other value that depends on the seed and has no standard error, such as the largest of
    /// the replicates, or whether a measurement passed a threshold.
    Detail,
}

/// What an experiment varies along a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    /// A swept parameter of the problem.
    Parameter,
    /// The rule.
    Rule,
    /// The rule that it is compared with.
    Rival,
    /// k, or its formula.
    Neighbours,
    /// The metric's p.
    Exponent,
    /// The metric's weights.
    Weights,
    /// The sample size m.
    Size,
    /// Something of the study's own.
    Other,
}

impl Role {
    /// Whether the column is part of a row's name.
    pub fn is_key(self) -> bool {
        matches!(self, Self::Key(_) | Self::Choice)
    }

    /// Whether the column has standard errors.
    pub fn is_estimate(self) -> bool {
        matches!(self, Self::Measurement | Self::Fit) || self.may_be_missing()
    }

    /// Whether one seed may give a value where another gives none.
    pub fn may_be_missing(self) -> bool {
        matches!(self, Self::PossibleFit | Self::Extrapolation)
    }
}
