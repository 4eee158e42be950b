"""Users' own problems and classifiers, and the checks on what they return."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

# Posteriors that are computed in single precision miss a sum of 1 by less than this.
SUM_TOLERANCE = 1e-5
# Rounding to single precision makes a smaller share of points coincide. More are atoms.
MOST_REPEATED = 0.01


@dataclass(frozen=True)
class Problem:
    """A problem of your own, to give as the ``"problem"`` of an experiment.

    Both functions may be called from any thread, and with any number of points.

    Parameters
    ----------
    sample : function of (count, rng)
        Draws ``count`` independent points from all the classes together, as an array of shape
        (count, n), with the `numpy.random.Generator` ``rng``. It may return their labels too, as
        ``(X, y)`` with classes from 0. They are then checked against the posteriors.
    posteriors : function of (X)
        The chance of each class at each point, as an array of shape (len(X), classes). With two
        classes it may give just the chances of class 1.

    Examples
    --------
    >>> from knn_risk import theory
    >>> ramp = Problem(lambda count, rng: rng.random((count, 1)), lambda X: X[:, 0])
    >>> report = theory({"problem": ramp, "sampling": {"m": 100}})
    >>> round(report["settings"][0]["bayes_risk"]["value"], 2)
    0.25
    """

    sample: Callable[[int, np.random.Generator], Any]
    posteriors: Callable[[Floats], ArrayLike]


@dataclass
class PilotSample:
    """A first sample, which shows what a problem is like."""

    dimension: int
    classes: int
    posteriors: Floats
    labels: list[int] | None


class CheckedProblem:
    """A `Problem` as the compiled module calls it. The first arrays fix the widths of the rest."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._widths: dict[str, int] = {}

    def pilot(self, count: int) -> PilotSample:
        points, labels = self._draw(count, 0)
        if not np.array_equal(points, self.points(count, 0)):
            raise ValueError("`sample` gave two samples for one seed; draw only with its `rng`")
        if np.array_equal(points, self.points(count, 1)):
            raise ValueError("`sample` gave one sample for two seeds; draw with its `rng`")
        if len(np.unique(points, axis=0)) < (1 - MOST_REPEATED) * count:
            raise ValueError('`sample` repeats its points; for such a problem use kind "discrete"')
        posteriors = self.posteriors(points.copy())
        classes = posteriors.shape[1]
        if labels is not None:
            labels = _classes(
                "the labels from `sample`", labels, count, np.arange(classes)
            ).tolist()
        return PilotSample(points.shape[1], classes, posteriors, labels)

    def points(self, count: int, seed: int) -> Floats:
        return self._draw(count, seed)[0]

    def posteriors(self, points: Floats) -> Floats:
        given = np.asarray(self._problem.posteriors(points), dtype=float)
        if given.shape in ((len(points),), (len(points), 1)):
            given = np.column_stack([1 - given, given])
        chances = self._matrix("posteriors", given, len(points))
        sums = chances @ np.ones(chances.shape[1])
        if chances.min() < 0 or np.abs(sums - 1).max() > SUM_TOLERANCE:
            row = np.argmax((chances < 0).any(axis=1) | (np.abs(sums - 1) > SUM_TOLERANCE))
            raise ValueError(
                f"`posteriors` gave {chances[row].tolist()} at {points[row].tolist()}; "
                "chances must be 0 or more, and sum to 1"
            )
        return chances

    def _draw(self, count: int, seed: int) -> tuple[Floats, Any]:
        drawn = self._problem.sample(count, np.random.default_rng(seed))
        points, labels = drawn if isinstance(drawn, tuple) and len(drawn) == 2 else (drawn, None)
        points = np.array(points, dtype=float)
        if points.ndim == 1:
            points = points[:, None]
        return self._matrix("sample", points, count), labels

    def _matrix(self, function: str, array: Floats, rows: int) -> Floats:
        width = self._widths.setdefault(function, array.shape[1]) if array.ndim == 2 else "columns"
        if array.shape != (rows, width):
            raise ValueError(
                f"`{function}` gave an array of shape {array.shape} for {rows} points; "
                f"give one of shape ({rows}, {width})"
            )
        if not np.isfinite(array).all():
            raise ValueError(
                f"`{function}` gave {array[~np.isfinite(array)][0]}; give finite numbers"
            )
        return np.ascontiguousarray(array)


class CheckedClassifier:
    """Fits a fresh copy of a classifier to a sample, and classifies test points with it."""

    def __init__(self, name: str, classifier: Any) -> None:
        from sklearn.base import clone

        if not (hasattr(classifier, "fit") and hasattr(classifier, "predict")):
            raise TypeError(f"the classifier of the rule {name!r} needs `fit` and `predict`")
        self._name = name
        self._copy = partial(clone, classifier, safe=False)
        settings = classifier.get_params() if hasattr(classifier, "get_params") else {}
        self._unseeded = [
            key for key, value in settings.items() if key.endswith("random_state") and value is None
        ]

    def __call__(self, points: Floats, labels: Indices, queries: Floats) -> Indices:
        # Most classifiers refuse a single class, which a small sample may well have.
        if labels.min() == labels.max() or len(queries) == 0:
            return np.full(len(queries), labels[0])
        classifier = self._copy()
        if self._unseeded:
            # A seed from the sample differs between samples, and is the same in every run.
            classifier.set_params(**dict.fromkeys(self._unseeded, zlib.crc32(points.data)))
        classifier.fit(points, labels)
        what = f"the predictions of the rule {self._name!r}"
        return _classes(what, classifier.predict(queries), len(queries), np.unique(labels))


def _classes(what: str, given: ArrayLike, count: int, known: Indices) -> Indices:
    labels = np.asarray(given)
    if labels.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{what} have the shape {labels.shape}; give one for each of {count} points"
        )
    strangers = labels[~np.isin(labels, known)].tolist()
    if strangers:
        raise ValueError(f"{what} hold {strangers[0]!r}; give classes among {known.tolist()}")
    return labels.ravel().astype(np.intp)
