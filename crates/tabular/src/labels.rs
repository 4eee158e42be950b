//! Which column holds the classes, and what they are.

use crate::cells::{Kind, MOST_NUMERIC_CATEGORIES, is_missing, numerals};
use crate::error::{Problem, Result, argument, quoted};
use crate::{Frame, MAX_CLASSES};
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

const NAME_THE_LABEL: &str = "name the column of classes with --label";
/// Headings that announce the classes.
const TITLES: [&str; 3] = ["class", "label", "target"];
/// Fewer rows than this are too few to judge a column by how often its values repeat.
pub const FEWEST_ROWS_JUDGED: usize = 20;
/// More fractional values than this are measurements, and not grades such as 0.5, 1 and 1.5.
const MOST_FRACTIONS: usize = 10;
/// A spelling on fewer rows than this, or on under a third as many as its twin, is likely a slip.
const FEWEST_ROWS_OF_A_TWIN: usize = 5;

/// The classes in a column.
#[derive(Debug)]
pub struct Labels {
    pub names: Vec<String>,
    /// The class of each of the frame's rows, unless its label is missing.
    pub of_row: Vec<Option<usize>>,
}

impl Labels {
    /// Reads a column. `is_class` says which words that usually mean "missing" are classes here.
    pub fn read(frame: &Frame, column: usize, is_class: impl Fn(&str, &[String]) -> bool) -> Self {
        let texts = frame.categories(column);
        let is_present =
            |name: &String| !name.is_empty() && (!is_missing(name) || is_class(name, &texts.names));
        let present: Vec<bool> = texts.names.iter().map(is_present).collect();
        let of_row = texts
            .codes
            .iter()
            .map(|&code| Some(code as usize).filter(|&code| present[code]))
            .collect();
        Self { names: texts.names, of_row }
    }

    /// The classes of these rows in the order of their names, and each row's among them.
    pub fn among(&self, rows: &[usize]) -> (Vec<String>, Vec<usize>) {
        let labels = rows.iter().filter_map(|&row| self.of_row[row]);
        let mut numbers = vec![None; self.names.len()];
        labels.clone().for_each(|class| numbers[class] = Some(0));
        let value = |class: usize| numerals::value(&self.names[class]).unwrap_or(f64::INFINITY);
        let mut classes: Vec<(f64, usize)> = (0..numbers.len())
            .filter(|&class| numbers[class].is_some())
            .map(|class| (value(class), class))
            .collect();
        classes.sort_by(|a, b| a.0.total_cmp(&b.0).then(self.names[a.1].cmp(&self.names[b.1])));
        classes.iter().zip(0..).for_each(|((_, class), number)| numbers[*class] = Some(number));
        (
            classes.iter().map(|(_, class)| self.names[*class].clone()).collect(),
            labels.filter_map(|class| numbers[class]).collect(),
        )
    }

    /// Refuses labels that are slips or measurements. `is_exact` takes them as they are.
    pub fn check(
        &self,
        frame: &Frame,
        column: usize,
        rows: &[usize],
        is_exact: bool,
    ) -> Result<()> {
        let (names, labels) = self.among(rows);
        let place = frame.place_of_column(column);
        let place_of = |class| {
            frame.place_of_cell(
                column,
                rows[labels.iter().position(|label| *label == class).unwrap_or(0)],
            )
        };
        if let Some(class) = names.iter().position(|name| {
            name.contains(['\r', '\n']) || (name.starts_with('"') && name.matches('"').count() == 1)
        }) {
            return Err(place_of(class).invalid("a quote is not closed on this line"));
        }
        let is_measured =
            frame.kind(column) != Kind::Categories && are_measurements(&names, rows.len());
        if is_measured && !is_exact && names.len() <= MAX_CLASSES {
            return Err(place.ambiguous(format!(
                "its {} different values look like measurements, a target for regression and not for \
                 classification; {NAME_THE_LABEL}, or give --exact-labels if these are classes",
                names.len()
            )));
        } else if names.len() > MAX_CLASSES {
            let doubt = if is_measured { ", and look like a target for regression" } else { "" };
            return Err(place.has(Problem::TooLarge, format!("its values are past the limit of {MAX_CLASSES} classes{doubt}; {NAME_THE_LABEL}")));
        } else if is_exact {
            return Ok(());
        }

        // Among other codes of two capitals, NA may be Namibia or North America.
        let is_code =
            |name: &String| name.len() == 2 && name.bytes().all(|byte| byte.is_ascii_uppercase());
        if self.names.iter().any(|name| name == "NA") && names.iter().all(is_code) {
            return Err(place.ambiguous("the label \"NA\" could be a class or a missing value; give --exact-labels or --missing NA"));
        }
        let (mut counts, mut seen) = (vec![0; names.len()], HashMap::new());
        labels.iter().for_each(|&label| counts[label] += 1);
        for (class, name) in names.iter().enumerate() {
            let plain = name.nfkc().collect::<String>().to_lowercase();
            let Some(twin) = seen.insert(plain.trim_end_matches('.').to_owned(), class) else {
                continue;
            };
            let [rare, usual] =
                if counts[class] < counts[twin] { [class, twin] } else { [twin, class] };
            if counts[rare] < FEWEST_ROWS_OF_A_TWIN || 3 * counts[rare] < counts[usual] {
                return Err(place_of(rare).ambiguous(format!(
                    "the label {} looks like {}; spell them alike, or give --exact-labels if they are two classes",
                    quoted(&names[rare]),
                    quoted(&names[usual])
                )));
            }
        }
        Ok(())
    }
}

/// Refuses a single class.
pub fn check_count(place: crate::Place, classes: &[String]) -> Result<()> {
    match classes {
        [] => Err(place.invalid(format!("it has no labels; {NAME_THE_LABEL}"))),
        [only] => Err(place.invalid(format!(
            "it has only one class, {}; add rows of another, or {NAME_THE_LABEL}",
            quoted(only)
        ))),
        _ => Ok(()),
    }
}

/// Whether numbers, in order, are too many or too fine to name classes.
fn are_measurements(names: &[String], rows: usize) -> bool {
    let values: Vec<f64> = names.iter().filter_map(|name| numerals::value(name)).collect();
    let fractions = values.iter().filter(|value| value.fract() != 0.0).count();
    // Many classes are numbered from 0 or 1, with few gaps.
    let are_numbered = fractions == 0
        && values.first().is_some_and(|first| (-1.0..=1.0).contains(first))
        && values[values.len() - 1] <= 1.1 * values.len() as f64;
    fractions > MOST_FRACTIONS
        || seldom_repeat(names.len(), rows)
        || (names.len() > MOST_NUMERIC_CATEGORIES && !are_numbered)
}

pub fn seldom_repeat(values: usize, rows: usize) -> bool {
    rows >= FEWEST_ROWS_JUDGED && 2 * values > rows
}

/// The column of classes among the `columns`, where the user has named none. It is usually the last.
pub fn find(frame: &Frame, columns: &[usize]) -> Result<usize> {
    let name = |column: usize| frame.columns[column].name.as_str();
    // pandas puts an index that it has saved in Parquet last.
    let Some(&last) = columns.iter().rfind(|&&column| !name(column).starts_with("__index_level_"))
    else {
        return Err(frame.place().invalid("every column is ignored"));
    };
    let is_titled =
        |column: &&usize| TITLES.iter().any(|title| name(**column).eq_ignore_ascii_case(title));
    let different = |column: usize| {
        (0..frame.rows).filter_map(|row| frame.key(column, row)).collect::<HashSet<_>>().len()
    };
    let is_text = |column: &&usize| {
        frame.kind(**column) == Kind::Categories
            && (2..frame.rows).contains(&different(**column))
            && !seldom_repeat(different(**column), frame.rows)
    };
    let texts: Vec<&usize> = columns.iter().filter(is_text).collect();
    let rival =
        columns.iter().find(is_titled).or(if texts.len() == 1 { Some(texts[0]) } else { None });

    let labels = Labels::read(frame, last, |_, _| false);
    let names = labels.among(&Vec::from_iter(0..frame.rows)).0;
    let is_unfit = seldom_repeat(names.len(), frame.rows)
        || (frame.kind(last) != Kind::Categories && are_measurements(&names, frame.rows));
    let place = frame.place_of_column(last);
    match rival {
        _ if is_titled(&&last) || name(last) == "y" && !is_unfit => Ok(last),
        Some(rival) if is_titled(&rival) && (is_unfit || names.len() < 2) => Ok(*rival),
        Some(&rival) if rival != last => Err(place.ambiguous(format!(
            "it is the last{}, but {} may hold the classes; give --label {}, or --label {}",
            if is_unfit && frame.kind(last) != Kind::Categories { ", and looks like a target for regression" } else { "" },
            quoted(name(rival)),
            argument(name(rival)),
            if is_unfit { "with another column".into() } else { argument(name(last)) }
        ))),
        _ if is_unfit && frame.kind(last) == Kind::Categories => Err(place.ambiguous(format!(
            "it has {} different values in {} rows, which do not look like classes; {NAME_THE_LABEL}",
            names.len(),
            frame.rows
        ))),
        _ => Ok(last),
    }
}
