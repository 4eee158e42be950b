//! Rare classes, and samples that lack a class.
//!
//! There are 29 comparisons at 5 standard errors on 31 degrees of freedom, so the chance of a false
//! alarm in this file, over the choice of seeds, is under 10⁻³.

use common::Estimate;
use estimator::{Cell, Engine, Goal, Planner, measure};
use knn::{Costs, Metric};
use nalgebra::DMatrix;
use sim::*;
use std::sync::Arc;

const ENGINES: [Engine; 2] = [Engine::Direct, Engine::Local];

fn cell(problem: impl Problem + 'static, m: u64) -> Cell {
    let metric = Metric::unweighted(problem.dimension(), 2.0).unwrap();
    Cell::new(Arc::new(problem), metric, 1, m).unwrap()
}

fn risk(cell: &Cell, engine: Engine) -> Estimate {
    let job = Planner::default().plan(cell.clone(), Some(engine)).unwrap();
    measure(&[job], &Goal { precision: 0.0, max_trials: Some(1 << 16) }, 1)[0].risk()
}

#[track_caller]
fn assert_covers(risk: Estimate, truth: f64, largest_error: f64) {
    assert!(risk.sigmas_above(truth).abs() < 5.0, "{risk} is not {truth}");
    assert!(risk.std_error < largest_error, "{risk} is too vague to test");
}

/// Unit normals at these places on the first axis, each with its prior.
fn normals(n: usize, classes: &[(f64, f64)]) -> Gaussian {
    let class = |&(prior, place): &(f64, f64)| {
        let mean = (0..n).map(|axis| f64::from(axis == 0) * place).collect();
        let components = vec![Normal { weight: 1.0, mean, covariance: DMatrix::identity(n, n) }];
        GaussianClass { prior, components }
    };
    Gaussian::new(n, &Vec::from_iter(classes.iter().map(class))).unwrap()
}

fn formulas(n: usize, periodic: bool, classes: &[(f64, &str)]) -> Expression {
    let class = |&(prior, text): &(f64, &str)| ExpressionClass { prior, density: text.into() };
    let classes = Vec::from_iter(classes.iter().map(class));
    Expression::new(vec![Interval::UNIT; n], periodic, &classes, &Default::default()).unwrap()
}

/// Missing the third class costs 1/prior, and it is all but always missed. So it adds 1 to the risk
/// of the other two, less the chance that the sample holds it.
#[test]
fn a_rare_class_counts_by_its_cost() {
    for prior in [1e-6, 1e-12] {
        let rows =
            vec![vec![0.0, 1.0, 1.0 / prior], vec![1.0, 0.0, 1.0 / prior], vec![1.0, 1.0, 0.0]];
        let costs = Costs::new(rows).unwrap();
        let costly = |cell: Cell| Cell { costs: costs.clone(), ..cell };
        let rare_at = |place| {
            costly(cell(normals(10, &[(0.5, 0.0), (0.5 - prior, 2.0), (prior, place)]), 100))
        };
        let bump = "exp(-1e5*(sin(pi*(x1 - 0.3))^2 + sin(pi*(x2 - 0.6))^2))";
        // The first two classes alone have the risk 0.2824 ± 0.0009.
        assert_covers(risk(&rare_at(-8.0), Engine::Profile), 1.283, 0.02);
        for engine in ENGINES {
            assert_covers(risk(&rare_at(-20.0), engine), 1.283, 0.02);
            for periodic in [false, true] {
                let classes = [(0.5, "1"), (0.5 - prior, "1"), (prior, bump)];
                assert_covers(
                    risk(&costly(cell(formulas(2, periodic, &classes), 100)), engine),
                    1.5,
                    0.02,
                );
            }
        }
    }
}

/// Where the classes lie apart, a test point errs if none of the m points is of its own class.
#[test]
fn the_error_covers_samples_that_lack_a_class() {
    let lacking = libm::exp2(-30.0);
    let atom =
        |probabilities: [f64; 2]| DiscreteClass { prior: 0.5, probabilities: probabilities.into() };
    let atoms = Discrete::new(1, vec![vec![0.0], vec![1.0]], &[atom([1.0, 0.0]), atom([0.0, 1.0])]);
    assert_covers(risk(&cell(atoms.unwrap(), 30), Engine::Direct), lacking, 1.01 * lacking);

    let apart = cell(normals(1, &[(0.5, 0.0), (0.5, 14.0)]), 30);
    assert_covers(risk(&apart, Engine::Profile), 9.8e-10, 1e-7);

    let humps = ["exp(-(x1 - 0.1)^2/0.0015)", "exp(-(x1 - 0.9)^2/0.0015)"].map(|text| (0.5, text));
    for engine in ENGINES {
        for gap in [14.0, 40.0] {
            let apart = cell(normals(1, &[(0.5, 0.0), (0.5, gap)]), 30);
            assert_covers(risk(&apart, engine), if gap < 20.0 { 9.8e-10 } else { lacking }, 1e-4);
        }
        assert_covers(risk(&cell(formulas(1, false, &humps), 30), engine), lacking, 1e-3);
    }
}
