//! (6): L_m tends to R* if k → ∞ and k/m → 0, and need not otherwise.

use super::verdict::{
    claim, every_sample_converges, fall, illustrated_if, least, shown, standard_errors,
};
use crate::questions::prelude::*;

/// How k behaves as m grows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum KGrowth {
    /// k stays bounded.
    Bounded,
    /// Stone's conditions hold.
    Slow,
    /// Stone's conditions hold, and k / log m → ∞.
    Strong,
    /// k/m does not tend to zero.
    Proportional,
}

impl KGrowth {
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
    const THEORY: TheoryDepth = TheoryDepth::Limits;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> LaidOut<Self> {
        let procedure = Procedure::new(|trial| trial.own_risks(|each| each.excess.value));
        Ok((Self, procedure.tasks(experiment, settings)?))
    }

    fn tables(&self, rows: &SampleRows<f64>) -> Vec<Table> {
        let caption = "The mean and the largest excess of L_m over R*, for each schedule of k.";
        let table = rows
            .table("consistency", caption)
            .exact("neighbours", Row::k)
            .measured("excess", excess)
            .with_errors_named("std_error")
            .detail("largest_excess", largest)
            .exact("bayes_risk", Row::bayes_risk)
            .exact("schedule", |row| schedule(row).name());
        vec![table.table()]
    }

    fn conclude(&self, rows: &SampleRows<f64>) -> Outcome {
        let panels = rows.panels_by_rule(Axis::log("mean risk − Bayes risk"), |row| {
            let floor = row.limit_risk() - row.bayes_risk();
            (excess(row), (floor > 0.0).then_some(floor))
        });
        Outcome {
            summary: rows.summary(|trend| {
                format!("{} ({}).", progress(trend), schedule(trend.first).name())
            }),
            claims: claims(rows),
            tables: self.tables(rows),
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

fn schedule(row: &SampleRow<f64>) -> KGrowth {
    KGrowth::of(|m| row.setting.k_at(m))
}

/// The mean of L_m − R*.
fn excess(row: &SampleRow<f64>) -> Estimate {
    row.mean_value()
}

fn largest(row: &SampleRow<f64>) -> f64 {
    row.largest(|excess| *excess)
}

fn progress(SampleTrend { first, last, .. }: SampleTrend<f64>) -> String {
    format!(
        "For {}, the excess over R* goes from {} at m = {} to {} at m = {}",
        first.trend_label(),
        shown(excess(first)),
        first.m,
        shown(excess(last)),
        last.m
    )
}

fn claims(rows: &SampleRows<f64>) -> Vec<Claim> {
    let trends = rows.trends();
    let following = |schedules: &[KGrowth]| {
        let chosen =
            trends.iter().copied().filter(|trend| schedules.contains(&schedule(trend.first)));
        Some(Vec::from_iter(chosen)).filter(|chosen| !chosen.is_empty())
    };
    let mut claims = Vec::new();
    if let Some(trends) = following(&[KGrowth::Slow, KGrowth::Strong]) {
        let (trend, margin) = least(trends, |trend| fall(excess(trend.first), excess(trend.last)));
        let stated = "For any distribution, L_m tends to L* in probability if k → ∞ and k/m → 0";
        claims.push(claim(
            "(6)",
            stated,
            progress(trend),
            standard_errors(margin),
            illustrated_if(margin >= DECISIVE, trend.last),
        ));
    }
    if let Some(trends) = following(&[KGrowth::Strong]) {
        let stated = "If also k/log m → ∞, the convergence is with probability one";
        claims.push(every_sample_converges(
            "(6), after Devroye",
            stated,
            trends,
            largest,
            "above R*",
        ));
    }
    let conditions = [(KGrowth::Bounded, "k → ∞"), (KGrowth::Proportional, "k/m → 0")];
    for (lacking, condition) in conditions {
        let Some(trends) = following(&[lacking]) else { continue };
        // An excess has levelled off if the later half of the sizes, over which m grows fourfold or
        // more, takes less than a quarter off it.
        let level = |trend: SampleTrend<f64>| {
            let middle = &trend.rows[(trend.rows.len() - 1) / 2];
            let last = trend.last;
            let is_long = trend.rows.len() >= 3 && last.m >= 4 * middle.m;
            if is_long { fall(excess(last), excess(middle).scaled(0.75)) } else { 0.0 }
        };
        let (trend, lead) = least(trends, |trend| -level(trend));
        claims.push(claim(
            "(6), without a condition",
            &format!("Without {condition}, L_m need not tend to L*"),
            progress(trend),
            standard_errors(excess(trend.last).sigmas_above_zero()),
            illustrated_if(-lead >= 2.0, trend.last),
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
            ("min(m/10, 50)", KGrowth::Bounded),
            ("log(m)", KGrowth::Slow),
            ("log(m)^2", KGrowth::Strong),
            ("m^0.9", KGrowth::Strong),
            ("m/log(m)", KGrowth::Strong),
            ("m/100 + 3", KGrowth::Proportional),
        ];
        for (formula, schedule) in cases {
            let k = sim::formula::Formula::parse(formula, &["m"], &[].into()).unwrap();
            assert_eq!(
                KGrowth::of(|m| k.value(&[m as f64]).round() as usize),
                schedule,
                "{formula}"
            );
        }
        assert_eq!(KGrowth::of(|_| 7), KGrowth::Bounded);
    }
}
