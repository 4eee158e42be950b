//! (1) and (2): any function of the k nearest points is a k-local rule, and (7) holds for them all.

use super::checks::require_neighbours;
use super::error_estimates::{bound, rogers_wagner};
use super::prelude::*;
use estimator::survey::squared_miss;
use knn::rules::ByDistance;
use knn::{Rule, Ties, Vote};

const RULES: [&str; 3] = ["vote", "samworth", "distance-weighted"];

/// One rule on one sample.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Score {
    /// L_m.
    risk: f64,
    /// The deleted estimate's squared miss.
    squared_miss: f64,
}

type Scores = [Score; RULES.len()];

pub struct LocalRules;

fn score(trial: &Trial) -> Vec<Scores> {
    let (n, own) = (trial.setup.problem.dimension(), trial.rules());
    let rivals = own.iter().zip(&trial.address.settings).map(|(rule, setting)| {
        (Vote::samworth(rule.k(), n, setting.rule.ties), ByDistance::dudani(rule.k(), Ties::Random))
    });
    let rivals = Vec::from_iter(rivals);
    let rules = own
        .iter()
        .zip(&rivals)
        .flat_map(|(own, (ranked, weighted))| [*own, ranked as &dyn Rule, weighted]);
    let (rules, classifier) = (Vec::from_iter(rules), trial.setup.classifier(&trial.sample));
    let each = trial.risks(&classifier, &rules).into_iter().zip(classifier.own_errors(&rules));
    let scores = each.map(|(truth, own)| Score {
        risk: truth.risk.value,
        squared_miss: squared_miss(own.deleted, truth.risk),
    });
    Vec::from_iter(scores).as_chunks().0.into()
}

impl Study for LocalRules {
    type Task = Samples<Scores>;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Self::Task>)> {
        if experiment.compares_rules() {
            let message = "this study sets one rule beside two of its own; keep one, or use the study \"risk\"";
            return Err(experiment.error_at("rule.1", message));
        }
        require_neighbours(experiment, settings, "deleted", |m| m - 1)?;
        let mut probe = Probe::new(score);
        probe.is_of_single_samples = true;
        Ok((Self, probe.tasks(experiment, settings)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![table(&Rows::new(experiment, &[]))]
    }

    fn conclude(&self, experiment: &Experiment, samples: &Measured<Self::Task>) -> Outcome {
        let rows = &Rows::new(experiment, samples);
        let mut errors = Vec::new();
        for row in &rows.all {
            let each = RULES.iter().enumerate();
            errors.extend(
                each.map(|(rule, name)| {
                    (row, format!("{}, rule {name}", row.name()), mse(row, rule))
                }),
            );
        }
        let panels = |y: Axis, quantity: fn(&Row<Scores>, usize) -> Estimate, bounded: bool| {
            rows.panel_per_trend(sample_size_axis(), y, |trend| {
                let each = |(rule, name)| measured(trend, name, rule, |row| quantity(row, rule));
                let bound = bounded.then(|| dashed(trend, "bound (7)", None, bound));
                RULES.into_iter().enumerate().map(each).chain(bound).collect()
            })
        };
        let stated = "Any function of the k nearest points is a k-local rule, and (7) holds for each: \
                      here a vote, Samworth's rank weights and weights by distance";
        Outcome {
            summary: rows.summary(|trend| {
                let row = ends(trend).1;
                let risks =
                    (0..RULES.len()).map(|rule| format!("{} {}", RULES[rule], risk(row, rule)));
                format!("{}: the mean risks are {}.", row.name(), listed(risks))
            }),
            claims: vec![rogers_wagner("(1), (2)", stated, &errors)],
            tables: vec![table(rows)],
            figures: vec![
                Figure::new(
                    "risk",
                    "The risk of three k-local rules",
                    "The mean of L_m for each rule, on the same samples.",
                    panels(Axis::linear("mean risk"), risk, false),
                ),
                Figure::new(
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

fn table(rows: &Rows<Scores>) -> Table {
    let caption = "Each k-local rule's mean risk, and the error of its deleted estimate.";
    rows.table_by("rules", caption, |_| 0..RULES.len())
        .key("rule", |(_, rule)| RULES[rule])
        .estimate("risk", "risk_std_error", |(row, rule)| risk(row, rule))
        .estimate("mse", "mse_std_error", |(row, rule)| mse(row, rule))
        .exact("bound", |(row, _)| bound(row))
        .table()
}

fn risk(row: &Row<Scores>, rule: usize) -> Estimate {
    row.mean_risk(|scores| scores[rule].risk)
}

fn mse(row: &Row<Scores>, rule: usize) -> Estimate {
    row.mean_square(|scores| scores[rule].squared_miss)
}
