//! The measured c2 against p, over the predicted curve.

use super::analysis::{Analysis, TrendFit};
use crate::questions::prelude::*;
use theory::d_n;

/// The straight pieces of a curve, which then looks smooth.
const STEPS: u32 = 40;

/// p is placed at 1 − 1/p, so that ∞ fits and conjugate exponents mirror each other.
fn place(p: f64) -> f64 {
    1.0 - 1.0 / p
}

fn curve(height: impl Fn(f64) -> f64) -> impl Iterator<Item = Point> {
    let places = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    places.map(move |x| Point::at(x, height(1.0 / (1.0 - x))))
}

/// Each setting's c2 is scaled so that the paper's prediction is ±D_n(p).
pub fn panel(case: &[Analysis]) -> Option<Panel> {
    let n = Some(case[0].setting.dimension()).filter(|n| *n > 1)?;
    let mut measured = Vec::new();
    let mut corrected = Vec::new();
    let mut signs = Vec::new();
    for (colour, one) in case.iter().enumerate() {
        let Some(curvature) = one.predicted.curvature() else { continue };
        let main = one.main().metric;
        let euclidean = curvature.c2(2.0, main.matrix()).value;
        let scale = d_n(n, 2.0) / euclidean.abs();
        let point = |it: &TrendFit| Some(Point::measured(place(it.metric.p), it.c2?.scaled(scale)));
        let alike = one.fits.iter().filter(|it| it.metric.weights == main.weights);
        let label = one.setting.rule_label().and(&main.weights);
        let series = Series::new(label.clone(), colour, alike.filter_map(point));
        if series.points.len() < 2 || !scale.is_finite() {
            continue;
        }
        measured.push(Layer::Points(series));
        signs.push(euclidean.signum());
        if curvature.has_faces() {
            let points = curve(|p| scale * curvature.rough_c2(p)(main.matrix()));
            corrected.push(Layer::Line(Series::new(
                Label::from("with the faces").and(label),
                colour,
                points,
            )));
        }
    }
    // Where c₂ is negative, p = 2 is the worst choice, and the curve must show it.
    let printed = |(sign, label): (f64, &str)| {
        let series = Series::new(label, None, curve(|p| sign * d_n(n, p)));
        let layer = if corrected.is_empty() { Layer::Line } else { Layer::Dashed };
        signs.contains(&sign).then(|| layer(series))
    };
    let printed = [(1.0, "the paper: Dₙ(p)"), (-1.0, "the paper: −Dₙ(p)")].map(printed);
    let layers = Vec::from_iter(printed.into_iter().flatten().chain(corrected).chain(measured));
    let ticks = [1.0, 1.25, 1.5, 2.0, 3.0, 5.0, f64::INFINITY].map(|p| (place(p), exponent(p)));
    let label = case[0].setting.case_label();
    (!layers.is_empty()).then(|| Panel {
        title: if label.is_empty() { format!("n = {n}").into() } else { label },
        x: Axis { ticks: ticks.to_vec(), ..Axis::linear("exponent p of the metric") },
        y: Axis::linear("c₂, scaled"),
        layers,
    })
}
