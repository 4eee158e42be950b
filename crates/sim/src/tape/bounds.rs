//! Interval arithmetic: what is certain about every step on a whole box.
//!
//! Rounded sums, products, quotients and roots are monotone. Taking the ends of intervals through
//! the very operations that points go through therefore bounds the computed values, and keeps
//! 1 − x at exactly 0 on an edge. The other functions are rounded outwards.

use super::unary::times;
use super::{Step, StepIndex, Tape, Unary};
use crate::Interval;
use lanes::math::{max, min};
use nalgebra::Vector2;
use std::f64::consts::TAU;

/// Bounds on a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub low: f64,
    pub high: f64,
    /// Whether it may have a jump, kink or pole in the closed box.
    pub rough: bool,
}

impl Bound {
    fn smooth(low: f64, high: f64) -> Self {
        Self { low, high, rough: false }
    }

    /// Allows for the error of an elementary function, which is a few units in the last place.
    fn rounded_out(low: f64, high: f64) -> Self {
        const ERROR: f64 = 4e-15;
        Self::smooth(low * (1.0 - ERROR.copysign(low)), high * (1.0 + ERROR.copysign(high)))
    }

    fn rough_if(self, rough: bool) -> Self {
        Self { rough: self.rough | rough, ..self }
    }

    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    pub fn magnitude(&self) -> f64 {
        max(self.high, -self.low)
    }

    fn is_constant(&self) -> bool {
        self.low == self.high && !self.rough
    }
}

impl Unary {
    #[inline(always)]
    fn bound(self, a: Bound) -> Bound {
        let Bound { low, high, .. } = a;
        if a.is_constant() && !self.value(low).is_nan() {
            return Bound::smooth(self.value(low), self.value(low));
        }
        let holds_zero = low <= 0.0 && 0.0 <= high;
        let nearest = max(max(low, -high), 0.0);
        let bound = match self {
            Self::Square => Bound::smooth(nearest * nearest, a.magnitude() * a.magnitude()),
            Self::Abs => Bound::smooth(nearest, a.magnitude()).rough_if(holds_zero),
            Self::Reciprocal => Bound {
                low: if low < 0.0 && holds_zero { f64::NEG_INFINITY } else { self.value(high) },
                high: if low < 0.0 && high > 0.0 { f64::INFINITY } else { self.value(low) },
                rough: holds_zero,
            },
            Self::Sqrt => {
                Bound::smooth(max(low, 0.0).sqrt(), max(high, 0.0).sqrt()).rough_if(low <= 0.0)
            }
            Self::Ln => Bound::rounded_out(self.value(max(low, 0.0)), self.value(max(high, 0.0)))
                .rough_if(low <= 0.0),
            Self::Exp | Self::Atan | Self::Erf => {
                Bound::rounded_out(self.value(low), self.value(high))
            }
            Self::Cos { phase } => {
                // A whole number of turns is a crest, and a half more is a trough.
                let passes = |shift: f64| (high + phase + shift).floor() >= low + phase + shift;
                let ends = [self.value(low), self.value(high)];
                let between = Bound::rounded_out(min(ends[0], ends[1]), max(ends[0], ends[1]));
                Bound::smooth(
                    if passes(0.5) { -1.0 } else { max(between.low, -1.0) },
                    if passes(0.0) { 1.0 } else { min(between.high, 1.0) },
                )
            }
            Self::Floor => Bound::smooth(low.floor(), high.floor()).rough_if(high.floor() >= low),
            // Away from zero, a kink of the operand does not show.
            Self::Positive => {
                return Bound::smooth(self.value(low), self.value(high)).rough_if(holds_zero);
            }
        };
        bound.rough_if(a.rough)
    }

    /// The largest sizes of the first and second derivatives.
    fn steepest(self, a: Bound) -> (f64, f64) {
        match self {
            Self::Cos { phase } => {
                let sine = Self::Cos { phase: phase - 0.25 };
                (TAU * sine.bound(a).magnitude(), TAU * TAU * self.bound(a).magnitude())
            }
            Self::Atan | Self::Erf if a.low < 1.0 && a.high > -1.0 => (1.13, 1.0),
            Self::Reciprocal | Self::Sqrt | Self::Ln if a.low <= 0.0 && a.high >= 0.0 => {
                (f64::INFINITY, f64::INFINITY)
            }
            _ => {
                let [low, high] = [a.low, a.high].map(|a| self.slopes(a, self.value(a)));
                (low.0.abs().max(high.0.abs()), low.1.abs().max(high.1.abs()))
            }
        }
    }
}

/// The operand that a `Max` or `Choose` takes on the whole box, if it is always the same.
#[inline(always)]
fn winner(step: &Step, bounds: &[Bound]) -> Option<StepIndex> {
    match *step {
        Step::Max([a, b]) if bounds[a].low > bounds[b].high => Some(a),
        Step::Max([a, b]) if bounds[b].low > bounds[a].high => Some(b),
        Step::Choose([condition, a, b]) if bounds[condition].is_constant() => {
            Some(if bounds[condition].low > 0.0 { a } else { b })
        }
        _ => None,
    }
}

#[inline(always)]
fn product(a: Bound, b: Bound) -> Bound {
    let [p, q] = [a.low, a.high].map(|a| [times(a, b.low), times(a, b.high)]);
    let vanishes = [a, b].iter().any(|factor| factor.is_constant() && factor.low == 0.0);
    Bound {
        low: min(min(p[0], p[1]), min(q[0], q[1])),
        high: max(max(p[0], p[1]), max(q[0], q[1])),
        rough: (a.rough || b.rough) && !vanishes,
    }
}

impl Tape {
    /// Fills `bounds` with every step's bounds on `region`, over the points where it is defined.
    pub fn enclose(&self, region: &[Interval], bounds: &mut Vec<Bound>) {
        bounds.clear();
        bounds.reserve(self.steps.len());
        lanes::vectorised!(for step in &self.steps {
            let bound = match *step {
                Step::Axis(axis) => Bound::smooth(region[axis].low, region[axis].high),
                Step::Sum(ref sum) => {
                    let mut total = Bound::smooth(sum.constant, sum.constant);
                    for (node, coefficient) in sum.terms() {
                        let Bound { low, high, rough } = bounds[node];
                        total.low += min(low * coefficient, high * coefficient);
                        total.high += max(low * coefficient, high * coefficient);
                        total.rough |= rough;
                    }
                    // ∞ − ∞ could be anything.
                    total.low = max(total.low, f64::NEG_INFINITY);
                    total.high = min(total.high, f64::INFINITY);
                    total
                }
                Step::Product([a, b]) => product(bounds[a], bounds[b]),
                Step::Apply(function, a) => function.bound(bounds[a]),
                Step::Max([a, b]) | Step::Choose([_, a, b]) => {
                    let (a, b) = (bounds[a], bounds[b]);
                    let is_max = matches!(step, Step::Max(_));
                    let either = Bound {
                        low: if is_max { max(a.low, b.low) } else { min(a.low, b.low) },
                        high: max(a.high, b.high),
                        rough: !(a.is_constant() && b.is_constant() && a.low == b.low),
                    };
                    winner(step, bounds).map_or(either, |node| bounds[node])
                }
            };
            bounds.push(bound);
        });
    }

    /// Bounds on the first and second derivatives of a weighted sum of the outputs, along any unit
    /// vector once each axis is measured in its `unit`. They hold between the jumps and kinks of the box
    /// that `bounds` come from.
    pub fn steepness(
        &self,
        bounds: &[Bound],
        unit: impl Fn(usize) -> f64,
        weight: impl Fn(usize) -> f64,
    ) -> [f64; 2] {
        // Each step's slope, and then its bend.
        let mut sizes: Vec<Vector2<f64>> = Vec::with_capacity(self.steps.len());
        for (step, bound) in self.steps.iter().zip(bounds) {
            let size = match *step {
                _ if bound.low == bound.high => Vector2::zeros(),
                Step::Axis(axis) => Vector2::new(unit(axis), 0.0),
                Step::Sum(ref sum) => {
                    let terms = sum.terms().map(|(a, c)| sizes[a] * c.abs());
                    if self.is_affine(sum) {
                        let square: f64 = terms.map(|term| term[0] * term[0]).sum();
                        Vector2::new(square.sqrt(), 0.0)
                    } else {
                        terms.sum()
                    }
                }
                Step::Product([a, b]) => {
                    let cross = Vector2::new(0.0, 2.0 * times(sizes[a][0], sizes[b][0]));
                    scaled(sizes[a], bounds[b].magnitude())
                        + scaled(sizes[b], bounds[a].magnitude())
                        + cross
                }
                Step::Apply(function, a) => {
                    let (first, second) = function.steepest(bounds[a]);
                    let slope = sizes[a][0];
                    scaled(sizes[a], first) + Vector2::new(0.0, times(second, slope * slope))
                }
                Step::Max([a, b]) | Step::Choose([_, a, b]) => {
                    winner(step, bounds).map_or(sizes[a] + sizes[b], |node| sizes[node])
                }
            };
            sizes.push(size.map(|size| min(size, f64::INFINITY)));
        }
        let weighed =
            self.outputs.iter().enumerate().map(|(output, &node)| sizes[node] * weight(output));
        weighed.sum::<Vector2<f64>>().into()
    }
}

/// A slope and a bend times a `factor`, with 0 · ∞ = 0.
fn scaled(size: Vector2<f64>, factor: f64) -> Vector2<f64> {
    size.map(|size| times(size, factor))
}
