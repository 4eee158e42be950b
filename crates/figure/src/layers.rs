//! Drawing the data.

use super::canvas::{Area, Canvas, Spot, Tiles};
use super::encode::Pixel;
use super::scale::{Scale, extent};
use super::{Grid, Layer, Point, Series, style};
use std::collections::{BTreeMap, BTreeSet};

/// A rectangle with its two scales.
pub struct Plot {
    pub area: Area,
    pub x: Scale,
    pub y: Scale,
}

impl Layer {
    /// Its points, unless it is a map.
    pub fn series(&self) -> Option<&Series> {
        match self {
            Self::Points(series)
            | Self::JoinedPoints(series)
            | Self::Dots(series)
            | Self::Stars(series)
            | Self::Line(series)
            | Self::Dashed(series)
            | Self::Band(series) => Some(series),
            Self::Heat(_) | Self::Regions(_) => None,
        }
    }

    /// The same, to be changed.
    pub fn series_mut(&mut self) -> Option<&mut Series> {
        match self {
            Self::Points(series)
            | Self::JoinedPoints(series)
            | Self::Dots(series)
            | Self::Stars(series)
            | Self::Line(series)
            | Self::Dashed(series)
            | Self::Band(series) => Some(series),
            Self::Heat(_) | Self::Regions(_) => None,
        }
    }

    pub(super) fn grid(&self) -> Option<&Grid> {
        match self {
            Self::Heat(grid) | Self::Regions(grid) => Some(grid),
            _ => None,
        }
    }

    /// Draws the layer's sample in a legend, `half` to each side of a spot.
    pub(super) fn draw_sample(&self, canvas: &mut Canvas, (x, y): Spot, half: f64) {
        let Some(index) = self.series().map(|series| series.colour) else { return };
        let (colour, line) = (style::colour(index), vec![(x - half, y), (x + half, y)]);
        match self {
            Self::JoinedPoints(_) => canvas.line(line, JOIN_WIDTH, colour),
            Self::Line(_) => canvas.line(line, LINE_WIDTH, colour),
            Self::Dashed(_) => canvas.dashed(line, DASH_WIDTH, colour),
            Self::Stars(_) => style::star(canvas, (x, y), 7.0, index),
            Self::Band(_) => {
                let corners = [(-half, -5.0), (half, -5.0), (half, 5.0), (-half, 5.0)];
                canvas.shade(corners.map(|(dx, dy)| (x + dx, y + dy)).into(), colour);
            }
            _ => {}
        }
        match self {
            Self::Points(_) | Self::JoinedPoints(_) => style::marker(canvas, (x, y), MARKER, index),
            Self::Dots(_) => style::marker(canvas, (x, y), 2.5, index),
            _ => {}
        }
    }
}

impl Grid {
    /// The scale of the colour bar.
    pub(super) fn scale(&self) -> Scale {
        let ends = extent(self.rows.iter().flatten().flatten().copied());
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        // A few high tiles would leave the rest one colour. Tails that vanish should look empty.
        let is_log = low > 0.0 && (5.0..500.0).contains(&(high / low));
        Scale::new(is_log, [], &[low, high])
    }
}

const MARKER: f64 = 3.4;
const LINE_WIDTH: f64 = 1.6;
const DASH_WIDTH: f64 = 1.3;
const JOIN_WIDTH: f64 = 1.1;
const BOUNDARY_WIDTH: f64 = 0.7;

/// The part of a segment that lies in the unit square, give or take rounding (Liang and Barsky).
fn clipped(from: Spot, to: Spot) -> Option<[Spot; 2]> {
    let (mut first, mut last) = (0.0f64, 1.0f64);
    for (start, end) in [(from.0, to.0), (from.1, to.1)] {
        let [low, high] = [-1e-9, 1.0 + 1e-9].map(|edge| (edge - start) / (end - start));
        (first, last) = (first.max(low.min(high)), last.min(low.max(high)));
    }
    let at = |share: f64| (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
    (first <= last).then(|| [at(first), if last == 1.0 { to } else { at(last) }])
}

impl Plot {
    pub fn draw(&self, canvas: &mut Canvas, layers: &[Layer]) {
        let is_dark = layers.iter().any(|layer| matches!(layer, Layer::Heat(_)));
        for (layer, covers) in layers.iter().zip(self.covers(layers)) {
            self.draw_layer(canvas, layer, MARKER + 1.9 * covers.min(2) as f64, is_dark);
        }
    }

    /// For each layer, how many later ones hide most of its markers. It is drawn larger by as much.
    fn covers(&self, layers: &[Layer]) -> Vec<usize> {
        let mut taken: BTreeMap<(i32, i32), usize> = BTreeMap::new();
        let mut covers = vec![0; layers.len()];
        for (layer, covers) in layers.iter().zip(&mut covers).rev() {
            let (Layer::Points(series) | Layer::JoinedPoints(series)) = layer else { continue };
            let pixels = BTreeSet::from_iter(self.spots(series).map(|(x, y)| (x as i32, y as i32)));
            let depth =
                |&(x, y): &(i32, i32)| taken.range((x, y - 1)..=(x, y + 1)).map(|(_, n)| n).sum();
            let mut depths: Vec<usize> = pixels.iter().map(depth).collect();
            depths.sort_unstable();
            *covers = depths.get(depths.len() / 4).copied().unwrap_or(0);
            pixels.into_iter().for_each(|pixel| *taken.entry(pixel).or_default() += 1);
        }
        covers
    }

    fn draw_layer(&self, canvas: &mut Canvas, layer: &Layer, radius: f64, is_dark: bool) {
        match layer {
            Layer::Points(series) => self.markers(canvas, series, radius, is_dark),
            Layer::JoinedPoints(series) => {
                for path in self.paths(series) {
                    canvas.line(path, JOIN_WIDTH, style::colour(series.colour));
                }
                self.markers(canvas, series, radius, is_dark);
            }
            Layer::Dots(series) => {
                let radius = if series.points.len() > 300 { 1.4 } else { 2.0 };
                // A dot that another hides would only add bytes.
                let mut taken = BTreeSet::new();
                for at in self.spots(series).filter(|&(x, y)| taken.insert((x as i32, y as i32))) {
                    style::marker(canvas, at, radius, series.colour);
                }
            }
            Layer::Stars(series) => {
                self.spots(series).for_each(|at| style::star(canvas, at, 9.0, series.colour));
            }
            Layer::Line(series) => {
                for path in self.paths(series) {
                    canvas.line(path, LINE_WIDTH, style::colour(series.colour));
                }
            }
            Layer::Dashed(series) => {
                for path in self.paths(series) {
                    canvas.dashed(path, DASH_WIDTH, style::colour(series.colour));
                }
            }
            Layer::Band(series) => {
                let bars = Vec::from_iter(series.points.iter().filter_map(|point| self.bar(point)));
                let (lows, highs) = (bars.iter().map(|bar| bar[0]), bars.iter().map(|bar| bar[1]));
                canvas.shade(lows.chain(highs.rev()).collect(), style::colour(series.colour));
            }
            Layer::Heat(grid) => {
                let scale = grid.scale();
                self.tiles(canvas, grid, |value| scale.fraction(value).map(style::heat));
            }
            Layer::Regions(grid) => self.regions(canvas, grid),
        }
    }

    /// Where a point lies, as fractions of the axes. It may be outside them.
    fn fractions(&self, &Point(x, y, _): &Point) -> Option<Spot> {
        Some((self.x.fraction(x)?, self.y.fraction(y)?))
    }

    /// The nearest place inside the frame.
    fn inside(&self, (x, y): Spot) -> Spot {
        (self.area.x(x.clamp(0.0, 1.0)), self.area.y(y.clamp(0.0, 1.0)))
    }

    fn spot(&self, x: f64, y: f64) -> Option<Spot> {
        self.fractions(&Point::at(x, y)).map(|at| self.inside(at))
    }

    fn is_inside(&self, point: &Point) -> bool {
        self.fractions(point).is_some_and(|at| clipped(at, at).is_some())
    }

    fn spots(&self, series: &Series) -> impl Iterator<Item = Spot> {
        let inside = series.points.iter().filter(|point| self.is_inside(point));
        inside.filter_map(|&Point(x, y, _)| self.spot(x, y))
    }

    /// The stretches of a line. It breaks outside the frame, and at a point that a log axis cannot show.
    fn paths(&self, series: &Series) -> Vec<Vec<Spot>> {
        let mut paths: Vec<Vec<Spot>> = Vec::new();
        for pair in series.points.windows(2) {
            let ends = self.fractions(&pair[0]).zip(self.fractions(&pair[1]));
            let Some(piece) = ends.and_then(|(from, to)| clipped(from, to)) else { continue };
            let [from, to] = piece.map(|at| self.inside(at));
            match paths.last_mut().filter(|path| path.last() == Some(&from)) {
                Some(path) => path.push(to),
                None => paths.push(vec![from, to]),
            }
        }
        paths
    }

    fn regions(&self, canvas: &mut Canvas, grid @ Grid { x, y, .. }: &Grid) {
        let corners = self.spot(x.0, y.1).zip(self.spot(x.1, y.0));
        let Some(((left, top), (right, bottom))) = corners else { return };
        let area = Area { left, top, right, bottom };
        for (region, outline) in grid.outlines() {
            let mut outline =
                Vec::from_iter(outline.into_iter().map(|(x, y)| (area.x(x), area.y(y))));
            canvas.polygon(outline.clone(), region.map_or(style::PAPER, style::pale));
            outline.push(outline[0]);
            canvas.line(outline, BOUNDARY_WIDTH, style::NEUTRAL);
        }
        canvas.outline(self.area);
    }

    /// The ends of a point's interval. On a log axis, one that reaches zero runs to the frame.
    fn bar(&self, &Point(x, y, range): &Point) -> Option<[Spot; 2]> {
        let ((low, high), (across, _)) = (range?, self.spot(x, y)?);
        Some([low, high].map(|end| self.spot(x, end).unwrap_or((across, self.area.bottom))))
    }

    fn markers(&self, canvas: &mut Canvas, series: &Series, radius: f64, is_dark: bool) {
        let radius = if series.points.len() > 40 { 0.7 * radius } else { radius };
        let inside = series.points.iter().filter(|point| self.is_inside(point));
        for [(x, low), (_, high)] in inside.filter_map(|point| self.bar(point)) {
            // The marker hides a shorter bar.
            if low - high > radius {
                let cap = |y| [(x, y), (x - radius, y), (x + radius, y), (x, y)];
                canvas.line([cap(low), cap(high)].concat(), 1.0, style::colour(series.colour));
            }
        }
        for at in self.spots(series) {
            if is_dark {
                style::silhouette(canvas, at, radius + 1.3, series.colour, style::PAPER);
            }
            style::marker(canvas, at, radius, series.colour);
        }
    }

    fn tiles(&self, canvas: &mut Canvas, grid: &Grid, colour: impl Fn(f64) -> Option<Pixel>) {
        let columns = grid.rows.iter().map(Vec::len).max().unwrap_or(0);
        let corners = self.spot(grid.x.0, grid.y.1).zip(self.spot(grid.x.1, grid.y.0));
        let Some(((left, top), (right, bottom))) = corners.filter(|_| columns > 0) else { return };
        let mut colours = Vec::new();
        for row in grid.rows.iter().rev() {
            colours.extend((0..columns).map(|column| colour((*row.get(column)?)?)));
        }
        canvas.tiles.push(Tiles { area: Area { left, top, right, bottom }, columns, colours });
    }
}
