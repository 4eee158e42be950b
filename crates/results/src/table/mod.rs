//! Tables of results, whose columns know what they are.
//!
//! Text, figures, LaTeX and checks go by a column's [`Role`], and never by its name.

mod builder;
mod column;
mod rows;

pub use builder::Columns;
pub use column::{Column, Factor, Role};
pub use rows::Table;
