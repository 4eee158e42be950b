//! What is done to every study's figures, so that none can mislead.

use common::wording::{listed, parts, size};
use experiment::Experiment;
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use std::collections::BTreeSet;

/// The most curves in one panel: one round of the palette.
const MOST_CURVES: usize = 8;
/// The most characters of a name that fit under an axis.
const MOST_TICK_LENGTH: usize = 20;

/// Shares crowded panels out, names what is left out, and keeps to a legend what tells entries apart.
pub fn make(figure: &mut Figure, experiment: &Experiment) {
    let panels = Vec::from_iter(std::mem::take(&mut figure.panels).into_iter().flat_map(uncrowded));
    let (all, most) = (panels.len(), Figure::MOST_PANELS);
    if all > most {
        figure.title += &format!(" ({most} of {all} panels; the tables hold all)");
    }
    // An even spread from the first to the last.
    let kept = BTreeSet::from_iter((0..most).map(|step| step * all.saturating_sub(1) / (most - 1)));
    figure.panels.extend(
        panels.into_iter().enumerate().filter(|(at, _)| kept.contains(at)).map(|(_, panel)| panel),
    );
    for panel in &mut figure.panels {
        move_shared_words(panel);
        if let [m] = experiment.sampling.m[..]
            && panel.x.label == "sample size m"
        {
            set_side_by_side(panel, m);
        }
    }
}

fn is_measured(layer: &Layer) -> bool {
    matches!(layer, Layer::Points(_) | Layer::JoinedPoints(_))
}

/// The panel or, if it has too many curves, several that share them evenly. Grey lines are in each.
fn uncrowded(panel: Panel) -> Vec<Panel> {
    let curves = panel
        .layers
        .iter()
        .filter(|layer| matches!(layer, Layer::JoinedPoints(_) | Layer::Points(_)));
    let count = curves.filter_map(|layer| layer.series()?.colour).max().map_or(0, |last| last + 1);
    if count <= MOST_CURVES {
        return vec![panel];
    }
    let each = count.div_ceil(count.div_ceil(MOST_CURVES));
    let blank = Panel { layers: Vec::new(), ..panel.clone() };
    let mut panels = vec![blank; count.div_ceil(each)];
    for mut layer in panel.layers {
        match layer.series_mut().and_then(|series| series.colour.as_mut()) {
            Some(colour) => {
                let part = (*colour / each).min(panels.len() - 1);
                *colour %= each;
                panels[part].layers.push(layer);
            }
            None => panels.iter_mut().for_each(|panel| panel.layers.push(layer.clone())),
        }
    }
    panels
}

/// Moves what every curve's name has in common to the panel's title.
fn move_shared_words(panel: &mut Panel) {
    let named = panel.layers.iter().filter_map(|layer| Some((is_measured(layer), layer.series()?)));
    let named = Vec::from_iter(named.filter(|(_, series)| !series.label.is_empty()));
    let names =
        Vec::from_iter(named.iter().filter(|(is, _)| *is).map(|(_, series)| parts(&series.label)));
    let Some(first) = names.first() else { return };
    let mut shared = Vec::from_iter(
        first.iter().filter(|part| names.iter().all(|name| name.contains(part))).cloned(),
    );
    // Beside a line, a lone curve still needs an entry.
    let lone = if named.len() > names.len() { "measured" } else { "" };
    shared.retain(|part| part != lone);
    for series in
        panel.layers.iter_mut().filter(|layer| is_measured(layer)).filter_map(Layer::series_mut)
    {
        let own = listed(parts(&series.label).into_iter().filter(|part| !shared.contains(part)));
        series.label = if own.is_empty() && !series.label.is_empty() { lone.into() } else { own };
    }
    let title = parts(&panel.title);
    panel.title = listed(title.iter().chain(shared.iter().filter(|part| !title.contains(part))));
}

/// With one sample size there is no axis of m, so each colour gets a place of its own.
fn set_side_by_side(panel: &mut Panel, m: u64) {
    let colours = panel.layers.iter().filter_map(|layer| layer.series()?.colour);
    let last = colours.max().unwrap_or(0) as f64;
    let mut ticks = Vec::new();
    for layer in &mut panel.layers {
        let is_point = is_measured(layer);
        let is_line = matches!(layer, Layer::Line(_) | Layer::Dashed(_) | Layer::Band(_));
        let Some(Series { label, colour, points }) = layer.series_mut() else { continue };
        let (left, right) = colour.map_or((0.0, last), |colour| (colour as f64, colour as f64));
        // A line that slopes through m is at its middle there, on a log scale.
        if let (true, Some(&Point(_, start, range)), Some(&Point(_, end, _))) =
            (is_line, points.first(), points.last())
        {
            let y = if start == end { start } else { (start * end).sqrt() };
            *points = vec![Point(left - 0.35, y, range), Point(right + 0.35, y, range)];
        } else {
            points.iter_mut().for_each(|point| point.0 = left);
        }
        if is_point {
            let fits = label.chars().count() <= MOST_TICK_LENGTH;
            ticks.push((left, if fits { std::mem::take(label) } else { String::new() }));
        }
    }
    ticks.push((-1.0, String::new()));
    panel.x = Axis { ticks, range: Some((-0.5, last + 0.5)), ..Axis::linear("") };
    panel.title = listed([panel.title.clone(), format!("m = {}", size(m))]);
}
