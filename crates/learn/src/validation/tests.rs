use super::*;
use crate::testing::{Impatient, UNSCALED, deleted, errs, grid, squared_distance, unscaled};
use crate::{Dataset, Distance, Learning, Scaling, Transform};
use common::{Error, Estimate, Unobserved};
use knn::Rows;
use rand::RngExt;
use rand_distr::StandardNormal;

#[test]
fn without_ties_it_equals_brute_force() {
    let data = grid(60, 3, 1 << 20, 4, 1);
    let evaluation = deleted(&data, &UNSCALED, &[1, 2, 3, 6, 59]);
    for rule in &evaluation.rules {
        let wrong = |&row: &usize| errs(&data, row, (0..60).filter(|&r| r != row), rule.k);
        assert_eq!(rule.score.error.value, (0..60).filter(wrong).count() as f64 / 60.0);
    }
    let right: f64 = (0..4).map(|class| evaluation.confusion()[class][class]).sum();
    assert_eq!((60.0 - right) / 60.0, evaluation.rules[evaluation.best].score.error.value);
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
        assert!(
            (deleted(&data, &UNSCALED, &[1]).rules[0].score.error.value - expected).abs() < 1e-14
        );
        if dimension == 1 {
            let found = deleted(&data, &Distance::default(), &[1]);
            assert!((found.rules[0].score.error.value - expected).abs() < 1e-14);
        }
    }
}

/// On noise every rule errs half the time. Each test is at 4.5 standard errors: 10⁻⁵.
#[test]
fn the_correction_removes_the_optimism_of_choosing() {
    let runs: Vec<Evaluation> = (0..300)
        .map(|seed| grid(100, 2, 1 << 20, 2, seed))
        .map(|data| deleted(&data, &UNSCALED, &default_ks(&data)))
        .collect();
    let mean = |value: fn(&Evaluation) -> f64| {
        Estimate::of_mean(&runs.iter().map(value).collect::<Vec<_>>()).sigmas_above(0.5)
    };
    assert!(mean(|run| run.rules[run.best].score.error.value) < -4.5);
    assert!(mean(|run| run.corrected_error.value).abs() < 4.5);
}

/// Subjects whose class shifts their mean by ±`lead`, each with rows scattered by `noise` about it.
fn subjects(count: usize, size: usize, (lead, noise): (f64, f64), seed: u64) -> Dataset {
    let mut random = common::stream(seed, &[]);
    let mut points = Vec::new();
    let mut labels = Vec::new();
    let mut groups = Vec::new();
    for subject in 0..count {
        let label = random.random_range(0..2);
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let mean = [normal() + [-lead, lead][label], normal()];
        (0..size).for_each(|_| points.extend(mean.map(|x| x + noise * normal())));
        labels.resize(labels.len() + size, label);
        groups.resize(groups.len() + size, subject);
    }
    Dataset::of_rows(&Rows::new(2, points), &labels, Some(&groups)).unwrap()
}

/// The truth is each table's error on 1,000 new subjects. A coverage of 95% gives under 90% of 200
/// tables with a chance of 10⁻³.
#[test]
fn intervals_cover_the_error_on_new_groups() {
    for (count, size, spread) in [(8, 20, (1.0, 0.3)), (20, 10, (2.0, 0.1)), (40, 4, (0.5, 1.0))] {
        let covers = |&seed: &u64| {
            let data = subjects(count, size, spread, seed);
            let fresh = subjects(1000, 1, spread, !seed);
            let evaluation = deleted(&data, &UNSCALED, &[1, 5, 15]);
            let rules = Rules::majority(&data, &[evaluation.rules[evaluation.best].k]).unwrap();
            let truths = &Vec::from_iter((0..1000).map(|row| Some(fresh.label_of(row))));
            let transform = Transform::fit(&UNSCALED, &data).unwrap();
            let new_rows = NewRows { points: fresh.points(), truths, groups: None };
            let found = new_rows.classify(&data, &transform, &rules, &Unobserved).unwrap();
            let truth = found[0].error.unwrap().value;
            (evaluation.corrected_error.low..=evaluation.corrected_error.high).contains(&truth)
        };
        let covered = (0..200).filter(covers).count();
        assert!(covered >= 180, "{covered} of 200, with {count} groups");
    }
}

#[test]
fn an_observer_can_stop_the_work() {
    let data = grid(50, 2, 100, 2, 1);
    let stopped = evaluate(&unscaled(&data), &Rules::majority(&data, &[1]).unwrap(), &Impatient);
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
}

const LEARNED: Distance = Distance { scaling: Scaling::Standard, metric: Learning::Matrix, p: 2.0 };

/// The held-out gain of 5-NN from learning the metric, and its evaluation.
fn gain_from(distance: &Distance, data: &Dataset) -> (Estimate, Evaluation) {
    let learned = deleted(data, distance, &[5]);
    (learned.gain_over(&deleted(data, &Distance::default(), &[5]), 0), learned)
}

#[test]
fn a_learned_metric_gains_where_few_directions_matter() {
    let relabelled = |noise: Dataset, side: fn(&[f64]) -> bool| {
        let n = noise.dimension();
        let points = noise.points().as_slice();
        Dataset::new(n, points, &Vec::from_iter(points.chunks(n).map(|x| side(x).into()))).unwrap()
    };
    let narrow = relabelled(grid(300, 8, 1000, 2, 1), |x| x[2] > x[5]);
    assert!(gain_from(&LEARNED, &narrow).0.value > 0.05);
    let weighted = Distance { scaling: Scaling::Ranks, metric: Learning::Weights, p: 1.0 };
    assert!(gain_from(&weighted, &narrow).0.value > 0.05);
    let wide = relabelled(grid(600, 100, 1000, 2, 1), |x| {
        x[..20].iter().sum::<f64>() > x[20..40].iter().sum()
    });
    assert!(gain_from(&LEARNED, &wide).0.value > 0.1);
}

/// Tested at 4.5 standard errors: 10⁻⁵.
#[test]
fn a_learned_metric_claims_no_gain_on_noise() {
    let (gain, learned) = gain_from(&LEARNED, &grid(200, 30, 1000, 2, 1));
    assert!(gain.sigmas_above(0.0).abs() < 4.5);
    assert!(learned.corrected_error.high > 0.45);
}

#[test]
fn no_fold_learns_from_a_group_that_it_holds_out() {
    let data = subjects(40, 10, (1.0, 1.0), 1);
    let splits = Folds { held_rows: 300, ..Folds::USUAL }.split(&data);
    assert_eq!(splits.iter().map(|(held, _)| held.len()).sum::<usize>(), 300);
    for (held, rest) in splits {
        assert_eq!(rest.len(), 320);
        assert!(held.iter().all(|&a| rest.iter().all(|&b| data.group_of(a) != data.group_of(b))));
    }
}

#[test]
fn a_rule_that_learns_from_the_rows_is_fitted_to_them() {
    let data = subjects(300, 1, (1.0, 0.0), 1);
    let [local, plain] = ["local-k", "equal"].map(|name| {
        let rules = Rules::new(&data, knn::rules::named(name).unwrap(), &[41], Criterion::Error);
        evaluate(&unscaled(&data), &rules.unwrap(), &Unobserved).unwrap().best_score().brier_score
    });
    assert!((local - plain).abs() > 1e-6);
}
