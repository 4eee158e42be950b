//! The survey's cells, and their independent reference samples.
//!
//! A cell is one problem, metric, tie rule and m. It holds every k, so that one search serves them all.

use super::Survey;
use crate::experiment::{Case, Experiment, SurveySettings};
use crate::study::metrics::{NamedSpace, metrics};
use anyhow::Result;
use estimator::survey::{Classifier, Reference, Risk, Setup};
use knn::{DistanceTies, Rule, Vote};
use sim::Support;
use std::collections::btree_map::{BTreeMap, Entry};

/// One reference sample of a cell.
pub struct Trial<'a> {
    pub setup: Setup<'a>,
    pub sample: Reference,
    pub votes: &'a [Vote],
    pub settings: &'a SurveySettings,
    tests: usize,
    test_seed: u64,
}

impl Trial<'_> {
    pub fn rules(&self) -> Vec<&dyn Rule> {
        self.votes.iter().map(|vote| vote as &dyn Rule).collect()
    }

    /// Each rule's L_m. Every call uses the same test points, so that differences are paired.
    pub fn risks(&self, classifier: &Classifier, rules: &[&dyn Rule]) -> Vec<Risk> {
        classifier.risks(rules, self.tests, &mut sim::stream(self.test_seed, &[]))
    }

    /// The L_m of each vote on the whole sample.
    pub fn own_risks(&self) -> Vec<Risk> {
        self.risks(&self.setup.classifier(&self.sample), &self.rules())
    }
}

pub struct Cell<'a> {
    experiment: &'a Experiment,
    pub case: &'a Case,
    pub metric: NamedSpace,
    pub distance_ties: DistanceTies,
    pub m: usize,
    /// The place of its problem, metric and tie rule in the experiment's lists.
    pub place: [usize; 3],
    /// The place of each vote's k in `rule.k`.
    pub ks: Vec<usize>,
    pub tests: usize,
}

impl Cell<'_> {
    pub fn votes(&self) -> Vec<Vote> {
        let rule = &self.experiment.rule;
        let vote =
            |&k: &usize| rule.vote(rule.k[k].at(self.m as u64), self.case.problem.dimension());
        self.ks.iter().map(vote).collect()
    }

    /// A replicate's sample extends the same replicate's at every smaller m.
    pub fn trial<'a>(&'a self, votes: &'a [Vote], replicate: usize) -> Trial<'a> {
        let Experiment { seed, survey: settings, .. } = self.experiment;
        let (problem, space) = (&*self.case.problem, &self.metric.space);
        let setup = Setup { problem, space, distance_ties: self.distance_ties };
        let sample = setup.draw(self.m, &mut sim::stream(*seed, &[0, replicate as u64]));
        let test_seed = sim::derive_seed(*seed, &[1, replicate as u64, self.m as u64]);
        Trial { setup, sample, votes, settings, tests: self.tests, test_seed }
    }

    /// The rough processor seconds to find one point's neighbours and count their votes.
    pub fn search_seconds(&self) -> f64 {
        let (m, n) = (self.m as f64, self.case.problem.dimension());
        let ks = self.ks.iter().map(|&k| self.experiment.rule.k[k].at(self.m as u64) as f64);
        let listed = match self.case.problem.support() {
            Support::Atoms(points) => {
                ks.sum::<f64>() + m * (n * self.ks.len()) as f64 / points.len() as f64
            }
            _ => ks.sum(),
        };
        let compared = m.min(20.0 * listed * 1.6f64.powi(n as i32));
        1e-9 * (250.0 + 30.0 * listed + 0.3 * compared * n as f64)
    }
}

/// Whether the experiment runs under both rules for equally distant points.
pub fn has_both_distance_ties(experiment: &Experiment) -> bool {
    experiment.survey.both_distance_ties || experiment.study == "ties"
}

/// The cells of the problem in this place.
pub(super) fn of_case<'a>(
    experiment: &'a Experiment,
    survey: &dyn Survey,
    case_place: usize,
) -> Result<Vec<Cell<'a>>> {
    let (case, rule) = (&experiment.cases[case_place], &experiment.rule);
    let tie_rules = match has_both_distance_ties(experiment) {
        true => vec![DistanceTies::Random, DistanceTies::Share],
        false => vec![rule.distance_ties],
    };
    let (mut cells, mut metrics_by_k) = (Vec::new(), BTreeMap::new());
    for &m in &experiment.sampling.m {
        // Optimal weights can differ from one k to the next. Those that agree share a cell.
        let mut groups: Vec<(usize, NamedSpace, Vec<usize>)> = Vec::new();
        for (k_place, k) in rule.k.iter().map(|k| k.at(m)).enumerate() {
            if let Entry::Vacant(entry) = metrics_by_k.entry(k) {
                entry.insert(metrics(experiment, case, &rule.vote(k, case.problem.dimension()))?);
            }
            for (place, metric) in metrics_by_k[&k].iter().enumerate() {
                let matrix = metric.space.metric().matrix();
                let same = |other: &NamedSpace| other.space.metric().matrix() == matrix;
                match groups.iter_mut().find(|group| group.0 == place && same(&group.1)) {
                    Some((_, _, ks)) => ks.push(k_place),
                    None => groups.push((place, metric.clone(), vec![k_place])),
                }
            }
        }
        let m = m as usize;
        let usual_tests = if survey.looks_at_single_samples() { 4 * m } else { 0 }.max(1000);
        for (metric_place, metric, ks) in groups {
            for (tie_place, &distance_ties) in tie_rules.iter().enumerate() {
                cells.push(Cell {
                    experiment,
                    case,
                    metric: metric.clone(),
                    distance_ties,
                    m,
                    place: [case_place, metric_place, tie_place],
                    ks: ks.clone(),
                    tests: experiment.survey.test_points.unwrap_or(usual_tests),
                });
            }
        }
    }
    Ok(cells)
}
