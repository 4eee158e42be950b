//! The local engine: draw only the test point's neighbours, at a cost that does not grow with m.
//!
//! It simulates the finite-m classifier exactly, by thinning. Candidates arrive in order of
//! distance with a known intensity M ([`shells`]), and each is a real neighbour with the chance
//! f/M. The ballot carries that chance as a weight, so the score is a smooth function of the
//! random numbers, which a lattice rule integrates very well. `docs/engines.md` has the argument.

mod arrivals;
mod draws;
mod frames;
mod proposal;
mod runner;
mod shells;
mod walk;

use crate::Cell;
use crate::engines::shared::ballot::Counting;
use crate::engines::shared::cache::Cache;
use crate::engines::shared::strata::Strata;
use crate::engines::shared::terrain::Terrain;
use crate::engines::shared::uniforms::Uniforms;
use arrivals::ArrivalLaw;
use draws::LatticeLayout;
use frames::Frames;
use lanes::LANES;
pub(crate) use proposal::has_thin_features;
use proposal::{FacesProposal, Proposal};
pub(crate) use runner::LocalRunner;
use shells::BallLimits;
use sim::{ConeMeasure, Interval, Support};
use std::sync::Arc;
use walk::Rehearsal;

/// Past this many transitions in a vote's machine, sampling the labels buys more precision in a second.
pub(crate) const MAX_TRANSITIONS: usize = 20_000;
/// Up to this k, directions may carry weights. One for each candidate is multiplied in, and with
/// more, their variance outweighs the smoothness that they buy.
const MAX_WEIGHTED_FRAMES: usize = 7;
/// From this k on, trials come in antithetic pairs. Pairs halve the number of test points, which
/// pays once the many nearer distances make most of the noise.
const MIN_PAIRED_K: usize = 10;
/// From this k on, sampled votes go mostly where they are close. Each lane then tries √k/2 test
/// points, and a choice among fewer than three gains nothing.
const MIN_CONTESTED_K: usize = 36;
/// Test points in normal tails are sorted in batches that fill the lanes this many times, for a
/// small k and for a large one. Larger batches sort better, but each must stay short.
const SORTED_PARTS: [u64; 2] = [64, 16];
/// How many trials a rehearsal runs, where k is small. That puts the work within a factor of two.
const REHEARSAL_TRIALS: u64 = 128;

/// The table of each p, which many cells share.
#[derive(Default)]
pub(crate) struct ConeCache(Cache<f64, Arc<ConeMeasure>>);

/// How a cell is simulated locally.
#[derive(Clone, Debug)]
pub(crate) struct LocalPlan {
    counting: Counting,
    strata: Strata,
    proposal: Proposal,
    ball: BallLimits,
    frames: Frames,
    layout: LatticeLayout,
    law: ArrivalLaw,
    /// Whether test points favour the places where the vote is close.
    seeks_close_votes: bool,
    /// How many times a batch fills the lanes.
    parts: u64,
}

/// What a rehearsal and a formula say about a cell.
pub(crate) struct Forecast {
    /// Roughly what a batch costs.
    pub seconds: f64,
    /// A guess at one trial's variance, over the squared excess.
    pub relative_variance: f64,
    /// The chance that a trial's ball runs out, so that all m points must be drawn.
    pub finish_chance: f64,
    /// The size of rounding errors in the excess, for a stake of 1.
    pub rounding: f64,
    /// The relative error that comes from rounding the test points.
    pub coarseness: f64,
    /// The most that a rare event in one trial scores, for a stake of 1.
    pub rare_score: f64,
}

impl LocalPlan {
    /// Gives `None` for a problem without a density.
    pub fn new(
        cell: &Cell,
        counting: Counting,
        terrain: Terrain,
        cones: &ConeCache,
    ) -> Option<Self> {
        let (density, metric, k) = (cell.problem.density()?, cell.space.metric(), cell.rule.k());
        let weighted = matches!(counting, Counting::Weighted(_));

        let strata = Strata::new(cell, density);
        let is_smooth = weighted
            && matches!(density.support(), Support::Torus(_))
            && !terrain.has_thin_features
            && !strata.has_rare_part();
        // On a box the score jumps where a neighbour crosses a face, but smoothing still pays.
        let has_even_faces = !strata.has_rare_part() && FacesProposal::suit(density, terrain);
        let is_nearly_smooth = is_smooth || (weighted && has_even_faces);
        let table = || cones.0.get(metric.p(), || Arc::new(ConeMeasure::new(metric.p())));
        let frames = Frames::new(metric, is_nearly_smooth && k <= MAX_WEIGHTED_FRAMES, table);
        let ball = BallLimits::new(cell, weighted, &frames, proposal::follows_mass(cell, terrain));
        let proposal = Proposal::new(cell, density, &ball, &strata, terrain, has_even_faces)?;
        let dimension = metric.dimension();
        let layout = LatticeLayout {
            test: proposal.coordinates(dimension),
            leading: (k + 1).clamp(4, 64),
            dimension,
            is_paired: is_smooth && k >= MIN_PAIRED_K,
        };
        let law = ArrivalLaw::new(k, cell.m, layout, weighted, is_nearly_smooth);
        let parts = match proposal {
            Proposal::Tails(_) if weighted => SORTED_PARTS[usize::from(k >= MIN_PAIRED_K)],
            _ => 1,
        };
        Some(Self {
            seeks_close_votes: !weighted && k >= MIN_CONTESTED_K,
            parts,
            counting,
            strata,
            proposal,
            ball,
            frames,
            layout,
            law,
        })
    }

    /// The number of trials in a batch.
    pub fn batch_trials(&self) -> u64 {
        self.parts * LANES as u64
    }

    /// The most that a trial scores when its test point's cluster or rare part is short of points.
    /// One that expects over k + ln N of them is short too seldom to matter.
    pub fn lacking_score(&self, cell: &Cell, has_clusters: bool) -> f64 {
        const LOG_TRIALS: f64 = 15.0;
        let stakes = self.strata.stakes_within((cell.rule.k() as f64 + LOG_TRIALS) / cell.m as f64);
        let score: f64 = stakes.zip(&self.strata.shares).map(|(stake, share)| stake / share).sum();
        f64::from(has_clusters || self.strata.has_rare_part()) * score
    }

    /// Counts the work in a few batches. Gives `None` if it has no end in sight.
    pub fn forecast(&self, cell: &Cell) -> Option<Forecast> {
        let mut notes = Rehearsal::default();
        let brief = Self { parts: self.parts.min(SORTED_PARTS[1]), ..self.clone() };
        let mut group = LocalRunner::new(cell.problem.density()?, &[(cell, &brief)]);
        let batches =
            if cell.rule.k() > 100 { 1 } else { REHEARSAL_TRIALS.div_ceil(brief.batch_trials()) };
        let mut uniforms = Uniforms::new(0, 0);
        for batch in 0..batches {
            group.run(batch, &[0], &mut uniforms, Some(&mut notes));
        }
        let trials = (batches * brief.batch_trials()) as f64;
        let (n, classes) = (cell.problem.dimension(), cell.problem.classes());
        // Times are in nanoseconds, fitted to runs with 512-bit vectors. Only their ratios choose an engine.
        let geometry = 3.0
            + (self.frames.size() * (n + classes + 2)) as f64
                * 0.4
                * if self.proposal.is_even() { 1.5 } else { 4.0 };
        let candidates = (notes.candidates * LANES) as f64 / trials;
        let finish_chance = (notes.finishes as f64 / trials).max(self.chance_of_wrapping(cell));
        let trial = self.proposal.nanoseconds(n)
            + candidates * (geometry + self.counting.nanoseconds(cell))
            + finish_chance * (1e3 + cell.m as f64 * (60.0 + 25.0 * n as f64));
        let sampling = if matches!(self.counting, Counting::Sampled(_)) { 2.0 } else { 0.0 };
        // Unless p = 2, frames leave noise of the directions, which only a smooth torus averages well.
        let is_skewed = cell.space.metric().p() != 2.0 && !self.proposal.is_even();
        let directions = f64::from(is_skewed) * 0.5 * (cell.rule.k() + 3) as f64;
        let rounding = 4.0 * f64::EPSILON * notes.bend / trials;
        (!notes.gave_up).then_some(Forecast {
            seconds: 1e-9 * trial * self.batch_trials() as f64,
            relative_variance: self.proposal.relative_variance(cell.rule.k())
                + sampling
                + directions
                + 5.0 * finish_chance,
            finish_chance,
            rounding,
            coarseness: self.proposal.coarseness(),
            rare_score: self.proposal.rare_score(cell.problem.density()?),
        })
    }

    /// The Poisson chance of fewer than k points in the largest ball that fits on a torus, where f
    /// has half of its mean. A rehearsal is too short to see a rare but costly finish.
    fn chance_of_wrapping(&self, cell: &Cell) -> f64 {
        let Support::Torus(sides) = cell.problem.support() else { return 0.0 };
        let mean = 0.5 * cell.m as f64 * self.ball.max_volume
            / sides.iter().map(Interval::width).product::<f64>();
        let term = |j: f64| libm::exp(j * libm::log(mean) - mean - libm::lgamma(j + 1.0));
        (0..cell.rule.k()).map(|j| term(j as f64)).sum::<f64>().min(1.0)
    }
}

/// The least that a relative variance of 1 has been seen to cost, in seconds, once k is too large
/// for the lattice to help.
pub(crate) fn least_seconds(cell: &Cell, terrain: Terrain) -> f64 {
    let (k, least_k) =
        (cell.rule.k(), if terrain.is_seamless(cell) { MIN_CONTESTED_K } else { MIN_PAIRED_K });
    if k >= least_k { 1e-6 * k as f64 } else { 0.0 }
}
