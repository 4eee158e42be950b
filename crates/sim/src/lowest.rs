//! The search for a point where a function goes below a level.
//!
//! Branch and bound either proves that there is none, or closes in on a dip however narrow. Where
//! its bounds stay too loose for either, as they do in many dimensions, descents take over.

use crate::boxes::{Arena, Queue, centre, scatter};
use crate::error::rounded;
use crate::{Interval, load_batch, stream};
use lanes::{LANES, Lanes, lanes};

/// A function on a box.
pub(crate) trait Landscape {
    /// Whether it repeats beyond the box.
    const PERIODIC: bool;

    /// The number of terms in it, as a measure of its cost.
    fn size(&self) -> usize;

    /// Its values, which are never NaN.
    fn heights(&mut self, x: &[Lanes]) -> Lanes;

    /// A lower bound on it.
    fn floor(&mut self, region: &[Interval]) -> f64;

    /// Points where a narrow dip may lie, which loose bounds on the rest of it would hide.
    fn landmarks(&mut self, _: Arena) -> Vec<f64> {
        Vec::new()
    }
}

/// A point, and the function's value there.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub point: Vec<f64>,
    pub height: f64,
}

impl Witness {
    /// Says that a density has this negative value.
    pub fn negative(&self, axes: &[usize]) -> String {
        let height: f64 = format!("{:.2e}", self.height).parse().unwrap_or(self.height);
        format!("the density goes negative: it is {height:?}{}", place("at", &self.point, axes))
    }
}

/// Names a point by the coordinates that matter, as in " at x1 = 0.5, x3 = 1".
pub(crate) fn place(preposition: &str, point: &[f64], axes: &[usize]) -> String {
    let coordinate = |&axis: &usize| {
        let number = format!("{:?}", rounded(point[axis]) + 0.0);
        format!("x{} = {}", axis + 1, number.trim_end_matches(".0"))
    };
    let coordinates: Vec<String> = axes.iter().map(coordinate).collect();
    match axes {
        [] => " everywhere".into(),
        _ => format!(" {preposition} {}", coordinates.join(", ")),
    }
}

/// The sweeps over all axes in one descent. A step halves in about two, so they reach rounding.
const SWEEPS: usize = 100;

/// A point of [`point_below`], rounded for a message.
pub(crate) fn tidy_point_below<L: Landscape>(
    landscape: &mut L,
    arena: Arena,
    level: f64,
) -> Option<Witness> {
    point_below(landscape, arena, level).map(|witness| tidied(landscape, arena, witness))
}

/// A low point of the landscape that is below `level`, if one can be found.
pub(crate) fn point_below<L: Landscape>(
    landscape: &mut L,
    arena: Arena,
    level: f64,
) -> Option<Witness> {
    // About a fiftieth of a second, but enough to be of use however long the formula is.
    let evaluations = (2_000_000 / landscape.size().max(1)).clamp(1_000, 20_000);
    let per_sweep = arena.axes.len().max(1);
    let open = branch(landscape, arena, level, evaluations / (2 * per_sweep))?;
    let (n, landmarks) = (arena.sides.len(), landscape.landmarks(arena));
    let listed = [&open[..]].into_iter().chain(landmarks.chunks(LANES * n)).map(|points| {
        let mut x = vec![Lanes::ZERO; n];
        load_batch(points, &mut x);
        x
    });
    let random = &mut stream(0, &[]);
    let scattered = 1..(evaluations / (SWEEPS * per_sweep)).clamp(2, 8);
    listed
        .chain(scattered.map(|_| scatter(arena.sides, random)))
        .map(|mut starts| descend(landscape, arena, &mut starts))
        .find(|witness| witness.height < level)
}

/// Up to a batch of points worth descending from, or nothing if no point can be below `level`.
fn branch(
    landscape: &mut impl Landscape,
    arena: Arena,
    level: f64,
    cuts: usize,
) -> Option<Vec<f64>> {
    let n = arena.sides.len();
    let mut x = vec![Lanes::ZERO; n];
    let mut queue = Queue::new();
    let (mut fresh, mut centres) = (vec![arena.sides.to_vec()], Vec::new());
    for _ in 0..cuts {
        for region in fresh.drain(..) {
            let depth = level - landscape.floor(&region);
            if depth > 0.0 {
                centres.extend(centre(&region));
                queue.push(depth, region);
            }
        }
        let next = queue.pop();
        if centres.len() + n >= LANES * n || (next.is_none() && !centres.is_empty()) {
            load_batch(&centres, &mut x);
            if landscape.heights(&x).iter().any(|&height| height < level) {
                return Some(centres);
            }
            centres.clear();
        }
        let halves = arena.halve(&next?, |half| (level - landscape.floor(half)).max(0.0));
        fresh.extend(halves.into_iter().flatten());
    }
    let open = fresh.iter().chain(queue.iter()).map(Vec::as_slice).chain([arena.sides]);
    Some(open.take(LANES).flat_map(centre).collect())
}

/// Walks each lane downhill, one axis at a time. A step doubles if it helps, or else turns back
/// and halves. Gives the lowest lane.
fn descend<L: Landscape>(landscape: &mut L, arena: Arena, x: &mut [Lanes]) -> Witness {
    let mut heights = landscape.heights(x);
    // The first step is no simple fraction of a side, so that it does not follow a wave's period.
    let mut steps = vec![Lanes::splat(0.19); x.len()];
    for _ in 0..SWEEPS {
        for &axis in arena.axes {
            let (side, from, step) = (arena.sides[axis], x[axis], steps[axis]);
            x[axis] = lanes!(|i| {
                let to = from[i] + step[i] * side.width();
                if L::PERIODIC { side.wrap(to) } else { to.clamp(side.low, side.high) }
            });
            let trial = landscape.heights(x);
            let helps = |i: usize| trial[i] < heights[i];
            x[axis] = lanes!(|i| if helps(i) { x[axis][i] } else { from[i] });
            steps[axis] = lanes!(|i| step[i] * if helps(i) { 2.0 } else { -0.5 });
            heights = lanes!(|i| trial[i].min(heights[i]));
        }
    }
    let lane = (0..LANES).fold(0, |best, i| if heights[i] < heights[best] { i } else { best });
    Witness { point: x.iter().map(|coordinate| coordinate[lane]).collect(), height: heights[lane] }
}

/// The witness with the fewest decimals that leave it about as low.
fn tidied(landscape: &mut impl Landscape, arena: Arena, witness: Witness) -> Witness {
    let to_decimals = |decimals: usize, x: f64| format!("{x:.decimals$}").parse().unwrap_or(x);
    let coordinate = |(&x, side): (&f64, &Interval)| {
        lanes!(|decimals| to_decimals(decimals, x).clamp(side.low, side.high))
    };
    let x: Vec<Lanes> = witness.point.iter().zip(arena.sides).map(coordinate).collect();
    let heights = landscape.heights(&x);
    let enough = witness.height * (1.0 + 1e-3 * witness.height.signum());
    match heights.iter().position(|&height| height <= enough) {
        Some(lane) => Witness { point: x.iter().map(|x| x[lane]).collect(), height: heights[lane] },
        None => witness,
    }
}
