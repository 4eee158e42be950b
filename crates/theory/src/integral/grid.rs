//! The trapezoid rule, whose error falls exponentially for a smooth function on a torus.

use super::{Integral, Task};
use lanes::{LANES, Lanes, lanes};
use sim::Interval;

/// Refines the grid until two in a row agree. Their sizes are primes, so that no wave fools both.
pub(super) fn integrate(task: Task, sides: &[Interval]) -> Integral {
    let character = task.integrand.character();
    let mut size = 11;
    let mut coarse = trapezoid(task, sides, size);
    loop {
        size = next_size(size);
        let values = trapezoid(task, sides, size);
        let errors = values.iter().zip(&coarse).map(|(a, b)| (a - b).abs()).collect();
        let integral = Integral { values, errors };
        let next_points = next_size(size).pow(sides.len() as u32);
        if sides.is_empty()
            || next_points > (character.affordable_points() / 4).min(2000 << (4 * sides.len()))
            || task.is_within(&integral, character.tolerance)
        {
            return integral;
        }
        coarse = integral.values;
    }
}

fn next_size(size: usize) -> usize {
    let is_prime = |n: &usize| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    (size * 4 / 3..).find(is_prime).expect("the primes go on")
}

fn trapezoid(task: Task, sides: &[Interval], size: usize) -> Vec<f64> {
    // An offset that is no simple fraction keeps the nodes off a problem's zeros and symmetries.
    const OFFSET: f64 = 0.381_966_011_250_105;
    let points = size.pow(sides.len() as u32);
    let volume = task.chart.volume * sides.iter().map(Interval::width).product::<f64>();
    task.sum(points, [0, 0], |worker, first| {
        let mut index = lanes!(|i| (first + i) as f64);
        lanes::vectorised!(for (y, side) in worker.y.iter_mut().zip(sides) {
            let rest = lanes!(|i| lanes::math::round((index[i] + 0.5) / size as f64 - 0.5));
            *y = lanes!(|i| side.at((index[i] - rest[i] * size as f64 + OFFSET) / size as f64));
            index = rest;
        });
        worker.evaluate_at_y();
        let mut weight = Lanes::splat(volume / points as f64);
        weight[(points - first).min(LANES)..].fill(0.0);
        worker.add(weight);
    })
    .sums
}
