//! How the error falls with more rows, and where it may end.

use super::text::{aligned, rate, span};
use super::{Input, Report};
use crate::options::CurveSizes;
use crate::{Bounded, Criterion, Curve, CurvePoint, Forecast, NoForecast, learning_curves};
use common::{Estimate, Message, Observer, OptionName, Result, ensure};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use serde::Serialize;
use std::fmt;

/// A curve is not extrapolated further than this many times the rows.
const FARTHEST: usize = 1000;
/// The number of steps in which an extrapolation is drawn.
const DRAWN_STEPS: u32 = 24;

/// No table can prove a lower bound on the Bayes risk.
#[derive(Clone, Debug, Serialize)]
struct UpperBound {
    high: f64,
}

/// The learning curves, their extrapolations, and a bound on the Bayes risk.
#[derive(Clone, Debug, Serialize)]
pub struct Curves {
    curve: Vec<CurvePoint>,
    extrapolation: Vec<Extrapolated>,
    limit_risk: Vec<Extrapolated>,
    not_extrapolated: Vec<Withheld>,
    bayes_risk: UpperBound,
    bayes_risk_from_learned_metric: bool,
    #[serde(skip)]
    forecasts: Vec<(usize, Option<Forecast>)>,
    /// The table's size, and the largest to extrapolate to.
    #[serde(skip)]
    ahead: [f64; 2],
}

#[derive(Clone, Debug, Serialize)]
struct Extrapolated {
    k: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    m: Option<usize>,
    risk: f64,
    low: f64,
    high: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Withheld {
    k: usize,
    reason: String,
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
        let mut curves = Curves {
            curve: Vec::new(),
            extrapolation: Vec::new(),
            limit_risk: Vec::new(),
            not_extrapolated: Vec::new(),
            bayes_risk: UpperBound { high: found.bayes_risk },
            bayes_risk_from_learned_metric: found.is_bound_learned,
            forecasts: Vec::new(),
            ahead: [rows, targets.last().copied().unwrap_or(rows)].map(|m| m as f64),
        };
        found.curves.into_iter().for_each(|curve| curves.add(curve, &targets));
        Ok(self.report(curves))
    }
}

impl Curves {
    fn add(&mut self, Curve { k, points, forecast }: Curve, targets: &[usize]) {
        self.curve.extend(points);
        let extrapolated =
            |m, Bounded { value, low, high }| Extrapolated { k, m, risk: value, low, high };
        if let Ok(forecast) = &forecast {
            self.extrapolation
                .extend(targets.iter().map(|&m| extrapolated(Some(m), forecast.at(m as f64))));
        }
        match forecast.as_ref().map_err(NoForecast::clone).and_then(Forecast::limit) {
            Ok(limit) => self.limit_risk.push(extrapolated(None, limit)),
            Err(reason) => self.not_extrapolated.push(Withheld { k, reason: reason.to_string() }),
        }
        self.forecasts.push((k, forecast.ok()));
    }

    /// The curves as a figure.
    pub fn figure(&self) -> Figure {
        let [start, end] = self.ahead;
        let sizes = (0..=DRAWN_STEPS)
            .map(|step| start * libm::pow(end / start, f64::from(step) / f64::from(DRAWN_STEPS)));
        let point = |m: f64, value: f64, (low, high): (f64, f64)| {
            Point(m, 100.0 * value, Some((100.0 * low.max(0.0), 100.0 * high)))
        };
        let is_extended = !self.extrapolation.is_empty();
        let across = [
            self.curve.first().map_or(start, |point| point.m as f64),
            if is_extended { end } else { start },
        ];
        let bound = across.map(|m| Point::at(m, 100.0 * self.bayes_risk.high));
        let mut layers = vec![Layer::Dashed(Series::new("Bayes risk, at most", None, bound))];
        for (colour, (k, forecast)) in self.forecasts.iter().enumerate() {
            if let Some(forecast) = forecast {
                let ahead = sizes.clone().map(|m| (m, forecast.at(m)));
                let series = Series::new(
                    "",
                    colour,
                    ahead.map(|(m, risk)| point(m, risk.value, (risk.low, risk.high))),
                );
                layers.extend([Layer::Band(series.clone()), Layer::Dashed(series)]);
            }
            let measured = |at: &CurvePoint| {
                point(
                    at.m as f64,
                    at.risk,
                    Estimate { value: at.risk, std_error: at.std_error }.interval(),
                )
            };
            let measured = self.curve.iter().filter(|at| at.k == *k).map(measured);
            layers.push(Layer::JoinedPoints(Series::new(format!("k = {k}"), colour, measured)));
        }
        let title =
            if is_extended { "Measured (95% bars) and extrapolated (90% bands)" } else { "" };
        let (x, y) = (Axis::log("reference rows, m"), Axis::linear("error (%)"));
        Figure {
            name: "curve".into(),
            title: "Learning curve".into(),
            caption: String::new(),
            panels: vec![Panel { title: title.into(), x, y, layers }],
        }
    }
}

impl fmt::Display for Curves {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (k, forecast) in &self.forecasts {
            let measured = self.curve.iter().filter(|at| at.k == *k).map(|at| {
                let source = if at.exact {
                    "all subsets".into()
                } else {
                    format!("sampled, on {} rows", at.rows_held_out)
                };
                [at.m.to_string(), rate(at.risk), format!("± {}", rate(at.std_error)), source]
            });
            let extrapolated =
                self.extrapolation.iter().chain(&self.limit_risk).filter(|at| at.k == *k).map(
                    |at| {
                        [
                            at.m.map_or("∞".into(), |m| m.to_string()),
                            rate(at.risk),
                            span(at.low, at.high),
                            "extrapolated".into(),
                        ]
                    },
                );
            let headings = ["m", "risk", "std. error or 90% interval", "from"];
            writeln!(out, "k = {k}:\n{}", aligned(&headings, measured.chain(extrapolated)))?;
            for Withheld { reason, .. } in self.not_extrapolated.iter().filter(|at| at.k == *k) {
                writeln!(
                    out,
                    "  No {}: {reason}.",
                    if forecast.is_some() { "estimate of R∞" } else { "extrapolation" }
                )?;
            }
            writeln!(out)?;
        }
        if !self.extrapolation.is_empty() {
            writeln!(
                out,
                "An extrapolation assumes that the classes have no structure finer than these rows show."
            )?;
        }
        write!(
            out,
            "The Bayes risk, the least error of any classifier, is at most {}, going by the best k{}.\n\
             It may be far less: a table gives no lower bound.",
            rate(self.bayes_risk.high),
            if self.bayes_risk_from_learned_metric {
                "\nin a learned metric (see learn-metric)"
            } else {
                ""
            }
        )
    }
}
