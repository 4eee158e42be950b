//! Statistical tests allow 5 standard errors, so each has a false-alarm rate under 10⁻⁵.

use super::*;
use knn::{DistanceTies, Metric, Rule, Space, Ties, Vote};
use sim::{Discrete, DiscreteClass, Problem};
use statrs::distribution::{Binomial, DiscreteCDF};

fn flat(dimension: usize) -> Space {
    Space::new(Metric::unweighted(dimension, 2.0).unwrap(), None).unwrap()
}

/// Atoms at 0, 1 and 3, where the joint masses are (0.3, 0.1), (0.1, 0.1) and (0.1, 0.3).
fn atoms() -> Discrete {
    let class = |probabilities: [f64; 3]| DiscreteClass {
        prior: 0.5,
        probabilities: probabilities.to_vec(),
    };
    let classes = [class([0.6, 0.2, 0.2]), class([0.2, 0.2, 0.6])];
    Discrete::new(1, vec![vec![0.0], vec![1.0], vec![3.0]], &classes).unwrap()
}

#[test]
fn a_larger_sample_extends_a_smaller_one() {
    let problem = sim::standard("ripples", None).unwrap();
    let space = flat(2);
    let setup = Setup { problem: &*problem, space: &space, distance_ties: DistanceTies::Random };
    let draw = |m| setup.draw(m, &mut sim::stream(1, &[]));
    assert_eq!(draw(1000).select(0..150), draw(150));
}

#[test]
fn own_errors_match_their_definitions_even_among_duplicates() {
    let problems: [&dyn Problem; 2] = [&atoms(), &*sim::standard("ripples", Some(1)).unwrap()];
    let votes = [1, 2, 5].map(|k| Vote::majority(k, Ties::Nearest));
    let rules: Vec<_> = votes.iter().map(|vote| vote as &dyn Rule).collect();
    for problem in problems {
        for distance_ties in [DistanceTies::Random, DistanceTies::Share] {
            let setup = Setup { problem, space: &flat(1), distance_ties };
            let sample = setup.draw(40, &mut sim::stream(2, &[]));
            let classifier = setup.classifier(&sample);
            for (own, &rule) in classifier.own_errors(&rules).iter().zip(&rules) {
                let without = |row: usize| {
                    let rest = sample.select((0..40).filter(|other| *other != row));
                    setup.classifier(&rest).errors_on(&[rule], &sample.select([row]))[0]
                };
                assert!((own.deleted - (0..40).map(without).sum::<f64>() / 40.0).abs() < 1e-14);
                assert_eq!(own.resubstitution, classifier.errors_on(&[rule], &sample)[0]);
            }
        }
    }
}

#[test]
fn the_risk_of_a_known_sample_is_exact_and_noise_is_removed() {
    let setup = Setup { problem: &atoms(), space: &flat(1), distance_ties: DistanceTies::Random };
    // At 0 the first point is nearer in Z for Z < 0.2, so L = 0.2·0.1 + 0.8·0.3 + 0.1 + 0.1.
    let sample = ReferenceSample {
        points: vec![0.0, 0.0, 3.0],
        labels: vec![0, 1, 1],
        uniforms: vec![0.1, 0.3, 0.5],
    };
    let classifier = setup.classifier(&sample);
    let nearest = Vote::majority(1, Ties::Nearest);
    let mut random = sim::stream(3, &[]);
    let SampleRisk { risk, excess } = classifier.risks(&[&nearest], 40_000, &mut random)[0];
    assert!(
        risk.sigmas_above(0.46).abs() < 5.0 && excess.sigmas_above(0.16).abs() < 5.0,
        "{risk} {excess}"
    );

    // With 8 test points the noise's variance is 0.006, more than the squared miss.
    let noisy: Vec<_> =
        (0..4000).map(|_| classifier.risks(&[&nearest], 8, &mut random)[0].risk).collect();
    let misses: Vec<_> = noisy.iter().map(|risk| squared_miss(0.5, *risk)).collect();
    let miss = Estimate::of_mean(&misses);
    let variance = variance_without_noise(&noisy);
    assert!(miss.sigmas_above(0.0016).abs() < 5.0 && miss.std_error < 3e-4, "{miss}");
    assert!(variance.sigmas_above(0.0).abs() < 5.0 && variance.std_error < 3e-4, "{variance}");
}

#[test]
fn an_empty_sample_guesses() {
    let setup = Setup { problem: &atoms(), space: &flat(1), distance_ties: DistanceTies::Random };
    let empty = ReferenceSample::default();
    let nearest = Vote::majority(1, Ties::Nearest);
    let risk = setup.classifier(&empty).risks(&[&nearest], 100, &mut sim::stream(4, &[]))[0].risk;
    assert!((risk.value - 0.5).abs() < 1e-15);
}

#[test]
fn binomial_tails_and_intervals_match_statrs() {
    for (count, trials) in [(0, 10), (1, 10), (10, 10), (38, 20_000), (500, 1000)] {
        let proportion = Proportion { count, trials };
        let law = |p| Binomial::new(p, trials as u64).unwrap();
        for p in [0.0, 6.7e-4, 0.1, 0.5, 0.97, 1.0] {
            assert!((proportion.chance_of_at_most(p) - law(p).cdf(count as u64)).abs() < 1e-9);
        }
        let (low, high) = proportion.interval();
        assert!(if count == 0 {
            low == 0.0
        } else {
            (law(low).sf(count as u64 - 1) - 0.025).abs() < 1e-8
        });
        assert!(if count == trials {
            high == 1.0
        } else {
            (law(high).cdf(count as u64) - 0.025).abs() < 1e-8
        });
    }
}
