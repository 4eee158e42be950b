//! All that Theorem 1 says about one problem and one vote.

use crate::{Computed, Curvature, Hypothesis, NoCurvature};
use knn::{Costs, Vote};
use sim::Problem;

/// All that Theorem 1 says about one problem and one vote.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// R∞, which needs none of the hypotheses.
    pub limit_risk: Computed,
    /// The theorem's hypotheses, and which of them hold.
    pub hypotheses: Vec<Hypothesis>,
    /// H, wherever its integral converges. It predicts c₂ only if the theorem
    /// [applies](Self::applies).
    pub curvature: Option<Curvature>,
    /// Why there is no H, if there is none.
    pub no_curvature: Option<NoCurvature>,
}

impl Prediction {
    /// Whether every hypothesis holds.
    pub fn applies(&self) -> bool {
        self.hypotheses.iter().all(|hypothesis| hypothesis.holds)
    }
}

/// Computes R∞ and H, and checks the hypotheses. `costs` has a row for each of the problem's classes.
pub fn predict(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Prediction {
    let curvature = Curvature::new(problem, vote, costs);
    Prediction {
        limit_risk: crate::limit_risk(problem, vote, costs),
        hypotheses: crate::hypotheses(problem),
        no_curvature: curvature.as_ref().err().copied(),
        curvature: curvature.ok(),
    }
}
