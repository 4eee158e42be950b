//! The majority of independent labels of two classes, for every k in one pass.
//!
//! If a label is of the first class with the chance q, that class wins 2h + 1 votes with the chance
//! q + (q − ½) Σ_{j=1}^{h} C(2j, j) (q(1 − q))ʲ. The j-th term is the chance that 2j votes split evenly.

use lanes::{Lanes, lanes};

/// A chance below this is dropped before it is subnormal, where arithmetic is slow.
const FAINT: f64 = 1e-250;

/// A majority of 2h + 1 votes, where h only grows. It is fastest inside [`lanes::vectorised!`].
#[derive(Debug)]
pub struct TwoClassMajority {
    first: Lanes,
    /// 4q(1 − q).
    balance: Lanes,
    half: usize,
    /// The chance that 2h votes split evenly, so that the other one decides.
    pub even_split: Lanes,
    /// The sum of those chances, from 2 votes to 2h.
    pub even_splits: Lanes,
}

impl TwoClassMajority {
    /// One vote, given q and 1 − q.
    #[inline(always)]
    pub fn new(first: Lanes, second: Lanes) -> Self {
        let balance = first * second * 4.0;
        Self { first, balance, half: 0, even_split: Lanes::ONE, even_splits: Lanes::ZERO }
    }

    /// Goes on to `k` votes, and gives the chance that the first class wins them.
    ///
    /// An even k counts as k − 1. That is exact, if a tie favours neither class.
    #[inline(always)]
    pub fn grow_to(&mut self, k: usize) -> Lanes {
        while 2 * self.half + 3 <= k {
            self.half += 1;
            let split = self.even_split * self.balance * (1.0 - 0.5 / self.half as f64);
            self.even_split = lanes!(|i| if split[i] > FAINT { split[i] } else { 0.0 });
            self.even_splits += self.even_split;
        }
        self.first + (self.first - 0.5) * self.even_splits
    }
}
