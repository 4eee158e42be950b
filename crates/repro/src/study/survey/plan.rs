//! What the survey's studies share: cells of independent reference samples.
//!
//! A cell is one problem, metric, tie rule and m. It holds every k, so that one search serves them all.

use super::findings::{Findings, Limits, Row};
use super::settings::{self, Settings};
use crate::experiment::{Case, Experiment, NeighbourCount};
use crate::outcome::Outcome;
use crate::session::Session;
use crate::study::{MALFORMED, NamedSpace, Study, metrics};
use anyhow::{Context, Result};
use estimator::survey::{Classifier, Reference, Risk, Setup};
use knn::{Costs, DistanceTies, Rule, Vote};
use sim::Support;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use theory::Computed;

/// The most coordinates, m·n, in one sample.
const MOST_COORDINATES: u64 = 20_000_000;
/// The most results to hold: replicates × rows.
const MOST_RESULTS: usize = 20_000_000;
/// The most processor seconds for one sample, and for one cell.
const MOST_SECONDS: [f64; 2] = [600.0, 86_400.0];

/// One study of the survey.
pub trait Survey: 'static {
    /// Whether it looks at the L_m of single samples, and so needs more test points as m grows.
    const SINGLE_SAMPLES: bool = false;
    /// Whether it compares with R* and R∞.
    const NEEDS_LIMITS: bool = false;
    /// Whether it always runs under both rules for equally distant points.
    const BOTH_DISTANCE_TIES: bool = false;

    /// Refuses what this study cannot use.
    fn check(_experiment: &Experiment) -> Result<()> {
        Ok(())
    }

    /// The settings that [`measure`](Self::measure) reads.
    fn key(_settings: &Settings) -> String {
        String::new()
    }

    /// The rough processor seconds for one sample, given those for one search of it.
    fn seconds(_settings: &Settings, m: f64, tests: f64, search: f64) -> f64 {
        (m + tests) * search
    }

    /// Equally many figures for each of the trial's votes, one vote after another.
    fn measure(trial: &Trial) -> Vec<f64>;

    fn conclude(findings: &Findings) -> Outcome;
}

/// One reference sample of a cell.
pub struct Trial<'a> {
    pub setup: Setup<'a>,
    pub sample: Reference,
    pub votes: &'a [Vote],
    pub settings: &'a Settings,
    tests: usize,
    test_seed: u64,
}

impl Trial<'_> {
    pub fn rules(&self) -> Vec<&dyn Rule> {
        self.votes.iter().map(|vote| vote as &dyn Rule).collect()
    }

    /// Each rule's L_m. Every call uses the same test points, so that differences are paired.
    pub fn risks(&self, classifier: &Classifier, rules: &[&dyn Rule]) -> Vec<Risk> {
        classifier.risks(rules, self.tests, &mut sim::stream(self.test_seed, &[]))
    }

    /// The L_m of each vote on the whole sample.
    pub fn own_risks(&self) -> Vec<Risk> {
        self.risks(&self.setup.classifier(&self.sample), &self.rules())
    }
}

pub struct Cell<'a> {
    experiment: &'a Experiment,
    pub case: &'a Case,
    pub metric: NamedSpace,
    pub distance_ties: DistanceTies,
    pub m: usize,
    /// The place of its problem, metric and tie rule in the experiment's lists.
    pub place: [usize; 3],
    /// The place of each vote's k in `rule.k`.
    ks: Vec<usize>,
    tests: usize,
}

impl Cell<'_> {
    fn votes(&self) -> Vec<Vote> {
        let rule = &self.experiment.rule;
        let vote =
            |&k: &usize| rule.vote(rule.k[k].at(self.m as u64), self.case.problem.dimension());
        self.ks.iter().map(vote).collect()
    }

    /// A replicate's sample extends the same replicate's at every smaller m.
    pub fn trial<'a>(&'a self, votes: &'a [Vote], replicate: usize) -> Trial<'a> {
        let Experiment { seed, survey: settings, .. } = self.experiment;
        let (problem, space) = (&*self.case.problem, &self.metric.space);
        let setup = Setup { problem, space, distance_ties: self.distance_ties };
        let sample = setup.draw(self.m, &mut sim::stream(*seed, &[0, replicate as u64]));
        let test_seed = sim::derive_seed(*seed, &[1, replicate as u64, self.m as u64]);
        Trial { setup, sample, votes, settings, tests: self.tests, test_seed }
    }

    /// The rough processor seconds to find one point's neighbours and count their votes.
    fn search_seconds(&self) -> f64 {
        let (m, n) = (self.m as f64, self.case.problem.dimension());
        let ks = self.ks.iter().map(|&k| self.experiment.rule.k[k].at(self.m as u64) as f64);
        let listed = match self.case.problem.support() {
            Support::Atoms(points) => {
                ks.sum::<f64>() + m * (n * self.ks.len()) as f64 / points.len() as f64
            }
            _ => ks.sum(),
        };
        let compared = m.min(20.0 * listed * 1.6f64.powi(n as i32));
        1e-9 * (250.0 + 30.0 * listed + 0.3 * compared * n as f64)
    }
}

struct Planned<'a, S> {
    experiment: &'a Experiment,
    cells: Vec<Cell<'a>>,
    survey: PhantomData<S>,
}

pub fn plan<'a, S: Survey>(experiment: &'a Experiment) -> Result<Box<dyn Study + 'a>> {
    settings::check(experiment)?;
    if experiment.rule.cost.is_some() {
        let message = "the survey's studies concern the chance of error; remove the cost matrix";
        return Err(experiment.error_at("rule.cost", message));
    }
    S::check(experiment)?;
    let mut planned = Planned::<S> { experiment, cells: Vec::new(), survey: PhantomData };
    for case in 0..experiment.cases.len() {
        planned.add_cells(case)?;
    }
    planned.check_size()?;
    Ok(Box::new(planned))
}

/// Refuses a k that is a formula.
pub fn require_fixed_k(experiment: &Experiment) -> Result<()> {
    match experiment.rule.k.iter().position(|k| matches!(k, NeighbourCount::Growing(_))) {
        Some(at) => Err(experiment.error_at(
            &format!("rule.k.{at}"),
            "this study needs a fixed k; give a number, or use the study \"consistency\"",
        )),
        None => Ok(()),
    }
}

/// Refuses any rule but the 1-NN rule.
pub fn require_one_neighbour(experiment: &Experiment) -> Result<()> {
    match experiment.rule.k[..] {
        [NeighbourCount::Fixed(1)] => Ok(()),
        _ => Err(experiment.error_at("rule.k", "condensing is for the 1-NN rule; set k = 1")),
    }
}

/// Refuses a k above the `neighbours` that a sample of size m leaves for the named estimate.
pub fn require_neighbours(
    experiment: &Experiment,
    estimate: &str,
    neighbours: impl Fn(usize) -> usize,
) -> Result<()> {
    for (at, k) in experiment.rule.k.iter().enumerate() {
        if let Some(&m) = experiment.sampling.m.iter().find(|&&m| k.at(m) > neighbours(m as usize))
        {
            let (k, left) = (k.at(m), neighbours(m as usize));
            let message = format!(
                "k = {k}, but at m = {m} the {estimate} estimate leaves {left} points to vote; \
                 lower k or raise the smallest m"
            );
            return Err(experiment.error_at(&format!("rule.k.{at}"), message));
        }
    }
    Ok(())
}

impl<S: Survey> Planned<'_, S> {
    fn add_cells(&mut self, case_place: usize) -> Result<()> {
        let experiment = self.experiment;
        let (case, rule) = (&experiment.cases[case_place], &experiment.rule);
        let tie_rules = match S::BOTH_DISTANCE_TIES || experiment.survey.both_distance_ties {
            true => vec![DistanceTies::Random, DistanceTies::Share],
            false => vec![rule.distance_ties],
        };
        let mut metrics_by_k = BTreeMap::new();
        for &m in &experiment.sampling.m {
            // Optimal weights can differ from one k to the next. Those that agree share a cell.
            let mut groups: Vec<(usize, NamedSpace, Vec<usize>)> = Vec::new();
            for (k_place, k) in rule.k.iter().map(|k| k.at(m)).enumerate() {
                let spaces = cached(&mut metrics_by_k, k, || {
                    metrics(experiment, case, &rule.vote(k, case.problem.dimension()))
                })?;
                for (place, metric) in spaces.into_iter().enumerate() {
                    let matrix = metric.space.metric().matrix();
                    let same = |other: &NamedSpace| other.space.metric().matrix() == matrix;
                    match groups.iter_mut().find(|group| group.0 == place && same(&group.1)) {
                        Some((_, _, ks)) => ks.push(k_place),
                        None => groups.push((place, metric, vec![k_place])),
                    }
                }
            }
            let m = m as usize;
            let usual_tests = if S::SINGLE_SAMPLES { 4 * m } else { 0 }.max(1000);
            for (metric_place, metric, ks) in groups {
                for (tie_place, &distance_ties) in tie_rules.iter().enumerate() {
                    self.cells.push(Cell {
                        experiment,
                        case,
                        metric: metric.clone(),
                        distance_ties,
                        m,
                        place: [case_place, metric_place, tie_place],
                        ks: ks.clone(),
                        tests: experiment.survey.test_points.unwrap_or(usual_tests),
                    });
                }
            }
        }
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        let replicates = self.experiment.sampling.replicates;
        let refuse = |key, message: String| Err(self.experiment.error_at(key, message));
        for (cell, seconds) in self.cells.iter().zip(self.costs()) {
            let m = cell.m;
            let most = MOST_COORDINATES / cell.case.problem.dimension() as u64;
            if m as u64 > most {
                let cause = "this study draws whole samples";
                return refuse(
                    "sampling.m",
                    format!("{cause}, so m = {m} is too many; keep to {most}"),
                );
            }
            let each = seconds / replicates as f64;
            if each > MOST_SECONDS[0] {
                let cost =
                    format!("one sample of m = {m} would take about {:.0} minutes", each / 60.0);
                return refuse(
                    "sampling.m",
                    format!("{cost}, and the limit is 10; lower m, k or the test points"),
                );
            }
            if seconds > MOST_SECONDS[1] {
                let cost =
                    format!("at m = {m} these would take about {:.0} hours", seconds / 3600.0);
                let most = (MOST_SECONDS[1] / each).floor();
                return refuse(
                    "sampling.replicates",
                    format!("{cost}, and the limit is 24; keep to {most}"),
                );
            }
        }
        let rows: usize = self.cells.iter().map(|cell| cell.ks.len()).sum();
        if rows * replicates > MOST_RESULTS {
            let most = MOST_RESULTS / rows;
            return refuse(
                "sampling.replicates",
                format!(
                    "{rows} rows of results can hold at most {most} replicates each; ask for fewer"
                ),
            );
        }
        Ok(())
    }
}

fn cached<K: Ord, V: Clone>(
    known: &mut BTreeMap<K, V>,
    key: K,
    compute: impl FnOnce() -> Result<V>,
) -> Result<V> {
    if let Some(value) = known.get(&key) {
        return Ok(value.clone());
    }
    Ok(known.entry(key).or_insert(compute()?).clone())
}

/// R∞ of a vote or, without one, R*; and its error.
fn limit(case: &Case, vote: Option<&Vote>, session: &mut Session) -> Result<Vec<f64>> {
    let (problem, costs) = (&*case.problem, Costs::zero_one(case.problem.classes()));
    let figures = session.replicates(&format!("limit {} {vote:?}", case.fingerprint), 1, |_| {
        let Computed { value, error } = match vote {
            Some(vote) => theory::limit_risk(problem, vote, &costs),
            None => theory::bayes_risk(problem, &costs),
        };
        vec![value, error]
    })?;
    Ok(figures.concat())
}

impl<S: Survey> Study for Planned<'_, S> {
    fn costs(&self) -> Vec<f64> {
        let Experiment { survey, sampling, .. } = self.experiment;
        let each = |cell: &Cell| {
            S::seconds(survey, cell.m as f64, cell.tests as f64, cell.search_seconds())
        };
        self.cells.iter().map(|cell| each(cell) * sampling.replicates as f64).collect()
    }

    fn address(&self, cell: usize) -> String {
        let Cell { place, m, ks, .. } = &self.cells[cell];
        format!("{place:?} {m} {ks:?}")
    }

    /// Each vote's R* and limit with their errors, if the study needs them, then the replicates.
    fn measure(&self, cells: &[usize], session: &mut Session) -> Result<Vec<Vec<f64>>> {
        let Experiment { study, survey, sampling, rule, .. } = self.experiment;
        let mut known = BTreeMap::new();
        let mut measure = |cell: &Cell| {
            let Cell { case, m, tests, distance_ties, .. } = cell;
            let (votes, metric) = (cell.votes(), cell.metric.space.metric());
            let key = format!(
                "{study} {} p={} A={:?} {distance_ties:?} m={m} tests={tests} {votes:?} {}",
                case.fingerprint,
                metric.p(),
                metric.matrix().as_slice(),
                S::key(survey)
            );
            let sample = |replicate| S::measure(&cell.trial(&votes, replicate));
            let replicates = session.replicates(&key, sampling.replicates, sample)?;

            // Where all the points on an atom share the votes, a vote becomes the Bayes rule.
            let shared = *distance_ties == DistanceTies::Share && case.problem.density().is_none();
            let mut figures = Vec::new();
            for (&k, vote) in cell.ks.iter().zip(&votes).filter(|_| S::NEEDS_LIMITS) {
                let mut risk = |vote: Option<&Vote>| {
                    cached(&mut known, (cell.place[0], vote.map(Rule::k)), || {
                        limit(case, vote, session)
                    })
                };
                let fixed = matches!(rule.k[k], NeighbourCount::Fixed(_));
                figures.extend(risk(None)?);
                figures.extend(risk((fixed && !shared).then_some(vote))?);
            }
            figures.extend(replicates.into_iter().flatten());
            Ok(figures)
        };
        cells.iter().map(|&cell| measure(&self.cells[cell])).collect()
    }

    fn conclude(&self, figures: &[Vec<f64>]) -> Result<Outcome> {
        let mut rows = Vec::new();
        for (cell, figures) in self.cells.iter().zip(figures) {
            let limits = if S::NEEDS_LIMITS { 4 * cell.ks.len() } else { 0 };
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
        let mut outcome = S::conclude(&Findings::new(self.experiment, rows));
        if self.experiment.sampling.replicates < 32 {
            outcome
                .warnings
                .push("With fewer than 32 replicates, intervals are too narrow.".into());
        }
        Ok(outcome)
    }
}
