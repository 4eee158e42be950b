//! The `[metric]` table.

use crate::shape::by_shape;
use crate::{
    Amount, Case, Checked, Fault, OneOrMany, RangeOf, Sweep, distinct, each, require, square,
};
use nalgebra::DMatrix;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A weight matrix A.
#[derive(Clone, Debug)]
pub enum Weights {
    /// A = I.
    Identity,
    /// The symmetric A with AᵀA ∝ H.
    Optimal,
    /// A matrix from the file. It is invertible and of the right size.
    Named(String, DMatrix<f64>),
}

impl Weights {
    /// The name in the `weights` column.
    pub fn name(&self) -> &str {
        match self {
            Self::Identity => "identity",
            Self::Optimal => "optimal",
            Self::Named(name, _) => name,
        }
    }

    /// The matrix in dimension `n`, given a way to find the optimal one.
    pub fn matrix<E>(
        &self,
        n: usize,
        optimal: impl FnOnce() -> Result<DMatrix<f64>, E>,
    ) -> Result<DMatrix<f64>, E> {
        match self {
            Self::Identity => Ok(DMatrix::identity(n, n)),
            Self::Optimal => optimal(),
            Self::Named(_, matrix) => Ok(matrix.clone()),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [metric] table")]
pub struct MetricTable {
    /// The exponents, from 1 to `inf`.
    // JSON has no infinity, so editors hand `inf` to the schema as null.
    #[schemars(with = "Sweep<Option<Amount>>")]
    p: Sweep<Amount>,
    /// The matrices A: "identity", "optimal" (AᵀA ∝ H), or `{ name, matrix }`.
    pub weights: OneOrMany<WeightsEntry>,
}

impl Default for MetricTable {
    fn default() -> Self {
        let weights = OneOrMany::One(WeightsEntry::Known(KnownWeights::Identity));
        Self { p: Sweep::One(Amount::Number(2.0)), weights }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum WeightsEntry {
    Known(KnownWeights),
    Given(GivenWeights),
}
by_shape!(
    WeightsEntry, "\"identity\", \"optimal\" or { name = \"mine\", matrix = [[1, 0], [0, 2]] }",
    Text => Known, Table => Given
);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum KnownWeights {
    Identity,
    Optimal,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenWeights {
    /// The name in tables and legends.
    name: String,
    /// The rows of A, which is rescaled to determinant 1.
    matrix: Vec<Vec<f64>>,
}

impl MetricTable {
    pub fn exponents(&self) -> Checked<Vec<f64>> {
        let exponents = each("metric.p", &self.p.values("metric.p", RangeOf::Real)?, |key, p| {
            let p = match p {
                Amount::Number(p) => *p,
                Amount::Formula(text) => text.replace('∞', "inf").parse().unwrap_or(f64::NAN),
            };
            require!(!p.is_nan(), key, "p must be a number or inf");
            require!(p >= 1.0, key, "p = {p} gives no metric; use a number from 1 to inf");
            Ok(p)
        })?;
        distinct("metric.p", &exponents)?;
        Ok(exponents)
    }

    /// The weights, which must fit every problem.
    pub fn weights(&self, cases: &[Case]) -> Checked<Vec<Weights>> {
        let key = "metric.weights";
        require!(!self.weights.is_empty(), key, "this list is empty; add \"identity\"");
        let weights = each(key, &self.weights, |key, entry| match entry {
            WeightsEntry::Known(KnownWeights::Identity) => Ok(Weights::Identity),
            WeightsEntry::Known(KnownWeights::Optimal) => Ok(Weights::Optimal),
            WeightsEntry::Given(given) => given.resolve(key, cases),
        })?;
        distinct(key, weights.iter().map(|weights| format!("the name `{}`", weights.name())))?;
        Ok(weights)
    }
}

impl GivenWeights {
    fn resolve(&self, key: &str, cases: &[Case]) -> Checked<Weights> {
        let Self { name, matrix: rows } = self;
        require!(
            !["", "identity", "optimal"].contains(&name.trim()),
            format!("{key}.name"),
            "a matrix cannot be named \"{name}\"; choose another name"
        );
        let key = format!("{key}.matrix");
        for case in cases {
            let n = case.problem.dimension();
            square(&key, rows, n, &format!("the dimension is {n}"))
                .map_err(|fault| fault.in_case(&case.label))?;
        }
        let matrix = DMatrix::from_row_slice(rows.len(), rows.len(), &rows.concat());
        knn::Metric::new(2.0, &matrix).map_err(|error| Fault::at(key, error))?;
        Ok(Weights::Named(name.clone(), matrix))
    }
}
