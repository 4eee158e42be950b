//! Typeset entries, written as Markdown or LaTeX. Text stays text in both.

use figure::{Level, runs};

/// A language for tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Markup {
    /// A `tabular` environment that needs no package.
    Latex,
    /// A table as GitHub reads it.
    Markdown,
}

/// One entry of a typeset table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Text(String),
    /// Digits, perhaps with ±, and the power of ten that they are in.
    Number(String, i32),
}

impl Markup {
    /// A table with these lines, of which the first has the headings.
    pub(super) fn table(self, lines: &[Vec<Entry>]) -> String {
        if self == Self::Latex { latex(lines) } else { markdown(lines) }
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
    let headings = line(&lines[0]);
    let rows = String::from_iter(lines[1..].iter().map(line));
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
