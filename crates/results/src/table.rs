//! A table of results, which knows what names a row and what is an estimate.

use common::{Estimate, Value};
use serde::{Deserialize, Serialize};

/// One CSV file of results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The file's name, without `.csv`.
    pub name: String,
    /// One sentence on what the table holds.
    pub caption: String,
    /// The columns, in order.
    pub columns: Vec<Column>,
    /// One value for each column, row by row.
    pub rows: Vec<Vec<Value>>,
}

/// A column's heading and meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The heading.
    pub name: String,
    /// What `repro check` does with the column.
    pub role: Role,
}

/// What a column holds, which decides how `repro check` compares it.
///
/// `result.json` tells only five of these apart, since a check takes the roles from its fresh run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Part of the row's name, such as k or m.
    Key,
    /// Part of the row's name that was chosen by measurement, and so can change with the seed.
    Choice,
    /// A nearly normal estimate, with its standard error in the named column.
    Estimate(String),
    /// An estimate that is fitted to others.
    #[serde(rename = "estimate", skip_deserializing)]
    Fit(String),
    /// A fit that one seed may give and another not.
    #[serde(rename = "estimate", skip_deserializing)]
    PossibleFit(String),
    /// A value that does not depend on the seed, such as a prediction.
    Exact,
    /// A value that cannot be compared. The check's `NOT_COMPARABLE` must list it.
    Detail,
    /// An estimate's standard error.
    #[serde(rename = "detail", skip_deserializing)]
    StdError,
    /// The numerical error of the prediction whose heading is this one's without `_error`.
    #[serde(rename = "detail", skip_deserializing)]
    NumericalError,
    /// A matrix that does not depend on the seed.
    #[serde(rename = "detail", skip_deserializing)]
    Matrix,
    /// The engine, which depends on the release.
    #[serde(rename = "detail", skip_deserializing)]
    Engine,
    /// In how many replicates something happened.
    #[serde(rename = "detail", skip_deserializing)]
    Count,
    /// Such a count, or an end of its interval, over the number of replicates.
    #[serde(rename = "detail", skip_deserializing)]
    Share,
    /// A copy of a verdict, or of its margin.
    #[serde(rename = "detail", skip_deserializing)]
    Verdict,
}

impl Role {
    /// Whether the column is part of a row's name.
    pub fn is_key(&self) -> bool {
        matches!(self, Self::Key | Self::Choice)
    }

    /// The heading of the column's standard errors.
    pub fn std_error(&self) -> Option<&str> {
        match self {
            Self::Estimate(error) | Self::Fit(error) | Self::PossibleFit(error) => Some(error),
            _ => None,
        }
    }
}

/// A table in the making. Each column is given once, with its heading, its role and its values.
#[derive(Debug)]
pub struct Columns<R> {
    items: Vec<R>,
    table: Table,
}

impl<R: Copy> Columns<R> {
    /// Starts a table with a row for each item.
    pub fn new(name: &str, caption: &str, items: impl IntoIterator<Item = R>) -> Self {
        let items = Vec::from_iter(items);
        let (columns, rows) = (Vec::new(), vec![Vec::new(); items.len()]);
        Self { items, table: Table { name: name.into(), caption: caption.into(), columns, rows } }
    }

    /// Adds a column.
    pub fn column<V: Into<Value>>(mut self, name: &str, role: Role, of: impl Fn(R) -> V) -> Self {
        self.table.columns.push(Column { name: name.into(), role });
        let rows = self.table.rows.iter_mut().zip(&self.items);
        rows.for_each(|(row, item)| row.push(of(*item).into()));
        self
    }

    /// Adds a column that names the row.
    pub fn key<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Key, of)
    }

    /// Adds a column that does not depend on the seed.
    pub fn exact<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Exact, of)
    }

    /// Adds a column that is not compared.
    pub fn detail<V: Into<Value>>(self, name: &str, of: impl Fn(R) -> V) -> Self {
        self.column(name, Role::Detail, of)
    }

    /// Adds a column of estimates and one of their standard errors.
    pub fn estimate<E: Into<Option<Estimate>>>(
        self,
        name: &str,
        error: &str,
        of: impl Fn(R) -> E,
    ) -> Self {
        self.pair(name, error, Role::Estimate, &|item| of(item).into())
    }

    /// The same for fitted estimates.
    pub fn fit(self, name: &str, error: &str, of: impl Fn(R) -> Option<Estimate>) -> Self {
        self.pair(name, error, Role::Fit, &of)
    }

    /// The same for fits that one seed may give and another not.
    pub fn possible_fit(self, name: &str, error: &str, of: impl Fn(R) -> Option<Estimate>) -> Self {
        self.pair(name, error, Role::PossibleFit, &of)
    }

    fn pair(
        mut self,
        name: &str,
        error: &str,
        role: fn(String) -> Role,
        of: &dyn Fn(R) -> Option<Estimate>,
    ) -> Self {
        self.table.columns.push(Column { name: name.into(), role: role(error.into()) });
        self.table.columns.push(Column { name: error.into(), role: Role::StdError });
        for (row, estimate) in self.table.rows.iter_mut().zip(self.items.iter().copied().map(of)) {
            row.extend([estimate.map(|e| e.value).into(), estimate.map(|e| e.std_error).into()]);
        }
        self
    }

    /// The finished table.
    pub fn table(self) -> Table {
        self.table
    }
}

impl Table {
    /// The name of the table's file.
    pub fn file_name(&self) -> String {
        format!("{}.csv", self.name)
    }

    /// The columns' headings.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The position of the column with this heading.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.headings().position(|heading| heading == name)
    }

    /// The positions of the columns that name a row.
    pub fn key_positions(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| self.columns[at].role.is_key()).collect()
    }

    /// Such as "k = 1, m = 1000".
    pub fn row_name(&self, row: &[Value]) -> String {
        let part = |key: usize| format!("{} = {}", self.columns[key].name, row[key]);
        self.key_positions().into_iter().map(part).collect::<Vec<_>>().join(", ")
    }

    /// The number in a row and column, with its standard error if it has one.
    pub fn estimate_at(&self, row: &[Value], position: usize) -> Option<Estimate> {
        let error = self.columns[position]
            .role
            .std_error()
            .and_then(|error| row[self.position(error)?].number());
        Some(Estimate { value: row[position].number()?, std_error: error.unwrap_or(0.0) })
    }
}
