//! The nearest rows to a held-out row, without any of its own group.
//!
//! Equally distant rows are ordered by a draw that is made afresh for each query.

use super::dataset::count_each;
use super::{Dataset, Geometry};
use knn::{Model, Neighbour, Neighbourhood, Rows, Space, TieOrder, TiedRows};
use std::collections::BTreeMap;
use std::convert::Infallible;

/// About this many numbers of results are held at once. Fuller batches search faster.
const HELD_NUMBERS: usize = 1 << 23;
/// What a result holds besides its own numbers.
const OVERHEAD: usize = 32;
/// A search that passes over a group goes this much deeper, so that it sees most ties whole.
const SLACK: usize = 16;

/// A row of the table, as a neighbour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub row: u32,
    pub class: u32,
}

/// The nearest rows to a query. A shorter ranking is a prefix of a longer one.
#[derive(Debug)]
pub struct Ranking<'a> {
    pub members: Vec<Member>,
    /// Each set of them that are equally far.
    pub ties: &'a [TiedRows],
    /// The same rows, for a rule to decide from.
    pub near: &'a Neighbourhood<'a>,
}

impl<'a> Ranking<'a> {
    /// `rows` gives the table's row for each of the model's, unless they are the same.
    fn new(near: &'a Neighbourhood<'a>, ties: &'a [TiedRows], rows: Option<&[usize]>) -> Self {
        let member = |(neighbour, class): (&Neighbour, usize)| Member {
            row: rows.map_or(neighbour.index, |rows| rows[neighbour.index]) as u32,
            class: class as u32,
        };
        Self {
            members: near.neighbours.iter().zip(near.labels()).map(member).collect(),
            ties,
            near,
        }
    }

    /// The table's rows, at their distances.
    pub fn neighbours(&self) -> Vec<Neighbour> {
        let pairs = self.members.iter().zip(self.near.neighbours);
        pairs.map(|(member, near)| Neighbour { index: member.row as usize, ..*near }).collect()
    }
}

/// The rows to hold out in turn.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// Which ones, in order.
    pub rows: &'a [usize],
    /// The length of each one's ranking, if there are that many other rows.
    pub depth: usize,
    /// Roughly how many numbers its result holds.
    pub size: usize,
}

/// A table, arranged for ranking.
pub struct Ranker<'a> {
    model: Model,
    points: Rows,
    space: &'a Space,
    groups: Option<&'a [usize]>,
}

impl<'a> Ranker<'a> {
    pub fn new(data: &'a Dataset, geometry: &'a Geometry) -> Self {
        let labels = (data.labels(), data.classes());
        Self::of_rows(&geometry.images(data.as_rows()), labels, data.groups(), geometry.space())
    }

    /// Takes points that are already mapped into `space`.
    pub fn of_rows(
        points: &Rows,
        (labels, classes): (&[usize], usize),
        groups: Option<&'a [usize]>,
        space: &'a Space,
    ) -> Self {
        let model = fit(space, points, labels.into(), classes);
        Self { model, points: points.clone(), space, groups }
    }

    /// Holds out each of the first `rows`, and gives the results in a fixed order. A row that has
    /// none outside its group is passed over.
    pub fn first<T: Send>(
        &self,
        rows: usize,
        depth: usize,
        visit: impl Fn(Member, &Ranking) -> T + Sync,
    ) -> Vec<T> {
        let (rows, mut results) = (Vec::from_iter(0..rows), Vec::new());
        let visit = |row, ranking: &Ranking| Ok::<_, Infallible>(visit(row, ranking));
        let Ok(()) = self.hold_out(Wanted { rows: &rows, depth, size: 0 }, visit, |_, result| {
            results.push(result)
        });
        results
    }

    /// Ranks the nearest rows outside its own group for each wanted row.
    ///
    /// `visit` runs on any thread. Its results go to `collect` in a fixed order.
    pub fn hold_out<T: Send, E: Send>(
        &self,
        Wanted { rows, depth, size }: Wanted,
        visit: impl Fn(Member, &Ranking) -> Result<T, E> + Sync,
        mut collect: impl FnMut(Member, T),
    ) -> Result<(), E> {
        let (labels, all) = (self.model.labels(), self.model.labels().len());
        let member = |row: usize| Member { row: row as u32, class: labels[row] as u32 };
        if self.groups.is_none() && rows.last() == rows.len().checked_sub(1).as_ref() {
            let visit = |row, near: &Neighbourhood| {
                visit(member(row), &Ranking::new(near, near.ties, None))
            };
            // A single batch meets each pair of wide rows once, which is worth the table's own size.
            let batch = HELD_NUMBERS.max(all * self.points.width()).div_ceil(size + OVERHEAD);
            return self.model.stream_left_out(
                0..rows.len(),
                depth.min(all - 1),
                batch,
                visit,
                |row, result| collect(member(row), result),
            );
        }

        // A search goes past a small group's own rows, and a large group gets a model without them.
        // At this size the two cost about the same.
        let large = 2 * all.isqrt().max(32);
        let group_of = |row: usize| self.groups.map_or(row, |groups| groups[row]);
        let sizes = self.groups.map_or_else(|| vec![1; all], count_each);
        let mut searches = BTreeMap::<(usize, Option<usize>), Vec<usize>>::new();
        for &row in rows.iter().filter(|&&row| sizes[group_of(row)] < all) {
            let (group, size) = (group_of(row), sizes[group_of(row)]);
            let search = if size > large {
                (0, Some(group))
            } else {
                (size.next_power_of_two() + SLACK, None)
            };
            searches.entry(search).or_default().push(row);
        }
        for ((passed, absent), rows) in searches {
            let others: Option<Vec<usize>> =
                absent.map(|group| (0..all).filter(|&row| group_of(row) != group).collect());
            let own = others.as_deref().map(|rows| {
                fit(
                    self.space,
                    &self.points.select(rows),
                    knn::rows::gather(1, labels, rows),
                    self.model.classes(),
                )
            });
            let model = own.as_ref().unwrap_or(&self.model);
            for batch in rows
                .chunks(HELD_NUMBERS.div_ceil(size + OVERHEAD + self.space.metric().dimension()))
            {
                let uniforms: Vec<f64> =
                    batch.iter().map(|&row| f64::from_bits(seed_of(row) >> 2)).collect();
                let results = model.try_around(
                    &self.points.select(batch).to_vec(),
                    &uniforms,
                    depth + passed,
                    |at, near| {
                        if others.is_some() {
                            return visit(
                                member(batch[at]),
                                &Ranking::new(near, near.ties, others.as_deref()),
                            );
                        }
                        let is_apart = |neighbour: &&Neighbour| {
                            group_of(neighbour.index) != group_of(batch[at])
                        };
                        let apart: Vec<Neighbour> =
                            near.neighbours.iter().filter(is_apart).copied().collect();
                        let ties = ties_among(&apart, labels, depth);
                        visit(
                            member(batch[at]),
                            &Ranking::new(
                                &near.with(&apart[..depth.min(apart.len())]),
                                &ties,
                                None,
                            ),
                        )
                    },
                )?;
                batch.iter().zip(results).for_each(|(&row, result)| collect(member(row), result));
            }
        }
        Ok(())
    }

    /// Ranks the `depth` nearest rows for each of the new `points`, already mapped by the geometry.
    ///
    /// Their ties follow the tied rows alone, so neither a point's place nor its units matter.
    pub fn rank_points<T: Send, E: Send>(
        &self,
        points: &[f64],
        depth: usize,
        visit: impl Fn(usize, &Ranking) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.model.try_around(points, &[], depth, |query, near| {
            visit(query, &Ranking::new(near, near.ties, None))
        })
    }
}

/// A model that draws the order of equally distant rows.
pub fn fit(space: &Space, points: &Rows, labels: Vec<usize>, classes: usize) -> Model {
    let seeds = (0..labels.len()).map(seed_of).collect();
    Model::of_rows(space, points, labels, classes, TieOrder::Drawn(seeds))
}

fn seed_of(row: usize) -> u64 {
    common::derive_seed(row as u64, &[])
}

/// The ties that start within `depth`. One that the list cuts short is a fair sample of itself.
fn ties_among(neighbours: &[Neighbour], labels: &[usize], depth: usize) -> Vec<TiedRows> {
    let (mut ties, mut start) = (Vec::new(), 0);
    for tied in neighbours.chunk_by(|a, b| a.distance == b.distance) {
        if tied.len() > 1 && start < depth {
            let mut counts = BTreeMap::<usize, f64>::new();
            tied.iter()
                .for_each(|neighbour| *counts.entry(labels[neighbour.index]).or_default() += 1.0);
            let shares = counts
                .into_iter()
                .map(|(class, count)| (class, count / tied.len() as f64))
                .collect();
            ties.push(TiedRows { ranks: start..depth.min(start + tied.len()), shares });
        }
        start += tied.len();
    }
    ties
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{grid, squared_distance};

    fn rankings(data: &Dataset, depth: usize) -> Vec<(usize, Vec<usize>)> {
        let geometry = Geometry::unscaled(data, 2.0).unwrap();
        let rows = |row: Member, ranking: &Ranking| {
            (row.row as usize, ranking.members.iter().map(|member| member.row as usize).collect())
        };
        Ranker::new(data, &geometry).first(data.rows(), depth, rows)
    }

    #[test]
    fn a_full_ranking_lists_every_row_of_the_other_groups_by_distance() {
        let mut data = grid(150, 2, 4, 3, 1);
        // One group is large, and the others are of 1 to 10 rows.
        let groups: Vec<usize> =
            (0..150_usize).map(|row| row.saturating_sub(80).pow(2) / 500).collect();
        for groups in [None, Some(&groups[..])] {
            data.regroup(groups);
            let lists = rankings(&data, 149);
            assert_eq!(lists.len(), 150);
            for (row, mut list) in lists {
                assert!(list.iter().map(|&other| squared_distance(&data, row, other)).is_sorted());
                list.sort_unstable();
                assert!(
                    list.into_iter()
                        .eq((0..150).filter(|&other| data.group_of(other) != data.group_of(row)))
                );
            }
        }
    }

    #[test]
    fn the_k_nearest_are_a_prefix_of_the_k_plus_one_nearest() {
        let data = grid(120, 4, 3, 3, 2);
        let full = rankings(&data, 119);
        for depth in [1, 2, 3, 7, 8, 40] {
            for ((_, short), (_, long)) in rankings(&data, depth).iter().zip(&full) {
                assert_eq!(short[..], long[..depth]);
            }
        }
    }

    /// The χ² statistic has 9 degrees of freedom, and passes 45 with a chance of 10⁻⁶.
    #[test]
    fn identical_rows_are_drawn_evenly() {
        let mut tenths = [0.0; 10];
        for (_, list) in rankings(&grid(1000, 1, 1, 2, 3), 5) {
            list.into_iter().for_each(|row| tenths[row / 100] += 1.0);
        }
        let statistic: f64 =
            tenths.iter().map(|seen| (seen - 500.0) * (seen - 500.0) / 500.0).sum();
        assert!(statistic < 45.0, "{tenths:?}");
    }
}
