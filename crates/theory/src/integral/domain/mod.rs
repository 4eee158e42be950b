//! Coordinates for just the directions in which a problem's posteriors change.

mod normal;

use lanes::{Lanes, vectorised};
use sim::{Chart, Component, Interval, Problem, Support};

/// The map x = origin + basis · y. The other, *flat*, directions are integrated in closed form.
pub(crate) struct Domain<'a> {
    pub problem: &'a dyn Problem,
    pub region: Region<'a>,
    pub origin: Vec<f64>,
    /// A row for each coordinate of x.
    pub basis: Vec<Vec<f64>>,
    /// ∫ f dx = volume · ∫ f dy.
    pub volume: f64,
    /// The problem's extent along each axis of x.
    pub lengths: Vec<f64>,
    /// Whether the densities are smooth, but have features that evenly spread points could miss.
    pub narrow: bool,
    /// The relative error that comes from rounding x, and from factoring covariances.
    pub rounding: f64,
}

/// Where y ranges.
pub(crate) enum Region<'a> {
    /// These points x.
    Atoms(&'a [f64]),
    /// The problem's `whole` box, along some of its `axes`.
    Box {
        whole: &'a [Interval],
        axes: Vec<usize>,
        sides: Vec<Interval>,
        periodic: bool,
        smooth: bool,
    },
    /// The unit cube of a problem's chart. Its coordinates stand in for the first ones of x.
    Cube { chart: &'a dyn Chart, sides: Vec<Interval> },
    /// Wherever the problem's sampler puts x.
    Sampled,
    /// All of space, where y has these components. Next to nothing lies outside the `sides`.
    Normal { sides: Vec<Interval>, components: Vec<Component> },
}

impl<'a> Domain<'a> {
    /// A normal density has a mass of 10⁻¹⁷ beyond this many standard deviations.
    pub const MASS_REACH: f64 = 8.5;

    /// Normal components are followed out to `reach` standard deviations.
    pub fn new(problem: &'a dyn Problem, reach: f64) -> Self {
        match problem.support() {
            Support::Torus(sides) => Self::of_box(problem, sides, true),
            Support::Box(sides) => Self::of_box(problem, sides, false),
            Support::Space(components) => normal::domain(problem, components, reach),
            Support::Atoms(points) => Self::plain(problem, Region::Atoms(points), 0),
            Support::Sampled => Self::plain(problem, Region::Sampled, 0),
        }
    }

    /// The cube of the problem's chart, if it has one.
    pub fn of_chart(problem: &'a dyn Problem) -> Option<Self> {
        let chart = problem.chart()?;
        let sides = vec![Interval::UNIT; chart.axes()];
        Some(Self::plain(problem, Region::Cube { chart, sides }, chart.axes()))
    }

    /// A region in which y is the first so many `axes` of x.
    fn plain(problem: &'a dyn Problem, region: Region<'a>, axes: usize) -> Self {
        let n = problem.dimension();
        Self {
            problem,
            region,
            origin: vec![0.0; n],
            basis: (0..n).map(|i| (0..axes).map(|j| f64::from(i == j)).collect()).collect(),
            volume: 1.0,
            lengths: Vec::new(),
            narrow: false,
            rounding: f64::EPSILON,
        }
    }

    /// Writes g_c at x. Sampled points come with theirs, which is left as it is.
    pub fn joint(&self, x: &[Lanes], joint: &mut [Lanes]) {
        match &self.region {
            Region::Cube { chart, sides } => chart.joint(&x[..sides.len()], joint),
            Region::Sampled => {}
            _ => self.problem.joint(x, joint),
        }
    }

    fn of_box(problem: &'a dyn Problem, whole: &'a [Interval], periodic: bool) -> Self {
        let density = problem.density().expect("a problem on a box has densities");
        let axes = density.varying_axes();
        let smooth = density.is_smooth_inside();
        let all = || 0..whole.len();
        let remoteness = |&axis: &usize| whole[axis].at(0.5).abs() / whole[axis].width();
        let flat = |axis: &usize| !axes.contains(axis);
        Self {
            problem,
            origin: all().map(|axis| if flat(&axis) { whole[axis].at(0.5) } else { 0.0 }).collect(),
            basis: all().map(|i| axes.iter().map(|&j| f64::from(i == j)).collect()).collect(),
            volume: all().filter(flat).map(|axis| whole[axis].width()).product(),
            lengths: whole.iter().map(Interval::width).collect(),
            narrow: smooth && density.has_narrow_features(),
            rounding: f64::EPSILON * axes.iter().map(remoteness).fold(1.0, f64::max),
            region: Region::Box {
                whole,
                sides: axes.iter().map(|&axis| whole[axis]).collect(),
                axes,
                periodic,
                smooth,
            },
        }
    }

    /// Whether a formula may have a narrow feature or a jump that falls between all the points.
    pub fn may_hide(&self) -> bool {
        use Region::{Box, Cube, Sampled};
        self.narrow || matches!(self.region, Box { smooth: false, .. } | Cube { .. } | Sampled)
    }

    /// The number of coordinates in y.
    pub fn dimension(&self) -> usize {
        self.basis.first().map_or(0, Vec::len)
    }

    /// The factor that an integral needs if its integrand goes as f to this `power` along the flat
    /// directions.
    pub fn flat_gain(&self, power: f64) -> f64 {
        match self.region {
            Region::Normal { .. } => {
                libm::pow(power, (self.dimension() as f64 - self.origin.len() as f64) / 2.0)
            }
            _ => 1.0,
        }
    }

    pub fn locate(&self, y: &[Lanes], x: &mut [Lanes]) {
        vectorised!(for (axis, x) in x.iter_mut().enumerate() {
            *x = Lanes::combine(&self.basis[axis], y) + self.origin[axis];
        });
    }
}

/// The two halves of a box.
pub(crate) fn halves(sides: &[Interval], axis: usize) -> [Vec<Interval>; 2] {
    let (mut lower, mut upper) = (sides.to_vec(), sides.to_vec());
    [lower[axis], upper[axis]] = sides[axis].halves();
    [lower, upper]
}

/// The volume of a box.
pub(crate) fn volume(sides: &[Interval]) -> f64 {
    sides.iter().map(Interval::width).product()
}
