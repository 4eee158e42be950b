//! Scoring rules on rows that took no part in them.

mod auc;
mod copies;
mod criterion;
mod evaluate;
mod held_out;
mod interval;
mod new_rows;
mod rules;
mod score;
#[cfg(test)]
mod tests;

pub(crate) use copies::group_copies;
pub use criterion::Criterion;
pub(crate) use evaluate::Evaluator;
pub use evaluate::{Evaluation, RuleScore, evaluate};
pub(crate) use held_out::Folds;
pub use held_out::HeldOut;
pub use interval::{Bounded, Z_95};
pub use new_rows::{NewRows, RuleAnswers};
pub use rules::{Rules, default_ks};
pub use score::Score;
pub(crate) use score::{Scorer, least};
