//! Exact sampling from a density that has been taken apart.

use super::function::BoundedBox;
use crate::tape::Tape;
use crate::{Generator, Interval};
use lanes::{LANES, Lanes};
use rand::RngExt;
use rand_distr::weighted::WeightedAliasIndex;

/// Redraws some coordinates of points that start out uniform.
#[derive(Debug)]
pub(super) enum DensitySampler {
    /// Each part draws its own axes. With no parts, the points stay uniform.
    Independent(Vec<DensitySampler>),
    Mixture(SamplerMixture),
    Rejection(Envelope),
}

/// Gives each point to one of its parts.
#[derive(Debug)]
pub(super) struct SamplerMixture {
    chooser: WeightedAliasIndex<f64>,
    pub parts: Vec<DensitySampler>,
}

/// Rejection under a roof of boxes, each as high as the function's certain bound on it.
#[derive(Debug)]
pub(super) struct Envelope {
    tape: Tape,
    axes: Vec<usize>,
    boxes: Vec<BoundedBox>,
    chooser: WeightedAliasIndex<f64>,
}

/// Points of `n` coordinates that start out uniform on the domain. Samplers redraw some rows of them.
pub(super) struct DraftPoints<'a> {
    pub points: Vec<f64>,
    n: usize,
    random: &'a mut Generator,
}

impl<'a> DraftPoints<'a> {
    pub fn uniform(sides: &[Interval], count: usize, random: &'a mut Generator) -> Self {
        let n = sides.len();
        let points = sides.iter().cycle().take(count * n).map(|side| side.at(random.random()));
        Self { points: points.collect(), n, random }
    }
}

fn chooser(weights: Vec<f64>) -> WeightedAliasIndex<f64> {
    let total: f64 = weights.iter().sum();
    WeightedAliasIndex::new(weights.iter().map(|weight| weight / total).collect())
        .expect("a density that is sampled has a finite mass above zero")
}

impl DensitySampler {
    pub fn draw(&self, rows: &[usize], draft: &mut DraftPoints) {
        match self {
            Self::Independent(parts) => parts.iter().for_each(|part| part.draw(rows, draft)),
            Self::Mixture(mixture) => drop(mixture.draw(rows, draft)),
            Self::Rejection(envelope) => envelope.draw(rows, draft),
        }
    }
}

impl SamplerMixture {
    pub fn new(weights: Vec<f64>, parts: Vec<DensitySampler>) -> Self {
        Self { chooser: chooser(weights), parts }
    }

    /// Draws the rows, and gives the part that each came from.
    pub fn draw(&self, rows: &[usize], draft: &mut DraftPoints) -> Vec<usize> {
        let choices = Vec::from_iter(rows.iter().map(|_| draft.random.sample(&self.chooser)));
        let mut dealt = vec![Vec::new(); self.parts.len()];
        for (&row, &part) in rows.iter().zip(&choices) {
            dealt[part].push(row);
        }
        for (part, rows) in self.parts.iter().zip(&dealt).filter(|(_, rows)| !rows.is_empty()) {
            part.draw(rows, draft);
        }
        choices
    }
}

impl Envelope {
    pub fn new(tape: Tape, mut boxes: Vec<BoundedBox>) -> Self {
        boxes.retain(|cell| cell.bound.high > 0.0);
        let chooser = chooser(boxes.iter().map(|cell| cell.share * cell.bound.high).collect());
        Self { axes: tape.axes(), tape, boxes, chooser }
    }

    fn draw(&self, mut rows: &[usize], DraftPoints { points, n, random }: &mut DraftPoints) {
        let mut x = vec![Lanes::ZERO; *n];
        let mut values = Vec::new();
        let mut heights = Lanes::ZERO;
        while !rows.is_empty() {
            let proposals = LANES.min(2 * rows.len() + 2);
            for lane in 0..proposals {
                let cell = &self.boxes[random.sample(&self.chooser)];
                for &axis in &self.axes {
                    x[axis][lane] = cell.region[axis].at(random.random());
                }
                heights[lane] = cell.bound.high * random.random::<f64>();
            }
            self.tape.evaluate(&x, &mut values);
            let density = &values[self.tape.outputs[0]];
            for lane in (0..proposals).filter(|&lane| heights[lane] < density[lane]) {
                let Some(row) = rows.split_off_first() else { break };
                for &axis in &self.axes {
                    points[row * *n + axis] = x[axis][lane];
                }
            }
        }
    }
}
