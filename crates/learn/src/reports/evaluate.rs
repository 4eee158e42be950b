//! How good each rule is, and which one to use.

use super::text::{aligned, bounded, points, rate, some_of, span};
use super::{Aim, Input, Report};
use crate::{
    Bounded, Criterion, Evaluation, Geometry, HeldOut, Result, Rules, Z_95, default_ks, evaluate,
    predict,
};
use common::wording::counted;
use common::{Estimate, Observer};
use serde::Serialize;
use std::fmt;
use tabular::NewTable;

/// A confusion matrix with more classes than this is left to the JSON.
const MOST_CLASSES_SHOWN: usize = 30;
/// Names that take more room than this across a confusion matrix are numbered.
const WIDEST_HEADING: usize = 60;

/// The rules' errors, and the rule to use.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    rules: Vec<RuleRow>,
    /// The same rules with their votes balanced, where the plain ones hide behind a majority.
    balanced_rules: Option<Vec<RuleRow>>,
    majority_error: f64,
    chosen_by: &'static str,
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
    rows_held_out: usize,
    test: Option<Tested>,
    /// What it was chosen for.
    #[serde(skip)]
    pub criterion: Criterion,
    /// The label that it decides for each row of the test table.
    #[serde(skip)]
    pub predictions: Vec<u16>,
    #[serde(skip)]
    pub(super) held_out: HeldOut,
    #[serde(skip)]
    classes: Vec<String>,
    #[serde(skip)]
    majority: usize,
    /// The least loss of always deciding one class, and that class.
    #[serde(skip)]
    constant: (f64, usize),
}

#[derive(Clone, Debug, Serialize)]
struct RuleRow {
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
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Tested {
    rows: usize,
    dropped_rows: usize,
    filled_cells: usize,
    error: Option<Bounded>,
}

/// A second table, ready to be classified.
struct Test<'a> {
    table: &'a NewTable,
    points: Vec<f64>,
    geometry: Geometry,
}

/// How the rules fare under one criterion.
struct Contest {
    criterion: Criterion,
    evaluation: Evaluation,
    rows: Vec<RuleRow>,
    predictions: Vec<u16>,
    test_error: Option<Bounded>,
}

impl Input {
    /// Classifies each row by the others, and chooses k. It also classifies any `test` table.
    pub fn evaluate(
        &self,
        aim: &Aim,
        test: Option<&NewTable>,
        observer: &dyn Observer,
    ) -> Result<Report<Recommendation>> {
        let (data, classes) = (&self.data, &self.table.schema.classes);
        let wanted = aim.criterion(classes)?;
        let mut notes = Vec::new();
        let test = test.map(|table| self.prepare(table, &mut notes, observer)).transpose()?;
        let mut notes = observer.warn_of(&notes);
        let (rules, held_out) =
            (self.rules(default_ks(data)), self.distance.held_out(data, observer)?);
        let contest =
            |criterion| self.contest(&held_out, &rules, criterion, test.as_ref(), observer);

        let first = contest(wanted.clone().unwrap_or(Criterion::Error))?;
        let is_hiding = wanted.is_none() && first.evaluation.hides_behind_the_majority();
        let rules = first.rows.clone();
        let Contest { criterion, evaluation, rows, predictions, test_error } =
            if is_hiding { contest(Criterion::Balanced)? } else { first };

        let sizes = data.class_sizes();
        let most = sizes.iter().copied().max().unwrap_or(0);
        let Bounded { value, low, high } = evaluation.corrected_loss;
        let mut report = self.report(Recommendation {
            rules,
            balanced_rules: is_hiding.then_some(rows),
            majority_error: (data.rows() - most) as f64 / data.rows() as f64,
            chosen_by: criterion.name(),
            recommended_k: evaluation.rules[evaluation.best].k,
            corrected_error: evaluation.corrected_error,
            corrected_balanced_error: matches!(criterion, Criterion::Balanced | Criterion::Auc)
                .then_some(Bounded { value, low, high: high.min(1.0) }),
            corrected_cost: matches!(criterion, Criterion::Costs(_))
                .then_some(evaluation.corrected_loss),
            beats_guessing: evaluation.is_useful(),
            classes_never_found: evaluation
                .never_found()
                .map(|class| classes[class].clone())
                .collect(),
            confusion: evaluation.confusion,
            rows_held_out: held_out.rows(),
            test: test.map(|Test { table: NewTable { rows, .. }, .. }| Tested {
                rows: rows.lines.len(),
                dropped_rows: rows.dropped,
                filled_cells: rows.filled_cells(),
                error: test_error,
            }),
            criterion,
            predictions,
            held_out,
            classes: classes.clone(),
            majority: (0..sizes.len())
                .filter(|&class| sizes[class] == most)
                .map(|class| data.given_label(class))
                .min()
                .unwrap_or(0),
            constant: evaluation.constant,
        });
        report.summary.warnings.append(&mut notes);
        Ok(report)
    }

    fn prepare<'a>(
        &self,
        table: &'a NewTable,
        notes: &mut Vec<common::Message>,
        observer: &dyn Observer,
    ) -> Result<Test<'a>> {
        let (name, points) = (&table.rows.name, table.rows.points.clone().into_doubles());
        notes.extend(table.rows.notes.iter().cloned());
        if let (Some(ours), Some(theirs)) = (&self.table.groups, &table.groups) {
            let known: std::collections::HashSet<&String> = ours.names.iter().collect();
            let shared = theirs.names.iter().filter(|group| known.contains(group)).count();
            common::ensure!(
                shared == 0 || !table.is_labelled(),
                "{name} shares {} in {:?} with the first table, so its error is not that on new groups; split the \
                 rows by group, or give --ignore and --independent in place of --group",
                counted(shared, "group"),
                ours.column
            );
        }
        let distance = if table.is_labelled() {
            self.distance.blind_to(&points)
        } else {
            self.distance.clone()
        };
        if distance != self.distance {
            notes.push(format!("the metric was learned from rows of {name}, so they are classified in one learned from the first table alone").into());
        }
        Ok(Test { table, points, geometry: distance.geometry(&self.data, observer)? })
    }

    fn contest(
        &self,
        held_out: &HeldOut,
        rules: &Rules,
        criterion: Criterion,
        test: Option<&Test>,
        observer: &dyn Observer,
    ) -> Result<Contest> {
        let data = &self.data;
        let evaluation = evaluate(data, held_out, rules, &criterion, observer)?;
        let (mut predictions, mut test_errors) = (Vec::new(), Vec::new());
        if let Some(Test { table, points, geometry }) = test {
            let mut found =
                predict(data, geometry, (rules, &criterion), (points, &table.labels), observer)?;
            predictions = found.labels.swap_remove(evaluation.best);
            let groups = table.groups.as_ref().map(|groups| {
                groups
                    .of_row
                    .iter()
                    .zip(&table.labels)
                    .filter_map(|(group, label)| label.and(Some(*group)))
            });
            let groups: Option<Vec<usize>> = groups.map(Iterator::collect);
            let errors = found.errors.iter().filter(|errors| !errors.is_empty());
            test_errors = errors
                .map(|errors| Bounded::of_new_rows(errors, groups.as_deref(), Z_95))
                .collect();
        }

        // Chebyshev's inequality on Rogers and Wagner's (7), for a fixed rule and independent rows.
        let is_guaranteed = data.groups().is_none()
            && criterion == Criterion::Error
            && !self.distance.has_seen(data);
        let guarantee = |k: usize, error: f64| {
            let margin = (knn::deleted_mean_squared_error(k, data.rows()) / 0.05).sqrt();
            is_guaranteed.then(|| Interval {
                low: (error - margin).max(0.0),
                high: (error + margin).min(1.0),
            })
        };
        let rows = evaluation.rules.iter().enumerate().map(|(index, rule)| RuleRow {
            k: rule.k,
            deleted_error: rule.error.value,
            interval: Interval { low: rule.error.low, high: rule.error.high },
            guarantee: guarantee(rule.k, rule.error.value),
            balanced_error: rule.balanced_error,
            auc: rule.auc,
            cost: matches!(criterion, Criterion::Costs(_)).then_some(rule.loss),
            above_best: rule.gap.value,
            above_best_std_error: rule.gap.std_error,
            test_error: test_errors.get(index).map(|error| error.value),
            is_best: index == evaluation.best,
        });
        Ok(Contest {
            rows: rows.collect(),
            test_error: test_errors.get(evaluation.best).copied(),
            predictions,
            criterion,
            evaluation,
        })
    }
}

impl fmt::Display for Recommendation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Deleted (leave-one-out) estimates:\n{}", rules_table(&self.rules))?;
        writeln!(
            out,
            "Always deciding {:?} errs on {}.\n",
            self.classes[self.majority],
            rate(self.majority_error)
        )?;
        if let Some(rules) = &self.balanced_rules {
            writeln!(
                out,
                "The best of these hardly beats that, or never finds a class. So k is chosen by the balanced error,\n\
                 with each vote divided by the size of its class (--choose-by error keeps the plain vote):\n{}\n",
                rules_table(rules)
            )?;
        }
        writeln!(out, "{}\n", self.verdict())?;
        if let Some(Tested { rows, error, filled_cells, .. }) = &self.test {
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
    fn verdict(&self) -> String {
        let (k, rules) = (self.recommended_k, self.balanced_rules.as_ref().unwrap_or(&self.rules));
        let (constant, class) = self.constant;
        let (how, loss, rival) = match (self.corrected_balanced_error, self.corrected_cost) {
            (Some(error), _) => (
                " with balanced votes",
                format!("a balanced error of {} and\n", bounded(error)),
                format!("guessing, whose balanced error is {}", rate(constant)),
            ),
            (_, Some(Bounded { value, low, high })) => (
                " with the decision of least cost",
                format!("a cost of {value:.4} a row ({low:.4} to {high:.4}) and\n"),
                format!("always deciding {:?}, which costs {constant:.4}", self.classes[class]),
            ),
            _ => ("", String::new(), format!("always deciding {:?}", self.classes[class])),
        };
        let opening = match self.beats_guessing {
            true => format!("Recommended: k = {k}{how}."),
            false => format!("No rule is clearly better than {rival}.\nThe best is k = {k}{how}."),
        };
        let correction = if rules.len() > 1 { ", corrected for the choice of k" } else { "" };
        let mut verdict = format!(
            "{opening} Expect {loss}an error of {}{correction}.",
            bounded(self.corrected_error)
        );
        if !self.classes_never_found.is_empty() {
            let names = some_of(self.classes_never_found.iter().map(|name| format!("{name:?}")));
            verdict += &format!("\nIt finds no row of {names}, and is of no use there.");
        }
        if self.beats_guessing && rules.len() > 1 && rules[rules.len() - 1].is_best {
            verdict += "\nThat is the largest k tried, so a larger --k may do better.";
        }
        verdict
    }

    fn confusion(&self) -> String {
        let names = &self.classes;
        if names.len() > MOST_CLASSES_SHOWN {
            return "The confusion matrix is too wide to show; --json has it.".into();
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

fn rules_table(rules: &[RuleRow]) -> String {
    let cells = |rule: &RuleRow| {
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
