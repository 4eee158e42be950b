//! What single cells mean: numbers, labels and missing values.

use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// A cell without the spaces around it, or the quotes that those spaces hid from the parser.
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
    ["", "?", "na", "nan", "n/a", "#n/a", "null"].iter().any(|no| cell.eq_ignore_ascii_case(no))
}

/// A cell's finite value, with a decimal point or a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    let value = cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse());
    value.ok().filter(|value: &f64| value.is_finite())
}

/// Whether the comma in a number could separate thousands, as in 1,234.
pub fn could_be_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    digits.split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

/// The classes that a column's cells name, numbered as they first appear.
#[derive(Debug, Default)]
pub struct Classes {
    /// The name of each class.
    pub names: Vec<String>,
    by_spelling: HashMap<String, usize>,
}

impl Classes {
    /// These classes, to which more may be added.
    pub fn named(names: Vec<String>) -> Self {
        Self { names, by_spelling: HashMap::new() }
    }

    /// The class of a label. 1 and 1.0 are one class, and so are both encodings of an accent.
    pub fn class_of(&mut self, label: &str) -> usize {
        if let Some(&class) = self.by_spelling.get(label) {
            return class;
        }
        let whole = label.split_once(['.', ',']).filter(|(whole, zeros)| {
            whole.parse::<i64>().is_ok() && !zeros.is_empty() && zeros.bytes().all(|b| b == b'0')
        });
        let name: String = match (whole, number(label)) {
            (Some((whole, _)), _) => whole.into(),
            // numpy saves 1 as 1.000000000000000000e+00.
            (None, Some(value)) if label.contains('.') && label.contains(['e', 'E']) => {
                value.to_string()
            }
            _ => label.nfc().collect(),
        };
        let class = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        self.by_spelling.insert(label.into(), class);
        class
    }

    /// Two classes whose names differ only as a slip would make them.
    pub fn lookalikes(&self) -> Option<[usize; 2]> {
        let mut seen = HashMap::new();
        self.names.iter().enumerate().find_map(|(class, name)| {
            let plain = name.nfkc().collect::<String>().to_lowercase();
            let earlier = seen.insert(plain.trim_end_matches('.').to_owned(), class)?;
            Some([class, earlier])
        })
    }
}
