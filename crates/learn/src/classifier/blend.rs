//! Mixing the candidates' votes, and turning the mixture into probabilities.

use super::candidates::Candidates;
use lanes::{math, vectorised};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

/// The weight of ‖w − w₀‖² beside the summed Brier score, where w₀ is the usual blend. It is worth
/// about one row, so it matters only where the rows cannot tell the candidates apart.
const HABIT: f64 = 1.0;
/// A candidate with less weight than this is not worth its time.
const LEAST_WEIGHT: f64 = 0.02;
/// The floors and powers that calibration tries, and the penalty on the power's squared logarithm.
const FLOORS: [f64; 5] = [0.0003, 0.003, 0.02, 0.1, 0.4];
const POWERS: [f64; 8] = [0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0];
const POWER_PENALTY: f64 = 3.0;

/// What each candidate made of a row that was held out.
pub struct HeldRow {
    pub row: usize,
    pub truth: usize,
    /// For each candidate, each class's share of its vote.
    pub shares: Vec<f32>,
}

/// A class's probability is ∝ (its share of the vote + `floor` × its prior) ^ `power`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub priors: Vec<f64>,
    floor: f64,
    power: f64,
}

pub struct Blend {
    /// For each distance, each vote's weight. They sum to 1.
    pub weights: DVector<f64>,
    pub calibration: Calibration,
}

impl Blend {
    /// The blend with the least Brier score on the rows, calibrated for the least log loss.
    pub fn new(candidates: &Candidates, rows: &[&HeldRow], priors: &[f64]) -> Self {
        let weights = best_weights(candidates, rows, priors.len());
        let mixed = Vec::from_iter(rows.iter().flat_map(|row| mix(&weights, row)));
        Self { calibration: Calibration::new(&mixed, rows, priors), weights }
    }

    pub fn probabilities(&self, row: &HeldRow) -> Vec<f64> {
        let mut shares = Vec::from_iter(mix(&self.weights, row));
        self.calibration.apply(&mut shares);
        shares
    }
}

fn mix(weights: &DVector<f64>, row: &HeldRow) -> impl Iterator<Item = f64> {
    let classes = row.shares.len() / weights.len();
    (0..classes).map(move |class| {
        let shares = row.shares[class..].iter().step_by(classes);
        shares.zip(weights).map(|(share, weight)| f64::from(*share) * weight).sum()
    })
}

/// This is stacking with weights that are not negative (Breiman 1996).
fn best_weights(candidates: &Candidates, rows: &[&HeldRow], classes: usize) -> DVector<f64> {
    let count = candidates.count();
    let votes = candidates.votes.len();
    // For weights that sum to 1, the summed Brier score is wᵀ G w, with G the errors' products.
    let mut products = DMatrix::zeros(count, count);
    let mut errors = Vec::new();
    for row in rows {
        errors.clone_from(&row.shares);
        errors.iter_mut().skip(row.truth).step_by(classes).for_each(|share| *share -= 1.0);
        for (i, ours) in errors.chunks_exact(classes).enumerate() {
            for (j, theirs) in errors.chunks_exact(classes).enumerate().take(i + 1) {
                products[(i, j)] +=
                    f64::from(ours.iter().zip(theirs).map(|(a, b)| a * b).sum::<f32>());
            }
        }
    }
    products.fill_upper_triangle_with_lower_triangle();

    let among = |allowed: &[usize]| {
        let share = votes as f64 / allowed.len() as f64;
        let usual = |i, _| if i % votes == 0 && allowed.contains(&i) { share } else { 0.0 };
        let weights = least_on_simplex(&products, &DVector::from_fn(count, usual), allowed);
        let least = LEAST_WEIGHT.min(weights.max());
        let kept = weights.map(|weight| if weight < least { 0.0 } else { weight });
        &kept / kept.sum()
    };
    let all = Vec::from_iter(0..count);
    let choices = all.chunks(if candidates.is_exclusive { votes } else { count });
    let score = |weights: &DVector<f64>| weights.dot(&(&products * weights));
    let best = choices.map(among).min_by(|a, b| score(a).total_cmp(&score(b)));
    best.expect("there is a candidate")
}

/// Lowers wᵀ G w + habit · ‖w − usual‖², by moving weight from the worst candidate to the best.
fn least_on_simplex(
    products: &DMatrix<f64>,
    usual: &DVector<f64>,
    allowed: &[usize],
) -> DVector<f64> {
    // Each step is exact along its line, and a few dozen settle the weights to a percent.
    const STEPS: usize = 100;
    let mut weights = usual.clone();
    for _ in 0..STEPS {
        let slopes = products * &weights + (&weights - usual) * HABIT;
        let by_slope = |a: &&usize, b: &&usize| slopes[**a].total_cmp(&slopes[**b]);
        let worst = allowed.iter().filter(|&&i| weights[i] > 0.0).max_by(by_slope);
        let (Some(&i), Some(&j)) = (allowed.iter().min_by(by_slope), worst) else { break };
        let bend = products[(i, i)] + products[(j, j)] - 2.0 * products[(i, j)] + 2.0 * HABIT;
        let step = ((slopes[j] - slopes[i]) / bend).min(weights[j]);
        weights[i] += step;
        weights[j] -= step;
    }
    weights
}

impl Calibration {
    /// With no rows, the shares are left as they are.
    fn new(mixed: &[f64], rows: &[&HeldRow], priors: &[f64]) -> Self {
        let classes = priors.len();
        let mut best = Self { priors: priors.to_vec(), floor: 0.0, power: 1.0 };
        let mut least_loss = f64::INFINITY;
        let mut logs = mixed.to_vec();
        let mut raised = mixed.to_vec();
        let each_prior = priors.repeat(rows.len());
        for floor in FLOORS.into_iter().filter(|_| !rows.is_empty()) {
            vectorised!(for ((log, share), prior) in logs.iter_mut().zip(mixed).zip(&each_prior) {
                *log = math::ln(math::max(*share, 0.0) + floor * prior);
            });
            let of_truths = logs.chunks_exact(classes).zip(rows).map(|(logs, row)| logs[row.truth]);
            let of_truths: f64 = of_truths.sum();
            for power in POWERS {
                let of_totals: f64 = vectorised!({
                    raised.iter_mut().zip(&logs).for_each(|(to, log)| *to = math::exp(power * log));
                    let mut totals =
                        Vec::from_iter(raised.chunks_exact(classes).map(|row| row.iter().sum()));
                    totals.iter_mut().for_each(|total| *total = math::ln(*total));
                    totals.iter().sum()
                });
                let loss = of_totals - power * of_truths + POWER_PENALTY * math::ln(power).powi(2);
                if loss < least_loss {
                    least_loss = loss;
                    best = Self { floor, power, ..best };
                }
            }
        }
        best
    }

    /// Turns shares that sum to 1, of which some may be negative, into probabilities.
    pub fn apply(&self, shares: &mut [f64]) {
        for (share, prior) in shares.iter_mut().zip(&self.priors) {
            let floored = share.max(0.0) + self.floor * prior;
            *share = if self.power == 1.0 { floored } else { math::pow(floored, self.power) };
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
    }

    pub fn is_sound(&self) -> bool {
        let is_fraction = |x| (0.0..=1.0).contains(x);
        self.priors.iter().chain([&self.floor]).all(is_fraction)
            && (0.1..10.0).contains(&self.power)
    }
}
