//! What formats 1 and 2 have in common: lists of doubles, whose meaning lies in their order.
//!
//! They are converted to today's entries before anything else sees them. All here is a record of
//! the releases that wrote them, and must not follow changes to today's code.

use crate::plan::Plan;
use crate::study::Address;
use common::Result;
use experiment::Experiment;
use knn::{Costs, Vote};
use nalgebra::DMatrix;
use results::storage::Entries;
use serde_json::{Value as Json, json};
use xxhash_rust::xxh3::xxh3_128;

/// A whole set of old shards.
pub struct Old<'a> {
    pub experiment: &'a Experiment,
    entries: &'a Entries,
}

impl Old<'_> {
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
            "condensed-bound" => 3 * self.experiment.survey.kept.len(),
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

/// Plans the experiment as the old releases meant it, and converts each cell that the shards hold.
pub fn convert(
    experiment: Experiment,
    entries: &Entries,
    measurement: fn(&Old, &Address) -> Option<Json>,
) -> Result<(Plan, Entries)> {
    let plan = Plan::with_optimum(experiment, optimal_weights)?;
    let old = Old { experiment: plan.experiment(), entries };
    let entry =
        |address: &Address| Some((address.key(), measurement(&old, address)?.to_string().into()));
    let entries = plan.study.addresses().into_iter().filter_map(entry).collect();
    Ok((plan, entries))
}

/// The root of H / (det H)^(1/n), rounded as it was then: format 1 names cells by its bits.
fn optimal_weights(
    problem: &dyn sim::Problem,
    vote: &Vote,
    costs: &Costs,
) -> Result<DMatrix<f64>, String> {
    let curvature =
        theory::Curvature::of_interior(problem, vote, costs).map_err(|why| why.to_string())?;
    curvature.best_weights().map_err(|why| why.to_string())?;
    let symmetric = |matrix: DMatrix<f64>| (&matrix + matrix.transpose()) / 2.0;
    let eigen = symmetric(curvature.h() / curvature.h().amax()).symmetric_eigen();
    let (vectors, values, n) = (eigen.eigenvectors, eigen.eigenvalues, problem.dimension());
    let mean = libm::exp(values.iter().map(|value| libm::log(*value)).sum::<f64>() / n as f64);
    let term = |i, j, at: usize| vectors[(i, at)] * (values[at] / mean).sqrt() * vectors[(j, at)];
    Ok(symmetric(DMatrix::from_fn(n, n, |i, j| (0..n).fold(0.0, |sum, at| sum + term(i, j, at)))))
}
