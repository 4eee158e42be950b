//! A vote under the metric that is learned from the sample at hand.

use common::Unobserved;
use dataset::{Dataset, learn_metric};
use knn::{Metric, Model, Rule, Space, TieOrder, Vote, Voter};

pub(super) struct LearnedMetricVote {
    pub vote: Vote,
    pub periods: Option<Vec<f64>>,
}

impl Rule for LearnedMetricVote {
    fn k(&self) -> usize {
        self.vote.k()
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        self.vote.decide(voters, chances);
    }

    /// A sample that teaches nothing, as one of a single class, keeps the model's own metric.
    fn decide_all(&self, model: &Model, points: &[f64]) -> Option<Vec<f64>> {
        let (labels, classes, n) = (model.labels(), model.classes(), model.point(0).len());
        let rows = Vec::from_iter((0..labels.len()).flat_map(|row| model.point(row)).copied());
        let matrix = learn_metric(&Dataset::new(n, &rows, labels).ok()?, &Unobserved).ok()?.matrix;
        let space = Space::new(Metric::new(2.0, &matrix).ok()?, self.periods.as_deref()).ok()?;
        let model = Model::new(&space, &rows, labels.to_vec(), classes, TieOrder::Rows);
        let decisions = model.around(points, &[], self.k(), |_, near| {
            let mut chances = vec![0.0; classes];
            near.decide(&self.vote, &mut chances);
            chances
        });
        Some(decisions.concat())
    }
}
