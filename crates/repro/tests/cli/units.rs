//! Answers and verdicts do not depend on the units of an axis.

use crate::support::{Folder, read_csv};
use rand::RngExt;

/// Two normal classes and two metrics, with each axis stretched by its unit.
fn normals([a, b, c]: [f64; 3]) -> String {
    let covariance = format!("covariance = [{:e}, {:e}, {:e}]", a * a, b * b, c * c);
    let weights = |name: &str, weight: f64| {
        let [x, y, z] = [1.0 / a, weight / b, 1.0 / weight / c];
        format!("{{ name = '{name}', matrix = [[{x:e}, 0, 0], [0, {y:e}, 0], [0, 0, {z:e}]] }}")
    };
    format!(
        "[problem]\nkind = 'gaussian'\ndimension = 3\n\
         [[problem.class]]\nmean = 0\n{covariance}\n\
         [[problem.class]]\nmean = [0, {:e}, 0]\n{covariance}\n\
         [metric]\nweights = [{}, {}]\n[sampling]\nm = 100\nmax_trials = 1e5",
        2.0 * b,
        weights("good", 4.0),
        weights("bad", 0.25)
    )
}

/// Waves on a torus with these sides, under the optimal weights and the ones that make it square.
fn waves([a, b, _]: [f64; 3]) -> String {
    let u = format!("(0.6*cos(2*pi*x1/{a:e}) + 0.2*cos(2*pi*(x1/{a:e} + x2/{b:e})))");
    format!(
        "[problem]\nkind = 'expression'\ndimension = 2\nperiodic = true\n\
         domain = [[0, {a:e}], [0, {b:e}]]\n\
         [[problem.class]]\ndensity = '1 + {u}'\n[[problem.class]]\ndensity = '1 - {u}'\n\
         [metric]\nweights = ['optimal', {{ name = 'square', matrix = [[{b:e}, 0], [0, {a:e}]] }}]\n\
         [sampling]\nm = 1e4\nmax_trials = 1e5"
    )
}

/// Each cell's excess with its error, and the verdict.
fn run(experiment: String) -> (Vec<[f64; 2]>, serde_json::Value) {
    let folder = Folder::new();
    folder.write("units.toml", experiment);
    folder.succeed("run units.toml --out out");
    let rows = read_csv(&folder.path("out/risk.csv"));
    let excess = rows.iter().map(|row| ["excess", "std_error"].map(|x| row[x].parse().unwrap()));
    let result: serde_json::Value = serde_json::from_str(&folder.read("out/result.json")).unwrap();
    (excess.collect(), result["verdicts"][0].clone())
}

/// Eight comparisons at 5 standard errors have a false-alarm rate under 2·10⁻⁴.
#[test]
fn rescaling_an_axis_with_its_weight_changes_no_risk_and_no_verdict() {
    let mut random = sim::stream(1, &[]);
    for experiment in [normals, waves] {
        let (plain, verdict) = run(experiment([1.0; 3]));
        let drawn = [(); 3].map(|()| libm::pow(10.0, random.random_range(-8.0..8.0)));
        for units in [[1e-4, 1e4, 1.0], drawn] {
            let (scaled, scaled_verdict) = run(experiment(units));
            for ([first, error], [second, scaled_error]) in plain.iter().zip(&scaled) {
                assert!(
                    (first - second).abs() < 5.0 * libm::hypot(*error, *scaled_error),
                    "{units:?}"
                );
                assert!(*scaled_error < 3.0 * error, "{units:?}: {scaled:?} against {plain:?}");
            }
            assert_eq!(verdict["verdict"], scaled_verdict["verdict"], "{units:?}");
            assert_eq!(verdict["closest_rival"], scaled_verdict["closest_rival"], "{units:?}");
            assert!(scaled_verdict["margin"].as_f64().unwrap() > 20.0, "{scaled_verdict}");
        }
    }
}

#[test]
fn a_long_side_has_one_answer() {
    let folder = Folder::new();
    folder.write("long.toml", waves([1.0, 1e8, 1.0]));
    let said = folder.succeed("theory long.toml");
    assert!(said.contains("positive definite") && !said.contains("singular"), "{said}");
}
