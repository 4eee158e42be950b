//! The law of a vote whose k labels are drawn independently from the posteriors η.
//!
//! It gives the loss, which is the expected cost of the decision, and the slopes
//! s_c = Σ_j γ_j ∂loss/∂q_{j,c}, where q_j is the law of the j-th label and γ_j = Γ(j + 2/n)/Γ(j).

mod majority;
mod recurrence;
mod sampled;
mod sequences;
#[cfg(test)]
mod tests;

pub(crate) use majority::majority_chance;

use knn::{Costs, Ties, Vote};
use lanes::{Lanes, lanes, vectorised};
use majority::Majority;
use sampled::Sampled;
use sequences::Sequences;
use sim::Generator;

/// The largest k for the recurrence over counts, whose terms reach eᵏ.
pub(crate) const MAX_EXACT_K: usize = 500;

/// A batch of test points, as a vote sees them.
pub(crate) struct TestPoints {
    /// η_c.
    pub posteriors: Vec<Lanes>,
    /// The expected cost r_c of deciding each class.
    pub decision_costs: Vec<Lanes>,
    /// s_c − Σ η s, after [`VoteLaw::slopes`].
    pub slopes: Vec<Lanes>,
    scratch: Vec<Lanes>,
}

impl TestPoints {
    pub fn new(classes: usize) -> Self {
        let zeros = || vec![Lanes::ZERO; classes];
        Self { posteriors: zeros(), decision_costs: zeros(), slopes: zeros(), scratch: Vec::new() }
    }

    /// Takes the joint densities g_c, and gives f. Where f is zero, so are the posteriors.
    pub fn move_to(&mut self, joint: &[Lanes], costs: &Costs) -> Lanes {
        vectorised!({
            let mixture = Lanes::total(joint);
            let inverse = lanes!(|i| if mixture[i] > 1e-300 { 1.0 / mixture[i] } else { 0.0 });
            for (posterior, g) in self.posteriors.iter_mut().zip(joint) {
                *posterior = *g * inverse;
            }
            for (decided, cost) in self.decision_costs.iter_mut().enumerate() {
                *cost = Lanes::combine(costs.of_deciding(decided), &self.posteriors);
            }
            mixture
        })
    }

    /// Subtracts Σ η s from each slope. The likeliest class's slope goes first, so that what is left
    /// of it stays accurate far out in a tail.
    fn centre_slopes(&mut self) {
        vectorised!({
            let (mut highest, mut pivot) = (Lanes::ZERO, Lanes::ZERO);
            for (posterior, slope) in self.posteriors.iter().zip(&self.slopes) {
                pivot = lanes!(|i| if posterior[i] > highest[i] { slope[i] } else { pivot[i] });
                highest = lanes!(|i| lanes::math::max(posterior[i], highest[i]));
            }
            let mut mean = Lanes::ZERO;
            for (posterior, slope) in self.posteriors.iter().zip(&mut self.slopes) {
                *slope -= pivot;
                mean += *posterior * *slope;
            }
            for slope in &mut self.slopes {
                *slope -= mean;
            }
        });
    }
}

/// The cheapest exact method for a vote or, where none is affordable, an unbiased one.
pub(crate) enum VoteLaw {
    Majority(Majority),
    Sequences(Sequences),
    Sampled(Sampled),
}

impl VoteLaw {
    /// A law that is asked only for its loss.
    pub fn of_loss(vote: &Vote, classes: usize) -> Self {
        let k = vote.weights().len();
        if !vote.is_majority() {
            return Self::new(vote, classes, &vec![0.0; k]);
        }
        // Labels are exchangeable, so the tie rule is immaterial, and with two classes an even k
        // does exactly as well as k − 1.
        let k = k - usize::from(classes == 2 && k.is_multiple_of(2));
        Self::new(&Vote::majority(k, Ties::Random), classes, &vec![0.0; k])
    }

    /// A law that is asked for its slopes in n dimensions.
    pub fn of_slopes(vote: &Vote, classes: usize, dimension: usize) -> Self {
        Self::new(vote, classes, &rank_factors(vote.weights().len(), dimension))
    }

    fn new(vote: &Vote, classes: usize, rank_factors: &[f64]) -> Self {
        let exact = if vote.is_majority() {
            Majority::new(classes, vote.ties(), rank_factors).map(Self::Majority)
        } else {
            Sequences::new(vote, classes, rank_factors).map(Self::Sequences)
        };
        exact.unwrap_or_else(|| Self::Sampled(Sampled::new(vote, classes, rank_factors)))
    }

    /// Whether results are random.
    pub fn is_sampled(&self) -> bool {
        matches!(self, Self::Sampled(_))
    }

    /// The rough number of operations for each point.
    pub fn work(&self) -> f64 {
        match self {
            Self::Majority(law) => law.work(),
            Self::Sequences(law) => law.work(),
            Self::Sampled(law) => law.work(),
        }
    }

    /// loss(η, …, η; η).
    pub fn loss(&self, at: &mut TestPoints, random: &mut Generator) -> Lanes {
        match self {
            Self::Majority(law) => law.loss(at),
            Self::Sequences(law) => law.loss(at),
            Self::Sampled(law) => law.loss(at, random),
        }
    }

    /// Writes the slopes at these points.
    pub fn slopes(&self, at: &mut TestPoints, random: &mut Generator) {
        at.slopes.fill(Lanes::ZERO);
        match self {
            Self::Majority(law) => law.add_slopes(at),
            Self::Sequences(law) => law.add_slopes(at),
            Self::Sampled(law) => law.add_slopes(at, random),
        }
        at.centre_slopes();
    }
}

/// γ_j = Γ(j + 2/n)/Γ(j), to which the j-th neighbour's mean squared distance is proportional.
fn rank_factors(k: usize, dimension: usize) -> Vec<f64> {
    let power = 2.0 / dimension as f64;
    let mut factors = vec![libm::tgamma(1.0 + power)];
    for j in 1..k {
        factors.push(factors[j - 1] * (j as f64 + power) / j as f64);
    }
    factors
}
