"""The Python package: what a call costs beyond the library, and the classifier's speed."""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import knn_risk
import numpy as np
import pandas as pd
from knn_risk._native import library_seconds
from sklearn.neighbors import KNeighborsClassifier

from timing import Row, rounded, times

K = 5
WIDTHS = [4, 8, 16, 32, 64, 128, 784]
# Short calls are repeated for this many seconds.
PATIENCE = 0.5


def table(rows: int, width: int) -> tuple[Any, Any]:
    """Three normal classes, whose columns' spreads fall off as those of real tables do."""
    rng = np.random.default_rng(width)
    y = rng.integers(0, 3, rows)
    X = rng.normal(size=(3, width))[y] + rng.normal(size=(rows, width))
    return X / np.arange(1, width + 1) ** 0.5, y


def best(call: Callable[[], object], clock: Callable[[], float]) -> tuple[float, float]:
    """The least time of a call, and the part of it that the library took."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 2 or sum(whole for whole, _ in runs) < PATIENCE:
        start, before = clock(), library_seconds()
        call()
        runs.append((clock() - start, library_seconds() - before))
    return min(runs)


def milliseconds(seconds: float) -> str:
    return f"{rounded(1000 * seconds)} ms"


def calls(rows: int) -> Iterator[tuple[str, Callable[[], object]]]:
    X, y = table(rows, 20)
    frame = (
        pd.DataFrame(X).add_prefix("x").assign(kind=np.array(["a", "b", "c"])[np.arange(rows) % 3])
    )
    classifier, size = knn_risk.NeighborsClassifier(), f"{rows:,} × 20"
    yield f"`evaluate`, {size}", partial(knn_risk.evaluate, X, y)
    yield f"`evaluate`, a data frame with text, {size}", partial(knn_risk.evaluate, frame, y)
    yield f"`curve`, {size}", partial(knn_risk.curve, X, y)
    yield f"`fit`, {size}", partial(classifier.fit, X, y)
    yield f"`predict`, {size}", partial(classifier.predict, X)
    yield f"`LearnedMetric.fit`, {size}", partial(knn_risk.LearnedMetric().fit, X, y)
    yield f"`Condenser.fit`, {size}", partial(knn_risk.Condenser().fit, X, y)
    yield f"Search, {size}", lambda: knn_risk.NeighborIndex(X).query(X, K)


def overhead_rows() -> Iterator[Row]:
    cell = {"problem": {"kind": "ripples"}, "sampling": {"m": 1e4}}
    grid = {**cell, "rule": {"k": [1, 3, 5, 7]}, "metric": {"p": [1, 2, 3]}}
    grid["sampling"] = {"m": np.geomspace(1e3, 1e6, 10).round()}
    experiments: list[tuple[str, Callable[[], object]]] = [
        ("`theory`", partial(knn_risk.theory, cell)),
        ("`run`, one cell", partial(knn_risk.run, cell)),
        ("`run`, 120 cells", partial(knn_risk.run, grid)),
    ]
    for work, call in [*experiments, *calls(1000), *calls(20_000)]:
        whole, library = best(call, time.perf_counter)
        costs = f"costs {whole / library:.2f}×"
        yield Row(work, milliseconds(whole), "the library", milliseconds(library), costs, "1.1×")


def classify(model: Any, X: Any, y: Any, known: int) -> Any:
    return model.fit(X[:known], y[:known]).predict(X[known:])


def classifier_rows() -> Iterator[Row]:
    ours = knn_risk.NeighborsClassifier(K, votes="equal", scale="none", metric="plain")
    found, ratios = [], []
    for rows in (1000, 20_000):
        for width in WIDTHS:
            X, y = table(rows + rows // 4, width)
            pair = [partial(classify, it, X, y, rows) for it in (ours, KNeighborsClassifier(K))]
            if np.mean(pair[0]() != pair[1]()) > 0.05:
                raise RuntimeError("the classifiers differ by more than their tied votes explain")
            our, their = (best(call, time.process_time)[0] for call in pair)
            ratios.append(their / our)
            work, peer = f"k = {K}, {rows:,} × {width}", "`KNeighborsClassifier`"
            found.append(
                Row(work, milliseconds(our), peer, milliseconds(their), times(ratios[-1]), "1×")
            )
    work = f"`fit` and `predict`, geometric mean of {len(found)}"
    yield Row(work, ratio=times(statistics.geometric_mean(ratios)), target="3×")
    yield from found


def rows() -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore"):
        yield from overhead_rows()
        yield from classifier_rows()
