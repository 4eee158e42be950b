//! Stored figures, as the experiment's `[figure.NAME]` tables want them drawn.

use crate::outcome::Record;
use common::wording::{listed, parts};
use experiment::{AxisScale, FigureStyle, suggest};
use figure::{Axis, Figure, Layer, Panel, typeset};
use std::collections::{BTreeMap, BTreeSet};

impl Record {
    fn styles(&self) -> BTreeMap<String, FigureStyle> {
        serde_json::from_value(self.experiment["figure"].clone()).unwrap_or_default()
    }

    /// The figures as they are drawn: styled, and with their formulas typeset.
    pub fn styled_figures(&self) -> Vec<Figure> {
        let (styles, plain) = (self.styles(), FigureStyle::default());
        let styled = |figure: &Figure| {
            self.styled(figure.clone(), styles.get(&figure.name).unwrap_or(&plain))
        };
        self.outcome.figures.iter().map(styled).collect()
    }

    /// The key of each part of a style that names nothing in the figures, and the cure.
    pub fn unused_styles(&self) -> Vec<(String, String)> {
        let (figures, mut unused) = (&self.outcome.figures, Vec::new());
        for (name, style) in self.styles() {
            let Some(figure) = figures.iter().find(|figure| figure.name == name) else {
                let names = Vec::from_iter(figures.iter().map(|figure| figure.name.as_str()));
                let message =
                    format!("these results have no figure `{name}`; {}", suggest(&name, &names));
                unused.push((format!("figure.{name}"), message));
                continue;
            };
            let curves = figure
                .panels
                .iter()
                .flat_map(|panel| panel.layers.iter().map(move |layer| full_name(panel, layer)));
            let curves = Vec::from_iter(curves.flatten());
            let all = listed(
                BTreeSet::from_iter(curves.iter().flatten())
                    .into_iter()
                    .take(40)
                    .map(|part| format!("\"{part}\"")),
            );
            let chosen =
                style.series.iter().enumerate().map(|(at, entry)| (format!("series.{at}"), entry));
            for (key, entry) in
                chosen.chain(style.labels.keys().map(|entry| ("labels".into(), entry)))
            {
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

    fn styled(&self, mut figure: Figure, style: &FigureStyle) -> Figure {
        if !style.series.is_empty() {
            figure.panels = chosen(figure.panels, &style.series);
        }
        figure.title = style.title.as_deref().map_or(figure.title, with_formulas);
        for (index, panel) in figure.panels.iter_mut().enumerate() {
            let title = style.panel_titles.get(index);
            panel.title = title
                .map_or_else(|| self.worded(&panel.title, style), |title| with_formulas(title));
            // A map has the extent of its tiles.
            let is_map = panel.layers.iter().any(|layer| layer.series().is_none());
            restyle(
                &mut panel.x,
                &style.x_label,
                (!is_map).then_some((style.x_scale, &style.x_range)),
            );
            restyle(
                &mut panel.y,
                &style.y_label,
                (!is_map).then_some((style.y_scale, &style.y_range)),
            );
            let legend =
                panel.layers.iter_mut().filter_map(|layer| Some(&mut layer.series_mut()?.label));
            for label in legend.chain(panel.x.ticks.iter_mut().map(|(_, label)| label)) {
                *label = self.worded(label, style);
            }
        }
        figure
    }

    /// A curve's name, in the style's words and with its formulas set.
    fn worded(&self, name: &str, style: &FigureStyle) -> String {
        let renamed =
            |name: &str| style.labels.iter().find(|(old, _)| squeezed(old) == squeezed(name));
        let part = |part: String| match renamed(&part) {
            Some((_, new)) => with_formulas(new),
            None if part.starts_with("k = ") || self.is_formula(&part) => typeset(&part),
            None => part,
        };
        renamed(name).map_or_else(
            || listed(parts(name).into_iter().map(part)),
            |(_, new)| with_formulas(new),
        )
    }

    /// Whether this is the formula of some rule's votes.
    pub(super) fn is_formula(&self, text: &str) -> bool {
        let rule = &self.experiment["rule"];
        rule.as_array().into_iter().flatten().chain([rule]).any(|rule| rule["votes"] == text)
    }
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

type Spacing<'a> = (Option<AxisScale>, &'a Option<Vec<f64>>);

fn restyle(axis: &mut Axis, label: &Option<String>, spacing: Option<Spacing>) {
    if let Some(label) = label {
        axis.label = with_formulas(label);
    }
    let Some((scale, range)) = spacing else { return };
    axis.log = scale.map_or(axis.log, |scale| scale == AxisScale::Log);
    if let Some(&[low, high]) = range.as_deref() {
        (axis.range, axis.log) = (Some((low, high)), axis.log && low > 0.0);
    }
}

fn squeezed(text: &str) -> String {
    text.replace(' ', "")
}

/// The parts of a layer's name, with those that its panel's title holds for it.
fn full_name(panel: &Panel, layer: &Layer) -> Option<Vec<String>> {
    let series = layer.series()?;
    let is_own_tick = |(x, _): &&(f64, String)| {
        panel.x.label.is_empty() && series.colour == Some(*x as usize) && *x >= 0.0
    };
    let tick = panel.x.ticks.iter().find(is_own_tick).map_or("", |(_, label)| label);
    Some(parts(&listed([&series.label, tick, &panel.title])))
}

/// Whether every part of an entry is among the parts of a name.
fn names(entry: &str, name: &[String]) -> bool {
    parts(entry).iter().all(|part| name.iter().any(|own| squeezed(own) == squeezed(part)))
}

/// The wanted curves, with the lines of their colours. Panels that only crowding had parted are joined.
fn chosen(panels: Vec<Panel>, wanted: &[String]) -> Vec<Panel> {
    let mut kept: Vec<(Panel, usize)> = Vec::new();
    for mut panel in panels {
        let is_wanted = |layer: &&Layer| {
            full_name(&panel, layer)
                .is_some_and(|name| wanted.iter().any(|entry| names(entry, &name)))
        };
        let colours = BTreeSet::from_iter(
            panel.layers.iter().filter(is_wanted).filter_map(|layer| layer.series()?.colour),
        );
        if colours.is_empty() {
            continue;
        }
        let mut layers = std::mem::take(&mut panel.layers);
        layers.retain(|layer| {
            layer
                .series()
                .and_then(|series| series.colour)
                .is_none_or(|colour| colours.contains(&colour))
        });
        let is_map = layers.iter().any(|layer| layer.series().is_none());
        let is_same =
            |last: &Panel| (&last.title, &last.x, &last.y) == (&panel.title, &panel.x, &panel.y);
        if is_map || !kept.last().is_some_and(|(last, _)| is_same(last)) {
            kept.push((panel, 0));
        }
        let Some((panel, count)) = kept.last_mut() else { continue };
        // The colours of a map's dots are those of its regions.
        for colour in layers
            .iter_mut()
            .filter(|_| !is_map)
            .filter_map(|layer| layer.series_mut()?.colour.as_mut())
        {
            *colour = *count + colours.range(..*colour).count();
        }
        *count += colours.len();
        panel.layers.extend(layers);
    }
    kept.into_iter().map(|(panel, _)| panel).collect()
}
