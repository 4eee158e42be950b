use super::*;
use crate::testing::{Impatient, grid};
use crate::{Criterion, Dataset, Distance, Learning, Rules, Scaling, Settings};
use common::{Error, Unobserved};
use knn::rules::{self, LINEAR, NamedRule};
use knn::{Costs, Rows, Rule, Voter};
use rand::RngExt;
use std::sync::Arc;

/// Six normal columns in odd units. The chance of class 1 is logistic in the sum of the first two.
fn logistic(rows: usize, seed: u64) -> (Vec<f64>, Vec<usize>, Vec<f64>) {
    let mut random = common::stream(seed, &[]);
    let mut points = Vec::new();
    let mut labels = Vec::new();
    let mut chances = Vec::new();
    for _ in 0..rows {
        let x: [f64; 6] = std::array::from_fn(|_| random.sample(rand_distr::StandardNormal));
        chances.push(1.0 / (1.0 + libm::exp(-2.0 * (x[0] + x[1]) + 1.5)));
        labels.push(usize::from(random.random_bool(chances[chances.len() - 1])));
        points.extend([1.7e9 + x[0], 1e-6 * x[1], 1e6 * x[2], x[3], x[4], x[5]]);
    }
    (points, labels, chances)
}

fn fit(data: &Dataset, settings: &Settings) -> Classifier {
    Classifier::fit(data, settings, &Criterion::Error, &Unobserved).unwrap()
}

fn probabilities(classifier: &Classifier, points: &[f64]) -> Vec<f64> {
    let rows = Rows::new(classifier.examples().rows.width(), points.to_vec());
    classifier.probabilities(&rows, &Unobserved).unwrap()
}

fn fixed(k: usize) -> Settings {
    Settings {
        scale: Some(Scaling::None),
        metric: Some(Learning::Plain),
        votes: Some(NamedRule::default()),
        k: Some(vec![k]),
        skip_trial: true,
        ..Settings::default()
    }
}

/// The interval is nominally of 95%, but is wide enough to miss in about one table of 80.
#[test]
fn it_nears_the_true_posterior_and_quotes_its_true_error() {
    let (points, labels, _) = logistic(900, 1);
    let (queries, _, chances) = logistic(2000, 2);
    let classifier = fit(&Dataset::new(6, &points, &labels).unwrap(), &Settings::default());
    let mut miss = 0.0;
    let mut risk = 0.0;
    let mut bayes = 0.0;
    for (found, chance) in probabilities(&classifier, &queries).chunks(2).zip(chances) {
        miss += (found[1] - chance).abs() / 2000.0;
        risk += [chance, 1.0 - chance][classifier.decide(found)] / 2000.0;
        bayes += chance.min(1.0 - chance) / 2000.0;
    }
    assert!(miss < 0.06 && risk < bayes + 0.015, "{miss} {risk} {bayes}");
    let error = classifier.recipe().score.as_ref().unwrap().error;
    assert!((error.low..error.high).contains(&risk), "{error:?} {risk}");
}

/// The mean of 8 tables has a standard error of 2 points, so a false alarm has a chance of 10⁻⁴.
#[test]
fn its_choices_do_not_flatter_its_error_on_noise() {
    let error = |seed| {
        let classifier = fit(&grid(120, 40, 1000, 2, seed), &Settings::default());
        classifier.recipe().score.as_ref().unwrap().error.value / 8.0
    };
    assert!((0..8).map(error).sum::<f64>() > 0.425);
}

/// Each group is a tight clump with one random label, so a new group is a coin's toss. The 60 groups
/// give a standard error of 6.5 points, and a false alarm a chance of 10⁻⁴.
#[test]
fn groups_are_held_out_whole() {
    let subjects = grid(60, 4, 1000, 2, 1);
    let noise = grid(300, 4, 10, 2, 2);
    let groups = Vec::from_iter((0..300).map(|row| row % 60));
    let centres = knn::rows::gather(4, subjects.points().as_slice(), &groups);
    let points = Vec::from_iter(centres.iter().zip(noise.points().as_slice()).map(|(x, y)| x + y));
    let labels = knn::rows::gather(1, subjects.labels(), &groups);
    let error = |groups| {
        let data = Dataset::of_rows(&Rows::new(4, points.clone()), &labels, groups).unwrap();
        fit(&data, &Settings::default()).recipe().score.as_ref().unwrap().error.value
    };
    assert!(error(None) < 0.02 && error(Some(&groups)) > 0.25);
}

#[test]
fn decisions_follow_the_criterion() {
    let (points, labels, _) = logistic(400, 3);
    let data = Dataset::new(6, &points, &labels).unwrap();
    let fit =
        |criterion| Classifier::fit(&data, &Settings::default(), &criterion, &Unobserved).unwrap();
    let costly = fit(Criterion::Costs(Costs::new(vec![vec![0.0, 9.0], vec![1.0, 0.0]]).unwrap()));
    assert_eq!([0.09, 0.11].map(|p| costly.decide(&[1.0 - p, p])), [0, 1]);
    let balanced = fit(Criterion::Balanced);
    let prior = labels.iter().sum::<usize>() as f64 / 400.0;
    assert_eq!([prior - 0.01, prior + 0.01].map(|p| balanced.decide(&[1.0 - p, p])), [0, 1]);
}

#[test]
fn new_rows_are_scored_by_their_labels() {
    let classifier = fit(&grid(10, 1, 100, 2, 1), &fixed(1));
    let probabilities = [0.9, 0.1, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5, 0.8, 0.2];
    let truths = [Some(0), Some(0), Some(1), None, Some(0)];
    let found = classifier.score(&probabilities, &truths, None).unwrap();
    assert_eq!(
        (found.rows, found.error.value, found.majority_error, found.auc),
        (4, 0.25, 0.25, 1.0)
    );
    assert!((found.balanced_error - 1.0 / 6.0).abs() + (found.brier_score - 0.25).abs() < 1e-12);
    let unknown = classifier.score(&probabilities[..2], &[Some(2)], None).unwrap();
    assert_eq!((unknown.error.value, unknown.never_found), (1.0, vec![2]));
}

#[test]
fn fixed_choices_give_the_plain_vote() {
    let data = Dataset::new(1, &[0.0, 1.0, 3.0, 7.0, 8.0], &[2, 0, 2, 1, 1]).unwrap();
    let classifier = fit(&data, &fixed(4));
    assert_eq!(probabilities(&classifier, &[0.5, 9.0]), [0.25, 0.25, 0.5, 0.25, 0.5, 0.25]);
    assert!(classifier.recipe().score.is_none());
    let linear = fit(&data, &Settings { votes: Some(LINEAR), ..fixed(3) });
    let deciders = linear.deciders(&Rows::new(1, vec![6.0]), 2, &Unobserved).unwrap().remove(0);
    assert!(deciders.iter().map(|decider| (decider.row, decider.label)).eq([(3, 1), (4, 1)]));
    assert!((deciders[0].weight - (1.01 - 1.0 / 3.0) / 1.03).abs() < 1e-12);
}

#[test]
fn the_cosine_ignores_lengths() {
    let data = Dataset::new(2, &[100.0, 1.0, 0.1, 0.2], &[0, 1]).unwrap();
    let by_angle = fit(&data, &Settings { scale: Some(Scaling::Cosine), ..fixed(1) });
    assert_eq!(probabilities(&by_angle, &[0.3, 0.0]), [1.0, 0.0]);
    assert_eq!(probabilities(&fit(&data, &fixed(1)), &[0.3, 0.0]), [0.0, 1.0]);
}

#[test]
fn no_answer_depends_on_the_order_of_the_rows_or_on_the_other_queries() {
    let data = grid(150, 3, 4, 3, 1);
    let reversed: Vec<usize> = (0..150).rev().collect();
    let given = |rows: &[usize]| {
        let points = data.points().as_slice();
        let labels = data.labels();
        Dataset::new(3, &knn::rows::gather(3, points, rows), &knn::rows::gather(1, labels, rows))
    };
    let [first, second] = [Vec::from_iter(0..150), reversed]
        .map(|rows| fit(&given(&rows).unwrap(), &Settings::default()));
    let together = probabilities(&first, &data.points().as_slice()[..60]);
    let apart =
        data.points().as_slice()[..60].chunks(3).flat_map(|point| probabilities(&second, point));
    assert_eq!(together, Vec::from_iter(apart));
}

#[test]
fn degenerate_tables_give_probabilities_under_every_setting() {
    let tables = [
        Dataset::new(1, &[3.0, 5.0], &[0, 1]).unwrap(),
        Dataset::new(1, &[1e300, -1e300, 0.0, 1e-300, 1.0, 2.0], &[0, 1, 2, 3, 4, 6]).unwrap(),
        grid(7, 80, 100, 2, 2),
        grid(40, 3, 1, 2, 4),
        grid(40, 2, 2, 3, 5),
        grid(12, 3, 100, 1, 6),
    ];
    let scalings = [Scaling::None, Scaling::Standard, Scaling::Ranks, Scaling::Cosine];
    for (data, scaling) in tables.iter().flat_map(|data| scalings.map(|scaling| (data, scaling))) {
        for (metric, p) in [(None, None), (Some(Learning::Plain), Some(f64::INFINITY))] {
            let settings = Settings { scale: Some(scaling), metric, p, ..Settings::default() };
            let queries = [data.points().as_slice(), &vec![-1e300; data.dimension()]].concat();
            for row in probabilities(&fit(data, &settings), &queries).chunks(data.classes()) {
                let total: f64 = row.iter().sum();
                assert!(
                    (total - 1.0).abs() < 1e-9 && row.iter().all(|p| *p >= 0.0),
                    "{settings:?}"
                );
            }
        }
    }
}

#[test]
fn bad_queries_and_cancellation_are_errors() {
    let data = grid(30, 2, 100, 2, 1);
    let classifier = fit(&data, &fixed(3));
    let refusal = |rows| classifier.probabilities(&rows, &Unobserved).unwrap_err().to_string();
    assert!(refusal(Rows::new(1, vec![0.0])).contains("the table's columns"));
    assert!(refusal(Rows::new(2, vec![0.0, f64::NAN])).contains("must be finite"));
    let stopped = classifier.probabilities(&Rows::new(2, vec![0.0; 2]), &Impatient);
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
    let stopped = Classifier::fit(&data, &Settings::default(), &Criterion::Error, &Impatient);
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
}

/// A rule with nothing but its decision: it follows the second nearest row.
struct Second;

impl Rule for Second {
    fn k(&self) -> usize {
        2
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        chances.fill(0.0);
        chances[voters[voters.len() - 1].label] = 1.0;
    }
}

#[test]
fn it_keeps_every_rule_and_scaling_as_they_are_scored() {
    let (points, labels, _) = logistic(120, 4);
    let data = Dataset::new(6, &points, &labels).unwrap();
    let (queries, ..) = logistic(40, 5);
    let new_rows =
        crate::NewRows { points: &Rows::new(6, queries.clone()), truths: &[], groups: None };
    let own = NamedRule::new("second", "", |_, _, _| Arc::new(Second));
    for &votes in rules::ALL.iter().chain([&own]) {
        for scale in [Scaling::Standard, Scaling::Ranks, Scaling::Cosine] {
            let settings = Settings { votes: Some(votes), scale: Some(scale), ..fixed(7) };
            let distance = settings.distance(Distance::default());
            let rules = Rules::new(&data, votes, &[7], Criterion::Error).unwrap();
            let transform = crate::Transform::fit(&distance, &data).unwrap();
            let scored =
                new_rows.classify(&data, &transform, &rules, &Unobserved).unwrap().remove(0);
            let classifier = fit(&data, &settings);
            for (kept, scored) in probabilities(&classifier, &queries).chunks(2).zip(scored.labels)
            {
                assert!(kept[usize::from(scored)] > 0.5 - 1e-9, "{settings:?}");
            }
        }
    }
}
