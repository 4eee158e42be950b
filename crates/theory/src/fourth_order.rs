//! c₄, the coefficient of m^(−4/n), for p = 2 on a torus.
//!
//! In the metric's coordinates, the mean of g over a ball of radius r is g + a r² + b r⁴ + …, with
//! a = Δg/(2(n + 2)) and b = Δ²g/(8(n + 2)(n + 4)) (Pizzetti's formula). Let ε = 2/n, and let V be
//! the unit ball's volume. Reverting the ball's mass u for r gives the law of a label at that distance:
//!
//! ```text
//! q_c = η_c + (1 + ε) α_c ρ + (1 + 2ε) (β_c − (1 + ε) α_c a/f) ρ² + …,     ρ = (u/(fV))^ε
//! α_c = (a_c − η_c a)/f,   β_c = (b_c − η_c b)/f
//! ```
//!
//! The excess is then Σ_j a_j · Γ(m + 1)/Γ(m + 1 + jε), and a_1 = c₂.

use crate::Computed;
use crate::integral::{Demands, Domain, Evaluate, Integrand, integrate};
use crate::law::{LossExpansion, PosteriorBatch};
use knn::matrix::product;
use knn::{Costs, Metric, Vote};
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::DMatrix;
use rand::RngExt;
use sim::{Density, Derivatives, Interval};

/// The aim, as a share of the terms. The differences behind Δ²g allow little more.
const TOLERANCE: f64 = 1e-9;
/// Δ²g comes from differences of Δg, at steps of 1, 2 and 4 times this many radians of the
/// densities' waves. Truncation and rounding then each cost about 10⁻¹¹.
const STEP: f64 = 4e-3;

/// The term after c₂ m^(−2/n).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NextTerm {
    /// The whole coefficient of m^(−4/n).
    pub c4: Computed,
    /// The m from which the later terms stay within 10% of the leading one, by the first of them.
    /// It is infinite where c₂ is zero.
    pub onset: f64,
}

/// `None` if a density has narrow features, or the vote has too many states. The density must be
/// smooth and positive on a torus with these `sides`.
pub(crate) fn next_term(
    density: &dyn Density,
    sides: &[Interval],
    (vote, costs): (&Vote, &Costs),
    metric: &Metric,
    effort: f64,
) -> Option<NextTerm> {
    let (n, domain) = (density.dimension(), Domain::new(density, Domain::MASS_REACH));
    let power = 2.0 / n as f64;
    let expansion =
        LossExpansion::new(vote, density.classes(), power).filter(|_| !domain.narrow)?;
    let spread = product(metric.inverse(), &metric.inverse().transpose());
    let mut integrand = Series {
        density,
        costs,
        expansion,
        directions: directions(&spread, &density.varying_axes())?,
        spread,
        volume: metric.ball_volume(),
        step: 0.0,
        effort,
    };
    integrand.step = STEP / integrand.wavenumber(sides);
    let integral = integrate(&domain, &integrand);
    let (first, mut second) = (integral.computed(0), integral.computed(1));
    second.error += integral.values[2].abs();

    // Γ(m + 1)/Γ(m + 1 + ε) is m^(−ε) (1 − ε(1 + ε)/(2m) + …), and on a line m⁻² − 3m⁻³ + 7m⁻⁴ − ….
    let c4 = match n {
        1 => second + first * 7.0,
        2 => second + first * -1.0,
        _ => second,
    };
    let onset = libm::pow(10.0 * (c4.value / first.value).abs(), 1.0 / power);
    let least = if n == 2 { 1.0 } else { 5.0 * power * (1.0 + power) };
    let onset = if first.value.abs() > first.error { onset.max(least) } else { f64::INFINITY };
    Some(NextTerm { c4, onset })
}

/// Vectors v along the varying `axes`, such that Δ = Σ (v·∇)² for a function of those axes.
fn directions(spread: &DMatrix<f64>, axes: &[usize]) -> Option<Vec<Vec<f64>>> {
    let factor = spread.select_rows(axes).select_columns(axes).cholesky()?.unpack();
    let direction = |column: usize| {
        let mut direction = vec![0.0; spread.nrows()];
        axes.iter().enumerate().for_each(|(row, &axis)| direction[axis] = factor[(row, column)]);
        direction
    };
    Some((0..axes.len()).map(direction).collect())
}

/// Its outputs are the integrands of a_1 and a_2, what doubling the step does to the latter, and the
/// sizes of the first two.
struct Series<'a> {
    density: &'a dyn Density,
    costs: &'a Costs,
    expansion: LossExpansion,
    /// (AᵀA)⁻¹.
    spread: DMatrix<f64>,
    directions: Vec<Vec<f64>>,
    volume: f64,
    step: f64,
    effort: f64,
}

impl Series<'_> {
    /// Δg_c at `x`.
    fn laplacians(&self, x: &[Lanes], derivatives: &mut Derivatives) -> Vec<Lanes> {
        self.density.derivatives(x, derivatives);
        let hessians = derivatives.hessian.chunks_exact(self.spread.len());
        hessians
            .map(|hessian| vectorised!(Lanes::combine(self.spread.as_slice(), hessian)))
            .collect()
    }

    /// The radians that the densities' waves turn through in a unit of distance, roughly.
    fn wavenumber(&self, sides: &[Interval]) -> f64 {
        let (random, mut derivatives) =
            (&mut sim::stream(0, &[]), Derivatives::zeros(self.density));
        let x = Vec::from_iter(sides.iter().map(|side| lanes!(|_lane| side.at(random.random()))));
        let laplacians = self.laplacians(&x, &mut derivatives);
        let of_class = |(laplacian, g): (&Lanes, &Lanes)| {
            let range = g.largest() + (-*g).largest();
            (laplacian.abs().largest() / range).sqrt()
        };
        laplacians.iter().zip(&derivatives.value).map(of_class).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// Δ²g_c by Richardson's extrapolation, from the two shorter steps and from the two longer.
    fn bilaplacians(
        &self,
        x: &[Lanes],
        centre: &[Lanes],
        derivatives: &mut Derivatives,
    ) -> [Vec<Lanes>; 2] {
        let differences = [1.0, 2.0, 4.0].map(|multiple| {
            let (step, mut sums) = (multiple * self.step, vec![Lanes::ZERO; centre.len()]);
            for (direction, sign) in self.directions.iter().flat_map(|v| [(v, 1.0), (v, -1.0)]) {
                let moved =
                    Vec::from_iter(x.iter().zip(direction).map(|(x, v)| *x + sign * step * v));
                for (class, there) in self.laplacians(&moved, derivatives).into_iter().enumerate() {
                    sums[class] += (there - centre[class]) / step / step;
                }
            }
            sums
        });
        [0, 1].map(|level| {
            let pairs = differences[level].iter().zip(&differences[level + 1]);
            pairs.map(|(fine, coarse)| (*fine * 4.0 - *coarse) / 3.0).collect()
        })
    }
}

/// (v_c − η_c Σv) · factor for each class.
fn tilts(values: &[Lanes], at: &PosteriorBatch, factor: Lanes) -> Vec<Lanes> {
    let total = Lanes::total(values);
    values.iter().zip(&at.posteriors).map(|(own, eta)| (*own - *eta * total) * factor).collect()
}

impl Integrand for Series<'_> {
    fn outputs(&self) -> usize {
        5
    }

    fn costs(&self) -> &Costs {
        self.costs
    }

    fn bounds(&self, values: &[f64]) -> Vec<f64> {
        vec![values[3], values[4], values[4], values[3], values[4]]
    }

    fn demands(&self) -> Demands {
        let (n, classes) = (self.density.dimension(), self.density.classes());
        let derivatives = (6 * self.directions.len() + 1) * classes * (6 * n * n + 100);
        Demands {
            work: derivatives as f64 + 2.0 * self.expansion.work(),
            has_kinks: false,
            reads_curvature: true,
            is_random: false,
            tolerance: TOLERANCE,
            effort: self.effort,
        }
    }

    fn scales(&self, values: &[f64]) -> Vec<f64> {
        values[3..5].to_vec()
    }

    fn evaluator(&self) -> Box<Evaluate<'_>> {
        let mut derivatives = Derivatives::zeros(self.density);
        let mut at = PosteriorBatch::new(self.density.classes());
        let n = self.density.dimension() as f64;
        let (power, second_moment) = (2.0 / n, 0.5 / (n + 2.0));
        let fourth_moment = second_moment / (4.0 * (n + 4.0));
        Box::new(move |x, _, joint, outputs| {
            let laplacians = self.laplacians(x, &mut derivatives);
            joint.copy_from_slice(&derivatives.value);
            let f = at.move_to(joint, self.costs);
            // r², where the ball's mass is 1.
            let reach = lanes!(|i| math::pow(f[i] * self.volume, -power));
            let first = tilts(&laplacians, &at, reach * ((1.0 + power) * second_moment) / f);
            let crowding = Lanes::total(&laplacians) * reach * second_moment / f;
            let [fine, coarse] =
                self.bilaplacians(x, &laplacians, &mut derivatives).map(|values| {
                    let betas = tilts(&values, &at, reach * reach * fourth_moment / f);
                    let second = |(beta, first): (Lanes, &Lanes)| {
                        (beta - *first * crowding) * (1.0 + 2.0 * power)
                    };
                    let second = Vec::from_iter(betas.into_iter().zip(&first).map(second));
                    self.expansion.terms(&at, &first, &second).map(|term| term * f)
                });
            let sizes = fine.map(|term| term.abs());
            outputs.copy_from_slice(&[fine[0], fine[1], coarse[1] - fine[1], sizes[0], sizes[1]]);
        })
    }
}
