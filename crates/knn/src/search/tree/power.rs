//! The *value* of an offset between sketches: Σ |v_i|^p in single precision, or max |v_i|.

use fearless_simd::{f32x16, i32x16, prelude::*};

/// The relative error that [`RealPower`] can put into a distance.
pub const REAL_ERROR: f64 = 3e-4;
/// Above this p, powers leave the range of single precision.
pub const LARGEST_REAL: f64 = 12.0;

/// Compiles `body` once for each kind of norm, with `power` bound to it.
macro_rules! with_power {
    ($norm:expr, $power:ident => $body:expr) => {{
        use crate::{search::tree::power::*, space::Norm};
        match $norm {
            Norm::Two => {
                let $power = Two;
                $body
            }
            Norm::One => {
                let $power = One;
                $body
            }
            Norm::Whole(3) => {
                let $power = Three;
                $body
            }
            Norm::Largest => {
                let $power = Largest;
                $body
            }
            norm => {
                let $power = RealPower(norm.p() as f32);
                $body
            }
        }
    }};
}
pub(super) use with_power;

pub trait Power: Copy {
    /// Takes one more coordinate into a value.
    fn add<S: Simd>(self, value: f32x16<S>, coordinate: f32x16<S>) -> f32x16<S>;
}

#[derive(Clone, Copy)]
pub struct One;
#[derive(Clone, Copy)]
pub struct Two;
#[derive(Clone, Copy)]
pub struct Three;
#[derive(Clone, Copy)]
pub struct RealPower(pub f32);
#[derive(Clone, Copy)]
pub struct Largest;

impl Power for One {
    #[inline(always)]
    fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        value + x.abs()
    }
}

impl Power for Two {
    #[inline(always)]
    fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        x.mul_add(x, value)
    }
}

impl Power for Three {
    #[inline(always)]
    fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        (x * x).mul_add(x.abs(), value)
    }
}

impl Power for Largest {
    #[inline(always)]
    fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        value.max(x.abs())
    }
}

impl Power for RealPower {
    /// A float's bits are a piecewise linear logarithm. Two polynomials correct it, there and back.
    #[inline(always)]
    fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        const UNIT: f32 = (1 << 23) as f32;
        let bits: i32x16<S> = x.abs().bitcast();
        let linear = bits.to_float::<f32x16<S>>().mul_add(1.0 / UNIT, -127.0);
        let f = (bits & 0x7f_ffff).to_float::<f32x16<S>>() * (1.0 / UNIT);
        let bend = f.mul_add(0.082_131, -0.239_058).mul_add(f, 0.438_726);
        let exponent = (f.mul_add(-f, f).mul_add(bend, linear) * self.0).max(-126.0).min(127.0);
        let f = exponent - exponent.floor();
        let linear = f.mul_add(-f, f).mul_add(f.mul_add(-0.078_268, -0.304_576), exponent);
        value + linear.mul_add(UNIT, 127.0 * UNIT).to_int::<i32x16<S>>().bitcast::<f32x16<S>>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};

    #[test]
    fn real_powers_keep_to_their_stated_error() {
        for p in [1.001, 1.5, 2.5, 7.3, LARGEST_REAL] {
            for step in -20_000..20_000 {
                let x = libm::exp2(f64::from(step) / (167.0 * p)) as f32;
                let power = dispatch!(Level::new(), simd => {
                    RealPower(p as f32).add(f32x16::splat(simd, 0.0), f32x16::splat(simd, -x))[0]
                });
                let error = libm::pow(f64::from(power), 1.0 / p) / f64::from(x) - 1.0;
                assert!(error.abs() < 0.9 * REAL_ERROR, "{x}^{p}: {error}");
            }
        }
    }
}
