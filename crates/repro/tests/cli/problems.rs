//! Problems as papers write them.

use crate::support::{Folder, read_csv};

/// Each problem, with the risk and the regret of 15 neighbours among 500 points, and their standard
/// errors. They are from the numpy scripts of `bench/problems.py`, which count errors.
const BRUTE_FORCE: [(&str, [(f64, f64); 2]); 6] = [
    (
        r#"kind = "independent"
        dimension = 4
        class = [{ marginals = "cauchy(0, 1)" }, { marginals = "cauchy(1, 1)" }]"#,
        [(0.34342, 8.1e-4), (0.09683, 4.0e-4)],
    ),
    (
        r#"kind = "independent"
        dimension = 2
        [[problem.class]]
        marginals = "mixture(0.5, normal(0, 1), 0.5, normal(3, 1))"
        [[problem.class]]
        components = [{ marginals = "laplace(1.5, 1)" }, { marginals = ["laplace(3/n, 1)"] }]"#,
        [(0.31217, 5.6e-4), (0.03082, 2.1e-4)],
    ),
    (
        r#"kind = "posterior"
        dimension = 5
        marginals = "t(5)"
        class = [{ posterior = "1/(1 + exp(-sum(x[i]/i)))" }, {}]"#,
        [(0.30779, 8.5e-4), (0.03600, 3.5e-4)],
    ),
    (
        r#"kind = "gaussian"
        dimension = 10
        class = [{}, { where = "22.4 < sum(x[i]^2) < 40" }]"#,
        [(0.47340, 1.5e-3), (0.46694, 1.5e-3)],
    ),
    (
        r#"kind = "posterior"
        dimension = 3
        marginals = "uniform(0, 2*pi)"
        map = ["cos(t1)", "sin(t1)", "sin(2*t1)"]
        class = [{ posterior = "(1 + x1)/2" }, {}]"#,
        [(0.19114, 4.1e-4), (0.009445, 1.4e-4)],
    ),
    ("kind = \"normals\"\nlabel_noise = 0.2", [(0.20320, 7.7e-4), (0.04526, 5.1e-4)]),
];

fn experiment(problem: &str) -> String {
    format!("[problem]\n{problem}\n[rule]\nk = 15\n[sampling]\nm = 500\nprecision = 0.03\n")
}

/// Each of 12 comparisons allows 5 standard errors: the false-alarm rate is about 2·10⁻⁴.
#[test]
fn each_kind_agrees_with_brute_force_and_can_be_sampled() {
    for (problem, truths) in BRUTE_FORCE {
        let folder = Folder::new();
        folder.write("e.toml", experiment(problem));
        folder.succeed("run e.toml");
        let row = &read_csv(&folder.path("results/e/risk.csv"))[0];
        for (name, (truth, error)) in ["risk", "regret"].into_iter().zip(truths) {
            let [ours, own_error] =
                [name, &format!("{name}_std_error")].map(|key| row[key].parse::<f64>().unwrap());
            assert!(
                (ours - truth).abs() < 5.0 * libm::hypot(error, own_error),
                "{problem}: {row:?}"
            );
        }
        folder.succeed("sample e.toml --rows 20 --out rows.csv");
        assert_eq!(read_csv(&folder.path("rows.csv")).len(), 20);
    }
}

#[test]
fn faults_are_pointed_at() {
    let independent =
        |class| format!("kind = \"independent\"\ndimension = 2\nclass = [{class}, {class}]");
    let posterior =
        |keys| format!("kind = \"posterior\"\ndimension = 2\nmarginals = \"normal\"\n{keys}");
    for (problem, place, words) in [
        (independent("{ marginals = [\"t(3)\", \"gamma(-1)\"] }"), "4:40", "must be above 0"),
        (
            independent("{ marginals = [\"t(1)\", \"t(2)\", \"t(3)\"] }"),
            "4:24",
            "the dimension is 2",
        ),
        (independent("{ marginals = \"t(3)\", where = \"x3 > 0\" }"), "4:41", "not defined"),
        (independent("{ components = [{ mean = 1 }] }"), "4:28", "has no `mean`"),
        (posterior("class = [{}, { posterior = \"x2\" }]"), "5:28", "between 0 and 1"),
        (posterior("class = [{ prior = 0.5 }, {}]"), "5:12", "has no `prior`"),
        (posterior("map = \"t2\"\nclass = [{ posterior = 1 }, {}]"), "5:8", "not defined"),
        ("kind = \"normals\"\nlabel_noise = 0.5".into(), "3:15", "lower it"),
    ] {
        let folder = Folder::new();
        folder.write("e.toml", experiment(&problem));
        let message = folder.refuse("run e.toml");
        assert!(
            message.contains(&format!("e.toml:{place}")) && message.contains(words),
            "{message}"
        );
    }
}
