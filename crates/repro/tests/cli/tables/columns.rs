//! Columns that are not plain numbers, and cells that are missing.

use super::*;

#[test]
fn two_categories_true_and_false_and_dates_act_as_their_numbers() {
    let with =
        |cell: fn(usize) -> String| errors(with_column(&clean(), "new", |at, _| cell(at)), "");
    let two = with(|at| (at % 2).to_string());
    assert_ne!(two, errors(clean(), ""));
    assert_eq!(with(|at| ["False", "True"][at % 2].into()), two);
    assert_eq!(with(|at| ["north", "south"][at % 2].into()), two);
    assert_eq!(
        with(|at| format!("2024-03-{:02}", 1 + at * at % 29)),
        with(|at| (at * at % 29).to_string())
    );
}

#[test]
fn a_column_of_categories_weighs_as_much_as_one_of_numbers() {
    // Three equal categories have a total variance of 2/3, so two of them are √3 apart.
    let table = "soil,x,c\nclay,-1,a\nsand,1,b\nloam,1,b\nclay,-1,a\nsand,1,b\nloam,-1,b\n";
    let folder = folder_with(table);
    // These are nearer to the clay at −1 than to the others at 1 if (x + 1)² < (x − 1)² + 3.
    folder.write("new.csv", "soil,x\nclay,0.74\nclay,0.76\npeat,0.1\n");
    folder.succeed("evaluate t.csv --k 1 --test new.csv --predictions p.csv");
    assert_eq!(folder.read("p.csv"), "line,predicted\n2,a\n3,b\n4,b\n");
}

#[test]
fn a_missing_cell_takes_the_mean_of_the_reference_rows() {
    let folder = folder_with("x,y,c\n0,0,a\n1,0,a\n4,0,b\nNA,0,b\n11,0,c\n");
    folder.write("new.csv", "x,y,c\n,0,b\n100,0,c\n101,0,c\n");
    let found = json(&folder, "evaluate t.csv --k 1 --test new.csv");
    assert_eq!([&found["rows"], &found["filled_cells"], &found["test"]["filled_cells"]], [5, 1, 1]);
    assert_eq!(found["test"]["error"]["value"], 0.0);

    let folder = folder_with(fixture("breast-cancer-original.csv"));
    assert_says(
        &folder.succeed("evaluate t.csv"),
        &["699 rows", "16 missing cells", "\"Id\" (an identifier)"],
    );
    assert_eq!(json(&folder, "evaluate t.csv --drop-incomplete")["dropped_rows"], 16);
}

#[test]
fn a_stray_word_gets_its_place_and_cures_that_work() {
    for (cell, line_end) in [("inf", "\r"), ("tall", "\r\n")] {
        let table = format!("x,y,c\n1,2,a\n\n3,{cell},b\n4,5,a\n6,7,b\n").replace('\n', line_end);
        let cures =
            [&format!("--missing {cell}"), "--drop-incomplete", "--ignore y", "--categorical y"];
        assert_says(&refusal(&table), &[&["line 4, column \"y\""][..], &cures].concat());
        cures.iter().for_each(|cure| drop(errors(&table, cure)));
    }
}

#[test]
fn a_short_test_table_is_read_as_the_first_one_was() {
    let folder = folder_with(
        "rent;day;c\n300;25/01/2024;a\n922;13/01/2024;a\n1.089;14/03/2024;b\n2.500;05/03/2024;b\n",
    );
    folder.write("new.csv", "rent;day;c\n2.100;01/03/2024;b\n");
    assert_eq!(json(&folder, "evaluate t.csv --k 1 --test new.csv")["test"]["error"]["value"], 0.0);
}

#[test]
fn a_missing_label_is_no_class() {
    for word in ["", "NA", "<NA>", "\\N", ".", "-"] {
        assert_eq!(
            errors(format!("{}5,3,1,1,{word}\n6,3,4,1,{word}\n", clean()), ""),
            errors(clean(), ""),
            "{word}"
        );
    }
    let classes = |table: String| {
        json(&folder_with(table), "evaluate t.csv")["classes"].as_array().unwrap().len()
    };
    assert_eq!(classes(clean().replace("setosa", "+").replace("virginica", "-")), 3);
    assert_eq!(classes(clean().replace("setosa", "hid").replace("virginica", "hId")), 3);
}

#[test]
fn a_measurement_is_no_label() {
    let folder = folder_with(fixture("wine.csv"));
    for label in ["alcohol", "magnesium"] {
        assert_says(&folder.refuse(&format!("evaluate t.csv --label {label}")), &["regression"]);
    }
}

#[test]
fn a_test_table_without_its_label_is_not_scored_by_a_feature() {
    let folder = folder_with("0,1,2\n0.5,1,0\n0.7,0,0\n3.5,1,1\n3.7,0,1\n");
    folder.write("new.csv", "0,1\n3.6,0\n");
    let found = json(&folder, "evaluate t.csv --header yes --test new.csv --predictions p.csv");
    assert!(found["test"]["error"].is_null());
}
