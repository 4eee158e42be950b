//! H from simulation alone: the excess is linear in (AᵀA)⁻¹, so regression over A gives it back.

use crate::questions::prelude::*;
use common::LeastSquares;
use estimator::Replicates;
use estimator::fit::MeasuredCurve;
use nalgebra::DMatrix;

/// One entry of a setting's H, on or above the diagonal.
pub struct CurvatureEntry<'a> {
    /// The setting's first trend.
    trend: RiskTrend<'a>,
    place: (usize, usize),
    measured: Estimate,
    predicted: Computed,
}

pub fn table(rows: &RiskRows, entries: &[CurvatureEntry]) -> Table {
    let caption = "H by regression over the weight matrices, beside the theory's H.";
    rows.keyed(Columns::new("curvature", caption, entries), Key::OF_SETTING, |entry| {
        entry.trend.last
    })
    .key("row", |entry| entry.place.0 + 1)
    .key("column", |entry| entry.place.1 + 1)
    .exact("h_theory", |entry| entry.predicted.value)
    .fit("h_fit", |entry| Some(entry.measured))
    .numerical_errors("h_theory", |entry| Some(entry.predicted.error))
    .table()
}

/// Adds a table, a figure and a claim, if some setting has enough different A to determine H.
pub fn add(rows: &RiskRows, outcome: &mut Outcome) {
    let found = Vec::from_iter(rows.trends_by_setting().into_iter().filter_map(recover));
    let relative_error = |entries: &Vec<CurvatureEntry>| {
        let largest =
            |size: fn(&CurvatureEntry) -> f64| entries.iter().map(size).fold(0.0, f64::max);
        largest(|entry| entry.measured.std_error) / largest(|entry| entry.predicted.value.abs())
    };
    let Some(error) = found.iter().map(relative_error).reduce(f64::max) else { return };
    let trends = Vec::from_iter(found.iter().map(|entries| entries[0].trend));
    let entries = Vec::from_iter(found.into_iter().flatten());
    let pairs = entries.iter().map(|entry| (entry.measured, entry.predicted));
    let (status, sigmas) = onset::agreement(pairs, error, &trends);
    let measured = format!(
        "{} entries of H by regression over A, each to {} of the largest",
        entries.len(),
        percent(error)
    );
    outcome.summary.push(format!(
        "H from simulation alone: {measured}, lie within {sigmas:.1} standard errors of the theory."
    ));
    let has_faces = trends.iter().any(|it| it.last.predicted().scope() == Some(Scope::WithFaces));
    let matrix = if has_faces { "the faces' term added to H" } else { "H as given" };
    outcome.claims.push(Claim::new(
        "Snapp and Venkatesh, Theorem 1",
        &format!("c2 is proportional to tr(H (AᵀA)⁻¹), with {matrix}"),
        measured,
        format!("all within {sigmas:.1} standard errors"),
        status,
    ));
    outcome.tables.push(table(rows, &entries));
    outcome.figures.push(figure(&entries));
}

/// Regresses one setting's excesses at each m, then fits each entry's series in m.
fn recover(mut trends: Vec<RiskTrend>) -> Option<Vec<CurvatureEntry>> {
    let first = trends[0];
    let predicted = first.last.predicted();
    let curvature = predicted.curvature()?;
    let n = predicted.setting.dimension();
    let places: Vec<(usize, usize)> = (0..n).flat_map(|i| (i..n).map(move |j| (i, j))).collect();
    let p = if trends.iter().any(|it| it.last.metric.p == 2.0) { 2.0 } else { first.last.metric.p };
    // The term of a box's faces is linear in (AᵀA)⁻¹ only at p = 2.
    let is_linear = n > 1 && (p == 2.0 || !curvature.has_faces());
    trends.retain(|trend| trend.last.metric.p == p && is_linear);
    let inverse_gram = |trend: &RiskTrend| {
        let transposed = trend.last.metric.space.metric().inverse().transpose();
        transposed.tr_mul(&transposed) * (theory::d_n(n, p) * curvature.scale())
    };
    let grams: Vec<DMatrix<f64>> = trends.iter().map(inverse_gram).collect();
    let design = DMatrix::from_fn(trends.len(), places.len(), |trend, entry| {
        let (i, j) = places[entry];
        grams[trend][(i, j)] * if i == j { 1.0 } else { 2.0 }
    });
    let fit = LeastSquares::new(&design, &grams.iter().map(DMatrix::trace).collect::<Vec<f64>>())?;

    let entry = |(index, &place): (usize, &(usize, usize))| {
        let solved = |(at, row): (usize, &RiskRow)| {
            let excesses = trends.iter().map(|it| it.rows[at].measurement().excess_replicates());
            (row.size(), Replicates::combination(&fit.weights(index), &Vec::from_iter(excesses)))
        };
        let shared_error = trends[0].last.measurement().relative_error;
        let curve = MeasuredCurve::new(first.rows.iter().enumerate().map(solved), shared_error);
        Some(CurvatureEntry {
            trend: first,
            place,
            measured: predicted.series(&curve).first()?.1,
            predicted: Computed { value: curvature.h()[place], error: curvature.h_error()[place] },
        })
    };
    places.iter().enumerate().map(entry).collect()
}

fn figure(entries: &[CurvatureEntry]) -> Figure {
    let predicted = || entries.iter().map(|entry| entry.predicted.value);
    let ends = [predicted().fold(0.0, f64::min), predicted().fold(0.0, f64::max)];
    let panel = |title: &str, y: &str, slope: f64| {
        let mut plotter = Plotter::scatter();
        plotter.curve(title, "equality").line = ends.map(|x| Point::at(x, slope * x)).into();
        for CurvatureEntry { trend, measured, predicted, .. } in entries {
            let value = measured.value - (1.0 - slope) * predicted.value;
            let curve = plotter.curve(title, trend.last.setting.label());
            curve.measured(predicted.value, Estimate { value, ..*measured });
        }
        plotter.panels(Axis::linear("predicted entry of H"), Axis::linear(y))
    };
    let panels = [
        panel("Entries", "measured entry of H", 1.0),
        panel("Residuals", "measured − predicted", 0.0),
    ];
    let caption = "Each entry of H, recovered by regressing the measured excess on (AᵀA)⁻¹. Bars \
                   are 95% intervals.";
    Figure::new("curvature", "H measured against H predicted", caption, panels.concat())
}
