//! The limits and checks that all kinds of problem share, and why a problem cannot be built.

use crate::formula::FormulaError;
use std::ops::Range;

/// The largest dimension of a problem. A set of axes then fits in a `u32`.
pub const MAX_DIMENSION: usize = 32;
/// The largest number of classes in a problem. Every point costs C² operations to price.
pub const MAX_CLASSES: usize = 32;
/// The largest number of components in one class. Every density evaluates them all.
pub const MAX_COMPONENTS: usize = 1_000;

/// A fault in the description of a problem.
///
/// Classes, waves, components, points and axes count from zero. A `field` is the name of the field
/// or argument at fault.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum ProblemError {
    #[error("the dimension must be from 1 to {MAX_DIMENSION}, not {0}")]
    Dimension(usize),
    #[error("a problem has from 2 to {MAX_CLASSES} classes, not {0}")]
    Classes(usize),
    #[error("a prior must be a number above 0, not {prior}")]
    Prior { class: usize, prior: f64 },
    #[error("the priors sum to {0}; make them sum to 1")]
    PriorSum(f64),
    /// In the `frequency`, `amplitude` or `phase` of a wave.
    #[error("{cause}")]
    Wave { class: usize, wave: usize, field: &'static str, cause: String },
    /// In a class's density as a whole.
    #[error("{cause}")]
    Density { class: usize, cause: String },
    /// In the `weight`, `mean`, `covariance` or `marginals` of a component.
    #[error("{cause}")]
    Component { class: usize, component: usize, field: &'static str, cause: String },
    /// In one of a discrete problem's points, or in their list.
    #[error("{cause}")]
    Points { point: Option<usize>, cause: String },
    /// In one of a discrete class's probabilities, or in their list.
    #[error("{cause}")]
    Probabilities { class: usize, point: Option<usize>, cause: String },
    /// In one side of the domain of formulas.
    #[error("{cause}")]
    Domain { axis: usize, cause: String },
    /// In a formula. The error holds the range of bytes.
    #[error("{error}")]
    Formula { place: FormulaPlace, error: FormulaError },
    /// In a field of the problem as a whole, such as the `roughness` of a random one.
    #[error("{cause}")]
    Setting { field: &'static str, cause: String },
}

/// Where a formula stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormulaPlace {
    /// It is this class's density.
    Density(usize),
    /// It is this class's posterior.
    Posterior(usize),
    /// It is the region of this class, or of the whole problem.
    Region(Option<usize>),
    /// It is a map's formula for this axis.
    Map(usize),
}

impl FormulaPlace {
    /// Puts a formula's errors in this place.
    pub(crate) fn locate(self) -> impl Fn(FormulaError) -> ProblemError {
        move |error| ProblemError::Formula { place: self, error }
    }

    /// An error in these bytes of the formula here.
    pub(crate) fn fault(self, span: Range<usize>, cause: impl Into<String>) -> ProblemError {
        self.locate()(FormulaError::new(&span, cause))
    }
}

/// Checks the dimension and the number of classes.
pub(crate) fn check_size(dimension: usize, classes: usize) -> Result<(), ProblemError> {
    if !(1..=MAX_DIMENSION).contains(&dimension) {
        return Err(ProblemError::Dimension(dimension));
    }
    if !(2..=MAX_CLASSES).contains(&classes) {
        return Err(ProblemError::Classes(classes));
    }
    Ok(())
}

/// Checks what all kinds of problem share, and gives priors that sum to 1 exactly.
pub(crate) fn checked_priors(dimension: usize, priors: Vec<f64>) -> Result<Vec<f64>, ProblemError> {
    check_size(dimension, priors.len())?;
    if let Some(class) = priors.iter().position(|prior| !(prior.is_finite() && *prior > 0.0)) {
        return Err(ProblemError::Prior { class, prior: priors[class] });
    }
    rescaled_to_one(&priors).map_err(ProblemError::PriorSum)
}

/// Checks the weights of a class's components, and gives some that sum to 1 exactly.
pub(crate) fn checked_weights(class: usize, weights: Vec<f64>) -> Result<Vec<f64>, ProblemError> {
    let fault = |cause| ProblemError::Density { class, cause };
    if !(1..=MAX_COMPONENTS).contains(&weights.len()) {
        let count = weights.len();
        return Err(fault(format!(
            "a class has from 1 to {MAX_COMPONENTS} components, not {count}"
        )));
    }
    if let Some(component) = weights.iter().position(|w| !(w.is_finite() && *w > 0.0)) {
        let cause = format!("a weight must be a number above 0, not {}", weights[component]);
        return Err(ProblemError::Component { class, component, field: "weight", cause });
    }
    rescaled_to_one(&weights)
        .map_err(|sum| fault(format!("the components' weights sum to {sum}; make them sum to 1")))
}

/// Divides `shares` by their sum if that is close to 1. Otherwise gives the sum, rounded for show.
pub(crate) fn rescaled_to_one(shares: &[f64]) -> Result<Vec<f64>, f64> {
    let sum: f64 = shares.iter().sum();
    // Thirds typed to six places pass.
    if (sum - 1.0).abs() > 1e-5 {
        return Err(rounded(sum));
    }
    Ok(shares.iter().map(|share| share / sum).collect())
}

/// A number to nine significant digits, so that a message shows no rounding noise.
pub(crate) fn rounded(number: f64) -> f64 {
    common::wording::rounded(number, 9)
}

/// Checks that `numbers` are the coordinates of a point.
pub(crate) fn check_point(what: &str, numbers: &[f64], dimension: usize) -> Result<(), String> {
    if numbers.len() != dimension {
        let count = numbers.len();
        return Err(format!("{what} needs {dimension} numbers, one for each axis, not {count}"));
    }
    match numbers.iter().find(|number| !number.is_finite()) {
        Some(bad) => Err(format!("{what} must hold finite numbers, not {bad}")),
        None => Ok(()),
    }
}

/// "did you mean `…`?" if `name` is likely a slip for a `known` name, and otherwise those names,
/// which are `what`, such as "the laws".
pub(crate) fn suggestion(name: &str, what: &str, known: &[&str]) -> String {
    let name = name.to_lowercase();
    let distance = |known: &&&str| strsim::osa_distance(&name, &known.to_lowercase());
    let is_near = |known: &&&str| 2 * distance(known) <= name.len().max(known.len());
    match known.iter().min_by_key(distance).filter(is_near) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("{what} are {}", known.join(", ")),
    }
}
