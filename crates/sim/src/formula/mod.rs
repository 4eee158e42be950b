//! Formulas as users type them.
//!
//! ```
//! use sim::formula::Formula;
//!
//! let parameters = [("a".to_string(), 0.5)].into();
//! let k = Formula::parse("2 * m^a + 1", &["m"], &parameters)?;
//! assert_eq!(k.value(&[100.0]), 21.0);
//!
//! let error = Formula::parse("sqr(m)", &["m"], &parameters).unwrap_err();
//! assert_eq!(error.span, 0..3);
//! assert!(error.cause.contains("did you mean `sqrt`?"));
//! # Ok::<(), sim::formula::FormulaError>(())
//! ```

mod function;
mod parse;
mod token;

pub(crate) use function::{Function, Operator};
use std::collections::BTreeMap;
use std::ops::Range;

/// The longest formula, in bytes. It keeps the checks of a density to seconds.
pub const MAX_LENGTH: usize = 10_000;
/// The deepest nesting of brackets, calls, signs and powers. It keeps recursion within any stack.
pub const MAX_DEPTH: usize = 64;

/// A fault in a formula.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct FormulaError {
    /// The bytes of the text that are at fault. They are whole characters.
    pub span: Range<usize>,
    /// What is wrong, and the cure.
    pub cause: String,
}

impl FormulaError {
    pub(crate) fn new(span: &Range<usize>, cause: impl Into<String>) -> Self {
        Self { span: span.clone(), cause: cause.into() }
    }
}

/// A well-formed formula, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) form: Form,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Number(f64),
    Variable(usize),
    /// Operators applied from left to right. It is flat, so that a long sum is not a deep tree.
    Chain(Box<Formula>, Vec<(Operator, Formula)>),
    Call(Function, Vec<Formula>),
}

impl Formula {
    /// Reads `text`. A name is one of the `variables`, or else of the `parameters`, or `pi` or `e`.
    pub fn parse(
        text: &str,
        variables: &[&str],
        parameters: &BTreeMap<String, f64>,
    ) -> Result<Self, FormulaError> {
        parse::parse(text, variables, parameters)
    }

    /// The same, where the variables are the coordinates, such as `x1` … `xn` for the `letter` x.
    pub fn parse_in_axes(
        text: &str,
        letter: char,
        dimension: usize,
        parameters: &BTreeMap<String, f64>,
    ) -> Result<Self, FormulaError> {
        let names = Vec::from_iter((1..=dimension).map(|axis| format!("{letter}{axis}")));
        Self::parse(text, &Vec::from_iter(names.iter().map(String::as_str)), parameters)
    }

    /// 1 less all of these.
    pub(crate) fn one_less(terms: &[Self]) -> Self {
        let terms = terms.iter().map(|term| (Operator::Subtract, term.clone()));
        Self::chain(1.0, terms.collect(), 0..0)
    }

    /// A number, with each operator and operand applied in turn.
    fn chain(start: f64, rest: Vec<(Operator, Self)>, span: Range<usize>) -> Self {
        let start = Self { form: Form::Number(start), span: span.clone() };
        Self { form: Form::Chain(Box::new(start), rest), span }
    }

    /// The number of its parts, itself included.
    fn size(&self) -> usize {
        1 + match &self.form {
            Form::Number(_) | Form::Variable(_) => 0,
            Form::Chain(first, rest) => {
                rest.iter().map(|(_, it)| it.size()).fold(first.size(), |a, b| a + b)
            }
            Form::Call(_, arguments) => arguments.iter().map(Self::size).sum(),
        }
    }

    fn is_constant(&self) -> bool {
        match &self.form {
            Form::Number(_) => true,
            Form::Variable(_) => false,
            Form::Chain(first, rest) => {
                first.is_constant() && rest.iter().all(|(_, next)| next.is_constant())
            }
            Form::Call(_, arguments) => arguments.iter().all(Self::is_constant),
        }
    }

    /// The value, given a number for each variable. It is NaN where the formula is undefined.
    pub fn value(&self, variables: &[f64]) -> f64 {
        match &self.form {
            Form::Number(number) => *number,
            Form::Variable(index) => variables[*index],
            Form::Chain(first, rest) => {
                rest.iter().fold(first.value(variables), |total, (operator, next)| {
                    operator.value(total, next.value(variables))
                })
            }
            Form::Call(function, arguments) => {
                let values: Vec<f64> = arguments.iter().map(|a| a.value(variables)).collect();
                function.value(&values)
            }
        }
    }
}
