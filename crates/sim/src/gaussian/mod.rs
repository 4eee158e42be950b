//! Classes that are normal, or mixtures of normals.

mod probe;
mod shape;

use crate::error::{checked_priors, checked_weights, point_fault};
use crate::random::{Mixer, standard_normals};
use crate::{
    Component, Density, Derivatives, Enclosure, Generator, Interval, Part, Probe, Problem,
    ProblemError, Sample, Support,
};
use lanes::{Lanes, lanes, math, vectorised};
use nalgebra::{DMatrix, DVector};
use probe::GaussianProbe;
use rand_distr::{Distribution, weighted::WeightedAliasIndex};
use shape::Shape;

/// The largest number of components in one class. Every density evaluates them all.
pub const MAX_COMPONENTS: usize = 1_000;

/// Bounds are widened by this fraction, which covers the rounding of an exponent up to 700.
const SLACK: f64 = 1e-11;

/// One normal component of a class.
#[derive(Clone, Debug, PartialEq)]
pub struct Normal {
    /// Its share of the class. The shares of a class sum to 1.
    pub weight: f64,
    /// The mean.
    pub mean: Vec<f64>,
    /// The covariance, symmetric and positive definite.
    pub covariance: DMatrix<f64>,
}

/// A class whose density is a mixture of normals.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianClass {
    /// The class's prior.
    pub prior: f64,
    /// The components. A normal class has one, of weight 1.
    pub components: Vec<Normal>,
}

/// A problem on all of space whose classes are mixtures of normals.
#[derive(Clone, Debug)]
pub struct Gaussian {
    dimension: usize,
    priors: Vec<f64>,
    components: Vec<Component>,
    families: Vec<Family>,
    /// Draws an index of `components`.
    chooser: WeightedAliasIndex<f64>,
}

/// All the components of one covariance. They share their products with it.
#[derive(Clone, Debug)]
struct Family {
    shape: Shape,
    members: Vec<Member>,
}

#[derive(Clone, Debug)]
struct Member {
    /// Its place among all the components.
    part: usize,
    class: usize,
    mean: Vec<f64>,
    /// ln of its part of g_c at the mean.
    log_peak: f64,
    /// L⁻¹(μ − μ₀), where μ₀ is the mean of the family's first member.
    whitened_offset: Vec<f64>,
    /// Σ⁻¹(μ − μ₀).
    slope_offset: Vec<f64>,
}

impl Family {
    fn add(&mut self, part: usize, Component { class, weight, mean, factor }: &Component) {
        let origin = self.members.first().map_or(mean, |first| &first.mean);
        let mut offset = DVector::from_fn(mean.len(), |i, _| mean[i] - origin[i]);
        factor.solve_lower_triangular_mut(&mut offset);
        let whitened_offset = offset.as_slice().to_vec();
        factor.tr_solve_lower_triangular_mut(&mut offset);
        self.members.push(Member {
            part,
            class: *class,
            mean: mean.clone(),
            log_peak: self.shape.log_peak + libm::log(*weight),
            whitened_offset,
            slope_offset: offset.as_slice().to_vec(),
        });
    }

    /// Writes Σ⁻¹(x − μ₀), and each member's squared Mahalanobis distance from `x`.
    #[inline(always)]
    fn locate(&self, x: &[Lanes], slope: &mut [Lanes], squares: &mut [Lanes]) {
        squares.fill(Lanes::ZERO);
        for axis in 0..x.len() {
            slope[axis] = x[axis] - self.members[0].mean[axis];
        }
        // L⁻¹ is lower triangular, so both products can be made in place, in opposite orders.
        for axis in (0..x.len()).rev() {
            slope[axis] = self.shape.whitened(axis, slope);
        }
        for axis in 0..x.len() {
            let z = std::mem::take(&mut slope[axis]);
            self.shape.add_row(axis, &z, slope);
            for (square, member) in squares.iter_mut().zip(&self.members) {
                let z = z - member.whitened_offset[axis];
                *square += z * z;
            }
        }
    }
}

impl Member {
    /// Its part of g_c at a squared Mahalanobis distance.
    #[inline(always)]
    fn density(&self, square: f64) -> f64 {
        math::exp(self.log_peak - 0.5 * square)
    }
}

impl Gaussian {
    /// Checks the priors, weights and means, and that each covariance is positive definite.
    pub fn new(dimension: usize, classes: &[GaussianClass]) -> Result<Self, ProblemError> {
        let priors: Vec<f64> = classes.iter().map(|class| class.prior).collect();
        let priors = checked_priors(dimension, &priors)?;
        let (mut components, mut families) = (Vec::new(), Vec::<Family>::new());
        let mut covariances = Vec::new();
        for (class, GaussianClass { components: normals, .. }) in classes.iter().enumerate() {
            let weights = checked_weights(class, normals.iter().map(|it| it.weight).collect())?;
            for (component, Normal { mean, covariance, .. }) in normals.iter().enumerate() {
                let fault =
                    |field, cause| ProblemError::Component { class, component, field, cause };
                if let Some(cause) = point_fault("the mean", mean, dimension) {
                    return Err(fault("mean", cause));
                }
                let known = covariances.iter().position(|known| *known == covariance);
                if known.is_none() {
                    let shape = Shape::new(covariance, dimension)
                        .map_err(|cause| fault("covariance", cause))?;
                    covariances.push(covariance);
                    families.push(Family { shape, members: Vec::new() });
                }
                let family = &mut families[known.unwrap_or(covariances.len() - 1)];
                let factor = family.shape.factor.clone();
                if (0..dimension).any(|i| mean[i].abs() > 1e10 * factor[(i, i)]) {
                    let cause = "the mean is over 10¹⁰ standard deviations from 0, where rounding \
                                 spoils the points; move the origin";
                    return Err(fault("mean", cause.into()));
                }
                let weight = priors[class] * weights[component];
                let component = Component { class, weight, mean: mean.clone(), factor };
                family.add(components.len(), &component);
                components.push(component);
            }
        }
        let weights = components.iter().map(|component| component.weight).collect();
        let chooser = WeightedAliasIndex::new(weights).expect("the weights sum to 1");
        Ok(Self { dimension, priors, components, families, chooser })
    }
}

impl Problem for Gaussian {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn priors(&self) -> &[f64] {
        &self.priors
    }

    fn support(&self) -> Support<'_> {
        Support::Space(&self.components)
    }

    fn joint(&self, x: &[Lanes], joint: &mut [Lanes]) {
        joint.fill(Lanes::ZERO);
        self.each_member(
            x,
            #[inline(always)]
            |_, member, _, density| joint[member.class] += density,
        );
    }

    fn sample(&self, count: usize, random: &mut Generator) -> Sample {
        self.draw(count, random, |random| self.chooser.sample(random))
    }

    fn sample_class(&self, class: usize, count: usize, random: &mut Generator) -> Vec<f64> {
        let first = self.components.partition_point(|component| component.class < class);
        let own = self.components[first..].iter().take_while(|component| component.class == class);
        let mixer = Mixer::new(own.map(|component| component.weight));
        self.draw(count, random, |random| first + mixer.pick(random)).points
    }

    fn density(&self) -> Option<&dyn Density> {
        Some(self)
    }
}

impl Gaussian {
    /// Draws each point from the component that `choose` picks.
    fn draw(
        &self,
        count: usize,
        random: &mut Generator,
        choose: impl Fn(&mut Generator) -> usize,
    ) -> Sample {
        let n = self.dimension;
        let mut points = standard_normals(count * n, random);
        let is_diagonal = self.families.iter().all(|family| family.shape.is_diagonal());
        let place = |point: &mut [f64]| {
            let Component { class, mean, factor, .. } = &self.components[choose(random)];
            if is_diagonal {
                (0..n).for_each(|j| point[j] = mean[j] + point[j] * factor[j * (n + 1)]);
                return *class;
            }
            // From the last column back, so that each normal number is read before it is replaced.
            for (j, column) in factor.as_slice().chunks_exact(n).enumerate().rev() {
                let z = std::mem::replace(&mut point[j], mean[j]);
                point[j..].iter_mut().zip(&column[j..]).for_each(|(x, entry)| *x += z * entry);
            }
            *class
        };
        let labels = points.chunks_exact_mut(n).map(place).collect();
        Sample { points, labels }
    }

    /// Hands `visit` each component, with its family's Σ⁻¹(x − μ₀) and its part of g_c at `x`.
    #[inline(always)]
    fn each_member(&self, x: &[Lanes], mut visit: impl FnMut(&Shape, &Member, &[Lanes], Lanes)) {
        let mut scratch = lanes::Scratch::zeros(0);
        vectorised!(for family in &self.families {
            scratch.resize(x.len() + family.members.len(), Lanes::ZERO);
            let (slope, squares) = scratch.split_at_mut(x.len());
            family.locate(x, slope, squares);
            for (member, square) in family.members.iter().zip(squares) {
                visit(&family.shape, member, slope, lanes!(|i| member.density(square[i])));
            }
        });
    }
}

impl Density for Gaussian {
    fn parts(&self) -> Vec<Part> {
        self.components.iter().map(|each| Part { class: each.class, mass: each.weight }).collect()
    }

    fn part_terms(&self, x: &[Lanes], terms: &mut [Lanes]) {
        self.each_member(
            x,
            #[inline(always)]
            |_, member, _, density| terms[member.part] = density,
        );
    }

    fn sample_part(&self, part: usize, count: usize, random: &mut Generator) -> Vec<f64> {
        self.draw(count, random, |_| part).points
    }

    /// With s = Σ⁻¹(x − μ), a component g has the gradient −g·s and the Hessian g·(s·sᵀ − Σ⁻¹).
    fn derivatives(&self, x: &[Lanes], derivatives: &mut Derivatives) {
        let n = self.dimension;
        let Derivatives { value, gradient, hessian } = derivatives;
        for part in [&mut *value, gradient, hessian] {
            part.fill(Lanes::ZERO);
        }
        self.each_member(
            x,
            #[inline(always)]
            |shape, member, slope, density| {
                value[member.class] += density;
                for i in 0..n {
                    let row = member.class * n + i;
                    let fall = density * (slope[i] - member.slope_offset[i]);
                    gradient[row] -= fall;
                    for j in 0..n {
                        hessian[row * n + j] += fall * (slope[j] - member.slope_offset[j])
                            - density * shape.precision[(j, i)];
                    }
                }
            },
        );
    }

    fn enclose(&self, region: &[Interval]) -> Enclosure {
        let mut joint = vec![Interval { low: 0.0, high: 0.0 }; self.classes()];
        for Family { shape, members } in &self.families {
            for member in members {
                let squares = shape.squared_distances(region, &member.mean);
                joint[member.class].low += member.density(squares.high) * (1.0 - SLACK);
                joint[member.class].high += member.density(squares.low) * (1.0 + SLACK);
            }
        }
        Enclosure { joint, smooth: true }
    }

    fn probe(&self) -> Box<dyn Probe + '_> {
        Box::new(GaussianProbe::new(self))
    }
}
