//! A problem and a rule that are Python functions. `knn_risk/_supplied.py` checks what they return.

use crate::arrays::{Array, items};
use crate::watch::Watch;
use common::{Result, ensure, mean};
use knn::{Model, Rule, Voter};
use lanes::{LANES, Lanes};
use pyo3::prelude::*;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use sim::{Generator, MAX_CLASSES, MAX_DIMENSION, Problem, Sample, Support};
use std::sync::Arc;

/// The points that give the priors, to within 0.003, and on which the functions are tried.
const PILOT_POINTS: usize = 1 << 15;
/// Labels that stray from the posteriors by this many standard errors are not theirs. With 32
/// classes, chance does so about once in ten million problems.
const SURPRISE: f64 = 6.0;

/// A problem that is known by a sampler of points and their posteriors.
#[derive(Debug)]
pub struct PyProblem {
    functions: Py<PyAny>,
    watch: Arc<Watch>,
    dimension: usize,
    priors: Vec<f64>,
}

/// A first sample, which shows what a problem is like.
#[derive(FromPyObject)]
struct PilotSample {
    dimension: usize,
    classes: usize,
    #[pyo3(from_py_with = items)]
    posteriors: Vec<f64>,
    labels: Option<Vec<usize>>,
}

impl PyProblem {
    pub fn new(functions: Py<PyAny>, watch: &Arc<Watch>) -> Result<Self> {
        let PilotSample { dimension, classes, posteriors, labels } =
            watch.call(|py| functions.bind(py).call_method1("pilot", (PILOT_POINTS,))?.extract());
        ensure!(
            (1..=MAX_DIMENSION).contains(&dimension),
            "`sample` gave points with {dimension} coordinates; a problem has from 1 to {MAX_DIMENSION}"
        );
        ensure!(
            (2..=MAX_CLASSES).contains(&classes),
            "`posteriors` gave {classes} column(s); give one for each class, from 2 to {MAX_CLASSES}"
        );
        let mut priors = Vec::new();
        for class in 0..classes {
            let chances = Vec::from_iter(posteriors.iter().copied().skip(class).step_by(classes));
            priors.push(mean(&chances));
            ensure!(
                priors[class] > 0.0,
                "`posteriors` never gives class {class} a chance; remove it"
            );
            ensure!(
                labels.as_ref().is_none_or(|labels| agree(labels, class, &chances)),
                "the labels from `sample` do not have the chances that `posteriors` gives class {class}; \
                 check the order of the classes, and that the posteriors allow for the priors"
            );
        }
        Ok(Self { functions, watch: watch.clone(), dimension, priors })
    }
}

/// Rao's score tests of whether a class's log-odds are shifted or stretched from those of `chances`.
fn agree(labels: &[usize], class: usize, chances: &[f64]) -> bool {
    let passes = |weight: fn(f64) -> f64| {
        // The variance starts at 1, so that a few labels of a very rare class prove nothing.
        let mut score = 0.0;
        let mut variance = 1.0;
        for (&label, &chance) in labels.iter().zip(chances) {
            score += weight(chance) * (f64::from(label == class) - chance);
            variance += weight(chance).powi(2) * chance * (1.0 - chance);
        }
        score.abs() < SURPRISE * f64::sqrt(variance)
    };
    passes(|_| 1.0) && passes(|chance| 2.0 * chance - 1.0)
}

impl Problem for PyProblem {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn priors(&self) -> &[f64] {
        &self.priors
    }

    fn support(&self) -> Support<'_> {
        Support::Sampled
    }

    fn joint(&self, x: &[Lanes], joint: &mut [Lanes]) {
        let points = (0..LANES).flat_map(|lane| x.iter().map(move |axis| axis[lane]));
        sim::load_batch(&self.joint_at(&Vec::from_iter(points)), joint);
    }

    fn joint_at(&self, points: &[f64]) -> Vec<f64> {
        let points = Array::matrix(points.to_vec(), self.dimension);
        self.watch.call(|py| items(&self.functions.bind(py).call_method1("posteriors", (points,))?))
    }

    fn sample(&self, count: usize, random: &mut Generator) -> Sample {
        let arguments = (count, random.next_u64());
        let drawn = self
            .watch
            .call(|py| items(&self.functions.bind(py).call_method1("points", arguments)?));
        // Samplers often give one class after another, but any run of points must be a sample.
        let mut order = Vec::from_iter(0..count);
        order.shuffle(random);
        let points = knn::rows::gather(self.dimension, &drawn, &order);
        let label = |chances: &[f64]| {
            let mut left = random.random::<f64>();
            let passed = chances[..chances.len() - 1].iter().take_while(|chance| {
                left -= **chance;
                left >= 0.0
            });
            passed.count()
        };
        let labels = self.posteriors(&points).chunks(self.classes()).map(label).collect();
        Sample { points, labels }
    }
}

/// A function from a sample's points and labels, and some test points, to the classes that it decides.
pub struct PyRule {
    pub function: Py<PyAny>,
    pub watch: Arc<Watch>,
}

impl Rule for PyRule {
    fn k(&self) -> usize {
        1
    }

    fn decide(&self, _: &[Voter], _: &mut [f64]) {
        unreachable!("planning gives a supplied rule only to the engine that calls `decide_all`");
    }

    fn decide_all(&self, model: &Model, points: &[f64]) -> Option<Vec<f64>> {
        let labels = model.labels();
        let classes = model.classes();
        let n = model.point(0).len();
        let sample = (0..labels.len()).flat_map(|row| model.point(row)).copied().collect();
        let arguments = (
            Array::matrix(sample, n),
            Array::list(labels.to_vec()),
            Array::matrix(points.to_vec(), n),
        );
        let decided: Vec<isize> =
            self.watch.call(|py| items(&self.function.bind(py).call1(arguments)?));
        let chances = |decided| (0..classes as isize).map(move |class| f64::from(class == decided));
        Some(decided.into_iter().flat_map(chances).collect())
    }
}
