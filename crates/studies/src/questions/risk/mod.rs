//! The study `"risk"`: R_m for each k, metric and m, its series, and the verdict on the best metric.

mod analysis;
mod figures;
mod later_terms;
mod learning;
mod norm;
mod standing;
mod story;
mod tables;
mod verdict;

use super::curvature::recovery;
use super::prelude::*;
use super::shared::portrait;
use analysis::Analysis;

pub struct RiskStudy {
    /// The distances from R∞ for which sample sizes are given.
    within: Vec<f64>,
}

impl Study for RiskStudy {
    type Task = Simulation;
    const TAKES_ANY_RULE: bool = true;
    const THEORY: TheoryDepth = TheoryDepth::Everything;

    fn plan(experiment: &Experiment, settings: &[Arc<Setting>]) -> LaidOut<Self> {
        let addresses = Simulation::addresses_of_file(experiment, settings)?;
        let within = match &experiment.sampling.within[..] {
            [] => vec![1e-2, 1e-3, 1e-4],
            given => given.into(),
        };
        Ok((Self { within }, Simulation::all(experiment, addresses, Baseline::Limit)?))
    }

    fn tables(&self, rows: &RiskRows) -> Vec<Table> {
        [tables::all(rows, &[], &self.within), vec![recovery::table(rows, &[])]].concat()
    }

    fn conclude(&self, rows: &RiskRows) -> Outcome {
        let within = &self.within;
        let analyses =
            common::parallel::map(rows.trends_by_setting(), |it| Analysis::new(it, within));
        let (overview, mut summary) = answer::least_risks(rows);
        summary.extend(answer::at_most_a_screen(rule_pairs::lines(rows, &tables::pairs(rows))));
        let mut outcome = Outcome {
            overview: Some(overview),
            summary,
            verdicts: analyses.iter().map(|one| one.verdict(rows.experiment)).collect(),
            warnings: rows.shortfalls(),
            tables: tables::all(rows, &analyses, within),
            figures: figures::all(rows, &analyses, within),
            ..Outcome::default()
        };
        learning::tell(rows, &mut outcome);
        story::tell(rows.experiment, &analyses, within, &mut outcome);
        recovery::add(rows, &mut outcome);
        outcome.figures.push(portrait::figure(rows.experiment));
        outcome
    }
}
