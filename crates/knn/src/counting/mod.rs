//! Ways to count a vote by rank over many sequences of labels at once.
//!
//! | For | Use |
//! | --- | --- |
//! | Every sequence of labels | [`VoteStates`] |
//! | Two classes and labels with one law, at every k | [`TwoClassMajority`] |
//! | A drawn sequence in each lane, under many votes | [`DrawnVotes`] |
//! | One sequence, at every k | [`RunningMajority`] |
//!
//! Theory and simulation share these, so each is tested against the plain count of
//! [`Vote`](crate::Vote), which uses none of them.

mod drawn;
mod running;
mod states;
#[cfg(test)]
mod tests;
mod two_classes;

pub use drawn::DrawnVotes;
pub use running::RunningMajority;
pub use states::{Question, VoteStates};
pub use two_classes::TwoClassMajority;
