//! Problems as papers write them: named laws, posteriors, regions and maps.

use super::build::{Built, text};
use super::layout::{ProblemTable, item_key, items};
use super::scope::Scope;
use crate::fault::{Checked, Fault};
use crate::require;
use crate::values::{OneOrMany, each};
use sim::{IndependentClass, MAX_COMPONENTS, Marginal, PosteriorModel, Product};

pub fn independent(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let n = scope.dimension()?;
    let product = |key: &str, weight: f64, laws: &Option<OneOrMany<String>>| {
        Ok(Product { weight, marginals: marginals(scope, key, laws, n)? })
    };
    let classes = table.each_class(scope, |key, class, prior| {
        if class.components.is_none() {
            return Ok(IndependentClass {
                prior,
                components: vec![product(key, 1.0, &class.marginals)?],
            });
        }
        let (key, terms) = (format!("{key}.components"), items(&class.components));
        require!(
            class.marginals.is_none(),
            key,
            "a mixture has no marginals of its own; move them into its components"
        );
        require!(
            terms.len() <= MAX_COMPONENTS,
            key,
            "this list passes the limit of {MAX_COMPONENTS} components; shorten it"
        );
        let terms = scope.with_shares(&key, terms, "weight", |term| &term.weight)?;
        let components =
            each(&key, &terms, |key, (term, weight)| product(key, *weight, &term.marginals))?;
        Ok(IndependentClass { prior, components })
    })?;
    let problem = sim::independent(n, &classes).map_err(|error| table.locate(error))?;
    table.conditioned((problem, format!("{n} {classes:?}")), scope)
}

pub fn posterior(table: &ProblemTable, scope: &Scope<'_>) -> Checked<Built> {
    let n = scope.dimension()?;
    let map = table.map.as_ref().map(|map| repeated(scope, "problem.map", map.as_slice(), n));
    let map = map.transpose()?.map(|formulas| formulas.into_iter().map(text).collect());
    // Under a map, the list's length is the manifold's own dimension.
    let laws = if map.is_some() { items(&table.marginals).len() } else { n };
    let model = PosteriorModel {
        marginals: marginals(scope, "problem", &table.marginals, laws)?,
        map,
        region: table.region.clone(),
        posteriors: table.class_tables().iter().map(|it| it.posterior.as_ref().map(text)).collect(),
    };
    let problem = sim::posterior(&model, &scope.names()).map_err(|error| table.locate(error))?;
    Ok((problem, unspaced(&format!("{model:?} {:?}", scope.names()))))
}

/// The laws of so many `axes`, from the `marginals` of the table at `key`. `i` is the axis's number.
fn marginals(
    scope: &Scope<'_>,
    key: &str,
    list: &Option<OneOrMany<String>>,
    axes: usize,
) -> Checked<Vec<Marginal>> {
    let texts = list.as_ref().ok_or_else(|| Fault::missing(key, "marginals"))?;
    let key = format!("{key}.marginals");
    let parse = |(axis, text): (usize, &String)| {
        let mut names = scope.names();
        names.entry("i".into()).or_insert((axis + 1) as f64);
        Marginal::parse(text, &names)
            .map_err(|error| Fault::at(item_key(&key, list, axis), &error).inside(error.span))
    };
    repeated(scope, &key, texts.as_slice(), axes)?.into_iter().enumerate().map(parse).collect()
}

/// An item for each of so many `axes`. Only in a sweep over the dimension may the list be longer.
fn repeated<'t, T>(
    scope: &Scope<'_>,
    key: &str,
    items: &'t [T],
    axes: usize,
) -> Checked<Vec<&'t T>> {
    let given = items.len();
    require!(given > 0, key, "this list is empty; give an entry for each axis, or one for all");
    require!(
        given <= axes || scope.sweeps_dimension(),
        key,
        "this list's length is {given} but the dimension is {axes}; give one entry for each axis"
    );
    Ok((0..axes).map(|axis| &items[axis.min(given - 1)]).collect())
}

fn unspaced(text: &str) -> String {
    text.replace(char::is_whitespace, "")
}

impl ProblemTable {
    /// Conditions each class that has a `where` on its region.
    pub(super) fn conditioned(&self, built: Built, scope: &Scope<'_>) -> Checked<Built> {
        let regions =
            Vec::from_iter(self.class_tables().iter().map(|class| class.region.as_deref()));
        if regions.iter().all(Option::is_none) {
            return Ok(built);
        }
        let ((base, description), names) = (built, scope.names());
        let problem =
            sim::conditioned(base, &regions, &names).map_err(|error| self.locate(error))?;
        Ok((problem, unspaced(&format!("{description} where {regions:?} {names:?}"))))
    }
}
