//! What formats 1 and 2 have in common: lists of doubles, whose meaning lies in their order.

use crate::framework::Address;
use crate::saved::Entries;
use estimator::Measurement;
use experiment::Experiment;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::cell::OnceCell;
use theory::{Computed, Effort, Theory};
use xxhash_rust::xxh3::xxh3_128;

/// A whole set of shards of format 1 or 2.
pub struct OldShards<'a> {
    pub experiment: &'a Experiment,
    pub survey: OldSurveyKeys,
    entries: Entries,
    /// R* of each problem, once it is wanted.
    bayes_risks: Vec<OnceCell<Computed>>,
}

/// The keys of `[survey]` that their layout depends on.
#[derive(Deserialize)]
pub struct OldSurveyKeys {
    pub test_points: Option<usize>,
    pub both_distance_ties: bool,
    pub holdout: f64,
    pub kept: Vec<usize>,
}

impl<'a> OldShards<'a> {
    pub fn new(experiment: &'a Experiment, entries: Entries) -> Self {
        let survey = serde_json::from_value(experiment.resolved()["survey"].take())
            .expect("planning checks these keys, and fills them in");
        let bayes_risks = vec![OnceCell::new(); experiment.cases.len()];
        Self { experiment, survey, entries, bayes_risks }
    }

    /// A measurement of R_m as today's shards hold it, given one without regrets.
    ///
    /// A regret is the excess where that is over R*, and otherwise the risk less R*.
    pub fn simulated(
        &self,
        address: &Address,
        engine: &str,
        matrix: &[f64],
        mut measurement: Measurement,
    ) -> Json {
        let setting = address.setting();
        if setting.fixed_vote().is_some() {
            let bayes = self.bayes_risks[setting.case_index].get_or_init(|| {
                Theory::new(setting.problem(), &setting.costs(), Effort::Quick).bayes_risk()
            });
            measurement.regrets = measurement.risks.iter().map(|risk| risk - bayes.value).collect();
            // A numerical error is a bound, so half of it is a standard error that covers.
            measurement.allowances.regret = bayes.error / 2.0;
        } else {
            measurement.regrets = measurement.excesses.clone();
        }
        json!({ "engine": engine, "matrix": matrix, "measurement": measurement })
    }

    /// The numbers that are stored under the hash of this text.
    pub fn numbers(&self, key: &str) -> Option<Vec<f64>> {
        let (words, _) = self.entries.get(&xxh3_128(key.as_bytes()))?.as_chunks();
        Some(words.iter().copied().map(f64::from_le_bytes).collect())
    }

    /// How many numbers a study of the survey had for each sample and k. The others have none.
    pub fn sample_width(&self) -> Option<usize> {
        Some(match &*self.experiment.study {
            "ties" | "cover-hart" | "consistency" => 1,
            "convergence" => 2,
            "error-estimates" => 5,
            "local-rules" => 6,
            "condensing" => 20,
            "condensed-bound" => 3 * self.survey.kept.len(),
            _ => return None,
        })
    }

    /// The samples of a survey's cell, from the numbers of one replicate after another.
    pub fn samples(&self, address: &Address, numbers: &[f64]) -> Option<Json> {
        let sample = |x: &[f64]| {
            let each = |width, part: fn(&[f64]) -> Json| Json::from_iter(x.chunks(width).map(part));
            match &*self.experiment.study {
                "convergence" => estimate(x),
                "error-estimates" => {
                    json!({ "risk": estimate(x), "deleted": x[2], "holdout": x[3], "resubstitution": x[4] })
                }
                "local-rules" => each(2, |x| json!({ "risk": x[0], "squared_miss": x[1] })),
                "condensing" => each(4, |x| json!({ "kept": x[0], "risk": x[1], "gap": x[3] })),
                "condensed-bound" => {
                    each(3, |x| json!({ "error": x[0], "risk": estimate(&x[1..]) }))
                }
                _ => json!(x[0]),
            }
        };
        let width = self.sample_width()?;
        let replicates = numbers.chunks_exact(width * address.settings.len());
        Some(replicates.map(|all| Json::from_iter(all.chunks(width).map(sample))).collect())
    }
}

pub fn estimate(numbers: &[f64]) -> Json {
    json!({ "value": numbers[0], "std_error": numbers[1] })
}
