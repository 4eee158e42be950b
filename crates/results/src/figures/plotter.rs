//! Points are dealt out to panels and curves by their labels, in the order in which they come.

use common::Estimate;
use figure::{Axis, Label, Layer, Panel, Point, Series};
use indexmap::IndexMap;

/// Panels in the making, which share their axes.
#[derive(Debug, Default)]
pub struct Plotter {
    is_scatter: bool,
    panels: IndexMap<Label, IndexMap<Label, PlottedCurve>>,
}

/// All that one colour shows in a panel. A curve with no measurement is grey.
#[derive(Debug, Default)]
pub struct PlottedCurve {
    /// Measurements.
    pub points: Vec<Point>,
    /// A prediction.
    pub line: Vec<Point>,
    /// A bound, a limit or a fit.
    pub dashes: Vec<Point>,
    /// Measurements that stand out.
    pub stars: Vec<Point>,
}

/// The axis of the sample size.
pub fn size_axis() -> Axis {
    Axis { key: Some("m".into()), ..Axis::log("sample size m") }
}

impl PlottedCurve {
    /// Adds a measurement, if there is one.
    pub fn measured(&mut self, x: f64, y: impl Into<Option<Estimate>>) -> &mut Self {
        self.points.extend(y.into().map(|y| Point::measured(x, y)));
        self
    }

    /// Adds a point of the bound or limit, if there is one.
    pub fn dashed(&mut self, x: f64, y: impl Into<Option<f64>>) -> &mut Self {
        // Several curves may each give the line that they share.
        let point = y.into().map(|y| Point::at(x, y));
        self.dashes.extend(point.filter(|point| !self.dashes.contains(point)));
        self
    }
}

impl Plotter {
    /// A plotter whose measurements are not joined by lines.
    pub fn scatter() -> Self {
        Self { is_scatter: true, ..Self::default() }
    }

    /// The curve with this label in the panel with this title. Either is added if it is new.
    pub fn curve(&mut self, title: impl Into<Label>, label: impl Into<Label>) -> &mut PlottedCurve {
        self.panels.entry(title.into()).or_default().entry(label.into()).or_default()
    }

    /// Whether every measurement is above zero, so that a logarithmic axis would lose none.
    pub fn is_positive(&self) -> bool {
        let curves = self.panels.values().flat_map(IndexMap::values);
        curves.flat_map(|curve| &curve.points).all(|point| point.1 > 0.0)
    }

    /// The finished panels.
    pub fn panels(self, x: Axis, y: Axis) -> Vec<Panel> {
        let marks = if self.is_scatter { Layer::Points } else { Layer::JoinedPoints };
        let panel = |(title, curves)| Panel {
            title,
            x: x.clone(),
            y: y.clone(),
            layers: layers(curves, marks),
        };
        self.panels.into_iter().map(panel).filter(|panel| !panel.layers.is_empty()).collect()
    }

    /// The same, against the sample size.
    pub fn against_size(self, y: Axis) -> Vec<Panel> {
        self.panels(size_axis(), y)
    }
}

fn layers(curves: IndexMap<Label, PlottedCurve>, marks: fn(Series) -> Layer) -> Vec<Layer> {
    let mut colours = 0..;
    let mut layers = Vec::new();
    for (label, PlottedCurve { points, line, dashes, stars }) in curves {
        let colour = if points.is_empty() { None } else { colours.next() };
        let line_label = if points.is_empty() { label.clone() } else { Label::default() };
        layers.extend([
            Layer::Line(Series::new(line_label.clone(), colour, line)),
            Layer::Dashed(Series::new(line_label, colour, dashes)),
            marks(Series::new(label, colour, points)),
            Layer::Stars(Series::new("", colour, stars)),
        ]);
    }
    layers.retain(|layer| layer.series().is_some_and(|series| !series.points.is_empty()));
    // Lines go behind the measurements.
    layers.sort_by_key(|layer| !matches!(layer, Layer::Line(_) | Layer::Dashed(_)));
    layers
}
