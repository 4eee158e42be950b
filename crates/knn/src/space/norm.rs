//! The L_p norms.

use lanes::math;

/// An exponent p from 1 to ∞, by the way in which its norm is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    One,
    Two,
    /// Small whole powers are exact on whole numbers, so equal distances stay equal.
    Whole(u32),
    Real(f64),
    Largest,
}

/// Sums of powers in this range have lost nothing to overflow or underflow.
pub const SAFE_SUMS: std::ops::Range<f64> = 1e-280..f64::INFINITY;

impl Norm {
    pub fn new(p: f64) -> Self {
        match p {
            1.0 => Self::One,
            2.0 => Self::Two,
            f64::INFINITY => Self::Largest,
            ..=8.0 if p.fract() == 0.0 => Self::Whole(p as u32),
            _ => Self::Real(p),
        }
    }

    pub fn p(self) -> f64 {
        match self {
            Self::One => 1.0,
            Self::Two => 2.0,
            Self::Whole(p) => f64::from(p),
            Self::Real(p) => p,
            Self::Largest => f64::INFINITY,
        }
    }

    /// The norm with 1/p + 1/q = 1, for which |u · v| ≤ ‖u‖_p ‖v‖_q.
    pub fn dual(self) -> Self {
        Self::new(1.0 / (1.0 - 1.0 / self.p()))
    }

    /// The norm of `vector`.
    #[inline(always)]
    pub fn of(self, vector: &[f64]) -> f64 {
        self.of_entries(vector, vector, |x, _| x)
    }

    /// The norm of x − y.
    #[inline(always)]
    pub fn between(self, x: &[f64], y: &[f64]) -> f64 {
        self.of_entries(x, y, |x, y| x - y)
    }

    #[inline(always)]
    fn of_entries(self, x: &[f64], y: &[f64], entry: impl Fn(f64, f64) -> f64 + Copy) -> f64 {
        let entries = x.iter().zip(y).map(move |(x, y)| entry(*x, *y).abs());
        match self {
            Self::One => sum(x, y, |x, y| entry(x, y).abs()),
            Self::Two => match sum(x, y, |x, y| entry(x, y) * entry(x, y)) {
                total if SAFE_SUMS.contains(&total) => total.sqrt(),
                _ => rescaled(entries, 2.0),
            },
            Self::Whole(p) => match sum(x, y, |x, y| whole_power(entry(x, y).abs(), p)) {
                total if SAFE_SUMS.contains(&total) => math::pow(total, 1.0 / f64::from(p)),
                _ => rescaled(entries, f64::from(p)),
            },
            Self::Real(p) => rescaled(entries, p),
            Self::Largest => entries.fold(0.0, math::max),
        }
    }
}

/// x^p for p from 2 to 8, without a loop.
#[inline(always)]
fn whole_power(x: f64, p: u32) -> f64 {
    let factor = |bit: u32, power: f64| if (p - 1) & bit == 0 { 1.0 } else { power };
    x * factor(1, x) * factor(2, x * x) * factor(4, (x * x) * (x * x))
}

/// Σ term(x_i, y_i), in a fixed order that suits vector instructions.
#[inline(always)]
pub fn sum(x: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (x_groups, x_rest) = x.as_chunks::<4>();
    let (y_groups, y_rest) = y.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (x, y) in x_groups.iter().zip(y_groups) {
        for i in 0..4 {
            sums[i] += term(x[i], y[i]);
        }
    }
    let total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    x_rest.iter().zip(y_rest).fold(total, |total, (x, y)| total + term(*x, *y))
}

/// Divides by the largest size first, so that no power overflows.
#[inline(never)]
fn rescaled(sizes: impl Iterator<Item = f64> + Clone, p: f64) -> f64 {
    const UNIT: f64 = (1u64 << 60) as f64;
    let most = sizes.clone().fold(0.0, math::max);
    if most == 0.0 || most.is_infinite() {
        return most;
    }
    // A sum in fixed point does not depend on the order of the coordinates.
    let mut total = 0;
    for size in sizes {
        total += i128::from((math::pow(size / most, p) * UNIT) as i64);
    }
    most * math::pow(total as f64 / UNIT, 1.0 / p)
}

/// Runs `work` on a vector of zeros, which is on the stack if it is short.
#[inline(always)]
pub fn with_vector<T>(length: usize, work: impl FnOnce(&mut [f64]) -> T) -> T {
    let mut short = [0.0; 32];
    let mut long = Vec::new();
    work(short.get_mut(..length).unwrap_or_else(|| {
        long.resize(length, 0.0);
        &mut long
    }))
}
