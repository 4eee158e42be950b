//! Problems as papers write them: named laws, posteriors, regions and maps.

use super::build::{Built, text, unspaced};
use super::layout::{ProblemTable, item_key, items};
use super::scope::CaseScope;
use crate::{Checked, Fault, OneOrMany, require};
use sim::{IndependentClass, Marginal, PosteriorModel, Product};

pub fn independent(table: &ProblemTable, scope: &CaseScope) -> Checked<Built> {
    let n = scope.dimension()?;
    let classes = table.each_class(scope, |key, class, prior| {
        let components = class.mixture(scope, key, "marginals", |scope, key, weight, law| {
            Ok(Product {
                weight,
                marginals: marginals(scope, key, &law.marginals, scope.dimension()?)?,
            })
        })?;
        Ok(IndependentClass { prior, components })
    })?;
    let problem = sim::independent(n, &classes).map_err(|error| table.locate(error))?;
    table.conditioned((problem, format!("{n} {classes:?}")), scope)
}

pub fn posterior(table: &ProblemTable, scope: &CaseScope) -> Checked<Built> {
    let n = scope.dimension()?;
    let map = table.map.as_ref().map(|map| repeated(scope, "problem.map", map, n));
    let map = map.transpose()?.map(|formulas| formulas.into_iter().map(text).collect());
    // Under a map, the list's length is the manifold's own dimension.
    let laws = if map.is_some() { items(&table.marginals).len() } else { n };
    let model = PosteriorModel {
        marginals: marginals(scope, "problem", &table.marginals, laws)?,
        map,
        region: table.region.clone(),
        posteriors: items(&table.class).iter().map(|it| it.posterior.as_ref().map(text)).collect(),
    };
    let problem = sim::posterior(&model, &scope.names()).map_err(|error| table.locate(error))?;
    Ok((problem, unspaced(&format!("{model:?} {:?}", scope.names()))))
}

/// The laws of so many `axes`, from the `marginals` of the table at `key`. `i` is the axis's number.
fn marginals(
    scope: &CaseScope,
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
            .map_err(|error| Fault::in_formula(item_key(&key, list, axis), error))
    };
    repeated(scope, &key, texts, axes)?.into_iter().enumerate().map(parse).collect()
}

/// An item for each of so many `axes`. Only in a sweep over the dimension may the list be longer.
fn repeated<'t, T>(
    scope: &CaseScope,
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

impl ProblemTable {
    /// Conditions each class that has a `where` on its region.
    pub fn conditioned(&self, (problem, description): Built, scope: &CaseScope) -> Checked<Built> {
        let regions =
            Vec::from_iter(items(&self.class).iter().map(|class| class.region.as_deref()));
        if regions.iter().all(Option::is_none) {
            return Ok((problem, description));
        }
        let names = scope.names();
        let problem =
            sim::conditioned(problem, &regions, &names).map_err(|error| self.locate(error))?;
        Ok((problem, unspaced(&format!("{description} where {regions:?} {names:?}"))))
    }
}
