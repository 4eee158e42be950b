//! What a user can ask of the reports. Every front end fills these, and their comments are the help.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use knn::rules::{self, NamedRule};

/// The most values of k, and of m, in one call.
const MAX_CHOICES: usize = 200;

/// Whole numbers from 1 up, ascending and without repeats. Under this name, clap takes them for one value.
pub type Counts = Vec<usize>;

/// The sizes on a learning curve.
#[derive(Default, clap::Args)]
pub struct CurveSizes {
    /// Numbers of reference rows [default: nine, from a sixteenth of the rows to all but one]
    #[arg(long, value_name = "LIST", value_parser = parse_counts)]
    pub m: Option<Counts>,

    /// Numbers of rows to extrapolate to [default: twice and ten times the table's]
    #[arg(long, value_name = "LIST", value_parser = parse_counts)]
    pub to: Option<Counts>,
}

/// How a table is condensed.
#[derive(clap::Args)]
pub struct CondenseOptions {
    /// Which rows to keep
    #[arg(long)]
    pub method: crate::CondensingMethod,
}

/// Reads a list of numbers and ranges, such as `1-5,10,1e3`.
pub fn parse_counts(text: &str) -> Result<Counts, String> {
    let mut counts = Vec::new();
    for item in text.split(',') {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let range = parse_count(first)?..=parse_count(last)?;
        if range.is_empty() {
            return Err("must have no range that runs backwards".into());
        }
        counts.extend(range.take(MAX_CHOICES + 1));
    }
    counts.sort_unstable();
    counts.dedup();
    if counts.len() > MAX_CHOICES {
        return Err(format!("must stay within the limit of {MAX_CHOICES} values"));
    }
    Ok(counts)
}

/// Reads a whole number from 1 up, such as `1000`, `10_000` or `1e6`.
pub fn parse_count(text: &str) -> Result<usize, &'static str> {
    match text.trim().replace('_', "").parse::<f64>() {
        Ok(number @ 1.0..=1e15) if number.fract() == 0.0 => Ok(number as usize),
        _ => Err("must be a whole number from 1 to 1e15"),
    }
}

/// Reads the exponent of a norm.
pub fn parse_exponent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|p| *p >= 1.0).ok_or("must be a number from 1 to inf")
}

/// Reads the name of a vote.
pub fn vote_parser() -> impl TypedValueParser<Value = NamedRule> {
    let names = rules::ALL.iter().map(|rule| PossibleValue::new(rule.name).help(rule.summary));
    PossibleValuesParser::new(names).map(|name| rules::named(&name).unwrap_or_default())
}

/// Values of k or m from 1 to `most`, ascending and without repeats. There must be one.
pub(crate) fn ascending(name: &str, values: &[usize], most: usize) -> common::Result<Counts> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.dedup();
    dataset::check_limit(&format!("values of {name}"), values.len(), MAX_CHOICES)?;
    for end in [values.first(), values.last()] {
        let value = end.unwrap_or(&0);
        common::ensure!(
            (1..=most).contains(value),
            "{name} is {value}, but with this many rows it must be from 1 to {most}"
        );
    }
    Ok(values)
}
