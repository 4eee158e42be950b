//! True distances to shortlisted points, and their order.

use super::index::IndexLayout;
use crate::{Index, Neighbour, Reach};

/// Adds at least those of `rows` that are within `reach`.
#[inline(always)]
pub fn add(
    list: &mut Vec<Neighbour>,
    index: &Index,
    query: &[f64],
    rows: impl Iterator<Item = usize>,
    reach: Reach,
) {
    let space = &index.space;
    if space.tile().is_none() {
        return space.distances(query, &index.points, rows, list);
    }
    // On a sheared torus a distance is a search of its own, which a limit cuts short.
    let mut limit = f64::INFINITY;
    let mut due = reach.k();
    for row in rows {
        let distance = space.distance_within(query, index.point(row), limit);
        if distance <= limit {
            list.push(Neighbour { index: row, distance });
        }
        if list.len() > due {
            sort(list, index);
            if let Some(last) = list.get(reach.k() - 1) {
                limit = space.ruler(query).horizon(last.distance);
            }
            list.retain(|neighbour| neighbour.distance <= limit);
            due = 2 * list.len();
        }
    }
}

/// Adds at least those points of `index` that are within `reach`, without a tree.
pub fn add_all(list: &mut Vec<Neighbour>, index: &Index, query: &[f64], reach: Reach) {
    if !matches!(index.layout, IndexLayout::Identical) {
        return add(list, index, query, 0..index.len(), reach);
    }
    let distance = index.space.distance(query, index.point(0));
    let count = match reach {
        Reach::Exactly(k) => k.min(index.len()),
        Reach::WithTies(_) => index.len(),
    };
    list.extend((0..count).map(|index| Neighbour { index, distance }));
}

/// The list without the `deleted` row.
#[inline(always)]
pub fn without(list: &mut [Neighbour], deleted: Option<usize>) -> &mut [Neighbour] {
    let itself = deleted.and_then(|row| list.iter().position(|found| found.index == row));
    // The row itself is among the first, so it is the ones before it that move.
    if let Some(place @ 1..) = itself {
        list.copy_within(..place, 1);
    }
    &mut list[usize::from(itself.is_some())..]
}

/// Shortlists come nearly in order, so this sorts by insertion for as long as that is cheap.
#[inline(always)]
pub fn sort(neighbours: &mut Vec<Neighbour>, index: &Index) {
    let list = neighbours.as_mut_slice();
    let mut moves = 4 * list.len() + 64;
    for end in 1..list.len() {
        if list[end - 1].distance < list[end].distance {
            continue;
        }
        let mut place = end;
        while place > 0 && moves > 0 && list[place].order(&list[place - 1]).is_lt() {
            list.swap(place - 1, place);
            place -= 1;
            moves -= 1;
        }
        if moves == 0 {
            list.sort_unstable_by(Neighbour::order);
            break;
        }
    }
    if index.space.tile().is_some() {
        // A point may have been found through two lattice shifts.
        neighbours.dedup();
    }
}
