//! What the theory says of each setting.

use super::Setting;
use knn::{DistanceTies, Vote};
use rayon::prelude::*;
use sim::Support;
use theory::{Computed, Curvature, Prediction};

/// A setting, with what the theory says of it.
#[derive(Debug)]
pub struct Predicted<'a> {
    pub setting: &'a Setting,
    /// R*.
    pub bayes_risk: Computed,
    /// There is none unless the setting has a [fixed vote](Setting::fixed_vote).
    pub prediction: Option<Prediction>,
}

impl<'a> Predicted<'a> {
    /// Works out the theory of each setting. Neighbours of one problem share what they can.
    pub fn all(settings: &[&'a Setting]) -> Vec<Self> {
        let alike =
            settings.par_chunk_by(|a, b| a.case_index == b.case_index && a.costs() == b.costs());
        alike.flat_map(Self::of_one_problem).collect()
    }

    fn of_one_problem(settings: &[&'a Setting]) -> Vec<Self> {
        let (problem, costs) = (&*settings[0].case.problem, settings[0].costs());
        let bayes_risk = theory::bayes_risk(problem, &costs);
        let predict = |&setting: &&'a Setting| {
            let prediction = setting.fixed_vote().map(|vote| {
                let mut prediction = theory::predict(problem, &vote, &costs);
                if let (Support::Atoms(atoms), DistanceTies::Share) =
                    (problem.support(), setting.rule.distance_ties)
                {
                    prediction.limit_risk.value = shared_limit(setting, &vote, atoms);
                }
                prediction
            });
            Self { setting, bayes_risk, prediction }
        };
        settings.par_iter().map(predict).collect()
    }

    /// H, where Theorem 1 applies.
    pub fn curvature(&self) -> Option<&Curvature> {
        self.prediction.as_ref().filter(|prediction| prediction.applies())?.curvature.as_ref()
    }

    /// The predicted c2 of a metric.
    pub fn c2(&self, metric: &knn::Metric) -> Option<Computed> {
        Some(self.curvature()?.c2(metric.p(), metric.matrix()))
    }

    /// The powers of 1/m in the series for the excess.
    ///
    /// Where Theorem 1 applies they are 2i/n + j. Edges and tails bring in every multiple of 1/n
    /// from the second on, and jumps or very heavy tails the first as well.
    pub fn exponents(&self) -> Vec<f64> {
        let Some(prediction) = &self.prediction else { return Vec::new() };
        let n = self.setting.dimension();
        let occurs = |power: &usize| match (prediction.applies(), &prediction.curvature) {
            _ if self.setting.case.problem.density().is_none() => false,
            (true, _) => {
                *power >= 2 && (power.is_multiple_of(2) || (n % 2 == 1 && *power >= n + 2))
            }
            (false, curvature) => *power >= 2 || curvature.is_none(),
        };
        // Sixteen leave a choice of seven, the most that a fit takes, even where only even ones occur.
        (1..=16).filter(occurs).map(|power| power as f64 / n as f64).collect()
    }
}

/// R∞ when tied points share the votes: at each atom, the likeliest class wins.
fn shared_limit(setting: &Setting, vote: &Vote, atoms: &[f64]) -> f64 {
    let (problem, costs) = (&*setting.case.problem, setting.costs());
    let loss = |joint: &[f64]| {
        let mut chances = joint.to_vec();
        vote.settle(&mut chances, []);
        let losses = (0..chances.len()).map(|class| chances[class] * costs.expected(class, joint));
        losses.sum::<f64>()
    };
    problem.joint_at(atoms).chunks(problem.classes()).map(loss).sum()
}
