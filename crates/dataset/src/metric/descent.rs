//! A few steps of limited-memory BFGS.

use nalgebra::DMatrix;

type Matrix = DMatrix<f64>;
/// A function's value and gradient at any place.
pub type Objective<'a> = &'a dyn Fn(&Matrix) -> (f64, Matrix);

/// The length of the first step, as a fraction of the start's.
const FIRST_STEP: f64 = 0.2;
/// A step that lowers the value by less than this fraction is the last.
const STALL: f64 = 1e-4;

/// Lowers a function. The result is never worse than `start`.
pub fn minimise(start: Matrix, steps: usize, function: Objective) -> Matrix {
    let mut place = start;
    let mut history = Vec::new();
    let (mut value, mut gradient) = function(&place);
    for _ in 0..steps {
        let Some(mut step) = newton_step(&gradient, &history, FIRST_STEP * place.norm()) else {
            break;
        };
        let backtrack = |_| {
            let (lower, slope) = function(&(&place + &step));
            let is_enough = lower <= value + 1e-4 * gradient.dot(&step);
            if !is_enough {
                step *= 0.4;
            }
            is_enough.then_some((lower, slope))
        };
        let Some((lower, slope)) = (0..8).find_map(backtrack) else { break };
        place += &step;
        if value - lower <= STALL * value.abs() {
            break;
        }
        let change = &slope - &gradient;
        if step.dot(&change) > 0.0 {
            history.push((step, change));
        }
        value = lower;
        gradient = slope;
    }
    place
}

/// The two-loop recursion over past steps and the changes of gradient that they caused.
fn newton_step(gradient: &Matrix, history: &[(Matrix, Matrix)], first: f64) -> Option<Matrix> {
    let mut direction = -gradient;
    let mut parts = Vec::new();
    for (step, change) in history.iter().rev() {
        parts.push(step.dot(&direction) / step.dot(change));
        direction -= change * parts[parts.len() - 1];
    }
    let scale = |(step, change): &(Matrix, Matrix)| step.dot(change) / change.norm_squared();
    direction *= history.last().map_or(first / gradient.norm(), scale);
    for ((step, change), part) in history.iter().zip(parts.into_iter().rev()) {
        direction += step * (part - change.dot(&direction) / step.dot(change));
    }
    direction.norm().is_normal().then_some(direction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_bottom_of_a_narrow_bowl() {
        let steepness = Matrix::from_row_slice(2, 2, &[1.0, 10.0, 100.0, 1000.0]);
        let bowl =
            |x: &Matrix| (x.component_mul(&steepness).dot(x), x.component_mul(&steepness) * 2.0);
        assert!(minimise(Matrix::repeat(2, 2, 1.0), 25, &bowl).amax() < 1e-6);
    }
}
