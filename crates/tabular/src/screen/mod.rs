//! What would make an estimate untrue: leaks, dependent rows, and cells that poison a scale.

mod codes;
mod columns;
mod leaks;
mod subjects;
mod totals;

pub use codes::ask_about_codes;
pub use columns::Screen;
pub use leaks::LeftOut;
pub use totals::totals;
