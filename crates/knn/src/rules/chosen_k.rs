//! The k whose deleted estimate is least on the sample at hand.

use super::NamedRule;
use crate::counting::RunningMajority;
use crate::{Model, Neighbourhood, Rule, Ties, Voter};
use std::sync::Arc;

/// Unless votes are equal, each k that is tried is this much above the last. A deleted estimate
/// cannot tell nearer ones apart.
const STEP: f64 = 1.15;

/// Chooses among the rules of one family. Of equally good values of k, it takes the least.
#[derive(Clone, Debug)]
pub struct ChosenK {
    rules: Vec<Arc<dyn Rule>>,
    /// How ties are settled, if the rules are the majorities of 1, 2, 3, … neighbours.
    majorities: Option<Ties>,
}

impl ChosenK {
    /// Tries k from 1 to `most`.
    pub fn new(family: NamedRule, most: usize, dimension: usize, ties: Ties) -> Self {
        let majorities = (family == NamedRule::default()).then_some(ties);
        let step = if majorities.is_some() { 1.0 } else { STEP };
        let ks = std::iter::successors(Some(1), |&k| Some((k + 1).max((k as f64 * step) as usize)));
        let rules = ks.take_while(|k| *k <= most.max(1)).map(|k| family.rule(k, dimension, ties));
        Self { rules: rules.collect(), majorities }
    }

    /// The votes that it counts at each row, beyond one pass over the neighbours.
    pub fn votes_read(&self) -> usize {
        if self.majorities.is_some() { 0 } else { self.rules.iter().map(|rule| rule.k()).sum() }
    }

    /// The chance that each rule gets a row right from the others.
    fn hits(&self, rules: &[Arc<dyn Rule>], label: usize, near: &Neighbourhood) -> Vec<f32> {
        let classes = near.model.classes();
        let is_strict = near.neighbours.is_sorted_by(|a, b| a.distance < b.distance);
        if let Some(ties) = self.majorities.filter(|_| is_strict && !near.neighbours.is_empty()) {
            let mut majority = RunningMajority::new(classes);
            let mut labels = near.labels();
            return Vec::from_iter(rules.iter().map(|_| {
                if let Some(next) = labels.next() {
                    majority.add(next);
                }
                majority.chance(label, ties)
            }));
        }
        let mut chances = vec![0.0; classes];
        Vec::from_iter(rules.iter().map(|rule| {
            near.decide(&**rule, &mut chances);
            chances[label] as f32
        }))
    }
}

impl Rule for ChosenK {
    fn k(&self) -> usize {
        self.rules[self.rules.len() - 1].k()
    }

    /// Before it has seen a sample, it is the rule with k = 1.
    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        self.rules[0].decide(&voters[..1], chances);
    }

    fn fit(&self, model: &Model) -> Option<Arc<dyn Rule>> {
        let fit = |rule: &Arc<dyn Rule>| rule.fit(model).unwrap_or_else(|| rule.clone());
        let rules = Vec::from_iter(self.rules.iter().map(fit));
        let labels = model.labels();
        let mut totals = vec![0.0; rules.len()];
        let Ok(()) = model.stream_left_out(
            0..labels.len(),
            self.k(),
            1 << 12,
            |row, near| Ok::<_, std::convert::Infallible>(self.hits(&rules, labels[row], near)),
            |_, hits| totals.iter_mut().zip(hits).for_each(|(total, hit)| *total += f64::from(hit)),
        );
        let best = (0..rules.len()).min_by(|&a, &b| totals[b].total_cmp(&totals[a]))?;
        Some(rules[best].clone())
    }
}
