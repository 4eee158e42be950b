//! Reference samples, with the uniforms that order equally distant points.

use knn::{DistanceTies, Space};
use rand::RngExt;
use sim::{Generator, Problem};

/// A problem, and how nearness is judged in it.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// Where the points and labels come from.
    pub problem: &'a dyn Problem,
    /// The distance.
    pub space: &'a Space,
    /// How equally distant points are ordered.
    pub distance_ties: DistanceTies,
}

/// The data (X_i, θ_i, Z_i).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReferenceSample {
    /// The coordinates, one point after another.
    pub points: Vec<f64>,
    /// The class of each point.
    pub labels: Vec<usize>,
    /// The uniform that is attached to each point.
    pub uniforms: Vec<f64>,
}

impl Setup<'_> {
    /// Draws m points. From the same generator, a larger sample extends a smaller one.
    pub fn draw(&self, m: usize, random: &mut Generator) -> ReferenceSample {
        const BLOCK: usize = 128;
        let mut reference = ReferenceSample::default();
        while reference.labels.len() < m {
            let block = self.problem.sample(BLOCK, random);
            reference.points.extend(block.points);
            reference.labels.extend(block.labels);
            reference.uniforms.extend((0..BLOCK).map(|_| random.random::<f64>()));
        }
        reference.points.truncate(m * self.problem.dimension());
        reference.labels.truncate(m);
        reference.uniforms.truncate(m);
        reference
    }
}

impl ReferenceSample {
    /// The number of points.
    pub fn size(&self) -> usize {
        self.labels.len()
    }

    /// The points in these rows.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut chosen = Self::default();
        for row in rows {
            let n = self.points.len() / self.size();
            chosen.points.extend(&self.points[row * n..][..n]);
            chosen.labels.push(self.labels[row]);
            chosen.uniforms.push(self.uniforms[row]);
        }
        chosen
    }
}
