//! Search without a tree, for Euclidean points in so many dimensions that none would prune.
//!
//! Each point is centred, scaled and rounded to 16-bit whole numbers: its *code*. Distances between
//! codes are exact, and cost half of what single precision does. Rounding moves a point by at most
//! e, and a query by e′, so a distance between codes is within e + e′ of the true one. Hence if k
//! codes are within a of the query's, its true k nearest and their ties are within a + 2(e + e′) plus
//! the space's slack. Those points are shortlisted, and then measured.

mod batch;
mod kernel;
mod measure;
mod shortlist;
mod sweep;

use super::PARALLEL_NUMBERS;
use crate::space::{Form, Norm};
use crate::{Rows, Space};
use fearless_simd::Level;
use kernel::{Line, PANEL, Pair};
use lanes::{math, vectorised};
use rayon::prelude::*;
use shortlist::Shortlist;

/// The length of the longest stored code. A query's may be twice this: its coordinates then fit in
/// 16 bits, and its squared distances in 31.
const RADIUS: f64 = 15_000.0;
/// With fewer axes or points than these, the tree is faster whatever the points.
const FEWEST_AXES: usize = 32;
const FEWEST_POINTS: usize = 128;
/// This many points are searched for their [`PROBED_RANK`] nearest, to see how the points lie.
const PROBES: usize = 8;
const PROBED_RANK: usize = 16;
/// Where neighbours are nearer than this fraction of the usual distance, a tree prunes nearly all.
const SPARSE: f64 = 0.2;
/// Where neighbours are nearer than this many margins, shortlists would be too long.
const RESOLVED: f64 = 16.0;

/// The codes of some rows.
#[derive(Clone, Debug)]
pub struct Scan {
    pub rows: Rows,
    centre: Vec<f64>,
    scale: f64,
    /// For each [`PANEL`] of points and each pair of axes, the points' pairs of coordinates.
    panels: Vec<Line>,
    /// The squared length of each code.
    squares: Vec<[i32; PANEL]>,
    /// The most that rounding moved a point.
    error: f64,
    level: Level,
}

/// What is known of a point once it has been rounded.
#[derive(Clone, Copy)]
struct Rounded {
    square: i32,
    error: f64,
}

impl Scan {
    /// Whether this many points in this space could gain by a scan.
    pub fn may_suit(space: &Space, count: usize) -> bool {
        let metric = space.metric();
        (metric.exponent, metric.form, space.periods()) == (Norm::Two, Form::Identity, None)
            && metric.dimension() >= FEWEST_AXES
            && (FEWEST_POINTS..u32::MAX as usize).contains(&count)
    }

    /// `None` if the points are too extreme to round.
    pub fn new(rows: Rows, level: Level) -> Option<Self> {
        let (n, count) = (rows.width(), rows.len());
        let mut centre = vec![0.0; n];
        let sample = rows.select(&Vec::from_iter((0..count).step_by(count.div_ceil(64))));
        let share = 1.0 / sample.len() as f64;
        sample.for_each(|_, point| centre.iter_mut().zip(point).for_each(|(c, x)| *c += share * x));
        let mut reach = 0.0;
        rows.for_each(|_, point| reach = math::max(Norm::Two.between(point, &centre), reach));
        // Within these sizes nothing overflows, and no scaled coordinate has been cut short.
        if !(1e-50..1e50).contains(&reach) || Norm::Two.of(&centre) > 1e50 {
            return None;
        }

        let (scale, pairs) = (RADIUS / reach, n.div_ceil(2));
        let mut panels = vec![Line::default(); count.div_ceil(PANEL) * pairs];
        let mut squares = vec![[0; PANEL]; count.div_ceil(PANEL)];
        let fill = |(number, (panel, squares)): (usize, (&mut [Line], &mut [i32; PANEL]))| {
            let (mut point, mut code, mut error) = (vec![0.0; n], vec![[0; 2]; pairs], 0.0);
            vectorised!({
                for place in 0..PANEL.min(count - number * PANEL) {
                    rows.read(number * PANEL + place, &mut point);
                    let rounded = round(&mut point, &centre, scale, &mut code)?;
                    panel.iter_mut().zip(&code).for_each(|(line, pair)| line.0[place] = *pair);
                    (squares[place], error) = (rounded.square, rounded.error.max(error));
                }
                Some(error)
            })
        };
        let each = panels.par_chunks_mut(pairs).zip(&mut squares).enumerate();
        let each = each.with_min_len(PARALLEL_NUMBERS.div_ceil(PANEL * n));
        let error = each.map(fill).try_reduce(|| 0.0, |a, b| Some(f64::max(a, b)))?;
        Some(Self { rows, centre, scale, panels, squares, error, level })
    }

    /// Whether a few of the points, searched for, show that scanning beats a tree.
    pub fn pays(&self, space: &Space) -> bool {
        let count = self.rows.len();
        let probes = Vec::from_iter((0..PROBES).map(|probe| probe * count / PROBES));
        let lists = self.shortlists(space, &self.rows.select(&probes).to_vec(), PROBED_RANK);
        let total = |squares: &[i32]| squares.iter().copied().map(f64::from).sum::<f64>();
        let usual = (2.0 * total(self.squares.as_flattened()) / count as f64).sqrt();
        let least = (SPARSE * usual).max(RESOLVED * 4.0 * self.error);
        2 * lists.iter().filter(|list| list.radius() >= least).count() > PROBES
    }

    /// An empty shortlist for a query, which takes every point if the query was too far out to round.
    fn start(&self, space: &Space, query: &[f64], rounded: Option<Rounded>, k: usize) -> Shortlist {
        let Some(rounded) = rounded else { return Shortlist::everything() };
        // The last unit covers relative errors, since no distance between codes exceeds 45,000.
        let slack = space.ruler(query).horizon(0.0) * self.scale + 1.0;
        Shortlist::new(k, 2.0 * (self.error + rounded.error) + slack)
    }
}

/// Writes a point's code, unless it would be too long. The point is overwritten.
#[inline(always)]
fn round(point: &mut [f64], centre: &[f64], scale: f64, code: &mut [Pair]) -> Option<Rounded> {
    // After adding this, a number's last bits are the nearest whole number.
    const SHIFT: f64 = (3u64 << 51) as f64;
    point.iter_mut().zip(centre).for_each(|(x, centre)| *x = (*x - centre) * scale);
    if !(0.0..2.0 * RADIUS).contains(&Norm::Two.of(point)) {
        return None;
    }
    let mut square = 0;
    for (whole, x) in code.as_flattened_mut().iter_mut().zip(&mut *point) {
        let shifted = *x + SHIFT;
        (*whole, *x) = (shifted.to_bits() as i16, *x - (shifted - SHIFT));
        square += i32::from(*whole) * i32::from(*whole);
    }
    Some(Rounded { square, error: Norm::Two.of(point) })
}
