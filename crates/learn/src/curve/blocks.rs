//! A curve's points from random subsets, where they cannot all be counted.
//!
//! The groups are dealt into blocks, and each group is classified by the rest of its block. That
//! serves any rule, keeps groups whole, and costs little at sizes far below the table's.

use super::sums::{BINS, Cells, ErrorSums};
use crate::progress::Steps;
use crate::{HeldOut, Rules};
use common::{Observer, Result, parallel};
use dataset::ranking::Ranking;
use rand::seq::SliceRandom;

/// The number of rows to classify at each size, which fixes a risk to a quarter of a point.
const ENOUGH_ROWS: usize = 1 << 15;
/// After this many deals, the luck of the table far outweighs that of the deals.
const MOST_DEALS: usize = 16;

/// Measures each k at each of these sizes that is not below it.
pub fn measure(
    held_out: &HeldOut,
    rules: &Rules,
    sizes: &[usize],
    observer: &dyn Observer,
) -> Result<Cells> {
    let data = &held_out.data;
    let held = held_out.rows().len();
    let groups = data.group_sizes().len();
    let mut members = vec![Vec::new(); groups];
    (0..data.rows()).for_each(|row| members[data.group_of(row)].push(row));
    // The groups that go into a block: one to hold out, and enough others for m rows.
    let width = |m: usize| ((m * groups + data.rows() / 2) / data.rows() + 1).clamp(2, groups);
    let deals = |m| if width(m) == groups { 1 } else { ENOUGH_ROWS.div_ceil(held).min(MOST_DEALS) };
    // Single rows are a fair sample of the table, and groups may not be.
    let scored =
        if data.groups().is_some() { groups } else { groups.min(ENOUGH_ROWS * data.rows() / held) };
    let all_deals: usize = sizes.iter().map(|&m| deals(m)).sum();
    let steps = Steps::new(observer, "sampling subsets", all_deals * held * scored / groups);

    let mut cells = Cells::new();
    for &m in sizes {
        let mut sums = vec![ErrorSums::new(false); rules.ks.len()];
        for deal in 0..deals(m) {
            let mut order = Vec::from_iter(&members);
            order.shuffle(&mut common::stream(deal as u64, &[]));
            let block = |start| {
                // The last block is filled up from the first.
                let rows_before = |end| (start..end).flat_map(|at| order[at % groups]).copied();
                let rows = Vec::from_iter(rows_before(start + width(m)));
                let count = rows_before(scored.min(start + width(m))).count();
                let block = held_out.within(&rows).only(&|&at| at < count);
                let group_sizes = block.data.group_sizes();
                // A row, the number of its reference rows, and each rule's error.
                let answer = |at, ranking: &Ranking| {
                    let decisions = rules.decide(ranking);
                    let error = |rule| decisions.error(rule, data.label_of(rows[at]));
                    let references = rows.len() - group_sizes[block.data.group_of(at)];
                    (rows[at], references, Vec::from_iter((0..rules.ks.len()).map(error)))
                };
                let mut found = Vec::new();
                let mut keep = |_, answer| found.push(answer);
                block
                    .rank(&rules.each, 0, rules.ks.len(), &steps, &answer, &mut keep)
                    .map(|()| found)
            };
            let found = parallel::try_map((0..scored).step_by(width(m)), block)?;
            for (row, references, errors) in found.into_iter().flatten() {
                for (sums, error) in sums.iter_mut().zip(errors) {
                    sums.add(data.fold_of(row, BINS), references, error);
                }
            }
        }
        for (&k, mut sums) in rules.ks.iter().zip(sums) {
            sums.repeats = deals(m);
            if sums.rows() > 0 && k <= sums.m() {
                cells.insert((k, m), sums);
            }
        }
    }
    Ok(cells)
}
