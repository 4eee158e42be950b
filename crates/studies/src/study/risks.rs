//! Measured risks and regrets: their tables, their comparison, and the answer that a run leads with.

use super::Predicted;
use super::simulation::Trace;
use crate::study::keys::Keys;
use common::Estimate;
use common::wording::{listed, size};
use estimator::{Measurement, Stop};
use experiment::{Experiment, NeighbourCount};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use results::outcome::{DECISIVE, Overview};
use results::table::{Columns, Role, Table};
use std::collections::BTreeMap;
use theory::Computed;

/// The most lines of one kind in a summary.
const SCREEN: usize = 8;

/// One measured cell.
#[derive(Clone, Copy)]
pub struct Risk<'a> {
    pub predicted: &'a Predicted<'a>,
    pub trace: &'a Trace<'a>,
    size: usize,
}

/// Every cell of these traces.
pub fn of<'a>(predicted: &'a Predicted, traces: &'a [Trace]) -> impl Iterator<Item = Risk<'a>> {
    traces.iter().flat_map(move |trace| {
        (0..trace.sizes.len()).map(move |size| Risk { predicted, trace, size })
    })
}

fn most_precise(estimates: impl IntoIterator<Item = Option<Estimate>>) -> Estimate {
    let best = estimates.into_iter().flatten().min_by(|a, b| a.std_error.total_cmp(&b.std_error));
    best.expect("one estimate always exists")
}

impl<'a> Risk<'a> {
    pub fn m(self) -> u64 {
        self.trace.sizes[self.size]
    }

    pub fn k(self) -> usize {
        self.trace.setting.k_at(self.m())
    }

    /// Whether its rule has a k. A supplied one has none.
    pub fn has_k(self) -> bool {
        self.trace.setting.rule.k != NeighbourCount::Unused
    }

    pub fn cell(self) -> &'a Measurement {
        &self.trace.measured[self.size].measurement
    }

    /// The most precise estimate of R_m: as simulated, or a measured gap above a computed risk.
    pub fn risk(self) -> Estimate {
        // A numerical error is a bound, so half of it is a standard error that covers.
        let above = |gap: Estimate, base: Computed| Estimate {
            value: base.value + gap.value,
            std_error: libm::hypot(gap.std_error, base.error / 2.0),
        };
        let (cell, Predicted { bayes_risk, prediction, .. }) = (self.cell(), self.predicted);
        let limit =
            prediction.as_ref().map(|prediction| above(cell.excess(), prediction.limit_risk));
        most_precise([Some(cell.risk()), Some(above(cell.regret(), *bayes_risk)), limit])
    }

    /// The most precise estimate of this risk less another's, on the same problem.
    pub fn gap(self, other: Self) -> Estimate {
        let (ours, theirs) = (self.risk(), other.risk());
        let std_error = libm::hypot(ours.std_error, theirs.std_error);
        let has_one_baseline = std::ptr::eq(self.trace.setting, other.trace.setting);
        most_precise([
            has_one_baseline.then(|| self.cell().excess_over(other.cell())),
            Some(self.cell().regret_over(other.cell(), 1.0)),
            Some(Estimate { value: ours.value - theirs.value, std_error }),
        ])
    }

    /// The one with the least risk. There must be one.
    pub fn least(rivals: &[Self]) -> Self {
        let better =
            |best: Self, rival: &Self| if rival.gap(best).value < 0.0 { *rival } else { best };
        rivals.iter().fold(rivals[0], better)
    }

    /// The metric, where the file has several.
    pub fn metric_label(self, experiment: &Experiment) -> String {
        if experiment.compares_metrics() { self.trace.named.label() } else { String::new() }
    }

    /// Its rule, k and metric.
    fn label(self, experiment: &Experiment) -> String {
        listed([self.trace.setting.rule_label(), self.metric_label(experiment)])
    }

    /// What two cells must share to be compared as rules.
    fn ground(self) -> (usize, u64, &'a str, u64) {
        let Trace { setting, named, .. } = self.trace;
        (setting.case_index, named.p.to_bits(), &named.weights, self.m())
    }
}

pub fn table(experiment: &Experiment, risks: &[Risk]) -> Table {
    let caption = "Each cell's risk R_m, its regret R_m − R*, and its excess: over R∞ where the rule \
                   is a fixed vote by rank in the study \"risk\", and over R* otherwise.";
    let mut table = Columns::new("risk", caption, risks.iter().copied())
        .rule(experiment, |one| one.trace.setting)
        .key("k", |one| one.trace.setting.rule.k.label())
        .metric(|one| one.trace.named)
        .key("m", Risk::m)
        .estimate("risk", "risk_std_error", Risk::risk)
        .estimate("excess", "std_error", |one| one.cell().excess())
        .detail("trials", |one| one.cell().trials)
        .column("engine", Role::Engine, |one| one.trace.measured[one.size].engine.as_str())
        .exact("neighbours", |one| one.has_k().then(|| one.k()))
        .detail("stopped", |one| match one.cell().stop {
            Stop::Precise => "precision",
            Stop::Capped => "max_trials",
            Stop::NearZero => "near_zero",
            Stop::Rounding => "rounding",
        })
        .estimate("regret", "regret_std_error", |one| one.cell().regret())
        .estimate("simulated_risk", "simulated_risk_std_error", |one| one.cell().risk());
    if experiment.sampling.instability {
        table = table.estimate("instability", "instability_std_error", |one| {
            one.trace.measured[one.size].instability
        });
    }
    table.table()
}

/// A cell, and one of an earlier rule on the same problem, metric and m.
pub type Against<'a> = (Risk<'a>, Risk<'a>);

/// The pairs of different rules that are `wanted`.
pub fn rule_pairs<'a>(risks: &[Risk<'a>], wanted: impl Fn(Risk, Risk) -> bool) -> Vec<Against<'a>> {
    let (mut earlier, mut pairs) = (BTreeMap::<_, Vec<Risk>>::new(), Vec::new());
    for &one in risks.iter().filter(|one| !one.trace.setting.rule_name().is_empty()) {
        let earlier = earlier.entry(one.ground()).or_default();
        let rivals = earlier
            .iter()
            .filter(|rival| rival.trace.setting.rule.name != one.trace.setting.rule.name);
        pairs.extend(rivals.filter(|rival| wanted(one, **rival)).map(|rival| (one, *rival)));
        earlier.push(one);
    }
    pairs
}

/// The ratio of regrets, with the error of its linear part. There is none over a regret near zero.
fn ratio((ours, theirs): Against) -> Option<Estimate> {
    let base = Some(theirs.cell().regret()).filter(|base| base.sigmas_above(0.0) > DECISIVE)?;
    let value = ours.cell().regret().value / base.value;
    let std_error = ours.cell().regret_over(theirs.cell(), value).std_error / base.value;
    Some(Estimate { value, std_error })
}

/// `rules.csv`, if the file has several rules. Its columns of k have the given role.
pub fn rules_table(experiment: &Experiment, pairs: &[Against], k_role: Role) -> Option<Table> {
    let caption = "Each rule's risk less an earlier rule's, on the same random numbers, and the ratio \
                   of their regrets.";
    let table = Columns::new("rules", caption, pairs.iter().copied())
        .rule(experiment, |(ours, _)| ours.trace.setting)
        .key("against", |(_, theirs)| theirs.trace.setting.rule.name.as_str())
        .column("k", k_role.clone(), |(ours, _)| ours.trace.setting.rule.k.label())
        .column("against_k", k_role, |(_, theirs)| theirs.trace.setting.rule.k.label())
        .metric(|(ours, _)| ours.trace.named)
        .key("m", |(ours, _)| ours.m())
        .estimate("difference", "std_error", |(ours, theirs)| ours.gap(theirs))
        .possible_fit("ratio", "ratio_std_error", ratio);
    experiment.compares_rules().then(|| table.table())
}

/// A sentence for each pair at the largest m.
pub fn rule_lines(experiment: &Experiment, pairs: &[Against]) -> Vec<String> {
    let line = |&pair @ (ours, theirs): &Against| {
        let place =
            listed([ours.trace.setting.case.label.clone(), format!("m = {}", size(ours.m()))]);
        let (ratio, [ours, theirs]) =
            (ratio(pair)?, [ours, theirs].map(|one| one.label(experiment)));
        Some(format!("At {place}, [{ours}] has {ratio} times the regret of [{theirs}]."))
    };
    let largest = pairs.iter().filter(|(ours, _)| Some(&ours.m()) == experiment.sampling.m.last());
    largest.filter_map(line).collect()
}

/// The first of these lines, and a count of the rest.
pub fn at_most_a_screen(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > SCREEN {
        let rest = lines.split_off(SCREEN - 1).len();
        lines.push(format!("The tables have {rest} more such results."));
    }
    lines
}

/// The cells that compete: those of one problem and m.
fn contests<'a>(risks: &[Risk<'a>]) -> BTreeMap<(usize, u64), Vec<Risk<'a>>> {
    let mut contests = BTreeMap::<_, Vec<Risk>>::new();
    for one in risks {
        contests.entry((one.trace.setting.case_index, one.m())).or_default().push(*one);
    }
    contests
}

/// A table of the risks with a column for each of a few sizes, and the best setting of each problem.
pub fn answer(experiment: &Experiment, risks: &[Risk]) -> (Overview, Vec<String>) {
    let (contests, sizes) = (contests(risks), &experiment.sampling.m);
    let contests = contests.iter().filter(|(_, rivals)| rivals.len() > 1);
    let winners = BTreeMap::from_iter(
        contests.map(|(place, rivals)| (*place, (Risk::least(rivals), rivals))),
    );
    let has_won = |one: &Risk| {
        let winner = winners.get(&(one.trace.setting.case_index, one.m()));
        winner.is_some_and(|(winner, _)| std::ptr::eq(winner.trace, one.trace))
    };
    let mut shown = vec![sizes[0], sizes[sizes.len() / 2], sizes[sizes.len() - 1]];
    shown.dedup();
    let row = |cells: &[Risk]| {
        let cell = |&m: &u64| {
            let one = cells.iter().find(|one| one.m() == m)?;
            let mark = if has_won(one) { "* " } else { "" };
            Some(format!("{mark}{}", one.risk()))
        };
        let label = listed([cells[0].trace.setting.case.label.clone(), cells[0].label(experiment)]);
        [label].into_iter().chain(shown.iter().map(|m| cell(m).unwrap_or_default())).collect()
    };
    let mut traces = Vec::from_iter(risks.chunk_by(|a, b| std::ptr::eq(a.trace, b.trace)));
    let (all, is_long) = (traces.len(), traces.len() > Overview::MOST_ROWS);
    if is_long && !winners.is_empty() {
        traces.retain(|cells| cells.iter().any(|one| shown.contains(&one.m()) && has_won(one)));
    }
    let title = match (winners.is_empty(), is_long) {
        (true, _) => "The risk R_m".into(),
        (_, false) => "The risk R_m; * marks the least".into(),
        (_, true) => {
            format!("The risk R_m where it is least (*), among {all} settings in risk.csv")
        }
    };
    let headings = Vec::from_iter(
        [String::new()].into_iter().chain(shown.iter().map(|&m| format!("m = {}", size(m)))),
    );
    let overview =
        Overview::new(&title, &headings, traces.into_iter().map(row).collect(), "risk.csv");
    let largest = winners.values().filter(|(winner, _)| Some(&winner.m()) == sizes.last());
    (
        overview,
        at_most_a_screen(
            largest.map(|(winner, rivals)| best_line(experiment, *winner, rivals)).collect(),
        ),
    )
}

fn best_line(experiment: &Experiment, winner: Risk, rivals: &[Risk]) -> String {
    let place =
        listed([winner.trace.setting.case.label.clone(), format!("m = {}", size(winner.m()))]);
    let regret = winner.cell().regret();
    let others = rivals.iter().filter(|rival| !std::ptr::eq(rival.trace, winner.trace));
    let next = Risk::least(&Vec::from_iter(others.copied()));
    let (best, second, gap) = (winner.label(experiment), next.label(experiment), next.gap(winner));
    format!(
        "At {place}, [{best}] has the least risk, and its regret is {regret}. Next is [{second}], {gap} higher."
    )
}

/// The regret against k, with a curve for each rule, metric and m that has several fixed values of k.
pub fn regret_by_k(experiment: &Experiment, risks: &[Risk], stars: &[Risk]) -> Option<Figure> {
    let spot = |one: &Risk| Point::measured(one.k() as f64, one.cell().regret());
    let panel = |risks: &[Risk]| {
        let mut curves = BTreeMap::<_, Vec<Risk>>::new();
        for one in risks.iter().filter(|one| one.has_k()) {
            let Trace { setting, named, .. } = one.trace;
            let rule = experiment.rules.iter().position(|rule| rule.name == setting.rule.name);
            curves.entry((rule, named.index(experiment), one.m())).or_default().push(*one);
        }
        let setting = risks[0].trace.setting;
        let is_varied = curves.values().any(|curve| curve.len() > 1);
        let layer = |(colour, mut curve): (usize, Vec<Risk>)| {
            curve.sort_by_key(|one| one.k());
            let (first, m) = (curve[0], format!("m = {}", size(curve[0].m())));
            let label =
                listed([first.trace.setting.rule_name(), first.metric_label(experiment), m]);
            let is_own =
                |star: &&Risk| curve.iter().any(|one| std::ptr::eq(one.cell(), star.cell()));
            let stars = stars.iter().filter(is_own).map(spot);
            let stars = Layer::Stars(Series::new("", colour, stars));
            [Layer::JoinedPoints(Series::new(label, colour, curve.iter().map(spot))), stars]
        };
        let layers = curves.into_values().enumerate().flat_map(layer).collect();
        let (x, y) = (Axis::log("neighbours k"), Axis::log("regret, the risk above R*"));
        is_varied.then(|| Panel { title: setting.case.label.clone(), x, y, layers })
    };
    let cases = risks.chunk_by(|a, b| a.trace.setting.case_index == b.trace.setting.case_index);
    let panels = Vec::from_iter(cases.filter_map(panel));
    let caption = format!(
        "Bars are 95% intervals, and may be smaller than the markers.{}",
        if stars.is_empty() { "" } else { " Stars mark the best k." }
    );
    (!panels.is_empty()).then(|| Figure::new("regret", "The regret against k", &caption, panels))
}
