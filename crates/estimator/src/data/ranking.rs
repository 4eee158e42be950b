//! The neighbours of a row, nearest first, with ties in distance broken at random.
//!
//! Identical rows are searched as one *site*, so a table of many duplicates costs no more than its
//! distinct rows. Equally distant rows form a *shell*, whose order is drawn afresh for each query.

use super::dataset::{gather, sorted_rows};
use super::{Dataset, Geometry, Progress};
use knn::{Index, Neighbour, Queries, Reach, Space};
use rand::{RngExt, SeedableRng};
use sim::Generator;
use std::collections::BTreeMap;
use std::ops::Range;

/// About this many numbers of results are held at once. Fuller batches search faster.
const HELD_NUMBERS: usize = 1 << 23;

/// A row of the table, as a neighbour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub row: u32,
    pub class: u32,
}

/// Two or more rows at one distance.
#[derive(Clone, Debug)]
pub struct Shell {
    /// The ranks that its rows take, as far as the ranking goes.
    pub ranks: Range<usize>,
    /// Each class in it, with its fraction of the whole shell.
    pub shares: Vec<(usize, f64)>,
}

/// The nearest rows to a query. A shorter ranking is a prefix of a longer one.
#[derive(Debug)]
pub struct Ranking {
    pub members: Vec<Member>,
    pub shells: Vec<Shell>,
}

impl Shell {
    /// The chance that the row at any of its ranks is not of this class.
    pub fn chance_against(&self, class: usize) -> f64 {
        let share = self.shares.iter().find(|(other, _)| *other == class);
        1.0 - share.map_or(0.0, |(_, share)| *share)
    }
}

impl Ranking {
    /// The shell of the nearest rows, if several are equally near.
    pub fn nearest_shell(&self) -> Option<&Shell> {
        self.shells.first().filter(|shell| shell.ranks.start == 0)
    }
}

/// The rows to hold out in turn.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// How many, from the first.
    pub rows: usize,
    /// The length of each one's ranking.
    pub depth: usize,
    /// Roughly how many numbers its result holds.
    pub size: usize,
}

/// A table, arranged for ranking.
pub struct Ranker {
    index: Index,
    /// The rows, site by site, and class by class within a site.
    members: Vec<Member>,
    /// Where each site starts among the members, and where the last ends.
    starts: Vec<u32>,
}

impl Ranker {
    pub fn new(data: &Dataset, geometry: &Geometry) -> Self {
        Self::of_points(&geometry.apply(data.points()), data.labels(), geometry.space())
    }

    /// Takes points that are already mapped into `space`.
    pub fn of_points(points: &[f64], labels: &[usize], space: &Space) -> Self {
        let dimension = points.len() / labels.len();
        let point = |row: usize| &points[row * dimension..][..dimension];
        let rows = sorted_rows(dimension, points, labels);
        let (mut starts, mut sites) = (vec![0], Vec::new());
        for site in rows.chunk_by(|&a, &b| point(a) == point(b)) {
            starts.push(starts[sites.len()] + site.len() as u32);
            sites.push(site[0]);
        }
        let member = |row: usize| Member { row: row as u32, class: labels[row] as u32 };
        Self {
            index: Index::new(space, &gather(dimension, points, &sites)),
            members: rows.into_iter().map(member).collect(),
            starts,
        }
    }

    /// Ranks the nearest other rows for each wanted row.
    ///
    /// `visit` runs on any thread. Its results go to `collect` in a fixed order.
    pub fn hold_out<T: Send>(
        &self,
        Wanted { rows, depth, size }: Wanted,
        progress: &dyn Progress,
        visit: impl Fn(Member, &Ranking) -> T + Sync,
        mut collect: impl FnMut(Member, T),
    ) {
        let is_wanted = |at: &usize| (self.members[*at].row as usize) < rows;
        let held_out = |site: usize| self.span(site).filter(is_wanted);
        let count = self.starts.len() - 1;
        let sites: Vec<usize> = (0..count).filter(|&s| held_out(s).next().is_some()).collect();
        for batch in sites.chunks(HELD_NUMBERS.div_ceil(size + 32)) {
            let queries =
                if batch.len() == count { Queries::Others } else { Queries::OthersOf(batch) };
            let results = self.index.map(queries, Reach::WithTies(depth), |query, others| {
                let site = batch[query];
                let own = Neighbour { index: site, distance: 0.0 };
                let list = [&[own], others].concat();
                let visit_row = |at: usize| {
                    let (member, deleted) = (self.members[at], at - self.span(site).start);
                    let ranking = self.rank(&list, Some(deleted), depth, Some(seed_of(member)));
                    progress.advance(1);
                    (member, visit(member, &ranking))
                };
                held_out(site).map(visit_row).collect::<Vec<_>>()
            });
            results.into_iter().flatten().for_each(|(member, result)| collect(member, result));
        }
    }

    /// Ranks the `depth` nearest rows for each of the new `points`, already mapped by the geometry.
    ///
    /// Ties are drawn from each point's `seed`. Without one they follow the tied rows alone, so
    /// that neither a point's place in the input nor its units matter.
    pub fn rank_points<T: Send>(
        &self,
        points: &[f64],
        depth: usize,
        seed: impl Fn(usize) -> Option<u64> + Sync,
        visit: impl Fn(usize, &Ranking) -> T + Sync,
    ) -> Vec<T> {
        self.index.map(Queries::Points(points), Reach::WithTies(depth), |query, list| {
            visit(query, &self.rank(list, None, depth, seed(query)))
        })
    }

    /// Turns a list of sites into a ranking.
    ///
    /// `deleted` is the place, within the first site, of a row to leave out.
    fn rank(
        &self,
        list: &[Neighbour],
        mut deleted: Option<usize>,
        depth: usize,
        seed: Option<u64>,
    ) -> Ranking {
        let mut ranking = Ranking { members: Vec::with_capacity(depth), shells: Vec::new() };
        let (mut rest, mut random) = (list, seed.map(Generator::seed_from_u64));
        while ranking.members.len() < depth {
            if deleted.is_none() {
                // Most shells are one row, and a tight loop takes those.
                let (start, room) = (ranking.members.len(), depth - ranking.members.len());
                let alone = rest.windows(2).take(room).map_while(|pair| {
                    let span = self.span(pair[0].index);
                    let is_alone = span.len() == 1 && pair[1].distance > pair[0].distance;
                    is_alone.then(|| self.members[span.start])
                });
                ranking.members.extend(alone);
                if ranking.members.len() == depth {
                    break;
                }
                rest = &rest[ranking.members.len() - start..];
            }
            let shell = Reach::WithTies(1).cut(rest);
            rest = &rest[shell.len()..];
            match (shell, deleted.take()) {
                ([], _) => break,
                ([site], Some(_)) if self.span(site.index).len() == 1 => {}
                ([site], None) if self.span(site.index).len() == 1 => {
                    ranking.members.push(self.members[self.span(site.index).start]);
                }
                (_, deleted) => {
                    let own = |site: &Neighbour| seed_of(self.members[self.span(site.index).start]);
                    let random = match &mut random {
                        Some(random) => random,
                        None => &mut Generator::seed_from_u64(
                            shell.iter().map(own).fold(0, u64::wrapping_add),
                        ),
                    };
                    self.draw(shell, deleted, depth, random, &mut ranking);
                }
            }
        }
        ranking
    }

    /// Adds a shell's rows in random order, without touching more of them than the ranking takes.
    fn draw(
        &self,
        sites: &[Neighbour],
        deleted: Option<usize>,
        depth: usize,
        random: &mut Generator,
        ranking: &mut Ranking,
    ) {
        let (mut ends, mut counts, mut total) = (Vec::new(), BTreeMap::new(), 0);
        for site in sites {
            let mut rest = &self.members[self.span(site.index)];
            total += rest.len();
            ends.push(total);
            while let Some(first) = rest.first() {
                let run = rest.partition_point(|member| member.class == first.class);
                *counts.entry(first.class as usize).or_insert(0) += run;
                rest = &rest[run..];
            }
        }
        let member_at = |place: usize| {
            let site = ends.partition_point(|&end| end <= place);
            self.members[self.span(sites[site].index).end - (ends[site] - place)]
        };
        if let Some(place) = deleted {
            counts.entry(member_at(place).class as usize).and_modify(|count| *count -= 1);
            total -= 1;
        }

        // Fisher and Yates's shuffle, which records only the places that it has swapped.
        let start = ranking.members.len();
        let mut swapped = BTreeMap::new();
        for drawn in 0..total.min(depth - start) {
            let front = swapped.remove(&drawn).unwrap_or(drawn);
            let place = match random.random_range(drawn..total) {
                chosen if chosen == drawn => front,
                chosen => swapped.insert(chosen, front).unwrap_or(chosen),
            };
            let skip = deleted.is_some_and(|deleted| place >= deleted);
            ranking.members.push(member_at(place + usize::from(skip)));
        }
        if total == 1 {
            return;
        }
        let shares = counts.into_iter().map(|(class, count)| (class, count as f64 / total as f64));
        ranking
            .shells
            .push(Shell { ranks: start..ranking.members.len(), shares: shares.collect() });
    }

    fn span(&self, site: usize) -> Range<usize> {
        self.starts[site] as usize..self.starts[site + 1] as usize
    }
}

fn seed_of(member: Member) -> u64 {
    sim::derive_seed(member.row.into(), &[])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::testing::{grid, squared_distance};

    fn rankings(data: &Dataset, depth: usize) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); data.rows()];
        Ranker::new(data, &Geometry::unscaled(data, 2.0).unwrap()).hold_out(
            Wanted { rows: data.rows(), depth, size: depth },
            &(),
            |_, ranking| ranking.members.iter().map(|member| member.row as usize).collect(),
            |member, list| lists[member.row as usize] = list,
        );
        lists
    }

    #[test]
    fn a_full_ranking_lists_every_other_row_by_distance() {
        let data = grid(90, 2, 4, 3, 1);
        for (row, mut list) in rankings(&data, 89).into_iter().enumerate() {
            assert!(list.iter().map(|&other| squared_distance(&data, row, other)).is_sorted());
            list.push(row);
            list.sort_unstable();
            assert!(list.into_iter().eq(0..90));
        }
    }

    #[test]
    fn the_k_nearest_are_a_prefix_of_the_k_plus_one_nearest() {
        let data = grid(120, 4, 3, 3, 2);
        let full = rankings(&data, 119);
        for depth in [1, 2, 3, 7, 8, 40] {
            for (short, long) in rankings(&data, depth).iter().zip(&full) {
                assert_eq!(short[..], long[..depth]);
            }
        }
    }

    /// The χ² statistic has 9 degrees of freedom, and passes 45 with a chance of 10⁻⁶.
    #[test]
    fn identical_rows_are_drawn_evenly() {
        let mut tenths = [0.0; 10];
        for list in rankings(&grid(1000, 1, 1, 2, 3), 5) {
            list.into_iter().for_each(|row| tenths[row / 100] += 1.0);
        }
        let statistic: f64 =
            tenths.iter().map(|seen| (seen - 500.0) * (seen - 500.0) / 500.0).sum();
        assert!(statistic < 45.0, "{tenths:?}");
    }
}
