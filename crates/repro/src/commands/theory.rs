//! `repro theory`.

use crate::terminal::say;
use anyhow::Result;
use nalgebra::DMatrix;
use std::path::PathBuf;
use studies::experiment::{Experiment, Weights};
use studies::study::{Setting, onset};
use studies::wording::{exponent, rounded};

/// Print R*, R∞, H, the best A and c2, and whether the theorem applies
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro theory experiments/plane.toml")]
pub struct Theory {
    /// An experiment file
    file: PathBuf,
}

impl Theory {
    pub fn run(self) -> Result<()> {
        let experiment = Experiment::load(&self.file)?;
        let settings = Setting::all(&experiment);
        settings.iter().try_for_each(|setting| setting.case.problem.audit())?;
        say(&experiment.title);
        settings.iter().try_for_each(|setting| describe(&experiment, setting))?;
        Setting::ensure_optimal_exists(&experiment, &settings)
    }
}

fn describe(experiment: &Experiment, setting: &Setting) -> Result<()> {
    say(format_args!("\n{}\n  R* = {}", setting.label(), setting.bayes_risk));
    let Some(prediction) = &setting.prediction else {
        say("  k grows with m, so Theorem 1 does not apply, and the excess is taken over R*.");
        return Ok(());
    };
    say(format_args!("  R∞ = {}", prediction.limit_risk));
    say(format_args!(
        "  Theorem 1 {}:",
        if prediction.applies() { "applies" } else { "does not apply" }
    ));
    for hypothesis in &prediction.hypotheses {
        let status = if hypothesis.holds { "holds" } else { "FAILS" };
        say(format_args!("    {status}: {} ({})", hypothesis.statement, hypothesis.reason));
    }
    let Some(curvature) = &prediction.curvature else {
        prediction.no_curvature.iter().for_each(|reason| say(format_args!("  {reason}")));
        return Ok(());
    };
    let error = curvature.h_error().max();
    say(format_args!("  H is {} (each entry ± {error:.1e}):", curvature.definiteness()));
    show(curvature.h(), curvature.h_error());
    match curvature.best_weights() {
        Ok(best) => {
            let errors = curvature.best_weights_error(&best);
            say(format_args!("  The best A (each entry ± {:.1e}):", errors.max()));
            show(&best, &errors);
        }
        Err(reason) => say(format_args!("  {reason}.")),
    }
    if !prediction.applies() {
        say("  The formula for c2 is no prediction here; `repro run` measures the rate instead.");
        return Ok(());
    }
    for weights in &experiment.weights {
        let Some(matrix) = setting.unit_matrix(weights) else { continue };
        for &p in &experiment.p {
            say(format_args!(
                "  c2 = {} for p = {}, {}",
                curvature.c2(p, &matrix),
                exponent(p),
                weights.name()
            ));
        }
    }
    let p = if experiment.p.contains(&2.0) { 2.0 } else { experiment.p[0] };
    let first =
        |weights: &Weights| Some((weights.name().to_string(), setting.unit_matrix(weights)?));
    if let Some((name, matrix)) = experiment.weights.iter().find_map(first) {
        say(format_args!(
            "  For p = {}, {name}: {}",
            exponent(p),
            onset::search(experiment, setting, p, &matrix)?
        ));
    }
    Ok(())
}

/// Prints a matrix. An entry that is within its own error of zero is shown as 0.
fn show(matrix: &DMatrix<f64>, errors: &DMatrix<f64>) {
    let entry = |(entry, error): (&f64, &f64)| match entry.abs() {
        size if size <= *error => format!("{:>16}", 0),
        _ => format!("{:>16}", studies::table::Value::from(rounded(*entry, 9)).to_string()),
    };
    for (row, errors) in matrix.row_iter().zip(errors.row_iter()) {
        say(format_args!("  {}", row.iter().zip(&errors).map(entry).collect::<String>()));
    }
}
