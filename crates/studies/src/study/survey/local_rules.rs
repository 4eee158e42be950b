//! (1) and (2): any function of the k nearest points is a k-local rule, and (7) holds for them all.

use super::Survey;
use super::cell::Trial;
use super::checks::require_neighbours;
use super::error_estimates::{bound, rogers_wagner};
use super::findings::{Findings, Row, blank, dashed, ends, figure, measured, sample_size_axis};
use crate::experiment::Experiment;
use crate::outcome::Outcome;
use crate::table::Table;
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use estimator::survey::squared_miss;
use figure::Axis;
use knn::{Rule, Ties, Vote, Voter};

const RULES: [&str; 3] = ["vote", "samworth", "distance-weighted"];

/// A rule that is not a vote by rank: weights fall linearly from the nearest distance to the k-th.
struct DistanceWeighted(Vote);

impl Rule for DistanceWeighted {
    fn k(&self) -> usize {
        self.0.k()
    }

    fn decide(&self, voters: &[Voter], chances: &mut [f64]) {
        let (near, far) = (voters[0].distance, voters[voters.len() - 1].distance);
        // Equal distances may have been moved apart in their last bits, to put them in order.
        let spread = far - near > 1e-9 * far + f64::MIN_POSITIVE;
        chances.fill(0.0);
        for voter in voters {
            chances[voter.label] +=
                if spread { (far - voter.distance) / (far - near) } else { 1.0 };
        }
        self.0.settle(chances, []);
    }
}

pub struct LocalRules;

impl Survey for LocalRules {
    fn looks_at_single_samples(&self) -> bool {
        true
    }

    fn check(&self, experiment: &Experiment) -> Result<()> {
        require_neighbours(experiment, "deleted", |m| m - 1)
    }

    /// For each rule, L_m and the deleted estimate's squared miss.
    fn measure(&self, trial: &Trial) -> Vec<f64> {
        let n = trial.setup.problem.dimension();
        let rivals = |vote: &Vote| {
            (
                Vote::samworth(vote.k(), n, vote.ties()),
                DistanceWeighted(Vote::majority(vote.k(), Ties::Random)),
            )
        };
        let rivals: Vec<_> = trial.votes.iter().map(rivals).collect();
        let each = trial.votes.iter().zip(&rivals);
        let rules: Vec<_> = each
            .flat_map(|(vote, (ranked, weighted))| [vote as &dyn Rule, ranked, weighted])
            .collect();
        let classifier = trial.setup.classifier(&trial.sample);
        let each = trial.risks(&classifier, &rules).into_iter().zip(classifier.own_errors(&rules));
        each.flat_map(|(truth, own)| [truth.risk.value, squared_miss(own.deleted, truth.risk)])
            .collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![rules_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = rules_table(findings.experiment);
        let mut errors = Vec::new();
        for row in &findings.rows {
            for (rule, name) in RULES.into_iter().enumerate() {
                let (risk, mse) = (risk(row, rule), mse(row, rule));
                let figures =
                    values![name, risk.value, risk.std_error, mse.value, mse.std_error, bound(row)];
                table.push(findings.line(row, figures));
                errors.push((row, format!("{}, rule {name}", findings.name(row)), mse));
            }
        }
        let panels = |y: Axis, quantity: fn(&Row, usize) -> Estimate, bounded: bool| {
            findings.panel_per_curve(sample_size_axis(), y, |curve| {
                let each = |(rule, name)| measured(curve, name, rule, |row| quantity(row, rule));
                let bound = bounded.then(|| dashed(curve, "bound (7)", None, bound));
                RULES.into_iter().enumerate().map(each).chain(bound).collect()
            })
        };
        let stated = "Any function of the k nearest points is a k-local rule, and (7) holds for each: \
                      here a vote, Samworth's rank weights and weights by distance";
        Outcome {
            summary: findings.summary(|curve| {
                let row = ends(curve).1;
                let risks =
                    (0..RULES.len()).map(|rule| format!("{} {}", RULES[rule], risk(row, rule)));
                format!(
                    "{}: the mean risks are {}.",
                    findings.name(row),
                    Vec::from_iter(risks).join(", ")
                )
            }),
            claims: vec![rogers_wagner("(1), (2)", stated, &errors)],
            tables: vec![table],
            figures: vec![
                figure(
                    "risk",
                    "The risk of three k-local rules",
                    "The mean of L_m for each rule, on the same samples.",
                    panels(Axis::linear("mean risk"), risk, false),
                ),
                figure(
                    "deleted-estimate",
                    "One bound serves every k-local rule",
                    "The mean squared error of each rule's deleted estimate, below the bound (7).",
                    panels(Axis::log("mean squared error"), mse, true),
                ),
            ],
            ..Outcome::default()
        }
    }
}

fn rules_table(experiment: &Experiment) -> Table {
    blank(
        experiment,
        "rules",
        "Each k-local rule's mean risk, and the error of its deleted estimate.",
    )
    .keys(["rule"])
    .estimate("risk", "risk_std_error")
    .estimate("mse", "mse_std_error")
    .exact("bound")
}

fn risk(row: &Row, rule: usize) -> Estimate {
    row.mean_risk(row.figures(rule).into_iter().map(|[risk, _]| risk))
}

fn mse(row: &Row, rule: usize) -> Estimate {
    row.mean_square(row.figures(rule).into_iter().map(|[_, squared_miss]| squared_miss))
}
