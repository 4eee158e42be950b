"""Users' own problems and rules. Each comparison within 4.5 standard errors, which come from 16 or
more replicates, fails by chance under once in 2,000 seeds."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest

import knn_risk
from knn_risk import Problem

SIGMAS = 4.5
RAMP = Problem(lambda count, rng: rng.random(count), lambda X: X[:, 0])


def run(problem: Any = RAMP, rule: Any = None, out: str | None = None, **more: Any) -> Any:
    sampling = {"m": 10, "precision": 0.2, **more.pop("sampling", {})}
    return knn_risk.run({"problem": problem, "rule": rule, "sampling": sampling, **more}, out=out)


def ramp_risk(m: int) -> float:
    """Cover and Hart's (1967) risk of 1-NN where X is uniform and η(x) = x."""
    return 1 / 3 + (3 * m + 5) / (2 * (m + 1) * (m + 2) * (m + 3))


class Nearest:
    def fit(self, X: Any, y: Any) -> None:
        self.X, self.y = X, y

    def predict(self, X: Any) -> Any:
        return self.y[np.abs(X - self.X.T).argmin(axis=1)]


class Threshold:
    def __init__(self, at: float, above: Any = 1) -> None:
        self.at, self.above = at, above

    def fit(self, X: Any, y: Any) -> None:
        pass

    def predict(self, X: Any) -> Any:
        return np.where(X[:, 0] > self.at, self.above, 0)


def test_own_problem_and_rule_meet_a_closed_form() -> None:
    rules = [{"name": "ours", "k": 1}, Nearest()]
    result = run(rule=rules, sampling={"m": [3, 10], "precision": 0.03})
    risks, pairs = result.tables["risk"], result.tables["rules"]
    assert risks["rule"].tolist() == ["ours", "ours", "Nearest", "Nearest"]
    assert risks["k"].isna().tolist() == [False, False, True, True]
    assert (abs(risks["risk"] - risks["m"].map(ramp_risk)) < SIGMAS * risks["risk_std_error"]).all()
    assert (abs(pairs["difference"]) < SIGMAS * pairs["std_error"]).all() and len(pairs) == 2


def test_a_sampler_may_give_one_class_after_another() -> None:
    def sample(count: int, rng: np.random.Generator) -> Any:
        ones = rng.binomial(count, 0.5)
        points = np.concatenate([rng.beta(1, 2, count - ones), rng.beta(2, 1, ones)])
        return points, np.arange(count) >= count - ones

    cell = run(Problem(sample, RAMP.posteriors), sampling={"precision": 0.1}).tables["risk"].iloc[0]
    assert abs(cell["risk"] - ramp_risk(10)) < SIGMAS * cell["risk_std_error"]


def test_changed_code_is_never_served_from_saved_work() -> None:
    classes = [{}, {"posterior": "x1"}]
    built_in = {"kind": "posterior", "marginals": "uniform(0, 1)", "dimension": 1, "class": classes}
    for at in (0.7, 0.9):
        cell = run(built_in, Threshold(at), "out", sampling={"m": 30}).tables["risk"].iloc[0]
        assert abs(cell["regret"] - (at - 0.5) ** 2) < SIGMAS * cell["regret_std_error"]
    for problem in (RAMP, Problem(RAMP.sample, lambda X: X[:, 0] ** 2)):
        assert run(problem, out="out") == run(problem)


def test_a_random_classifier_is_repeatable_and_meets_the_best_k() -> None:
    from sklearn.dummy import DummyClassifier

    def result() -> Any:
        rules = [
            {"name": "k-NN"},
            {"name": "coin", "classifier": DummyClassifier(strategy="uniform")},
        ]
        return run(rule=rules, study="best-k", sampling={"m": 200})

    first = result()
    best = first.tables["best-k"].set_index("rule")
    assert best.loc["k-NN", "k"] > 1 and np.isnan(best.loc["coin", "k"])
    assert abs(best.loc["coin", "regret"] - 0.25) < SIGMAS * best.loc["coin", "regret_std_error"]
    assert first == result()


def test_our_own_classifier_can_be_the_rule() -> None:
    ours = knn_risk.NeighborsClassifier(1, votes="equal", scale="none", metric="plain")
    cell = run(rule=ours, sampling={"m": 200}).tables["risk"].iloc[0]
    assert abs(cell["risk"] - ramp_risk(200)) < SIGMAS * cell["risk_std_error"]


def test_an_exception_comes_back_whole_and_leaves_no_results() -> None:
    calls = iter(range(20))

    def posteriors(X: Any) -> Any:
        return X[:, 0] * {True: 1}[next(calls, None) is not None]

    with pytest.raises(KeyError) as caught:
        run(Problem(RAMP.sample, posteriors), out="out")
    assert caught.traceback[-1].name == "posteriors"
    assert not Path("out/result.json").exists()
    run(out="out")


def labelled(count: int, rng: np.random.Generator) -> Any:
    x = rng.random(count)
    return x, rng.random(count) < x


@pytest.mark.parametrize(
    ("sample", "posteriors", "words"),
    [
        (lambda count, rng: rng.random((2, count)), None, r"`sample` gave an array of shape \(2, "),
        (lambda count, rng: rng.random((count, 33)), None, "33 coordinates"),
        (lambda count, rng: np.full(count, np.nan), None, "`sample` gave nan"),
        (lambda count, rng: np.random.random(count), None, "draw only with its `rng`"),
        (lambda count, rng: np.arange(count) / count, None, "one sample for two seeds"),
        (lambda count, rng: rng.integers(0, 2, count), None, "discrete"),
        (None, lambda X: 2 * X, "0 or more, and sum to 1"),
        (None, lambda X: np.hstack([X, X]), "0 or more, and sum to 1"),
        (None, lambda X: 0.5, "`posteriors` gave an array of shape"),
        (None, lambda X: 0 * X, "never gives class 1 a chance"),
        (labelled, lambda X: 1 - X, "do not have the chances"),
        (labelled, lambda X: X / (X + 1.3 * (1 - X)), "allow for the priors"),
    ],
)
def test_what_a_problem_returns_is_checked(sample: Any, posteriors: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        run(Problem(sample or RAMP.sample, posteriors or RAMP.posteriors))


@pytest.mark.parametrize(
    ("rule", "more", "words"),
    [
        (Threshold(0.5, above=2), {}, "'Threshold' hold 2; give classes among"),
        (Threshold(0.5, above=0.7), {}, "hold 0.7"),
        ({"classifier": Nearest(), "k": 3}, {}, "takes no 'k'"),
        ([Nearest(), Nearest()], {}, "a `name` of its own"),
        (Nearest(), {"study": "convergence"}, "only the risk"),
        (Nearest(), {"sampling": {"engine": "local"}}, "sampling.engine"),
    ],
)
def test_a_rule_is_checked(rule: Any, more: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        run({"kind": "ripples"}, rule, **more)
