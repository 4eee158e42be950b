//! A planned cell, and the rule that says when it has had enough trials.

use crate::engines::direct::DirectPlan;
use crate::engines::local::LocalPlan;
use crate::engines::profile::ProfilePlan;
use crate::engines::shared::terrain::Unseen;
use crate::run::tally::TrialSums;
use crate::{Cell, Engine, Measurement, REPLICATES, Stop, Tally};
use common::Estimate;

/// No precision counts as met with fewer trials than this, unless they are very costly. With about
/// a thousand each, the replicates' means are close to normal, as their standard error assumes.
const MIN_TRIALS: f64 = 32_768.0;
/// What those first trials may cost, in seconds, so that a loose precision is always quick.
const MIN_TRIALS_SECONDS: f64 = 0.5;
/// Without `max_trials`, a cell is capped at about this many seconds, by the cost formula: a grid
/// of a few dozen hopeless cells then still ends within the hour.
const DEFAULT_SECONDS: f64 = 120.0;
/// Without `max_trials`, an excess that may be zero is given up after about this many seconds. No
/// fraction of zero can be reached, and the rest of the cap would add under one digit.
const NEAR_ZERO_SECONDS: f64 = 4.0;

/// Replicates that agree this closely differ by rounding, and stretching them would move their mean.
const FLAT: f64 = 1e-14;

/// When to stop sampling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// The standard error to reach, as a fraction of the excess.
    pub precision: f64,
    /// A cap on the trials, in place of the default.
    pub max_trials: Option<u64>,
}

impl Goal {
    /// This precision, under the default cap.
    pub fn precision(precision: f64) -> Self {
        Self { precision, max_trials: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Method {
    Direct(DirectPlan),
    Local(Box<LocalPlan>),
    Profile(ProfilePlan),
}

/// A cell with its engine chosen.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) cell: Cell,
    pub(crate) method: Method,
    pub(crate) batch_trials: u64,
    pub(crate) batch_seconds: f64,
    /// A guess at one trial's variance, over the squared excess.
    pub(crate) relative_variance: f64,
    /// Bounds on the errors that all replicates share: absolute, and as a fraction of the result.
    pub(crate) rounding: f64,
    pub(crate) relative_error: f64,
    pub(crate) unseen: Unseen,
}

/// How far a job has got.
#[derive(Clone, Debug)]
pub enum Standing {
    /// It needs no more trials.
    Finished(Measurement),
    /// It needs more.
    Unfinished {
        /// The batches that each replicate needs before the next look.
        next_batches: u64,
        /// A guess at the processor seconds to the end.
        seconds_left: f64,
    },
}

impl Job {
    /// The cell.
    pub fn cell(&self) -> &Cell {
        &self.cell
    }

    /// The engine.
    pub fn engine(&self) -> Engine {
        match self.method {
            Method::Direct(_) => Engine::Direct,
            Method::Local(_) => Engine::Local,
            Method::Profile(_) => Engine::Profile,
        }
    }

    /// Bounds on the errors that all replicates share: absolute, and as a fraction of the result.
    fn shared_errors(&self) -> (f64, f64) {
        (self.rounding, self.relative_error + 16.0 * f64::EPSILON)
    }

    /// The processor seconds that the work in `tally` stands for, by the cost formula.
    pub fn seconds_spent(&self, tally: &Tally) -> f64 {
        tally.batches() as f64 * self.batch_seconds
    }

    /// The trials that fit in this many processor seconds, if one batch of each replicate does.
    pub fn trials_within(&self, seconds: f64) -> Option<u64> {
        let batches = (seconds / self.batch_seconds) as u64;
        (batches >= REPLICATES as u64).then_some(batches * self.batch_trials)
    }

    /// The time to reach a precision with independent trials.
    pub(crate) fn seconds_for(&self, precision: f64) -> f64 {
        self.relative_variance / (precision * precision) * self.batch_seconds
            / self.batch_trials as f64
    }

    /// Looks at each doubling in turn, so the answer does not depend on any work past the last one needed.
    pub fn standing(&self, tally: &Tally, goal: &Goal) -> Standing {
        let stage_seconds = REPLICATES as f64 * self.batch_seconds;
        let stage_trials = REPLICATES as u64 * self.batch_trials;
        let within = |batches: f64| (batches as u64).clamp(1, 1 << 40).ilog2();
        let first =
            within((MIN_TRIALS / stage_trials as f64).min(MIN_TRIALS_SECONDS / stage_seconds));
        let (near_zero, last) = match goal.max_trials {
            Some(cap) => (u32::MAX, within((cap / stage_trials) as f64)),
            None => (
                within(NEAR_ZERO_SECONDS / stage_seconds).max(first),
                within(DEFAULT_SECONDS / stage_seconds),
            ),
        };

        // On a lattice, the error usually falls much faster than with independent trials.
        let order = if self.engine() == Engine::Direct { 2.0 } else { 1.4 };
        let mut stage = first.min(last);
        let mut needed = self.seconds_for(1.0) / stage_seconds * libm::pow(goal.precision, -order);
        while let Some(mut measured) = self.measurement(tally, stage) {
            let Estimate { value, std_error } = measured.excess();
            let shortfall = std_error / (goal.precision * value.abs());
            let spread = Estimate::of_few(&measured.excesses).std_error;
            measured.stop = match stage {
                _ if shortfall <= 1.0
                    && spread > 0.0
                    && is_balanced(&measured.excesses, shortfall) =>
                {
                    Stop::Precise
                }
                _ if spread > 0.0
                    && spread < 0.5 * (self.rounding + measured.relative_error * value.abs()) =>
                {
                    Stop::Rounding
                }
                _ if stage == last => Stop::Capped,
                _ if stage >= near_zero && (spread == 0.0 || value.abs() < 4.0 * std_error) => {
                    Stop::NearZero
                }
                _ => {
                    needed = (1u64 << stage) as f64 * libm::pow(shortfall, order);
                    stage += 1;
                    continue;
                }
            };
            return Standing::Finished(measured);
        }
        let end = within(2.0 * needed).clamp(stage, last);
        let seconds_left = (1u64 << end) as f64 * stage_seconds - self.seconds_spent(tally);
        Standing::Unfinished { next_batches: 1 << stage, seconds_left: seconds_left.max(0.0) }
    }

    fn measurement(&self, tally: &Tally, stage: u32) -> Option<Measurement> {
        let (sums, trials) = (tally.stage(stage)?, self.batch_trials << stage);
        let (rounding, relative_error) = self.shared_errors();
        let (unseen_excess, unseen_risk) = self.unseen.after(trials * REPLICATES as u64);
        let means = |total: fn(&TrialSums) -> f64, unseen: f64| {
            widened(sums.iter().map(|sums| total(sums) / trials as f64).collect(), unseen)
        };
        let (excesses, excess_left) = means(|sums| sums.excess, unseen_excess);
        let (risks, risk_left) = means(|sums| sums.baseline + sums.excess, unseen_risk);
        let (regrets, regret_left) = means(|sums| sums.regret, unseen_risk);
        Some(Measurement {
            excesses,
            risks,
            regrets,
            trials: trials * REPLICATES as u64,
            stop: Stop::Capped,
            rounding: rounding + excess_left.max(risk_left).max(regret_left),
            relative_error,
        })
    }
}

/// Spreads replicates about their mean until its error includes `unseen`. Every fit and difference
/// that is made from them then includes it too. If they differ by no more than rounding, they have
/// no spread to stretch, and `unseen` is given back.
fn widened(replicates: Vec<f64>, unseen: f64) -> (Vec<f64>, f64) {
    let Estimate { value, std_error } = Estimate::of_few(&replicates);
    if unseen == 0.0 || std_error <= FLAT * value.abs() {
        return (replicates, unseen);
    }
    let stretch = libm::hypot(1.0, unseen / std_error);
    (replicates.iter().map(|replicate| value + stretch * (replicate - value)).collect(), 0.0)
}

/// Whether no single replicate holds half of the variance. One that does has met a rare event, and
/// the error bar is then itself too uncertain, unless it is far below the goal.
fn is_balanced(replicates: &[f64], shortfall: f64) -> bool {
    let mean = Estimate::of_mean(replicates).value;
    let squares = || replicates.iter().map(|value| (value - mean) * (value - mean));
    shortfall < 0.01 || 2.0 * squares().fold(0.0, f64::max) < squares().sum()
}
