use super::*;
use common::{Error, Result};
use rand::RngExt;
use serde_json::json;
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2};
use std::path::Path;

const PLANE: &str = r#"title = "Plane"
[problem]
kind = "fourier"
dimension = 2
[[problem.class]]
prior = 0.4
waves = [{ frequency = [1, 0], amplitude = 0.5 }]
[[problem.class]]
prior = 0.6
[rule]
k = [1, 3]
[metric]
p = [2, inf]
weights = ["identity", { name = "wide", matrix = [[2, 0], [0, 1]] }]
[sampling]
m = [1000, 100]
"#;

fn read(text: &str) -> Result<Experiment> {
    Experiment::parse(Path::new("a.toml"), text)
}

/// `text` with each `(old, new)` replaced once.
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old} is not in the file");
        text.replacen(old, new, 1)
    })
}

/// Each `(old, new, place, words)` must be refused at that line and column, in those words.
fn assert_refused(text: &str, mistakes: &[(&str, &str, &str, &str)]) {
    for (old, new, place, words) in mistakes {
        let message = read(&edited(text, &[(old, new)])).map(drop).expect_err(new).to_string();
        let is_right = message.contains(&format!("a.toml:{place}\n")) && message.contains(words);
        assert!(is_right, "{new} should give {place} and \"{words}\", not\n{message}");
    }
}

#[test]
fn defaults_are_filled_in() {
    let experiment = read(PLANE).unwrap();
    assert_eq!((experiment.name.as_str(), experiment.study.as_str()), ("a", "risk"));
    assert_eq!(experiment.sampling.m, [100, 1000]);
    assert_eq!(experiment.p, [2.0, f64::INFINITY]);
    assert_eq!(experiment.resolved()["metric"]["p"], json!([2, "inf"]));
    assert_eq!(experiment.resolved()["rule"]["ties"], "nearest");
    assert_eq!(experiment.resolved()["sampling"]["precision"], 0.01);
}

#[test]
fn layout_changes_neither_the_fingerprint_nor_the_resolved_experiment() {
    let plain = read(PLANE).unwrap();
    let edits = [
        ("m = [1000, 100]", "# Sizes\nm = { from = 1e2, to = 1_000, points = 2 }\nengine = 'auto'"),
        (
            "frequency = [1, 0], amplitude = 0.5",
            "phase = 0, amplitude = 5e-1, frequency = [1.0, 0]",
        ),
        ("inf", "'inf'"),
    ];
    let relaid = read(&edited(PLANE, &edits).replace('\n', "\r\n")).unwrap();
    assert_eq!(plain.resolved().to_string(), relaid.resolved().to_string());
    assert_eq!(plain.cases[0].fingerprint, relaid.cases[0].fingerprint);
    let changed = read(&edited(PLANE, &[("0.5", "0.50001")])).unwrap();
    assert_ne!(plain.cases[0].fingerprint, changed.cases[0].fingerprint);
}

#[test]
fn mistakes_get_a_place_and_a_cure() {
    assert_refused(
        PLANE,
        &[
            ("dimension", "dimesion", "4:1", "did you mean `dimension`?"),
            ("amplitude", "amplitde", "7:32", "did you mean `amplitude`?"),
            ("\"fourier\"", "\"fourrier\"", "3:8", "did you mean `fourier`?"),
            ("\"identity\"", "\"optimum\"", "14:12", "did you mean `optimal`?"),
            ("p = [2, inf]", "k = 1", "13:1", "belongs under [rule]"),
            ("prior = 0.6", "prior = 0.6\nmean = 1", "10:1", "kind \"fourier\" has no `mean`"),
            ("prior = 0.6", "prior = 0.5", "9:9", "sum to 0.9"),
            ("prior = 0.6", "", "8:1", "`prior` is missing"),
            ("0.5", "nan", "7:44", "cannot be NaN"),
            ("[1, 0]", "[1]", "7:24", "the dimension is 2"),
            ("[0, 1]]", "[4, 0]]", "14:50", "singular"),
            ("[0, 1]]", "[0, 1, 0]]", "14:59", "2 × 2"),
            ("\"identity\"", "\"identity\", \"identity\"", "14:24", "repeated"),
            ("[1, 3]", "2.5", "11:5", "whole number"),
            ("[1, 3]", "[1, 3]\nvotes = [2, 1]", "11:6", "2 weights"),
            ("[1, 3]", "1\ncost = [[0, 1]]", "12:8", "2 classes"),
            ("[2, inf]", "[2, 0.5]", "13:9", "from 1 to inf"),
            ("[1000, 100]", "[1000, 1e3]", "16:12", "1000 is repeated"),
            ("[1000, 100]", "[]", "16:5", "empty"),
            ("[1000, 100]", "\"many\"", "16:5", "expected a number"),
            ("[1000, 100]", "{ from = 10, to = 99 }", "16:5", "`points` or `step`"),
            ("m = [1000, 100]", "", "15:1", "`m` is missing"),
            ("\"Plane\"", "“Plane”", "1:9", "straight quotes"),
            ("prior = 0.6", "prior = 0,6", "9:10", "as 0.5"),
            ("[1000, 100]", "10^6", "16:5", "as 1e6"),
        ],
    );
}

#[test]
fn limits_are_named() {
    assert_refused(
        PLANE,
        &[
            ("dimension = 2", "dimension = 33", "4:13", "limit of 32"),
            ("[1, 3]", "10_001", "11:5", "limit of 10000"),
            ("[1000, 100]", "2e12", "16:5", "limit of 1000000000000"),
            ("[1000, 100]", "{ from = 9, to = 1e12, step = 1 }", "16:5", "limit of 1000000 values"),
            ("[1000, 100]", "{ from = 9, to = 2e5, step = 1 }", "16:5", "cells pass the limit"),
            (
                "= 2\n",
                "= 2\nparameters.a = { from = 0, to = 1, step = 1e-5 }\n",
                "5:16",
                "of 10000",
            ),
            (
                "[rule]",
                &format!("{}[rule]", "[[problem.class]]\n".repeat(31)),
                "40:1",
                "limit of 32",
            ),
        ],
    );
}

/// A file with this `[problem]` table, which starts on line 3.
fn with_problem(problem: &str) -> String {
    format!("sampling.m = 100\n[problem]\n{problem}")
}

const NORMALS: &str = r#"kind = "gaussian"
dimension = [1, 3]
parameters = { gap = { from = 1, to = 2, points = 2 }, spread = 2 }
[[problem.class]]
mean = ["gap"]
covariance = ["spread^2", 1]
[[problem.class]]
components = [{ weight = 0.25, mean = 0 }, { weight = 0.75, covariance = 1 }]
"#;

const FORMULAS: &str = r#"kind = "expression"
dimension = 1
domain = [0, "pi"]
parameters.a = 2
[[problem.class]]
density = "a * sin(x1)"
[[problem.class]]
density = 1
"#;

#[test]
fn a_sweep_gives_every_combination_and_extends_short_lists() {
    let experiment = read(&with_problem(NORMALS)).unwrap();
    assert_eq!(experiment.swept, ["dimension", "gap"]);
    let labels = Vec::from_iter(experiment.cases.iter().map(|case| case.label.replace(' ', "")));
    let expected =
        ["dimension=1,gap=1", "dimension=1,gap=2", "dimension=3,gap=1", "dimension=3,gap=2"];
    assert_eq!(labels, expected);
    // At (2, 0, 0), the densities of N(2e₁, diag(4, 1, 1)) and N(0, I) are as 1/2 to exp(−2).
    let posterior = experiment.cases[3].problem.posteriors(&[2.0, 0.0, 0.0])[0];
    assert!((posterior - 0.5 / (0.5 + libm::exp(-2.0))).abs() < 1e-12);

    let alone = edited(NORMALS, &[("[1, 3]", "[3]"), ("{ from = 1, to = 2, points = 2 }", "2")]);
    let alone = read(&with_problem(&alone)).unwrap();
    assert_eq!(alone.cases[0].fingerprint, experiment.cases[3].fingerprint);
    assert_ne!(alone.cases[0].fingerprint, experiment.cases[2].fingerprint);
}

#[test]
fn the_other_kinds_mean_what_they_say() {
    let only = |problem: &str| read(&with_problem(problem)).unwrap().cases.remove(0);
    // At π/2, the densities are 1/2 and 1/π.
    let posterior = only(FORMULAS).problem.posteriors(&[FRAC_PI_2])[0];
    assert!((posterior - 0.5 / (0.5 + FRAC_1_PI)).abs() < 1e-9);
    assert_eq!(only(FORMULAS).fingerprint, only(&FORMULAS.replace("a * ", "a*")).fingerprint);

    let atoms = "kind = 'discrete'\npoints = [3, 5]\n\
                 class = [{ probabilities = ['1/4', '3/4'] }, { probabilities = [1, 0] }]";
    assert_eq!(only(atoms).problem.posteriors(&[3.0, 5.0]), [0.2, 0.8, 1.0, 0.0]);

    let named = only("kind = 'standard'\nname = 'twonorm'");
    assert_eq!(named.problem.dimension(), 20);
    assert_eq!(named.fingerprint, only("kind = 'twonorm'\ndimension = 20").fingerprint);
    assert_eq!(only("kind = 'random'\ndimension = 2\nclasses = 5").problem.classes(), 5);
}

#[test]
fn mistakes_in_a_problem_are_shown_where_they_are() {
    assert_refused(
        &with_problem(FORMULAS),
        &[
            ("sin(x1)", "sine(x1)", "8:16", "did you mean `sin`?"),
            ("sin(x1)", "sin(x2)", "8:20", "x2"),
            ("\"a * sin(x1)\"", "'''\na *\n  sin(x1) +* 2'''", "10:12", ""),
            ("a * sin(x1)", "cos(x1)", "8:12", "negative"),
            ("density = 1", "density = 0", "10:11", "mass"),
            ("density = 1", "", "9:1", "`density` is missing"),
            ("[0, \"pi\"]", "[[1, 0]]", "5:11", ""),
            (".a = 2", ".a = 2\nparameters.b = [1, 2]", "7:16", "no formula uses `b`"),
            (".a = 2", ".x1 = 2", "6:12", "coordinate"),
        ],
    );
    assert_refused(
        &with_problem(NORMALS),
        &[
            ("[\"gap\"]", "[\"gap + spred\"]", "7:16", "did you mean `spread`?"),
            ("[\"gap\"]", "[\"1/(gap - 2)\"]", "7:9", "gap = 2: this formula gives inf"),
            ("[\"gap\"]", "[\"gap\", 1]", "7:8", "too long"),
            ("covariance = 1", "covariance = -1", "10:74", "positive"),
            ("0.75", "0.5", "10:14", "sum"),
        ],
    );
    assert_refused(PLANE, &[("0.5", "1.5", "7:9", "negative")]);
}

#[test]
fn k_and_votes_follow_their_formulas() {
    let rule = "['m^0.5', 'm/1000', 'b*n + 1']\nvotes = '(k + 1 - i)^n'";
    let Experiment { rules, cases, .. } =
        read(&edited(PLANE, &[("[1, 3]", rule), ("= 2\n", "= 2\nparameters.b = [1, 3]\n")]))
            .unwrap();
    let k = |rule: usize, case: usize, m| rules[rule].k_at(&cases[case], m);
    assert_eq!(
        [k(0, 0, 100), k(0, 0, 1000), k(1, 0, 100), k(2, 0, 9), k(2, 1, 9)],
        [10, 32, 1, 3, 7]
    );
    assert_eq!(rules[2].rule_at(&cases[0], 100).as_vote().unwrap().weights(), [9.0, 4.0, 1.0]);
    assert!(rules[2].is_fixed(&cases[0]) && !rules[0].is_fixed(&cases[0]));
    assert_refused(
        PLANE,
        &[
            ("[1, 3]", "[3, '1 + 2']", "11:9", "3 is repeated"),
            ("[1, 3]", "'2*d'", "11:8", "`d`"),
            ("[1, 3]", "3\nvotes = 'samwort'", "12:9", "did you mean `samworth`?"),
            ("[1, 3]", "3\nvotes = '1/j'", "12:12", "`j`"),
            ("[1, 3]", "3\nvotes = '1/(k - i)'", "12:9", "at i = 3 and k = 3 this gives inf"),
            ("[rule]", "[[rule]]\n[[rule]]", "11:1", "a `name` of its own"),
            (
                "[rule]",
                "[[rule]]\n[[rule]]\nname = 'b'\ncost = [[0, 2], [1, 0]]",
                "13:8",
                "the same",
            ),
        ],
    );
}

/// Whatever is cut out of a file or put into it, reading ends in an experiment or a place.
#[test]
fn damaged_files_never_panic() {
    let splices =
        ["", "\"", "[", "]", "{", "=", "\n", "é", "\r", "-1", "1e999", "0", "[]", "\\u00e9"];
    let mut random = sim::stream(1, &[]);
    for text in [PLANE.into(), with_problem(NORMALS), with_problem(FORMULAS)] {
        for _ in 0..400 {
            let mut text: String = text.clone();
            let start = random.random_range(0..text.len());
            let end = text.len().min(start + random.random_range(0..4));
            text.replace_range(start..end, splices[random.random_range(0..splices.len())]);
            if let Err(error) = read(&text) {
                assert!(error.to_string().contains("--> a.toml:"), "{error}\n{text}");
            }
        }
    }
}

#[test]
fn a_value_gives_the_same_experiment_as_its_text_and_mistakes_name_their_keys() {
    let mut value: toml::Table = PLANE.parse().unwrap();
    let given = Experiment::from_value("a", &value).unwrap();
    assert_eq!(given.resolved(), read(PLANE).unwrap().resolved());

    value["problem"]["class"][1]["prior"] = true.into();
    let Err(Error::Mistake(mistake)) = Experiment::from_value("a", &value) else { panic!() };
    assert_eq!((mistake.key.as_str(), mistake.position), ("problem.class.1.prior", None));
    let Err(Error::Mistake(mistake)) = read(&PLANE.replace("0.6", "true")) else { panic!() };
    assert_eq!((mistake.key.as_str(), mistake.position), ("problem.class.1.prior", Some((9, 9))));
}
