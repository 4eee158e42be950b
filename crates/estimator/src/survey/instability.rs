//! The chance that rules built from two independent samples decide differently at a new point.
//!
//! Sun, Qiao and Cheng (2016) call it classification instability.

use super::Setup;
use knn::Rule;
use sim::Generator;

impl Setup<'_> {
    /// An unbiased estimate of each rule's instability at the sample size `m`, from every pair among
    /// `samples` ≥ 2 samples, at `tests` points that they share.
    pub fn instability(
        &self,
        rules: &[&dyn Rule],
        m: usize,
        samples: usize,
        tests: usize,
        random: &mut Generator,
    ) -> Vec<f64> {
        let points = self.draw(tests, random);
        let classes = self.problem.classes();
        // For each test point, rule and class: the chances of that decision in the samples so far.
        let mut totals = vec![0.0; tests * rules.len() * classes];
        let mut agreements = vec![0.0; rules.len()];
        for _ in 0..samples {
            let sample = self.draw(m, random);
            let chances = self.classifier(&sample).chances(rules, &points);
            for (at, (total, chance)) in totals.iter_mut().zip(chances).enumerate() {
                agreements[at / classes % rules.len()] += *total * chance;
                *total += chance;
            }
        }
        let pairs = (tests * samples * (samples - 1) / 2) as f64;
        agreements.into_iter().map(|agreement| 1.0 - agreement / pairs).collect()
    }
}
