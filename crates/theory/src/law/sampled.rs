//! Any vote: labels are drawn at random, and the results are unbiased.

use super::TestPoints;
use knn::Vote;
use lanes::{LANES, Lanes, lanes, vectorised};
use rand::Rng;
use sim::Generator;

/// The elections held at each point for its slopes, which are covariances. Two are needed, and
/// four waste only a quarter on the mean.
const ELECTIONS: usize = 4;

pub(crate) struct Sampled {
    vote: Vote,
    classes: usize,
    rank_factors: Vec<f64>,
}

impl Sampled {
    pub fn new(vote: &Vote, classes: usize, rank_factors: &[f64]) -> Self {
        Self { vote: vote.clone(), classes, rank_factors: rank_factors.to_vec() }
    }

    pub fn work(&self) -> f64 {
        let elections = if self.rank_factors[0] > 0.0 { ELECTIONS } else { 1 };
        (elections * (self.rank_factors.len() * (8 + 2 * self.classes) + 100 * self.classes)) as f64
    }

    pub fn loss(&self, at: &mut TestPoints, random: &mut Generator) -> Lanes {
        self.elect(at, random).0
    }

    /// η_c (s_c − Σ η s) is the covariance of the cost with the sum of γ_j over the ranks that c holds.
    pub fn add_slopes(&self, at: &mut TestPoints, random: &mut Generator) {
        let elections: [_; ELECTIONS] = std::array::from_fn(|_| self.elect(at, random));
        vectorised!({
            let mut mean = Lanes::ZERO;
            for (cost, _) in &elections {
                mean += (*cost - elections[0].0) / ELECTIONS as f64;
            }
            for (class, posterior) in at.posteriors.iter().enumerate() {
                let mut sum = Lanes::ZERO;
                for (cost, factors) in &elections {
                    sum += (*cost - elections[0].0 - mean) * factors[class];
                }
                let slope = sum / (*posterior * (ELECTIONS - 1) as f64);
                at.slopes[class] = lanes!(|i| if sum[i] == 0.0 { 0.0 } else { slope[i] });
            }
        });
    }

    /// Draws the labels once. Gives the decision's cost, and each class's sum of γ_j.
    fn elect(&self, at: &mut TestPoints, random: &mut Generator) -> (Lanes, Vec<Lanes>) {
        // A label is the class whose stretch of [0, 1) holds a uniform number.
        let uniforms = &mut at.scratch;
        uniforms.resize(self.rank_factors.len(), Lanes::ZERO);
        let mut edges = vec![Lanes::ZERO; self.classes + 1];
        let (mut totals, mut factors) = (Vec::new(), Vec::new());
        vectorised!({
            for uniform in uniforms.iter_mut() {
                let seed = random.next_u64();
                *uniform = lanes!(|i| unit(sim::derive_seed(seed, &[i as u64])));
            }
            for (class, posterior) in at.posteriors.iter().enumerate() {
                let (low, high) = (edges[class], edges[class] + *posterior);
                let (mut total, mut factor) = (Lanes::ZERO, Lanes::ZERO);
                for (j, u) in uniforms.iter().enumerate() {
                    let held =
                        lanes!(|i| if (low[i] <= u[i]) & (u[i] < high[i]) { 1.0 } else { 0.0 });
                    total += held * self.vote.weights()[j];
                    factor += held * self.rank_factors[j];
                }
                edges[class + 1] = high;
                totals.push(total);
                factors.push(factor);
            }
        });
        let mut cost = Lanes::ZERO;
        let mut chances = vec![0.0; self.classes];
        for lane in 0..LANES {
            for (chance, total) in chances.iter_mut().zip(&totals) {
                *chance = total[lane];
            }
            let label =
                |u: &Lanes| edges[1..self.classes].partition_point(|edge| edge[lane] <= u[lane]);
            self.vote.settle(&mut chances, uniforms.iter().map(label));
            cost[lane] = chances.iter().zip(&at.decision_costs).map(|(p, r)| p * r[lane]).sum();
        }
        (cost, factors)
    }
}

/// A number in [0, 1) from the high bits of a word.
#[inline(always)]
fn unit(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - 1.0
}
