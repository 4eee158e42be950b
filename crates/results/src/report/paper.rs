//! A table of results as LaTeX or Markdown, with each number rounded to its error.

use crate::outcome::Record;
use crate::table::{Role, Table};
use common::wording::rounded;
use common::{Error, Estimate, Result, Value, ensure};
use experiment::suggest;
use figure::{Level, runs, typeset};

/// A language for tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// A `tabular` environment that needs no package.
    Latex,
    /// A table as GitHub reads it.
    Markdown,
}

/// What to take from a table.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The columns. Without any: the keys that vary, and the results.
    pub columns: Vec<String>,
    /// A key whose values become columns, such as `m`.
    pub across: Option<String>,
}

/// One entry of a typeset table.
#[derive(Clone, Debug, PartialEq)]
enum Entry {
    Text(String),
    /// Digits, perhaps with ±, and the power of ten that they are in.
    Number(String, i32),
}

impl Record {
    /// The table of this name, or the study's main one, ready for a paper.
    pub fn paper_table(
        &self,
        name: Option<&str>,
        selection: &Selection,
        markup: Markup,
    ) -> Result<String> {
        let tables = &self.outcome.tables;
        let names = Vec::from_iter(tables.iter().map(|table| table.name.as_str()));
        let name = name.or(names.first().copied()).unwrap_or_default().trim_end_matches(".csv");
        let Some(table) = tables.iter().find(|table| table.name == name) else {
            return Err(Error::unusable(format!(
                "these results have no table `{name}`; {}",
                suggest(name, &names)
            )));
        };
        let position = |name: &String| {
            let cure = || suggest(name, &Vec::from_iter(table.headings()));
            let missing = || {
                Error::unusable(format!("{} has no column `{name}`; {}", table.file_name(), cure()))
            };
            table.position(name).ok_or_else(missing)
        };
        let mut columns = selection.columns.iter().map(position).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() {
            columns
                .extend((0..table.columns.len()).filter(|&column| is_worth_showing(table, column)));
        }
        let lines = match &selection.across {
            Some(key) => self.across(table, &columns, position(key)?)?,
            None => {
                let headings = columns.iter().map(|&column| heading(table, column)).collect();
                let row = |row: &Vec<Value>| {
                    columns.iter().map(|&at| self.entry(table, row, at)).collect()
                };
                [headings].into_iter().chain(table.rows.iter().map(row)).collect()
            }
        };
        Ok(if markup == Markup::Latex { latex(&lines) } else { markdown(&lines) })
    }

    /// The headings and rows, with a column of the first result for each value of `key`.
    fn across(&self, table: &Table, columns: &[usize], key: usize) -> Result<Vec<Vec<Entry>>> {
        let is_key = |column: &usize| table.columns[*column].role.is_key();
        let results = Vec::from_iter(columns.iter().copied().filter(|column| !is_key(column)));
        ensure!(
            is_key(&key) && !results.is_empty(),
            "--across takes a key such as m, and needs a column of results"
        );
        let others = Vec::from_iter(
            table
                .key_positions()
                .into_iter()
                .filter(|&at| at != key && is_worth_showing(table, at)),
        );
        let (mut values, mut rows) = (Vec::new(), Vec::<(Vec<Entry>, Vec<Entry>)>::new());
        for row in &table.rows {
            let name = Vec::from_iter(others.iter().map(|&at| self.entry(table, row, at)));
            let column = place_of(&mut values, |value| *value == &row[key], || &row[key]);
            let line =
                place_of(&mut rows, |(known, _)| *known == name, || (name.clone(), Vec::new()));
            let cells = &mut rows[line].1;
            cells.resize(cells.len().max(column + 1), Entry::Text(String::new()));
            cells[column] = self.entry(table, row, results[0]);
        }
        let named = values
            .iter()
            .map(|value| Entry::Text(format!("{} = {value}", table.columns[key].name)));
        let headings = Vec::from_iter(others.iter().map(|&at| heading(table, at)).chain(named));
        let width = headings.len();
        let line = |(name, cells): (Vec<Entry>, Vec<Entry>)| {
            name.into_iter()
                .chain(cells)
                .chain(std::iter::repeat(Entry::Text(String::new())))
                .take(width)
                .collect()
        };
        Ok([headings].into_iter().chain(rows.into_iter().map(line)).collect())
    }

    fn entry(&self, table: &Table, row: &[Value], column: usize) -> Entry {
        let (name, role) = (&table.columns[column].name, &table.columns[column].role);
        let numerical = table.position(&format!("{name}_error")).and_then(|at| row[at].number());
        match (&row[column], table.estimate_at(row, column)) {
            (Value::Text(text), _) if text == "inf" => Entry::Text("∞".into()),
            (Value::Text(text), _) if name.ends_with('k') || self.is_formula(text) => {
                Entry::Text(typeset(text))
            }
            (_, Some(estimate)) if estimate.std_error > 0.0 && estimate.std_error.is_finite() => {
                to_its_error(estimate)
            }
            (Value::Number(number), _) if !role.is_key() => {
                // Six digits serve any paper, unless the numerical error spoils some.
                let known =
                    numerical.map_or(6.0, |error| libm::log10(number.abs() / error).floor());
                plain(&Value::from(rounded(*number, (known as usize).clamp(1, 6))).to_string())
            }
            (value @ (Value::Number(_) | Value::Integer(_)), _) => plain(&value.to_string()),
            (value, _) => Entry::Text(value.to_string()),
        }
    }
}

/// The place of the last item that `is_it`, which is added if there is none.
fn place_of<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: impl Fn() -> T) -> usize {
    items.iter().rposition(is_it).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}

fn heading(table: &Table, column: usize) -> Entry {
    Entry::Text(table.columns[column].name.replace('_', " "))
}

/// Errors join their estimates, and what every row shares or only tells how it was made is left out.
fn is_worth_showing(table: &Table, column: usize) -> bool {
    const BOOKKEEPING: [&str; 6] =
        ["trials", "engine", "stopped", "neighbours", "simulated_risk", "matrix"];
    let (name, role) = (&table.columns[column].name, &table.columns[column].role);
    let mut values = table.rows.iter().map(|row| &row[column]);
    let same_as = |other: &str| {
        table
            .position(other)
            .is_some_and(|at| at != column && table.rows.iter().all(|row| row[at] == row[column]))
    };
    match role {
        // A comparison means nothing without its two sides.
        Role::Key
            if table.position("against").is_some() && ["rule", "against"].contains(&&**name) =>
        {
            true
        }
        Role::Key | Role::Choice => {
            table.rows.len() == 1 || values.any(|value| *value != table.rows[0][column])
        }
        _ if name.ends_with("_error")
            || BOOKKEEPING.contains(&name.as_str())
            || same_as("regret") =>
        {
            false
        }
        _ => values.any(|value| *value != Value::Missing),
    }
}

fn plain(number: &str) -> Entry {
    let (digits, power) = number.split_once('e').unwrap_or((number, "0"));
    Entry::Number(digits.into(), power.parse().unwrap_or(0))
}

/// The error to two digits, and the value to the same place.
fn to_its_error(Estimate { value, std_error }: Estimate) -> Entry {
    let std_error = rounded(std_error, 2);
    let order = |number: f64| libm::log10(number).floor() as i32;
    let power = match order(value.abs().max(std_error)) {
        -3..=4 => 0,
        power => power,
    };
    let (places, unit) = (1 - order(std_error), libm::pow(10.0, power.into()));
    let value = if places < 0 {
        (value * libm::pow(10.0, places.into())).round() / libm::pow(10.0, places.into())
    } else {
        value
    };
    match usize::try_from(places + power).unwrap_or(0) {
        // An error that is mere rounding would only bring a string of zeros.
        13.. => plain(&Value::from(rounded(value, 10)).to_string()),
        places => Entry::Number(
            format!("{:.places$} ± {:.places$}", value / unit, std_error / unit),
            power,
        ),
    }
}

fn is_numeric(lines: &[Vec<Entry>], column: usize) -> bool {
    lines.iter().any(|line| matches!(line[column], Entry::Number(..)))
}

/// Such as "(1.2 ± 0.3) × 10⁻⁵", given the markup's way to multiply by a power.
fn with_power(digits: &str, power: i32, times: impl Fn(i32) -> String) -> String {
    match (power, digits.contains('±')) {
        (0, _) => digits.into(),
        (_, true) => format!("({digits}){}", times(power)),
        (_, false) => format!("{digits}{}", times(power)),
    }
}

/// Text with each character escaped, and its powers and indices between these marks.
fn marked_up(
    text: &str,
    escape: fn(char) -> String,
    raised: [&str; 2],
    lowered: [&str; 2],
) -> String {
    let run = |(level, run): (Level, &str)| {
        let [open, close] = match level {
            Level::Line => [""; 2],
            Level::Raised => raised,
            Level::Lowered => lowered,
        };
        format!("{open}{}{close}", String::from_iter(run.chars().map(escape)))
    };
    runs(text).into_iter().map(run).collect()
}

fn markdown(lines: &[Vec<Entry>]) -> String {
    let entry = |entry: &Entry| match entry {
        Entry::Text(text) => {
            marked_up(text, markdown_character, ["<sup>", "</sup>"], ["<sub>", "</sub>"])
        }
        Entry::Number(digits, power) => {
            with_power(digits, *power, |power| format!(" × 10<sup>{power}</sup>")).replace('-', "−")
        }
    };
    let mut rows = Vec::from_iter(lines.iter().map(|line| Vec::from_iter(line.iter().map(entry))));
    let rule = |column| if is_numeric(lines, column) { "---:" } else { "---" }.to_string();
    rows.insert(1, (0..lines[0].len()).map(rule).collect());
    Vec::from_iter(rows.iter().map(|row| format!("| {} |", row.join(" | ")))).join("\n")
}

/// Keeps a character from being read as Markdown or HTML, or from leaving its cell.
pub fn markdown_character(c: char) -> String {
    match c {
        '\\' | '|' | '*' | '_' | '`' | '<' | '[' | '&' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    }
}

fn latex(lines: &[Vec<Entry>]) -> String {
    let entry = |entry: &Entry| match entry {
        Entry::Text(text) => {
            marked_up(text, latex_character, ["\\textsuperscript{", "}"], ["\\textsubscript{", "}"])
        }
        Entry::Number(digits, power) => {
            format!(
                "${}$",
                with_power(digits, *power, |power| format!(" \\times 10^{{{power}}}"))
                    .replace('±', "\\pm")
            )
        }
    };
    let line = |line: &Vec<Entry>| Vec::from_iter(line.iter().map(entry)).join(" & ") + " \\\\\n";
    let sides = String::from_iter(
        (0..lines[0].len()).map(|at| if is_numeric(lines, at) { 'r' } else { 'l' }),
    );
    let (headings, rows) = (line(&lines[0]), String::from_iter(lines[1..].iter().map(line)));
    format!(
        "\\begin{{tabular}}{{{sides}}}\n\\hline\n{headings}\\hline\n{rows}\\hline\n\\end{{tabular}}"
    )
}

/// A character as plain pdflatex sets it. One that it has no way to set is shown by its number.
fn latex_character(c: char) -> String {
    const GREEK: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi \
                         mathit{o} pi rho varsigma sigma tau upsilon varphi chi psi omega";
    const SIGNS: [(char, &str); 16] = [
        ('∞', "\\infty"),
        ('→', "\\to"),
        ('≤', "\\le"),
        ('≥', "\\ge"),
        ('−', "-"),
        ('·', "\\cdot"),
        ('√', "\\surd"),
        ('∝', "\\propto"),
        ('±', "\\pm"),
        ('×', "\\times"),
        ('\\', "\\backslash"),
        ('<', "<"),
        ('>', ">"),
        ('|', "|"),
        ('~', "\\sim"),
        ('^', "\\hat{\\ }"),
    ];
    if let Some((_, sign)) = SIGNS.iter().find(|(known, _)| *known == c) {
        return format!("${sign}$");
    }
    match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        // Braces keep these from joining their neighbours, or the line break before them.
        '[' | '*' | '-' | '`' | '\'' => format!("{{{c}}}"),
        '"' => "\\texttt{\"}".into(),
        'α'..='ω' => {
            format!("$\\{}$", GREEK.split(' ').nth(c as usize - 'α' as usize).unwrap_or("mu"))
        }
        _ if c.is_control() => " ".into(),
        _ if c.is_ascii() || (('À'..='ÿ').contains(&c) && !"ÐÞðþ".contains(c)) => c.into(),
        _ => format!("{{[U+{:04X}]}}", u32::from(c)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_rounded_to_its_error() {
        let cases = [
            (0.123456, 0.00123, "0.1235 ± 0.0012", 0),
            (0.123456, 0.000999, "0.1235 ± 0.0010", 0),
            (-7.62551e-5, 3.14e-9, "-7.62551 ± 0.00031", -5),
            (1234.5, 321.0, "1230 ± 320", 0),
            (1e-9, 0.02, "0.000 ± 0.020", 0),
            (7.25e8, 1.3e7, "7.25 ± 0.13", 8),
        ];
        for (value, std_error, digits, power) in cases {
            assert_eq!(
                to_its_error(Estimate { value, std_error }),
                Entry::Number(digits.into(), power)
            );
        }
    }
}
