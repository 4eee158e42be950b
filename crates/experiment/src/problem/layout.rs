//! The keys of the `[problem]` table, for all kinds at once.
//!
//! An enum tagged by `kind` would lose the places of mistakes. The module `kinds` says which keys
//! belong to which kind.

use crate::shape::by_shape;
use crate::supplied::Marked;
use crate::{Amount, OneOrMany, Sweep};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [problem] table")]
pub struct ProblemTable {
    /// The family of distributions, or the name of a standard problem.
    pub kind: String,
    /// For kind "standard": which of the literature's problems.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = standard_names()))]
    pub name: Option<String>,
    /// The number of coordinates n, from 1 to 32. A list or a range sweeps it.
    pub dimension: Option<Sweep>,
    /// For kind "random": the number of classes, 3 by default. A list or a range sweeps it.
    pub classes: Option<Sweep>,
    /// For kind "random": how quickly the densities vary, 0 to 100, 1 by default. A list or a range sweeps it.
    pub roughness: Option<Sweep>,
    /// For kind "random": which problem to draw, 1 by default. A list or a range sweeps it.
    pub seed: Option<Sweep>,
    /// For kind "expression": `[low, high]` for each axis. The default is the unit box.
    pub domain: Option<Vec<OneOrMany<Amount>>>,
    /// For kind "expression": whether opposite faces of the box are joined into a torus.
    pub periodic: Option<bool>,
    /// For kind "discrete": the coordinates of each point.
    pub points: Option<Vec<OneOrMany<f64>>>,
    /// For kind "posterior": the law of each coordinate, such as "uniform(0, 1)". A short list repeats its last entry.
    pub marginals: Option<OneOrMany<String>>,
    /// For kind "posterior": each coordinate as a formula in t1 … td, which have the `marginals`. A short list repeats its last entry.
    pub map: Option<OneOrMany<Amount>>,
    /// For kind "posterior": a condition on x1 … xn that the points are conditioned on.
    #[serde(rename = "where")]
    pub region: Option<String>,
    /// The chance that a reference label is wrong: one number, one for each class, or a matrix from true to recorded labels.
    pub label_noise: Option<NumbersEntry>,
    /// Named numbers for use in formulas. A list or a range sweeps one.
    pub parameters: Option<BTreeMap<String, Sweep>>,
    /// One table for each class, from 2 to 32 of them.
    pub class: Option<OneOrMany<ClassTable>>,
    /// For kind "supplied": the program's own problem.
    #[serde(skip)]
    pub supplied: Option<Marked<dyn sim::Problem>>,
}

pub fn standard_names() -> Vec<&'static str> {
    sim::STANDARD_PROBLEMS.iter().map(|problem| problem.name).collect()
}

/// The items of a list that may be left out.
pub fn items<T>(list: &Option<OneOrMany<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

/// The key of the item that serves an axis, in a list that repeats its last item.
pub fn item_key<T>(key: &str, list: &Option<OneOrMany<T>>, axis: usize) -> String {
    match list {
        Some(OneOrMany::Many(items)) => {
            format!("{key}.{}", axis.min(items.len().saturating_sub(1)))
        }
        _ => key.into(),
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[problem.class]] table")]
pub struct ClassTable {
    /// The class's probability. The priors sum to 1; if no class has one, they are equal.
    pub prior: Option<Amount>,
    /// For kind "fourier": the density is 1 + Σ amplitude · cos(2π frequency·x + phase).
    pub waves: Option<OneOrMany<WaveTable>>,
    /// For kind "gaussian": the mean, or one number for every axis. The default is 0.
    pub mean: Option<OneOrMany<Amount>>,
    /// For kind "gaussian": a matrix, a list of variances, or one variance. The default is 1.
    pub covariance: Option<NumbersEntry>,
    /// For kind "independent": the law of each coordinate, such as "normal(0, 1)". A short list repeats its last entry.
    pub marginals: Option<OneOrMany<String>>,
    /// For kinds "gaussian" and "independent": a condition on x1 … xn that the class is conditioned on.
    #[serde(rename = "where")]
    pub region: Option<String>,
    /// For kind "posterior": the class's chance, as a formula in x1 … xn. One class may leave it out, and takes the rest.
    pub posterior: Option<Amount>,
    /// For kinds "gaussian" and "independent": the terms of a mixture.
    pub components: Option<OneOrMany<ComponentTable>>,
    /// For kind "expression": a formula in x1 … xn. It need not integrate to 1.
    pub density: Option<Amount>,
    /// For kind "discrete": the probability of each point, given the class.
    pub probabilities: Option<OneOrMany<Amount>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a wave such as { frequency = [1, 0], amplitude = 0.5 }")]
pub struct WaveTable {
    /// The whole turns along each axis.
    pub frequency: OneOrMany<f64>,
    /// The wave's height.
    pub amplitude: Amount,
    /// The wave's shift, in radians.
    #[serde(default = "zero")]
    pub phase: Amount,
}

fn zero() -> Amount {
    Amount::Number(0.0)
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a component such as { weight = 0.5, mean = [1, 0] }")]
pub struct ComponentTable {
    /// The term's share of its class. The weights sum to 1; if no term has one, they are equal.
    pub weight: Option<Amount>,
    /// The mean, or one number for every axis. The default is 0.
    pub mean: Option<OneOrMany<Amount>>,
    /// A matrix, a list of variances, or one variance. The default is 1.
    pub covariance: Option<NumbersEntry>,
    /// For kind "independent": the law of each coordinate.
    pub marginals: Option<OneOrMany<String>>,
}

/// One number, a list of numbers, or a list of rows.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum NumbersEntry {
    One(Amount),
    List(Vec<OneOrMany<Amount>>),
}
by_shape!(NumbersEntry, "a matrix, a list of numbers or one number", Number | Text => One, List => List);
