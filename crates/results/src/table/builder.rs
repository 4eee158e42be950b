//! Tables are built column by column, so that a heading stands beside the code for its values.

use super::{Column, Factor, Role, Table};
use common::{Estimate, Value};

/// A table in the making, with a row for each of some items.
#[derive(Debug)]
pub struct Columns<R> {
    items: Vec<R>,
    table: Table,
}

impl<R: Copy> Columns<R> {
    /// Starts a table with a row for each item.
    pub fn new(name: &str, caption: &str, items: impl IntoIterator<Item = R>) -> Self {
        let items = Vec::from_iter(items);
        let rows = vec![Vec::new(); items.len()];
        let table = Table { name: name.into(), caption: caption.into(), columns: Vec::new(), rows };
        Self { items, table }
    }

    /// Adds a column.
    pub fn column<V: Into<Value>>(self, name: &str, role: Role, of: impl Fn(R) -> V) -> Self {
        self.with_values(name, role, &|item| of(item).into())
    }

    // One copy of this serves every column of a table.
    fn with_values(mut self, name: &str, role: Role, of: &dyn Fn(R) -> Value) -> Self {
        self.table.push(name, role, self.items.iter().copied().map(of).collect());
        self
    }

    /// Adds a key of the study's own.
    pub fn key<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Key(Factor::Other), of)
    }

    /// Adds a column that does not depend on the seed.
    pub fn exact<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Exact, of)
    }

    /// Adds a column that depends on the seed, and has no standard error.
    pub fn detail<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Detail, of)
    }

    /// Adds measurements, and a column of their standard errors.
    pub fn measured<E: Into<Option<Estimate>>>(self, name: &str, of: impl Fn(R) -> E) -> Self {
        self.estimates(name, Role::Measurement, &|item| of(item).into())
    }

    /// The same for fits.
    pub fn fit(self, name: &str, of: impl Fn(R) -> Option<Estimate>) -> Self {
        self.estimates(name, Role::Fit, &of)
    }

    /// The same for fits that one seed may give and another not.
    pub fn possible_fit(self, name: &str, of: impl Fn(R) -> Option<Estimate>) -> Self {
        self.estimates(name, Role::PossibleFit, &of)
    }

    /// The same for estimates in any role. Their errors are headed `NAME_std_error`.
    pub fn estimates(mut self, name: &str, role: Role, of: &dyn Fn(R) -> Option<Estimate>) -> Self {
        let found = Vec::from_iter(self.items.iter().copied().map(of));
        let part = |part: fn(Estimate) -> f64| found.iter().map(move |one| one.map(part).into());
        self.table.push(name, role, part(|estimate| estimate.value).collect());
        self.table.push("", Role::Error, part(|estimate| estimate.std_error).collect());
        self.with_errors_named(&format!("{name}_std_error"))
    }

    /// Gives the errors of the last estimates another heading.
    pub fn with_errors_named(mut self, heading: &str) -> Self {
        if let [.., estimates, errors] = &mut self.table.columns[..] {
            estimates.error = Some(heading.into());
            errors.name = heading.into();
        }
        self
    }

    /// Adds the numerical errors of the earlier column `name`, headed `NAME_error`.
    pub fn numerical_errors(mut self, name: &str, of: impl Fn(R) -> Option<f64>) -> Self {
        let heading = format!("{name}_error");
        let position = self.table.position(name).expect("a column comes before its errors");
        self.table.columns[position].error = Some(heading.clone());
        self.column(&heading, Role::Error, of)
    }

    /// Marks the last column as an [aside](Column::is_aside).
    pub fn aside(mut self) -> Self {
        self.last().is_aside = true;
        self
    }

    /// Marks the last column as a [by-product](Column::is_by_product).
    pub fn by_product(mut self) -> Self {
        self.last().is_by_product = true;
        self
    }

    fn last(&mut self) -> &mut Column {
        let mut columns = self.table.columns.iter_mut();
        columns.rfind(|column| column.role != Role::Error).expect("a column was just added")
    }

    /// The finished table.
    pub fn table(self) -> Table {
        self.table
    }
}
