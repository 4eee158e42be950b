use super::*;
use crate::testing::{deleted, errs, grid, squared_distance};
use crate::{Geometry, default_ks};
use common::Unobserved;
use rand::RngExt;
use rand_distr::StandardNormal;

#[test]
fn without_ties_it_equals_brute_force() {
    let data = grid(60, 3, 1 << 20, 4, 1);
    let evaluation = deleted(&data, &[1, 2, 3, 6, 59]);
    for rule in &evaluation.rules {
        let wrong = |&row: &usize| errs(&data, row, (0..60).filter(|&r| r != row), rule.k);
        assert_eq!(rule.error.value, (0..60).filter(wrong).count() as f64 / 60.0);
    }
    let right: f64 = (0..4).map(|class| evaluation.confusion[class][class]).sum();
    assert_eq!((60.0 - right) / 60.0, evaluation.rules[evaluation.best].error.value);
}

#[test]
fn with_ties_one_neighbour_gives_the_average_over_tie_breaks() {
    for (dimension, side) in [(1, 1), (1, 70), (2, 3), (2, 12), (7, 2)] {
        let data = grid(100, dimension, side, 3, 2);
        let error = |row: usize| {
            let others = || (0..100).filter(move |&other| other != row);
            let distance = |other| squared_distance(&data, row, other);
            let least = others().map(distance).fold(f64::INFINITY, f64::min);
            let tied: Vec<usize> = others().filter(|&other| distance(other) == least).collect();
            let wrong = tied.iter().filter(|&&other| data.labels()[other] != data.labels()[row]);
            wrong.count() as f64 / tied.len() as f64
        };
        let expected = (0..100).map(error).sum::<f64>() / 100.0;
        assert!((deleted(&data, &[1]).rules[0].error.value - expected).abs() < 1e-14);
        if dimension == 1 {
            let rounded = Geometry::standardised(&data, 2.0).unwrap();
            let held_out = HeldOut::each(&data, rounded);
            let found =
                evaluate(&data, &held_out, &Rules::majority(&[1]), &Criterion::Error, &Unobserved)
                    .unwrap();
            assert!((found.rules[0].error.value - expected).abs() < 1e-14);
        }
    }
}

/// On noise every rule errs half the time. Each test is at 4.5 standard errors: 10⁻⁵.
#[test]
fn the_correction_removes_the_optimism_of_choosing() {
    let runs: Vec<Evaluation> = (0..300)
        .map(|seed| grid(100, 2, 1 << 20, 2, seed))
        .map(|data| deleted(&data, &default_ks(&data)))
        .collect();
    let mean = |value: fn(&Evaluation) -> f64| {
        Estimate::of_mean(&runs.iter().map(value).collect::<Vec<_>>()).sigmas_above(0.5)
    };
    assert!(mean(|run| run.rules[run.best].error.value) < -4.5);
    assert!(mean(|run| run.corrected_error.value).abs() < 4.5);
}

/// Subjects whose class shifts their mean by ±`lead`, each with rows scattered by `noise` about it.
fn subjects(count: usize, size: usize, (lead, noise): (f64, f64), seed: u64) -> Dataset {
    let mut random = common::stream(seed, &[]);
    let (mut points, mut labels, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for subject in 0..count {
        let label = random.random_range(0..2);
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let mean = [normal() + [-lead, lead][label], normal()];
        (0..size).for_each(|_| points.extend(mean.map(|x| x + noise * normal())));
        labels.resize(labels.len() + size, label);
        groups.resize(groups.len() + size, subject);
    }
    Dataset::grouped(2, &points, &labels, Some(&groups)).unwrap()
}

/// The truth is each table's error on 1,000 new subjects. A coverage of 95% gives under 90% of 200
/// tables with a chance of 10⁻³.
#[test]
fn intervals_cover_the_error_on_new_groups() {
    for (count, size, spread) in [(8, 20, (1.0, 0.3)), (20, 10, (2.0, 0.1)), (40, 4, (0.5, 1.0))] {
        let covers = |&seed: &u64| {
            let (data, fresh) =
                (subjects(count, size, spread, seed), subjects(1000, 1, spread, !seed));
            let evaluation = deleted(&data, &[1, 5, 15]);
            let rules = Rules::majority(&[evaluation.rules[evaluation.best].k]);
            let truths: Vec<_> =
                fresh.labels().iter().map(|&class| Some(fresh.given_label(class))).collect();
            let geometry = Geometry::unscaled(&data, 2.0).unwrap();
            let found = crate::predict(
                &data,
                &geometry,
                (&rules, &Criterion::Error),
                (fresh.points(), &truths),
                &Unobserved,
            );
            let truth = found.unwrap().errors[0].iter().sum::<f64>() / 1000.0;
            (evaluation.corrected_error.low..=evaluation.corrected_error.high).contains(&truth)
        };
        let covered = (0..200).filter(covers).count();
        assert!(covered >= 180, "{covered} of 200, with {count} groups");
    }
}

#[test]
fn an_observer_can_stop_the_work() {
    struct Impatient;
    impl Observer for Impatient {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let data = grid(50, 2, 100, 2, 1);
    let held_out = HeldOut::each(&data, Geometry::unscaled(&data, 2.0).unwrap());
    let stopped = evaluate(&data, &held_out, &Rules::majority(&[1]), &Criterion::Error, &Impatient);
    assert_eq!(stopped, Err(common::Cancelled.into()));
}
