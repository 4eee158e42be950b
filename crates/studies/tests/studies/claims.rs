//! The verdicts on `[[claim]]` entries.

use experiment::Experiment;
use results::outcome::Status;
use serde_json::json;
use studies::Plan;

/// Here R_m = 1/3 + (3m + 5)/(2(m + 1)(m + 2)(m + 3)), which is 0.3435 at m = 10.
#[test]
fn verdicts_follow_the_measured_risk() {
    let classes = ["2*x1", "2 - 2*x1"].map(|density| json!({ "prior": 0.5, "density": density }));
    let claim = |mut test: serde_json::Value| {
        (test["source"], test["stated"], test["quantity"]) =
            (json!("a"), json!("b"), json!("risk"));
        test
    };
    let file = json!({
        "problem": { "kind": "expression", "dimension": 1, "domain": [0, 1], "class": classes },
        "sampling": { "m": 10 },
        "claim": [
            claim(json!({ "below": 0.35 })),
            claim(json!({ "below": 0.34 })),
            claim(json!({ "tends_to": 0.3333, "rather_than": 0.5 })),
            claim(json!({ "tends_to": 0.25, "rather_than": 0.36 })),
        ],
    });
    let record =
        Plan::new(Experiment::from_value("a", &file).unwrap()).unwrap().run(&common::Unobserved);
    let claims = record.unwrap().outcome.claims.into_iter().filter(|claim| claim.source == "a");
    let expected =
        [Status::Confirmed, Status::Contradicted, Status::Illustrated, Status::Undecided];
    assert_eq!(Vec::from_iter(claims.map(|claim| claim.status)), expected);
}
