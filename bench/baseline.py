"""An expert's scipy script for the excess risk, which is the peer of `repro run`.

Each reference sample of m points gets m queries from `cKDTree`. Labels are averaged out through
the posteriors, and the limit is subtracted at each query.
"""

import itertools
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Array = NDArray[np.float64]

# With more points than this, the queries are a subset and their time is scaled up.
MAX_QUERIES = 30_000


class Problem:
    """The `[problem]` table of a Fourier experiment, or of one with unit normals."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.n: int = table["dimension"]
        self.classes: list[dict[str, Any]] = table["class"]
        self.priors: Array = np.array([c["prior"] for c in self.classes])
        self.on_torus: bool = table["kind"] == "fourier"

    def joint(self, x: Array) -> Array:
        def density(c: dict[str, Any]) -> Any:
            if not self.on_torus:
                return np.exp(-0.5 * ((x - c["mean"]) ** 2).sum(1))
            return 1 + sum(
                w["amplitude"] * np.cos(2 * np.pi * (x @ w["frequency"]) + w.get("phase", 0))
                for w in c["waves"]
            )

        return np.array([c["prior"] * density(c) for c in self.classes])

    def sample(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Points, and their posteriors with one row for each class."""
        if self.on_torus:
            swings = [sum(abs(w["amplitude"]) for w in c["waves"]) for c in self.classes]
            peak = 1 + self.priors @ swings
            x = random.random((int(peak * (count + 8 * np.sqrt(count))), self.n))
            g = self.joint(x)
            kept = np.flatnonzero(random.random(len(x)) * peak < g.sum(0))[:count]
            x, g = x[kept], g[:, kept]
        else:
            means = np.array([c["mean"] for c in self.classes])
            x = random.standard_normal((count, self.n))
            x += means[random.choice(len(means), count, p=self.priors)]
            g = self.joint(x)
        return x, g / g.sum(0)


def chance_correct(laws: list[Array], eta: Array) -> Any:
    """Counts the vote from the farthest neighbour in, so that a tie goes to the nearest."""
    states: dict[tuple[tuple[int, ...], int], Any] = {((0,) * len(eta), 0): 1.0}
    for law in reversed(laws):
        following: dict[tuple[tuple[int, ...], int], Any] = defaultdict(float)
        for ((counts, leader), chance), c in itertools.product(states.items(), range(len(eta))):
            more = (*counts[:c], counts[c] + 1, *counts[c + 1 :])
            following[more, c if more[c] >= more[leader] else leader] += chance * law[c]
        states = following
    return sum(chance * eta[leader] for (_, leader), chance in states.items())


@dataclass
class Search:
    """A tree over the sample. A sheared torus needs copies of the points near its seams."""

    tree: Any
    source: NDArray[np.intp]

    @staticmethod
    def build(problem: Problem, x: Array, k: int, matrix: Array | None) -> "Search":
        if matrix is None:
            return Search(cKDTree(x, boxsize=1 if problem.on_torus else None), np.arange(len(x)))
        margin = 6 * (k / len(x)) ** (1 / problem.n)
        shifts = np.array(list(itertools.product((-1, 0, 1), repeat=problem.n)))
        copies = (x + shifts[:, None]).reshape(-1, problem.n)
        near = np.flatnonzero((np.abs(copies - 0.5) < 0.5 + margin).all(1))
        return Search(cKDTree(copies[near] @ matrix.T), near % len(x))


def efficiency(
    problem: Problem, m: int, k: int, p: float, matrix: Array | None
) -> tuple[float, float]:
    """1 / (variance × CPU seconds), and the excess.

    The variance counts only the noise among a sample's queries, which flatters the baseline.
    """
    random = np.random.default_rng(1)
    queries, seconds, scores = min(m, MAX_QUERIES), [], []
    start = time.process_time()
    while time.process_time() - start < 2:
        began = time.process_time()
        x, laws = problem.sample(m, random)
        search = Search.build(problem, x, k, matrix)
        built = time.process_time()
        y, eta = problem.sample(queries, random)
        found = search.tree.query(y if matrix is None else y @ matrix.T, list(range(1, k + 1)), p=p)
        neighbours = [laws[:, search.source[rank]] for rank in found[1].T]
        scores.append(chance_correct([eta] * k, eta) - chance_correct(neighbours, eta))
        seconds.append(built - began + (time.process_time() - built) * m / queries)
    return float(m / (np.var(scores) * min(seconds))), float(np.mean(scores))
