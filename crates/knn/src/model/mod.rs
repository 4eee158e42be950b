//! A fitted classifier: labelled rows that are ready for search.

mod neighbourhood;
mod rule;
mod sites;
#[cfg(test)]
mod tests;

pub use neighbourhood::Neighbourhood;
pub use rule::{Electorate, Rule};
pub use sites::TiedRows;

use crate::{Index, Neighbour, Queries, Reach, Rows, Space};
use sites::Sites;
use std::convert::Infallible;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// How a model orders rows that are equally far from a query.
#[derive(Clone, Debug, PartialEq)]
pub enum TieOrder {
    /// As they are stored, which is fair if that order is random.
    Rows,
    /// By a uniform Z for each row: the row whose Z is closest to the query's comes first.
    Uniforms(Vec<f64>),
    /// Not at all: they share their ranks' votes (Stone 1977).
    Shared,
    /// By a fresh draw for each query, from a seed for each row. Copies of a point are searched as
    /// one, so a table of many duplicates costs no more than its distinct rows.
    Drawn(Vec<u64>),
}

/// Labelled rows, ready to classify with any [`Rule`].
#[derive(Clone, Debug)]
pub struct Model {
    /// Holds the sites if there are any, and otherwise the rows.
    index: Index,
    sites: Option<Sites>,
    labels: Vec<usize>,
    classes: usize,
    order: TieOrder,
}

impl Model {
    /// Takes finite points, one after another, and a label below `classes` for each.
    ///
    /// # Panics
    /// If the labels, or the uniforms or seeds of the `order`, do not fit the points.
    pub fn new(
        space: &Space,
        points: &[f64],
        labels: Vec<usize>,
        classes: usize,
        order: TieOrder,
    ) -> Self {
        let n = space.metric().dimension();
        if matches!(order, TieOrder::Drawn(_)) {
            return Self::of_rows(space, &Rows::new(n, points.to_vec()), labels, classes, order);
        }
        assert_eq!(points.len(), n * labels.len());
        Self { index: Index::new(space, points), sites: None, labels, classes, order }.checked()
    }

    /// As [`new`](Self::new). Rows with many columns are shared, not copied.
    pub fn of_rows(
        space: &Space,
        rows: &Rows,
        labels: Vec<usize>,
        classes: usize,
        order: TieOrder,
    ) -> Self {
        assert_eq!(rows.len(), labels.len());
        let sites = matches!(order, TieOrder::Drawn(_)).then(|| Sites::new(rows, &labels));
        let index = match &sites {
            Some(sites) => Index::of_rows(space, &rows.select(&sites.first_rows())),
            None => Index::of_rows(space, rows),
        };
        Self { index, sites, labels, classes, order }.checked()
    }

    fn checked(self) -> Self {
        assert!(self.labels.iter().all(|label| *label < self.classes));
        match &self.order {
            TieOrder::Uniforms(uniforms) => assert_eq!(uniforms.len(), self.labels.len()),
            TieOrder::Drawn(seeds) => assert_eq!(seeds.len(), self.labels.len()),
            TieOrder::Rows | TieOrder::Shared => {}
        }
        self
    }

    /// The label of each row.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The coordinates of a row.
    pub fn point(&self, row: usize) -> &[f64] {
        self.index.point(self.sites.as_ref().map_or(row, |sites| sites.site_of(row)))
    }

    /// The rule to use on these rows: `rule` itself, unless it [learns](Rule::fit) from them.
    pub fn fitted<'r>(
        &self,
        rule: &'r dyn Rule,
    ) -> impl Deref<Target = dyn Rule + 'r> + Sync + use<'r> {
        Fitted(rule, rule.fit(self))
    }

    /// The `k` nearest rows to each point. Rows that tie with the k-th follow it, unless the
    /// [`TieOrder`] is `Rows` or `Drawn`.
    pub fn neighbours(&self, points: &[f64], k: usize) -> Vec<Vec<Neighbour>> {
        self.around(points, &[], k, |_, near| near.neighbours.to_vec())
    }

    /// The rule's probability of each class at each point.
    pub fn probabilities(&self, rule: &dyn Rule, points: &[f64]) -> Vec<Vec<f64>> {
        let rule = self.fitted(rule);
        self.around(points, &[], rule.k(), |_, near| near.probabilities(&*rule))
    }

    /// The class that the rule most likely decides at each point.
    pub fn predictions(&self, rule: &dyn Rule, points: &[f64]) -> Vec<usize> {
        let rule = self.fitted(rule);
        self.around(points, &[], rule.k(), |_, near| near.prediction(&*rule))
    }

    /// The prediction for each row from the other rows. A rule that learns does so once, from all.
    pub fn leave_one_out(&self, rule: &dyn Rule) -> Vec<usize> {
        let rule = self.fitted(rule);
        self.left_out(0..self.labels.len(), rule.k(), |_, near| near.prediction(&*rule))
    }

    /// Visits the `k` nearest rows to each point, on any thread, and gives the results in order.
    ///
    /// `uniforms` holds one for each point, to settle its ties. If it is empty, they are settled
    /// alike for all points that have the same neighbours.
    pub fn around<T: Send>(
        &self,
        points: &[f64],
        uniforms: &[f64],
        k: usize,
        visit: impl Fn(usize, &Neighbourhood) -> T + Sync,
    ) -> Vec<T> {
        let visit = |query, near: &Neighbourhood| Ok::<_, Infallible>(visit(query, near));
        let Ok(results) = self.try_around(points, uniforms, k, visit);
        results
    }

    /// As [`around`](Self::around), but stops soon after a visit fails.
    pub fn try_around<T: Send, E: Send>(
        &self,
        points: &[f64],
        uniforms: &[f64],
        k: usize,
        visit: impl Fn(usize, &Neighbourhood) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let n = self.index.dimension();
        self.index.try_map(Queries::Points(points), self.reach(k), |query, found| {
            let (point, uniform) = (&points[query * n..][..n], uniforms.get(query).copied());
            let Some((sites, seeds)) = self.sites() else {
                return visit(query, &Neighbourhood::new(self, point, found, &[], uniform));
            };
            let seed = uniform.map(f64::to_bits);
            let (neighbours, ties) = sites.rank(&self.labels, seeds, found, None, k, seed);
            visit(query, &Neighbourhood::new(self, point, &neighbours, &ties, None))
        })
    }

    /// Visits the `k` nearest other rows to each of these rows, and gives the results in order.
    pub fn left_out<T: Send>(
        &self,
        rows: Range<usize>,
        k: usize,
        visit: impl Fn(usize, &Neighbourhood) -> T + Sync,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(rows.len());
        let visit = |row, near: &Neighbourhood| Ok::<_, Infallible>(visit(row, near));
        let collect = |row, result| results.push((row, result));
        let Ok(()) = self.stream_left_out(rows, k, usize::MAX, visit, collect);
        results.sort_unstable_by_key(|(row, _)| *row);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// As [`left_out`](Self::left_out), but stops soon after a visit fails, and hands the results to
    /// `collect` after each `batch` of searches. Their order is fixed, but need not be the rows'.
    pub fn stream_left_out<T: Send, E: Send>(
        &self,
        rows: Range<usize>,
        k: usize,
        batch: usize,
        visit: impl Fn(usize, &Neighbourhood) -> Result<T, E> + Sync,
        mut collect: impl FnMut(usize, T),
    ) -> Result<(), E> {
        let Some((sites, seeds)) = self.sites() else {
            for batch in Vec::from_iter(rows).chunks(batch) {
                let results =
                    self.index.try_map(self.queries(batch), self.reach(k), |at, found| {
                        let (row, uniform) = (batch[at], self.uniforms().get(batch[at]).copied());
                        visit(
                            row,
                            &Neighbourhood::new(self, &self.index.read(row), found, &[], uniform),
                        )
                    })?;
                batch.iter().zip(results).for_each(|(&row, result)| collect(row, result));
            }
            return Ok(());
        };
        let wanted = |site| sites.rows(site).enumerate().filter(|(_, row)| rows.contains(row));
        let searched = (0..self.index.len()).filter(|&site| wanted(site).next().is_some());
        for batch in Vec::from_iter(searched).chunks(batch) {
            let results =
                self.index.try_map(self.queries(batch), self.reach(k), |at, others| {
                    let (site, point) = (batch[at], &*self.index.read(batch[at]));
                    let found = [&[Neighbour { index: site, distance: 0.0 }], others].concat();
                    let visit_row = |(place, row): (usize, usize)| {
                        let (neighbours, ties) = sites.rank(
                            &self.labels,
                            seeds,
                            &found,
                            Some(place),
                            k,
                            Some(seeds[row]),
                        );
                        Ok((
                            row,
                            visit(row, &Neighbourhood::new(self, point, &neighbours, &ties, None))?,
                        ))
                    };
                    wanted(site).map(visit_row).collect::<Result<Vec<_>, E>>()
                })?;
            results.into_iter().flatten().for_each(|(row, result)| collect(row, result));
        }
        Ok(())
    }

    /// All the stored points together are searched faster than a list of them.
    fn queries<'a>(&self, stored: &'a [usize]) -> Queries<'a> {
        if stored.len() == self.index.len() { Queries::Others } else { Queries::OthersOf(stored) }
    }

    fn reach(&self, k: usize) -> Reach {
        if matches!(self.order, TieOrder::Rows) { Reach::Exactly(k) } else { Reach::WithTies(k) }
    }

    fn sites(&self) -> Option<(&Sites, &[u64])> {
        let TieOrder::Drawn(seeds) = &self.order else { return None };
        Some((self.sites.as_ref()?, seeds))
    }

    fn uniforms(&self) -> &[f64] {
        if let TieOrder::Uniforms(uniforms) = &self.order { uniforms } else { &[] }
    }
}

/// A rule, and what it became on a model's rows if it learns.
struct Fitted<'r>(&'r dyn Rule, Option<Arc<dyn Rule>>);

impl<'r> Deref for Fitted<'r> {
    type Target = dyn Rule + 'r;

    fn deref(&self) -> &Self::Target {
        self.1.as_deref().unwrap_or(self.0)
    }
}
