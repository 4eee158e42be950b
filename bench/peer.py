"""A statistician's numpy script for the regret R_m − R*, which is the peer on everyday grids.

Each sample of m points classifies m new ones, and one search serves every k. The test label is
averaged out, the Bayes rule is subtracted, and the variance is that between samples.
"""

import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial import cKDTree

Array = NDArray[Any]
Table = dict[str, Any]
# Takes a sample, its labels, the test points, the values of k and p. Gives a class for each test
# point and k.
Rule = Callable[[Array, Array, Array, Array, float], Array]


class Problem(Protocol):
    def draw(self, count: int, random: np.random.Generator) -> tuple[Array, Array]: ...

    def joint(self, x: Array) -> Array: ...


class Normals:
    def __init__(self, table: Table) -> None:
        n, self.classes = table["dimension"], len(table["class"])
        self.parts = []
        for label, entry in enumerate(table["class"]):
            for part in entry.get("components", [entry]):
                spread = np.array(part.get("covariance", 1.0))
                root = np.linalg.cholesky(spread if spread.ndim == 2 else spread * np.eye(n))
                mass, mean = entry["prior"] * part.get("weight", 1), np.array(part.get("mean", 0))
                self.parts.append((label, mass, mean, root.T, np.linalg.inv(root.T)))

    def draw(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        labels, masses, *_ = zip(*self.parts, strict=True)
        counts = random.multinomial(count, np.array(masses) / sum(masses))
        blocks = [
            random.standard_normal((size, len(root))) @ root + mean
            for size, (_, _, mean, root, _) in zip(counts, self.parts, strict=True)
        ]
        return np.concatenate(blocks), np.repeat(labels, counts)

    def joint(self, x: Array) -> Array:
        joint = np.zeros((len(x), self.classes))
        for label, mass, mean, root, whitener in self.parts:
            z = (x - mean) @ whitener
            height = mass / root.diagonal().prod()
            joint[:, label] += height * np.exp(-0.5 * np.einsum("ij,ij->i", z, z))
        return joint


class Formulas:
    """Densities on the unit cube, drawn by rejection."""

    def __init__(self, table: Table) -> None:
        self.n, classes = table["dimension"], table["class"]
        self.codes = [compile(c["density"].replace("^", "**"), "", "eval") for c in classes]
        self.scales = np.ones(len(classes))
        heights = self.joint(stats.qmc.Sobol(self.n, rng=1).random_base2(20))
        self.scales = np.array([c["prior"] for c in classes]) / heights.mean(0)
        self.peak = 1.02 * (heights @ self.scales).max()

    def joint(self, x: Array) -> Array:
        names: Table = {f"x{axis + 1}": x[:, axis] for axis in range(self.n)}
        names |= {"exp": np.exp, "cos": np.cos, "sin": np.sin, "abs": np.abs}
        columns = [np.broadcast_to(eval(code, names), len(x)) for code in self.codes]
        return np.asarray(np.column_stack(columns) * self.scales)

    def draw(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        x = random.random((int(self.peak * (count + 6 * count**0.5)), self.n))
        labels = (self.joint(x).cumsum(1) < self.peak * random.random((len(x), 1))).sum(1)
        kept = np.flatnonzero(labels < len(self.codes))[:count]
        return x[kept], labels[kept]


class Cauchy:
    """Two equally likely classes of independent Cauchy axes, one unit apart along each."""

    def __init__(self, table: Table) -> None:
        self.n = table["dimension"]

    def draw(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        labels = random.integers(2, size=count)
        return random.standard_cauchy((count, self.n)) + labels[:, None], labels

    def joint(self, x: Array) -> Array:
        return np.column_stack([1 / (1 + (x - shift) ** 2).prod(1) for shift in (0, 1)])


def search(x: Array, y: Array, k: int, p: float) -> tuple[Array, Array]:
    """The distances and rows of the k nearest, by a tree where it prunes and otherwise by BLAS."""
    if p != 2 or len(x) > 4 * k * 2 ** x.shape[1]:
        distances, rows = cKDTree(x).query(y, range(1, k + 1), p=p)
        return distances, rows
    x, y = x.astype(np.float32), y.astype(np.float32)
    # Each square carries its row in its last bits, so that one vectorised sort orders both.
    squares = np.abs(y @ (-2 * x.T) + (x * x).sum(1) + (y * y).sum(1)[:, None])
    mask = (1 << (len(x) - 1).bit_length()) - 1
    keys = squares.view(np.int32) & ~mask | np.arange(len(x), dtype=np.int32)
    keys = np.sort(np.partition(keys, k - 1, 1)[:, :k], 1)
    return np.sqrt(keys.view(np.float32)), keys & mask


def majorities(heard: Array, ks: Array) -> Array:
    """The winner among the first k labels, for each k. A tie goes to the nearest."""
    if heard.max() <= 1:
        lead = 2 * heard.cumsum(1)[:, ks - 1] - ks + (heard[:, :1] - 0.5)
        return np.asarray(lead > 0, int)
    votes = heard == np.arange(heard.max() + 1)[:, None, None]
    first = votes.argmax(2)[:, :, None] / heard.shape[1]
    return np.asarray((votes.cumsum(2)[:, :, ks - 1] - first).argmax(0))


def equal(x: Array, labels: Array, y: Array, ks: Array, p: float) -> Array:
    return majorities(labels[search(x, y, ks.max(), p)[1]], ks)


def weighted(weigh: Callable[[int, Array], Array], reach: int = 1) -> Rule:
    """Two classes, with the weights that `weigh` gives for k and the sorted distances."""

    def rule(x: Array, labels: Array, y: Array, ks: Array, p: float) -> Array:
        distances, rows = search(x, y, min(reach * ks.max(), len(x)), p)
        signs = 2.0 * labels[rows] - 1
        leads = [(signs[:, : reach * k] * weigh(k, distances[:, : reach * k])).sum(1) for k in ks]
        return (np.column_stack(leads) > 0).astype(int)

    return rule


def chosen(x: Array, labels: Array, y: Array, ks: Array, p: float) -> Array:
    """The k up to the largest in `ks` whose deleted estimate is least."""
    others = labels[search(x, x, ks.max() + 1, p)[1][:, 1:]]
    errors = (majorities(others, np.arange(1, ks.max() + 1)) != labels[:, None]).sum(0)
    return equal(x, labels, y, np.array([errors.argmin() + 1]), p)


def dann(x: Array, labels: Array, y: Array, ks: Array, p: float) -> Array:
    """Two classes, with W and B from the 50 nearest rows under tricube weights."""
    distances, rows = search(x, y, 50, p)
    weights = (1 - (distances / distances[:, -1:]) ** 3) ** 3
    shares = np.stack([weights * (labels[rows] == c) for c in (0, 1)], 1)
    shares /= weights.sum(1)[:, None, None]
    masses = shares.sum(2)
    means = shares @ x[rows] / np.maximum(masses, 1e-30)[:, :, None]
    apart = x[rows] - np.take_along_axis(means, labels[rows][:, :, None], 1)
    inverse = np.linalg.inv((apart * shares.sum(1)[:, :, None]).transpose(0, 2, 1) @ apart)
    across = inverse @ ((means[:, 1] - means[:, 0]) * np.sqrt(masses.prod(1))[:, None])[:, :, None]
    metrics = inverse + across @ across.transpose(0, 2, 1)
    outer = (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)
    squares = metrics.reshape(len(y), -1) @ outer.T - 2 * (metrics @ y[:, :, None])[:, :, 0] @ x.T
    return majorities(labels[np.argpartition(squares, ks - 1, 1)[:, : ks.max()]], ks)


def measure(
    experiment: Table, rule: Rule = equal, seconds: float = 1, tested: int | None = None
) -> tuple[Array, Array, float]:
    """The regret and its variance for each k and then m, and the CPU seconds of them all.

    With `tested`, a sample classifies only that many points.
    """
    table, ks = experiment["problem"], np.array(experiment["rule"]["k"])
    kinds: dict[str, Callable[[Table], Problem]]
    kinds = {"gaussian": Normals, "expression": Formulas, "independent": Cauchy}
    problem = kinds[table["kind"]](table)
    p, random = experiment.get("metric", {}).get("p", 2), np.random.default_rng(1)
    means, variances, start = [], [], time.process_time()
    for m in experiment["sampling"]["m"]:
        regrets: list[Array] = []
        began = time.process_time()
        while len(regrets) < 30 or time.process_time() - began < seconds:
            (x, labels), (y, _) = problem.draw(m, random), problem.draw(tested or m, random)
            joint = problem.joint(y)
            eta = joint / joint.sum(1, keepdims=True)
            right = np.take_along_axis(eta, rule(x, labels, y, ks, p), 1)
            regrets.append(eta.max(1).mean() - right.mean(0))
        means.append(np.mean(regrets, 0))
        variances.append(np.var(regrets, 0, ddof=1) / len(regrets))
    return np.ravel(means, "F"), np.ravel(variances, "F"), time.process_time() - start
