//! The answer that a run leads with: where the risk is least, and how it goes with k.

use super::{RiskRow, RiskRows, RiskTrend};
use crate::framework::MOST_LINES;
use common::wording::size;
use figure::{Axis, Figure, Point};
use results::figures::Plotter;
use results::outcome::Overview;
use std::collections::BTreeMap;

/// The first of these lines, and a count of the rest.
pub fn at_most_a_screen(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("The tables have {rest} more such results."));
    }
    lines
}

/// A table of the risks with a column for each of a few sizes, and the best setting of each problem.
pub fn least_risks(rows: &RiskRows) -> (Overview, Vec<String>) {
    let place = |row: &RiskRow| (row.setting.case_index, row.m);
    let mut rivals = BTreeMap::<_, Vec<&RiskRow>>::new();
    rows.all.iter().for_each(|row| rivals.entry(place(row)).or_default().push(row));
    rivals.retain(|_, rivals| rivals.len() > 1);
    let winners =
        BTreeMap::from_iter(rivals.iter().map(|(at, rivals)| (*at, RiskRow::least(rivals))));
    let has_won =
        |row: &RiskRow| winners.get(&place(row)).is_some_and(|won| won.is_in_trend_of(row));

    let sizes = &rows.experiment.sampling.m;
    let mut shown = vec![sizes[0], sizes[sizes.len() / 2], sizes[sizes.len() - 1]];
    shown.dedup();
    let line = |trend: RiskTrend| {
        let cell = |&m: &u64| {
            let row = trend.rows.iter().find(|row| row.m == m)?;
            Some(format!("{}{}", if has_won(row) { "* " } else { "" }, row.risk()))
        };
        let cells = shown.iter().map(|m| cell(m).unwrap_or_default());
        [trend.last.trend_label().to_string()].into_iter().chain(cells).collect()
    };
    let mut trends = rows.trends();
    let title = match trends.len() {
        _ if winners.is_empty() => "The risk R_m".into(),
        ..=Overview::MOST_ROWS => "The risk R_m; * marks the least".into(),
        all => {
            trends.retain(|trend| {
                trend.rows.iter().any(|row| shown.contains(&row.m) && has_won(row))
            });
            format!("The risk R_m where it is least (*), among {all} settings in risk.csv")
        }
    };
    let headings = shown.iter().map(|&m| format!("m = {}", size(m)));
    let headings = Vec::from_iter([String::new()].into_iter().chain(headings));
    let overview =
        Overview::new(&title, &headings, trends.into_iter().map(line).collect(), "risk.csv");

    let largest = winners.values().filter(|winner| rows.is_at_largest(winner));
    let lines = largest.map(|winner| best_line(winner, &rivals[&place(winner)]));
    (overview, at_most_a_screen(lines.collect()))
}

fn best_line(winner: &RiskRow, rivals: &[&RiskRow]) -> String {
    let others = rivals.iter().copied().filter(|rival| !rival.is_in_trend_of(winner));
    let next = RiskRow::least(&Vec::from_iter(others));
    format!(
        "At {}, [{}] has the least risk, and its regret is {}. Next is [{}], {} higher.",
        winner.setting.case_label().and(winner.size_label()),
        winner.classifier_label(),
        winner.regret(),
        next.classifier_label(),
        next.gap(winner)
    )
}

/// The rows that differ only in k, ascending, by problem, rule, metric and m.
pub fn by_k<'a>(rows: &'a RiskRows) -> Vec<Vec<&'a RiskRow>> {
    let experiment = rows.experiment;
    let mut groups = BTreeMap::<_, Vec<&RiskRow>>::new();
    for row @ RiskRow { setting, metric, m, .. } in &rows.all {
        let rule = experiment.rules.iter().position(|rule| rule.name == setting.rule.name);
        groups
            .entry((setting.case_index, rule, metric.index(experiment), m))
            .or_default()
            .push(row);
    }
    groups.values_mut().for_each(|group| group.sort_by_cached_key(|row| row.k()));
    groups.into_values().collect()
}

/// The regret against k, if one of the `groups` of [`by_k`] has several, with `stars` on some rows.
pub fn regret_figure(groups: &[Vec<&RiskRow>], stars: &[&RiskRow]) -> Figure {
    let is_varied = groups.iter().any(|group| group.len() > 1);
    let mut plotter = Plotter::default();
    let marks = groups.iter().flatten().map(|row| (row, false));
    for (row, is_star) in marks.chain(stars.iter().map(|row| (row, true))) {
        if is_varied && row.setting.has_k() {
            let label = row.setting.rule_name().and(row.metric_label()).and(row.size_label());
            let curve = plotter.curve(row.setting.case_label(), label);
            let points = if is_star { &mut curve.stars } else { &mut curve.points };
            points.push(Point::measured(row.k() as f64, row.regret()));
        }
    }
    let caption = format!(
        "Bars are 95% intervals, and may be smaller than the markers.{}",
        if stars.is_empty() { "" } else { " Stars mark the best k." }
    );
    let panels = plotter.panels(Axis::log("neighbours k"), Axis::log("regret, the risk above R*"));
    Figure::new("regret", "The regret against k", &caption, panels)
}
