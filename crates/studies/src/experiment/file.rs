//! The layout of a file. These types' comments are the descriptions in the JSON Schema.

use super::expect::ExpectTable;
use super::fault::{Checked, Fault, require, suggest};
use super::metric::MetricTable;
use super::problem::ProblemTable;
use super::rule::RuleTable;
use super::sampling::SamplingTable;
use super::survey::SurveyTable;
use super::values::OneOrMany;
use crate::study;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value as Json;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// An experiment on the risk of the k-nearest-neighbour classifier.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "repro experiment")]
pub struct File {
    /// The heading of the report. The default is the file's name.
    pub title: Option<String>,
    /// The seed of all random numbers.
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The question to answer.
    #[serde(default = "default_study")]
    #[schemars(schema_with = "study_schema")]
    pub study: String,
    /// The classes and their distributions.
    pub problem: ProblemTable,
    /// How the neighbours decide.
    #[serde(default)]
    pub rule: RuleTable,
    /// The distance ‖A(x − y)‖_p.
    #[serde(default)]
    pub metric: MetricTable,
    /// The sample sizes, and how long to simulate.
    pub sampling: SamplingTable,
    /// Settings of the studies from Devroye and Wagner's survey.
    #[serde(default)]
    pub survey: SurveyTable,
    /// Published or exact figures that `repro check` compares with.
    #[serde(default)]
    pub expect: OneOrMany<ExpectTable>,
}

fn default_seed() -> u64 {
    1
}

fn default_study() -> String {
    "risk".into()
}

pub fn study_names() -> Vec<&'static str> {
    study::all().map(|(name, _)| *name).collect()
}

fn study_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": study_names() })
}

/// The JSON Schema of experiment files, in the draft that TOML editors read.
pub fn schema() -> Json {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<File>().to_value();
    // TOML has no null, so an editor must not offer one as a default.
    super::simplify(&mut schema);
    schema
}

impl File {
    /// Reads the syntax, the keys and the types of their values.
    pub fn parse(text: &str) -> Checked<Self> {
        let place = |error: &toml::de::Error| error.span().unwrap_or_default();
        let root = DeTable::parse(text).map_err(|error| {
            let (cause, cure) = (error.message(), syntax_cure(text, place(&error)));
            Fault::at_bytes(place(&error), format!("this is not TOML: {cause}{cure}"))
        })?;
        let classes =
            root.get_ref().get("problem").and_then(|problem| problem.get_ref().get("classes"));
        require!(
            classes
                .and_then(|list| list.get_ref().get(0))
                .is_none_or(|first| !first.get_ref().is_table()),
            "problem.classes",
            "each class is a [[problem.class]] table; write `class`, not `classes`"
        );
        root.get_ref().iter().try_for_each(|(key, value)| check_finite(key.get_ref(), value))?;
        Self::deserialize(toml::de::Deserializer::from(root))
            .map_err(|error| Fault::at_bytes(place(&error), reword(error.message())))
    }
}

/// The cure for the slips that people make most, if the text at `span` is one of them.
fn syntax_cure(text: &str, span: Range<usize>) -> &'static str {
    let found = text.get(span.clone()).unwrap_or_default();
    let rest = text.get(span.start..).unwrap_or_default();
    let line_start = text.get(..span.start).and_then(|before| before.rfind('\n'));
    let line = text[line_start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
    let mut next = rest.chars();
    match (next.next(), next.next()) {
        _ if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) => {
            "; this line has a space that is not a plain one, so retype its spaces"
        }
        _ if line.starts_with("```") => "; remove the code fence",
        _ if line.starts_with("[[problem.class]]") => "; give every class these double brackets",
        _ if found.contains(['“', '”', '‘', '’']) => "; use straight quotes",
        _ if found.contains('−') => "; use a plain minus sign",
        (Some(','), Some('0'..='9')) => "; write numbers as 0.5 and 10_000",
        (Some('.'), Some('0'..='9')) => "; put a 0 before the point",
        (Some('0'..='9'), _) => "; write numbers as 1e6, and formulas in quotes",
        _ => "",
    }
}

/// Refuses NaN everywhere, and infinity everywhere but as an exponent p.
fn check_finite(key: &str, value: &Spanned<DeValue<'_>>) -> Checked<()> {
    match value.get_ref() {
        DeValue::Array(items) => items.iter().try_for_each(|item| check_finite(key, item)),
        DeValue::Table(table) => {
            table.iter().try_for_each(|(key, value)| check_finite(key.get_ref(), value))
        }
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(number) if number.is_nan() || (number.is_infinite() && key != "p") => {
                let message = format!("`{key}` cannot be {number}; give a finite number");
                Err(Fault::at_bytes(value.span(), message))
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

/// Puts one of serde's messages in a user's terms, with a cure.
fn reword(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let starts = |opening| message.starts_with(opening);
    match quoted.split_first() {
        Some((key, valid)) if starts("unknown field") => match home_of(key, &schema(), "") {
            Some(home) => format!("`{key}` belongs {home}; move it there or remove it"),
            None => format!("unknown key `{key}`; {}", suggest(key, valid)),
        },
        Some((word, valid)) if starts("unknown variant") => {
            format!("unknown choice `{word}`; {}", suggest(word, valid))
        }
        Some((key, _)) if starts("missing field") => format!("`{key}` is missing; add it"),
        _ => [
            ("invalid type: ", "found "),
            ("invalid value: ", "found "),
            ("found sequence", "found a list"),
            ("found map", "found a table"),
            ("floating point", "number"),
            ("expected a sequence", "expected a list"),
            ("expected a map", "expected a table"),
            ("expected a string", "expected text in quotes"),
            ("expected a boolean", "expected true or false"),
            ("expected f64", "expected a number"),
            ("expected u64", "expected a whole number, 0 or more"),
            ("expected usize", "expected a whole number, 0 or more"),
            ("wanted string or table", "expected a name in quotes"),
        ]
        .iter()
        .fold(message.into(), |message: String, (from, to)| message.replace(from, to)),
    }
}

/// Where `key` belongs, if the table at `path` or one inside it has such a key.
fn home_of(key: &str, table: &Json, path: &str) -> Option<String> {
    let keys = table["properties"].as_object()?;
    match path {
        _ if !keys.contains_key(key) => {
            keys.iter().find_map(|(name, inner)| home_of(key, inner, name))
        }
        "" => Some("at the top of the file".into()),
        _ => Some(format!("under [{path}]")),
    }
}
