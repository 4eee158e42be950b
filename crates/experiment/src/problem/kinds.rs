//! The kinds of problem: their names, and the keys that each takes.

use super::build::{self, Built};
use super::layout::{ProblemTable, items};
use super::sampled;
use super::scope::Scope;
use crate::fault::{Checked, Fault, suggest};
use crate::require;
use crate::supplied::SUPPLIED;
use crate::values::each;
use serde_json::{Value as Json, json};
use sim::MAX_CLASSES;

pub struct Kind {
    pub name: &'static str,
    keys: &'static [&'static str],
    class_keys: &'static [&'static str],
    pub build: fn(&ProblemTable, &Scope<'_>) -> Checked<Built>,
}

const KINDS: &[Kind] = &[
    Kind {
        name: "fourier",
        keys: &["dimension", "parameters", "class"],
        class_keys: &["prior", "waves"],
        build: build::fourier,
    },
    Kind {
        name: "gaussian",
        keys: &["dimension", "parameters", "class"],
        class_keys: &["prior", "mean", "covariance", "components", "where"],
        build: build::gaussian,
    },
    Kind {
        name: "independent",
        keys: &["dimension", "parameters", "class"],
        class_keys: &["prior", "marginals", "components", "where"],
        build: sampled::independent,
    },
    Kind {
        name: "posterior",
        keys: &["dimension", "marginals", "map", "where", "parameters", "class"],
        class_keys: &["posterior"],
        build: sampled::posterior,
    },
    Kind {
        name: "expression",
        keys: &["dimension", "domain", "periodic", "parameters", "class"],
        class_keys: &["prior", "density"],
        build: build::expression,
    },
    Kind {
        name: "discrete",
        keys: &["dimension", "points", "parameters", "class"],
        class_keys: &["prior", "probabilities"],
        build: build::discrete,
    },
    Kind {
        name: "random",
        keys: &["dimension", "classes", "roughness", "seed"],
        class_keys: &[],
        build: build::random,
    },
    Kind {
        name: "standard",
        keys: &["name", "dimension"],
        class_keys: &[],
        build: build::standard,
    },
];

/// The keys that every kind takes.
const SHARED_KEYS: [&str; 2] = ["kind", "label_noise"];

/// A standard problem whose name is given as the kind.
const BY_NAME: Kind =
    Kind { name: "standard", keys: &["dimension"], class_keys: &[], build: build::standard };

/// A program's own problem. No file can have one, so it is not among the [`names`].
const OWN: Kind = Kind { name: SUPPLIED, keys: &[], class_keys: &[], build: build::supplied };

/// Every value that `kind` can take.
pub fn names() -> Vec<&'static str> {
    KINDS.iter().map(|kind| kind.name).chain(super::standard_names()).collect()
}

pub fn find(table: &ProblemTable) -> Checked<&'static Kind> {
    let name = table.kind.as_str();
    let by_name = super::standard_names().contains(&name).then_some(&BY_NAME);
    KINDS.iter().chain([&OWN]).find(|kind| kind.name == name).or(by_name).ok_or_else(|| {
        Fault::at("problem.kind", format!("unknown kind `{name}`; {}", suggest(name, &names())))
    })
}

impl Kind {
    /// Refuses the keys of other kinds, and a number of classes past the limits.
    pub fn check_keys(&self, table: &ProblemTable) -> Checked<()> {
        let check = |key: &str, json: Json, allowed: &[&str]| {
            let mut given = json.as_object().into_iter().flatten().filter(|(_, v)| !v.is_null());
            let is_allowed = |name: &str| SHARED_KEYS.contains(&name) || allowed.contains(&name);
            match given.find(|(name, _)| !is_allowed(name)) {
                None => Ok(()),
                Some((name, _)) => {
                    let (kind, allowed) = (&table.kind, allowed.join("`, `"));
                    let message =
                        format!("kind \"{kind}\" has no `{name}`; its keys here are `{allowed}`");
                    Err(Fault::at(format!("{key}.{name}"), message).on_key())
                }
            }
        };
        check("problem", json!(table), self.keys)?;
        let classes = table.class_tables();
        require!(
            self.class_keys.is_empty() || classes.len() >= 2,
            "problem.class",
            "a problem needs at least 2 classes; add a [[problem.class]] table for each"
        );
        require!(
            classes.len() <= MAX_CLASSES,
            format!("problem.class.{MAX_CLASSES}"),
            "this class passes the limit of {MAX_CLASSES} classes; remove some"
        );
        each("problem.class", classes, |key, class| {
            check(key, json!(class), self.class_keys)?;
            let is_shared = |key: &&str| !["prior", "components", "where"].contains(key);
            let keys =
                Vec::from_iter(self.class_keys.iter().copied().filter(is_shared).chain(["weight"]));
            let check = |key: &str, term: &_| check(key, json!(term), &keys);
            each(&format!("{key}.components"), items(&class.components), check)
        })?;
        Ok(())
    }
}
