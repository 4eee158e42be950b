//! What the theory says of an experiment, as `repro theory` shows it in text or as JSON.

use crate::error::Result;
use crate::experiment::Experiment;
use crate::session::Session;
use crate::study::{Predicted, Setting, onset, optimal_weights};
use crate::table::Value;
use crate::wording::{exponent, rounded};
use estimator::Observer;
use nalgebra::DMatrix;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use theory::Computed;

/// The predictions for each problem and rule of an experiment.
#[derive(Debug, Serialize)]
pub struct Predictions {
    /// The experiment's title.
    pub title: String,
    /// Each problem with each rule.
    pub settings: Vec<SettingPredictions>,
    /// Why the experiment could not be run as it is, where the theory shows that.
    #[serde(skip)]
    pub mistake: Option<crate::Error>,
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
    hypotheses: Vec<Hypothesis>,
    h: Option<Matrix>,
    definiteness: Option<String>,
    best_weights: Option<Matrix>,
    c2: Vec<Coefficient>,
    notes: Vec<String>,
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
}

impl Predictions {
    /// Works out the theory. Short simulations find from what m its leading term holds.
    pub fn new(experiment: &Experiment, observer: &dyn Observer) -> Result<Self> {
        let settings = Setting::all(experiment, optimal_weights);
        let predicted = Predicted::all(&Vec::from_iter(settings.iter().map(Arc::as_ref)));
        experiment.audit()?;
        let mut session = Session::new(experiment, observer);
        let describe = |(setting, predicted)| describe(setting, predicted, &mut session);
        Ok(Self {
            title: experiment.title.clone(),
            settings: settings.iter().zip(&predicted).map(describe).collect::<Result<_>>()?,
            mistake: Setting::ensure_optimal_exists(experiment, &settings).err(),
        })
    }
}

fn describe(
    setting: &Arc<Setting>,
    predicted: &Predicted,
    session: &mut Session,
) -> Result<SettingPredictions> {
    let experiment = session.experiment;
    let mut all = SettingPredictions {
        label: setting.label(),
        parameters: experiment.swept.iter().cloned().zip(setting.case.parameters.clone()).collect(),
        k: Some(setting.rule.k.label()),
        bayes_risk: Some(predicted.bayes_risk.into()),
        ..SettingPredictions::default()
    };
    let Some(prediction) = &predicted.prediction else {
        all.notes.push("Theorem 1 is for a fixed vote by rank, so the excess is over R*.".into());
        return Ok(all);
    };
    (all.limit_risk, all.theorem_applies) =
        (Some(prediction.limit_risk.into()), prediction.applies());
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
    let matrices = experiment
        .weights
        .iter()
        .filter_map(|each| Some((each.name(), setting.unit_matrix(each)?)));
    for (index, (name, matrix)) in matrices.enumerate() {
        let c2 = |p: f64| curvature.c2(p, &matrix);
        let each = |&p: &f64| Coefficient { p: p.into(), weights: name.into(), c2: c2(p).into() };
        all.c2.extend(experiment.p.iter().map(each));
        if index == 0 {
            let p = if experiment.p.contains(&2.0) { 2.0 } else { experiment.p[0] };
            let onset = onset::search(setting, c2(p).value, (p, &matrix), session)?;
            all.notes.push(format!("For p = {}, {name}: {onset}", exponent(p)));
        }
    }
    Ok(all)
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
            let applies = if self.theorem_applies { "applies" } else { "does not apply" };
            lines.extend([format!("R∞ = {limit}"), format!("Theorem 1 {applies}:")]);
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
        lines.extend(self.best_weights.iter().map(|best| format!("The best A {best}")));
        for Coefficient { p, weights, c2 } in &self.c2 {
            lines.push(format!(
                "c2 = {c2} for p = {}, {weights}",
                p.number().map_or_else(String::new, exponent)
            ));
        }
        out.write_str(&[lines, self.notes.clone()].concat().join("\n  "))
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
        let rows = |matrix: &DMatrix<f64>| {
            matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
        };
        Self { rows: rows(matrix), errors: rows(errors) }
    }
}

/// An entry that is within its own error of zero is shown as 0.
impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = self.errors.iter().flatten().copied().fold(0.0, f64::max);
        write!(out, "(each entry ± {error:.1e}):")?;
        for (row, errors) in self.rows.iter().zip(&self.errors) {
            out.write_str("\n  ")?;
            for (&entry, &error) in row.iter().zip(errors) {
                let shown = if entry.abs() <= error { 0.0 } else { rounded(entry, 9) };
                write!(out, "{:>16}", Value::from(shown).to_string())?;
            }
        }
        Ok(())
    }
}
