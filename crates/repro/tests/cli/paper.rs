//! Figures and tables for a paper.

use crate::support::Folder;

const EXPERIMENT: &str = r#"[problem]
kind = "discrete"
points = [0, 1]
class = [{ probabilities = [0.8, 0.2] }, { probabilities = [0.2, 0.8] }]
[[rule]]
name = '[5% & $x_1$ | <b> \input{a}'
k = [1, "m^(1/2)"]
[[rule]]
k = 3
[sampling]
m = [9, 25]
max_trials = 640
"#;

fn run() -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", EXPERIMENT);
    folder.succeed("run a.toml");
    folder
}

#[test]
fn a_figure_is_restyled_from_its_file_and_no_result_changes() {
    let folder = run();
    let results = folder.read("results/a/result.json");
    let pdf = folder.path("figures/a/excess.pdf");
    let before = std::fs::read(&pdf).unwrap();
    assert!(
        before.starts_with(b"%PDF-") && folder.read("figures/a/excess.svg").contains("\n1/2\n")
    );

    let style = "[figure.excess]\ntitle = 'Costs $$5'\ny_label = '$R_m$'\ny_range = [0, 1]
series = ['k=3']\nlabels = { 'equal, k = 3' = 'three' }\n";
    folder.write("a.toml", format!("{EXPERIMENT}{style}"));
    folder.succeed("plot a.toml");
    let svg = folder.read("figures/a/excess.svg");
    assert!(svg.contains("Costs $5") && svg.contains("three") && !svg.contains("k = 1"), "{svg}");
    assert!(
        std::fs::read(&pdf).unwrap() != before && folder.read("results/a/result.json") == results
    );
    folder.succeed("run a.toml");
    assert_eq!(folder.read("figures/a/excess.svg"), svg);

    let mistakes = [
        ("k=3", "k=4", "no curve of this figure is \"k=4\""),
        ("figure.excess", "figure.exces", "did you mean `excess`?"),
        ("[0, 1]", "[1, 0]", "the lower first"),
    ];
    for (old, new, cure) in mistakes {
        folder.write("a.toml", format!("{EXPERIMENT}{}", style.replace(old, new)));
        let said = folder.refuse("plot results/a --experiment a.toml");
        assert!(said.contains(cure) && said.contains("a.toml:"), "{said}");
    }
}

#[test]
fn a_table_is_typeset_and_its_text_stays_text() {
    let folder = run();
    let latex = folder.succeed("table results/a --format latex --across m");
    let name = r"{[}5\% \& \$x\_1\$ $|$ $<$b$>$ $\backslash$input\{a\}";
    assert!(latex.contains(&format!("{name} & m\\textsuperscript{{1/2}} & $0.")), "{latex}");
    assert!(latex.contains("rule & k & m = 9 & m = 25 \\\\") && latex.lines().count() == 9);

    let markdown = folder.succeed("table results/a risk.csv --columns rule,m,regret");
    assert!(markdown.contains(r"| \[5% \& \$x\_1\$ \| \<b> \\input{a} | 9 | 0.1"), "{markdown}");
    assert!(folder.refuse("table results/a rsk").contains("did you mean `risk`?"));
    assert!(folder.refuse("table results/a --columns regrt").contains("did you mean `regret`?"));
}
