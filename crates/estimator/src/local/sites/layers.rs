//! Test points in a box with edges, jumps or narrow peaks.
//!
//! They come from a mixture: the uniform law, the classes, a layer along the edges, and random
//! descents through ever smaller boxes towards whatever is rough. The last two are about uniform
//! in the logarithm of the distance, so they reach a layer of any thickness.

use super::descent::Descents;
use super::features::Gauge;
use crate::Cell;
use crate::local::shells::Ball;
use crate::strata::Strata;
use crate::uniforms::{Purpose, Uniforms};
use lanes::{LANES, Lanes, lanes};
use sim::{Density, Interval, Support, tent};

/// The share of test points that are drawn from the classes.
const OWN_SHARE: f64 = 0.125;
/// The share of test points that are uniform, at the least.
const EVEN_SHARE: f64 = 0.25;
/// How many batches of test points look for thin features. A few in a hundred land beside one.
const SCOUTS: u64 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Layers {
    sides: Vec<Interval>,
    volume: f64,
    strata: Strata,
    /// The half-width of a typical neighbourhood along each axis.
    thickness: Vec<f64>,
    edge_share: f64,
    descent_share: f64,
}

impl Layers {
    pub fn new(
        cell: &Cell,
        sides: &[Interval],
        ball: &Ball,
        strata: Strata,
        thin_features: bool,
    ) -> Self {
        let volume: f64 = sides.iter().map(Interval::width).product();
        let neighbourhood = cell.rule.k() as f64 / cell.m as f64;
        let radius = ball.radius(Lanes::splat(volume * neighbourhood))[0];
        let has_edges = matches!(cell.problem.support(), Support::Box(_));
        let seekers = f64::from(has_edges) + f64::from(thin_features);
        let each = (1.0 - OWN_SHARE - EVEN_SHARE) / seekers.max(1.0);
        Self {
            sides: sides.to_vec(),
            volume,
            strata,
            thickness: ball.reach.axes.iter().map(|reach| reach * radius).collect(),
            edge_share: each * f64::from(has_edges),
            descent_share: each * f64::from(thin_features),
        }
    }

    /// The spacing of floating-point numbers, as a fraction of a neighbourhood.
    pub fn coarseness(&self) -> f64 {
        let spacing = |side: &Interval| f64::EPSILON * side.low.abs().max(side.high.abs());
        self.sides
            .iter()
            .zip(&self.thickness)
            .map(|(side, thickness)| spacing(side) / thickness)
            .fold(0.0, f64::max)
    }

    pub fn nanoseconds(&self) -> f64 {
        40.0 * self.sides.len() as f64 + if self.descent_share > 0.0 { 8000.0 } else { 0.0 }
    }

    /// Writes the points, and gives the mixture's density there.
    pub fn place(&self, density: &dyn Density, uniforms: &Uniforms, x: &mut [Lanes]) -> Lanes {
        let n = x.len();
        let random = &mut uniforms.generator(Purpose::Sites);
        let own = self.strata.sample(density, LANES, random);
        let choices = uniforms.coordinate(n);
        for (axis, coordinate) in x.iter_mut().enumerate() {
            let u = uniforms.coordinate(axis);
            *coordinate = lanes!(|i| self.sides[axis].at(tent(u[i])));
        }
        let mut descents = (self.descent_share > 0.0)
            .then(|| Descents::new(density, &self.sides, &self.thickness));
        let mut point = vec![0.0; n];
        let even_share = 1.0 - OWN_SHARE - self.edge_share - self.descent_share;
        let others = lanes!(|lane| {
            point.iter_mut().zip(&*x).for_each(|(value, coordinate)| *value = coordinate[lane]);
            let choice = choices[lane] - self.descent_share - OWN_SHARE;
            if (-OWN_SHARE..0.0).contains(&choice) {
                point.copy_from_slice(&own[lane * n..][..n]);
            } else if (0.0..self.edge_share).contains(&choice) {
                let axis = ((choice / self.edge_share * n as f64) as usize).min(n - 1);
                point[axis] = self.towards_edge(axis, point[axis]);
            }
            let descent = descents.as_mut().map_or(0.0, |descents| {
                if choice < -OWN_SHARE {
                    descents.draw(choices[lane] / self.descent_share, &mut point, random);
                }
                descents.density(&point)
            });
            x.iter_mut().zip(&point).for_each(|(coordinate, value)| coordinate[lane] = *value);
            let edge =
                (0..n).map(|axis| self.edge_density(axis, point[axis])).sum::<f64>() / n as f64;
            (even_share + self.edge_share * edge + self.descent_share * descent) / self.volume
        });
        others + self.strata.densities(density, x).1 * OWN_SHARE
    }

    /// The largest bound on the score among test points whose neighbourhoods are not calm.
    pub fn rare_score(&self, density: &dyn Density) -> f64 {
        let n = self.sides.len();
        let (mut gauge, mut uniforms) = (Gauge::new(density, &self.sides), Uniforms::new(0, 0));
        let (mut x, mut joint) = (vec![Lanes::ZERO; n], vec![Lanes::ZERO; density.classes()]);
        let mut largest: f64 = 0.0;
        for batch in (0..SCOUTS).filter(|_| self.descent_share > 0.0) {
            uniforms.move_to(batch);
            let proposal = self.place(density, &uniforms, &mut x);
            density.joint(&x, &mut joint);
            let mixture = Lanes::total(&joint);
            for lane in (0..LANES).filter(|&lane| mixture[lane] > 0.0) {
                let f = mixture[lane];
                let point = x.iter().map(|x| Interval { low: x[lane], high: x[lane] });
                // Neighbourhoods are larger where f is low.
                let stretch = libm::pow(f * self.volume, -1.0 / n as f64);
                let reach = |axis: usize| stretch * self.thickness[axis];
                let around = gauge.read(&Vec::from_iter(point), reach);
                if !around.is_calm {
                    // The weight is f/q, and a label's law is off by at most rise/f, or 1.
                    largest = largest.max(around.rise.min(f) / proposal[lane]);
                }
            }
        }
        largest
    }

    /// ln(1 + half-width / thickness).
    fn log_depth(&self, axis: usize) -> f64 {
        libm::log1p(0.5 * self.sides[axis].width() / self.thickness[axis])
    }

    /// Moves a uniform coordinate so that its density is proportional to 1/(distance + thickness).
    fn towards_edge(&self, axis: usize, coordinate: f64) -> f64 {
        let side = self.sides[axis];
        let fraction = (coordinate - side.low) / side.width();
        let distance = self.thickness[axis] * libm::expm1(tent(fraction) * self.log_depth(axis));
        if fraction < 0.5 { side.low + distance } else { side.high - distance }
    }

    /// That density, as a multiple of the uniform one.
    fn edge_density(&self, axis: usize, coordinate: f64) -> f64 {
        let side = self.sides[axis];
        let distance = (coordinate - side.low).min(side.high - coordinate);
        0.5 * side.width() / (self.log_depth(axis) * (distance + self.thickness[axis]))
    }
}
