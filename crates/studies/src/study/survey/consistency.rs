//! (6): L_m tends to R* if k → ∞ and k/m → 0, and need not otherwise.

use super::prelude::*;
use super::verdict::{claim, fall, illustrated_if, least, shown, standard_errors};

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
    fn of(k_at: impl Fn(u64) -> usize) -> Self {
        match k_at(1 << 63) as f64 / k_at(1 << 21) as f64 {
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

impl Study for Consistency {
    type Task = Samples<f64>;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> Result<(Self, Vec<Self::Task>)> {
        let probe = Probe::new(|trial| trial.own_risks(|each| each.excess.value));
        Ok((Self, probe.tasks(experiment, settings)?))
    }

    fn tables(&self, experiment: &Experiment) -> Vec<Table> {
        vec![table(&Rows::new(experiment, &[]))]
    }

    fn conclude(&self, experiment: &Experiment, samples: &Measured<Self::Task>) -> Outcome {
        let rows = &Rows::new(experiment, samples).with_limits();
        let panels = rows.panel_per_setting(
            Axis::log("mean risk − Bayes risk"),
            |trend, label, colour| {
                let floor = |row: &Row<f64>| row.limits().vote.value - row.limits().bayes.value;
                let floor =
                    (floor(&trend[0]) > 0.0).then(|| dashed(trend, "", Some(colour), floor));
                floor.into_iter().chain([measured(trend, label, colour, excess)]).collect()
            },
        );
        Outcome {
            summary: rows
                .summary(|trend| format!("{} ({}).", progress(trend), schedule(&trend[0]).name())),
            claims: claims(rows),
            tables: vec![table(rows)],
            figures: vec![Figure::new(
                "consistency",
                "The risk reaches the Bayes risk if k grows, but more slowly than m",
                "The excess over R* for each schedule of k. Dashes mark the limit of a fixed k.",
                panels,
            )],
            ..Outcome::default()
        }
    }
}

fn table(rows: &Rows<f64>) -> Table {
    let caption = "The mean and the largest excess of L_m over R*, for each schedule of k.";
    rows.table("consistency", caption)
        .exact("neighbours", Row::neighbours)
        .estimate("excess", "std_error", excess)
        .detail("largest_excess", largest)
        .exact("bayes_risk", |row| row.limits().bayes.value)
        .exact("schedule", |row| schedule(row).name())
        .table()
}

fn schedule(row: &Row<f64>) -> Schedule {
    Schedule::of(|m| row.setting.k_at(m))
}

fn excess(row: &Row<f64>) -> Estimate {
    row.mean_risk(|excess| *excess)
}

fn largest(row: &Row<f64>) -> f64 {
    row.largest(|excess| *excess)
}

fn progress(trend: Trend<f64>) -> String {
    let (first, last) = ends(trend);
    format!(
        "For {}, the excess over R* goes from {} at m = {} to {} at m = {}",
        first.label,
        shown(excess(first)),
        first.m(),
        shown(excess(last)),
        last.m()
    )
}

fn claims(rows: &Rows<f64>) -> Vec<Claim> {
    let trends = rows.trends();
    let following = |schedules: &[Schedule]| {
        let chosen =
            trends.iter().copied().filter(|trend| schedules.contains(&schedule(&trend[0])));
        Some(Vec::from_iter(chosen)).filter(|chosen| !chosen.is_empty())
    };
    let mut claims = Vec::new();
    if let Some(trends) = following(&[Schedule::Slow, Schedule::Strong]) {
        let (trend, margin) =
            least(trends, |trend| fall(excess(ends(trend).0), excess(ends(trend).1)));
        let stated = "For any distribution, L_m tends to L* in probability if k → ∞ and k/m → 0";
        claims.push(claim(
            "(6)",
            stated,
            progress(trend),
            standard_errors(margin),
            illustrated_if(margin >= DECISIVE, ends(trend).1),
        ));
    }
    if let Some(trends) = following(&[Schedule::Strong]) {
        let (trend, _) =
            least(trends, |trend| -largest(ends(trend).1) / largest(ends(trend).0).max(1e-300));
        let (first, last) = ends(trend);
        let (from, to) = (largest(first), largest(last));
        let measured = format!(
            "For {}, the worst of {} growing samples is {} above R* at m = {}, and {} at m = {}",
            first.label,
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
    for (lacking, condition) in conditions {
        let Some(trends) = following(&[lacking]) else { continue };
        // An excess has levelled off if the later half of the sizes, over which m grows fourfold or
        // more, takes less than a quarter off it.
        let level = |trend: Trend<f64>| {
            let (middle, last) = (&trend[(trend.len() - 1) / 2], ends(trend).1);
            let is_long = trend.len() >= 3 && last.m() >= 4 * middle.m();
            if is_long { fall(excess(last), excess(middle).scaled(0.75)) } else { 0.0 }
        };
        let (trend, lead) = least(trends, |trend| -level(trend));
        claims.push(claim(
            "(6), without a condition",
            &format!("Without {condition}, L_m need not tend to L*"),
            progress(trend),
            standard_errors(excess(ends(trend).1).sigmas_above(0.0)),
            illustrated_if(-lead >= 2.0, ends(trend).1),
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
            let k = sim::formula::Formula::parse(formula, &["m"], &[].into()).unwrap();
            assert_eq!(
                Schedule::of(|m| k.value(&[m as f64]).round() as usize),
                schedule,
                "{formula}"
            );
        }
        assert_eq!(Schedule::of(|_| 7), Schedule::Bounded);
    }
}
