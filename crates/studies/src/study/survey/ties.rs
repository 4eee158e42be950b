//! Equally distant points: attached uniforms, against Stone's shared votes.

use super::Survey;
use super::cell::Trial;
use super::checks::require_fixed_k;
use super::findings::{Findings, Row, blank, dashed, ends, figure, measured};
use super::verdict::{claim, short};
use crate::experiment::Experiment;
use crate::outcome::{Outcome, Status};
use crate::table::Table;
use crate::values;
use anyhow::Result;
use estimator::Estimate;
use figure::{Axis, Layer, Panel, Point, Series};
use knn::{DistanceTies, Neighbour, Rule, Ties, Vote};

pub struct TieRules;

impl Survey for TieRules {
    fn needs_limits(&self) -> bool {
        true
    }

    fn check(&self, experiment: &Experiment) -> Result<()> {
        require_fixed_k(experiment)
    }

    fn measure(&self, trial: &Trial) -> Vec<f64> {
        trial.own_risks().iter().map(|each| each.risk.value).collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![example_table(), ties_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = ties_table(findings.experiment);
        for row in &findings.rows {
            let Estimate { value, std_error } = risk(row);
            table.push(findings.line(row, values![value, std_error, row.limits().vote.value]));
        }
        let mut outcome = papers_example();
        outcome.summary.extend(findings.summary(|curve| {
            let row = ends(curve).1;
            let limit = short(row.limits().vote.value);
            format!(
                "{}: the mean risk is {}, and its limit is {limit}.",
                findings.name(row),
                risk(row)
            )
        }));
        outcome.tables.push(table);
        outcome.figures.push(figure(
            "risk",
            "The risk under each tie rule, and its limit (dashed)",
            "On atoms, shared votes poll every point on the test point's atom, so the risk tends to R*.",
            findings.panel_per_setting(Axis::linear("mean risk"), |curve, label, colour| {
                let limit = dashed(curve, "", Some(colour), |row| row.limits().vote.value);
                vec![limit, measured(curve, label, colour, risk)]
            }),
        ));
        outcome
    }
}

fn ties_table(experiment: &Experiment) -> Table {
    blank(experiment, "ties", "The mean risk under each rule for equally distant points.")
        .estimate("risk", "risk_std_error")
        .exact("limit_risk")
}

fn risk(row: &Row) -> Estimate {
    row.mean_risk(row.figures(0).into_iter().map(|[risk]| risk))
}

/// The survey's example: k = 5, and the points in places 4 to 9 are equally distant.
///
/// Of the first three points, two are in class A and one is in B. Of the six, `allies` are in B and
/// the rest in C. So B draws level with A when its allies bring exactly one vote.
#[derive(Clone, Copy)]
struct Example {
    ties: DistanceTies,
    /// Whether B has the nearest point, and so wins a tied vote.
    nearest: bool,
    allies: usize,
}

impl Example {
    /// B's chance of winning, over all 720 orders of the six points' uniforms.
    fn measured(self) -> f64 {
        let [a, b, c] = [0, 1, 2];
        let first = if self.nearest { [b, a, a] } else { [a, a, b] };
        let labels = Vec::from_iter(
            first.into_iter().chain((0..6).map(|i| if i < self.allies { b } else { c })),
        );
        let neighbours =
            Vec::from_iter((0..9).map(|index| Neighbour { index, distance: index.min(3) as f64 }));
        let (vote, mut voters, mut chances) =
            (Vote::majority(5, Ties::Nearest), Vec::new(), [0.0; 3]);
        let mut wins = 0.0;
        for mut order in 0..720 {
            let mut uniforms = Vec::from_iter((1..=9).map(|rank| f64::from(rank) / 10.0));
            for place in 1..6 {
                uniforms.swap(3 + place, 3 + order % (place + 1));
                order /= place + 1;
            }
            self.ties.voters(&neighbours, 5, &labels, 0.0, &uniforms, &mut voters);
            vote.decide(&voters, &mut chances);
            wins += chances[b];
        }
        wins / 720.0
    }

    /// The same chance, from the survey's words.
    fn stated(self) -> f64 {
        let pairs = |count: usize| (count * count.saturating_sub(1) / 2) as f64 / 15.0;
        match (self.ties, self.nearest) {
            // Each of the six has a third of a vote.
            (DistanceTies::Share, true) => f64::from(self.allies >= 3),
            (DistanceTies::Share, false) => f64::from(self.allies > 3),
            // Two of the six have a vote each.
            (DistanceTies::Random, true) => 1.0 - pairs(6 - self.allies),
            (DistanceTies::Random, false) => pairs(self.allies),
        }
    }
}

fn example_table() -> Table {
    let caption = "Class B's chance of winning, when `allies` of six tied points that share two votes are in B.";
    Table::new("example", caption)
        .keys(["distance_ties", "nearest_class", "allies"])
        .exact("chance")
        .exact("stated")
}

fn papers_example() -> Outcome {
    let mut table = example_table();
    let (mut claims, mut panels) = (Vec::new(), Vec::new());
    let rules = [
        (DistanceTies::Random, "random", "attached uniforms", "two of them get one vote each"),
        (DistanceTies::Share, "share", "Stone's shared votes", "each gets a third of a vote"),
    ];
    for (ties, key, title, effect) in rules {
        let (mut layers, mut worst) = (Vec::new(), 0.0f64);
        for (colour, (nearest, class)) in [(true, "B"), (false, "A")].into_iter().enumerate() {
            let examples = (0..=6).map(|allies| Example { ties, nearest, allies });
            let (mut found, mut stated) = (Vec::new(), Vec::new());
            for example in examples {
                let (chance, truth) = (example.measured(), example.stated());
                table.push(values![key, class, example.allies, chance, truth]);
                worst = worst.max((chance - truth).abs());
                found.push(Point::at(example.allies as f64, chance));
                stated.push(Point::at(example.allies as f64, truth));
            }
            layers.push(Layer::Dashed(Series::new("", colour, stated)));
            layers.push(Layer::Points(Series::new(format!("{class} is nearest"), colour, found)));
        }
        let (x, y) = (Axis::linear("tied points in class B"), Axis::linear("chance that B wins"));
        panels.push(Panel { title: title.into(), x, y, layers });
        claims.push(claim(
            &format!("ties, by {title}"),
            &format!("With k = 5 and six points tied for places 4 to 9, {effect}. A tied vote goes to the nearest"),
            format!("In 14 labellings and all 720 orders of the uniforms, the chance of a decision is off by at most {}", short(worst)),
            "no sampling error".into(),
            if worst < 1e-12 { Status::Confirmed } else { Status::Contradicted },
        ));
    }
    let caption = "The first three points give A two votes and B one. Markers are the classifier's \
                   decisions, and dashes follow from the survey's words.";
    Outcome {
        summary: claims
            .iter()
            .map(|claim| format!("{}: {}.", claim.source, claim.status))
            .collect(),
        claims,
        tables: vec![table],
        figures: vec![figure("example", "Six tied points share two votes", caption, panels)],
        ..Outcome::default()
    }
}
