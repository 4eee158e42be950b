//! Equally distant points: attached uniforms, against Stone's shared votes.

use super::checks::require_fixed_vote;
use super::prelude::*;
use super::verdict::claim;
use knn::{DistanceTies, Neighbour, Rule, Ties, Vote};

pub struct TieRules;

impl Study for TieRules {
    type Task = Samples<f64>;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Self::Task>)> {
        require_fixed_vote(experiment, settings)?;
        let mut probe = Probe::new(|trial| trial.own_risks(|each| each.risk.value));
        probe.needs_both_distance_ties = true;
        Ok((Self, probe.tasks(experiment, settings)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![example_table(&[]), table(&Rows::under(true, experiment, &[]))]
    }

    fn conclude(&self, experiment: &Experiment, samples: &Measured<Self::Task>) -> Outcome {
        let rows = &Rows::under(true, experiment, samples).with_limits();
        let mut outcome = papers_example();
        outcome.summary.extend(rows.summary(|trend| {
            let row = ends(trend).1;
            let limit = short(row.limits().vote.value);
            format!("{}: the mean risk is {}, and its limit is {limit}.", row.name(), risk(row))
        }));
        outcome.tables.push(table(rows));
        outcome.figures.push(Figure::new(
            "risk",
            "The risk under each tie rule, and its limit (dashed)",
            "On atoms, shared votes poll every point on the test point's atom, so the risk tends to R*.",
            rows.panel_per_setting(Axis::linear("mean risk"), |trend, label, colour| {
                let limit = dashed(trend, "", Some(colour), |row| row.limits().vote.value);
                vec![limit, measured(trend, label, colour, risk)]
            }),
        ));
        outcome
    }
}

fn table(rows: &Rows<f64>) -> Table {
    rows.table("ties", "The mean risk under each rule for equally distant points.")
        .estimate("risk", "risk_std_error", risk)
        .exact("limit_risk", |row| row.limits().vote.value)
        .table()
}

fn risk(row: &Row<f64>) -> Estimate {
    row.mean_risk(|risk| *risk)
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

/// Takes each example with the names of its tie rule and its nearest class.
fn example_table(examples: &[(&str, &str, Example)]) -> Table {
    let caption = "Class B's chance of winning, when `allies` of six tied points that share two votes are in B.";
    Columns::new("example", caption, examples)
        .key("distance_ties", |(ties, ..)| *ties)
        .key("nearest_class", |(_, class, _)| *class)
        .key("allies", |(.., example)| example.allies)
        .exact("chance", |(.., example)| example.measured())
        .exact("stated", |(.., example)| example.stated())
        .table()
}

fn papers_example() -> Outcome {
    let (mut claims, mut panels, mut all) = (Vec::new(), Vec::new(), Vec::new());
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
                all.push((key, class, example));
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
        tables: vec![example_table(&all)],
        figures: vec![Figure::new("example", "Six tied points share two votes", caption, panels)],
        ..Outcome::default()
    }
}
