//! How the error falls with more rows, and where it may end.

use super::text::{aligned, rate, span};
use super::{Input, Report};
use crate::options::CurveSizes;
use crate::{Bounded, Criterion, Curve, CurvePoint, LearningCurves, learning_curves};
use common::{Estimate, Message, Observer, OptionName, Result, ensure};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use serde_json::{Value, json};

/// A curve is not extrapolated further than this many times the rows.
const FARTHEST: usize = 1000;
/// The number of steps in which an extrapolation is drawn.
const DRAWN_STEPS: u32 = 24;

/// The learning curves of a table, and how far they are extrapolated.
pub struct Curves {
    /// The curves.
    pub found: LearningCurves,
    rows: usize,
    /// The sizes to extrapolate to, ascending.
    targets: Vec<usize>,
}

impl Input {
    /// Measures the risk at some sizes, and extrapolates it to others.
    pub fn curves(
        &self,
        CurveSizes { m, to }: CurveSizes,
        observer: &dyn Observer,
    ) -> Result<Report<Curves>> {
        let rows = self.data.rows();
        let largest = m.iter().flatten().copied().max().unwrap_or(rows - 1);
        if largest >= rows {
            let cause = format!(
                "m = {largest} is too large: one of the {rows} rows is held out, so at most {} remain",
                rows - 1
            );
            return Err(Message::from(cause)
                .give(OptionName::To.with(largest), "to extrapolate")
                .into());
        }
        let most = largest.min(self.data.fewest_others());
        let rules = self.rules(if most < 5 { &[1] } else { &[1, 5] }, Criterion::Error)?;
        let k = rules.ks[rules.ks.len() - 1];
        ensure!(
            k <= largest,
            "k = {k} needs at least {k} reference rows, but m is at most {largest}"
        );
        let targets = to.unwrap_or(vec![2 * rows, 10 * rows]);
        if !targets.iter().all(|m| (rows..=FARTHEST * rows).contains(m)) {
            let cause = format!(
                "a size to extrapolate to must be from the table's {rows} rows to {FARTHEST} times that"
            );
            return Err(Message::from(cause)
                .give(OptionName::M, "to measure smaller sizes")
                .into());
        }

        let found = learning_curves(&self.data, &self.distance, &rules, m.as_deref(), observer)?;
        let curves = Curves { found, rows, targets };
        let (json, text) = curves.json_and_text();
        Ok(self.report(curves, json, text))
    }
}

impl Curves {
    fn is_extended(&self) -> bool {
        self.found.curves.iter().any(|curve| curve.forecast.is_ok())
    }

    fn json_and_text(&self) -> (Value, String) {
        let LearningCurves { curves, bayes_risk, is_bound_learned } = &self.found;
        let measured = |at: &CurvePoint| {
            let source = if at.exact {
                "all subsets".into()
            } else {
                format!("sampled, on {} rows", at.rows_held_out)
            };
            [at.m.to_string(), rate(at.risk), format!("± {}", rate(at.std_error)), source]
        };
        let extrapolated = |m, Bounded { value, low, high }| {
            [m, rate(value), span(low, high), "extrapolated".into()]
        };
        let mut extrapolation = Vec::new();
        let mut limits = Vec::new();
        let mut withheld = Vec::new();
        let mut text = String::new();
        for curve @ Curve { k, points, forecast } in curves {
            let mut cells = Vec::from_iter(points.iter().map(measured));
            let mut lacking = "extrapolation";
            if let Ok(forecast) = forecast {
                lacking = "estimate of R∞";
                for &m in &self.targets {
                    let risk @ Bounded { value, low, high } = forecast.at(m as f64);
                    extrapolation
                        .push(json!({ "k": k, "m": m, "risk": value, "low": low, "high": high }));
                    cells.push(extrapolated(m.to_string(), risk));
                }
            }
            let mut note = String::new();
            match curve.limit() {
                Ok(limit @ Bounded { value, low, high }) => {
                    limits.push(json!({ "k": k, "risk": value, "low": low, "high": high }));
                    cells.push(extrapolated("∞".into(), limit));
                }
                Err(reason) => {
                    withheld.push(json!({ "k": k, "reason": reason.to_string() }));
                    note = format!("  No {lacking}: {reason}.\n");
                }
            }
            let table = aligned(&["m", "risk", "std. error or 90% interval", "from"], cells);
            text += &format!("k = {k}:\n{table}\n{note}\n");
        }
        if self.is_extended() {
            text += "An extrapolation assumes that the classes have no structure finer than these rows show.\n";
        }
        text += &format!(
            "The Bayes risk, the least error of any classifier, is at most {}, going by the best k{}.\n\
             It may be far less: a table gives no lower bound.",
            rate(*bayes_risk),
            if *is_bound_learned { "\nin a learned metric (see learn-metric)" } else { "" }
        );
        let json = json!({
            "curve": Vec::from_iter(curves.iter().flat_map(|curve| &curve.points)),
            "extrapolation": extrapolation,
            "limit_risk": limits,
            "not_extrapolated": withheld,
            "bayes_risk": { "high": bayes_risk },
            "bayes_risk_from_learned_metric": is_bound_learned,
        });
        (json, text)
    }

    /// The curves as a figure.
    pub fn figure(&self) -> Figure {
        let start = self.rows as f64;
        let end = self.targets.last().filter(|_| self.is_extended()).map_or(start, |&m| m as f64);
        let point = |m, value, (low, high): (f64, f64)| {
            Point(m, 100.0 * value, Some((100.0 * low.max(0.0), 100.0 * high)))
        };
        let measured = |at: &CurvePoint| {
            point(
                at.m as f64,
                at.risk,
                Estimate { value: at.risk, std_error: at.std_error }.interval(),
            )
        };
        let first = self.found.curves[0].points.first().map_or(start, |point| point.m as f64);
        let bound = [first, end].map(|m| Point::at(m, 100.0 * self.found.bayes_risk));
        let mut layers = vec![Layer::Dashed(Series::new("Bayes risk, at most", None, bound))];
        for (colour, Curve { k, points, forecast }) in self.found.curves.iter().enumerate() {
            if let Ok(forecast) = forecast {
                let ahead = (0..=DRAWN_STEPS).map(|step| {
                    let m =
                        start * libm::pow(end / start, f64::from(step) / f64::from(DRAWN_STEPS));
                    let Bounded { value, low, high } = forecast.at(m);
                    point(m, value, (low, high))
                });
                let series = Series::new("", colour, ahead);
                layers.extend([Layer::Band(series.clone()), Layer::Dashed(series)]);
            }
            layers.push(Layer::JoinedPoints(Series::new(
                format!("k = {k}"),
                colour,
                points.iter().map(measured),
            )));
        }
        let title = if self.is_extended() {
            "Measured (95% bars) and extrapolated (90% bands)"
        } else {
            ""
        };
        let panel = Panel {
            title: title.into(),
            x: Axis::log("reference rows, m"),
            y: Axis::linear("error (%)"),
            layers,
        };
        Figure::new("curve", "Learning curve", "", vec![panel])
    }
}
