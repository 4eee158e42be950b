//! `repro curve`.

use super::input::{Counts, Options};
use super::output::{Bar, Destination, aligned, rate, span};
use anyhow::{Context, Result, bail, ensure};
use estimator::data::{
    Bounded, Curve, CurvePoint, Forecast, Geometry, Unsupported, learning_curves,
};
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

/// A curve is not extrapolated further than this many times the rows.
const FARTHEST: usize = 1000;

/// Show how the error falls with more rows, where it ends, and bounds on the Bayes risk
///
/// The curve is the average over all subsets of each size. Without --k, it is for k = 1 and 5.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro curve iris.csv --k 1 --m 10,100 --figure curve.svg")]
pub struct LearningCurve {
    /// Numbers of reference rows [default: nine, from a sixteenth of the rows to all but one]
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    m: Option<Counts>,

    /// Numbers of rows to extrapolate to [default: twice and ten times the table's]
    #[arg(long, value_name = "LIST", value_parser = Counts::parse)]
    to: Option<Counts>,

    /// Draw the curves in a .svg or .png file
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,

    /// Replace the figure if it exists
    #[arg(long, requires = "figure")]
    force: bool,

    #[command(flatten)]
    options: Options,
}

impl LearningCurve {
    pub fn run(self) -> Result<()> {
        let open = |path: &PathBuf| -> Result<_> {
            Ok((is_png(path)?, Destination::new(path, self.force, &self.options.sources())?))
        };
        let destination = self.figure.as_ref().map(open).transpose()?;
        let input = self.options.load()?;
        let (data, rows) = (&input.data, input.data.rows());
        let sizes = self.m.as_ref().map(|counts| &counts.0[..]);
        let largest = sizes.and_then(|sizes| sizes.last().copied()).unwrap_or(rows - 1);
        ensure!(
            largest < rows,
            "--m {largest} is too large: one of the {rows} rows is held out, so at most {} remain; \
             extrapolate with --to {largest}",
            rows - 1
        );
        let ks = self.options.ks([1, 5].into_iter().filter(|&k| k <= largest));
        if let Some(k) = ks.iter().find(|&&k| k > largest) {
            bail!("--k {k} needs at least {k} reference rows, but m is at most {largest}");
        }
        let targets = self.to.clone().map_or(vec![2 * rows, 10 * rows], |counts| counts.0);
        ensure!(
            targets.iter().all(|m| (rows..=FARTHEST * rows).contains(m)),
            "--to must be from the table's {rows} rows to {FARTHEST} times that; measure smaller \
             sizes with --m"
        );

        let bar = Bar::new("curve");
        let mut found = learning_curves(data, &input.geometry_of(data)?, &ks, sizes, &bar)?;
        if input.is_own_metric {
            // The Bayes risk is the same in every metric, so one that does not flatter will do.
            let plain = Geometry::standardised(data, 2.0)?;
            found.bayes_risk = learning_curves(data, &plain, &[1], None, &bar)?.bayes_risk;
            found.curves.iter_mut().for_each(|curve| curve.forecast = Err(Unsupported::Flattered));
        }
        drop(bar);

        let findings = Findings { curves: found.curves, bayes_risk: found.bayes_risk, targets };
        if let Some((is_png, destination)) = destination {
            let picture = findings.figure(rows).draw().context("cannot draw the figure")?;
            let bytes = if is_png { picture.png } else { picture.svg.into_bytes() };
            destination.write(|file| file.write_all(&bytes))?;
        }
        input.report(findings.json(), findings.paragraphs());
        Ok(())
    }
}

fn is_png(path: &Path) -> Result<bool> {
    match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "png" || ending == "svg" => Ok(ending == "png"),
        _ => bail!("the figure's name, {}, must end in .svg or .png", path.display()),
    }
}

struct Findings {
    curves: Vec<Curve>,
    bayes_risk: (f64, f64),
    /// The sizes to extrapolate to.
    targets: Vec<usize>,
}

impl Findings {
    fn json(&self) -> Json {
        let (mut points, mut forecasts, mut limits, mut refusals) =
            (vec![], vec![], vec![], vec![]);
        for Curve { k, points: measured, forecast } in &self.curves {
            points.extend(measured.iter().map(|CurvePoint { m, risk, is_exact, rows }| {
                json!({
                    "k": k, "m": m, "risk": risk.value, "std_error": risk.std_error,
                    "exact": is_exact, "rows_held_out": rows,
                })
            }));
            if let Ok(forecast) = forecast {
                forecasts.extend(self.targets.iter().map(|&m| {
                    let Bounded { value, low, high } = forecast.at(m as f64);
                    json!({ "k": k, "m": m, "risk": value, "low": low, "high": high })
                }));
            }
            match limit_of(forecast) {
                Ok(Bounded { value, low, high }) => {
                    limits.push(json!({ "k": k, "risk": value, "low": low, "high": high }));
                }
                Err(reason) => refusals.push(json!({ "k": k, "reason": reason.to_string() })),
            }
        }
        json!({
            "curve": points,
            "extrapolation": forecasts,
            "limit_risk": limits,
            "not_extrapolated": refusals,
            "bayes_risk": { "low": self.bayes_risk.0, "high": self.bayes_risk.1 },
        })
    }

    fn paragraphs(&self) -> Vec<String> {
        let (low, high) = self.bayes_risk;
        let bayes_risk = match low > 0.0 {
            true => format!("is from {} to {}, at 90% confidence", rate(low), rate(high)),
            false => format!("is at most {}; these rows give no lower bound", rate(high)),
        };
        let last = format!("The Bayes risk, the least error of any classifier, {bayes_risk}.");
        self.curves.iter().map(|curve| self.describe(curve)).chain([last]).collect()
    }

    fn describe(&self, Curve { k, points, forecast }: &Curve) -> String {
        let measured = |point: &CurvePoint| {
            let source = match point.is_exact {
                true => "all subsets".into(),
                false => format!("sampled, on {} rows", point.rows),
            };
            let (risk, doubt) = (point.risk.value, format!("± {}", rate(point.risk.std_error)));
            [point.m.to_string(), rate(risk), doubt, source]
        };
        let extrapolated =
            |m: String, risk: Bounded| [m, rate(risk.value), span(risk), "extrapolated".into()];
        let mut rows: Vec<[String; 4]> = points.iter().map(measured).collect();
        if let Ok(forecast) = forecast {
            rows.extend(
                self.targets.iter().map(|&m| extrapolated(m.to_string(), forecast.at(m as f64))),
            );
        }
        let limit = limit_of(forecast);
        rows.extend(limit.map(|limit| extrapolated("∞".into(), limit)));
        let table = aligned(&["m", "risk", "std. error or 90% interval", "from"], rows);
        let refusal = match (forecast, limit) {
            (Err(reason), _) => format!("\n  No extrapolation: {reason}."),
            (_, Err(reason)) => format!("\n  No estimate of R∞: {reason}."),
            _ => String::new(),
        };
        format!("k = {k}:\n{table}{refusal}")
    }

    fn figure(&self, rows: usize) -> Figure {
        let (start, end) = (rows as f64, self.targets[self.targets.len() - 1] as f64);
        let sizes = (0..=24).map(|step| start * libm::pow(end / start, f64::from(step) / 24.0));
        let point = |m: f64, value: f64, (low, high): (f64, f64)| {
            Point(m, 100.0 * value, Some((100.0 * low.max(0.0), 100.0 * high)))
        };
        let first = self.curves[0].points.first().map_or(start, |point| point.m as f64);
        let is_extended = self.curves.iter().any(|curve| curve.forecast.is_ok());
        let across = [first, if is_extended { end } else { start }];
        let bounds = across.map(|m| point(m, self.bayes_risk.1, self.bayes_risk));
        let mut layers = vec![match self.bayes_risk.0 > 0.0 {
            true => Layer::Band(Series::new("Bayes risk (90%)", None, bounds)),
            false => Layer::Dashed(Series::new(
                "Bayes risk, at most",
                None,
                bounds.map(|Point(m, high, _)| Point::at(m, high)),
            )),
        }];
        for (colour, curve) in self.curves.iter().enumerate() {
            if let Ok(forecast) = &curve.forecast {
                let ahead = sizes.clone().map(|m| (m, forecast.at(m)));
                let ahead = ahead.map(|(m, risk)| point(m, risk.value, (risk.low, risk.high)));
                let series = Series::new("", colour, ahead);
                layers.extend([Layer::Band(series.clone()), Layer::Dashed(series)]);
            }
            let measured =
                curve.points.iter().map(|at| point(at.m as f64, at.risk.value, at.risk.interval()));
            layers.push(Layer::JoinedPoints(Series::new(
                format!("k = {}", curve.k),
                colour,
                measured,
            )));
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

fn limit_of(forecast: &Result<Forecast, Unsupported>) -> Result<Bounded, Unsupported> {
    forecast.as_ref().map_err(|reason| *reason)?.limit()
}
