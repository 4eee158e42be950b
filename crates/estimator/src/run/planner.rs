//! The choice of engine for a cell, by formula and never by timing.

use crate::engines::direct::{self, DirectPlan, MAX_DIRECT_POINTS};
use crate::engines::local::{self, LocalPlan};
use crate::engines::profile::{self, ProfilePlan};
use crate::engines::shared::ballot::Counting;
use crate::engines::shared::cache::Cache;
use crate::engines::shared::terrain::{self as unseen, Terrain, Unseen};
use crate::run::job::{Job, Method};
use crate::{Baseline, Cell, REPLICATES};
use knn::{Rule, Vote};
use sim::Problem;
use std::sync::Arc;

/// The largest sample size.
pub const MAX_POINTS: u64 = 1_000_000_000_000;
/// A cell is refused if one batch of each replicate would take longer than this, since the
/// user would wait half an hour for no estimate at all.
const MAX_FIRST_SECONDS: f64 = 1800.0;
/// Above the direct engine's limit, a ball may run out at most this often, so that no run is likely
/// to draw all m points even once.
const MAX_FINISH_CHANCE: f64 = 1e-9;
/// The spacing of floating-point numbers may be this fraction of the neighbours' distance. It joins
/// the relative error, and any more would show at the default precision of 1%.
const MAX_COARSENESS: f64 = 1e-3;
/// The profile engine is the quickest wherever it serves, but its floor of error must be below this
/// fraction of the neighbours' squared distance, which the excess is a tenth of or so.
const MAX_PROFILE_ROUNDING: f64 = 1e-4;
/// Engines are compared at this precision, which is between the usual ones.
const PRECISION: f64 = 3e-3;

/// A way to simulate the finite-m classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    /// Draws m points, searches and votes.
    Direct,
    /// Draws only the test point's neighbours.
    Local,
    /// Draws only the test point, and integrates over its neighbours.
    Profile,
}

impl std::fmt::Display for Engine {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Direct => "direct",
            Self::Local => "local",
            Self::Profile => "profile",
        })
    }
}

/// Why a cell cannot be measured.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// k is zero or above m, or m is above [`MAX_POINTS`].
    #[error("k = {0} and m = {1} must satisfy 1 ≤ k ≤ m ≤ 10¹²")]
    Sizes(usize, u64),
    /// The metric or the costs do not fit the problem.
    #[error("the metric and the costs must have the problem's dimension and classes")]
    Mismatch,
    /// The local engine was asked for on atoms.
    #[error("the local engine needs a density; use the direct engine on a discrete problem")]
    NoDensity,
    /// The local engine, or the excess over R∞, was asked for with a rule that is no vote by rank.
    #[error("this rule is no vote by rank, so it needs the direct engine, and R* as its baseline")]
    NoVote,
    /// The profile engine was asked for where it has no profile.
    #[error("the profile engine {0}; let the engine be chosen")]
    NoProfile(&'static str),
    /// The cell would take too long.
    #[error("m = {m} is out of reach: {cause}; {}", advice(*.below, *.above))]
    Unaffordable {
        /// The sample size asked for.
        m: u64,
        /// What stands in each engine's way.
        cause: String,
        /// The nearest smaller power of ten that is within reach.
        below: Option<u64>,
        /// The nearest larger one.
        above: Option<u64>,
    },
}

fn advice(below: Option<u64>, above: Option<u64>) -> String {
    match (below, above) {
        (Some(below), Some(above)) => format!("m = {below:e} and m = {above:e} are within reach"),
        (Some(m), None) | (None, Some(m)) => format!("m = {m:e} is within reach"),
        (None, None) => "try a smaller k or dimension".into(),
    }
}

/// Turns cells into jobs. One planner shares its tables among all the cells that it sees.
#[derive(Default)]
pub struct Planner {
    countings: Cache<(Vote, usize), Counting>,
    quantiles: local::ConeCache,
    profiles: profile::SpectraCache,
    /// By the problem's address, which holding the problem keeps unique.
    terrains: Cache<usize, (Arc<dyn Problem>, Terrain)>,
}

impl Planner {
    /// Plans a cell for `engine` or, given `None`, for the one that buys more precision in a second.
    pub fn plan(&self, cell: Cell, engine: Option<Engine>) -> Result<Job, Refusal> {
        let (k, m, problem) = (cell.rule.k(), cell.m, &cell.problem);
        // Other rules make do with as many neighbours as there are.
        let voters = cell.vote().map_or(1, Rule::k);
        if k == 0 || voters as u64 > m || m > MAX_POINTS {
            return Err(Refusal::Sizes(k, m));
        }
        if cell.space.metric().dimension() != problem.dimension()
            || cell.costs.classes() != problem.classes()
        {
            return Err(Refusal::Mismatch);
        }
        if engine == Some(Engine::Local) && problem.density().is_none() {
            return Err(Refusal::NoDensity);
        }
        if engine == Some(Engine::Local) && cell.rule.as_vote().is_none()
            || cell.baseline == Baseline::Limit && cell.vote().is_none()
        {
            return Err(Refusal::NoVote);
        }
        if engine == Some(Engine::Profile) {
            return self.profile_job(&cell).map_err(Refusal::NoProfile);
        }
        self.cheapest(&cell, engine).map_err(|cause| {
            let affordable =
                |m: &u64| self.cheapest(&Cell { m: *m, ..cell.clone() }, engine).is_ok();
            let powers = || (0..=MAX_POINTS.ilog10()).map(|power| 10u64.pow(power));
            let below = powers().rev().filter(|size| (k as u64..m).contains(size)).find(affordable);
            let above = powers().filter(|size| *size > m).find(affordable);
            Refusal::Unaffordable { m, cause, below, above }
        })
    }

    fn terrain(&self, problem: &Arc<dyn Problem>) -> Terrain {
        let explore = |density| Terrain {
            has_thin_features: local::has_thin_features(density),
            has_clusters: unseen::has_clusters(density),
            unevenness: unseen::unevenness(density),
        };
        let find = || (problem.clone(), problem.density().map(explore).unwrap_or_default());
        self.terrains.get(Arc::as_ptr(problem).addr(), find).1
    }

    fn cheapest(&self, cell: &Cell, engine: Option<Engine>) -> Result<Job, String> {
        let vote = match (cell.rule.as_vote(), engine) {
            (None, _) | (_, Some(Engine::Direct)) => return self.direct_job(cell),
            (Some(vote), Some(_)) => return self.local_job(cell, vote),
            (Some(vote), None) => vote,
        };
        let stake = cell.stake(cell.problem.priors());
        let is_sharp = |job: &Job| job.rounding < MAX_PROFILE_ROUNDING * stake * cell.locality();
        if let Some(profile) = self.profile_job(cell).ok().filter(is_sharp) {
            return Ok(profile);
        }
        // A rehearsal of a large k is itself costly, and is spared where it could not win.
        let least_local =
            local::least_seconds(cell, self.terrain(&cell.problem)) / PRECISION.powi(2);
        let direct = match self.direct_job(cell) {
            Ok(direct) if cost(&direct) < least_local => return Ok(direct),
            direct => direct,
        };
        match (direct, self.local_job(cell, vote)) {
            (Ok(direct), Ok(local)) if cost(&direct) < cost(&local) => Ok(direct),
            (_, Ok(job)) | (Ok(job), _) => Ok(job),
            (Err(direct), Err(local)) => Err(format!("{direct}, and {local}")),
        }
    }

    fn local_job(&self, cell: &Cell, vote: &Vote) -> Result<Job, String> {
        let classes = cell.problem.classes();
        let count = || Counting::new(vote, classes, local::MAX_TRANSITIONS);
        let counting = self.countings.get((vote.clone(), classes), count);
        let (terrain, stake) = (self.terrain(&cell.problem), cell.stake(cell.problem.priors()));
        let draws_labels = matches!(counting, Counting::Sampled(_));
        let local = LocalPlan::new(cell, counting, terrain, &self.quantiles)
            .ok_or("the local engine needs a density")?;
        let forecast = local
            .forecast(cell)
            .ok_or("the local engine's bound on the density wastes too many points")?;
        let finishes_too_often =
            cell.m > MAX_DIRECT_POINTS && forecast.finish_chance > MAX_FINISH_CHANCE;
        if finishes_too_often || forecast.seconds * REPLICATES as f64 > MAX_FIRST_SECONDS {
            return Err(
                "the local engine's ball holds too few points, so it would often draw all m".into(),
            );
        }
        if forecast.coarseness > MAX_COARSENESS {
            return Err(
                "the local engine's neighbours would be lost to rounding, this far from the origin"
                    .into(),
            );
        }
        // Drawn labels make a rare event of every error where the vote is seldom close.
        let label_score = f64::from(draws_labels) * stake;
        let label_share = if cell.baseline == Baseline::Bayes { 1.0 } else { cell.locality() };
        let unseen = Unseen {
            excess_score: forecast.rare_score * stake + label_share * label_score,
            baseline_score: label_score,
            lacking_score: local.lacking_score(cell, terrain.has_clusters),
            lacking_risk: unseen::lacking_risk(cell),
        };
        Ok(Job {
            cell: cell.clone(),
            relative_error: forecast.coarseness + cell.problem.normalisation_error(),
            batch_trials: local.batch_trials(),
            method: Method::Local(Box::new(local)),
            batch_seconds: forecast.seconds,
            relative_variance: forecast.relative_variance,
            rounding: forecast.rounding * stake,
            unseen,
        })
    }

    fn profile_job(&self, cell: &Cell) -> Result<Job, &'static str> {
        let (profile, stake) =
            (ProfilePlan::new(cell, &self.profiles)?, cell.stake(cell.problem.priors()));
        Ok(Job {
            cell: cell.clone(),
            batch_trials: profile::BATCH_TRIALS,
            batch_seconds: profile.seconds,
            relative_variance: 0.05
                * (cell.rule.k() as f64 * cell.problem.dimension() as f64).sqrt(),
            rounding: profile.rounding * stake,
            relative_error: profile::RELATIVE_ERROR,
            unseen: Unseen { excess_score: cell.locality() * stake, ..Unseen::default() },
            method: Method::Profile(profile),
        })
    }

    fn direct_job(&self, cell: &Cell) -> Result<Job, String> {
        if cell.m > MAX_DIRECT_POINTS {
            return Err(format!("the direct engine's limit is m = {MAX_DIRECT_POINTS:e}"));
        }
        let terrain = self.terrain(&cell.problem);
        let direct = DirectPlan::new(cell, terrain);
        if direct.seconds * REPLICATES as f64 > MAX_FIRST_SECONDS {
            return Err(
                "the direct engine would take over half an hour for its first estimate".into()
            );
        }
        let stake = cell.stake(cell.problem.priors());
        Ok(Job {
            cell: cell.clone(),
            batch_trials: direct.queries as u64,
            batch_seconds: direct.seconds,
            relative_variance: direct::relative_variance(cell, terrain),
            rounding: 4.0 * f64::EPSILON * stake * (cell.rule.k() as f64).sqrt(),
            unseen: direct.unseen(cell, terrain),
            relative_error: cell.problem.normalisation_error(),
            method: Method::Direct(direct),
        })
    }
}

/// What a job would take to reach the precision at which engines are compared.
fn cost(job: &Job) -> f64 {
    job.seconds_for(PRECISION).max(job.batch_seconds * REPLICATES as f64)
}
