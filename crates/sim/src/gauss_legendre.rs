//! Gauss–Legendre rules, whose n nodes integrate every polynomial of degree under 2n.

use lanes::math;

/// The nodes and weights of the rule of this order on [0, 1].
pub(crate) fn gauss_legendre(order: usize) -> Vec<(f64, f64)> {
    let n = order as f64;
    let node = |index: usize| {
        let mut x = -math::cos_turns((index as f64 + 0.75) / (2.0 * n + 1.0));
        let mut slope = 0.0;
        // Newton's method on the Legendre polynomial, which comes from its recurrence.
        for _ in 0..6 {
            let (before, value) = (1..order).fold((1.0, x), |(before, value), j| {
                let j = j as f64;
                (value, ((2.0 * j + 1.0) * x * value - j * before) / (j + 1.0))
            });
            slope = n * (before - x * value) / (1.0 - x * x);
            x -= value / slope;
        }
        (0.5 + 0.5 * x, 1.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..order).map(node).collect()
}
