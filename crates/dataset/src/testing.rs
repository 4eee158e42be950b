//! Small tables, for tests.

use crate::Dataset;
use rand::RngExt;

/// Random labels on random points of a whole-numbered grid. A coarse grid is full of ties.
pub fn grid(rows: usize, dimension: usize, side: u32, classes: usize, seed: u64) -> Dataset {
    let mut random = common::stream(seed, &[]);
    let coordinate = |_| f64::from(random.random_range(0..side));
    let points: Vec<f64> = (0..rows * dimension).map(coordinate).collect();
    let labels: Vec<usize> = (0..rows).map(|_| random.random_range(0..classes)).collect();
    Dataset::new(dimension, &points, &labels).unwrap()
}
