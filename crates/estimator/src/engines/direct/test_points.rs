//! The test points of a batch.
//!
//! They come from the lattice where the problem allows it, with the weight f/q. A vote of many
//! neighbours errs only in a few places, so more points are drawn than are tested. Each is kept with
//! a chance that favours those places, and its weight is divided by that chance.

use crate::Cell;
use crate::engines::shared::{NormalProposal, Purpose, Stakes, Strata, Terrain, Uniforms};
use lanes::{LANES, Lanes, lanes, math, select, vectorised};
use sim::{Interval, Support};

/// The least share of a close vote's chance that any point gets. It bounds the weights.
const LEAST_INTEREST: f64 = 0.05;
/// Even points serve a box or a torus if their weights have at most this mean square.
const MAX_UNEVENNESS: f64 = 3.0;

/// Cells of a like k, which test the same points: k below 64, and then below each 8 times that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tier(u32);

impl Tier {
    pub fn of(cell: &Cell) -> Self {
        Self((cell.rule.k().ilog2() / 3).max(1) - 1)
    }

    /// The k that the tier is planned for.
    pub fn middle(self, m: u64) -> f64 {
        (16u64 << (3 * self.0)).min(m) as f64
    }

    /// How many points are drawn for each that is tested. Close votes hold a share 1/√k of them.
    fn surplus(self) -> usize {
        1 << (2 * self.0).min(5)
    }
}

/// Where test points come from.
#[derive(Clone, Debug)]
pub(super) enum TestPointSource {
    /// Every atom is tested.
    Atoms,
    /// Evenly over a box or a torus. The axes along which the densities vary come first.
    Even { sides: Vec<Interval>, axes: Vec<usize> },
    /// Around normal components.
    Normals(NormalProposal),
    /// At random from each class, for densities that even points would serve badly.
    Strata(Strata),
    /// At random from a problem that has no density.
    Sampler,
}

/// Test points, one after another.
#[derive(Default)]
pub(super) struct TestPoints {
    pub points: Vec<f64>,
    pub posteriors: Vec<f64>,
    /// On average they add up to the number of trials.
    pub weights: Vec<f64>,
    /// The weighted sum of the least costs. It needs no neighbours, so every point drawn counts.
    pub least: f64,
}

/// A batch of points that may be tested.
struct OfferedPoints {
    x: Vec<Lanes>,
    stakes: Stakes,
    mixture: Lanes,
    weight: Lanes,
    /// Decides whether each is kept.
    lot: Lanes,
}

impl TestPointSource {
    pub fn new(cell: &Cell, terrain: Terrain) -> Self {
        let (support, density) = (cell.problem.support(), cell.problem.density());
        let Some(density) = density else {
            return if let Support::Atoms(_) = support { Self::Atoms } else { Self::Sampler };
        };
        let strata = Strata::new(cell, density);
        match support {
            Support::Space(parts) => Self::Normals(NormalProposal::new(
                parts,
                &strata,
                Tier::of(cell).middle(cell.m),
                cell.m,
            )),
            Support::Box(sides) | Support::Torus(sides)
                if terrain.unevenness <= MAX_UNEVENNESS && !strata.has_rare_part() =>
            {
                let mut axes = density.varying_axes();
                axes.extend(Vec::from_iter((0..sides.len()).filter(|axis| !axes.contains(axis))));
                Self::Even { sides: sides.to_vec(), axes }
            }
            _ => Self::Strata(strata),
        }
    }

    /// About `trials` test points, a power of two, for this batch.
    pub fn test_points(
        &self,
        cell: &Cell,
        trials: usize,
        batch: u64,
        uniforms: &mut Uniforms,
    ) -> TestPoints {
        let problem = &*cell.problem;
        if let Support::Atoms(points) = problem.support() {
            let joint = problem.joint_at(points);
            let weight = |joint: &[f64]| joint.iter().sum::<f64>() * trials as f64;
            let least = |joint| cell.costs.least(joint) * trials as f64;
            return TestPoints {
                points: points.to_vec(),
                weights: joint.chunks(problem.classes()).map(weight).collect(),
                least: joint.chunks(problem.classes()).map(least).sum(),
                posteriors: problem.normalised(joint),
            };
        }
        // A rule that is no vote by rank may err anywhere.
        let surplus = if cell.rule.as_vote().is_some() { Tier::of(cell).surplus() } else { 1 };
        let blocks = self.blocks(cell, trials * surplus / LANES, batch, uniforms);
        let chances = match surplus {
            1 => vec![Lanes::ONE; blocks.len()],
            _ => vectorised!(chances(cell, &blocks, trials)),
        };
        let mut queries = TestPoints::default();
        for (OfferedPoints { x, stakes, weight, lot, .. }, chance) in blocks.iter().zip(chances) {
            let weight = *weight * (surplus as f64).recip();
            queries.least += (stakes.least() * weight).sum();
            for lane in (0..LANES).filter(|&lane| lot[lane] < chance[lane] && weight[lane] > 0.0) {
                queries.points.extend(x.iter().map(|x| x[lane]));
                queries.posteriors.extend(stakes.posteriors.iter().map(|eta| eta[lane]));
                queries.weights.push(weight[lane] / chance[lane].min(1.0));
            }
        }
        queries
    }

    fn blocks(
        &self,
        cell: &Cell,
        count: usize,
        batch: u64,
        uniforms: &mut Uniforms,
    ) -> Vec<OfferedPoints> {
        let (problem, n) = (&*cell.problem, cell.problem.dimension());
        uniforms.move_to(batch);
        let random = &mut uniforms.generator(Purpose::TestPoints);
        let drawn = match (self, problem.density()) {
            (Self::Strata(strata), Some(density)) => strata.sample(density, count * LANES, random),
            (Self::Sampler, _) => problem.sample(count * LANES, random).points,
            _ => Vec::new(),
        };
        // A sampled problem may be a Python function, which is quick only on many points at once.
        let known = matches!(problem.support(), Support::Sampled).then(|| problem.joint_at(&drawn));
        let is_periodic = cell.space.periods().is_some();
        let block = |part: usize| {
            uniforms.move_to(batch * count as u64 + part as u64);
            let (mut x, mut stakes) = (vec![Lanes::ZERO; n], Stakes::new(problem.classes()));
            let proposal = match self {
                Self::Even { sides, axes } => vectorised!({
                    for (coordinate, &axis) in axes.iter().enumerate() {
                        let u = uniforms.coordinate(coordinate);
                        let along = if is_periodic { u } else { lanes!(|i| sim::tent(u[i])) };
                        x[axis] = lanes!(|i| sides[axis].at(along[i]));
                    }
                    Some(Lanes::splat(sides.iter().map(Interval::width).product::<f64>().recip()))
                }),
                Self::Normals(normals) => Some(normals.place(uniforms, &mut x)),
                _ => {
                    sim::load_batch(&drawn[part * LANES * n..][..LANES * n], &mut x);
                    match (self, problem.density()) {
                        (Self::Strata(strata), Some(density)) => {
                            Some(strata.densities(density, &x).1)
                        }
                        _ => None,
                    }
                }
            };
            let size = LANES * problem.classes();
            match &known {
                Some(joint) => {
                    sim::load_batch(&joint[part * size..][..size], &mut stakes.posteriors)
                }
                None => problem.joint(&x, &mut stakes.posteriors),
            }
            vectorised!({
                let mixture = Lanes::total(&stakes.posteriors);
                for posterior in &mut stakes.posteriors {
                    *posterior = select(&mixture, &(*posterior / mixture), &Lanes::ZERO);
                }
                stakes.price(&cell.costs);
                let weight =
                    select(&mixture, &(mixture / proposal.unwrap_or(mixture)), &Lanes::ZERO);
                let mixture = if proposal.is_some() { mixture } else { Lanes::ONE };
                OfferedPoints { x, stakes, mixture, weight, lot: uniforms.coordinate(n + 1) }
            })
        };
        (0..count).map(block).collect()
    }
}

/// The chance of keeping each point, so that at most `trials` are kept on average. Some are above 1.
#[inline(always)]
fn chances(cell: &Cell, blocks: &[OfferedPoints], trials: usize) -> Vec<Lanes> {
    let (k, power) = (Tier::of(cell).middle(cell.m), 2.0 / cell.problem.dimension() as f64);
    let costs = cell.largest_costs();
    let stake = cell.stake();
    let (mut usual, mut mass) = (0.0, 0.0);
    for OfferedPoints { mixture, weight, .. } in blocks {
        (usual, mass) = (usual + (*mixture * *weight).sum(), mass + weight.sum());
    }
    let share = k / cell.m as f64 * usual / mass;

    let (mut chances, mut total) = (Vec::with_capacity(blocks.len()), 0.0);
    for OfferedPoints { stakes, mixture, weight, .. } in blocks {
        let (mut first, mut second, mut loss) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        for (eta, of_class) in stakes.posteriors.iter().zip(&stakes.losses) {
            loss = select(&(*eta - first), of_class, &loss);
            second = lanes!(|i| math::max(second[i], math::min(first[i], eta[i])));
            first = lanes!(|i| math::max(first[i], eta[i]));
        }
        // The runner-up wins with a chance of about exp(−lead / 2v), where v = 1/k is the variance
        // of the vote. Wide neighbourhoods add their own, and mislead even where the lead is large.
        // The factors err on the side of even chances, which costs far less than the opposite.
        let lead = (first - second) * (first - second) / (first + second);
        let interest = lanes!(|i| {
            let locality = math::min(math::pow(share / mixture[i], power), 1.0);
            let closeness = math::exp(-0.15 * lead[i] / (k.recip() + 0.1 * locality * locality));
            closeness + math::max(locality, LEAST_INTEREST)
        });
        // With unequal costs, even the likeliest class has a regret.
        let stakes = interest * Lanes::combine(&costs, &stakes.posteriors) + loss - stakes.least();
        let size = select(weight, &(stakes * *weight * stake.recip()), &Lanes::ZERO);
        total += size.sum();
        chances.push(size);
    }
    chances.iter().map(|size| *size * (trials as f64 / total)).collect()
}
