//! The `[survey]` table.

use super::fault::Checked;
use super::values::{OneOrMany, count, distinct, each};
use crate::require;
use estimator::MAX_POINTS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_TEST_POINTS: u64 = 100_000_000;
const MAX_LIST: usize = 100;

/// The settings of the survey's studies.
#[derive(Clone, Debug, Serialize)]
pub struct SurveySettings {
    /// The test points for each sample, if the file sets them.
    pub test_points: Option<usize>,
    /// Whether to run under both rules for equally distant points.
    pub both_distance_ties: bool,
    /// The share of the sample that the holdout estimate tests on.
    pub holdout: f64,
    /// The deviations ε. Without any, the study chooses.
    pub epsilon: Vec<f64>,
    /// The numbers J of points to keep.
    pub kept: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [survey] table")]
pub struct SurveyTable {
    /// The test points that measure each sample's risk. The default is 1000, or 4m if that is more
    /// and the study looks at single samples.
    test_points: Option<f64>,
    /// Whether to run under both rules for equally distant points, in place of `rule.distance_ties`.
    both_distance_ties: bool,
    /// For "error-estimates": the share of the sample that the holdout estimate tests on.
    holdout: f64,
    /// For "error-estimates" and "condensed-bound": a list of deviations ε. The defaults are ten
    /// steps of 0.25/√m, and 0.1.
    epsilon: OneOrMany<f64>,
    /// For "condensed-bound": a list of the numbers J of points to keep.
    kept: OneOrMany<f64>,
}

impl Default for SurveyTable {
    fn default() -> Self {
        Self {
            test_points: None,
            both_distance_ties: false,
            holdout: 1.0 / 3.0,
            epsilon: OneOrMany::default(),
            kept: OneOrMany::Many(vec![2.0, 4.0, 8.0]),
        }
    }
}

impl SurveyTable {
    pub fn resolve(&self) -> Checked<SurveySettings> {
        let Self { test_points, both_distance_ties, holdout, .. } = *self;
        let test_points = test_points.map(|x| count("survey.test_points", x, 2..=MAX_TEST_POINTS));
        let test_points = test_points.transpose()?.map(|points| points as usize);
        require!(
            holdout > 0.0 && holdout < 1.0,
            "survey.holdout",
            "holdout is a share of the sample; give one between 0 and 1"
        );
        let epsilon = list("survey.epsilon", &self.epsilon, |key, &epsilon| {
            require!(
                (1e-9..=1.0).contains(&epsilon),
                key,
                "ε is a difference between two error rates; give one from 1e-9 to 1"
            );
            Ok(epsilon)
        })?;
        let kept =
            list("survey.kept", &self.kept, |key, &j| Ok(count(key, j, 1..=MAX_POINTS)? as usize))?;
        require!(!kept.is_empty(), "survey.kept", "this list is empty; give at least one value");
        Ok(SurveySettings { test_points, both_distance_ties, holdout, epsilon, kept })
    }
}

/// A short list without repeats, whose items pass `check`.
fn list<T>(
    key: &str,
    given: &OneOrMany<f64>,
    check: fn(&str, &f64) -> Checked<T>,
) -> Checked<Vec<T>> {
    let given = given.as_slice();
    require!(
        given.len() <= MAX_LIST,
        key,
        "this list passes the limit of {MAX_LIST} values; shorten it"
    );
    distinct(key, given)?;
    each(key, given, check)
}
