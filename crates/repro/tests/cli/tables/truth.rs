//! Tables on which a plain estimate is confident and wrong.

use super::*;

/// Three columns of noise, with any one `place`.
fn noisy(place: usize) -> String {
    format!("{},{},{}", noise(&[place, 0]), noise(&[place, 1]), noise(&[place, 2]))
}

fn expected(found: &Json) -> f64 {
    found["corrected_error"]["value"].as_f64().unwrap()
}

#[test]
fn leaks_are_left_out_and_named_unless_kept() {
    let leaks = [
        with_column(&clean(), "", |at, _| (at * 37 + 5).to_string()),
        with_column(&clean(), "no", |at, _| at.to_string()),
        with_column(&clean(), "sampleID", |at, _| (at * at * 1000).to_string()),
        with_column(&clean(), "code", |at, _| (at / 10).to_string()),
    ];
    for table in leaks {
        let folder = folder_with(&table);
        assert_says(&folder.succeed("evaluate t.csv"), &["Left out", "--keep"]);
        assert_eq!(errors(&table, ""), errors(clean(), ""), "{table}");
        assert_eq!(
            json(&folder, "evaluate t.csv --keep 1")["columns"].as_array().unwrap().len(),
            5
        );
    }
}

#[test]
fn a_code_for_missing_is_asked_about_and_a_heavy_tail_is_not() {
    let table = format!(
        "{}-999,3,1,1,setosa\n5,9999,1,1,setosa\n",
        clean().replacen("sepal width (cm)", "w", 1)
    );
    let cure = "--missing=-999 --missing w=9999 --drop-incomplete";
    assert_says(&refusal(&table), &["line 32", cure]);
    assert_eq!(errors(&table, cure), errors(clean(), ""));
    errors(
        table_of("x,c", 500, |at| {
            format!("{},{}", (1.0 / (noise(&[at]) + 1e-6)).powi(2).round(), at % 2)
        }),
        "",
    );
}

#[test]
fn a_row_of_totals_is_left_out() {
    let table = table_of("x,y,c", 20, |at| format!("{},{},{}", at * at % 7, at % 3, at % 2));
    for label in ["Total", "10", "", "1"] {
        assert_eq!(errors(format!("{table}41,19,{label}\n"), ""), errors(&table, ""), "{label}");
    }
}

/// 40 subjects, each with a random class and five nearly equal rows.
fn subjects(heading: &str, key: fn(usize) -> String) -> String {
    table_of(&format!("{heading},a,b,c,d,kind"), 200, |at| {
        format!(
            "{},{},{:.4},{}",
            key(at),
            noisy(at / 5),
            noise(&[at / 5, 3]) + noise(&[at]) / 100.0,
            noise(&[at / 5]).round()
        )
    })
}

/// Each error is a half, with a standard deviation near 0.1 over 40 groups: 10⁻³ each.
#[test]
fn a_subjects_key_is_asked_about_and_holds_its_rows_out_in_every_command() {
    type Key = fn(usize) -> String;
    let keys: [(&str, Key); 3] = [
        ("patient", |at| (at / 5).to_string()),
        ("v", |at| (at / 5).to_string()),
        ("file", |at| format!("s{}_{}", at / 5, at % 5)),
    ];
    for (heading, key) in keys {
        let folder = folder_with(subjects(heading, key));
        for flags in [String::new(), format!("--ignore {heading}")] {
            assert_says(
                &folder.refuse(&format!("evaluate t.csv {flags}")),
                &[&format!("--group {heading}")],
            );
        }
        assert!(expected(&json(&folder, &format!("evaluate t.csv --group {heading}"))) > 0.2);
        assert!(expected(&json(&folder, "evaluate t.csv --independent")) < 0.01);
    }
    let folder = folder_with(subjects("v", keys[1].1));
    let curve = json(&folder, "curve t.csv --group v --k 1");
    assert!(each(&curve["curve"], "risk").iter().all(|risk| *risk > 0.2), "{curve}");
    assert!(each(&curve["curve"], "m").iter().all(|m| m % 5.0 == 0.0), "{curve}");
    let learned = &json(&folder, "learn-metric t.csv --group v")["rules"][0]["learned_error"];
    assert!(learned["value"].as_f64().unwrap() > 0.2);
    assert!(
        json(&folder, "condense t.csv --group v --method wilson --out k.csv")["kept"]
            .as_f64()
            .unwrap()
            < 160.0
    );
    assert_says(&folder.refuse("evaluate t.csv --group v --test t.csv"), &["shares 40 groups"]);
}

#[test]
fn copies_are_held_out_together_and_coincidences_are_not() {
    let source = |at: usize| if at < 80 { at } else { 80 + at % 10 };
    let table = table_of("a,b,c,kind", 160, |at| format!("{},{}", noisy(source(at)), at / 80));
    let keyed = with_column(&table, "g", |at, _| source(at).to_string());
    assert_eq!(errors(&table, ""), errors(keyed, "--group g"));
    assert!(errors(&table, "--k 1")[0] > 3.0 * errors(&table, "--k 1 --independent")[0]);

    let cell = |at: usize, axis| (noise(&[at, axis]) * 12.0) as usize;
    let grid = table_of("x,y,c", 600, |at| {
        format!("{},{},{}", cell(at, 0), cell(at, 1), (cell(at, 0) + cell(at, 1)) % 2)
    });
    assert_eq!(errors(&grid, ""), errors(&grid, "--independent"));
}

#[test]
fn a_rare_class_is_found_and_the_decision_follows_the_costs() {
    // The rare class has a third of the rows above 0.7, and none below.
    let row = |at: usize| {
        format!(
            "{},{}",
            noise(&[at]),
            if noise(&[at]) > 0.7 && at.is_multiple_of(3) { "yes" } else { "no" }
        )
    };
    let table = table_of("x,kind", 600, row);
    let folder = folder_with(&table);
    let found = |flags: &str| json(&folder, &format!("evaluate t.csv {flags}"));
    let recall = |found: &Json| {
        found["confusion"][1][1].as_f64().unwrap() / table.matches("yes").count() as f64
    };
    let default = found("");
    assert_eq!(default["majority_error"], table.matches("yes").count() as f64 / 600.0);
    assert!(
        default["chosen_by"] == "balanced"
            && default["beats_guessing"] == true
            && recall(&default) > 0.8
    );
    assert!(recall(&found("--choose-by error --k 41")) < 0.3);
    assert!(recall(&found("--choose-by auc")) > 0.8);
    assert_eq!(found("--costs yes=9")["rules"], found("--costs yes:no=9")["rules"]);
    assert!(recall(&found("--costs yes=9")) > 0.8 && recall(&found("--costs no=9")) < 0.1);
    assert_says(&folder.refuse("evaluate t.csv --costs maybe=2"), &["\"yes\""]);

    let hopeless = folder_with(table_of("x,kind", 100, |at| {
        format!("{at}.5,{}", if at % 10 == 5 { "yes" } else { "no" })
    }));
    assert_says(&hopeless.succeed("evaluate t.csv"), &["No rule is clearly better"]);
    assert_eq!(
        json(&hopeless, "condense t.csv --method wilson --out k.csv")["kept_by_class"][1],
        10
    );
}

/// Each error is a half, with a standard deviation of 0.06: 10⁻³ each.
#[test]
fn a_metric_is_not_credited_for_rows_that_it_was_learned_from() {
    let row = |at: usize| {
        (0..10).map(|part| noisy(10 * at + part) + ",").collect::<String>()
            + ["a", "b"][at % 2]
            + "\n"
    };
    let rows = |range: std::ops::Range<usize>| range.map(row).collect::<String>();
    let folder = folder_with(rows(0..150));
    folder.write("metric.json", folder.succeed("learn-metric t.csv --json"));
    folder.write("most.csv", rows(20..160));
    folder.write("fresh.csv", rows(200..350));
    let found = |command: &str| json(&folder, &format!("{command} --metric metric.json --k 3"));
    assert!(each(&found("evaluate most.csv")["rules"], "deleted_error")[0] > 0.32);
    assert!(
        found("learn-metric t.csv")["rules"][0]["plain_error"]["value"].as_f64().unwrap() > 0.32
    );
    assert!(each(&found("curve t.csv")["curve"], "risk").iter().all(|risk| *risk > 0.32));
    assert!(found("fit t.csv --out m")["held_out"]["error"]["value"].as_f64().unwrap() > 0.32);
    let fresh = found("evaluate fresh.csv --test t.csv");
    assert_eq!(fresh["metric_learned_from_these_rows"], false);
    assert_says(&fresh["warnings"].to_string(), &["learned from rows of t.csv"]);
}

#[test]
fn a_thin_boundary_gets_no_false_limit() {
    let row = |at: usize| {
        let planned = 1000.0 * noise(&[at, 0]);
        let delay = 40.0 * noise(&[at, 1]) - 20.0;
        format!("{planned:.1},{:.1},{},{}", planned + delay, noise(&[at, 2]), delay > 0.0)
    };
    let found = json(&folder_with(table_of("planned,actual,load,late", 1000, row)), "curve t.csv");
    assert_eq!(found["bayes_risk"].get("low"), None);
    assert!(
        found["bayes_risk"]["high"].as_f64().unwrap() < each(&found["curve"], "risk")[8],
        "{found}"
    );
    assert_eq!(found["limit_risk"], serde_json::json!([]));
}
