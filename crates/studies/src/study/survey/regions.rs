//! A picture of the 1-NN rule's decision regions after each way of condensing one sample.

use super::rows::Rows;
use super::samples::Trial;
use super::verdict::least;
use estimator::survey::{Condensing, Reference};
use figure::{Axis, Figure, Grid, Layer, Panel, Point, Series};

/// The tiles along each side.
const TILES: usize = 100;
/// The sample size that draws best.
const DECISIVEEST_SIZE: usize = 400;

/// The plane of the first two axes, through the sample's mean. A line is drawn as a strip.
struct Slice {
    centre: Vec<f64>,
    ranges: [(f64, f64); 2],
}

impl Slice {
    fn through(sample: &Reference, n: usize) -> Self {
        let along = |axis: usize| sample.points.iter().skip(axis).step_by(n).copied();
        let range = |axis: usize| {
            let (low, high) =
                (along(axis).fold(f64::MAX, f64::min), along(axis).fold(f64::MIN, f64::max));
            let margin = if high > low { 0.03 * (high - low) } else { 1.0 };
            (low - margin, high + margin)
        };
        Self {
            centre: (0..n).map(|axis| along(axis).sum::<f64>() / sample.size() as f64).collect(),
            ranges: [range(0), if n > 1 { range(1) } else { (-1.0, 1.0) }],
        }
    }

    /// The centre of each tile, from the bottom row up.
    fn points(&self) -> Vec<f64> {
        let tile = |tile: usize| {
            let mut point = self.centre.clone();
            let steps = [tile % TILES, tile / TILES];
            for ((x, (low, high)), step) in point.iter_mut().zip(self.ranges).zip(steps) {
                *x = low + (high - low) * (step as f64 + 0.5) / TILES as f64;
            }
            point
        };
        (0..TILES * TILES).flat_map(tile).collect()
    }

    fn layers(&self, decisions: &[usize], kept: &Reference, classes: usize) -> Vec<Layer> {
        let row = |row: &[usize]| row.iter().map(|class| Some(*class as f64)).collect();
        let [x, y] = self.ranges;
        let grid = Grid {
            label: "class".into(),
            x,
            y,
            rows: decisions.chunks(TILES).map(row).collect(),
            leads: vec![],
        };
        let dots = |class: usize| {
            let points = kept
                .points
                .chunks(self.centre.len())
                .zip(&kept.labels)
                .filter(|(_, label)| **label == class);
            let points = points.map(|(x, _)| Point::at(x[0], x.get(1).copied().unwrap_or(0.0)));
            Layer::Dots(Series::new("", class, points))
        };
        [Layer::Regions(grid)].into_iter().chain((0..classes).map(dots)).collect()
    }
}

/// Draws the first replicate of the first problem.
pub fn picture<T>(rows: &Rows<T>) -> Figure {
    let (row, _) =
        least(rows.trends()[0], |row| libm::log(row.m() as f64 / DECISIVEEST_SIZE as f64).abs());
    let trial = Trial::new(row.address, row.tests, rows.experiment.seed, 0);
    let (n, classes) = (trial.setup.problem.dimension(), trial.setup.problem.classes());
    let slice = Slice::through(&trial.sample, n);
    let tiles = slice.points();
    let panel = |title: String, decisions: &[usize], kept: &Reference| Panel {
        title,
        x: Axis::linear("x₁"),
        y: Axis::linear(if n > 1 { "x₂" } else { "" }),
        layers: slice.layers(decisions, kept, classes),
    };
    let mut panels = Vec::from_iter(Condensing::ALL.map(|method| {
        let kept = trial.condensed(method).kept;
        let decisions = trial.setup.classifier(&kept).decisions(trial.rules()[0], &tiles);
        panel(format!("{}: {} points", method.name(), kept.size()), &decisions, &kept)
    }));
    if !matches!(trial.setup.problem.support(), sim::Support::Atoms(_)) {
        let likeliest = |posteriors: &[f64]| least(0..classes, |class| -posteriors[class]).0;
        let decisions =
            Vec::from_iter(trial.setup.problem.posteriors(&tiles).chunks(classes).map(likeliest));
        panels.push(panel("the Bayes rule".into(), &decisions, &Reference::default()));
    }
    let mut caption =
        format!("One sample, at {}, and the points that each method keeps.", row.name());
    if n > 2 {
        caption += " The regions are a slice through the sample's mean, and the points are projected onto it.";
    }
    Figure::new("regions", "Decision regions after condensing", &caption, panels)
}
