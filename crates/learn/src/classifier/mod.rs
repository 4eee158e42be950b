//! A nearest-neighbour classifier that makes its own choices, and can be kept.
//!
//! A few [`VoteKind`]s are tried under two [`Viewpoint`]s, on rows that the metric was not learned from,
//! and blended. So each probability is still a weighted vote of near rows.
//!
//! ```
//! use common::Unobserved;
//! use learn::Dataset;
//! use learn::classifier::{Classifier, Settings};
//!
//! let points = [0.0, 1.0, 2.0, 3.0, 10.0, 11.0, 12.0, 13.0];
//! let data = Dataset::new(1, &points, &[0, 0, 0, 0, 1, 1, 1, 1])?;
//! let classifier = Classifier::fit(&data, &Settings::default(), &Unobserved)?;
//! let probabilities = classifier.probabilities(&knn::Rows::new(1, vec![11.5]), &Unobserved)?;
//! assert_eq!(classifier.decide(&probabilities), 1);
//! # Ok::<(), learn::DataError>(())
//! ```

mod assessment;
mod blend;
mod predict;
mod scaler;
mod settings;
#[cfg(test)]
mod tests;
mod trial;
mod view;
mod vote;

pub use assessment::Assessment;
pub use predict::Decider;
pub use settings::{Learning, Scaling, Settings, Viewpoint};
pub use vote::{MAX_KRIGED, VoteKind};

use super::dataset::check_rows;
use super::metric::Stretch;
use super::{Criterion, DataError, Dataset, MAX_CLASSES, Steps, ranking};
use blend::{Blend, Calibration};
use common::Observer;
use knn::{Costs, Model, Rows};
use rayon::prelude::*;
use scaler::Scaler;
use serde::{Deserialize, Serialize};
use settings::Candidates;

/// A fitted classifier. Classes have the labels that its [`Dataset`] was given.
#[derive(Clone, Debug)]
pub struct Classifier {
    recipe: Recipe,
    examples: Examples,
    losses: Costs,
    /// For each of the recipe's panels, the examples' images and their model.
    views: Vec<(Rows, Model)>,
}

/// All that fitting chose and learned. With the [`Examples`], it makes the classifier again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    panels: Vec<Panel>,
    calibration: Calibration,
    /// The loss of each decision (outer) under each truth (inner), unless each error costs 1.
    losses: Option<Vec<Vec<f64>>>,
    assessment: Option<Assessment>,
}

/// The votes that are taken under one distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panel {
    /// The distance.
    pub viewpoint: Viewpoint,
    /// The votes.
    pub votes: Vec<WeightedVote>,
    scaler: Scaler,
    stretch: Option<Stretch>,
}

/// One vote in the blend.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeightedVote {
    /// How it weighs neighbours.
    pub vote: VoteKind,
    /// Their number.
    pub k: usize,
    /// Its share of the whole blend.
    pub weight: f64,
}

/// The rows that vote.
#[derive(Clone, Debug)]
pub struct Examples {
    /// Their points, unscaled.
    pub rows: Rows,
    /// Their labels.
    pub labels: Vec<usize>,
    /// The number by which each is known: at first, its place in the table.
    pub numbers: Vec<usize>,
}

impl Classifier {
    /// Makes whatever choices the settings leave open, and estimates the error that they lead to.
    pub fn fit(
        data: &Dataset,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<Self, DataError> {
        let (classes, losses) = (data.classes(), given_losses(data, &settings.criterion)?);
        let labels: Vec<usize> =
            data.labels().iter().map(|&class| data.given_label(class)).collect();
        let mut priors = vec![0.0; classes];
        for (class, size) in data.class_sizes().into_iter().enumerate() {
            priors[data.given_label(class)] = size as f64 / data.rows() as f64;
        }
        let candidates = Candidates::new(settings, data.rows(), data.dimension())?;
        let scalers = candidates.viewpoints.iter().map(|&viewpoint| Scaler::new(viewpoint, data));
        let scalers = scalers.collect::<Result<Vec<_>, _>>()?;
        let scaled: Vec<Rows> = scalers.iter().map(|scaler| scaler.apply(data.as_rows())).collect();

        let is_settled = settings.skip_trial && candidates.count() == 1;
        let folds = if is_settled { Vec::new() } else { trial::folds(data) };
        let steps = Steps::new(observer, "fitting", (folds.len() + 1) * scalers.len());
        let cases = trial::cases((data, &scaled), &candidates, &folds, &steps)?;
        let is_grouped = data.groups().is_some();
        let assess = || Assessment::of_cases(&cases, (&candidates, &priors), &losses, is_grouped);
        let assessment = (!cases.is_empty()).then(assess);
        let Blend { weights, calibration } =
            Blend::new(&candidates, &Vec::from_iter(&cases), &priors);

        let panel = |(index, scaler): (usize, Scaler)| {
            let (viewpoint, first) = (candidates.viewpoints[index], index * candidates.votes.len());
            let votes = candidates.votes.iter().zip(&weights.as_slice()[first..]);
            let votes = votes.map(|(&(vote, k), &weight)| WeightedVote { vote, k, weight });
            let votes: Vec<_> = votes.filter(|vote| vote.weight > 0.0).collect();
            let learn = || viewpoint.learn(data, &scaled[index]);
            let panel =
                (!votes.is_empty()).then(|| Panel { viewpoint, votes, scaler, stretch: learn() });
            steps.advance().map(|()| panel)
        };
        let panels = scalers.into_par_iter().enumerate().map(panel);
        let panels = panels.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let losses = (settings.criterion != Criterion::Error)
            .then(|| (0..classes).map(|class| losses.of_deciding(class).to_vec()).collect());
        let numbers = (0..data.rows()).map(|row| data.given_row(row)).collect();
        let examples = Examples { rows: data.as_rows().clone(), labels, numbers };
        Self::new(Recipe { panels, calibration, losses, assessment }, examples)
    }

    /// Makes a classifier from its parts, which must fit together.
    pub fn new(recipe: Recipe, examples: Examples) -> Result<Self, DataError> {
        let (Examples { rows, labels, numbers }, classes) =
            (&examples, recipe.calibration.classes());
        let are_labelled = [labels.len(), numbers.len()] == [rows.len(); 2]
            && labels.iter().all(|label| *label < classes);
        if rows.is_empty() || !are_labelled || !recipe.fits(rows.width()) {
            return Err(DataError::Shape);
        }
        check_rows(rows)?;
        let losses =
            recipe.losses.clone().map_or_else(|| Some(Costs::zero_one(classes)), Costs::new);
        let losses = losses.filter(|losses| losses.classes() == classes).ok_or(DataError::Shape)?;
        let view = |panel: &Panel| {
            let (images, space) = (panel.images(rows), panel.viewpoint.space(rows.width())?);
            let model = ranking::fit(&space, &images, labels.clone(), classes);
            Ok((images, model))
        };
        let views = recipe.panels.par_iter().map(view).collect::<Result<_, DataError>>()?;
        Ok(Self { recipe, examples, losses, views })
    }

    /// What fitting chose and learned.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The rows that vote, in an order that depends on their content alone.
    pub fn examples(&self) -> &Examples {
        &self.examples
    }

    /// Gives each example a new number, such as its line in a file.
    pub fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        self.examples.numbers.iter_mut().for_each(|number| *number = new(*number));
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.recipe.calibration.classes()
    }

    /// The class with the least expected cost under these probabilities. Of several, it is the first.
    pub fn decide(&self, probabilities: &[f64]) -> usize {
        match self.recipe.losses {
            Some(_) => assessment::decide(probabilities, &self.losses),
            None => (0..probabilities.len())
                .min_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]))
                .unwrap_or(0),
        }
    }
}

impl Panel {
    fn images(&self, rows: &Rows) -> Rows {
        view::images(&self.scaler.apply(rows), self.stretch.as_ref())
    }
}

impl Recipe {
    /// The distances and votes that were chosen.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// How the classifier fared on held-out rows, unless there were too few or the trial was skipped.
    pub fn assessment(&self) -> Option<&Assessment> {
        self.assessment.as_ref()
    }

    fn fits(&self, width: usize) -> bool {
        let classes = self.calibration.classes();
        let votes = || self.panels.iter().flat_map(|panel| &panel.votes);
        let is_usable = |vote: &WeightedVote| {
            vote.weight > 0.0
                && vote.k > 0
                && (vote.vote != VoteKind::Kriging || vote.k <= MAX_KRIGED)
        };
        let has_width = |panel: &Panel| {
            panel.scaler.fits(width) && panel.stretch.as_ref().is_none_or(|it| it.width() == width)
        };
        classes <= MAX_CLASSES
            && self.calibration.is_sound()
            && self.panels.iter().all(|panel| has_width(panel) && !panel.votes.is_empty())
            && votes().all(is_usable)
            && (votes().map(|vote| vote.weight).sum::<f64>() - 1.0).abs() < 1e-6
    }
}

/// The criterion's losses, by the labels that the table was given.
fn given_losses(data: &Dataset, criterion: &Criterion) -> Result<Costs, DataError> {
    let (classes, losses) = (data.classes(), criterion.losses(data)?);
    let mut given = vec![vec![0.0; classes]; classes];
    for decided in 0..classes {
        for (truth, loss) in losses.of_deciding(decided).iter().enumerate() {
            given[data.given_label(decided)][data.given_label(truth)] = *loss;
        }
    }
    Costs::new(given).ok_or(DataError::NotFinite)
}
