//! Any rule, asked for its decision at each test point with the labels as they were drawn.

use super::draw::Draw;
use super::queries::Queries;
use crate::tally::Sums;
use crate::{Baseline, Cell};
use knn::{DistanceTies, Model, Neighbourhood, TieOrder};

/// The sums over the test points.
pub(super) fn sums(cell: &Cell, draw: &Draw, queries: &Queries) -> Sums {
    let order = match cell.distance_ties {
        DistanceTies::Random => TieOrder::Rows,
        DistanceTies::Share => TieOrder::Shared,
    };
    let (n, classes) = (cell.problem.dimension(), cell.problem.classes());
    let samples = draw.points().zip(draw.sample.labels.chunks(draw.m));
    let mut sums = Sums::default();
    for ((points, labels), share) in samples.zip(draw.shares(queries)) {
        let model = Model::new(&cell.space, points, labels.to_vec(), classes, order.clone());
        let rule = model.fitted(&*cell.rule);
        let score = |query: usize, near: &Neighbourhood| {
            let mut chances = vec![0.0; classes];
            near.decide(&*rule, &mut chances);
            let query = share.start + query;
            let posteriors = &queries.posteriors[query * classes..][..classes];
            score(cell, posteriors, &chances).scaled(queries.weights[query])
        };
        let points = &queries.points[share.start * n..share.end * n];
        sums += model.around(points, &[], rule.k(), score).into_iter().sum();
    }
    sums
}

/// The score of a decision that takes each class with these chances.
fn score(cell: &Cell, posteriors: &[f64], chances: &[f64]) -> Sums {
    let loss = |chances: &[f64]| -> f64 {
        let each = chances.iter().enumerate();
        each.map(|(class, chance)| chance * cell.costs.expected(class, posteriors)).sum()
    };
    let least = cell.costs.least(posteriors);
    let baseline = match (cell.baseline, cell.rule.as_vote()) {
        // These are shared votes on an atom. In the limit, its likeliest class wins.
        (Baseline::Limit, Some(vote)) => {
            let mut likeliest = posteriors.to_vec();
            vote.settle(&mut likeliest, []);
            loss(&likeliest)
        }
        _ => least,
    };
    Sums { excess: loss(chances) - baseline, baseline, regret: loss(chances) - least }
}
