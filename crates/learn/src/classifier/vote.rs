//! The weight that each kind of vote gives to each neighbour.

use knn::{Neighbour, Rows};
use lanes::vectorised;
use serde::{Deserialize, Serialize};

/// The most neighbours in a kriged vote, whose cost grows as their cube.
pub const MAX_KRIGED: usize = 256;
/// A linear vote falls to zero just past its last neighbour, so that a lone one still counts.
const REACH: f64 = 1.01;
/// The covariance of two labels is 1 / (1 + r / [`RANGE`]), at r times the last neighbour's distance.
const RANGE: f32 = 2.0;
/// The variance of a label's own noise, beside that covariance.
const NUGGET: f32 = 0.25;

/// Neighbours are handled in groups that fill a register.
const GROUP: usize = 8;
type Group = [f32; GROUP];

/// How neighbours are weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum VoteKind {
    /// All alike.
    Equal,
    /// By weights that fall linearly with distance (Dudani 1976).
    Linear,
    /// By kernel ridge regression on the neighbours, as in kriging (Matheron 1963). A clump shares
    /// one vote, and a row behind another counts for little, or even against its class.
    Kriging,
}

/// A query's neighbours, nearest first, and where they lie.
pub(super) struct Voters<'a> {
    pub query: &'a [f64],
    pub neighbours: &'a [Neighbour],
    pub rows: &'a Rows,
    pub p: f64,
}

impl VoteKind {
    /// Every one.
    pub const ALL: [Self; 3] = [Self::Equal, Self::Linear, Self::Kriging];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Equal => "equal",
            Self::Linear => "linear",
            Self::Kriging => "kriging",
        }
    }

    /// The weights of the first `k` voters, which sum to 1.
    pub(super) fn weights(self, voters: &Voters, k: usize) -> Vec<f64> {
        let neighbours = &voters.neighbours[..k.min(voters.neighbours.len())];
        let radius = neighbours.last().map_or(0.0, |last| last.distance);
        if self == Self::Equal || !radius.is_normal() {
            return vec![1.0 / neighbours.len() as f64; neighbours.len()];
        }
        let mut weights =
            Vec::from_iter(neighbours.iter().map(|near| REACH - near.distance / radius));
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        if self == Self::Kriging {
            // The regression is of each label's departure from the linear vote.
            let kriged = vectorised!(krige(&Voters { neighbours, ..*voters }, radius));
            let rest = 1.0 - f64::from(kriged.iter().sum::<f32>());
            weights.iter_mut().zip(kriged).for_each(|(w, own)| *w = rest * *w + f64::from(own));
        }
        weights
    }
}

/// Solves (C + nugget · I) w = c, where C holds the covariances among the neighbours and c theirs
/// with the query. The covariance is positive definite for the norms with p = 1 and 2, so the nearer
/// of those stands in for any other.
#[inline(always)]
fn krige(voters: &Voters, radius: f64) -> Vec<f32> {
    let (k, n) = (voters.neighbours.len(), voters.query.len());
    let groups = k.div_ceil(GROUP);
    // For each group of neighbours and each axis, their offsets from the query, in radii.
    let (mut offsets, mut point) = (vec![[0.0; GROUP]; groups * n], vec![0.0; n]);
    let scale = radius.recip();
    for (place, neighbour) in voters.neighbours.iter().enumerate() {
        voters.rows.read(neighbour.index, &mut point);
        let axes = offsets[place / GROUP * n..].iter_mut().zip(&point).zip(voters.query);
        axes.for_each(|((offsets, x), query)| {
            offsets[place % GROUP] = ((x - query) * scale) as f32
        });
    }
    let (mut matrix, mut weights) = match voters.p < 1.5 {
        true => covariances(&offsets, n, f32::abs, |sum| sum),
        false => covariances(&offsets, n, |x| x * x, f32::sqrt),
    };

    // Gauss's elimination, on the upper triangle alone. Row j is `matrix[j * groups..][..groups]`.
    for j in 0..k {
        let (above, below) = matrix.split_at_mut((j + 1) * groups);
        let pivots = &mut above[j * groups..];
        pivots.as_flattened_mut()[j] += NUGGET;
        let inverse = pivots.as_flattened()[j].recip();
        for (i, row) in (j + 1..k).zip(below.chunks_exact_mut(groups)) {
            let factor = pivots.as_flattened()[i] * inverse;
            for (entries, pivots) in row[i / GROUP..].iter_mut().zip(&pivots[i / GROUP..]) {
                *entries = combined(*entries, *pivots, |entry, pivot| entry - factor * pivot);
            }
            weights[i] -= factor * weights[j];
        }
    }
    weights.truncate(k);
    for j in (0..k).rev() {
        let entry = |i: usize| matrix[i * groups + j / GROUP][j % GROUP];
        weights[j] /= entry(j);
        let (earlier, solved) = weights.split_at_mut(j);
        earlier.iter_mut().enumerate().for_each(|(i, weight)| *weight -= entry(i) * solved[0]);
    }
    weights
}

/// The upper triangle of C, and c. A distance is the `root` of the sum of each offset's `power`.
#[inline(always)]
fn covariances(
    offsets: &[Group],
    n: usize,
    power: impl Fn(f32) -> f32 + Copy,
    root: impl Fn(f32) -> f32 + Copy,
) -> (Vec<Group>, Vec<f32>) {
    let groups = offsets.len() / n;
    let covariance = |sum: f32, _| RANGE / (RANGE + root(sum));
    let (mut among, mut with_query) = (vec![[0.0; GROUP]; groups * GROUP * groups], Vec::new());
    for (high, theirs) in offsets.chunks_exact(n).enumerate() {
        let mut sums = [0.0; GROUP];
        for axis in theirs {
            sums = combined(sums, *axis, |sum, x| sum + power(x));
        }
        with_query.extend(combined(sums, sums, covariance));
        // Four rows at a time share each load, and keep their sums in registers.
        for row in (0..(high + 1) * GROUP).step_by(4) {
            let [mut a, mut b, mut c, mut d] = [[0.0; GROUP]; 4];
            for (ours, theirs) in offsets[row / GROUP * n..].iter().zip(theirs) {
                let ours = ours.as_chunks::<4>().0[row / 4 % 2];
                a = combined(a, *theirs, |sum, x| sum + power(x - ours[0]));
                b = combined(b, *theirs, |sum, x| sum + power(x - ours[1]));
                c = combined(c, *theirs, |sum, x| sum + power(x - ours[2]));
                d = combined(d, *theirs, |sum, x| sum + power(x - ours[3]));
            }
            for (i, sums) in [a, b, c, d].into_iter().enumerate() {
                among[(row + i) * groups + high] = sums;
            }
        }
    }
    among.as_flattened_mut().iter_mut().for_each(|sum| *sum = covariance(*sum, 0.0));
    (among, with_query)
}

#[inline(always)]
fn combined(mut left: Group, right: Group, combine: impl Fn(f32, f32) -> f32) -> Group {
    for i in 0..GROUP {
        left[i] = combine(left[i], right[i]);
    }
    left
}

#[cfg(test)]
mod tests {
    use super::*;
    use knn::{Index, Metric, Space};
    use nalgebra::{DMatrix, DVector};
    use rand::RngExt;

    #[test]
    fn kriging_solves_its_equations() {
        let mut random = common::stream(1, &[]);
        for (k, n, p) in [(1, 1, 2.0), (5, 3, 1.0), (32, 7, 2.0), (43, 40, 1.0)] {
            let rows = Rows::new(n, (0..60 * n).map(|_| random.random()).collect());
            let space = Space::new(Metric::unweighted(n, p).unwrap(), None).unwrap();
            let query = vec![0.4; n];
            let found = Index::of_rows(&space, &rows).nearest(&query, k);
            let voters = Voters { query: &query, neighbours: found.of(0), rows: &rows, p };
            let point = |i: usize| Vec::from_iter(rows.row(found.of(0)[i].index));
            let radius = found.of(0)[k - 1].distance;
            let covariance = |x: &[f64], y: &[f64]| 2.0 / (2.0 + space.distance(x, y) / radius);
            let among = DMatrix::from_fn(k, k, |i, j| covariance(&point(i), &point(j)));
            let with_query = DVector::from_fn(k, |i, _| covariance(&point(i), &query));
            let own = (among + DMatrix::identity(k, k) / 4.0).lu().solve(&with_query).unwrap();
            let linear = DVector::from_vec(VoteKind::Linear.weights(&voters, k));
            let weights = DVector::from_vec(VoteKind::Kriging.weights(&voters, k));
            assert!((&own + linear * (1.0 - own.sum()) - weights).amax() < 1e-5, "k = {k}");
        }
    }
}
