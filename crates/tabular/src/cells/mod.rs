//! What the texts in a column mean: numbers, dates, categories or missing values.

mod dates;
pub mod numerals;

use numerals::Mark;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// The value of a text that is not of its column's kind.
pub const STRAY: f64 = f64::INFINITY;
/// Words in fewer than this share of a column's cells are slips among its numbers.
const STRAY_SHARE: f64 = 0.1;
/// More different numbers than this are measurements, however many words stand among them.
pub const MOST_NUMERIC_CATEGORIES: usize = 20;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Numbers, percentages, sums of money, or true and false.
    Numbers,
    /// Dates and times, counted in days from 1970.
    Dates,
    /// Anything else.
    Categories,
}

/// What is known of how a table writes its values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notation {
    /// The decimal mark.
    pub mark: Option<Mark>,
    /// Whether a comma is the decimal mark where nothing else tells, as between semicolons.
    pub leans_to_comma: bool,
    /// Whether 01/02/2024 is in February.
    pub day_first: Option<bool>,
}

/// A column of texts, each of which is stored once.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub names: Vec<String>,
    /// The index of each row's text among the names.
    pub codes: Vec<u32>,
}

/// Gathers [`Texts`], a cell at a time.
#[derive(Debug, Default)]
pub struct Gatherer {
    known: HashMap<String, u32>,
    codes: Vec<u32>,
}

impl Gatherer {
    pub fn push(&mut self, text: &str) {
        let fresh = self.known.len() as u32;
        let code = self.known.get(text).copied();
        self.codes.push(code.unwrap_or_else(|| *self.known.entry(text.into()).or_insert(fresh)));
    }

    pub fn finish(self) -> Texts {
        let mut names = vec![String::new(); self.known.len()];
        self.known.into_iter().for_each(|(name, code)| names[code as usize] = name);
        Texts { names, codes: self.codes }
    }
}

impl Texts {
    pub fn of(cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut gatherer = Gatherer::default();
        cells.into_iter().for_each(|cell| gatherer.push(cell.as_ref()));
        gatherer.finish()
    }

    /// The number of rows that hold each text.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }

    /// The same rows with each text renamed, and equal names merged.
    pub fn renamed(&self, rename: impl Fn(&str) -> String) -> Self {
        let merged = Self::of(self.names.iter().map(|name| rename(name)));
        let codes = self.codes.iter().map(|&code| merged.codes[code as usize]).collect();
        Self { names: merged.names, codes }
    }
}

/// What a column's texts stand for.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub kind: Kind,
    /// The value of each text. It is NaN if that is missing, and [`STRAY`] if it has none.
    pub values: Vec<f64>,
    /// A text whose value was in doubt.
    pub doubt: Option<Doubt>,
    /// How the texts were taken, where there were two ways.
    pub notation: Notation,
}

/// A text that can be read in two ways.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// Its index among the texts.
    pub text: usize,
    pub message: String,
    /// Whether the rest of the column settles it, so that the user need only be told.
    pub is_settled: bool,
}

impl Meaning {
    pub fn of(texts: &Texts, notation: Notation) -> Self {
        let counts = texts.counts();
        let numbers = numerals::read(&texts.names, notation);
        if numbers.prevails(&counts) {
            return numbers;
        }
        if let Some(amounts) =
            numerals::without_unit(&texts.names).map(|bare| numerals::read(&bare, notation))
            && !amounts.values.contains(&STRAY)
        {
            return amounts;
        }
        let dates = dates::read(&texts.names, notation.day_first);
        dates.filter(|dates| dates.prevails(&counts)).unwrap_or(Self {
            kind: Kind::Categories,
            doubt: None,
            ..numbers
        })
    }

    /// Whether the texts that have no value are slips, and not categories such as "5 or more".
    fn prevails(&self, counts: &[usize]) -> bool {
        let cells = |test: fn(f64) -> bool| -> usize {
            self.values.iter().zip(counts).filter(|(value, _)| test(**value)).map(|(_, n)| n).sum()
        };
        let (good, stray) = (cells(f64::is_finite), cells(f64::is_infinite));
        let different = self.values.iter().filter(|value| value.is_finite()).count();
        stray == 0
            || (stray == 1 && good > 0)
            || (stray as f64) < STRAY_SHARE * (good + stray) as f64
            || (different > MOST_NUMERIC_CATEGORIES && good > stray / 2)
    }
}

/// A cell without the spaces around it, or the quotes that those spaces hid from the parser.
#[inline]
pub fn clean(cell: &str) -> &str {
    if let [b'#'..=b'~'] | [b'#'..=b'~', .., b'#'..=b'~'] = cell.as_bytes() {
        // Nearly every cell is clean already, and this test is far quicker than trimming.
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// Whether a cell is one of the usual ways to write "no value".
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 15] = [
        "", "?", "na", "nan", "n/a", "#n/a", "null", "<na>", "nat", "\\n", ".", "-", "--", "–", "—",
    ];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The name of a class or category. 1 and 1.0 have one name, and so have both encodings of an accent,
/// and all kinds of space.
pub fn category(text: &str) -> String {
    let whole = text.split_once(['.', ',']).filter(|(whole, zeros)| {
        whole.parse::<i64>().is_ok() && !zeros.is_empty() && zeros.bytes().all(|b| b == b'0')
    });
    match (whole, text.parse::<f64>()) {
        (Some((whole, _)), _) => whole.into(),
        // numpy saves 1 as 1.000000000000000000e+00.
        (None, Ok(value)) if text.contains('.') && text.contains(['e', 'E']) => value.to_string(),
        _ => {
            let is_gap = |c: char| c.is_whitespace() && c != '\n' && c != '\r';
            Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty()))
                .join(" ")
                .nfc()
                .collect()
        }
    }
}

/// The words of a column's name, in lower case. "patientID" has two.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

#[cfg(test)]
mod tests;
