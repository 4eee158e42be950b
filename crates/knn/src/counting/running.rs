//! The majority of the labels so far, after each one: only the class that gains a vote can take the lead.

use crate::Ties;

/// One vote, in a standing.
const VOTE: u64 = 1 << 32;

/// A count of equal votes, nearest first, in constant time for each.
#[derive(Debug)]
pub struct RunningMajority {
    /// Each class's votes in the high half, and the nearness of its first voter in the low. So the
    /// largest standing wins, and a tie goes to the nearest.
    standings: Vec<u64>,
    lead: u64,
    /// How many classes have the most votes.
    leaders: u32,
    /// That of the next voter.
    nearness: u64,
}

impl RunningMajority {
    /// No votes yet.
    #[inline]
    pub fn new(classes: usize) -> Self {
        Self { standings: vec![0; classes], lead: 0, leaders: 0, nearness: VOTE }
    }

    /// Starts again.
    #[inline]
    pub fn reset(&mut self) {
        self.standings.fill(0);
        self.lead = 0;
        self.nearness = VOTE;
    }

    /// Counts the next label.
    #[inline]
    pub fn add(&mut self, label: usize) {
        self.nearness -= 1;
        let standing = &mut self.standings[label];
        *standing = VOTE + if *standing == 0 { self.nearness } else { *standing };
        self.leaders = match (*standing / VOTE).cmp(&(self.lead / VOTE)) {
            std::cmp::Ordering::Greater => 1,
            order => self.leaders + u32::from(order.is_eq()),
        };
        self.lead = self.lead.max(*standing);
    }

    /// Whether this class wins, if a tie goes to the nearest. There must be a vote.
    #[inline]
    pub fn wins(&self, class: usize) -> bool {
        self.standings[class] == self.lead
    }

    /// The chance that this class is decided. There must be a vote.
    #[inline]
    pub fn chance(&self, class: usize, ties: Ties) -> f32 {
        match ties {
            Ties::Nearest => self.wins(class).into(),
            Ties::Random => {
                f32::from(self.standings[class] / VOTE == self.lead / VOTE) / self.leaders as f32
            }
        }
    }
}
