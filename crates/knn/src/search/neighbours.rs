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

/// A list of neighbours for each query.
#[derive(Clone, Debug)]
pub struct Neighbours {
    /// PacketMemory lie where they were written, in the order in which their queries were answered.
    parts: Vec<AnsweredPart>,
    /// For each query, its part and its turn in that part.
    places: Vec<[u32; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct AnsweredPart {
    lists: Vec<Neighbour>,
    /// Each query's number, and the end of its list.
    ends: Vec<(usize, usize)>,
}

impl AnsweredPart {
    pub fn with_capacity(queries: usize, k: usize) -> Self {
        Self { lists: Vec::with_capacity(queries * k), ends: Vec::with_capacity(queries) }
    }

    #[inline]
    pub fn push(&mut self, query: usize, list: &[Neighbour]) {
        match list {
            [only] => self.lists.push(*only),
            _ => self.lists.extend_from_slice(list),
        }
        self.ends.push((query, self.lists.len()));
    }
}

impl Neighbours {
    pub(super) fn new(queries: usize, parts: Vec<AnsweredPart>) -> Self {
        let mut places = vec![[0; 2]; queries];
        for (number, part) in (0..).zip(&parts) {
            (0..).zip(&part.ends).for_each(|(turn, (query, _))| places[*query] = [number, turn]);
        }
        Self { parts, places }
    }

    /// The neighbours of this query, in [order](Neighbour::order).
    #[inline]
    pub fn of(&self, query: usize) -> &[Neighbour] {
        let [part, turn] = self.places[query].map(|place| place as usize);
        let AnsweredPart { lists, ends } = &self.parts[part];
        &lists[turn.checked_sub(1).map_or(0, |before| ends[before].1)..ends[turn].1]
    }

    /// The number of queries.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether there were no queries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each query's list in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Neighbour]> {
        (0..self.len()).map(|query| self.of(query))
    }
}
