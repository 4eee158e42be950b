//! Any rule, asked for its decision at each test point with the labels as they were drawn.

use super::draw::{Draw, Listed};
use crate::tally::Sums;
use crate::{Baseline, Cell};
use knn::{DistanceTies, Model, Neighbourhood, TieOrder};

/// The sums over the first `queries` of the listed test points.
pub(super) fn sums(cell: &Cell, draw: &Draw, listed: &Listed, queries: usize) -> Sums {
    let order = match cell.distance_ties {
        DistanceTies::Random => TieOrder::Rows,
        DistanceTies::Share => TieOrder::Shared,
    };
    let (sample, classes) = (&draw.sample, cell.problem.classes());
    let model = Model::new(&cell.space, &sample.points, sample.labels.clone(), classes, order);
    let rule = model.fitted(&*cell.rule);
    let score = |query: usize, near: &Neighbourhood| {
        let posteriors = draw.posteriors(query..query + 1);
        let loss = |chances: &[f64]| -> f64 {
            let each = chances.iter().enumerate();
            each.map(|(class, chance)| chance * cell.costs.expected(class, posteriors)).sum()
        };
        let mut chances = posteriors.to_vec();
        let baseline = match (cell.baseline, cell.rule.as_vote()) {
            // These are shared votes on an atom. In the limit, its likeliest class wins.
            (Baseline::Limit, Some(vote)) => {
                vote.settle(&mut chances, []);
                loss(&chances)
            }
            _ => cell.costs.least(posteriors),
        };
        near.decide(&*rule, &mut chances);
        let (loss, least) = (loss(&chances), cell.costs.least(posteriors));
        Sums { excess: loss - baseline, baseline, regret: loss - least }
            .scaled(listed.weights[query])
    };
    let points = &listed.points[..queries * cell.problem.dimension()];
    model.around(points, &[], rule.k(), score).into_iter().sum()
}
