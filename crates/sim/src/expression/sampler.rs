//! Exact sampling from a density that has been taken apart.

use super::piece::Tile;
use crate::tape::Tape;
use crate::{Generator, Interval};
use lanes::{LANES, Lanes};
use rand::RngExt;
use rand_distr::{Distribution, weighted::WeightedAliasIndex};

/// Redraws some coordinates of points that start out uniform.
#[derive(Clone, Debug)]
pub(super) enum Sampler {
    /// Each part draws its own axes. With no parts, the points stay uniform.
    Independent(Vec<Sampler>),
    Mixture(Mixture),
    Rejection(Envelope),
}

/// Gives each point to one of its parts.
#[derive(Clone, Debug)]
pub(super) struct Mixture {
    chooser: WeightedAliasIndex<f64>,
    pub parts: Vec<Sampler>,
}

/// Rejection under a roof of boxes, each as high as the function's certain bound on it.
#[derive(Clone, Debug)]
pub(super) struct Envelope {
    tape: Tape,
    axes: Vec<usize>,
    tiles: Vec<Tile>,
    chooser: WeightedAliasIndex<f64>,
}

/// Points of `n` coordinates that start out uniform on the domain. Samplers redraw some rows of them.
pub(super) struct Blanks<'a> {
    pub points: Vec<f64>,
    n: usize,
    random: &'a mut Generator,
}

impl<'a> Blanks<'a> {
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

impl Sampler {
    pub fn draw(&self, rows: &[usize], draft: &mut Blanks) {
        match self {
            Self::Independent(parts) => parts.iter().for_each(|part| part.draw(rows, draft)),
            Self::Mixture(mixture) => drop(mixture.draw(rows, draft)),
            Self::Rejection(envelope) => envelope.draw(rows, draft),
        }
    }
}

impl Mixture {
    pub fn new(weights: Vec<f64>, parts: Vec<Sampler>) -> Self {
        Self { chooser: chooser(weights), parts }
    }

    /// Draws the rows, and gives the part that each came from.
    pub fn draw(&self, rows: &[usize], draft: &mut Blanks) -> Vec<usize> {
        let choices: Vec<usize> = rows.iter().map(|_| self.chooser.sample(draft.random)).collect();
        let mut dealt = vec![Vec::new(); self.parts.len()];
        rows.iter().zip(&choices).for_each(|(&row, &part)| dealt[part].push(row));
        for (part, rows) in self.parts.iter().zip(&dealt).filter(|(_, rows)| !rows.is_empty()) {
            part.draw(rows, draft);
        }
        choices
    }
}

impl Envelope {
    pub fn new(tape: Tape, mut tiles: Vec<Tile>) -> Self {
        tiles.retain(|tile| tile.bound.high > 0.0);
        let chooser = chooser(tiles.iter().map(|tile| tile.share * tile.bound.high).collect());
        Self { axes: tape.axes(), tape, tiles, chooser }
    }

    fn draw(&self, mut rows: &[usize], Blanks { points, n, random }: &mut Blanks) {
        let (mut x, mut values) = (vec![Lanes::ZERO; *n], Vec::new());
        let mut heights = Lanes::ZERO;
        while !rows.is_empty() {
            let proposals = LANES.min(2 * rows.len() + 2);
            for lane in 0..proposals {
                let tile = &self.tiles[self.chooser.sample(random)];
                for &axis in &self.axes {
                    x[axis][lane] = tile.region[axis].at(random.random());
                }
                heights[lane] = tile.bound.high * random.random::<f64>();
            }
            self.tape.evaluate(&x, &mut values);
            let density = &values[self.tape.outputs[0]];
            for lane in (0..proposals).filter(|&lane| heights[lane] < density[lane]) {
                let Some(row) = rows.split_off_first() else { break };
                self.axes.iter().for_each(|&axis| points[row * *n + axis] = x[axis][lane]);
            }
        }
    }
}
