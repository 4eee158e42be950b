//! What a search is asked, and what it answers.

use std::cmp::Ordering;

/// A stored point near a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// Its place among the stored points.
    pub index: usize,
    /// Its [distance](crate::Space::distance) from the query. Points that are equally far but for
    /// rounding all have the least of their distances, so `==` finds ties.
    pub distance: f64,
}

impl Neighbour {
    /// The order of every list: by distance, then by index.
    #[inline(always)]
    pub fn order(&self, other: &Self) -> Ordering {
        (self.distance.to_bits(), self.index).cmp(&(other.distance.to_bits(), other.index))
    }
}

/// The points whose neighbours are wanted.
#[derive(Clone, Copy, Debug)]
pub enum Queries<'a> {
    /// New points, one after another.
    Points(&'a [f64]),
    /// Every stored point. Each is deleted from its own list, but its duplicates are not.
    Others,
    /// As `Others`, for the stored points with these indices.
    OthersOf(&'a [usize]),
}

/// How far each list runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// To the k-th neighbour.
    Exactly(usize),
    /// On through every point that is as near as the k-th.
    WithTies(usize),
}

impl Reach {
    pub(crate) fn k(self) -> usize {
        let (Self::Exactly(k) | Self::WithTies(k)) = self;
        k
    }

    /// The start of a sorted list, as far as this reach.
    #[inline]
    pub fn cut(self, list: &[Neighbour]) -> &[Neighbour] {
        let (first, rest) = list.split_at(self.k().min(list.len()));
        let tied = match (self, first.last()) {
            (Self::WithTies(_), Some(last)) => {
                rest.iter().take_while(|next| next.distance == last.distance).count()
            }
            _ => 0,
        };
        &list[..first.len() + tied]
    }
}
