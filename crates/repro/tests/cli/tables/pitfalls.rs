//! What has gone wrong in other nearest-neighbour tools.

use super::*;

const COMMANDS: [&str; 4] = [
    "evaluate t.csv --k 1-6",
    "curve t.csv --k 1,2,5",
    "learn-metric t.csv",
    "condense t.csv --method hart --out kept.csv",
];

#[test]
fn row_order_label_spelling_and_threads_change_nothing() {
    // Whole centimetres leave iris, which is sorted by class, full of ties.
    let rounded = |_, row: &str| {
        row.split(',').map(|cell| cell.split('.').next().unwrap()).collect::<Vec<_>>().join(",")
    };
    let table = map_rows(&fixture("iris.csv"), rounded);
    let rows: Vec<&str> = table.lines().skip(1).collect();
    let other = map_rows(&table, |at, _| rows[at * 67 % 150].replace("versicolor", "zinnia"));
    let [first, second] = [&table, &other].map(folder_with);
    for command in COMMANDS {
        let [mut ours, mut theirs] = [(&first, 1), (&second, 3)]
            .map(|(folder, threads)| json(folder, &format!("{command} --threads {threads}")));
        for by_name in ["classes", "confusion", "kept_by_class"] {
            (ours[by_name], theirs[by_name]) = (Json::Null, Json::Null);
        }
        assert_eq!(ours, theirs, "{command}");
    }
}

#[test]
fn a_tied_vote_goes_to_the_nearest_class() {
    for (a, b) in [("a", "b"), ("b", "a")] {
        let table = format!("x,c\n0,{a}\n1,{a}\n10,{b}\n12,{b}\n");
        assert_eq!(errors(table, "--k 2"), [0.0]);
    }
}

#[test]
fn identical_rows_with_different_labels_share_the_blame() {
    let table = format!("x,y,c\n{}{}", "1,2,a\n".repeat(300), "1,2,b\n".repeat(200));
    let found = errors(table, "--k 1,499");
    assert!((found[0] - (0.6 * 200.0 + 0.4 * 300.0) / 499.0).abs() < 1e-12);
    assert_eq!(found[1], 0.4);
}

#[test]
fn a_row_is_deleted_and_not_its_duplicate() {
    let pairs: String = (0..20).map(|x| format!("{x},a\n{x},b\n")).collect();
    assert_eq!(errors(pairs, "--k 1"), [1.0]);
}

#[test]
fn a_rules_error_does_not_depend_on_which_others_are_asked_for() {
    let table = fixture("breast-cancer-original.csv");
    let among = |ks: &str| errors(&table, &format!("--ignore Id --drop-incomplete --k {ks}"));
    assert_eq!(among("2-4"), among("1-60")[1..4]);
}

#[test]
fn a_large_p_neither_overflows_nor_loses_neighbours() {
    for unit in [1e-200, 1.0, 1e200] {
        // Row i lies nearest to row i − 1, which has the other label only twice.
        let row = |i: i32| format!("{:e},0,{}\n", unit * f64::from(i * i), i / 10 % 2);
        let table: String = (0..30).map(row).collect();
        for p in ["2", "1000", "inf"] {
            assert_eq!(errors(&table, &format!("--scale none --k 1 --p {p}")), [2.0 / 30.0]);
        }
    }
}

#[test]
fn a_huge_offset_and_a_constant_column_change_nothing() {
    let row = |offset: u64, i: u64| format!("{},{},{}", offset + i * i % 97, i * 7 % 31, i % 3);
    let plain: String = (0..90).map(|i| row(0, i) + "\n").collect();
    let stamped: String =
        (0..90).map(|i| format!("5,{}\n", row(1_700_000_000_000_000, i))).collect();
    for flags in ["--scale standard", "--scale none"] {
        assert_eq!(errors(&stamped, flags), errors(&plain, flags));
    }
}

/// A noisy boundary on a 30 × 30 grid, with each coordinate written by `spell`.
fn grid_table(spell: impl Fn(u64) -> String) -> String {
    let row = |i: u64| {
        let [x, y] = [0, 1].map(|j| sim::derive_seed(2, &[i, j]) % 30);
        // The label depends on the place alone, so no two rows contradict each other.
        let label = u8::from(x + y + sim::derive_seed(3, &[x, y]) % 20 > 38);
        format!("{},{},{label}\n", spell(x), spell(y))
    };
    (0..400).map(row).collect()
}

#[test]
fn units_and_offsets_change_no_result() {
    let whole = folder_with(grid_table(|x| x.to_string()));
    let others = [
        folder_with(grid_table(|x| format!("{:.1}", 1.1 + x as f64 / 10.0))),
        folder_with(grid_table(|x| format!("{:.1}", 1e8 + x as f64 / 10.0))),
        folder_with(grid_table(|x| ((x as f64 + 5000.0) / 3.0).to_string())),
    ];
    for command in [
        "evaluate t.csv --k 1-4 --test t.csv",
        "curve t.csv --k 1,3 --m 30,399",
        "condense t.csv --method hart --k 1,3 --out kept.csv --force",
        "condense t.csv --method wilson --out kept.csv --force",
        "condense t.csv --method selective --out kept.csv --force",
    ] {
        for flags in ["--scale standard", "--scale none --p 1", "--scale none --p 3"] {
            let command = format!("{command} {flags}");
            let expected = json(&whole, &command);
            others
                .iter()
                .for_each(|other| assert_eq!(json(other, &command), expected, "{command}"));
        }
    }
}

#[test]
fn a_condensed_grid_classifies_its_own_table() {
    let folder = folder_with(grid_table(|x| x.to_string()));
    for method in ["hart", "selective"] {
        let found = json(&folder, &format!("condense t.csv --method {method} --out {method}.csv"));
        assert_eq!(each(&found["rules"], "error_on_table"), [0.0]);
    }
}

/// Each test is at 4.5 standard errors: 10⁻⁵.
#[test]
fn atoms_at_decimal_places_tie_as_whole_ones_do() {
    // 1-NN among m = 3 points, over all the samples. The middle atom is as near to both ends.
    let joint = [[0.25, 0.0], [0.25, 0.1], [0.0, 0.4]];
    let places = 0..3_usize;
    let mass = |atom: usize| joint[atom][0] + joint[atom][1];
    let mut exact = 0.0;
    for sample in (0..27).map(|code: usize| [code % 3, code / 3 % 3, code / 9]) {
        for test in places.clone() {
            // The sample's order is random, so the first of its nearest points is a fair choice.
            let nearest = *sample.iter().min_by_key(|atom| atom.abs_diff(test)).unwrap();
            let wrong = joint[test][0] * joint[nearest][1] + joint[test][1] * joint[nearest][0];
            exact += sample.map(mass).iter().product::<f64>() * wrong / mass(nearest);
        }
    }
    for points in ["1.1, 1.2, 1.3", "1000.1, 1000.2, 1000.3"] {
        let folder = Folder::new();
        let classes = "[[problem.class]]\nprobabilities = [0.5, 0.5, 0]\n\
            [[problem.class]]\nprobabilities = [0, 0.2, 0.8]\n";
        folder.write(
            "e.toml",
            format!(
                "[problem]\nkind = 'discrete'\npoints = [{points}]\n{classes}\
            [rule]\nk = 1\n[sampling]\nm = [3]\nprecision = 1e-2\n"
            ),
        );
        folder.succeed("run e.toml");
        let row = &crate::support::read_csv(&folder.path("results/e/risk.csv"))[0];
        let [risk, error] = ["risk", "risk_std_error"].map(|key| row[key].parse::<f64>().unwrap());
        assert!(
            (risk - exact).abs() < 4.5 * error && error < 2e-3,
            "{risk} ± {error}, not {exact}"
        );
    }
}

#[test]
fn awkward_tables_get_answers() {
    let wide = |i: usize| (0..40).map(|j| format!("{},", (i * j + i) % 11)).collect::<String>();
    let tables: [String; 4] = [
        (0..8).map(|i| format!("{}{}\n", wide(i), i % 2)).collect(),
        (0..20).map(|i| format!("{i},{},7,{}\n", 2 * i, i / 10)).collect(),
        (0..20).map(|i| format!("{i},{}\n", if i == 9 { "lone" } else { "many" })).collect(),
        "3,a\n3,b\n".repeat(6),
    ];
    for folder in tables.map(folder_with) {
        for command in COMMANDS {
            let text = folder.succeed(command);
            assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        }
    }
}

#[test]
fn one_class_is_refused() {
    for command in COMMANDS {
        assert_says(&folder_with("x,c\n1,a\n2,a\n3,a\n").refuse(command), &["only one class"]);
    }
}
