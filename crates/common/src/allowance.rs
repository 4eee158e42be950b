//! What a simulation may have missed altogether.
//!
//! The spread of the trials tells only of events that some trial met. An event that N trials all
//! missed has a chance of about 1/N at most. So if it would score s, the mean may be off by s/N.
//! That *allowance* is a part of the error beside the spread, and no pairing of trials cancels it.

use crate::Estimate;

/// Something that may happen in a trial, but too seldom to have turned up.
#[derive(Clone, Copy, Debug)]
pub struct RareEvent {
    score: f64,
    most: f64,
}

impl RareEvent {
    /// An event that would add up to `score` to one trial.
    pub fn scoring(score: f64) -> Self {
        Self { score, most: f64::INFINITY }
    }

    /// The same event, where its chance is known to keep its share of the mean under `most`.
    pub fn adding_at_most(self, most: f64) -> Self {
        Self { most, ..self }
    }

    /// What it may add to the mean, if this many trials all missed it.
    pub fn allowance(self, trials: f64) -> f64 {
        (self.score / trials).min(self.most)
    }
}

impl Estimate {
    /// The estimate with an error that also covers an independent `allowance`.
    pub fn allowing(self, allowance: f64) -> Self {
        Self { std_error: libm::hypot(self.std_error, allowance), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever the chance of an event that was missed, a 95% interval holds its true share unless
    /// missing it was itself unlikely: (1 − p)^N is under 14% from p = 1.97/N on.
    #[test]
    fn an_event_outside_the_interval_is_seldom_missed() {
        let allowance = RareEvent::scoring(3.0).allowance(1000.0);
        let (_, high) = Estimate { value: 0.0, std_error: 0.0 }.allowing(allowance).interval();
        let chance_of_missing = (1.0 - high / 3.0).powi(1000);
        assert!((0.13..0.14).contains(&chance_of_missing), "{chance_of_missing}");
    }

    #[test]
    fn a_known_bound_holds_until_the_trials_beat_it() {
        let event = RareEvent::scoring(2.0).adding_at_most(1e-3);
        assert_eq!([event.allowance(10.0), event.allowance(4000.0)], [1e-3, 5e-4]);
    }
}
