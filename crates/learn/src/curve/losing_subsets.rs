//! Counts of the subsets of a ranking that outvote the true class.
//!
//! A vote is read nearest first, as a path through its states. One pass down a
//! ranking counts the subsets that stand in each state.

use knn::counting::{Question, VoteStates};
use knn::{Ties, Vote};

/// The most transitions that are explored for one vote, which takes some hundredths of a second.
const MAX_TRANSITIONS: usize = 1 << 18;

/// The vote of k neighbours, where class 0 is the true one.
#[derive(Clone)]
pub struct LosingSubsets {
    k: usize,
    /// For a voter of each class, the moves between states, from the fullest votes to the emptiest,
    /// so that counts can be updated in place. A vote that is won needs no more.
    moves: Vec<Vec<(u32, u32)>>,
    states: usize,
    start: usize,
    /// The state of k voters that outvote the true class, if there can be such.
    lost: Option<usize>,
}

impl LosingSubsets {
    /// `None` if the vote has too many states.
    pub fn new(k: usize, classes: usize) -> Option<Self> {
        // There are at least C(k − 1 + classes, classes) standings.
        let standings: f64 = (1..=classes).map(|i| (k - 1 + i) as f64 / i as f64).product();
        if standings * classes as f64 > MAX_TRANSITIONS as f64 {
            return None;
        }
        let vote = Vote::majority(k, Ties::Nearest);
        let machine = VoteStates::new(&vote, classes, Question::DoesFirstLose, MAX_TRANSITIONS)
            .filter(|machine| machine.transitions() <= MAX_TRANSITIONS * classes / 20)?;
        let lost = machine.outcomes.iter().position(|chances| chances[0] == 0.0);
        let moves_of = |class| {
            let moves = (machine.outcomes.len()..machine.states())
                .map(|state| (state as u32, machine.next(state)[class]));
            moves
                .filter(|&(_, to)| machine.is_open(to as usize) || lost == Some(to as usize))
                .collect()
        };
        Some(Self {
            k,
            moves: (0..classes).map(moves_of).collect(),
            states: machine.states(),
            start: machine.start,
            lost,
        })
    }

    /// The most additions that a rank costs.
    pub fn cost(&self) -> usize {
        self.moves.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// For each rank, the fraction of the k-subsets ending there that outvote class 0.
    pub fn fractions(&self, classes: &[u16]) -> Vec<f64> {
        let Some(lost) = self.lost else { return vec![0.0; classes.len()] };
        let mut counts = vec![0.0; self.states];
        counts[self.start] = 1.0;
        // C(rank, k − 1), with ranks from 0.
        let mut subsets = 1.0;
        let step = |(rank, &class): (usize, &u16)| {
            for &(from, to) in &self.moves[usize::from(class)] {
                counts[to as usize] += counts[from as usize];
            }
            if rank >= self.k {
                subsets *= rank as f64 / (rank + 1 - self.k) as f64;
            }
            std::mem::take(&mut counts[lost]) / subsets
        };
        classes.iter().enumerate().map(step).collect()
    }
}
