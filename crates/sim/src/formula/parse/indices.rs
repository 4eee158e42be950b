//! Sums and products, and coordinates that an index picks: `sum(x[i]^2)`, `prod(j, 2, n, xj)`.
//!
//! They are written out as they are read, by reading the term once for each value of its index.

use super::{Parsed, Parser};
use crate::formula::token::Token;
use crate::formula::{Form, Formula, FormulaError, Operator};
use std::ops::Range;

pub(super) const SERIES: [(&str, Operator); 2] =
    [("sum", Operator::Add), ("prod", Operator::Multiply)];

/// Sums and products may write out this many tokens: enough for a double sum over 32 axes.
const MOST_REREAD: usize = 100_000;

impl<'a> Parser<'a> {
    /// `sum(term)` over i from 1 to the number of axes, or `sum(index, from, to, term)`.
    pub(super) fn series(&mut self, operator: Operator, name: &Range<usize>) -> Parsed {
        let (_, open) = self.take();
        let (index, from, to) = self.range(name)?;
        let (start, mut terms) = (self.next, Vec::new());
        for value in from..=to {
            self.next = start;
            self.indices.push((index, value as f64));
            terms.push((operator, self.comparison()?));
            self.indices.pop();
            self.count_reread(self.next - start, name)?;
        }
        if terms.is_empty() {
            self.skip_term();
        }
        if self.peek() == Token::Comma {
            return Err(self.usage(name));
        }
        let span = name.start..self.close(&open)?;
        Ok(Formula::chain(f64::from(operator == Operator::Multiply), terms, span))
    }

    /// The index, and its first and last values.
    fn range(&mut self, name: &Range<usize>) -> Result<(&'a str, i32, i32), FormulaError> {
        let ahead = self.tokens.get(self.next + 1).map(|(token, _)| *token);
        let (Token::Name(index), Some(Token::Comma)) = (self.peek(), ahead) else {
            let is_axis = |name: &&&str| name.ends_with(|c: char| c.is_ascii_digit());
            return match self.variables.iter().filter(is_axis).count() {
                0 => Err(self.usage(name)),
                axes => Ok(("i", 1, axes as i32)),
            };
        };
        self.next += 2;
        let mut ends = [0; 2];
        for end in &mut ends {
            *end = self.whole_number()?;
            if self.take().0 != Token::Comma {
                return Err(self.usage(name));
            }
        }
        Ok((index, ends[0], ends[1]))
    }

    fn usage(&self, name: &Range<usize>) -> FormulaError {
        let text = &self.text[name.clone()];
        let cause = format!("write {text}(x[i]^2) over all the axes, or {text}(i, from, to, term)");
        FormulaError::new(name, cause)
    }

    /// Passes over the term of an empty range, whose indices may mean nothing.
    fn skip_term(&mut self) {
        let mut depth = 0;
        while self.peek() != Token::End && (depth > 0 || self.peek() != Token::Close) {
            let (token, _) = self.take();
            depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
        }
    }

    pub(super) fn count_reread(
        &mut self,
        tokens: usize,
        span: &Range<usize>,
    ) -> Result<(), FormulaError> {
        self.reread += tokens;
        if self.reread > MOST_REREAD {
            let cause =
                format!("written out, this passes the limit of {MOST_REREAD} symbols; shorten it");
            return Err(FormulaError::new(span, cause));
        }
        Ok(())
    }

    fn whole_number(&mut self) -> Result<i32, FormulaError> {
        let formula = self.comparison()?;
        let value = formula.is_constant().then(|| formula.value(&[]));
        let cause = "an index must be a whole number that is the same at every point";
        let whole = value.filter(|value| value.fract() == 0.0).map(|value| value as i32);
        whole.ok_or_else(|| FormulaError::new(&formula.span, cause))
    }

    /// `x[i + 1]`.
    pub(super) fn indexed(&mut self, letter: &str, span: &Range<usize>) -> Parsed {
        let (token, open) = self.take();
        if self.axis(letter, 1.0).is_none() {
            return Err(self.misplaced(token, &open));
        }
        let number = self.whole_number()?;
        let (Token::CloseSquare, close) = self.take() else {
            return Err(FormulaError::new(&open, "this `[` is never closed; add a `]`"));
        };
        let span = span.start..close.end;
        match self.axis(letter, f64::from(number)) {
            Some(form) => Ok(Formula { form, span }),
            None => {
                let cause = format!("this reaches {letter}[{number}], and there is no such axis");
                Err(FormulaError::new(&span, cause))
            }
        }
    }

    /// `xi` or `x_i`, where i is an index.
    pub(super) fn subscripted(&self, name: &str) -> Option<Form> {
        let (letter, index) = name.split_at_checked(1)?;
        let index = index.strip_prefix('_').unwrap_or(index);
        let open = self.indices.iter().rfind(|open| open.0 == index).map(|open| open.1);
        self.axis(letter, open.or(self.parameters.get(index).copied().filter(|_| index == "i"))?)
    }

    fn axis(&self, letter: &str, number: f64) -> Option<Form> {
        let name = format!("{letter}{number}");
        self.variables.iter().position(|variable| *variable == name).map(Form::Variable)
    }
}
