//! The `[problem]` table.

mod build;
mod kinds;
mod layout;
mod noise;
mod sampled;
mod scope;
mod sweep;

pub use layout::ProblemTable;
pub use scope::evaluate;
pub use sweep::ProblemSweep;

use super::fault::Checked;
use common::Value;
use knn::Costs;
use rayon::prelude::*;
use scope::Scope;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// One problem of a sweep.
#[derive(Clone, Debug)]
pub struct Case {
    /// The value of each swept parameter.
    pub parameters: Vec<Value>,
    /// The value of every parameter, for formulas.
    pub names: std::collections::BTreeMap<String, f64>,
    /// Such as "dimension = 3"; empty without a sweep.
    pub label: String,
    /// The problem. Under label noise, its labels are the recorded ones.
    pub problem: Arc<dyn sim::Problem>,
    /// The noise on the reference labels.
    pub label_noise: Option<sim::LabelNoise>,
    /// Text that changes when the problem does, and only then. It keys saved work.
    pub fingerprint: String,
}

impl Case {
    /// The costs against this problem's labels whose means are `costs` against the true labels.
    pub fn corrected(&self, costs: Costs) -> Costs {
        let Some(noise) = &self.label_noise else { return costs };
        let row = |decided| noise.corrected(costs.of_deciding(decided));
        Costs::new((0..costs.classes()).map(row).collect()).unwrap_or(costs)
    }
}

impl ProblemTable {
    /// Checks that the keys suit the kind, and writes out the swept numbers. The `rules` may
    /// use them too.
    pub fn sweep(&self, rules: &Json) -> Checked<ProblemSweep> {
        kinds::find(self)?.check_keys(self)?;
        ProblemSweep::new(self, rules)
    }

    /// Builds every problem of the sweep.
    pub fn cases(&self, sweep: &ProblemSweep) -> Checked<Vec<Case>> {
        let kind = kinds::find(self)?;
        let build = |index| {
            let scope = Scope(sweep.case(index));
            let swept = || scope.0.iter().filter(|(variable, _)| variable.is_swept);
            let label =
                Vec::from_iter(swept().map(|(each, value)| format!("{} = {value}", each.name)));
            let label = label.join(", ");
            let built = (kind.build)(self, &scope).and_then(|clean| self.with_noise(clean, &scope));
            let ((problem, description), label_noise) =
                built.map_err(|fault| fault.in_case(&label))?;
            let hash = xxhash_rust::xxh3::xxh3_128(description.as_bytes());
            let parameters = swept().map(|(_, value)| (*value).clone()).collect();
            Ok(Case {
                parameters,
                names: scope.names(),
                label,
                problem,
                label_noise,
                fingerprint: format!("{} {hash:032x}", kind.name),
            })
        };
        // Batches stop soon after a fault, and always report the first one.
        let mut cases = Vec::new();
        for batch in Vec::from_iter(0..sweep.cases()).chunks(64) {
            for case in batch.par_iter().copied().map(build).collect::<Vec<Checked<Case>>>() {
                cases.push(case?);
            }
        }
        Ok(cases)
    }

    /// The table, with its ranges written out.
    pub fn to_json(&self, sweep: &ProblemSweep) -> Json {
        let mut json = json!(self);
        for variable in sweep.0.iter().filter(|variable| variable.is_swept) {
            let home = if variable.is_parameter { &mut json["parameters"] } else { &mut json };
            home[&variable.name] = json!(variable.values);
        }
        json
    }
}

fn kind_names() -> Vec<&'static str> {
    kinds::names()
}

fn standard_names() -> Vec<&'static str> {
    sim::STANDARD_PROBLEMS.iter().map(|problem| problem.name).collect()
}
