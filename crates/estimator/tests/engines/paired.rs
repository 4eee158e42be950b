//! Paired differences, in which noise cancels but the allowance for rare events must not.

use estimator::{Cell, Engine, Goal, Measurement, Planner, measure};
use knn::Metric;
use nalgebra::DMatrix;
use sim::{Expression, ExpressionClass, Interval};
use std::sync::Arc;

const TRIALS: u64 = 1 << 13;

fn run(cell: Cell, engine: Engine) -> Measurement {
    let job = Planner::default().plan(cell, Some(engine)).unwrap();
    measure(&[job], &Goal { precision: 0.0, max_trials: Some(TRIALS) }, 1).remove(0)
}

/// A smooth wave on the unit circle. The first class gains this height on a slab of width 10⁻⁸.
fn wave_with_slab(wave: f64, height: f64) -> Cell {
    let bump = format!("({wave}*cos(2*pi*x1) + {height}*(abs(x1 - 0.1) < 5e-9))");
    let mass = 0.5e-8 * height;
    let classes = [(0.5 + mass, "+"), (0.5 - mass, "-")]
        .map(|(prior, sign)| ExpressionClass { prior, density: format!("1 {sign} {bump}") });
    let problem = Expression::new(vec![Interval::UNIT], true, &classes, &Default::default());
    Cell::new(Arc::new(problem.unwrap()), Metric::unweighted(1, 2.0).unwrap(), 1, 100).unwrap()
}

/// A slab b adds ∫b²/2 to the excess, so these cells differ only by what no trial meets. Their noise
/// is all but the same, so any error that is carried in the replicates cancels with it.
#[test]
fn a_difference_covers_what_no_trial_met() {
    let [high, low] = [0.4, 0.399].map(|height| run(wave_with_slab(0.1, height), Engine::Local));
    let difference = high.excess_over(&low);
    let truth = 0.5e-8 * (0.4 * 0.4 - 0.399 * 0.399);
    let gaps = Vec::from_iter(high.excesses.iter().zip(&low.excesses).map(|(a, b)| a - b));
    assert!(common::Estimate::of_few(&gaps).sigmas_above(truth) < -100.0, "some trial met a slab");
    assert!(difference.sigmas_above(truth).abs() < 5.0, "{difference} is not {truth}");
}

/// Off a torus, the allowance is the neighbours' squared distance over the trials.
#[test]
fn the_noise_of_like_cells_cancels_and_their_allowances_do_not() {
    let stretched = |stretch: f64| {
        let metric =
            Metric::new(2.0, &DMatrix::from_row_slice(2, 2, &[1.0, 0.0, 0.0, stretch])).unwrap();
        run(
            Cell::new(sim::standard("normals", Some(2)).unwrap(), metric, 1, 100).unwrap(),
            Engine::Profile,
        )
    };
    let error = stretched(1.0).excess_over(&stretched(1.0001)).std_error;
    let both_allowances = 2f64.sqrt() / 100.0 / TRIALS as f64;
    assert!((error / both_allowances - 1.0).abs() < 0.01, "{error} is not {both_allowances}");
}

#[test]
fn only_the_same_rule_on_the_same_trials_differs_by_exactly_nothing() {
    let is_exactly_zero = |a: &Measurement, b: &Measurement| {
        let difference = a.excess_over(b);
        difference.value == 0.0 && difference.std_error == 0.0
    };
    // On a line, every p is the same rule.
    let [euclidean, manhattan] = [2.0, 1.0].map(|p| {
        let problem = wave_with_slab(0.1, 0.4).problem;
        run(Cell::new(problem, Metric::unweighted(1, p).unwrap(), 1, 100).unwrap(), Engine::Direct)
    });
    assert!(is_exactly_zero(&euclidean, &manhattan));

    // Cells that met nothing agree, but that does not show that they are one rule.
    let blank = Measurement { excesses: vec![0.0; 32], ..euclidean };
    assert!(is_exactly_zero(&blank, &blank));
    assert!(blank.excess_over(&blank.clone()).std_error > 1.0 / TRIALS as f64);
}
