//! H from simulation alone: the excess is linear in (AᵀA)⁻¹, so regression over A gives it back.

use super::Predicted;
use super::onset::agreement;
use super::simulation::Trace;
use crate::study::keys::Keys;
use common::wording::percent;
use common::{Estimate, LeastSquares};
use estimator::Replicates;
use estimator::fit::Curve;
use experiment::Experiment;
use figure::{Axis, Figure, Layer, Panel, Point, Series};
use nalgebra::DMatrix;
use results::outcome::{Claim, Outcome};
use results::table::{Columns, Role, Table};
use theory::Scope;

/// One entry of H, on or above the diagonal.
pub struct Entry {
    place: (usize, usize),
    measured: Estimate,
    predicted: theory::Computed,
}

/// A setting's traces, and the H that they give.
type Recovered<'a> = (&'a (Predicted<'a>, &'a [Trace<'a>]), Vec<Entry>);

pub fn table(experiment: &Experiment, found: &[Recovered]) -> Table {
    let entries = found
        .iter()
        .flat_map(|((one, _), entries)| entries.iter().map(|entry| (one.setting, entry)));
    let caption = "H by regression over the weight matrices, beside the theory's H.";
    Columns::new("curvature", caption, entries)
        .setting(experiment, |(setting, _)| setting)
        .key("row", |(_, entry)| entry.place.0 + 1)
        .key("column", |(_, entry)| entry.place.1 + 1)
        .exact("h_theory", |(_, entry)| entry.predicted.value)
        .fit("h_fit", "h_fit_std_error", |(_, entry)| Some(entry.measured))
        .column("h_theory_error", Role::NumericalError, |(_, entry)| entry.predicted.error)
        .table()
}

/// Adds a table, a figure and a claim, if some setting has enough different A to determine H.
pub fn add(experiment: &Experiment, settings: &[(Predicted, &[Trace])], outcome: &mut Outcome) {
    let found =
        Vec::from_iter(settings.iter().filter_map(|one| Some((one, recover(&one.0, one.1)?))));
    if found.is_empty() {
        return;
    }
    let entries = || found.iter().flat_map(|(_, entries)| entries);
    let relative_error = |(_, entries): &Recovered| {
        let largest = |size: fn(&Entry) -> f64| entries.iter().map(size).fold(0.0, f64::max);
        largest(|entry| entry.measured.std_error) / largest(|entry| entry.predicted.value.abs())
    };
    let error = found.iter().map(relative_error).fold(0.0, f64::max);
    let pairs = entries().map(|entry| (entry.measured, entry.predicted));
    let traces =
        Vec::from_iter(found.iter().map(|((predicted, traces), _)| (predicted, &traces[0])));
    let (status, sigmas) = agreement(pairs, error, &traces);
    let measured = format!(
        "{} entries of H by regression over A, each to {} of the largest",
        entries().count(),
        percent(error)
    );
    outcome.summary.push(format!(
        "H from simulation alone: {measured}, lie within {sigmas:.1} standard errors of the theory."
    ));
    let has_faces = traces.iter().any(|(predicted, _)| predicted.scope() == Some(Scope::WithFaces));
    let matrix = if has_faces { "the faces' term added to H" } else { "H as given" };
    outcome.claims.push(Claim {
        source: "Snapp and Venkatesh, Theorem 1".into(),
        stated: format!("c2 is proportional to tr(H (AᵀA)⁻¹), with {matrix}"),
        measured,
        margin: format!("all within {sigmas:.1} standard errors"),
        status,
    });
    outcome.tables.push(table(experiment, &found));
    outcome.figures.push(figure(&found));
}

/// Regresses at each m, then fits each entry's series in m.
fn recover(predicted: &Predicted, traces: &[Trace]) -> Option<Vec<Entry>> {
    let (curvature, n) = (predicted.curvature()?, predicted.setting.dimension());
    let places: Vec<(usize, usize)> = (0..n).flat_map(|i| (i..n).map(move |j| (i, j))).collect();
    let p =
        if traces.iter().any(|trace| trace.named.p == 2.0) { 2.0 } else { traces.first()?.named.p };
    // The term of a box's faces is linear in (AᵀA)⁻¹ only at p = 2.
    let is_linear = n > 1 && (p == 2.0 || !curvature.has_faces());
    let traces = Vec::from_iter(traces.iter().filter(|trace| trace.named.p == p && is_linear));
    let inverse_gram = |trace: &&Trace| {
        let transposed = trace.metric.inverse().transpose();
        transposed.tr_mul(&transposed) * (theory::d_n(n, p) * curvature.scale())
    };
    let grams: Vec<DMatrix<f64>> = traces.iter().map(inverse_gram).collect();
    let design = DMatrix::from_fn(traces.len(), places.len(), |trace, entry| {
        let (i, j) = places[entry];
        grams[trace][(i, j)] * if i == j { 1.0 } else { 2.0 }
    });
    let fit = LeastSquares::new(&design, &grams.iter().map(DMatrix::trace).collect::<Vec<f64>>())?;

    let entry = |(index, &place): (usize, &(usize, usize))| {
        let solved = |(size, &m): (usize, &u64)| {
            let excesses = traces.iter().map(|trace| trace.cells[size].excess_replicates());
            (m as f64, Replicates::combination(&fit.weights(index), &Vec::from_iter(excesses)))
        };
        let cells = traces[0].sizes.iter().enumerate().map(solved);
        let curve = Curve::new(cells, traces[0].last().relative_error);
        let measured = predicted.series(&curve).first()?.1;
        let predicted =
            theory::Computed { value: curvature.h()[place], error: curvature.h_error()[place] };
        Some(Entry { place, measured, predicted })
    };
    places.iter().enumerate().map(entry).collect()
}

fn figure(found: &[Recovered]) -> Figure {
    let predicted =
        || found.iter().flat_map(|(_, entries)| entries).map(|entry| entry.predicted.value);
    let ends = [predicted().fold(0.0, f64::min), predicted().fold(0.0, f64::max)];
    let panel = |title: &str, label: &str, line: fn(f64) -> f64, height: fn(&Entry) -> Estimate| {
        let mut layers =
            vec![Layer::Line(Series::new("equality", None, ends.map(|x| Point::at(x, line(x)))))];
        layers.extend(found.iter().enumerate().map(|(index, (one, entries))| {
            let label = if found.len() <= 8 { one.0.setting.label() } else { String::new() };
            let points =
                entries.iter().map(|entry| Point::measured(entry.predicted.value, height(entry)));
            Layer::Points(Series::new(label, index, points))
        }));
        Panel {
            title: title.into(),
            x: Axis::linear("predicted entry of H"),
            y: Axis::linear(label),
            layers,
        }
    };
    let residual = |entry: &Entry| Estimate {
        value: entry.measured.value - entry.predicted.value,
        ..entry.measured
    };
    let panels = vec![
        panel("Entries", "measured entry of H", |x| x, |entry| entry.measured),
        panel("Residuals", "measured − predicted", |_| 0.0, residual),
    ];
    let caption = "Each entry of H, recovered by regressing the measured excess on (AᵀA)⁻¹. Bars \
                   are 95% intervals.";
    Figure::new("curvature", "H measured against H predicted", caption, panels)
}
