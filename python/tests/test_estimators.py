import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import imblearn.pipeline
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from knn_risk import Condenser, LearnedMetric, NeighborsClassifier

STORED = Path(__file__).parents[2] / "crates/repro/tests/data"
PLAIN: dict[str, Any] = {"votes": "equal", "scale": "none", "metric": "plain"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [NeighborsClassifier(), NeighborsClassifier(3, **PLAIN), LearnedMetric()], ids=repr
)
def test_scikit_learns_own_checks_pass(estimator: Any) -> None:
    checks = check_estimator(estimator, on_fail=None)
    assert len(checks) > 40
    assert [(it["check_name"], it["exception"]) for it in checks if it["status"] == "failed"] == []


def test_a_grid_search_in_two_processes_finds_what_one_does() -> None:
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(LearnedMetric(), NeighborsClassifier(**PLAIN))
    grid = {"neighborsclassifier__k": [1, 5]}
    one, two = (GridSearchCV(pipeline, grid, cv=3, n_jobs=jobs).fit(X, y) for jobs in (1, 2))
    assert np.array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert two.best_score_ > 0.9


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_plain_rule_is_scikit_learns(precision: Any) -> None:
    X, y = make_classification(400, 8, n_informative=5, n_redundant=0, n_classes=3, random_state=0)
    X, y = X.astype(precision), np.array(["10", "9", "NA"])[y]
    ours = NeighborsClassifier(5, **PLAIN).fit(X[:300], y[:300])
    theirs = KNeighborsClassifier(5).fit(X[:300], y[:300])
    assert np.array_equal(ours.classes_, theirs.classes_)
    np.testing.assert_allclose(ours.predict_proba(X[300:]), theirs.predict_proba(X[300:]))
    is_clear = theirs.predict_proba(X[300:]).max(axis=1) > 0.5
    assert np.array_equal(ours.predict(X[300:])[is_clear], theirs.predict(X[300:])[is_clear])


def test_models_pass_to_and_from_the_command(
    repro: Callable[[str], str], trees: pd.DataFrame
) -> None:
    X, y = trees.drop(columns="kind"), trees["kind"]
    printed = repro("fit trees.csv --out theirs.model --costs oak=3 --json")
    ours = NeighborsClassifier(costs={"oak": 3}).fit(X, y)
    assert ours.report_["held_out"] == json.loads(printed)["held_out"]
    ours.save("ours.model")
    repro("predict ours.model trees.csv --out labels.csv")
    labels = pd.read_csv("labels.csv")
    for model in (ours, pickle.loads(pickle.dumps(ours)), NeighborsClassifier.load("theirs.model")):
        assert model.predict(X).tolist() == labels["predicted"].tolist()
        assert np.array_equal(model.predict_proba(X), labels.filter(like="probability"))


@pytest.mark.parametrize("classes", [[-1, 10, 2], [True, False, True], ["b", "a", "1"]])
def test_a_loaded_model_gives_labels_of_the_same_type(classes: list[Any]) -> None:
    X, y = load_wine(return_X_y=True)
    fitted = NeighborsClassifier(1, **PLAIN).fit(X, np.array(classes)[y])
    fitted.save("wine.model")
    assert NeighborsClassifier.load("wine.model").predict(X).tolist() == fitted.predict(X).tolist()


def test_metrics_pass_to_and_from_the_command(
    repro: Callable[[str], str], trees: pd.DataFrame
) -> None:
    X, y = trees.drop(columns="kind"), trees["kind"]
    Path("theirs.json").write_text(repro("learn-metric trees.csv --json"), encoding="utf-8")
    ours, theirs = LearnedMetric().fit(X, y), LearnedMetric.load("theirs.json")
    assert np.array_equal(ours.transform(X), theirs.transform(trees[trees.columns[::-1]]))
    assert np.array_equal(ours.transform(X), pickle.loads(pickle.dumps(ours)).transform(X))
    ours.save("ours.json")
    assert json.loads(repro("evaluate trees.csv --metric ours.json --json"))[
        "metric_learned_from_these_rows"
    ]


def test_a_metric_of_the_last_release_opens() -> None:
    path, X = STORED / "iris.metric-0.2.0.json", np.arange(8.0).reshape(2, 4)
    matrix = np.array(json.loads(path.read_bytes())["matrix"])
    np.testing.assert_allclose(LearnedMetric.load(path).transform(X), X @ matrix.T)


def test_a_large_offset_costs_nothing() -> None:
    X, y = load_wine(return_X_y=True)
    for model in (
        NeighborsClassifier(),
        make_pipeline(LearnedMetric(), KNeighborsClassifier(algorithm="brute")),
    ):
        assert model.fit(X[::2] + 1e12, y[::2]).score(X[1::2] + 1e12, y[1::2]) > 0.9


def test_other_forms_of_a_table_give_the_same_model(trees: pd.DataFrame) -> None:
    X, y = trees[["soil", "height", "girth"]], trees["kind"]
    wanted = NeighborsClassifier().fit(X, y).predict_proba(X)
    coded = X.assign(soil=X["soil"].map({"clay": 1, "peat": 2, "sand": 3})).fillna(-999).to_numpy()
    for table, roles in [
        (X.astype({"soil": "category", "height": "Float64"}), {}),
        (X.to_numpy(), {}),
        (X.to_numpy().tolist(), {}),
        (np.asfortranarray(coded), {"categorical": 0, "missing": -999}),
    ]:
        model = NeighborsClassifier(**roles).fit(table, y.astype("category"))  # type: ignore[arg-type]
        assert np.array_equal(model.predict_proba(table), wanted)


def test_durations_and_periods_are_measurements(trees: pd.DataFrame) -> None:
    planted = trees["planted"]
    X = pd.DataFrame({"age": planted.max() - planted, "month": planted.dt.to_period("M")})
    assert LearnedMetric().fit(X, trees["kind"]).features_ == ["age", "month"]


def test_a_fit_that_fails_leaves_no_stale_model() -> None:
    X, y = load_wine(return_X_y=True)
    classifier = NeighborsClassifier(1, **PLAIN).fit(X, y)
    with pytest.raises(ValueError, match="only one class"):
        classifier.fit(X, 0 * y)
    with pytest.raises(NotFittedError):
        classifier.predict(X)


def test_a_column_that_gives_the_label_away_is_left_out_aloud(trees: pd.DataFrame) -> None:
    with pytest.warns(UserWarning, match='"kind" .a copy of the label') as caught:
        NeighborsClassifier().fit(trees, trees["kind"])
    assert caught[0].filename == __file__


def test_condensing_is_the_commands_and_a_sampler(
    repro: Callable[[str], str], trees: pd.DataFrame
) -> None:
    X, y = trees.drop(columns="kind"), trees["kind"]
    repro("condense trees.csv --method wilson --out kept.csv")
    kept, labels = Condenser("wilson").fit_resample(X, y)
    assert kept.assign(kind=labels).to_csv(index=False) == Path("kept.csv").read_text()
    X, y = load_wine(return_X_y=True)
    pipeline = imblearn.pipeline.make_pipeline(Condenser(scale="none"), KNeighborsClassifier(1))
    assert pipeline.fit(X, y).score(X, y) == 1 and pipeline[-1].n_samples_fit_ < len(X) / 2


@pytest.mark.parametrize(
    ("settings", "y", "words"),
    [
        ({"k": 0}, "abab", "k must be a whole number"),
        ({"p": np.nan}, "abab", "p must be a number from 1"),
        ({"votes": "eqal"}, "abab", "unknown votes `eqal`.*equal"),
        ({"costs": {"c": 2}}, "abab", "classes among"),
        ({"keep": 5}, "abab", "none has the index 5"),
        ({}, "aaaa", "only one class"),
        ({}, "aba", "X has 4 rows"),
        ({}, ["a", "b", "a ", "b"], "differ only in spelling"),
        ({}, ["a", "b", None, "b"], "no label"),
    ],
)
def test_bad_input_is_refused(settings: Any, y: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        NeighborsClassifier(**settings).fit([[0.5], [1.5], [2.5], [3.0]], list(y))
