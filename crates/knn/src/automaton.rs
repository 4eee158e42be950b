//! The smallest state machine that counts a vote, nearest label first.

use crate::{Ties, Vote};
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

/// Building a machine may take this much work, in transitions × classes, for each transition that it
/// may keep. Merging seldom gains more.
const WORK_PER_TRANSITION: usize = 20;

/// States are numbered with the outcomes first, and every state after all that it leads to.
#[derive(Debug)]
pub struct Automaton {
    classes: usize,
    /// Each outcome's chance of deciding each class.
    outcomes: Vec<Vec<f64>>,
    /// The state that follows each open state and label.
    next: Vec<u32>,
    /// The open states that hold 0, 1, 2, … labels.
    levels: Vec<Range<usize>>,
    start: usize,
}

/// What a machine tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// Each class's chance of being decided, as soon as that is settled.
    WhoWins,
    /// Only class 0's chance, which takes far fewer states. A lost vote stays open to its last label.
    DoesFirstLose,
}

/// All that a vote's past can mean for its result.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Standing {
    /// The bits of each class's total vote.
    totals: Vec<u64>,
    /// The classes in order of first appearance, where ties go to the nearest.
    order: Vec<u8>,
}

impl Standing {
    fn after(&self, label: usize, weight: f64, ties: Ties, question: Question) -> Self {
        let mut next = self.clone();
        next.totals[label] = (f64::from_bits(self.totals[label]) + weight).to_bits();
        // For class 0, all that counts is which classes came before it.
        let is_closed = question == Question::DoesFirstLose && self.order.contains(&0);
        if ties == Ties::Nearest && !is_closed && !self.order.contains(&(label as u8)) {
            next.order.push(label as u8);
            if question == Question::DoesFirstLose && label != 0 {
                next.order.sort_unstable();
            }
        }
        next
    }

    fn outcome(&self, vote: &Vote, question: Question) -> Vec<u64> {
        let mut totals: Vec<f64> = self.totals.iter().copied().map(f64::from_bits).collect();
        vote.settle(&mut totals, self.order.iter().map(|&label| label.into()));
        if question == Question::DoesFirstLose {
            totals.truncate(1);
        }
        totals.into_iter().map(f64::to_bits).collect()
    }
}

/// Gives the distinct items in order of appearance, and each item's place among them.
fn distinct<T: Clone + Eq + Hash>(items: impl Iterator<Item = T>) -> (Vec<T>, Vec<u32>) {
    let (mut kept, mut places) = (Vec::new(), HashMap::new());
    let place = |item| {
        *places.entry(item).or_insert_with_key(|item: &T| {
            kept.push(item.clone());
            kept.len() as u32 - 1
        })
    };
    let places = items.map(place).collect();
    (kept, places)
}

impl Automaton {
    /// The machine that tells who wins. `None` if it has too many transitions.
    pub fn new(vote: &Vote, classes: usize, max_transitions: usize) -> Option<Self> {
        Self::answering(Question::WhoWins, vote, classes, max_transitions)
    }

    /// Lists every standing, then merges those with the same future.
    pub fn answering(
        question: Question,
        vote: &Vote,
        classes: usize,
        max_transitions: usize,
    ) -> Option<Self> {
        let mut standings = vec![Standing { totals: vec![0; classes], order: Vec::new() }];
        let (mut moves, mut work) = (Vec::new(), 0);
        // Under equal votes no level is smaller than the last, so a hopeless machine shows early.
        let is_growing = vote.is_majority();
        for (rank, &weight) in vote.weights().iter().enumerate() {
            let level = standings.len() * classes * classes;
            let to_come = if is_growing { vote.weights().len() - rank - 1 } else { 0 };
            work += level;
            if work + to_come * level > WORK_PER_TRANSITION * max_transitions {
                return None;
            }
            let (following, places) = distinct(standings.iter().flat_map(|standing| {
                (0..classes).map(move |label| standing.after(label, weight, vote.ties(), question))
            }));
            standings = following;
            moves.push(places);
        }

        let (outcomes, mut states) =
            distinct(standings.iter().map(|last| last.outcome(vote, question)));
        let outcomes: Vec<Vec<f64>> = outcomes
            .iter()
            .map(|bits| bits.iter().copied().map(f64::from_bits).collect())
            .collect();
        let may_end = |outcome: &Vec<f64>| question == Question::WhoWins || outcome[0] == 1.0;
        let is_settled = |row: &[u32]| {
            outcomes.get(row[0] as usize).is_some_and(may_end) && row.iter().all(|s| *s == row[0])
        };
        let (mut next, mut levels) = (Vec::new(), Vec::new());
        for places in moves.iter().rev() {
            let targets: Vec<u32> = places.iter().map(|&place| states[place as usize]).collect();
            let (open, places) = distinct(targets.chunks(classes).filter(|row| !is_settled(row)));
            let first = outcomes.len() + next.len() / classes;
            let mut places = places.into_iter().map(|place| first as u32 + place);
            let state = |row| if is_settled(row) { Some(row[0]) } else { places.next() };
            states = targets.chunks(classes).filter_map(state).collect();
            next.extend(open.concat());
            levels.push(first..first + open.len());
        }
        levels.reverse();
        let start = states[0] as usize;
        (next.len() <= max_transitions).then_some(Self { classes, outcomes, next, levels, start })
    }

    pub fn states(&self) -> usize {
        self.outcomes.len() + self.next.len() / self.classes
    }

    pub fn transitions(&self) -> usize {
        self.next.len()
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn outcomes(&self) -> &[Vec<f64>] {
        &self.outcomes
    }

    pub fn levels(&self) -> &[Range<usize>] {
        &self.levels
    }

    /// Whether further labels can change the result.
    #[inline(always)]
    pub fn is_open(&self, state: usize) -> bool {
        state >= self.outcomes.len()
    }

    /// The state after each label, for an open state.
    #[inline(always)]
    pub fn next(&self, state: usize) -> &[u32] {
        &self.next[(state - self.outcomes.len()) * self.classes..][..self.classes]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rule, Voter};

    #[test]
    fn every_sequence_of_labels_ends_as_the_vote_decides() {
        for ties in [Ties::Nearest, Ties::Random] {
            let ranked = Vote::weighted(vec![0.3, 0.2, 0.1, 0.0, 0.1], ties).unwrap();
            for vote in [Vote::majority(1, ties), Vote::majority(6, ties), ranked] {
                let machine = Automaton::new(&vote, 4, 20_000).unwrap();
                for code in 0..1usize << (2 * vote.k()) {
                    let voter = |j: usize| Voter { distance: j as f64, label: code >> (2 * j) & 3 };
                    let voters: Vec<Voter> = (0..vote.k()).map(voter).collect();
                    let end = voters.iter().fold(machine.start(), |state, voter| {
                        if machine.is_open(state) {
                            machine.next(state)[voter.label] as usize
                        } else {
                            state
                        }
                    });
                    let mut chances = [0.0; 4];
                    vote.decide(&voters, &mut chances);
                    assert_eq!(machine.outcomes()[end], chances);
                }
            }
        }
    }

    #[test]
    fn equal_futures_are_merged_and_huge_machines_are_declined() {
        // Two classes: the open states are the counts (a, b) with both below the majority.
        assert_eq!(
            Automaton::new(&Vote::majority(101, Ties::Nearest), 2, 20_000).unwrap().states(),
            2 + 51 * 51
        );
        assert!(Automaton::new(&Vote::majority(101, Ties::Nearest), 32, 20_000).is_none());
    }
}
