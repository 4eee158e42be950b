use super::measure::fitted_sizes;
use super::*;
use crate::testing::{UNSCALED, deleted, drawn, errs, grid, squared_distance, unscaled};
use crate::{Dataset, Rules};
use common::Unobserved;

fn curves(data: &Dataset, ks: &[usize], sizes: Option<&[usize]>) -> LearningCurves {
    learning_curves(data, &UNSCALED, &Rules::majority(data, ks).unwrap(), sizes, &Unobserved)
        .unwrap()
}

/// The mean of `error` over every row and every m-subset of the others.
fn enumerated(rows: usize, m: usize, error: impl Fn(usize, Vec<usize>) -> f64) -> f64 {
    let mut errors = Vec::new();
    for subset in (0..1_u32 << rows).filter(|subset| subset.count_ones() as usize == m) {
        let (inside, outside): (Vec<_>, Vec<_>) = (0..rows).partition(|row| subset >> row & 1 == 1);
        errors.extend(outside.into_iter().map(|row| error(row, inside.clone())));
    }
    errors.iter().sum::<f64>() / errors.len() as f64
}

#[test]
fn it_equals_enumeration_of_all_subsets() {
    let sizes: Vec<usize> = (1..11).collect();
    for classes in 2..=5 {
        let data = grid(11, 2, 1 << 20, classes, classes as u64);
        for curve in curves(&data, &[1, 2, 3, 4, 5, 6, 7], Some(&sizes)).curves {
            assert_eq!(curve.points.len(), 11 - curve.k);
            for point in curve.points {
                let error = |row, rows: Vec<_>| errs(&data, row, rows.into_iter(), curve.k).into();
                assert!((point.risk - enumerated(11, point.m, error)).abs() < 1e-13);
                assert!(point.exact);
            }
        }
    }
}

#[test]
fn with_ties_one_neighbour_also_averages_over_tie_breaks() {
    let data = grid(11, 2, 3, 3, 1);
    let error = |row: usize, mut rows: Vec<usize>| {
        let distance = |other: &usize| squared_distance(&data, row, *other);
        let least = rows.iter().map(distance).fold(f64::INFINITY, f64::min);
        rows.retain(|other| distance(other) == least);
        let wrong = rows.iter().filter(|&&other| data.labels()[other] != data.labels()[row]);
        wrong.count() as f64 / rows.len() as f64
    };
    for point in &curves(&data, &[1], None).curves[0].points {
        assert!((point.risk - enumerated(11, point.m, error)).abs() < 1e-13);
    }
}

#[test]
fn the_curve_ends_at_the_deleted_estimate() {
    let data = grid(120, 3, 4, 9, 1);
    let ks = [1, 4, 15];
    let deleted = deleted(&data, &UNSCALED, &ks);
    for (curve, rule) in curves(&data, &ks, Some(&[119])).curves.iter().zip(deleted.rules) {
        assert!((curve.points[0].risk - rule.score.error.value).abs() < 1e-13);
        assert_eq!(curve.points[0].exact, curve.k < 15);
    }
}

/// Tested at 4.5 standard errors: 10⁻⁵.
#[test]
fn blocks_estimate_the_exact_curve() {
    let data = drawn(&*sim::standard("normals", Some(2)).unwrap(), 700, 1);
    let rules = Rules::majority(&data, &[3]).unwrap();
    let cells = blocks::measure(&unscaled(&data), &rules, &[10], &Unobserved).unwrap();
    let sampled = cells[&(3, 10)].point(3, 699);
    assert_eq!((sampled.m, sampled.rows_held_out), (10, 700));
    let exact = &curves(&data, &[3], Some(&[10])).curves[0].points[0];
    assert!(exact.exact && !sampled.exact);
    assert!((sampled.risk - exact.risk).abs() < 4.5 * sampled.std_error);
}

#[test]
fn a_known_power_law_is_recovered() {
    let law = |m: f64| 0.2 + 1.5 / m.sqrt();
    let replicates = |m: usize| (m, [law(m as f64) - 1e-4, law(m as f64) + 1e-4].repeat(16));
    let measured = fitted_sizes(1000).into_iter().map(replicates).collect();
    let forecast = Forecast::new(1, 4, 1001, measured).unwrap();
    for (found, m) in [(forecast.at(1e4), 1e4), (forecast.limit().unwrap(), f64::INFINITY)] {
        assert!(found.low < law(m) && law(m) < found.high, "{found:?}");
    }
    assert!((forecast.at(1e4).value - law(1e4)).abs() < (law(1e3) - law(1e4)) / 10.0);
}

#[test]
fn no_forecast_is_made_without_support() {
    let forecast = |data: &Dataset| curves(data, &[1], None).curves.remove(0).forecast.err();
    assert_eq!(forecast(&grid(50, 2, 1000, 2, 1)), Some(NoForecast::FewRows));
    let apart: Vec<f64> = (0..200).map(|row| f64::from(row + row % 2 * 1000)).collect();
    let labels: Vec<usize> = (0..200).map(|row| row % 2).collect();
    assert_eq!(forecast(&Dataset::new(1, &apart, &labels).unwrap()), Some(NoForecast::FewErrors));
}

#[test]
fn a_curve_that_falls_to_zero_is_not_taken_below_it() {
    // Noise this large leaves the exponent open, and most exponents would end below zero.
    let law = |m: f64| 20.0 * libm::pow(m, -0.6);
    let noise =
        |m: usize, bin: u64| (common::derive_seed(bin, &[m as u64]) % 1000) as f64 / 1e4 - 0.05;
    let replicates = |m: usize| (m, (0..64).map(|bin| law(m as f64) + noise(m, bin)).collect());
    let forecast =
        Forecast::new(1, 16, 2000, fitted_sizes(1999).into_iter().map(replicates).collect());
    let found = forecast.unwrap().at(2e4);
    assert!((0.5..2.0).contains(&(found.value / law(2e4))), "{found:?}");
}
