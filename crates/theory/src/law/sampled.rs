//! Any votes: labels are drawn at random, and the results are unbiased. All the votes hear the same
//! labels, and one whose weights begin with the last one's goes on from its count.

use super::TestPoints;
use knn::Vote;
use lanes::{LANES, Lanes, lanes, math, select, vectorised};
use rand::Rng;
use sim::Generator;

/// The elections held at each point for its slopes, which are covariances. Two are needed, and
/// four waste only a quarter on the mean.
const ELECTIONS: usize = 4;
/// A lead above this share of all the weights is clear of any tolerance for ties.
const CLEAR_LEAD: f64 = 1e3 * Vote::TIE_TOLERANCE;

pub(super) struct Sampled {
    counts: Vec<Count>,
    classes: usize,
    rank_factors: Vec<f64>,
}

/// One vote.
struct Count {
    vote: Vote,
    /// The ranks that the vote before it has already counted.
    counted: usize,
    clear_lead: f64,
}

/// The outcome of one draw of the labels.
struct Election {
    /// The cost of each vote's decision.
    costs: Vec<Lanes>,
    /// At vote · C + c, the sum of γ_j over the ranks that class c holds.
    factors: Vec<Lanes>,
}

impl Sampled {
    pub fn new(votes: Vec<Vote>, classes: usize, rank_factors: &[f64]) -> Self {
        let mut counts = Vec::<Count>::new();
        for vote in votes {
            let earlier = counts.last().map_or(&[][..], |last| last.vote.weights());
            let counted = if vote.weights().starts_with(earlier) { earlier.len() } else { 0 };
            let clear_lead = CLEAR_LEAD * vote.weights().iter().map(|w| w.abs()).sum::<f64>();
            counts.push(Count { vote, counted, clear_lead });
        }
        Self { counts, classes, rank_factors: rank_factors.to_vec() }
    }

    pub fn work(&self) -> f64 {
        let elections = if self.rank_factors[0] > 0.0 { ELECTIONS } else { 1 };
        let count = |count: &Count| 2 * (count.vote.weights().len() - count.counted) + 100;
        let counting = self.classes * self.counts.iter().map(count).sum::<usize>();
        (elections * (8 * self.rank_factors.len() + counting)) as f64
    }

    pub fn each_loss(
        &self,
        at: &mut TestPoints,
        random: &mut Generator,
        mut visit: impl FnMut(usize, Lanes),
    ) {
        for (place, cost) in self.elect(at, random).costs.into_iter().enumerate() {
            visit(place, cost);
        }
    }

    /// η_c (s_c − Σ η s) is the covariance of the cost with the sum of γ_j over the ranks that c holds.
    pub fn each_slopes(
        &self,
        at: &mut TestPoints,
        random: &mut Generator,
        mut visit: impl FnMut(usize, &TestPoints),
    ) {
        let elections: [_; ELECTIONS] = std::array::from_fn(|_| self.elect(at, random));
        for place in 0..self.counts.len() {
            vectorised!({
                let (first, mut mean) = (elections[0].costs[place], Lanes::ZERO);
                for election in &elections {
                    mean += (election.costs[place] - first) / ELECTIONS as f64;
                }
                for (class, posterior) in at.posteriors.iter().enumerate() {
                    let mut sum = Lanes::ZERO;
                    for Election { costs, factors } in &elections {
                        sum +=
                            (costs[place] - first - mean) * factors[place * self.classes + class];
                    }
                    let slope = sum / (*posterior * (ELECTIONS - 1) as f64);
                    at.slopes[class] = lanes!(|i| if sum[i] == 0.0 { 0.0 } else { slope[i] });
                }
            });
            at.centre_slopes();
            visit(place, at);
        }
    }

    fn elect(&self, at: &mut TestPoints, random: &mut Generator) -> Election {
        // A label is the class whose stretch of [0, 1) holds a uniform number.
        let uniforms = &mut at.scratch;
        uniforms.resize(self.rank_factors.len(), Lanes::ZERO);
        let mut edges = vec![Lanes::ZERO; self.classes + 1];
        let mut totals = vec![Lanes::ZERO; self.classes];
        let mut factors = totals.clone();
        let mut election = Election { costs: Vec::new(), factors: Vec::new() };
        vectorised!({
            for uniform in uniforms.iter_mut() {
                let seed = random.next_u64();
                *uniform = lanes!(|i| unit(sim::derive_seed(seed, &[i as u64])));
            }
            for (class, posterior) in at.posteriors.iter().enumerate() {
                edges[class + 1] = edges[class] + *posterior;
            }
            for count @ Count { vote, counted, .. } in &self.counts {
                for class in 0..self.classes {
                    let (low, high) = (edges[class], edges[class + 1]);
                    let (mut total, mut factor) = match counted {
                        0 => (Lanes::ZERO, Lanes::ZERO),
                        _ => (totals[class], factors[class]),
                    };
                    for (j, weight) in vote.weights().iter().enumerate().skip(*counted) {
                        let u = &uniforms[j];
                        let held =
                            lanes!(|i| if (low[i] <= u[i]) & (u[i] < high[i]) { 1.0 } else { 0.0 });
                        total += held * *weight;
                        factor += held * self.rank_factors[j];
                    }
                    (totals[class], factors[class]) = (total, factor);
                }
                election.costs.push(count.cost(&totals, &at.decision_costs, &edges, uniforms));
                election.factors.extend_from_slice(&factors);
            }
        });
        election
    }
}

impl Count {
    /// The cost of the decision. The vote itself settles the lanes that have no clear leader.
    #[inline(always)]
    fn cost(
        &self,
        totals: &[Lanes],
        costs: &[Lanes],
        edges: &[Lanes],
        uniforms: &[Lanes],
    ) -> Lanes {
        let (mut first, mut second, mut cost) = (totals[0], Lanes::splat(f64::MIN), costs[0]);
        for (total, own) in totals.iter().zip(costs).skip(1) {
            cost = select(&(*total - first), own, &cost);
            second = lanes!(|i| math::max(second[i], math::min(first[i], total[i])));
            first = lanes!(|i| math::max(first[i], total[i]));
        }
        let mut chances = [0.0; sim::MAX_CLASSES];
        let chances = &mut chances[..totals.len()];
        for lane in (0..LANES).filter(|&lane| first[lane] - second[lane] <= self.clear_lead) {
            chances.iter_mut().zip(totals).for_each(|(chance, total)| *chance = total[lane]);
            let label =
                |u: &Lanes| edges[1..totals.len()].partition_point(|edge| edge[lane] <= u[lane]);
            self.vote.settle(chances, uniforms[..self.vote.weights().len()].iter().map(label));
            cost[lane] = chances.iter().zip(costs).map(|(chance, own)| chance * own[lane]).sum();
        }
        cost
    }
}

/// A number in [0, 1) from the high bits of a word.
#[inline(always)]
fn unit(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - 1.0
}
