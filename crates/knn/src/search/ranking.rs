//! True distances to shortlisted points, and their order.

use super::tree::Crowd;
use super::{Index, Layout, Neighbour, Reach};

/// One query's list.
#[derive(Default)]
pub struct Ranking {
    pub list: Vec<Neighbour>,
}

impl Ranking {
    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Lists at least those of `rows` that are within `reach`.
    #[inline(always)]
    pub fn add(
        &mut self,
        index: &Index,
        query: &[f64],
        rows: impl Iterator<Item = usize>,
        reach: Reach,
    ) {
        let space = &index.space;
        if space.tile().is_none() {
            return space.distances(query, &index.points, rows, &mut self.list);
        }
        // On a sheared torus a distance is a search of its own, which a limit cuts short.
        let (mut limit, mut due) = (f64::INFINITY, reach.k());
        for row in rows {
            let distance = space.distance_within(query, index.point(row), limit);
            if distance <= limit {
                self.list.push(Neighbour { index: row, distance });
            }
            if self.list.len() > due {
                self.sort(index);
                let last = self.list.get(reach.k() - 1);
                limit = last.map_or(limit, |last| space.ruler(query).horizon(last.distance));
                self.list.retain(|neighbour| neighbour.distance <= limit);
                due = 2 * self.list.len();
            }
        }
    }

    /// Lists at least those points of `index` that are within `reach`, without a tree.
    pub fn add_all(&mut self, index: &Index, query: &[f64], reach: Reach) {
        if !matches!(index.layout, Layout::Identical) {
            return self.add(index, query, 0..index.len(), reach);
        }
        let distance = index.space.distance(query, index.point(0));
        let count = match reach {
            Reach::Exactly(k) => k.min(index.len()),
            Reach::WithTies(_) => index.len(),
        };
        self.list.extend((0..count).map(|index| Neighbour { index, distance }));
    }

    /// Lists the members of a crowd that are within `reach`.
    pub fn add_crowd(&mut self, crowd: &Crowd, query: &[f64], reach: Reach) {
        let start = self.list.len();
        if matches!(crowd.index.layout, Layout::Identical) {
            self.add_all(&crowd.index, query, reach);
        } else {
            self.list.extend(crowd.index.unsettled(query, reach).of(0));
        }
        self.list[start..].iter_mut().for_each(|found| found.index = crowd.rows[found.index]);
    }

    /// The sorted list, without the `deleted` row.
    #[inline(always)]
    pub fn finish(&mut self, index: &Index, deleted: Option<usize>) -> &mut [Neighbour] {
        self.sort(index);
        let itself = deleted.and_then(|row| self.list.iter().position(|found| found.index == row));
        // The row itself is among the first, so it is the ones before it that move.
        if let Some(place @ 1..) = itself {
            self.list.copy_within(..place, 1);
        }
        &mut self.list[usize::from(itself.is_some())..]
    }

    /// Shortlists come nearly in order, so this sorts by insertion for as long as that is cheap.
    #[inline(always)]
    fn sort(&mut self, index: &Index) {
        let list = self.list.as_mut_slice();
        let mut moves = 4 * list.len() + 64;
        for end in 1..list.len() {
            if list[end - 1].distance < list[end].distance {
                continue;
            }
            let mut place = end;
            while place > 0 && moves > 0 && list[place].order(&list[place - 1]).is_lt() {
                list.swap(place - 1, place);
                (place, moves) = (place - 1, moves - 1);
            }
            if moves == 0 {
                list.sort_unstable_by(Neighbour::order);
                break;
            }
        }
        if index.space.tile().is_some() {
            // A point may have been found through two lattice shifts.
            self.list.dedup();
        }
    }
}
