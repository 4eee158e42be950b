//! Majorities under a metric that is not fixed in advance. They read a whole sample or the true
//! densities, so they classify new points only.

mod dann;
mod learned;
mod local_metric;
mod query_metric;

use crate::RuleWork;
use knn::{Rule, Vote};
use sim::Problem;
use std::sync::Arc;

/// A way to choose the metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adaptive {
    /// The matrix of `learn-metric`, fitted to each sample.
    Learned,
    /// At each point, from the classes of its neighbours (Hastie and Tibshirani 1996).
    Dann,
    /// At each point, along the true posteriors' gradients (Short and Fukunaga 1981).
    Gradient,
    /// At each point, so that the true densities' curvature cancels (Noh, Zhang and Lee 2010).
    Curvature,
}

impl Adaptive {
    /// Every way.
    pub const ALL: [Self; 4] = [Self::Learned, Self::Dann, Self::Gradient, Self::Curvature];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Learned => "learned",
            Self::Dann => "dann",
            Self::Gradient => "gradient",
            Self::Curvature => "curvature",
        }
    }

    /// What its rule does besides voting.
    pub fn work(self) -> RuleWork {
        if self == Self::Learned { RuleWork::LearnsMetric } else { RuleWork::ScansSample }
    }

    /// The rule that holds this vote under such a metric. `None` if the problem lacks the densities.
    pub fn rule(self, vote: Vote, problem: &Arc<dyn Problem>) -> Option<Arc<dyn Rule>> {
        let periods = problem.support().periods();
        Some(match self {
            Self::Learned => Arc::new(learned::LearnedMetricVote { vote, periods }),
            Self::Dann => Arc::new(dann::Dann { vote, periods }),
            Self::Gradient | Self::Curvature => {
                problem.density()?;
                let follows_gradient = self == Self::Gradient;
                Arc::new(local_metric::LocalMetric {
                    vote,
                    periods,
                    problem: problem.clone(),
                    follows_gradient,
                })
            }
        })
    }
}
