//! How good each rule is, and which one to use.

use super::csv_file::write_predictions;
use super::scores::{NewRowCounts, as_rate, expect};
use super::text::{aligned, bounded, points, quoted, rate, span};
use super::{Aim, Input, Report};
use crate::leaks::are_seen;
use crate::{
    Bounded, Criterion, Evaluation, HeldOut, NewRows, RuleAnswers, RuleScore, Rules, Transform,
};
use crate::{default_ks, evaluate, least};
use common::OptionName::{ChooseBy, Ignore, Independent};
use common::wording::counted;
use common::{Estimate, Message, Observer, Result, Spelling};
use knn::Rows;
use serde::Serialize;
use std::collections::HashSet;
use std::fmt;
use std::io::{self, Write};
use tabular::NewTable;

/// A confusion matrix with more classes than this is left to the JSON.
const MOST_CLASSES_SHOWN: usize = 30;
/// Names that take more room than this across a confusion matrix are numbered.
const WIDEST_HEADING: usize = 60;

/// The rules' errors, and the rule to use.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    rules: Vec<EvaluatedRule>,
    /// The same rules with their votes balanced, where the plain ones hide behind a majority.
    balanced_rules: Option<Vec<EvaluatedRule>>,
    majority_error: f64,
    /// What it was chosen for.
    #[serde(rename = "chosen_by")]
    pub criterion: Criterion,
    /// The number of neighbours to use.
    pub recommended_k: usize,
    /// The error to expect of it.
    pub corrected_error: Bounded,
    corrected_balanced_error: Option<Bounded>,
    corrected_cost: Option<Bounded>,
    /// Whether it clearly beats always deciding one class.
    pub beats_guessing: bool,
    classes_never_found: Vec<String>,
    confusion: Vec<Vec<f64>>,
    pub(super) rows_held_out: usize,
    test: Option<TestResult>,
    #[serde(skip)]
    pub(super) held_out: HeldOut,
    #[serde(skip)]
    classes: Vec<String>,
    #[serde(skip)]
    commonest: usize,
    /// The class whose constant decision loses least, and that loss.
    #[serde(skip)]
    constant: (usize, f64),
    #[serde(skip)]
    spelling: Spelling,
}

#[derive(Clone, Debug, Serialize)]
struct EvaluatedRule {
    k: usize,
    deleted_error: f64,
    interval: Interval,
    guarantee: Option<Interval>,
    balanced_error: f64,
    auc: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    above_best: f64,
    above_best_std_error: f64,
    test_error: Option<f64>,
    #[serde(skip)]
    is_best: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Interval {
    low: f64,
    high: f64,
}

#[derive(Clone, Debug, Serialize)]
struct TestResult {
    #[serde(flatten)]
    counts: NewRowCounts,
    error: Option<Bounded>,
    #[serde(skip)]
    labels: Vec<u16>,
}

impl Input {
    /// Classifies each row by the others, and chooses k. It also classifies any `test` table.
    pub fn evaluate(
        &self,
        aim: &Aim,
        test: Option<&NewTable>,
        observer: &dyn Observer,
    ) -> Result<Report<Recommendation>> {
        let data = &self.data;
        let classes = &self.table.schema.classes;
        let wanted = aim.criterion(classes)?;
        let mut notes = Vec::new();
        let prepared = test.map(|table| self.prepare(table, &mut notes)).transpose()?;
        let mut notes = observer.warn_of(&notes);
        let mut rules = self.rules(&default_ks(data), wanted.clone().unwrap_or_default())?;
        let held_out = HeldOut::new(data, &self.distance, observer)?;
        let try_rules = |rules: &Rules| -> Result<_> {
            let evaluation = evaluate(&held_out, rules, observer)?;
            let mut answers = Vec::new();
            if let Some((table, (points, transform))) = test.zip(prepared.as_ref()) {
                let groups = table.groups.as_ref().map(|groups| &groups.of_row[..]);
                let new_rows = NewRows { points, truths: &table.labels, groups };
                answers = new_rows.classify(data, transform, rules, observer)?;
            }
            Ok((self.rule_rows(rules, &evaluation, &answers), evaluation, answers))
        };

        let (rows, mut evaluation, mut answers) = try_rules(&rules)?;
        let mut balanced_rules = None;
        if wanted.is_none() && evaluation.hides_behind_the_majority() {
            rules = self.rules(&rules.ks, Criterion::Balanced)?;
            let rows;
            (rows, evaluation, answers) = try_rules(&rules)?;
            balanced_rules = Some(rows);
        }

        let Evaluation { best, corrected_error, corrected_loss, ref scorer, .. } = evaluation;
        let score = evaluation.best_score();
        let criterion = rules.criterion;
        let mut report = self.report(Recommendation {
            rules: rows,
            balanced_rules,
            majority_error: score.majority_error,
            recommended_k: rules.ks[best],
            corrected_error,
            corrected_balanced_error: matches!(criterion, Criterion::Balanced | Criterion::Auc)
                .then_some(as_rate(corrected_loss)),
            corrected_cost: matches!(criterion, Criterion::Costs(_)).then_some(corrected_loss),
            criterion,
            beats_guessing: evaluation.beats_guessing(),
            classes_never_found: score
                .never_found
                .iter()
                .map(|&label| classes[label].clone())
                .collect(),
            confusion: evaluation.confusion(),
            rows_held_out: score.rows,
            test: test.map(|table| {
                let RuleAnswers { labels, error } = answers.swap_remove(best);
                TestResult { counts: NewRowCounts::of(table), error, labels }
            }),
            held_out,
            classes: classes.clone(),
            commonest: least(scorer.sizes.iter().map(|&size| -(size as f64))),
            constant: (least(scorer.constant_losses()), score.constant_loss),
            spelling: observer.spelling(),
        });
        report.summary.warnings.append(&mut notes);
        Ok(report)
    }

    /// A test table's points, and a transform that has not seen them.
    fn prepare(&self, table: &NewTable, notes: &mut Vec<Message>) -> Result<(Rows, Transform)> {
        let name = &table.rows.name;
        let points = Rows::new(self.data.dimension(), table.rows.points.clone().into_doubles());
        let mut distance = self.distance.clone();
        notes.extend(table.rows.notes.iter().cloned());
        if table.is_labelled() {
            if let (Some(ours), Some(theirs)) = (&self.table.groups, &table.groups) {
                let known: HashSet<&String> = ours.names.iter().collect();
                let shared = theirs.names.iter().filter(|group| known.contains(group)).count();
                if shared > 0 {
                    let cause = format!(
                        "{name} shares {} in {:?} with the first table, so its error is not that on new groups",
                        counted(shared, "group"),
                        ours.column
                    );
                    let ungrouped = vec![Ignore.with(&ours.column), Independent.into()];
                    return Err(Message::from(cause)
                        .by_hand("split the rows by group")
                        .give_together(ungrouped, "in place of the groups")
                        .into());
                }
            }
            if are_seen(&points, self.data.points()) {
                notes.push(format!("{name} repeats rows of the first table, so its error is less than that on new rows").into());
            }
            if distance.has_seen_new(&points) {
                distance = distance.afresh();
                notes.push(format!("the metric was learned from rows of {name}, so they are classified in one learned from the first table alone").into());
            }
        }
        Ok((points, Transform::fit(&distance, &self.data)?))
    }

    fn rule_rows(
        &self,
        rules: &Rules,
        evaluation: &Evaluation,
        tested: &[RuleAnswers],
    ) -> Vec<EvaluatedRule> {
        let data = &self.data;
        let is_guaranteed = data.groups().is_none()
            && rules.criterion == Criterion::Error
            && !self.distance.has_seen(data);
        let row = |(index, RuleScore { k, score, gap }): (usize, &RuleScore)| {
            let Bounded { value, low, high } = score.error;
            // Chebyshev's inequality on Rogers and Wagner's (7), for a fixed rule and independent rows.
            let margin = (knn::deleted_mean_squared_error(*k, data.rows()) / 0.05).sqrt();
            let guarantee =
                Interval { low: (value - margin).max(0.0), high: (value + margin).min(1.0) };
            EvaluatedRule {
                k: *k,
                deleted_error: value,
                interval: Interval { low, high },
                guarantee: is_guaranteed.then_some(guarantee),
                balanced_error: score.balanced_error,
                auc: score.auc,
                cost: matches!(rules.criterion, Criterion::Costs(_)).then_some(score.loss.value),
                above_best: gap.value,
                above_best_std_error: gap.std_error,
                test_error: tested.get(index).and_then(|answers| Some(answers.error?.value)),
                is_best: index == evaluation.best,
            }
        };
        evaluation.rules.iter().enumerate().map(row).collect()
    }
}

impl fmt::Display for Recommendation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Deleted (leave-one-out) estimates:\n{}", rules_table(&self.rules))?;
        writeln!(
            out,
            "Always deciding {:?} errs on {}.\n",
            self.classes[self.commonest],
            rate(self.majority_error)
        )?;
        if let Some(rules) = &self.balanced_rules {
            let note = Message::from(
                "The best of these hardly beats that, or never finds a class. So k is chosen by the balanced error,\n\
                 with each vote divided by the size of its class",
            );
            let note =
                note.give(ChooseBy.with("error"), "to keep the plain vote").worded(self.spelling);
            writeln!(out, "{note}:\n{}\n", rules_table(rules))?;
        }
        writeln!(out, "{}\n", self.verdict())?;
        if let Some(TestResult { counts, error, .. }) = &self.test {
            let NewRowCounts { rows, filled_cells, .. } = counts;
            let filled = if *filled_cells > 0 {
                format!(", with {} filled in,", counted(*filled_cells, "cell"))
            } else {
                String::new()
            };
            match error {
                Some(error) => writeln!(
                    out,
                    "On the {rows} test rows{filled} it errs on {}.\n",
                    bounded(*error)
                )?,
                None => writeln!(out, "The {rows} test rows{filled} were classified.\n")?,
            }
        }
        write!(out, "{}", self.confusion())
    }
}

impl Recommendation {
    /// Writes the line of each row of the `test` table, its predicted label, and any actual one.
    pub fn write_predictions(&self, test: &NewTable, file: &mut dyn Write) -> io::Result<()> {
        let labels = &self.test.as_ref().ok_or(io::ErrorKind::InvalidInput)?.labels;
        write_predictions(file, test, Vec::new(), &|row| (labels[row].into(), Vec::new()))
    }

    fn verdict(&self) -> String {
        let k = self.recommended_k;
        let rules = self.balanced_rules.as_ref().unwrap_or(&self.rules);
        let (class, constant) = self.constant;
        let always = format!("always deciding {:?}", self.classes[class]);
        let (how, rival) = match self.criterion {
            Criterion::Error => ("", always),
            Criterion::Costs(_) => {
                (" with the decision of least cost", format!("{always}, which costs {constant:.4}"))
            }
            _ => (
                " with balanced votes",
                format!("guessing, whose balanced error is {}", rate(constant)),
            ),
        };
        let opening = match self.beats_guessing {
            true => format!("Recommended: k = {k}{how}."),
            false => format!("No rule is clearly better than {rival}.\nThe best is k = {k}{how}."),
        };
        let correction = if rules.len() > 1 { ", corrected for the choice of k" } else { "" };
        let error = self.corrected_error;
        let loss = self.corrected_balanced_error.or(self.corrected_cost).unwrap_or(error);
        let mut verdict =
            format!("{opening} {}{correction}.", expect(&self.criterion, error, loss));
        if !self.classes_never_found.is_empty() {
            let names = quoted(&self.classes_never_found);
            verdict += &format!("\nIt finds no row of {names}, and is of no use there.");
        }
        if self.beats_guessing && rules.len() > 1 && rules[rules.len() - 1].is_best {
            verdict += "\nThat is the largest k tried, so a larger one may do better.";
        }
        verdict
    }

    fn confusion(&self) -> String {
        let names = &self.classes;
        if names.len() > MOST_CLASSES_SHOWN {
            return "The confusion matrix is too wide to show; the JSON has it.".into();
        }
        let is_numbered =
            names.iter().map(|name| name.chars().count() + 2).sum::<usize>() > WIDEST_HEADING;
        let heading = |(name, number): (&String, usize)| match is_numbered {
            true => (format!("{name} ({number})"), format!("({number})")),
            false => (name.clone(), name.clone()),
        };
        let (sides, mut tops): (Vec<_>, Vec<_>) = names.iter().zip(1..).map(heading).unzip();
        tops.insert(0, String::new());
        let count = |count: &f64| ((count * 100.0).round() / 100.0).to_string();
        let rows = sides
            .into_iter()
            .zip(&self.confusion)
            .map(|(side, counts)| [side].into_iter().chain(counts.iter().map(count)));
        format!(
            "True class (down) by decided class (across), k = {}:\n{}",
            self.recommended_k,
            aligned(&tops, rows)
        )
    }
}

fn rules_table(rules: &[EvaluatedRule]) -> String {
    let cells = |rule: &EvaluatedRule| {
        let gap = Estimate { value: rule.above_best, std_error: rule.above_best_std_error };
        [
            ("k", Some(rule.k.to_string())),
            ("error", Some(rate(rule.deleted_error))),
            ("95% interval", Some(span(rule.interval.low, rule.interval.high))),
            ("guaranteed", rule.guarantee.map(|Interval { low, high }| span(low, high))),
            ("balanced", Some(rate(rule.balanced_error))),
            ("AUC", Some(format!("{:.3}", rule.auc))),
            ("cost", rule.cost.map(|cost| format!("{cost:.4}"))),
            ("points above best", Some(if rule.is_best { "best".into() } else { points(gap) })),
            ("test error", rule.test_error.map(rate)),
        ]
    };
    let headings: Vec<&str> = cells(&rules[0])
        .into_iter()
        .filter_map(|(heading, cell)| cell.and(Some(heading)))
        .collect();
    aligned(
        &headings,
        rules.iter().map(|rule| cells(rule).into_iter().filter_map(|(_, cell)| cell)),
    )
}
