//! A study of the survey, planned: it measures its cells, and hands them back as rows.

use super::cell::{self, Cell};
use super::findings::{Findings, Limits, Row};
use super::{Survey, checks};
use crate::experiment::{Case, Experiment, NeighbourCount};
use crate::outcome::Outcome;
use crate::session::Session;
use crate::study::{MALFORMED, Study};
use crate::table::Table;
use anyhow::{Context, Result};
use knn::{Costs, DistanceTies, Rule, Vote};
use std::collections::btree_map::{BTreeMap, Entry};
use theory::Computed;

struct Planned<'a> {
    experiment: &'a Experiment,
    survey: &'a dyn Survey,
    cells: Vec<Cell<'a>>,
}

pub(super) fn plan<'a>(
    experiment: &'a Experiment,
    survey: &'a dyn Survey,
) -> Result<Box<dyn Study + 'a>> {
    if experiment.rule.cost.is_some() {
        let message = "the survey's studies concern the chance of error; remove the cost matrix";
        return Err(experiment.error_at("rule.cost", message));
    }
    survey.check(experiment)?;
    let mut planned = Planned { experiment, survey, cells: Vec::new() };
    for case in 0..experiment.cases.len() {
        planned.cells.extend(cell::of_case(experiment, survey, case)?);
    }
    checks::require_affordable(experiment, &planned.cells, planned.costs())?;
    Ok(Box::new(planned))
}

/// R∞ of a vote or, without one, R*; and its error.
fn limit(case: &Case, vote: Option<&Vote>, session: &mut Session) -> Result<Vec<f64>> {
    let (problem, costs) = (&*case.problem, Costs::zero_one(case.problem.classes()));
    let figures =
        session.replicates(problem, &format!("limit {} {vote:?}", case.fingerprint), 1, |_| {
            let Computed { value, error } = match vote {
                Some(vote) => theory::limit_risk(problem, vote, &costs),
                None => theory::bayes_risk(problem, &costs),
            };
            vec![value, error]
        })?;
    Ok(figures.concat())
}

impl Study for Planned<'_> {
    fn costs(&self) -> Vec<f64> {
        let Experiment { survey: settings, sampling, .. } = self.experiment;
        let each = |cell: &Cell| {
            self.survey.seconds(settings, cell.m as f64, cell.tests as f64, cell.search_seconds())
        };
        self.cells.iter().map(|cell| each(cell) * sampling.replicates as f64).collect()
    }

    fn tables(&self) -> Vec<Table> {
        self.survey.tables(self.experiment)
    }

    fn replicates(&self) -> usize {
        self.experiment.sampling.replicates
    }

    fn address(&self, cell: usize) -> String {
        let Cell { place, m, ks, .. } = &self.cells[cell];
        format!("{place:?} {m} {ks:?}")
    }

    /// Each vote's R* and limit with their errors, if the study needs them, then the replicates.
    fn measure(&self, cells: &[usize], session: &mut Session) -> Result<Vec<Vec<f64>>> {
        let Experiment { study, survey: settings, sampling, rule, .. } = self.experiment;
        let mut known = BTreeMap::<_, Vec<f64>>::new();
        let mut measure = |cell: &Cell| {
            let Cell { case, m, tests, distance_ties, .. } = cell;
            let (votes, metric) = (cell.votes(), cell.metric.space.metric());
            let key = format!(
                "{study} {} p={} A={:?} {distance_ties:?} m={m} tests={tests} {votes:?} {}",
                case.fingerprint,
                metric.p(),
                metric.matrix().as_slice(),
                self.survey.key(settings)
            );
            let sample = |replicate| self.survey.measure(&cell.trial(&votes, replicate));
            let replicates =
                session.replicates(&*case.problem, &key, sampling.replicates, sample)?;

            // Where all the points on an atom share the votes, a vote becomes the Bayes rule.
            let shared = *distance_ties == DistanceTies::Share && case.problem.density().is_none();
            let mut figures = Vec::new();
            for (&k, vote) in cell.ks.iter().zip(&votes).filter(|_| self.survey.needs_limits()) {
                let is_fixed = matches!(rule.k[k], NeighbourCount::Fixed(_));
                for vote in [None, (is_fixed && !shared).then_some(vote)] {
                    figures.extend_from_slice(
                        match known.entry((cell.place[0], vote.map(Rule::k))) {
                            Entry::Occupied(entry) => entry.into_mut(),
                            Entry::Vacant(entry) => entry.insert(limit(case, vote, session)?),
                        },
                    );
                }
            }
            figures.extend(replicates.into_iter().flatten());
            Ok(figures)
        };
        cells.iter().map(|&cell| measure(&self.cells[cell])).collect()
    }

    fn conclude(&self, figures: &[Vec<f64>]) -> Result<Outcome> {
        let mut rows = Vec::new();
        for (cell, figures) in self.cells.iter().zip(figures) {
            let limits = if self.survey.needs_limits() { 4 * cell.ks.len() } else { 0 };
            let (limits, figures) = figures.split_at_checked(limits).context(MALFORMED)?;
            let replicates = figures.chunks(figures.len() / self.experiment.sampling.replicates);
            let width = figures.len() / replicates.len() / cell.ks.len();
            let (limits, _) = limits.as_chunks();
            for (index, &k_place) in cell.ks.iter().enumerate() {
                rows.push(Row {
                    cell,
                    k_place,
                    k: &self.experiment.rule.k[k_place],
                    replicates: replicates.clone(),
                    start: index * width,
                    limits: limits.get(index).map(|&[bayes, bayes_error, value, error]| Limits {
                        bayes: Computed { value: bayes, error: bayes_error },
                        vote: Computed { value, error },
                    }),
                });
            }
        }
        let outcome = self.survey.conclude(&Findings::new(self.experiment, rows));
        self.experiment.audit()?;
        Ok(outcome)
    }
}
