//! What each decision costs at a batch of test points, and the sums that their trials add up to.

use super::TrialSums;
use crate::Baseline;
use knn::Costs;
use lanes::{Lanes, lanes, math};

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

    /// Adds up the trials, given each one's limit risk, its gain in risk over that, and its weight.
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
