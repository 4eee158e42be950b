//! Stored figures, as the experiment's `[figure.NAME]` tables want them drawn.

use super::legible;
use crate::outcome::Record;
use common::wording::listed;
use experiment::{AxisScale, FigureStyle, suggest};
use figure::{Axis, Figure, Label, Layer, Panel, Phrase, Series, typeset};
use std::collections::{BTreeMap, BTreeSet};

/// A message lists at most this many parts of names.
const MOST_LISTED: usize = 40;

impl Record {
    fn styles(&self) -> BTreeMap<String, FigureStyle> {
        serde_json::from_value(self.experiment["figure"].clone()).unwrap_or_default()
    }

    /// The figures as they are drawn.
    pub fn styled_figures(&self) -> Vec<Figure> {
        let mut styles = self.styles();
        let styled =
            |figure: &Figure| styled(figure, &styles.remove(&figure.name).unwrap_or_default());
        self.outcome.figures.iter().map(styled).collect()
    }

    /// The key of each part of a style that names nothing in the figures, and the cure.
    pub fn unused_styles(&self) -> Vec<(String, String)> {
        let figures = &self.outcome.figures;
        let mut unused = Vec::new();
        for (name, style) in self.styles() {
            let Some(figure) = figures.iter().find(|figure| figure.name == name) else {
                let names = Vec::from_iter(figures.iter().map(|figure| figure.name.as_str()));
                let message =
                    format!("these results have no figure `{name}`; {}", suggest(&name, &names));
                unused.push((format!("figure.{name}"), message));
                continue;
            };
            let curves = figure.panels.iter().flat_map(curves).map(|(_, name)| name);
            let curves = Vec::from_iter(curves);
            let phrases = curves.iter().flat_map(Label::phrases);
            let quoted = BTreeSet::from_iter(phrases.map(|phrase| format!("\"{}\"", phrase.text)));
            let all = listed(quoted.iter().take(MOST_LISTED));
            let chosen =
                style.series.iter().enumerate().map(|(at, entry)| (format!("series.{at}"), entry));
            let renamed = style.labels.keys().map(|entry| ("labels".into(), entry));
            for (key, entry) in chosen.chain(renamed) {
                if !curves.iter().any(|curve| names(entry, curve)) {
                    let message = format!(
                        "no curve of this figure is \"{entry}\"; their names are made of {all}"
                    );
                    unused.push((format!("figure.{name}.{key}"), message));
                }
            }
        }
        unused
    }
}

fn styled(stored: &Figure, style: &FigureStyle) -> Figure {
    let mut figure = stored.clone();
    if !style.series.is_empty() {
        figure.panels.retain_mut(|panel| keep_curves(panel, &style.series));
    }
    for panel in &mut figure.panels {
        panel.title = renamed(&full_title(panel), style);
        for series in panel.layers.iter_mut().filter_map(Layer::series_mut) {
            series.label = renamed(&series.label, style);
        }
    }
    figure.title = style.title.as_deref().map_or(figure.title, with_formulas);
    legible::make(&mut figure);
    for (panel, title) in figure.panels.iter_mut().zip(&style.panel_titles) {
        panel.title = with_formulas(title).into();
    }
    for panel in &mut figure.panels {
        panel.x.label = style.x_label.as_deref().map_or(panel.x.label.clone(), with_formulas);
        panel.y.label = style.y_label.as_deref().map_or(panel.y.label.clone(), with_formulas);
        if !is_map(panel) {
            rescale(&mut panel.x, style.x_scale, &style.x_range);
            rescale(&mut panel.y, style.y_scale, &style.y_range);
        }
    }
    figure
}

/// A map has the extent of its tiles, and its dots have the colours of its regions.
fn is_map(panel: &Panel) -> bool {
    panel.layers.iter().any(|layer| layer.series().is_none())
}

fn rescale(axis: &mut Axis, scale: Option<AxisScale>, range: &Option<Vec<f64>>) {
    axis.log = scale.map_or(axis.log, |scale| scale == AxisScale::Log);
    if let Some(&[low, high]) = range.as_deref() {
        axis.range = Some((low, high));
        axis.log &= low > 0.0;
    }
}

fn full_title(panel: &Panel) -> Label {
    panel.title.clone().and(legible::lone_key(panel).unwrap_or_default())
}

/// Each curve, with a name that includes what its panel's title says of it.
fn curves(panel: &Panel) -> impl Iterator<Item = (&Series, Label)> {
    let title = full_title(panel);
    let all = panel.layers.iter().filter_map(Layer::series);
    all.map(move |series| (series, series.label.clone().and(title.clone())))
}

/// Keeps the wanted curves, with the lines of their colours, and says whether there are any.
fn keep_curves(panel: &mut Panel, wanted: &[String]) -> bool {
    let kept = curves(panel).filter(|(_, name)| wanted.iter().any(|entry| names(entry, name)));
    let colours = BTreeSet::from_iter(kept.filter_map(|(series, _)| series.colour));
    let is_map = is_map(panel);
    panel.layers.retain_mut(|layer| {
        let Some(Series { colour: Some(colour), .. }) = layer.series_mut() else { return true };
        let is_kept = colours.contains(colour);
        if !is_map {
            *colour = colours.range(..*colour).count();
        }
        is_kept
    });
    !colours.is_empty()
}

/// A name in the style's words. Where two entries name a phrase, the longer one counts.
fn renamed(name: &Label, style: &FigureStyle) -> Label {
    let entries = style.labels.iter().filter(|(entry, _)| names(entry, name));
    let phrase = |phrase: &Phrase| {
        let own = entries.clone().filter(|(entry, _)| {
            is_typed_as(phrase, entry) || typed_parts(entry).any(|part| is_typed_as(phrase, part))
        });
        match own.max_by_key(|(entry, _)| entry.len()) {
            Some((_, words)) => Phrase { text: with_formulas(words), is_formula: false },
            None => phrase.clone(),
        }
    };
    name.phrases().iter().map(phrase).collect()
}

/// Whether a name has the phrase, or each of the phrases, that a user typed.
fn names(entry: &str, name: &Label) -> bool {
    let has = |typed: &str| name.phrases().iter().any(|phrase| is_typed_as(phrase, typed));
    has(entry) || typed_parts(entry).all(has)
}

fn is_typed_as(phrase: &Phrase, typed: &str) -> bool {
    phrase.text.replace(' ', "") == typed.replace(' ', "")
}

/// The parts of typed text between its commas. A comma inside brackets belongs to a formula.
pub fn typed_parts(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_gap = move |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    text.split(is_gap).map(str::trim)
}

/// Sets what stands between dollar signs. A sign without a partner stays as it is.
fn with_formulas(text: &str) -> String {
    let pieces = Vec::from_iter(text.split('$'));
    let piece = |(at, piece): (usize, &&str)| match at % 2 {
        1 if at + 1 == pieces.len() => format!("${piece}"),
        1 if piece.is_empty() => "$".into(),
        1 => typeset(piece),
        _ => piece.to_string(),
    };
    pieces.iter().enumerate().map(piece).collect()
}
