//! Formulas around test points.

use super::{Expression, SLACK};
use crate::tape::{Bound, Fold};
use crate::{BallExtent, Enclosure, Interval, Probe, Problem};
use lanes::{LANES, Lanes, lanes, math, vectorised};

pub(super) struct ExpressionProbe<'a> {
    problem: &'a Expression,
    fold: Fold<'a>,
    /// The test points, brought inside the domain.
    x: Vec<Lanes>,
    /// 1 in the lanes whose test point is in the support.
    inside: Lanes,
    /// The test points as they were given, if any is outside the support.
    given: Vec<Lanes>,
    /// g_c at the test points.
    joint: Vec<Lanes>,
    /// Bounds on f's first and second derivatives along any unit vector. They may be infinite.
    steepness: (f64, f64),
    scratch: Scratch,
}

struct Scratch {
    x: Vec<Lanes>,
    values: Vec<Lanes>,
    ends: [Vec<Lanes>; 2],
    region: Vec<Interval>,
    bounds: Vec<Bound>,
    enclosure: Enclosure,
}

impl<'a> ExpressionProbe<'a> {
    pub fn new(problem: &'a Expression) -> Self {
        let Expression { tape, sides, .. } = problem;
        let mut bounds = Vec::new();
        tape.enclose(sides, &mut bounds);
        let has_seam = problem.periodic && !problem.walls.is_empty();
        let steepness = match has_seam || tape.outputs.iter().any(|&node| bounds[node].rough) {
            true => (f64::INFINITY, f64::INFINITY),
            false => tape.steepness(&bounds, |_| 1.0, |_| 1.0),
        };
        let (x, joint) = (vec![Lanes::ZERO; sides.len()], vec![Lanes::ZERO; problem.classes()]);
        let scratch = Scratch {
            x: x.clone(),
            values: Vec::new(),
            ends: [joint.clone(), joint.clone()],
            region: sides.clone(),
            bounds,
            enclosure: Enclosure { joint: Vec::new(), smooth: true },
        };
        let (fold, given) = (Fold::new(tape), Vec::new());
        Self { problem, fold, x, inside: Lanes::ONE, given, joint, steepness, scratch }
    }

    /// The test points, for work that allows for edges and seams itself.
    fn points(&self) -> &[Lanes] {
        if self.given.is_empty() { &self.x } else { &self.given }
    }

    /// Zero in the lanes where x ± v is clear of the walls and the tape could fold, and otherwise NaN.
    #[inline(always)]
    fn trouble(&self, radius: &Lanes, direction: &[Lanes]) -> Lanes {
        let mut trouble = Lanes::ZERO;
        for &node in &self.problem.tape.outputs {
            trouble += self.fold.evens[node];
        }
        trouble = trouble * 0.0;
        for &axis in &self.problem.walls {
            let (side, x) = (self.problem.sides[axis], self.x[axis]);
            let reach = (*radius * direction[axis]).abs();
            let room = lanes!(|i| math::min(x[i] - side.low, side.high - x[i]));
            trouble = lanes!(|i| if reach[i] < room[i] { trouble[i] } else { f64::NAN });
        }
        trouble
    }

    /// Finds g_c at x + v and x − v.
    fn evaluate_ends(&mut self, radius: &Lanes, direction: &[Lanes]) {
        vectorised!(for (end, sign) in [1.0, -1.0].into_iter().enumerate() {
            for axis in 0..direction.len() {
                self.scratch.x[axis] = self.points()[axis] + *radius * direction[axis] * sign;
            }
            let Scratch { x, values, ends, .. } = &mut self.scratch;
            self.problem.evaluate(x, values, &mut ends[end]);
        });
    }

    /// An upper bound on f over the box around one lane's ball.
    fn bound_by_intervals(&mut self, lane: usize, radius: f64, reach: &BallExtent) -> f64 {
        for axis in 0..self.x.len() {
            let (x, reach) = (self.points()[axis][lane], radius * reach.axes[axis]);
            self.scratch.region[axis] = Interval { low: x - reach, high: x + reach };
        }
        let Scratch { region, bounds, enclosure, .. } = &mut self.scratch;
        self.problem.enclose_into(region, bounds, enclosure);
        enclosure.mixture().high
    }
}

impl Probe for ExpressionProbe<'_> {
    fn move_to(&mut self, x: &[Lanes], joint: &mut [Lanes]) {
        vectorised!({
            self.x.copy_from_slice(x);
            self.inside = self.problem.evaluate(&mut self.x, &mut self.fold.centres, joint);
            self.joint.copy_from_slice(joint);
            self.given.clear();
            if self.inside.sum() < LANES as f64 {
                self.given.extend_from_slice(x);
            }
        });
    }

    /// Plain differences serve only lanes that straddle an edge, jump or kink, or take a long step.
    /// There the bend is large, so little cancels.
    fn bend(&mut self, radius: &Lanes, directions: &[Lanes], bend: &mut [Lanes]) {
        let n = self.x.len();
        let share = n as f64 / directions.len() as f64;
        let outputs = &self.problem.tape.outputs;
        vectorised!({
            bend.fill(Lanes::ZERO);
            for direction in directions.chunks_exact(n) {
                self.fold.spread(radius, direction);
                let trouble = self.trouble(radius, direction);
                if !trouble.sum().is_nan() {
                    for (total, &node) in bend.iter_mut().zip(outputs) {
                        *total += self.fold.evens[node] * share;
                    }
                    continue;
                }
                self.evaluate_ends(radius, direction);
                let [ahead, behind] = &self.scratch.ends;
                for (c, &node) in outputs.iter().enumerate() {
                    let (plain, even) =
                        ((ahead[c] + behind[c]) * 0.5 - self.joint[c], self.fold.evens[node]);
                    bend[c] +=
                        lanes!(|i| if trouble[i].is_nan() { plain[i] } else { even[i] }) * share;
                }
            }
        });
    }

    fn ceiling(&mut self, radius: &Lanes, reach: &BallExtent, enough: &Lanes) -> Lanes {
        let Expression { peak, periodic, .. } = *self.problem;
        let (slope, curvature) = self.steepness;
        let mut ceiling = vectorised!({
            let (mixture, length) = (Lanes::total(&self.joint), *radius * reach.euclidean);
            let mut bound = mixture + length * length * (0.5 * curvature);
            if !periodic {
                // With one end outside the box, the fold is half the other end.
                let lone = (mixture + length * slope) * 0.5;
                bound = lanes!(|i| math::max(lone[i], bound[i]) / self.inside[i]);
            }
            lanes!(|i| math::min(bound[i] * (1.0 + SLACK), peak))
        });
        for lane in 0..LANES {
            if ceiling[lane] > enough[lane] {
                ceiling[lane] =
                    ceiling[lane].min(self.bound_by_intervals(lane, radius[lane], reach));
            }
        }
        ceiling
    }
}
