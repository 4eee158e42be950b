//! What rules say about rows that are not the table's own.

use super::{Bounded, Rules, Scorer};
use crate::Transform;
use crate::progress::Steps;
use common::{Observer, Result, ensure};
use dataset::ranking::Reference;
use dataset::{Dataset, check_sizes};
use knn::Rows;

/// Rows to classify.
#[derive(Clone, Copy)]
pub struct NewRows<'a> {
    /// Their points, unscaled.
    pub points: &'a Rows,
    /// The label of each that has one. One that the table lacks comes after its own.
    pub truths: &'a [Option<usize>],
    /// The group of each, if they come in groups.
    pub groups: Option<&'a [usize]>,
}

/// What one rule says about them.
pub struct RuleAnswers {
    /// The label that it decides for each row.
    pub labels: Vec<u16>,
    /// Its error on those that have a label, if any has.
    pub error: Option<Bounded>,
}

impl NewRows<'_> {
    /// The answers of each rule, with `data` as the reference rows.
    ///
    /// Ties follow the tied rows alone, so neither a new row's place nor its units matter.
    pub fn classify(
        &self,
        data: &Dataset,
        transform: &Transform,
        rules: &Rules,
        observer: &dyn Observer,
    ) -> Result<Vec<RuleAnswers>> {
        let Self { points, truths, groups } = *self;
        ensure!(points.width() == data.dimension(), "the new rows must have the table's columns");
        check_sizes(points)?;
        let images = transform.apply(data.points());
        let space = transform.space(data.dimension())?;
        let reference =
            Reference::new(&space, &images, data.labels().into(), data.classes(), &rules.each);
        let scorer = Scorer::new_rows(truths, groups, &rules.losses);
        let mut answers = vec![scorer.blank(points.len()); rules.ks.len()];
        let steps = Steps::new(observer, "classifying new rows", points.len());
        let mut rows = 0..;
        for run in transform.apply(points).runs() {
            let decisions =
                reference.model.try_around(&run.to_vec(), &[], reference.depth(), |_, near| {
                    steps.advance().map(|()| rules.decide(&reference.ranking(data, near)))
                })?;
            for (decisions, row) in decisions.into_iter().zip(&mut rows) {
                decisions.record(row, &mut answers);
            }
        }
        let is_scored = !scorer.truths.is_empty();
        let finished = answers.into_iter().map(|answers| RuleAnswers {
            error: is_scored.then(|| scorer.mean_error(&scorer.errors(&answers))),
            labels: answers.decided,
        });
        Ok(finished.collect())
    }
}
