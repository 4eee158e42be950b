//! A curve's points from random subsets, where they cannot all be counted.
//!
//! The groups are dealt into blocks, and each group is classified by the rest of its block. That
//! serves any rule, keeps groups whole, and costs little at sizes far below the table's.

use super::Cells;
use super::sums::{BINS, Sums};
use crate::jury::Jury;
use crate::ranking::{Ranker, Ranking, Wanted};
use crate::{DataError, Dataset, HeldOut, Steps};
use common::{Cancelled, Observer};
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// The number of rows to classify at each size, which fixes a risk to a quarter of a point.
const ENOUGH_ROWS: usize = 1 << 15;
/// After this many deals, the luck of the table far outweighs that of the deals.
const MOST_DEALS: usize = 16;

/// Measures each k at each of these sizes that is not below it.
pub fn measure(
    data: &Dataset,
    held_out: &HeldOut,
    jury: &Jury,
    sizes: &[usize],
    observer: &dyn Observer,
) -> Result<Cells, DataError> {
    let mut members = vec![Vec::new(); data.group_sizes().len()];
    (0..data.rows()).for_each(|row| members[data.group_of(row)].push(row));
    // The groups that go into a block: one to hold out, and enough others for m rows.
    let width = |m: usize| {
        ((m * members.len() + data.rows() / 2) / data.rows() + 1).clamp(2, members.len())
    };
    let deals = |m| {
        if width(m) == members.len() {
            1
        } else {
            ENOUGH_ROWS.div_ceil(held_out.rows()).min(MOST_DEALS)
        }
    };
    let steps = Steps::new(observer, "sampling subsets", sizes.iter().map(|&m| deals(m)).sum());

    let mut cells = Cells::new();
    for &m in sizes {
        let mut sums = vec![Sums::new(false); jury.ks.len()];
        for deal in 0..deals(m) {
            let mut order: Vec<usize> = (0..members.len()).collect();
            order.shuffle(&mut common::stream(deal as u64, &[]));
            // Single rows are a fair sample of the table, and groups may not be.
            let scored = if data.groups().is_some() {
                order.len()
            } else {
                order.len().min(ENOUGH_ROWS * data.rows() / held_out.rows())
            };
            let block = |start: usize| {
                // The last block is filled up from the first.
                let rows = |groups: std::ops::Range<usize>| {
                    groups
                        .flat_map(|at| &members[order[at % order.len()]])
                        .copied()
                        .collect::<Vec<_>>()
                };
                let held = rows(start..scored.min(start + width(m))).len();
                classify(data, held_out, jury, &rows(start..start + width(m)), held, observer)
            };
            let found: Vec<_> = (0..scored)
                .into_par_iter()
                .step_by(width(m))
                .map(block)
                .collect::<Result<_, _>>()?;
            for (row, references, errors) in found.into_iter().flatten() {
                sums.iter_mut().zip(errors).for_each(|(sums, error)| {
                    sums.add(data.group_of(row) % BINS, references, error)
                });
            }
            steps.advance()?;
        }
        sums.iter_mut().for_each(|sums| sums.repeats = deals(m));
        let is_enough = |(k, sums): &(&usize, Sums)| sums.rows() > 0 && **k <= sums.m();
        cells.extend(jury.ks.iter().zip(sums).filter(is_enough).map(|(&k, sums)| ((k, m), sums)));
    }
    Ok(cells)
}

/// Holds out the first `held` of a block's `rows`. Each gives itself, the number of its reference
/// rows, and each rule's error.
fn classify(
    data: &Dataset,
    held_out: &HeldOut,
    jury: &Jury,
    rows: &[usize],
    held: usize,
    observer: &dyn Observer,
) -> Result<Vec<(usize, usize, Vec<f64>)>, Cancelled> {
    let block = data.subset(rows.iter().copied());
    let (sizes, mut found) = (block.group_sizes(), Vec::new());
    for (geometry, theirs) in &held_out.parts {
        let wanted: Vec<usize> =
            (0..held).filter(|&at| theirs.binary_search(&rows[at]).is_ok()).collect();
        if wanted.is_empty() {
            continue;
        }
        Ranker::new(&block, geometry).hold_out(
            Wanted { rows: &wanted, depth: jury.depth(), size: jury.ks.len() },
            |row, ranking: &Ranking| {
                let ballot = jury.ballot(ranking);
                observer.proceed().map(|()| {
                    (0..jury.ks.len()).map(|rule| ballot.error(rule, row.class as usize)).collect()
                })
            },
            |row, errors| {
                found.push((
                    rows[row.row as usize],
                    rows.len() - sizes[block.group_of(row.row as usize)],
                    errors,
                ))
            },
        )?;
    }
    Ok(found)
}
