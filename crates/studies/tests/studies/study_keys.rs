//! The keys of `[survey]`, which the studies declare.

use experiment::Experiment;
use serde_json::json;
use std::path::Path;
use studies::Plan;

/// Plans a file that ends with `rest`, from its fifth line on.
fn plan(rest: &str) -> common::Result<Plan> {
    let text =
        format!("study = 'convergence'\nproblem.kind = 'ripples'\n[sampling]\nm = 10\n{rest}");
    Plan::new(Experiment::parse(Path::new("a.toml"), &text)?)
}

#[test]
fn a_file_may_set_the_keys_of_any_study_and_the_rest_are_filled_in() {
    let plan = plan("[survey]\nepsilon = 0.2\ntest_points = 2e1").unwrap();
    let expected = json!({
        "test_points": 20,
        "both_distance_ties": false,
        "holdout": 1.0 / 3.0,
        "epsilon": [0.2],
        "kept": [2, 4, 8],
    });
    assert_eq!(plan.experiment().resolved()["survey"].to_string(), expected.to_string());
}

#[test]
fn mistakes_get_a_place_and_a_cure() {
    let mistakes = [
        ("[survey]\nholdot = 0.5", "6:1", "did you mean `holdout`?"),
        ("[survey]\nreplicates = 9", "6:1", "belongs under [sampling]"),
        ("holdout = 0.5", "5:1", "unknown key `holdout`"),
        ("[survey]\nholdout = 'half'", "6:11", "expected a number"),
        ("[survey]\nkept = [2, 2.5]", "6:12", "kept must be a whole number"),
        ("[survey]\nkept = []", "6:8", "this list is empty"),
        ("[survey]\nepsilon = [0.1, 0.1]", "6:17", "repeated"),
        ("[survey]\ntest_points = 1", "6:15", "at least 2"),
        ("[[survey]]", "5:1", "expected a [survey] table"),
    ];
    for (rest, place, words) in mistakes {
        let message = plan(rest).map(drop).expect_err(rest).to_string();
        assert!(
            message.contains(&format!("a.toml:{place}\n")) && message.contains(words),
            "{message}"
        );
    }
}
