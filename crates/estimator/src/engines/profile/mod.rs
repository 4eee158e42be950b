//! The profile engine: for mixtures of normals at p = 2, draw nothing but the test point.
//!
//! Given the distance to neighbour k + 1, the k nearer labels are independent, and each has class c
//! with the chance G_c/u, where G_c is that class's mass in the ball and u = Σ G_c. The masses as
//! functions of the radius are the test point's *profile* ([`series`]). The risk of a majority is
//! then an integral over u alone ([`nodes`]), and one profile serves every k.

mod nodes;
mod runner;
mod series;
mod splits;

use crate::Cell;
use crate::engines::shared::cache::Cache;
use crate::engines::shared::normal_proposal::NormalProposal;
use crate::engines::shared::strata::Strata;
use crate::engines::shared::uniforms::Uniforms;
use crate::run::tally::TrialSums;
use knn::Ties;
use lanes::LANES;
use nalgebra::{DMatrix, DVector};
use nodes::AngleLaw;
use runner::ProfileRunner;
use series::{MAX_TAU, Spectra};
use sim::{Problem, Support};
use splits::Splits;
use std::sync::Arc;

/// A batch fills the lanes this many times. Larger batches sort their test points better.
const PARTS: u64 = 8;
/// Every k shares the test points, which are placed to suit this one.
const USUAL_K: f64 = 16.0;
/// The number of trials in a batch.
pub(crate) const BATCH_TRIALS: u64 = PARTS * LANES as u64;
/// A bound on the relative error that the search for a radius leaves.
pub(crate) const RELATIVE_ERROR: f64 = 1e-7;
/// The test points whose balls the series cannot reach may hold this much of the mass. It joins
/// the error, where it is far below the regret of any sample that fits in memory.
const MAX_UNREACHED: f64 = 1e-7;

/// What the cells of one problem and one matrix share, by the problem's address and the matrix.
#[derive(Default)]
pub(crate) struct SpectraCache(Cache<(usize, DMatrix<f64>), Held>);

/// Holding the problem keeps its address unique.
type Held = (Arc<dyn Problem>, Arc<Spectra>);

/// How a cell is measured from profiles.
#[derive(Clone, Debug)]
pub(crate) struct ProfilePlan {
    spectra: Arc<Spectra>,
    normal_proposal: NormalProposal,
    angle: AngleLaw,
    majority: MajorityMethod,
    /// Whether votes can tie, and the nearest point then decides.
    favours_nearest: bool,
    /// A bound on the error from truncation and rounding, for a stake of 1.
    pub rounding: f64,
    /// Roughly what a batch costs.
    pub seconds: f64,
}

/// How the majority of k independent labels is found.
#[derive(Clone, Debug)]
enum MajorityMethod {
    /// Among 2·half − 1 labels. One label more changes nothing, if a tie is settled at random.
    TwoClasses {
        half: usize,
    },
    Splits(Arc<Splits>),
}

impl ProfilePlan {
    /// Says why not, if the engine cannot serve the cell.
    pub fn new(cell: &Cell, shared: &SpectraCache) -> Result<Self, &'static str> {
        let (problem, metric, k) = (&cell.problem, cell.space.metric(), cell.rule.k());
        let (Support::Space(components), Some(density), 2.0) =
            (problem.support(), problem.density(), metric.p())
        else {
            return Err("serves only normal classes and their mixtures, at p = 2");
        };
        let vote = cell.rule.as_vote().filter(|vote| vote.is_majority());
        let is_nearest = vote.ok_or("serves only equal votes")?.ties() == Ties::Nearest;
        let (majority, favours_nearest, voting) = match problem.classes() {
            2 if k % 2 == 1 || !is_nearest => {
                (MajorityMethod::TwoClasses { half: k.div_ceil(2) }, false, 0.1 * k as f64)
            }
            classes => {
                let splits = Splits::new(k, classes).ok_or("cannot count so many tied votes")?;
                let (ties, nanoseconds) = (splits.has_ties(), splits.nanoseconds());
                (MajorityMethod::Splits(Arc::new(splits)), is_nearest && ties, nanoseconds)
            }
        };

        let key = (Arc::as_ptr(problem).addr(), metric.matrix().clone());
        let find = || (problem.clone(), Arc::new(Spectra::new(components, metric.matrix())));
        let (spectra, angle) = (shared.0.get(key, find).1, AngleLaw::new(k, cell.m));
        let (mass, nodes) = angle.last();
        let (tau, unreached) = reach(&spectra, metric.matrix(), mass);
        if unreached.is_nan() || unreached > MAX_UNREACHED {
            return Err("needs components that are more alike in size, and nearer together");
        }

        let normal_proposal =
            NormalProposal::new(components, &Strata::new(cell, density), USUAL_K, cell.m);
        // Times are in nanoseconds, fitted to runs with 256-bit vectors.
        let (n, terms) = (problem.dimension(), 15.0 + tau + 7.0 * tau.sqrt());
        let placing = normal_proposal.nanoseconds(n) + 0.2 * (components.len() * n * n) as f64;
        let series = 0.3 * terms * (components.len() * n) as f64;
        let trial = 50.0 + placing + series + nodes * (40.0 + 0.8 * terms) + 8.0 * voting;
        Ok(Self {
            spectra,
            normal_proposal,
            angle,
            majority,
            favours_nearest,
            rounding: unreached + 1e-11 + 1e-12 * (k as f64).sqrt(),
            seconds: 1e-9 * trial * BATCH_TRIALS as f64,
        })
    }
}

/// A typical τ of a ball of this mass, and a bound on the mass of the test points for which it
/// would pass [`MAX_TAU`].
///
/// A normal point lies farther than √(Σλ) + z·√(max λ) from its mean with a chance under e^(−z²/2).
/// A ball holds the mass if it holds most of the test point's own component, or else of them all.
fn reach(spectra: &Spectra, matrix: &DMatrix<f64>, mass: f64) -> (f64, f64) {
    let place = |mean: &[f64]| matrix * DVector::from_column_slice(mean);
    let means = Vec::from_iter(spectra.parts.iter().map(|part| place(&part.mean)));
    let centre: DVector<f64> =
        means.iter().zip(&spectra.parts).map(|(m, part)| m * part.weight).sum();
    let shape = |part: &series::PrincipalAxes| {
        (part.variances.iter().sum::<f64>(), part.variances[part.variances.len() - 1].sqrt())
    };
    let (trace, spread, offset) = (spectra.parts.iter().zip(&means))
        .map(|(part, mean)| (shape(part).0, shape(part).1, (mean - &centre).norm()))
        .fold((0.0, 0.0, 0.0), |a: (f64, f64, f64), b| (a.0.max(b.0), a.1.max(b.1), a.2.max(b.2)));
    let tau = |radius: f64| 0.5 * radius * radius / spectra.least_variance;
    let (mut typical, mut unreached) = (0.0, 0.0);
    for (part, mean) in spectra.parts.iter().zip(&means) {
        let (own_trace, own_spread) = shape(part);
        let is_enough = mass < 0.5 * part.weight;
        let (trace, detour) = match is_enough {
            true => (own_trace, own_spread),
            // A far point sees the others' spread mostly sideways, but for this much along its way.
            false if mass < 0.9 => (trace, (mean - &centre).norm() + offset + 2.0 * spread),
            false => (trace, (mean - &centre).norm() + offset + 5.5 * spread),
        };
        let farthest = (2.0 * MAX_TAU * spectra.least_variance - trace).max(0.0).sqrt() - detour;
        let z = ((farthest - own_trace.sqrt()) / own_spread).max(0.0);
        unreached += part.weight * libm::exp(-0.5 * z * z);
        let share = libm::pow(mass, 1.0 / part.variances.len() as f64);
        typical += part.weight * tau(share * (own_trace + trace + detour * detour).sqrt());
    }
    (typical, unreached)
}

/// One batch's sums for cells of one problem and one m. Each is what it would be alone.
pub(crate) fn run(
    cells: &[(&Cell, &ProfilePlan)],
    batch: u64,
    uniforms: &mut Uniforms,
) -> Vec<TrialSums> {
    let mut sums = vec![TrialSums::default(); cells.len()];
    let mut left = Vec::from_iter(cells.iter().copied().enumerate());
    left.sort_by_key(|(_, (cell, _))| cell.rule.k());
    while let Some(&(_, (first, _))) = left.first() {
        let alike =
            left.extract_if(.., |(_, (cell, _))| cell.space.metric() == first.space.metric());
        let (members, cells): (Vec<usize>, _) = alike.unzip();
        for (member, counted) in
            members.into_iter().zip(ProfileRunner::new(cells).run(batch, uniforms))
        {
            sums[member] = counted;
        }
    }
    sums
}
