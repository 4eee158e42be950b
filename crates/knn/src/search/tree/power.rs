//! The *value* of an offset between sketches: Σ |v_i|^p in single precision, or max |v_i|.

use fearless_simd::{f32x16, i32x16, prelude::*};

/// The relative error that a [`REAL`] power can put into a distance.
pub const REAL_ERROR: f64 = 3e-4;
/// Above this p, powers leave the range of single precision.
pub const LARGEST_REAL: f64 = 12.0;

/// The kind of [`Power`] for p = ∞.
pub const LARGEST: u8 = u8::MAX;
/// The kind for any p without a kind of its own.
pub const REAL: u8 = 0;

/// Compiles `body` once for each kind of power, with `power` bound to that of the norm.
macro_rules! with_power {
    ($norm:expr, $power:ident => $body:expr) => {{
        use crate::{search::tree::power::*, space::Norm};
        match $norm {
            Norm::One => {
                let $power = Power::<1>(1.0);
                $body
            }
            Norm::Two => {
                let $power = Power::<2>(2.0);
                $body
            }
            Norm::Whole(3) => {
                let $power = Power::<3>(3.0);
                $body
            }
            Norm::Largest => {
                let $power = Power::<LARGEST>(1.0);
                $body
            }
            norm => {
                let $power = Power::<REAL>(norm.p() as f32);
                $body
            }
        }
    }};
}
pub(super) use with_power;

/// An exponent p, whose kind is known when the code is compiled: 1, 2, 3, [`LARGEST`] or [`REAL`].
#[derive(Clone, Copy)]
pub struct Power<const KIND: u8>(pub f32);

impl<const KIND: u8> Power<KIND> {
    /// Takes one more coordinate into a value.
    #[inline(always)]
    pub fn add<S: Simd>(self, value: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
        match KIND {
            1 => value + x.abs(),
            2 => x.mul_add(x, value),
            3 => (x * x).mul_add(x.abs(), value),
            LARGEST => value.max(x.abs()),
            _ => value + real_power(x, self.0),
        }
    }
}

/// |x|^p. A float's bits are a piecewise linear logarithm. Two polynomials correct it, there and back.
#[inline(always)]
fn real_power<S: Simd>(x: f32x16<S>, p: f32) -> f32x16<S> {
    const UNIT: f32 = (1 << 23) as f32;
    let bits: i32x16<S> = x.abs().bitcast();
    let linear = bits.to_float::<f32x16<S>>().mul_add(1.0 / UNIT, -127.0);
    let f = (bits & 0x7f_ffff).to_float::<f32x16<S>>() * (1.0 / UNIT);
    let bend = f.mul_add(0.082_131, -0.239_058).mul_add(f, 0.438_726);
    let exponent = (f.mul_add(-f, f).mul_add(bend, linear) * p).max(-126.0).min(127.0);
    let f = exponent - exponent.floor();
    let linear = f.mul_add(-f, f).mul_add(f.mul_add(-0.078_268, -0.304_576), exponent);
    linear.mul_add(UNIT, 127.0 * UNIT).to_int::<i32x16<S>>().bitcast()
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
                    real_power(f32x16::splat(simd, -x), p as f32)[0]
                });
                let error = libm::pow(f64::from(power), 1.0 / p) / f64::from(x) - 1.0;
                assert!(error.abs() < 0.9 * REAL_ERROR, "{x}^{p}: {error}");
            }
        }
    }
}
