use common::Value;
use estimator::REPLICATES;
use experiment::Experiment;
use results::check::*;
use results::outcome::{Outcome, Record, Status};
use results::table::{Columns, Role, Table};
use std::path::Path;

#[test]
fn thresholds_match_students_t() {
    // From scipy.stats.t.isf(2.5e-5 / count, 31).
    for (count, quantile) in [(1, 4.7046), (10_000, 7.9955)] {
        assert!((threshold(count, 1000) - quantile).abs() < 1e-3);
    }
}

/// A small experiment of a study, with its results on two seeds.
struct Runs {
    record: Record,
    fresh: Outcome,
}

impl Runs {
    fn of(study: &str) -> Self {
        let rest = match study {
            "risk" => {
                "rule = { k = 2, votes = [2, 1] }\nmetric = { p = [1, 2], weights = ['identity', 'optimal'] }
                sampling = { m = [1e4, 1e5, 1e6], precision = 3e-3, within = 1e-5 }"
            }
            "best-k" => "rule = [{ k = [1, 3, 9] }, { votes = 'samworth' }]\nsampling = { m = [10, 20], instability = true, replicates = 2 }",
            "curvature" => "sampling = { m = [1e6, 1e9], max_trials = 1024 }",
            "best-metric" => "sampling = { m = 1e6, max_trials = 4096 }",
            "cover-hart" => "rule.k = [1, 3]\nsampling = { m = 20, replicates = 32 }",
            _ => "sampling = { m = [10, 20], replicates = 32 }",
        };
        let text = format!("study = '{study}'\nproblem.kind = 'ripples'\n{rest}");
        let run = |seed| {
            let text = format!("seed = {seed}\n{text}");
            let experiment = Experiment::parse(Path::new("a.toml"), &text).unwrap();
            studies::Plan::new(experiment).unwrap().run(&common::Unobserved).unwrap()
        };
        Self { record: run(1), fresh: run(2).outcome }
    }

    /// The failures when `result.json` holds `record`, with a true digest, and the CSV files hold `tables`.
    fn failures(&self, record: &Record, tables: &[Table]) -> Vec<String> {
        let lines = |table: &Table| {
            let rows = table.rows.iter().map(|row| row.iter().map(Value::csv_text).collect());
            (
                table.file_name(),
                [table.headings().map(String::from).collect()].into_iter().chain(rows).collect(),
            )
        };
        let files = tables.iter().map(lines).collect();
        let stored = Stored { record: Some(record.clone()), is_edited: false, files };
        let evidence = Evidence::new(&self.fresh, Some(&stored), REPLICATES);
        evidence.failures(threshold(evidence.comparisons.len(), REPLICATES))
    }

    /// Whether an edit is caught in the CSV file alone, and when `result.json` is forged to match.
    fn catches(&self, edit: impl Fn(&mut Vec<Table>)) -> [bool; 2] {
        let mut forged = self.record.clone();
        edit(&mut forged.outcome.tables);
        [&self.record, &forged]
            .map(|record| !self.failures(record, &forged.outcome.tables).is_empty())
    }
}

/// A cell moved by little more than two runs can differ: 25 of their errors, or 10⁻⁴ of itself.
fn changed(table: &Table, fresh: &Table, row: &[Value], position: usize) -> Value {
    let Some(number) = row[position].number().filter(|number| number.is_finite()) else {
        return "other".into();
    };
    let error = |table: &Table, row: &[Value]| table.error_at(row, position).unwrap_or(0.0);
    let twin = fresh.rows.iter().find(|twin| fresh.row_name(twin) == table.row_name(row));
    let noise = match table.columns[position].role {
        // Errors may differ a thousandfold between runs.
        Role::Error => return (1e4 * (number + 1.0)).into(),
        Role::Count => (number + REPLICATES as f64).sqrt(),
        Role::Share => (number + 1.0).sqrt() / (REPLICATES as f64).sqrt(),
        _ => error(table, row) + twin.map_or(0.0, |twin| error(fresh, twin)),
    };
    (number + 25.0 * noise + 1e-4 * number.abs() + 1e-9).into()
}

/// Each honest pair of runs passes at the check's own false-alarm rate.
#[test]
fn every_edit_to_every_studys_tables_is_caught() {
    for study in studies::study_names() {
        let mut runs = Runs::of(study);
        runs.record.outcome.figures.clear();
        let tables = &runs.record.outcome.tables;
        assert_eq!(runs.failures(&runs.record, tables), [""; 0], "{study}");
        for (at, table) in tables.iter().enumerate() {
            let name = &table.name;
            let ours = &runs.fresh.tables[at];
            let rows_vary = ours.columns.iter().any(|column| column.role == Role::Choice);
            for (position, column) in table.columns.iter().enumerate() {
                let heading = format!("{name}.{}", column.name);
                let set = |value: &dyn Fn(&[Value]) -> Value| {
                    runs.catches(|tables| {
                        tables[at].rows.iter_mut().for_each(|row| row[position] = value(row));
                    })
                };
                let is_filled = table.rows.iter().any(|row| row[position] != Value::Missing);
                let depends_on_seed =
                    matches!(column.role, Role::Trials | Role::BestK | Role::Detail);
                let is_compared = is_filled && !depends_on_seed && !rows_vary;
                let [alone, forged] = set(&|row| changed(table, ours, row, position));
                assert!(alone && (forged || !is_compared), "{study}: changed {heading}");
                let [alone, forged] = set(&|_| Value::Missing);
                let may_be_blank = !is_compared || column.role.may_be_missing();
                assert!(
                    (alone || !is_filled) && (forged || may_be_blank),
                    "{study}: blank {heading}"
                );
                let removed = runs.catches(|tables| {
                    tables[at].columns.remove(position);
                    tables[at].rows.iter_mut().for_each(|row| drop(row.remove(position)));
                });
                assert_eq!(removed, [true; 2], "{study}: no {heading}");
            }
            for row in (0..table.rows.len()).step_by(1 + table.rows.len() / 40) {
                let [alone, forged] = runs.catches(|tables| drop(tables[at].rows.remove(row)));
                assert!(alone && (forged || rows_vary), "{study}: no row {row} in {name}");
            }
            let repeat = |tables: &mut Vec<Table>| tables[at].rows.push(table.rows[0].clone());
            assert_eq!(runs.catches(repeat), [true; 2], "{study}: a row twice in {name}");
            assert_eq!(runs.catches(|tables| tables[at].rows.clear()), [true; 2], "{name}");
            assert_eq!(runs.catches(|tables| drop(tables.remove(at))), [true; 2], "{name}");
        }
        assert_eq!(
            runs.catches(|tables| tables.push(Columns::new("stray", "", [(); 0]).table())),
            [true; 2]
        );
    }
}

#[test]
fn forged_verdicts_errors_and_a_fresh_nan_fail_and_an_earlier_release_passes() {
    let mut runs = Runs::of("risk");
    let passes = |runs: &Runs, edit: &dyn Fn(&mut Record)| {
        let mut record = runs.record.clone();
        edit(&mut record);
        runs.failures(&record, &record.outcome.tables).is_empty()
    };
    assert!(!passes(&runs, &|record| record.outcome.verdicts[0].verdict = Status::Undecided));
    assert!(!passes(&runs, &|record| record.outcome.verdicts[0].margin = Some(6.0)));
    assert!(!passes(&runs, &|record| record.outcome.verdicts.clear()));
    assert!(!passes(&runs, &|record| record.outcome.claims[0].status = Status::Contradicted));

    let excess = runs.fresh.tables[0].position("excess").unwrap();
    assert!(!passes(&runs, &|record| {
        record.release = None;
        record.outcome.tables[0].rows[0][excess..][..2].clone_from_slice(&[5.0.into(), 1.0.into()]);
    }));
    assert!(passes(&runs, &|record| {
        record.release = None;
        let Table { columns, rows, .. } = &mut record.outcome.tables[0];
        columns.truncate(columns.len() - 2);
        rows.iter_mut().for_each(|row| row.truncate(columns.len()));
    }));
    let exponent = runs.fresh.tables[2].position("exponent").unwrap();
    runs.fresh.tables[2].rows[0][exponent] = f64::NAN.into();
    assert!(!passes(&runs, &|_| {}));
}
