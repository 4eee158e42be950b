//! Classes that live on a list of points, so that distances tie.

use crate::error::{check_point, checked_priors, rescaled_to_one};
use crate::random::WeightedChoice;
use crate::{Generator, Problem, ProblemError, Sample, Support};
use lanes::{LANES, Lanes};
use std::collections::BTreeMap;

/// The largest number of points in a discrete problem. Every sample classifies them all.
pub const MAX_ATOMS: usize = 10_000;

/// A class of a discrete problem.
#[derive(Clone, Debug)]
pub struct DiscreteClass {
    /// The class's prior.
    pub prior: f64,
    /// The probability of each point, given the class.
    pub probabilities: Vec<f64>,
}

/// A problem whose classes are distributions over the same listed points.
#[derive(Debug)]
pub struct Discrete {
    dimension: usize,
    priors: Vec<f64>,
    points: Vec<f64>,
    /// Each point's place in the list, by the bits of its coordinates.
    places: BTreeMap<Vec<u64>, usize>,
    /// P_c × probability at index point·C + c.
    masses: Vec<f64>,
    /// Draws an index of `masses`.
    chooser: WeightedChoice,
}

/// Adding zero turns −0 into 0, which is the same place.
fn bits(coordinate: f64) -> u64 {
    (coordinate + 0.0).to_bits()
}

impl Discrete {
    /// Checks that the points are distinct and that each class is a distribution over them.
    pub fn new(
        dimension: usize,
        points: Vec<Vec<f64>>,
        classes: &[DiscreteClass],
    ) -> Result<Self, ProblemError> {
        let priors = checked_priors(dimension, classes.iter().map(|class| class.prior).collect())?;
        let places = checked_places(dimension, &points)?;
        let mut masses = vec![0.0; points.len() * classes.len()];
        for (class, DiscreteClass { probabilities, .. }) in classes.iter().enumerate() {
            let probabilities = checked_probabilities(class, probabilities, points.len())?;
            for (point, probability) in probabilities.iter().enumerate() {
                masses[point * classes.len() + class] = priors[class] * probability;
            }
        }
        let chooser = WeightedChoice::new(masses.iter().copied());
        Ok(Self { dimension, priors, points: points.concat(), places, masses, chooser })
    }
}

fn checked_places(
    dimension: usize,
    points: &[Vec<f64>],
) -> Result<BTreeMap<Vec<u64>, usize>, ProblemError> {
    if !(1..=MAX_ATOMS).contains(&points.len()) {
        let count = points.len();
        let cause = format!("a discrete problem has from 1 to {MAX_ATOMS} points, not {count}");
        return Err(ProblemError::Points { point: None, cause });
    }
    let mut places = BTreeMap::new();
    for (place, point) in points.iter().enumerate() {
        let fault = |cause| ProblemError::Points { point: Some(place), cause };
        check_point("a point", point, dimension).map_err(fault)?;
        if let Some(first) = places.insert(point.iter().copied().map(bits).collect(), place) {
            let first = first + 1;
            return Err(fault(format!(
                "this repeats point {first}; list it once, and add up its probabilities"
            )));
        }
    }
    Ok(places)
}

fn checked_probabilities(
    class: usize,
    probabilities: &[f64],
    points: usize,
) -> Result<Vec<f64>, ProblemError> {
    let fault = |point, cause| ProblemError::Probabilities { class, point, cause };
    if probabilities.len() != points {
        let count = probabilities.len();
        let cause = format!("give {points} probabilities, one for each point, not {count}");
        return Err(fault(None, cause));
    }
    if let Some(point) = probabilities.iter().position(|p| !(p.is_finite() && *p >= 0.0)) {
        let cause = format!("a probability must be from 0 to 1, not {}", probabilities[point]);
        return Err(fault(Some(point), cause));
    }
    rescaled_to_one(probabilities)
        .map_err(|sum| fault(None, format!("the probabilities sum to {sum}; make them sum to 1")))
}

impl Problem for Discrete {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn priors(&self) -> &[f64] {
        &self.priors
    }

    fn support(&self) -> Support<'_> {
        Support::Atoms(&self.points)
    }

    fn joint(&self, x: &[Lanes], joint: &mut [Lanes]) {
        joint.fill(Lanes::ZERO);
        let mut key = Vec::with_capacity(self.dimension);
        for lane in 0..LANES {
            key.clear();
            key.extend(x.iter().map(|coordinate| bits(coordinate[lane])));
            if let Some(place) = self.places.get(&key) {
                for (g, &mass) in joint.iter_mut().zip(&self.masses[place * self.classes()..]) {
                    g[lane] = mass;
                }
            }
        }
    }

    fn sample(&self, count: usize, random: &mut Generator) -> Sample {
        let mut sample = Sample::default();
        for _ in 0..count {
            let index = self.chooser.pick(random);
            let place = index / self.classes();
            sample.points.extend(&self.points[place * self.dimension..][..self.dimension]);
            sample.labels.push(index % self.classes());
        }
        sample
    }
}
