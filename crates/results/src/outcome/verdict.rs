//! Statements of the papers, and how they fared.

use common::Value;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// A margin of this many standard errors decides.
pub const DECISIVE: f64 = 5.0;

/// The verdict on "p = 2 with AᵀA ∝ H is best", at the largest m.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The value of each swept parameter.
    pub parameters: BTreeMap<String, Value>,
    /// The number of neighbours, or its formula.
    pub k: Value,
    /// The verdict.
    pub verdict: Status,
    /// The candidate's lead over its closest rival, in paired standard errors.
    pub margin: Option<f64>,
    /// That rival.
    pub closest_rival: Option<String>,
}

impl Verdict {
    /// Such as "dimension = 2, k = 1".
    pub fn setting(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, value)| format!("{name} = {value}"));
        common::wording::listed(parameters.chain([format!("k = {}", self.k)]))
    }
}

/// One statement of a paper, beside its measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The paper and equation, such as "Devroye and Wagner (7)".
    pub source: String,
    /// What is stated.
    pub stated: String,
    /// What was measured.
    pub measured: String,
    /// By how much, such as "41 standard errors".
    pub margin: String,
    /// The verdict.
    pub status: Status,
}

impl Claim {
    /// A statement of `source`, with what was measured, by what margin, and the verdict.
    pub fn new(
        source: &str,
        stated: &str,
        measured: String,
        margin: String,
        status: Status,
    ) -> Self {
        Self { source: source.into(), stated: stated.into(), measured, margin, status }
    }
}

/// How a statement fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The measurement agrees, by a clear margin.
    Confirmed,
    /// The measurement disagrees, by a clear margin.
    Contradicted,
    /// The measurement cannot tell.
    Undecided,
    /// The measurement shows the trend towards a limit, which simulation cannot prove.
    Illustrated,
}

impl Status {
    /// The verdict on an inequality that holds by this many standard errors.
    pub fn of_margin(margin: f64) -> Self {
        match margin {
            DECISIVE.. => Self::Confirmed,
            _ if margin <= -DECISIVE => Self::Contradicted,
            _ => Self::Undecided,
        }
    }

    /// The verdict on a limit, which a trend can show but not prove.
    pub fn illustrated_if(is_shown: bool) -> Self {
        if is_shown { Self::Illustrated } else { Self::Undecided }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
