//! Exact binomial tests and intervals.

use libm::{exp, lgamma, log, log1p};

/// How often an event happened in independent trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proportion {
    /// The trials in which it happened.
    pub count: usize,
    /// All the trials.
    pub trials: usize,
}

impl Proportion {
    /// Counts the true outcomes.
    pub fn of(outcomes: impl ExactSizeIterator<Item = bool>) -> Self {
        Self { trials: outcomes.len(), count: outcomes.filter(|happened| *happened).count() }
    }

    /// The share of the trials in which it happened.
    pub fn share(&self) -> f64 {
        self.count as f64 / self.trials as f64
    }

    /// The chance of a count this high or higher, if the event has this `probability`.
    pub fn chance_of_at_least(&self, probability: f64) -> f64 {
        if self.count == 0 || probability >= 1.0 {
            return 1.0;
        }
        let count = self.count as f64;
        let trials = self.trials as f64;
        if count < trials * probability {
            // Terms are summed away from the mode, where they shrink.
            return 1.0 - Self { count: self.count - 1, ..*self }.chance_of_at_most(probability);
        }
        let ways = lgamma(trials + 1.0) - lgamma(count + 1.0) - lgamma(trials - count + 1.0);
        let mut term =
            exp(ways + count * log(probability) + (trials - count) * log1p(-probability));
        let mut total = 0.0;
        for j in self.count..=self.trials {
            total += term;
            term *= (trials - j as f64) / (j + 1) as f64 * probability / (1.0 - probability);
            if term <= 1e-17 * total {
                break;
            }
        }
        total
    }

    /// The chance of a count this low or lower, if the event has this `probability`.
    pub fn chance_of_at_most(&self, probability: f64) -> f64 {
        self.opposite().chance_of_at_least(1.0 - probability)
    }

    /// Clopper and Pearson's 95% interval.
    pub fn interval(&self) -> (f64, f64) {
        (self.lower_limit(), 1.0 - self.opposite().lower_limit())
    }

    fn opposite(&self) -> Self {
        Self { count: self.trials - self.count, ..*self }
    }

    fn lower_limit(&self) -> f64 {
        let (mut low, mut high) = (0.0, self.share());
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            if self.chance_of_at_least(middle) < 0.025 { low = middle } else { high = middle }
        }
        low
    }
}
