//! What the theory says of an experiment, as `repro theory` shows it in text or as JSON.

use crate::framework::{Predicted, Setting, TheoryDepth};
use crate::saved::Session;
use crate::tasks::simulation::onset;
use common::wording::{exponent, rounded, size};
use common::{Observer, Result, Value};
use experiment::Experiment;
use knn::Metric;
use nalgebra::DMatrix;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use theory::{Computed, Curvature, Effort, Scope};

/// Short simulations take some seconds for each setting, so with more settings than this only the
/// first and the last get them.
const MOST_SEARCHED: usize = 4;

/// The predictions for each problem and rule of an experiment.
#[derive(Debug, Serialize)]
pub struct Predictions {
    /// The experiment's title.
    pub title: String,
    /// Each problem with each rule.
    pub settings: Vec<SettingPredictions>,
    /// Why the experiment could not be run as it is, where the theory shows that.
    #[serde(skip)]
    pub mistake: Option<common::Error>,
}

/// The predictions for one problem and rule.
#[derive(Debug, Default, Serialize)]
pub struct SettingPredictions {
    label: String,
    parameters: BTreeMap<String, Value>,
    k: Option<Value>,
    bayes_risk: Option<Number>,
    limit_risk: Option<Number>,
    theorem_applies: bool,
    /// The ground on which c2 is predicted.
    c2_basis: Option<String>,
    hypotheses: Vec<Hypothesis>,
    h: Option<Matrix>,
    definiteness: Option<String>,
    best_weights: Option<Matrix>,
    best_metric: Option<BestMetric>,
    c2: Vec<Coefficient>,
    notes: Vec<String>,
}

/// The p and symmetric A that minimise the whole c2.
#[derive(Debug, Serialize)]
struct BestMetric {
    p: Value,
    weights: Vec<Vec<f64>>,
    c2: Number,
    /// The fraction that it saves of the least c2 at p = 2.
    gain: Number,
}

#[derive(Debug, Serialize)]
struct Number {
    value: f64,
    error: f64,
}

#[derive(Debug, Serialize)]
struct Hypothesis {
    statement: String,
    holds: bool,
    reason: String,
}

#[derive(Debug, Serialize)]
struct Matrix {
    rows: Vec<Vec<f64>>,
    errors: Vec<Vec<f64>>,
}

#[derive(Debug, Serialize)]
struct Coefficient {
    p: Value,
    weights: String,
    #[serde(flatten)]
    c2: Number,
    /// The part of it that a box's faces add.
    edges: Number,
    c4: Option<Number>,
}

impl Predictions {
    /// Works out the theory. Where c4 does not say from what m the leading term holds, short
    /// simulations find out.
    pub fn new(experiment: &Experiment, observer: &dyn Observer) -> Result<Self> {
        let settings = Setting::all(experiment);
        let predicted = Predicted::all(&settings, TheoryDepth::Everything, Effort::Thorough);
        experiment.audit()?;
        let mut session = Session::new(experiment, observer);
        let mut described = Vec::new();
        for (index, predicted) in predicted.iter().enumerate() {
            let may_search =
                settings.len() <= MOST_SEARCHED || [0, settings.len() - 1].contains(&index);
            described.push(describe(predicted, may_search, &mut session)?);
        }
        Ok(Self {
            title: experiment.title.clone(),
            settings: described,
            mistake: Setting::ensure_optimal_exists(experiment, &settings).err(),
        })
    }
}

fn describe(
    predicted @ Predicted { setting, .. }: &Predicted,
    may_search: bool,
    session: &mut Session,
) -> Result<SettingPredictions> {
    let experiment = session.experiment;
    let mut all = SettingPredictions {
        label: setting.label().to_string(),
        parameters: setting.parameters(experiment),
        k: Some(setting.rule.k.label()),
        bayes_risk: Some(predicted.bayes_risk.into()),
        limit_risk: predicted.limit_risk.map(Into::into),
        ..SettingPredictions::default()
    };
    let Some(prediction) = &predicted.prediction else {
        all.notes.push("Theorem 1 is for a fixed vote by rank, so the excess is over R*.".into());
        return Ok(all);
    };
    all.theorem_applies = prediction.applies();
    all.c2_basis = prediction.scope.map(|scope| scope.to_string());
    all.hypotheses.extend(prediction.hypotheses.iter().map(|each| Hypothesis {
        statement: each.statement.to_string(),
        holds: each.holds,
        reason: each.reason.to_string(),
    }));
    all.notes.extend(prediction.no_curvature.iter().map(ToString::to_string));
    let Some(curvature) = &prediction.curvature else { return Ok(all) };
    all.h = Some(Matrix::new(curvature.h(), curvature.h_error()));
    all.definiteness = Some(curvature.definiteness().to_string());
    match curvature.best_weights() {
        Ok(best) => {
            all.best_weights = Some(Matrix::new(&best, &curvature.best_weights_error(&best)))
        }
        Err(reason) => all.notes.push(format!("{reason}.")),
    }
    if predicted.curvature().is_none() {
        let note =
            "The formula for c2 is no prediction here; `repro run` measures the rate instead.";
        all.notes.push(note.into());
        return Ok(all);
    }
    all.add_best_metric(curvature);
    let matrices = experiment.weights.iter();
    let matrices = matrices.filter_map(|each| Some((each.name(), setting.unit_matrix(each)?)));
    for (index, (name, matrix)) in matrices.enumerate() {
        let euclidean = Metric::new(2.0, &matrix).ok().filter(|_| experiment.p.contains(&2.0));
        let next = euclidean.and_then(|metric| predicted.next_term(&metric));
        all.c2.extend(experiment.p.iter().map(|&p| Coefficient {
            p: p.into(),
            weights: name.into(),
            c2: curvature.c2(p, &matrix).into(),
            edges: curvature.c2_edges(p, &matrix).into(),
            c4: next.filter(|_| p == 2.0).map(|next| next.c4.into()),
        }));
        let p = if experiment.p.contains(&2.0) { 2.0 } else { experiment.p[0] };
        let onset = match next.filter(|next| next.onset < 1e18) {
            Some(next) => {
                let m = size(rounded(next.onset, 2).ceil().max(setting.k_at(1) as f64) as u64);
                format!("the next term is under 10% of the leading one from about m = {m}.")
            }
            None if index == 0 && may_search => {
                onset::search(setting, curvature.c2(p, &matrix).value, (p, &matrix), session)?
            }
            None => continue,
        };
        all.notes.push(format!("For p = {}, {name}: {onset}", exponent(p)));
    }
    Ok(all)
}

impl SettingPredictions {
    fn add_best_metric(&mut self, curvature: &Curvature) {
        match curvature.best_metric() {
            Ok(best) => {
                let (p, weights) = (best.p.into(), rows(&best.weights));
                self.best_metric =
                    Some(BestMetric { p, weights, c2: best.c2.into(), gain: best.gain.into() });
            }
            Err(reason) if self.best_weights.is_some() => self.notes.push(format!("{reason}.")),
            Err(_) => (),
        }
    }

    fn standing(&self) -> &'static str {
        let is = |scope: Scope| self.c2_basis == Some(scope.to_string());
        match self.theorem_applies {
            true => "applies as printed",
            false if is(Scope::WithFaces) => "needs the faces' term, which H and c2 include",
            false if is(Scope::NormalTails) => {
                "does not apply as printed, but its integral converges and predicts c2"
            }
            false => "does not apply",
        }
    }
}

impl fmt::Display for Predictions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.title)?;
        self.settings.iter().try_for_each(|setting| write!(out, "\n\n{setting}"))
    }
}

impl fmt::Display for SettingPredictions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![self.label.clone()];
        lines.extend(self.bayes_risk.iter().map(|risk| format!("R* = {risk}")));
        if let Some(limit) = &self.limit_risk {
            lines.extend([format!("R∞ = {limit}"), format!("Theorem 1 {}:", self.standing())]);
        }
        for Hypothesis { statement, holds, reason } in &self.hypotheses {
            lines.push(format!(
                "  {}: {statement} ({reason})",
                if *holds { "holds" } else { "FAILS" }
            ));
        }
        lines.extend(
            self.h.iter().zip(&self.definiteness).map(|(h, sign)| format!("H is {sign} {h}")),
        );
        lines.extend(self.best_weights.iter().map(|best| format!("The best A at p = 2 {best}")));
        lines.extend(self.best_metric.iter().map(ToString::to_string));
        lines.extend(self.c2.iter().map(ToString::to_string));
        out.write_str(&[lines, self.notes.clone()].concat().join("\n  "))
    }
}

impl fmt::Display for BestMetric {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p, weights, c2, gain } = self;
        let p = p.number().map_or_else(String::new, |p| exponent(rounded(p, 3)));
        if gain.value == 0.0 {
            return write!(out, "No other p does better. The least c2 is {c2}.");
        }
        let gain = Number { value: 100.0 * gain.value, error: 100.0 * gain.error };
        write!(
            out,
            "The best p is {p}. Its c2 is {c2}, which is {gain} % below the least at p = 2, with A:"
        )?;
        // c2 is flat about its minimum, which hides further digits.
        for row in weights {
            out.write_str("\n  ")?;
            row.iter().try_for_each(|entry| {
                write!(out, "{:>20}", Value::from(rounded(*entry, 3)).to_string())
            })?;
        }
        Ok(())
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p, weights, c2, edges, c4 } = self;
        write!(
            out,
            "c2 = {c2} for p = {}, {weights}",
            p.number().map_or_else(String::new, exponent)
        )?;
        if edges.value != 0.0 {
            write!(out, "; the faces add {edges}")?;
        }
        c4.iter().try_for_each(|c4| write!(out, "; c4 = {c4}"))
    }
}

impl From<Computed> for Number {
    fn from(Computed { value, error }: Computed) -> Self {
        Self { value, error }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Computed { value: self.value, error: self.error }.fmt(out)
    }
}

impl Matrix {
    fn new(matrix: &DMatrix<f64>, errors: &DMatrix<f64>) -> Self {
        Self { rows: rows(matrix), errors: rows(errors) }
    }
}

fn rows(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// Each entry has the digits that its error supports, up to nine. One that is within its own error of zero is shown as 0.
impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = self.errors.iter().flatten().copied().fold(0.0, f64::max);
        write!(out, "(each entry ± {error:.0e}):")?;
        for (row, errors) in self.rows.iter().zip(&self.errors) {
            out.write_str("\n  ")?;
            for (&entry, &error) in row.iter().zip(errors) {
                let value = if entry.abs() <= error { 0.0 } else { entry };
                let shown = Computed { value, error: error.max(1e-8 * value.abs()) };
                write!(out, "{:>20}", shown.digits())?;
            }
        }
        Ok(())
    }
}
