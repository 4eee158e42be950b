//! (6): L_m tends to R* if k → ∞ and k/m → 0, and need not otherwise.

use super::Survey;
use super::cell::Trial;
use super::findings::{Curve, Findings, Row, blank, dashed, ends, figure, measured};
use super::verdict::{CLEAR, claim, fall, illustrated_if, least, short, shown, standard_errors};
use crate::experiment::{Experiment, NeighbourCount};
use crate::outcome::{Claim, Outcome};
use crate::table::Table;
use crate::values;
use estimator::Estimate;
use figure::Axis;

/// How k behaves as m grows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Schedule {
    /// k stays bounded.
    Bounded,
    /// Stone's conditions hold.
    Slow,
    /// Stone's conditions hold, and k / log m → ∞.
    Strong,
    /// k/m does not tend to zero.
    Proportional,
}

impl Schedule {
    /// Judges the limits from the formula's values at m = 2²¹ and 2⁶³.
    fn of(k: &NeighbourCount) -> Self {
        match k.at(1 << 63) as f64 / k.at(1 << 21) as f64 {
            ..=1.0 => Self::Bounded,
            // Between these sizes, log m triples.
            ..=4.0 => Self::Slow,
            growth if growth < 0.75 * (1u64 << 42) as f64 => Self::Strong,
            _ => Self::Proportional,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Bounded => "k is bounded",
            Self::Slow => "k → ∞ and k/m → 0",
            Self::Strong => "k/log m → ∞ and k/m → 0",
            Self::Proportional => "k/m does not vanish",
        }
    }
}

pub struct Consistency;

impl Survey for Consistency {
    fn needs_limits(&self) -> bool {
        true
    }

    fn measure(&self, trial: &Trial) -> Vec<f64> {
        trial.own_risks().iter().map(|each| each.excess.value).collect()
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![consistency_table(experiment)]
    }

    fn conclude(&self, findings: &Findings) -> Outcome {
        let mut table = consistency_table(findings.experiment);
        for row in &findings.rows {
            let (Estimate { value, std_error }, bayes) = (excess(row), row.limits().bayes.value);
            let schedule = Schedule::of(row.k).name();
            table.push(findings.line(
                row,
                values![row.neighbours(), value, std_error, largest(row), bayes, schedule],
            ));
        }
        let panels = findings.panel_per_setting(
            Axis::log("mean risk − Bayes risk"),
            |curve, label, colour| {
                let floor = |row: &Row| row.limits().vote.value - row.limits().bayes.value;
                let floor =
                    (floor(&curve[0]) > 0.0).then(|| dashed(curve, "", Some(colour), floor));
                floor.into_iter().chain([measured(curve, label, colour, excess)]).collect()
            },
        );
        Outcome {
            summary: findings.summary(|curve| {
                format!("{} ({}).", trend(findings, curve), Schedule::of(curve[0].k).name())
            }),
            claims: claims(findings),
            tables: vec![table],
            figures: vec![figure(
                "consistency",
                "The risk reaches the Bayes risk if k grows, but more slowly than m",
                "The excess over R* for each schedule of k. Dashes mark the limit of a fixed k.",
                panels,
            )],
            ..Outcome::default()
        }
    }
}

fn consistency_table(experiment: &Experiment) -> Table {
    blank(
        experiment,
        "consistency",
        "The mean and the largest excess of L_m over R*, for each schedule of k.",
    )
    .exact("neighbours")
    .estimate("excess", "std_error")
    .detail("largest_excess")
    .exact("bayes_risk")
    .exact("schedule")
}

fn excess(row: &Row) -> Estimate {
    row.mean_risk(row.figures(0).into_iter().map(|[excess]| excess))
}

fn largest(row: &Row) -> f64 {
    row.figures(0).into_iter().fold(0.0, |largest, [excess]| excess.max(largest))
}

fn trend(findings: &Findings, curve: Curve) -> String {
    let (first, last) = ends(curve);
    format!(
        "For {}, the excess over R* goes from {} at m = {} to {} at m = {}",
        findings.label(first),
        shown(excess(first)),
        first.m(),
        shown(excess(last)),
        last.m()
    )
}

fn claims(findings: &Findings) -> Vec<Claim> {
    let curves = findings.curves();
    let following = |schedules: &[Schedule]| {
        let chosen =
            curves.iter().copied().filter(|curve| schedules.contains(&Schedule::of(curve[0].k)));
        Some(Vec::from_iter(chosen)).filter(|chosen| !chosen.is_empty())
    };
    let mut claims = Vec::new();
    if let Some(curves) = following(&[Schedule::Slow, Schedule::Strong]) {
        let (curve, margin) =
            least(curves, |curve| fall(excess(ends(curve).0), excess(ends(curve).1)));
        let stated = "For any distribution, L_m tends to L* in probability if k → ∞ and k/m → 0";
        claims.push(claim(
            "(6)",
            stated,
            trend(findings, curve),
            standard_errors(margin),
            illustrated_if(margin >= CLEAR, ends(curve).1),
        ));
    }
    if let Some(curves) = following(&[Schedule::Strong]) {
        let (curve, _) =
            least(curves, |curve| -largest(ends(curve).1) / largest(ends(curve).0).max(1e-300));
        let (first, last) = ends(curve);
        let (from, to) = (largest(first), largest(last));
        let measured = format!(
            "For {}, the worst of {} growing samples is {} above R* at m = {}, and {} at m = {}",
            findings.label(first),
            first.replicates.len(),
            short(from),
            first.m(),
            short(to),
            last.m()
        );
        let margin = if to > 0.0 {
            format!("a factor of {}", short(from / to))
        } else {
            "no excess is left".into()
        };
        let stated = "If also k/log m → ∞, the convergence is with probability one";
        claims.push(claim(
            "(6), after Devroye",
            stated,
            measured,
            margin,
            illustrated_if(from > 2.0 * to, last),
        ));
    }
    let conditions = [(Schedule::Bounded, "k → ∞"), (Schedule::Proportional, "k/m → 0")];
    for (schedule, condition) in conditions {
        let Some(curves) = following(&[schedule]) else { continue };
        // An excess has levelled off if the later half of the sizes, over which m grows fourfold or
        // more, takes less than a quarter off it.
        let level = |curve: Curve| {
            let (middle, last) = (&curve[(curve.len() - 1) / 2], ends(curve).1);
            let is_long = curve.len() >= 3 && last.m() >= 4 * middle.m();
            if is_long { fall(excess(last), excess(middle).scaled(0.75)) } else { 0.0 }
        };
        let (curve, lead) = least(curves, |curve| -level(curve));
        claims.push(claim(
            "(6), without a condition",
            &format!("Without {condition}, L_m need not tend to L*"),
            trend(findings, curve),
            standard_errors(excess(ends(curve).1).sigmas_above(0.0)),
            illustrated_if(-lead >= 2.0, ends(curve).1),
        ));
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_are_told_apart() {
        let cases = [
            ("min(m/10, 50)", Schedule::Bounded),
            ("log(m)", Schedule::Slow),
            ("log(m)^2", Schedule::Strong),
            ("m^0.9", Schedule::Strong),
            ("m/log(m)", Schedule::Strong),
            ("m/100 + 3", Schedule::Proportional),
        ];
        for (formula, schedule) in cases {
            assert_eq!(
                Schedule::of(&NeighbourCount::Growing(formula.into())),
                schedule,
                "{formula}"
            );
        }
        assert_eq!(Schedule::of(&NeighbourCount::Fixed(7)), Schedule::Bounded);
    }
}
