//! What a column's texts stand for, and what was in doubt about it.

use common::Message;

/// The value of a text that is not of its column's kind.
pub const STRAY: f64 = f64::INFINITY;

/// What a column's texts stand for.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub kind: ColumnKind,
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
    pub message: Message,
    /// Whether the rest of the column settles it, so that the user need only be told.
    pub is_settled: bool,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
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
    pub mark: Option<DecimalMark>,
    /// Whether a comma is the decimal mark where nothing else tells, as between semicolons.
    pub leans_to_comma: bool,
    /// Whether 01/02/2024 is in February.
    pub day_first: Option<bool>,
}

/// The mark before the decimals. The other one may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}
