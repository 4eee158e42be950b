//! From the `[problem]` table to a problem, for each kind. `sim` checks the mathematics.

use super::layout::{ClassTable, Numbers, ProblemTable, item_key, items};
use super::scope::{Extend, Scope};
use crate::fault::{Checked, Fault};
use crate::require;
use crate::supplied::NOT_SUPPLIED;
use crate::values::{Amount, OneOrMany, each, square};
use nalgebra::{DMatrix, DVector};
use sim::{
    Discrete, DiscreteClass, Expression, ExpressionClass, FormulaPlace, Fourier, FourierClass,
    Gaussian, GaussianClass, Interval, MAX_COMPONENTS, Normal, Problem, ProblemError, Wave,
};
use std::sync::Arc;

/// A problem, and a description of all that went into it.
pub type Built = (Arc<dyn Problem>, String);

pub fn supplied(table: &ProblemTable, _: &Scope<'_>) -> Checked<Built> {
    let own = table.supplied.as_ref().ok_or_else(|| Fault::at("problem.kind", NOT_SUPPLIED))?;
    Ok((own.code.clone(), own.mark.clone()))
}

pub fn fourier(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let n = scope.dimension()?;
    let classes = table.each_class(scope, |key, class, prior| {
        let waves = each(&format!("{key}.waves"), items(&class.waves), |key, wave| {
            let frequency_key = format!("{key}.frequency");
            let frequency = each(&frequency_key, wave.frequency.as_slice(), |key, &turns| {
                require!(turns.fract() == 0.0, key, "a wave must fit the torus; give whole turns");
                Ok(turns as i32)
            })?;
            Ok(Wave {
                frequency: scope.per_axis(&frequency_key, frequency, Extend::With(0))?,
                amplitude: scope.number(&format!("{key}.amplitude"), &wave.amplitude)?,
                phase: scope.number(&format!("{key}.phase"), &wave.phase)?,
            })
        })?;
        Ok(FourierClass { prior, waves })
    })?;
    table.built(Fourier::new(n, &classes), format!("{n} {classes:?}"))
}

pub fn gaussian(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let n = scope.dimension()?;
    let classes = table.each_class(scope, |key, class, prior| {
        if class.components.is_none() {
            let normal = normal(scope, key, 1.0, &class.mean, &class.covariance)?;
            return Ok(GaussianClass { prior, components: vec![normal] });
        }
        let (key, terms) = (format!("{key}.components"), items(&class.components));
        require!(
            class.mean.is_none() && class.covariance.is_none(),
            key,
            "a mixture has no mean or covariance of its own; move them into its components"
        );
        require!(
            terms.len() <= MAX_COMPONENTS,
            key,
            "this list passes the limit of {MAX_COMPONENTS} components; shorten it"
        );
        let terms = scope.with_shares(&key, terms, "weight", |term| &term.weight)?;
        let components = each(&key, &terms, |key, (term, weight)| {
            normal(scope, key, *weight, &term.mean, &term.covariance)
        })?;
        Ok(GaussianClass { prior, components })
    })?;
    table.conditioned(table.built(Gaussian::new(n, &classes), format!("{n} {classes:?}"))?, scope)
}

fn normal(
    scope: &Scope<'_>,
    key: &str,
    weight: f64,
    mean: &Option<OneOrMany<Amount>>,
    covariance: &Option<Numbers>,
) -> Checked<Normal> {
    let (n, mean_key) = (scope.dimension()?, format!("{key}.mean"));
    let mean = match mean {
        None => vec![0.0; n],
        Some(OneOrMany::One(mean)) => vec![scope.number(&mean_key, mean)?; n],
        Some(OneOrMany::Many(mean)) => {
            scope.per_axis(&mean_key, scope.numbers(&mean_key, mean)?, Extend::With(0.0))?
        }
    };
    let key = format!("{key}.covariance");
    let diagonal = |variances| DMatrix::from_diagonal(&DVector::from_vec(variances));
    let covariance = match covariance {
        None => DMatrix::identity(n, n),
        Some(Numbers::One(variance)) => diagonal(vec![scope.number(&key, variance)?; n]),
        Some(Numbers::List(entries)) => {
            let rows = scope.rows(&key, entries)?;
            if is_flat(entries) {
                diagonal(scope.per_axis(&key, rows.concat(), Extend::Repeat)?)
            } else {
                square(&key, &rows, n, &format!("the dimension is {n}"))?;
                DMatrix::from_row_slice(n, n, &rows.concat())
            }
        }
    };
    Ok(Normal { weight, mean, covariance })
}

/// A formula, or a number as one.
pub fn text(amount: &Amount) -> String {
    match amount {
        Amount::Number(constant) => constant.to_string(),
        Amount::Formula(formula) => formula.clone(),
    }
}

pub fn is_flat(entries: &[OneOrMany<Amount>]) -> bool {
    entries.iter().all(|entry| matches!(entry, OneOrMany::One(_)))
}

pub fn expression(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let (n, key) = (scope.dimension()?, "problem.domain");
    let side = |key: &str, ends: &Vec<f64>| match ends[..] {
        [low, high] => Ok(Interval { low, high }),
        _ => Err(Fault::at(key, "a side of the domain has two ends; write it as [low, high]")),
    };
    let domain = match &table.domain {
        None => vec![Interval::UNIT; n],
        Some(ends) if is_flat(ends) => vec![side(key, &scope.rows(key, ends)?.concat())?; n],
        Some(sides) => {
            scope.per_axis(key, each(key, &scope.rows(key, sides)?, side)?, Extend::Repeat)?
        }
    };
    let classes = table.each_class(scope, |key, class, prior| {
        let density = text(class.density.as_ref().ok_or_else(|| Fault::missing(key, "density"))?);
        Ok(ExpressionClass { prior, density })
    })?;
    let (periodic, names) = (table.periodic.unwrap_or(false), scope.names());
    let unspaced =
        |class: &ExpressionClass| (class.prior, class.density.replace(char::is_whitespace, ""));
    let formulas = Vec::from_iter(classes.iter().map(unspaced));
    let description = format!("{domain:?} {periodic} {formulas:?} {names:?}");
    table.built(Expression::new(domain, periodic, &classes, &names), description)
}

pub fn discrete(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let points = table.points.as_ref().ok_or_else(|| Fault::missing("problem", "points"))?;
    let points = Vec::from_iter(points.iter().map(|point| point.as_slice().to_vec()));
    let n = scope.dimension().unwrap_or(points.first().map_or(1, Vec::len));
    let classes = table.each_class(scope, |key, class, prior| {
        let given =
            class.probabilities.as_ref().ok_or_else(|| Fault::missing(key, "probabilities"))?;
        let probabilities = scope.numbers(&format!("{key}.probabilities"), given.as_slice())?;
        Ok(DiscreteClass { prior, probabilities })
    })?;
    let description = format!("{points:?} {classes:?}");
    table.built(Discrete::new(n, points, &classes), description)
}

pub fn random(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let n = scope.dimension()?;
    let classes = scope.get("classes").unwrap_or(3.0) as usize;
    let roughness = scope.get("roughness").unwrap_or(1.0);
    let seed = scope.get("seed").unwrap_or(1.0) as u64;
    let description = format!("{n} {classes} {roughness} {seed}");
    table.built(Fourier::random(n, classes, roughness, seed), description)
}

pub fn standard(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let name = table.name.as_ref().unwrap_or(&table.kind);
    if name == "standard" {
        let names = super::standard_names().join(", ");
        return Err(Fault::at("problem.name", format!("give a `name`, one of {names}")));
    }
    let problem =
        sim::standard(name, scope.dimension().ok()).map_err(|error| table.locate(error))?;
    let description = format!("{name} {}", problem.dimension());
    Ok((problem, description))
}

impl ProblemTable {
    /// Builds each class from its key, its table and its prior.
    pub(super) fn each_class<T>(
        &self,
        scope: &Scope<'_>,
        build: impl Fn(&str, &ClassTable, f64) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let key = "problem.class";
        let classes = scope.with_shares(key, self.class_tables(), "prior", |class| &class.prior)?;
        each(key, &classes, |key, (class, prior)| build(key, class, *prior))
    }

    fn built(
        &self,
        problem: Result<impl Problem + 'static, ProblemError>,
        description: String,
    ) -> Checked<Built> {
        Ok((Arc::new(problem.map_err(|error| self.locate(error))?), description))
    }

    /// Finds the key that `error` is about.
    pub(super) fn locate(&self, error: ProblemError) -> Fault {
        let classes = self.class_tables();
        let is_mixture = |class: usize| classes.get(class).is_some_and(|c| c.components.is_some());
        let item = |index: &Option<usize>| index.map_or(String::new(), |index| format!(".{index}"));
        let key = match &error {
            ProblemError::Dimension(_) => "dimension".into(),
            ProblemError::Classes(_) => "class".into(),
            ProblemError::Prior { class, .. } => format!("class.{class}.prior"),
            ProblemError::PriorSum(_) => format!("class.{}.prior", classes.len().saturating_sub(1)),
            ProblemError::Wave { class, wave, field, .. } => {
                format!("class.{class}.waves.{wave}.{field}")
            }
            ProblemError::Density { class, .. } if is_mixture(*class) => {
                format!("class.{class}.components")
            }
            ProblemError::Density { class, .. } => format!("class.{class}.waves"),
            ProblemError::Component { class, component, field, .. } if is_mixture(*class) => {
                format!("class.{class}.components.{component}.{field}")
            }
            ProblemError::Component { class, field, .. } => format!("class.{class}.{field}"),
            ProblemError::Points { point, .. } => format!("points{}", item(point)),
            ProblemError::Probabilities { class, point, .. } => {
                format!("class.{class}.probabilities{}", item(point))
            }
            ProblemError::Domain { axis, .. } => format!("domain.{axis}"),
            ProblemError::Formula { class, error } => {
                let key = format!("problem.class.{class}.density");
                return Fault::at(key, error).inside(error.span.clone());
            }
            ProblemError::Function { place, error } => {
                let key = match place {
                    FormulaPlace::Posterior(class) => format!("class.{class}.posterior"),
                    FormulaPlace::Region(Some(class)) => format!("class.{class}.where"),
                    FormulaPlace::Region(None) => "where".into(),
                    FormulaPlace::Map(axis) => item_key("map", &self.map, *axis),
                };
                let fault = Fault::at(format!("problem.{key}"), error);
                return if error.span.is_empty() {
                    fault
                } else {
                    fault.inside(error.span.clone())
                };
            }
            ProblemError::Setting { field, .. } => (*field).into(),
        };
        Fault::at(format!("problem.{key}"), error)
    }
}
