//! What a run may have missed altogether.
//!
//! The spread of replicates tells only of events that some trial met. An event too rare to turn up
//! in N trials has a chance of about 1/N at most, so if it would score s, then s/N joins the error.

use crate::Cell;
use lanes::{LANES, Lanes, lanes};
use sim::{Density, Interval, Support};

/// f has separate clusters if it falls to this fraction between two crests, as it does between
/// normals 6.5 standard deviations apart. Nearer clusters overlap enough for errors to be common.
const VALLEY: f64 = 1e-2;
/// How many points look for a valley on their way to the highest, from the parts and from the domain.
const SCOUTS: usize = 64;

/// What a density holds that trials may miss.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terrain {
    pub has_thin_features: bool,
    pub has_clusters: bool,
    /// What [`unevenness`] gives.
    pub unevenness: f64,
}

impl Terrain {
    /// Whether the problem has no edge, jump or tail where the excess could gather.
    pub fn is_seamless(&self, cell: &Cell) -> bool {
        matches!(cell.problem.support(), Support::Torus(_)) && !self.has_thin_features
    }
}

/// Bounds on rare events, in units of cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unseen {
    /// The most that a rare event in one trial adds to the excess.
    pub excess_score: f64,
    /// The same for the baseline.
    pub baseline_score: f64,
    /// The most that a sample scores by lacking a cluster or an atom, so that its test points take
    /// their neighbours from another.
    pub lacking_score: f64,
    /// The most that all such samples add to the risk together, from [`lacking_risk`].
    pub lacking_risk: f64,
}

impl Unseen {
    /// The allowances for the excess and for the risk, after this many trials.
    pub fn after(&self, trials: u64) -> (f64, f64) {
        let share = (trials as f64).recip();
        let excess = self.excess_score * share + self.lacking_risk.min(self.lacking_score * share);
        (excess, excess + self.baseline_score * share)
    }
}

/// A bound on the cost of test points whose own atom or normal component has under k points in the
/// sample. The clusters of other densities are not known, so there it is infinite.
pub(crate) fn lacking_risk(cell: &Cell) -> f64 {
    let lacks = |mass: f64| chance_of_fewer(cell.rule.k(), cell.m, mass);
    match cell.problem.support() {
        Support::Space(components) => (components.iter())
            .map(|part| part.weight * cell.largest_cost(part.class) * lacks(part.weight))
            .sum(),
        Support::Atoms(points) => (cell.problem.joint_at(points).chunks(cell.problem.classes()))
            .map(|joint| cell.stake(joint) * lacks(joint.iter().sum()))
            .sum(),
        Support::Torus(_) | Support::Box(_) | Support::Sampled => f64::INFINITY,
    }
}

/// Chernoff's bound on the chance that fewer than k of m points fall in a set of this mass. It is
/// exact for k = 1.
fn chance_of_fewer(k: usize, m: u64, mass: f64) -> f64 {
    let (hits, m) = ((k - 1) as f64, m as f64);
    if hits >= m * mass {
        return 1.0;
    }
    let for_hits = if k > 1 { hits * libm::log(m * mass / hits) } else { 0.0 };
    libm::exp(for_hits + (m - hits) * (libm::log1p(-mass.min(1.0)) - libm::log1p(-hits / m)))
}

/// Whether f falls into clusters with all but empty space between them.
pub(crate) fn has_clusters(density: &dyn Density) -> bool {
    let (n, parts, random) = (density.dimension(), density.parts().len(), &mut sim::stream(0, &[]));
    let mut scouts = Vec::new();
    (0..parts).for_each(|j| scouts.extend(density.sample_part(j, SCOUTS.div_ceil(parts), random)));
    if let Support::Torus(sides) | Support::Box(sides) = density.support() {
        let anywhere = |side: &Interval| side.at(rand::RngExt::random(random));
        scouts.extend(sides.iter().cycle().take(SCOUTS * n).map(anywhere));
    }
    let joint = density.joint_at(&scouts);
    let heights = joint.chunks(density.classes()).map(|joint| joint.iter().sum::<f64>());
    let highest = scouts.chunks(n).zip(heights).max_by(|a, b| a.1.total_cmp(&b.1));
    let summit = highest.map_or(&[][..], |(point, _)| point);

    let mut joint = vec![Lanes::ZERO; density.classes()];
    scouts.chunks(n).any(|scout| {
        let along =
            |(from, to): (&f64, &f64)| lanes!(|i| from + (to - from) * i as f64 / LANES as f64);
        density.joint(&Vec::from_iter(scout.iter().zip(summit).map(along)), &mut joint);
        let mut crest = 0.0;
        Lanes::total(&joint).iter().any(|&height| {
            crest = height.max(crest);
            height < VALLEY * crest
        })
    })
}

/// The mean square of the weights that even points would have on a box or a torus. It is found
/// from points of f, which cannot miss a peak that matters.
pub(crate) fn unevenness(density: &dyn Density) -> f64 {
    let (Support::Torus(sides) | Support::Box(sides)) = density.support() else {
        return f64::INFINITY;
    };
    let (count, volume) = (8 * SCOUTS, sides.iter().map(Interval::width).product::<f64>());
    let joint = density.joint_at(&density.sample(count, &mut sim::stream(0, &[])).points);
    volume * joint.iter().sum::<f64>() / count as f64
}
