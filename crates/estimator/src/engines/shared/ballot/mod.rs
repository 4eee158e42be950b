//! The vote at a batch of test points, scored one neighbour at a time.
//!
//! Let V(s) be the expected cost once the nearest labels are s, if the other labels were drawn
//! from the test point's own posteriors η. Then V(∅) averages to R∞, and a neighbour whose label
//! has the law q moves the expected cost by Σ_c (q_c − η_c) · V(s, c). These *gains* add up to the
//! excess. Each is proportional to the small difference q − η, so nothing cancels.

pub(crate) mod ladder;
mod sampled;
mod weighted;

use crate::Baseline;
use crate::engines::shared::TrialSums;
use knn::automaton::Automaton;
use knn::{Costs, Vote};
use lanes::{Lanes, lanes, math};
use rand::RngExt;
use sim::Generator;
use std::sync::Arc;

/// What is at stake at a batch of test points.
pub(crate) struct Stakes {
    /// η_c.
    pub posteriors: Vec<Lanes>,
    /// The expected cost of deciding each class.
    pub losses: Vec<Lanes>,
}

impl Stakes {
    pub fn new(classes: usize) -> Self {
        Self { posteriors: vec![Lanes::ZERO; classes], losses: vec![Lanes::ZERO; classes] }
    }

    /// Brings the losses up to date with the posteriors.
    #[inline(always)]
    pub fn price(&mut self, costs: &Costs) {
        for (decided, loss) in self.losses.iter_mut().enumerate() {
            *loss = Lanes::combine(costs.of_deciding(decided), &self.posteriors);
        }
    }

    /// The cost of the best decision.
    #[inline(always)]
    pub fn least(&self) -> Lanes {
        let mut least = self.losses[0];
        for loss in &self.losses {
            least = lanes!(|i| math::min(least[i], loss[i]));
        }
        least
    }

    /// Adds up the trials, given each one's V(∅), total gain and weight.
    #[inline(always)]
    pub fn sums(&self, baseline: Baseline, limit: Lanes, gain: Lanes, weight: Lanes) -> TrialSums {
        let least = self.least();
        let regret = ((limit - least + gain) * weight).sum();
        let (excess, base) = match baseline {
            Baseline::Limit => ((gain * weight).sum(), limit),
            Baseline::Bayes => (regret, least),
        };
        TrialSums { excess, baseline: (base * weight).sum(), regret }
    }
}

/// A point that may be the next neighbour.
pub(crate) struct Candidate {
    /// b_c, the chance that it is a neighbour with label c.
    pub chances: Vec<Lanes>,
    /// b_c − η_c · Σb.
    pub tilts: Vec<Lanes>,
    /// 1 − Σb, the chance that it is not a neighbour.
    pub miss: Lanes,
}

impl Candidate {
    pub fn new(classes: usize) -> Self {
        let zeros = vec![Lanes::ZERO; classes];
        Self { chances: zeros.clone(), tilts: zeros, miss: Lanes::ZERO }
    }
}

/// One trial's vote, taken out of its batch to be finished alone.
pub(crate) struct Withdrawn {
    /// How many neighbours it has had.
    pub neighbours: usize,
    /// The factor on its further gains.
    pub weight: f64,
}

/// A way to keep track of the labels so far.
pub(crate) trait Ballot: Send {
    /// Moves to new test points.
    fn prepare(&mut self, stakes: &Stakes);

    /// Starts a vote in the lanes where `active` is 1, and gives an unbiased estimate of V(∅).
    fn open(&mut self, stakes: &Stakes, active: &Lanes, random: &mut Generator) -> Lanes;

    /// Counts a candidate, and gives the gain.
    fn cast(&mut self, stakes: &Stakes, candidate: &Candidate, random: &mut Generator) -> Lanes;

    /// Whether any vote is still open, after roulette on those whose mean weight, times
    /// `relevance`, is below 1.
    fn survives(&mut self, relevance: &Lanes, random: &mut Generator) -> bool;

    /// Positive in the lanes whose vote is open, and zero in the others.
    fn pending(&self) -> Lanes;

    /// Closes a lane's vote to further candidates. Gives `None` if nothing is left to finish.
    fn withdraw(&mut self, lane: usize, random: &mut Generator) -> Option<Withdrawn>;

    /// Counts a neighbour with these posteriors in the lane just withdrawn, and gives the gain.
    fn hear(&mut self, stakes: &Stakes, lane: usize, law: &[f64], random: &mut Generator) -> f64;
}

/// How a cell's votes are counted.
#[derive(Clone, Debug)]
pub(crate) enum Counting {
    /// Every state of the vote carries a weight, so the score is smooth in the random numbers.
    Weighted(Arc<Automaton>),
    /// There are too many states, and one is sampled. Each candidate's Σb must be at most 1.
    Sampled(Vote),
}

impl Counting {
    pub fn new(vote: &Vote, classes: usize, max_transitions: usize) -> Self {
        match Automaton::new(vote, classes, max_transitions) {
            Some(automaton) => Self::Weighted(Arc::new(automaton)),
            None => Self::Sampled(vote.clone()),
        }
    }

    pub fn ballot(&self, classes: usize) -> Box<dyn Ballot + '_> {
        match self {
            Self::Weighted(automaton) => Box::new(weighted::Weighted::new(automaton)),
            Self::Sampled(vote) => Box::new(sampled::Sampled::new(vote, classes)),
        }
    }

    /// The size of the machine that is followed, if one is.
    pub fn transitions(&self) -> Option<usize> {
        match self {
            Self::Weighted(automaton) => Some(automaton.transitions()),
            Self::Sampled(_) => None,
        }
    }
}

/// The index at which the running sum of `chances` passes `height`, if it does.
fn pick(chances: impl IntoIterator<Item = f64>, mut height: f64) -> Option<usize> {
    chances.into_iter().position(|chance| {
        height -= chance;
        height < 0.0
    })
}

/// A label from `law`, which sums to 1 up to rounding.
fn draw_label(law: impl IntoIterator<Item = f64>, random: &mut Generator) -> usize {
    pick(law, random.random()).unwrap_or(0)
}
