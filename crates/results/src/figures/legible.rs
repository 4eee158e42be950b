//! What is done to every figure as it is drawn, so that none can mislead.

use common::wording::{size, spread};
use figure::{Axis, Figure, Label, Layer, Panel, Phrase, Point, Series};

/// The most curves in one panel: one round of the palette.
const MOST_CURVES: usize = 8;
/// The most characters of a name that fit under an axis.
const MOST_TICK_LENGTH: usize = 20;

/// Shares crowded panels out, names what is left out, and keeps to a legend what tells entries apart.
pub fn make(figure: &mut Figure) {
    let panels = Vec::from_iter(figure.panels.drain(..).flat_map(uncrowded));
    let most = Figure::MOST_PANELS;
    if panels.len() > most && !figure.title.is_empty() {
        figure.title += &format!(" ({most} of {} panels; the tables hold all)", panels.len());
    }
    figure.panels = spread(panels, most);
    for panel in &mut figure.panels {
        move_shared_phrases(panel);
        if lone_key(panel).is_some() {
            set_side_by_side(panel);
        }
    }
}

/// Such as "m = 100", if the panel's axis is a key that has only this value.
pub fn lone_key(panel: &Panel) -> Option<String> {
    let key = panel.x.key.as_ref()?;
    let mut points = panel.layers.iter().filter_map(Layer::series).flat_map(|it| &it.points);
    let x = points.next()?.0;
    points.all(|point| point.0 == x).then(|| format!("{key} = {}", size(x as u64)))
}

fn measured(panel: &Panel) -> impl Iterator<Item = &Series> {
    panel.layers.iter().filter(|layer| layer.is_measured()).filter_map(Layer::series)
}

/// The panel or, if it has too many curves, several that share them evenly. Grey lines are in each.
fn uncrowded(panel: Panel) -> Vec<Panel> {
    let count =
        measured(&panel).filter_map(|series| series.colour).max().map_or(0, |last| last + 1);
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
fn move_shared_phrases(panel: &mut Panel) {
    let is_named = |series: &&Series| !series.label.is_empty();
    let names = Vec::from_iter(measured(panel).filter(is_named).map(|it| it.label.phrases()));
    let Some(first) = names.first() else { return };
    // Beside a line, a lone curve still needs an entry.
    let entries = panel.layers.iter().filter_map(Layer::series).filter(is_named).count();
    let lone = if entries > names.len() { "measured" } else { "" };
    let is_shared =
        |phrase: &&Phrase| phrase.text != lone && names.iter().all(|name| name.contains(phrase));
    let shared = Label::from_iter(first.iter().filter(is_shared).cloned());
    let curves = panel.layers.iter_mut().filter(|layer| layer.is_measured());
    for Series { label, .. } in
        curves.filter_map(Layer::series_mut).filter(|it| !it.label.is_empty())
    {
        *label =
            label.phrases().iter().filter(|it| !shared.phrases().contains(it)).cloned().collect();
        if label.is_empty() {
            *label = lone.into();
        }
    }
    panel.title = panel.title.clone().and(shared);
}

/// A key with one value makes no axis, so each colour gets a place of its own.
fn set_side_by_side(panel: &mut Panel) {
    let colours = panel.layers.iter().filter_map(|layer| layer.series()?.colour);
    let last = colours.max().unwrap_or(0) as f64;
    // An empty tick keeps the usual ones away.
    let mut ticks = vec![(-1.0, String::new())];
    for layer in &mut panel.layers {
        let is_measured = layer.is_measured();
        let is_line = matches!(layer, Layer::Line(_) | Layer::Dashed(_) | Layer::Band(_));
        let Some(Series { label, colour, points }) = layer.series_mut() else { continue };
        let (left, right) = colour.map_or((0.0, last), |colour| (colour as f64, colour as f64));
        match points.first() {
            Some(&Point(_, y, range)) if is_line => {
                *points = vec![Point(left - 0.35, y, range), Point(right + 0.35, y, range)];
            }
            _ => points.iter_mut().for_each(|point| point.0 = left),
        }
        if is_measured {
            let fits = label.to_string().chars().count() <= MOST_TICK_LENGTH;
            ticks.push((left, if fits { std::mem::take(label).typeset() } else { String::new() }));
        }
    }
    panel.x = Axis { ticks, range: Some((-0.5, last + 0.5)), ..Axis::linear("") };
}
