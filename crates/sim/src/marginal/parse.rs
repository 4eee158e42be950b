//! From text such as `gamma(2, 1/a)` to laws.

use super::standard::StandardLaw::{self, *};
use super::{Law, Marginal};
use crate::error::{rescaled_to_one, rounded, suggestion};
use crate::formula::{Formula, FormulaError, MAX_LENGTH, Parameters};
use std::ops::{Range, RangeInclusive};

/// An argument: its name, the values that it may take, and its default if it may be left out.
struct Argument(&'static str, RangeInclusive<f64>, Option<f64>);

/// Within these, the squared distance between any two draws is a finite number.
const ANY: RangeInclusive<f64> = -1e30..=1e30;
const SPREAD: RangeInclusive<f64> = 1e-30..=1e30;
/// Below this, draws overflow in a tail or are rounded onto the end of the support. Above it, the
/// density loses its digits.
const SHAPE: RangeInclusive<f64> = 0.3..=1e6;
/// A law may lie this many of its scales from 0 before rounding spoils its draws.
const MOST_REMOTE: f64 = 1e10;

const LOCATION: Argument = Argument("location", ANY, Some(0.0));
const SCALE: Argument = Argument("scale", SPREAD, Some(1.0));
const SHAPE_ARGUMENT: Argument = Argument("shape", SHAPE, None);
const DEGREES: Argument = Argument("degrees", SHAPE, None);

/// A law's name, its arguments, and the shape, location and scale that they give.
type NamedLaw = (&'static str, &'static [Argument], fn(&[f64]) -> (StandardLaw, f64, f64));

const LAWS: &[NamedLaw] = &[
    ("normal", &[Argument("mean", ANY, Some(0.0)), Argument("sd", SPREAD, Some(1.0))], |a| {
        (Normal, a[0], a[1])
    }),
    ("uniform", &[Argument("low", ANY, Some(0.0)), Argument("high", ANY, Some(1.0))], |a| {
        (Uniform, a[0], a[1] - a[0])
    }),
    ("laplace", &[LOCATION, SCALE], |a| (Laplace, a[0], a[1])),
    ("logistic", &[LOCATION, SCALE], |a| (Logistic, a[0], a[1])),
    ("gumbel", &[LOCATION, SCALE], |a| (Gumbel, a[0], a[1])),
    ("cauchy", &[LOCATION, SCALE], |a| (Cauchy, a[0], a[1])),
    ("t", &[DEGREES, LOCATION, SCALE], |a| (Student(a[0]), a[1], a[2])),
    ("exponential", &[Argument("rate", SPREAD, Some(1.0))], |a| (Weibull(1.0), 0.0, 1.0 / a[0])),
    ("gamma", &[SHAPE_ARGUMENT, SCALE], |a| (Gamma(a[0]), 0.0, a[1])),
    ("chi2", &[DEGREES], |a| (Gamma(0.5 * a[0]), 0.0, 2.0)),
    ("beta", &[Argument("a", SHAPE, None), Argument("b", SHAPE, None)], |a| {
        (Beta(a[0], a[1]), 0.0, 1.0)
    }),
    (
        "lognormal",
        &[Argument("mu", -60.0..=60.0, Some(0.0)), Argument("sigma", 1e-9..=10.0, Some(1.0))],
        |a| (LogNormal(a[1]), 0.0, libm::exp(a[0])),
    ),
    ("pareto", &[SHAPE_ARGUMENT, SCALE], |a| (Pareto(a[0]), 0.0, a[1])),
    ("weibull", &[SHAPE_ARGUMENT, SCALE], |a| (Weibull(a[0]), 0.0, a[1])),
];

const MIXTURE: &str = "mixture(0.5, normal(0, 1), 0.5, normal(3, 2))";

impl Marginal {
    /// Reads a named law, whose arguments are formulas in the `parameters`.
    pub fn parse(text: &str, parameters: &Parameters) -> Result<Self, FormulaError> {
        if text.len() > MAX_LENGTH {
            return Err(FormulaError::new(
                &(0..0),
                format!("a law may be {MAX_LENGTH} bytes long"),
            ));
        }
        let (reader, whole) = (LawReader { text, parameters }, 0..text.len());
        let (name, arguments) = reader.call(&whole)?;
        if &text[name] != "mixture" {
            return Ok(Self { terms: vec![(1.0, reader.law(&whole)?)] });
        } else if arguments.is_empty() || arguments.len() % 2 == 1 {
            let cause =
                format!("a mixture takes a weight and a law for each term, as in {MIXTURE}");
            return Err(FormulaError::new(&whole, cause));
        }
        let (mut weights, mut laws) = (Vec::new(), Vec::new());
        for pair in arguments.chunks(2) {
            weights.push(reader.number(&pair[0], &Argument("weight", 0.0..=1.0, None))?);
            laws.push(reader.law(&pair[1])?);
        }
        let weights = rescaled_to_one(&weights).map_err(|sum| {
            FormulaError::new(&whole, format!("the weights sum to {sum}; make them sum to 1"))
        })?;
        Ok(Self {
            terms: weights.into_iter().zip(laws).filter(|(weight, _)| *weight > 0.0).collect(),
        })
    }
}

struct LawReader<'a> {
    text: &'a str,
    parameters: &'a Parameters,
}

impl LawReader<'_> {
    /// The places of the name and of each argument in `name(a, b)`, or in a bare `name`.
    fn call(&self, span: &Range<usize>) -> Result<(Range<usize>, Vec<Range<usize>>), FormulaError> {
        let span = self.trimmed(span.clone());
        let text = &self.text[span.clone()];
        let open = text.find('(').map_or(span.end, |open| span.start + open);
        let name = self.trimmed(span.start..open);
        let (mut arguments, mut start, mut depth) = (Vec::new(), open + 1, 0);
        let mut end = open;
        for (place, symbol) in self.text[open..span.end].char_indices() {
            depth += i32::from(symbol == '(') - i32::from(symbol == ')');
            if depth == 0 || (depth == 1 && symbol == ',') {
                arguments.push(self.trimmed(start..open + place));
                start = open + place + 1;
            }
            if depth == 0 {
                end = start;
                break;
            }
        }
        if depth > 0 {
            return Err(FormulaError::new(
                &(open..open + 1),
                "this `(` is never closed; add a `)`",
            ));
        } else if end < span.end || !self.text[name.clone()].chars().all(char::is_alphanumeric) {
            let cause = format!("give one law, such as normal(0, 1), or a {MIXTURE}");
            return Err(FormulaError::new(&span, cause));
        }
        arguments.pop_if(|last| Range::is_empty(last));
        Ok((name, arguments))
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let text = self.text[span.clone()].trim_start();
        let start = span.end - text.len();
        start..start + text.trim_end().len()
    }

    fn law(&self, span: &Range<usize>) -> Result<Law, FormulaError> {
        let (place, given) = self.call(span)?;
        let name = self.text[place.clone()].to_lowercase();
        let Some((_, arguments, build)) = LAWS.iter().find(|law| law.0 == name) else {
            let names = Vec::from_iter(LAWS.iter().map(|law| law.0));
            let cause = match &*name {
                "mixture" => "mixtures do not nest; list every term in one".into(),
                _ => format!("`{name}` is not a law; {}", suggestion(&name, "the laws", &names)),
            };
            return Err(FormulaError::new(&place, cause));
        };
        let usage = || {
            let names = Vec::from_iter(arguments.iter().map(|argument| argument.0)).join(", ");
            FormulaError::new(span, format!("write this law as {name}({names})"))
        };
        // One end of an interval could be either.
        if given.len() > arguments.len() || (name == "uniform" && given.len() == 1) {
            return Err(usage());
        }
        let value = |(index, argument): (usize, &Argument)| match given.get(index) {
            Some(place) => self.number(place, argument),
            None => argument.2.ok_or_else(usage),
        };
        let values = arguments.iter().enumerate().map(value).collect::<Result<Vec<_>, _>>()?;
        let (shape, location, scale) = build(&values);
        if scale <= 0.0 {
            return Err(FormulaError::new(span, "`low` must be below `high`"));
        } else if location.abs() > MOST_REMOTE * scale {
            let cause = "this law is over 10¹⁰ of its widths from 0, where rounding spoils the \
                         points; move the origin";
            return Err(FormulaError::new(span, cause));
        }
        Ok(Law { shape, location, scale })
    }

    fn number(&self, span: &Range<usize>, argument: &Argument) -> Result<f64, FormulaError> {
        let Argument(name, range, _) = argument;
        let shifted = |FormulaError { span: inner, cause }| FormulaError {
            span: span.start + inner.start..span.start + inner.end,
            cause,
        };
        let formula = Formula::parse(&self.text[span.clone()], &[], self.parameters);
        let value = formula.map_err(shifted)?.value(&[]);
        let cause = match (rounded(value), range.start(), range.end()) {
            _ if range.contains(&value) => return Ok(value),
            (value, low, _) if value <= 0.0 && *low > 0.0 => {
                format!("`{name}` must be above 0, not {value}")
            }
            (value, low, high) => {
                format!("`{name}` must be from {low:?} to {high:?}, not {value:?}")
            }
        };
        Err(FormulaError::new(span, cause))
    }
}
