//! All that the theory says about one problem, for one vote or for many.

use crate::curvature::Request;
use crate::fourth_order::next_term;
use crate::{Computed, Curvature, Hypothesis, NextTerm, NoCurvature, hypotheses, risk};
use knn::{Costs, Metric, Vote};
use nalgebra::DMatrix;
use sim::{Problem, Support};

/// All that Theorem 1 says about one problem and one vote.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// R∞, which needs none of the hypotheses.
    pub limit_risk: Computed,
    /// The theorem's hypotheses, and which of them hold.
    pub hypotheses: Vec<Hypothesis>,
    /// Why c₂ is a prediction, if it is one.
    pub scope: Option<Scope>,
    /// H, wherever its integral converges. Without a `scope` it only suggests weights.
    pub curvature: Option<Curvature>,
    /// Why there is no H, if there is none.
    pub no_curvature: Option<NoCurvature>,
}

/// The ground on which c₂ is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every hypothesis of Theorem 1 holds.
    AsPrinted,
    /// A box's faces add a term that the paper leaves out.
    WithFaces,
    /// Normal classes are not bounded away from zero, but the integral for H converges.
    NormalTails,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::AsPrinted => "as printed",
            Self::WithFaces => "with faces",
            Self::NormalTails => "normal tails",
        })
    }
}

impl Prediction {
    /// Whether every hypothesis holds, so that the theorem stands as the paper prints it.
    pub fn applies(&self) -> bool {
        self.hypotheses.iter().all(|hypothesis| hypothesis.holds)
    }

    /// H, where its c₂ is a prediction.
    pub fn predicted(&self) -> Option<&Curvature> {
        self.scope.and(self.curvature.as_ref())
    }
}

/// How long an integral may take. One that converges quickly gets the same digits from either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Under a tenth of a second for each method that is tried.
    Quick,
    /// About a second for each.
    Thorough,
}

impl Effort {
    fn share(self) -> f64 {
        match self {
            Self::Quick => 0.1,
            Self::Thorough => 1.0,
        }
    }
}

/// The theory of one problem. Votes that are asked about together share their work, so each one's
/// last digits depend on the others.
#[derive(Clone, Copy, Debug)]
pub struct Theory<'a> {
    problem: &'a dyn Problem,
    costs: &'a Costs,
    effort: Effort,
}

impl<'a> Theory<'a> {
    /// `costs` has a row for each of the problem's classes.
    pub fn new(problem: &'a dyn Problem, costs: &'a Costs, effort: Effort) -> Self {
        Self { problem, costs, effort }
    }

    /// R* = ∫ f · (the least expected cost of a decision).
    pub fn bayes_risk(&self) -> Computed {
        risk::bayes(self.problem, self.costs, self.effort.share())
    }

    /// R∞ = ∫ f · loss(η, …, η; η), the risk of each vote as the reference sample grows without bound.
    pub fn limit_risks(&self, votes: &[Vote]) -> Vec<Computed> {
        risk::limits(self.problem, self.costs, votes, self.effort.share())
    }

    /// R∞, H and the hypotheses for each vote.
    pub fn predictions(&self, votes: &[Vote]) -> Vec<Prediction> {
        let (limits, curvatures) =
            rayon::join(|| self.limit_risks(votes), || self.curvatures(votes));
        let (shared, support) = (hypotheses::of_problem(self.problem), self.problem.support());
        let assemble = |(limit_risk, curvature): (Computed, Result<Curvature, NoCurvature>)| {
            let has_faces = curvature.as_ref().ok().map(Curvature::has_faces);
            let scope = has_faces.and_then(|has_faces| match support {
                Support::Space(_) => Some(Scope::NormalTails),
                _ if !shared.iter().all(|hypothesis| hypothesis.holds) => None,
                _ => Some(if has_faces { Scope::WithFaces } else { Scope::AsPrinted }),
            });
            let mut hypotheses = shared.clone();
            hypotheses
                .extend(self.problem.density().map(|_| hypotheses::of_edges(support, has_faces)));
            let no_curvature = curvature.as_ref().err().copied();
            Prediction { limit_risk, hypotheses, scope, curvature: curvature.ok(), no_curvature }
        };
        limits.into_iter().zip(curvatures).map(assemble).collect()
    }

    /// c₄ at p = 2 with the weights `a`. It is known on a torus where Theorem 1 applies, unless a
    /// density has narrow features or the vote has over 10⁵ moves between its states.
    pub fn next_term(&self, vote: &Vote, a: &DMatrix<f64>) -> Option<NextTerm> {
        let Support::Torus(sides) = self.problem.support() else { return None };
        let applies = hypotheses::of_problem(self.problem).iter().all(|it| it.holds);
        let (density, metric) =
            (self.problem.density().filter(|_| applies)?, Metric::new(2.0, a).ok()?);
        next_term(density, sides, (vote, self.costs), &metric, self.effort.share())
    }

    /// Haste must not pass for divergence, so a vote whose H does not settle gets the full effort.
    fn curvatures(&self, votes: &[Vote]) -> Vec<Result<Curvature, NoCurvature>> {
        use NoCurvature::{Divergent, Remote, Unresolved};
        let Self { problem, costs, effort } = *self;
        let request = Request { problem, costs, with_faces: true, effort: effort.share() };
        let mut curvatures = request.curvatures(votes);
        if effort == Effort::Quick {
            let is_unsettled =
                |place: &usize| matches!(curvatures[*place], Err(Divergent | Remote | Unresolved));
            let places = Vec::from_iter((0..votes.len()).filter(is_unsettled));
            let unsettled = Vec::from_iter(places.iter().map(|&place| votes[place].clone()));
            let second_tries = Request { effort: 1.0, ..request }.curvatures(&unsettled);
            places.into_iter().zip(second_tries).for_each(|(place, it)| curvatures[place] = it);
        }
        curvatures
    }
}

/// R*, with thorough effort. `costs` has a row for each class.
pub fn bayes_risk(problem: &dyn Problem, costs: &Costs) -> Computed {
    Theory::new(problem, costs, Effort::Thorough).bayes_risk()
}

/// R∞ for one vote, with thorough effort.
pub fn limit_risk(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Computed {
    Theory::new(problem, costs, Effort::Thorough).limit_risks(std::slice::from_ref(vote))[0]
}

/// R∞, H and the hypotheses for one vote, with thorough effort.
pub fn predict(problem: &dyn Problem, vote: &Vote, costs: &Costs) -> Prediction {
    Theory::new(problem, costs, Effort::Thorough).predictions(std::slice::from_ref(vote)).remove(0)
}
