//! The distance that a user asks for, and the guard against one that has seen the labels.

use super::{DataError, Dataset, Geometry, HeldOut, learn_metric};
use common::Observer;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The number of rows by which a learned metric knows its table.
const SAMPLED_ROWS: usize = 512;
/// A metric that was learned from under this share of a table's rows moves its error by little.
const LEAST_OVERLAP: f64 = 0.02;

/// A way to measure distance, before it is fitted to a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Distance {
    /// What is done to the columns.
    pub map: Map,
    /// The exponent of the norm.
    pub p: f64,
}

/// What is done to the columns before the norm is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Map {
    /// Each is divided by its standard deviation.
    Standard,
    /// Nothing.
    Unscaled,
    /// Each row is divided by its length.
    Cosine,
    /// They are multiplied by a matrix, which may have been learned from some table.
    Linear(DMatrix<f64>, Provenance),
    /// They are multiplied by the matrix that is learned from the table.
    Learned,
}

impl Distance {
    /// The geometry for classifying new rows by `data`.
    pub fn geometry(&self, data: &Dataset, observer: &dyn Observer) -> Result<Geometry, DataError> {
        match &self.map {
            Map::Standard => Geometry::standardised(data, self.p),
            Map::Unscaled => Geometry::unscaled(data, self.p),
            Map::Cosine => Geometry::cosine(data, self.p),
            Map::Linear(matrix, _) => Geometry::linear(data, matrix, self.p),
            Map::Learned => Geometry::linear(data, &learn_metric(data, observer)?.matrix, self.p),
        }
    }

    /// Whether it was learned from these rows or many of them, so that it would flatter them.
    pub fn has_seen(&self, data: &Dataset) -> bool {
        match &self.map {
            Map::Standard | Map::Unscaled | Map::Cosine => false,
            Map::Linear(matrix, provenance) => {
                provenance
                    .fingerprint
                    .as_ref()
                    .is_some_and(|mark| *mark == fingerprint(data, matrix))
                    || provenance.overlaps(data.points(), data.dimension())
            }
            Map::Learned => true,
        }
    }

    /// The rows of `data`, held out honestly: a metric that has seen them is learned again by fold.
    pub fn held_out(&self, data: &Dataset, observer: &dyn Observer) -> Result<HeldOut, DataError> {
        if self.has_seen(data) {
            HeldOut::relearned(data, observer, |rest, observer| {
                self.learned().geometry(rest, observer)
            })
        } else {
            Ok(HeldOut::each(data, self.geometry(data, observer)?))
        }
    }

    /// The distance for scoring these new `points`: one that has seen them must be learned afresh.
    pub fn blind_to(&self, points: &[f64]) -> Self {
        match &self.map {
            Map::Linear(matrix, provenance) if provenance.overlaps(points, matrix.ncols()) => {
                self.learned()
            }
            _ => self.clone(),
        }
    }

    fn learned(&self) -> Self {
        Self { map: Map::Learned, p: self.p }
    }
}

/// Marks of the rows that a matrix was learned from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// A hash of the matrix with all the rows and labels.
    pub fingerprint: Option<String>,
    /// The least hashes of single rows, in eight hexadecimal digits each. They are a random sample
    /// that any other table can be checked against (Broder's 1997 sketch).
    #[serde(default)]
    pub row_sample: String,
}

impl Provenance {
    /// The marks of a matrix that was learned from `data`.
    pub fn of(data: &Dataset, matrix: &DMatrix<f64>) -> Self {
        let hashes = row_hashes(data.points(), data.dimension());
        let row_sample =
            hashes.iter().take(SAMPLED_ROWS).map(|hash| format!("{hash:08x}")).collect();
        Self { fingerprint: Some(fingerprint(data, matrix)), row_sample }
    }

    fn overlaps(&self, points: &[f64], dimension: usize) -> bool {
        let parse = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        let sample: Vec<u32> = self.row_sample.as_bytes().chunks(8).filter_map(parse).collect();
        let Some(&last) = sample.last() else { return false };
        let mut hashes = row_hashes(points, dimension);
        hashes.retain(|&hash| hash <= last || sample.len() < SAMPLED_ROWS);
        let seen = hashes.iter().filter(|hash| sample.binary_search(hash).is_ok()).count();
        seen as f64 > LEAST_OVERLAP * hashes.len() as f64
    }
}

/// The different rows' hashes, in order. Single precision lets them survive being saved again.
fn row_hashes(points: &[f64], dimension: usize) -> Vec<u32> {
    let hash = |point: &[f64]| {
        let bytes: Vec<u8> =
            point.iter().flat_map(|value| (*value as f32 + 0.0).to_le_bytes()).collect();
        xxh3_64(&bytes) as u32
    };
    let mut hashes: Vec<u32> = points.chunks_exact(dimension).map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Stored metrics hold this, so it must never change.
fn fingerprint(data: &Dataset, matrix: &DMatrix<f64>) -> String {
    let mut hasher = Xxh3::new();
    let numbers = data.points().iter().chain(matrix).map(|number| number.to_bits());
    let words = numbers.chain(data.labels().iter().map(|&label| label as u64));
    words.for_each(|word| hasher.update(&word.to_le_bytes()));
    format!("{:016x}", hasher.digest())
}
