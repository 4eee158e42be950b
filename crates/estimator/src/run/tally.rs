//! The sums that a cell has gathered. Everything else is computed from them.

use common::Estimate;

/// The number of independent replicates of each cell. Standard errors come from their spread.
///
/// Fewer would leave that spread uncertain by over 13%, and more would shorten each lattice.
pub const REPLICATES: usize = 32;

/// Totals over trials.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TrialSums {
    pub excess: f64,
    /// The risk that the excess is taken over.
    pub baseline: f64,
    /// The excess over R*.
    pub regret: f64,
}

impl TrialSums {
    pub fn scaled(self, factor: f64) -> Self {
        let Self { excess, baseline, regret } = self;
        Self { excess: excess * factor, baseline: baseline * factor, regret: regret * factor }
    }
}

impl std::ops::AddAssign for TrialSums {
    fn add_assign(&mut self, other: Self) {
        self.excess += other.excess;
        self.baseline += other.baseline;
        self.regret += other.regret;
    }
}

impl std::iter::Sum for TrialSums {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut total = Self::default();
        terms.for_each(|term| total += term);
        total
    }
}

/// One replicate's progress. Batches are added in order, so pauses never change a bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    pub batches: u64,
    running: TrialSums,
    /// The sums after 1, 2, 4, … batches.
    stages: Vec<TrialSums>,
}

impl Track {
    pub fn add(&mut self, batch: TrialSums) {
        self.running += batch;
        self.batches += 1;
        if self.batches.is_power_of_two() {
            self.stages.push(self.running);
        }
    }
}

/// The work done on one cell: each replicate's sums at each doubling of its trials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub(crate) tracks: [Track; REPLICATES],
}

impl Tally {
    /// The number of batches done, over all replicates.
    pub fn batches(&self) -> u64 {
        self.tracks.iter().map(|track| track.batches).sum()
    }

    /// Each replicate's sums after 2^`stage` batches, once all have got there.
    pub(crate) fn stage(&self, stage: u32) -> Option<Vec<TrialSums>> {
        self.tracks.iter().map(|track| track.stages.get(stage as usize).copied()).collect()
    }

    /// The tally as plain numbers, for storing.
    pub fn to_numbers(&self) -> Vec<f64> {
        let numbers = |track: &Track| {
            let sums = [&track.running].into_iter().chain(&track.stages);
            [track.batches as f64]
                .into_iter()
                .chain(sums.flat_map(|s| [s.excess, s.baseline, s.regret]))
                .collect::<Vec<_>>()
        };
        self.tracks.iter().flat_map(numbers).collect()
    }

    /// The inverse of [`to_numbers`](Self::to_numbers).
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let mut numbers = numbers.iter().copied();
        let mut tally = Self::default();
        for track in &mut tally.tracks {
            track.batches = numbers.next()? as u64;
            let mut next = || numbers.next();
            let mut sums =
                || Some(TrialSums { excess: next()?, baseline: next()?, regret: next()? });
            track.running = sums()?;
            let stages = u64::BITS - track.batches.leading_zeros();
            track.stages = (0..stages).map(|_| sums()).collect::<Option<_>>()?;
        }
        numbers.next().is_none().then_some(tally)
    }
}

/// Why sampling stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The precision was met.
    Precise,
    /// The cap on trials was reached first.
    Capped,
    /// The excess could not be told from zero, so no fraction of it could be reached.
    NearZero,
    /// Further trials would only measure errors of rounding, or of the densities' normalisation.
    Rounding,
}

/// A measured cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// Each replicate's mean excess. Their spread is widened to allow for thin features unseen.
    pub excesses: Vec<f64>,
    /// Each replicate's mean risk.
    pub risks: Vec<f64>,
    /// Each replicate's mean regret. Shards of 0.2.0 and before hold none.
    pub regrets: Vec<f64>,
    /// The number of test points, over all replicates.
    pub trials: u64,
    /// Why there are no more.
    pub stop: Stop,
    /// A bound on the rounding error of the excess.
    pub rounding: f64,
    /// A bound on the relative error that all replicates share, from rounding and normalisation.
    pub relative_error: f64,
}

impl Measurement {
    /// R_m less the cell's baseline.
    pub fn excess(&self) -> Estimate {
        self.mean(&self.excesses, self.rounding)
    }

    /// R_m.
    pub fn risk(&self) -> Estimate {
        self.mean(&self.risks, self.rounding)
    }

    /// R_m − R*, scored at each test point as the decision's cost less the least cost there.
    pub fn regret(&self) -> Option<Estimate> {
        (!self.regrets.is_empty()).then(|| self.mean(&self.regrets, self.rounding))
    }

    /// This cell's excess less another's. Their replicates share random numbers, so they are paired.
    pub fn excess_over(&self, other: &Self) -> Estimate {
        let pairs = self.excesses.iter().zip(&other.excesses);
        let differences: Vec<f64> = pairs.map(|(ours, theirs)| ours - theirs).collect();
        self.mean(&differences, self.rounding + other.rounding)
    }

    /// The mean of replicates, with an error that includes what they all share.
    fn mean(&self, replicates: &[f64], rounding: f64) -> Estimate {
        let Estimate { value, std_error } = Estimate::of_few(replicates);
        Estimate {
            value,
            std_error: libm::hypot(std_error, rounding + self.relative_error * value.abs()),
        }
    }
}
