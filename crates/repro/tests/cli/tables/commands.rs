//! What each command computes and writes.

use super::*;
use crate::support::read_csv;

#[test]
fn evaluate_equals_scikit_learns_leave_one_out() {
    for rule in read_csv(&repository("crates/repro/tests/data/wine.leave-one-out.csv")) {
        let flags = format!("--scale {} --p {} --k {}", rule["scale"], rule["p"], rule["k"]);
        let expected = rule["errors"].parse::<f64>().unwrap() / 178.0;
        assert_eq!(errors(fixture("wine.csv"), &flags), [expected], "{flags}");
    }
}

/// By (7) on 3,000 rows, the margin is 0.36 for 9 neighbours, and 0.98 for the 59 that bagging reads.
#[test]
fn the_guarantee_goes_by_the_neighbours_that_a_rule_reads() {
    let row =
        |at: usize| format!("{},{}", noise(&[at]) + 2.0 * (at % 2) as f64, ["a", "b"][at % 2]);
    let folder = folder_with(table_of("x,class", 3000, row));
    for (votes, margin) in [("equal", 0.36), ("bagged", 0.98)] {
        let report = json(&folder, &format!("evaluate t.csv --k 9 --votes {votes} --independent"));
        let high = report["rules"][0]["guarantee"]["high"].as_f64().unwrap();
        assert!((high - margin).abs() < 0.005, "{votes}: {high}");
    }
}

#[test]
fn grouped_errors_and_areas_equal_scikit_learns() {
    for rule in read_csv(&repository("crates/repro/tests/data/wine.leave-one-group-out.csv")) {
        let number = |key: &str| rule[key].parse::<f64>().unwrap();
        let table = with_column(&fixture("wine.csv"), "g", |at, _| {
            (at % number("groups") as usize).to_string()
        });
        let command =
            format!("evaluate t.csv --group g --votes {} --k {}", rule["votes"], rule["k"]);
        let found = &json(&folder_with(table), &command)["rules"];
        assert_eq!(each(found, "deleted_error"), [number("errors") / 178.0], "{rule:?}");
        for key in ["balanced_error", "auc"] {
            assert!((each(found, key)[0] - number(key)).abs() < 1e-11, "{rule:?} {found}");
        }
    }
}

#[test]
fn the_likeliest_mislabelled_row_comes_first() {
    let folder = folder_with("x,c\n0,a\n1,a\n2.5,b\n4.5,a\n20,b\n21,b\n23,b\n26,b\n");
    folder.succeed("evaluate t.csv --k 3 --each-row rows.csv");
    let first = &read_csv(&folder.path("rows.csv"))[0];
    let keys = ["line", "actual", "predicted", "probability_a", "nearest_1", "nearest_2"];
    assert_eq!(keys.map(|key| first[key].as_str()), ["4", "b", "a", "1", "3", "5"]);
}

#[test]
fn a_second_table_is_scored_and_classified() {
    let folder = folder_with("x,y,c\n0,0,low\n1,0,low\n9,1,=high\n10,1,=high\n");
    folder.write("new.csv", "c,y,x\nlow,0,2\n\nlow,1,8\nother,1,9\n");
    let found = json(&folder, "evaluate t.csv --k 1 --test new.csv --predictions p.csv");
    assert_eq!(each(&found["rules"], "test_error"), [2.0 / 3.0]);
    assert_eq!(found["confusion"], serde_json::json!([[2.0, 0.0], [0.0, 2.0]]));
    assert_eq!(
        folder.read("p.csv"),
        "line,predicted,actual\n2,low,low\n4,'=high,low\n5,'=high,other\n"
    );

    folder.write("bare.csv", "x,y\n2,0\n");
    assert_says(&folder.refuse("evaluate t.csv --test bare.csv"), &["--predictions"]);
    folder.succeed("evaluate t.csv --k 1 --test bare.csv --predictions q.csv");
    assert_eq!(folder.read("q.csv"), "line,predicted\n2,low\n");
}

/// N(±1, 1), whose Bayes risk is 0.1587. Its 1-NN risk is 0.2248 from a few hundred rows on.
const NORMALS: &str = "[problem]\nkind = 'gaussian'\ndimension = 1\n\
    [[problem.class]]\nprior = 0.5\nmean = [1]\ncovariance = [[1]]\n\
    [[problem.class]]\nprior = 0.5\nmean = [-1]\ncovariance = [[1]]\n\
    [sampling]\nm = [100]\n";

/// The risk is tested at 4.5 standard errors, and the bounds have that much slack: 10⁻⁵ each.
#[test]
fn the_curve_of_a_sampled_table_finds_the_truth() {
    let folder = Folder::new();
    folder.write("normals.toml", NORMALS);
    folder.succeed("sample normals.toml --rows 5000 --out t.csv");
    assert!(folder.read("t.csv").starts_with(&folder.succeed("sample normals.toml --rows 10")));
    let found = json(&folder, "curve t.csv --k 1 --m 500 --figure curve.svg");
    let risk = each(&found["curve"], "risk")[0];
    let std_error = each(&found["curve"], "std_error")[0];
    assert!((risk - 0.2248).abs() < 4.5 * std_error && std_error < 0.01);
    assert_eq!(each(&found["extrapolation"], "m"), [10_000.0, 50_000.0]);
    let high = found["bayes_risk"]["high"].as_f64().unwrap();
    assert!(0.14 < high && high < 0.21, "{high}");
    assert_says(&folder.read("curve.svg"), &["k = 1", "Bayes risk"]);
}

#[test]
fn a_small_table_is_not_extrapolated() {
    let folder = folder_with("x,c\n0,a\n1,a\n3,b\n7,b\n");
    assert_says(&folder.succeed("curve t.csv"), &["No extrapolation", "no lower bound"]);
    let risks = each(&json(&folder, "curve t.csv --m 1,3")["curve"], "risk");
    assert!((risks[0] - 2.0 / 3.0).abs() < 1e-15 && risks[1] == 0.25, "{risks:?}");
}

#[test]
fn the_learned_matrix_acts_on_the_unscaled_columns() {
    let folder = folder_with(fixture("wine.csv"));
    let metric = json(&folder, "learn-metric t.csv");
    let unmarked = serde_json::json!({ "columns": metric["columns"], "matrix": metric["matrix"] });
    folder.write("metric.json", unmarked.to_string());
    let matrix: Vec<Vec<f64>> = serde_json::from_value(metric["matrix"].clone()).unwrap();
    let mapped = map_rows(&fixture("wine.csv"), |_, row| {
        let (numbers, label) = row.rsplit_once(',').unwrap();
        let x = || numbers.split(',').map(|cell| cell.parse::<f64>().unwrap());
        let image = |row: &Vec<f64>| format!("{},", x().zip(row).map(|(x, a)| x * a).sum::<f64>());
        matrix.iter().map(image).collect::<String>() + label
    });
    let found = json(&folder, "evaluate t.csv --metric metric.json");
    assert_eq!(each(&found["rules"], "deleted_error"), errors(mapped, "--scale none"));
}

#[test]
fn a_released_metric_opens_and_knows_its_rows() {
    let folder = folder_with(fixture("iris.csv"));
    folder.write("metric.json", fixture("iris.metric-0.2.0.json"));
    assert_eq!(
        json(&folder, "evaluate t.csv --metric metric.json")["metric_learned_from_these_rows"],
        true
    );
}

#[test]
fn condense_copies_the_kept_rows_under_the_header() {
    let table = "x;c\r\n0,0;a\r\n1,0;a\r\n1,5;\"b\"\r\n2,0;a\r\n3,0;a\r\n8;b\r\n9;b\r\n11;b\r\n";
    let folder = folder_with(table);
    folder.succeed("condense t.csv --method wilson --out wilson.csv");
    assert_eq!(folder.read("wilson.csv"), table.replace("1,5;\"b\"\r\n", "").replace('\r', ""));

    let folder = folder_with(fixture("wine.csv"));
    for method in ["hart", "selective"] {
        let found = json(&folder, &format!("condense t.csv --method {method} --out {method}.csv"));
        assert_eq!(each(&found["rules"], "error_on_table"), [0.0]);
        let kept = read_csv(&folder.path(&format!("{method}.csv"))).len();
        assert!(found["kept"] == kept && kept < 60);
    }
}

#[test]
fn no_file_is_destroyed_unasked() {
    let folder = folder_with(fixture("iris.csv"));
    folder.write("notes.csv", "mine");
    let condense = |flags: &str| format!("condense t.csv --method hart {flags}");
    assert_says(&folder.refuse(&condense("--out ./t.csv --force")), &["is an input"]);
    assert_says(&folder.refuse(&condense("--out notes.csv")), &["--force"]);
    assert_eq!(
        (folder.read("t.csv"), folder.read("notes.csv")),
        (fixture("iris.csv"), "mine".into())
    );
    folder.succeed(&condense("--out notes.csv --force"));
    folder.succeed(&condense("--out notes.csv"));
}
