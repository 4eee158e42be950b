//! Chi-square tests of every sampler.
//!
//! There are under 25 tests, each at the level 4·10⁻⁶, so a false alarm has a chance below 10⁻⁴.

use crate::catalogue::{CATALOGUE, cube, typed};
use sim::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

const LEVEL: f64 = 4e-6;
const DRAWS: usize = 50_000;

/// The p-value of draws that fell in `bins`. Sparse bins are pooled, and the last takes the rest.
fn p_value(chances: &[f64], bins: impl Iterator<Item = Option<usize>>) -> f64 {
    let mut counts = vec![0.0; chances.len()];
    bins.flatten().for_each(|bin| counts[bin] += 1.0);
    let expected = chances.iter().map(|chance| chance * DRAWS as f64);
    let mut pairs: Vec<(f64, f64)> =
        counts.into_iter().zip(expected).filter(|pair| pair.1 > 20.0).collect();
    let (count, mean) = pairs.pop().unwrap();
    pairs.push(
        pairs
            .iter()
            .fold((DRAWS as f64, DRAWS as f64), |rest, pair| (rest.0 - pair.0, rest.1 - pair.1)),
    );
    assert!(pairs.len() > 3 && count > 0.0 && mean > 0.0);
    let statistic: f64 = pairs.iter().map(|(count, mean)| (count - mean).powi(2) / mean).sum();
    ChiSquared::new(pairs.len() as f64 - 1.0).unwrap().sf(statistic)
}

/// Tests a sample against the midpoint rule's masses of `truth`, by class and box of a grid.
fn grid_test(sample: &Sample, truth: &dyn Problem, sides: &[Interval]) -> f64 {
    let n = sides.len();
    let classes = truth.classes();
    let (bins, nodes): (usize, usize) = [(50, 20_000), (8, 480), (4, 64)][n - 1];
    let bin_of = |point: &[f64]| {
        point.iter().zip(sides).try_fold(0, |bin, (x, side)| {
            let fraction = (x - side.low) / side.width();
            (0.0..1.0).contains(&fraction).then(|| bin * bins + (fraction * bins as f64) as usize)
        })
    };
    let coordinate = |index: usize| {
        let node = index / n;
        let axis = index % n;
        sides[axis].at(((node / nodes.pow(axis as u32) % nodes) as f64 + 0.5) / nodes as f64)
    };
    let points: Vec<f64> = (0..n * nodes.pow(n as u32)).map(coordinate).collect();
    let volume: f64 = sides.iter().map(|side| side.width() / nodes as f64).product();
    let mut chances = vec![0.0; bins.pow(n as u32) * classes];
    for (point, joint) in points.chunks(n).zip(truth.joint_at(&points).chunks(classes)) {
        let bin = bin_of(point).unwrap();
        (0..classes).for_each(|c| chances[bin * classes + c] += joint[c] * volume);
    }
    let draws = sample.points.chunks(n).zip(&sample.labels);
    p_value(&chances, draws.map(|(point, label)| Some(bin_of(point)? * classes + label)))
}

#[test]
fn samples_follow_the_densities() {
    for (name, problem) in CATALOGUE.iter() {
        let sides = match problem.support() {
            Support::Torus(sides) | Support::Box(sides) => sides.to_vec(),
            _ => cube(problem.dimension(), -2.0, 2.0),
        };
        let p = grid_test(&problem.sample(DRAWS, &mut stream(1, &[])), &**problem, &sides);
        assert!(p > LEVEL, "{name}: p = {p:e}");
    }
}

#[test]
fn the_test_sees_a_slightly_wrong_sampler() {
    let [drawn, truth] =
        ["x1^1.1", "x1"].map(|text| typed(cube(1, 0.0, 1.0), false, &[text, text]).unwrap());
    assert!(
        grid_test(&drawn.sample(DRAWS, &mut stream(2, &[])), &truth, &cube(1, 0.0, 1.0)) < LEVEL
    );
}

#[test]
fn a_narrow_peak_gets_its_share() {
    let text = "(1 + x1) * (1 + 1e7*exp(-1e14*(x1 - 0.3)^2))";
    let problem = typed(cube(1, 0.0, 1.0), false, &[text, "1"]).unwrap();
    let sample = problem.sample(DRAWS, &mut stream(3, &[]));
    let p = grid_test(&sample, &problem, &cube(1, 0.3 - 4e-7, 0.3 + 4e-7));
    assert!(p > LEVEL, "p = {p:e}");
}

/// Along any direction, a mixture of normals is a mixture of normals.
#[test]
fn normals_in_many_dimensions_have_the_right_shadows() {
    for name in ["fukunaga-i-lambda", "ringnorm", "waveform"] {
        let problem = standard(name, None).unwrap();
        let Support::Space(components) = problem.support() else { panic!("{name} is normal") };
        let n = problem.dimension();
        let u = nalgebra::DVector::from_fn(n, |i, _| libm::cos(0.4 * i as f64) / (n as f64).sqrt());
        let shadow = |point: &[f64]| point.iter().zip(&u).map(|(x, u)| x * u).sum::<f64>();
        let mut chances = vec![0.0; 80 * problem.classes()];
        for Component { class, weight, mean, factor } in components {
            let scale = factor.tr_mul(&u).norm() * 2f64.sqrt();
            let below =
                |bin: usize| 0.5 * libm::erf((bin as f64 / 4.0 - 10.0 - shadow(mean)) / scale);
            (0..80).for_each(|bin| {
                chances[class * 80 + bin] += weight * (below(bin + 1) - below(bin))
            });
        }
        let sample = problem.sample(DRAWS, &mut stream(4, &[]));
        let bins = sample.points.chunks(n).zip(&sample.labels).map(|(point, class)| {
            let bin = 4.0 * (shadow(point) + 10.0);
            (0.0..80.0).contains(&bin).then_some(class * 80 + bin as usize)
        });
        let p = p_value(&chances, bins);
        assert!(p > LEVEL, "{name}: p = {p:e}");
    }
}

#[test]
fn atoms_have_their_probabilities() {
    let points = vec![vec![0.0, 1.0], vec![1.0, 0.0], vec![2.0, 0.5], vec![4.0, 4.0]];
    let classes = [(0.6, [0.6, 0.2, 0.2, 0.0]), (0.4, [0.1, 0.1, 0.3, 0.5])];
    let classes =
        classes.map(|(prior, chances)| DiscreteClass { prior, probabilities: chances.into() });
    let problem = Discrete::new(2, points.clone(), &classes).unwrap();
    let chances = [0.36, 0.04, 0.12, 0.04, 0.12, 0.12, 0.0, 0.2];
    let joint = problem.joint_at(&points.concat());
    assert!(joint.iter().zip(chances).all(|(ours, truth)| (ours - truth).abs() < 1e-15));
    assert_eq!(problem.joint_at(&[-0.0, 1.0, 1.0, 1.0]), [joint[0], joint[1], 0.0, 0.0]);

    let sample = problem.sample(DRAWS, &mut stream(5, &[]));
    let bins = sample.points.chunks(2).zip(&sample.labels);
    let place = |point: &[f64]| points.iter().position(|listed| listed == point).unwrap();
    assert!(p_value(&chances, bins.map(|(point, class)| Some(2 * place(point) + class))) > LEVEL);
}

/// Each of 4 comparisons allows 5 standard errors.
#[test]
fn long_tails_in_the_plane_are_sampled_exactly() {
    let densities = ["1/((1 + x1^2)*(1 + x2^2))", "exp(-x2^2/2)/(1 + x1^2)"];
    let problem = typed(cube(2, -1e4, 1e4), false, &densities).unwrap();
    for class in 0..2 {
        let points = problem.sample_class(class, 40_000, &mut sim::stream(1, &[]));
        for reach in [1.0, 30.0] {
            let chance = libm::atan(reach) / libm::atan(1e4);
            let share = points.chunks(2).filter(|x| x[0].abs() < reach).count() as f64 / 4e4;
            assert!(
                (share - chance).abs() < 5.0 * (chance * (1.0 - chance) / 4e4).sqrt(),
                "{share}"
            );
        }
    }
}
