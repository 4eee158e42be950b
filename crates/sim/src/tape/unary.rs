//! The functions of one number that tapes are made of: their values and derivatives.

use lanes::*;
use std::f64::consts::{FRAC_2_SQRT_PI, TAU};

/// A root or logarithm takes an argument this far below zero for zero, as rounding may put it there.
pub(crate) const GRACE: f64 = 1e-14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unary {
    Square,
    Reciprocal,
    Sqrt,
    Exp,
    Ln,
    /// cos 2π(a + phase). Waves that differ only in phase share their operand.
    Cos {
        phase: f64,
    },
    Atan,
    Erf,
    Abs,
    Floor,
    /// 1 above zero, and otherwise 0.
    Positive,
}

/// Repeats `$body` for each function, so that its loop over lanes has no branch and vectorises.
macro_rules! specialised {
    ($function:ident, $body:expr) => {
        specialised!($function, $body, Square Reciprocal Sqrt Exp Ln Atan Erf Abs Floor Positive)
    };
    ($function:ident, $body:expr, $($Name:ident)*) => {
        match $function {
            $(Unary::$Name => { let $function = Unary::$Name; $body })*
            Unary::Cos { phase } => { let $function = Unary::Cos { phase }; $body }
        }
    };
}

impl Unary {
    #[inline(always)]
    pub fn value(self, a: f64) -> f64 {
        let graced = if (-GRACE..0.0).contains(&a) { 0.0 } else { a };
        match self {
            Self::Square => a * a,
            // Adding zero turns −0 into 0.
            Self::Reciprocal => 1.0 / (a + 0.0),
            Self::Sqrt => graced.sqrt(),
            Self::Exp => math::exp(a),
            Self::Ln => math::ln(graced),
            Self::Cos { phase } => math::cos_turns(a + phase),
            Self::Atan => libm::atan(a),
            Self::Erf => libm::erf(a),
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Positive if a.is_nan() => a,
            Self::Positive => f64::from(a > 0.0),
        }
    }

    /// The first and second derivatives at `a`, where the function has this `value`.
    #[inline(always)]
    pub fn slopes(self, a: f64, value: f64) -> (f64, f64) {
        match self {
            Self::Square => (2.0 * a, 2.0),
            Self::Reciprocal => (-value * value, 2.0 * value * value * value),
            Self::Sqrt => (0.5 / value, -0.25 / (value * a)),
            Self::Exp => (value, value),
            Self::Ln => (1.0 / a, -1.0 / (a * a)),
            Self::Cos { phase } => (-TAU * math::sin_turns(a + phase), -TAU * TAU * value),
            Self::Atan => {
                let slope = 1.0 / (1.0 + a * a);
                (slope, -2.0 * a * slope * slope)
            }
            Self::Erf => {
                let slope = FRAC_2_SQRT_PI * math::exp(-a * a);
                (slope, -2.0 * a * slope)
            }
            Self::Abs => (a.signum(), 0.0),
            Self::Floor | Self::Positive => (0.0, 0.0),
        }
    }

    #[inline(always)]
    pub fn values(self, a: &Lanes, values: &mut Lanes) {
        let function = self;
        let a = *a;
        specialised!(function, *values = lanes!(|i| function.value(a[i])));
    }

    #[inline(always)]
    pub fn all_slopes(self, a: &Lanes, values: &Lanes) -> [Lanes; 2] {
        let function = self;
        let mut first = Lanes::ZERO;
        let mut second = Lanes::ZERO;
        specialised!(
            function,
            for i in 0..LANES {
                (first[i], second[i]) = function.slopes(a[i], values[i]);
            }
        );
        [first, second]
    }
}

/// a · b, with 0 · ∞ = 0: a factor that overflowed does not spoil one that vanishes.
#[inline(always)]
pub(super) fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}
