//! P(|L̂ − L_m| ≥ ε) for the deleted estimate, against Chebyshev's bound and 2 exp(−2mε²).

use super::findings::{Findings, Row, blank, ends, figure};
use super::verdict::{claim, least, short};
use crate::experiment::Experiment;
use crate::outcome::{Claim, Outcome, Status};
use crate::table::{Role, Table};
use crate::values;
use estimator::Estimate;
use estimator::survey::Proportion;
use figure::{Axis, Layer, Point, Series};
use theory::bounds::{deleted_tail, hoeffding_tail};

/// The chance of calling a true bound contradicted, over all of an experiment's comparisons.
const FALSE_ALARMS: f64 = 1e-3;

/// How often a deviation reached ε.
#[derive(Clone, Copy)]
pub struct Exceedances {
    pub seen: Proportion,
    /// Those that reach it even if each L_m is three standard errors nearer than it was measured.
    certain: Proportion,
    /// Those that reach it if each is three standard errors farther.
    possible: Proportion,
}

/// How a measured tail stands to a bound.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// The bound is 1 or more.
    Vacuous,
    Holds,
    Fails,
    Unresolved,
    /// The bound is so small that even a count of zero would not show it to hold.
    TooRare,
}

impl Standing {
    fn name(self) -> &'static str {
        match self {
            Self::Vacuous => "vacuous",
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Unresolved => "unresolved",
            Self::TooRare => "too rare",
        }
    }
}

impl Exceedances {
    /// From each replicate's estimate and L_m.
    pub fn count(guesses: &[(f64, Estimate)], epsilon: f64) -> Self {
        // An estimate is a multiple of 1/m, so a deviation can equal ε but for rounding.
        let reach = |sigmas: f64| {
            let deviation = |(guess, risk): &(f64, Estimate)| {
                (guess - risk.value).abs() + sigmas * risk.std_error
            };
            Proportion::of(guesses.iter().map(|pair| deviation(pair) >= epsilon - 1e-12))
        };
        Self { seen: reach(0.0), certain: reach(-3.0), possible: reach(3.0) }
    }

    /// Exact binomial tests, as one of so many `comparisons`.
    fn against(&self, bound: f64, comparisons: usize) -> Standing {
        if bound >= 1.0 {
            Standing::Vacuous
        } else if self.certain.chance_of_at_least(bound) * (comparisons as f64) < FALSE_ALARMS {
            Standing::Fails
        } else if self.possible.chance_of_at_most(bound) < FALSE_ALARMS {
            Standing::Holds
        } else if (Proportion { count: 0, ..self.seen }).chance_of_at_most(bound) >= FALSE_ALARMS {
            Standing::TooRare
        } else {
            Standing::Unresolved
        }
    }
}

/// A measured tail, and a bound on it.
pub struct Comparison {
    /// Such as "k = 1, m = 400, ε = 0.1".
    pub name: String,
    pub tail: Exceedances,
    pub bound: f64,
}

/// The verdict on a tail bound. It is confirmed if it holds in most of the comparisons that
/// could show it, and the others do not lean against it.
pub fn tail_claim(place: &str, stated: &str, comparisons: &[Comparison]) -> Claim {
    let standing = |each: &Comparison| each.tail.against(each.bound, comparisons.len());
    let having = |wanted| comparisons.iter().filter(move |each| standing(each) == wanted);
    let [holds, fails, unresolved] = [Standing::Holds, Standing::Fails, Standing::Unresolved]
        .map(|wanted| having(wanted).count());
    let all = holds + fails + unresolved;
    let describe = |Comparison { name, tail, bound }: &Comparison| {
        let (share, (low, high)) = (short(tail.seen.share()), tail.seen.interval());
        let (low, high, bound) = (short(low), short(high), short(*bound));
        format!("at {name} the tail is {share} ({low} to {high}) against {bound}")
    };
    let excess_chance = |each: &Comparison| each.tail.certain.chance_of_at_least(each.bound);
    let (measured, margin, status) = if fails > 0 {
        let (worst, chance) = least(having(Standing::Fails), excess_chance);
        let measured = format!(
            "It fails in {fails} of {all} comparisons and holds in {holds}; {}",
            describe(worst)
        );
        (measured, format!("exact p = {chance:.0e}"), Status::Contradicted)
    } else if holds > 0 {
        let (closest, _) =
            least(having(Standing::Holds), |each| each.bound / each.tail.seen.interval().1);
        let chance = closest.tail.possible.chance_of_at_most(closest.bound).max(1e-99);
        let leans = comparisons.iter().any(|each| excess_chance(each) < 0.01);
        let measured = format!(
            "It holds in {holds} of {all} comparisons and fails in none; {}",
            describe(closest)
        );
        let status =
            if holds >= unresolved && !leans { Status::Confirmed } else { Status::Undecided };
        (measured, format!("exact p ≤ {chance:.0e}"), status)
    } else if comparisons.iter().any(|each| each.bound < 1.0) {
        (
            "The replicates are too few to resolve any comparison".into(),
            "none".into(),
            Status::Undecided,
        )
    } else {
        ("The bound is 1 or more in every comparison".into(), "none".into(), Status::Undecided)
    };
    claim(place, stated, measured, margin, status)
}

pub fn table(experiment: &Experiment) -> Table {
    let caption =
        "How often the deleted estimate misses L_m by ε or more, with exact 95% intervals.";
    blank(experiment, "tails", caption)
        .keys(["epsilon"])
        .column("count", Role::Count)
        .column("tail", Role::Share)
        .column("low", Role::Share)
        .column("high", Role::Share)
        .exact("chebyshev_bound")
        .exact("conjectured_bound")
        .detail("conjecture")
}

/// The tails of the estimate whose replicates `guesses` gives.
pub fn conclude(findings: &Findings, guesses: impl Fn(&Row) -> Vec<(f64, Estimate)>) -> Outcome {
    let tails = |row: &Row| -> Vec<(f64, Exceedances)> {
        let mut epsilons = findings.experiment.survey.epsilon.clone();
        if epsilons.is_empty() {
            epsilons.extend((1..=10).map(|step| f64::from(step) / (4.0 * (row.m() as f64).sqrt())));
        }
        epsilons.sort_by(f64::total_cmp);
        let guesses = guesses(row);
        epsilons
            .into_iter()
            .map(|epsilon| (epsilon, Exceedances::count(&guesses, epsilon)))
            .collect()
    };
    let bounds = |row: &Row, epsilon| {
        [deleted_tail(row.neighbours(), row.m(), epsilon), hoeffding_tail(row.m(), epsilon)]
    };

    let mut table = table(findings.experiment);
    let (mut chebyshev, mut conjectured) = (Vec::new(), Vec::new());
    for row in &findings.rows {
        let tails = tails(row);
        for &(epsilon, tail) in &tails {
            let ([proved, suggested], (low, high)) = (bounds(row, epsilon), tail.seen.interval());
            let standing = tail.against(suggested, tails.len() * findings.rows.len()).name();
            let (count, share) = (tail.seen.count, tail.seen.share());
            table.push(
                findings.line(
                    row,
                    values![epsilon, count, share, low, high, proved, suggested, standing],
                ),
            );
            let name = format!("{}, ε = {}", findings.name(row), short(epsilon));
            chebyshev.push(Comparison { name: name.clone(), tail, bound: proved });
            conjectured.push(Comparison { name, tail, bound: suggested });
        }
    }
    let claims = vec![
        tail_claim(
            "(7), with Chebyshev's inequality",
            "P(|L̂ − L_m| ≥ ε) is at most (7) over ε²",
            &chebyshev,
        ),
        tail_claim(
            "Penrod and Wagner's suggestion",
            "P(|L̂ − L_m| ≥ ε) is generally at most 2 exp(−2mε²)",
            &conjectured,
        ),
    ];

    let panels = findings.panel_per_curve(
        Axis::linear("deviation ε"),
        Axis::log("tail probability"),
        |curve| {
            let (row, tails) = (ends(curve).1, tails(ends(curve).1));
            let (first, last) = (0.9 * tails[0].0, 1.02 * tails[tails.len() - 1].0);
            let line = |label, which: usize| {
                let epsilons = (0..=60).map(|step| first + (last - first) * f64::from(step) / 60.0);
                let points = epsilons
                    .map(|epsilon| Point::at(epsilon, bounds(row, epsilon)[which].min(1.0)));
                Layer::Dashed(Series::new(label, which + 1, points))
            };
            let points = tails.iter().map(|(epsilon, tail)| {
                Point(*epsilon, tail.seen.share(), Some(tail.seen.interval()))
            });
            let label = format!("measured, m = {}", row.m());
            vec![
                line("Chebyshev", 0),
                line("2 exp(−2mε²)", 1),
                Layer::Points(Series::new(label, 0, points)),
            ]
        },
    );
    let title = "How often the deleted estimate misses by ε or more";
    let caption = "Measured tails at the largest m, with exact 95% intervals. A tail that was never seen is left out.";
    Outcome {
        summary: vec![format!(
            "The bound 2 exp(−2mε²) is {}. {}.",
            claims[1].status, claims[1].measured
        )],
        claims,
        tables: vec![table],
        figures: vec![figure("tails", title, caption, panels)],
        ..Outcome::default()
    }
}
