"""Problems as papers write them, against numpy scripts, and a smooth box against a torus."""

import csv
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial import cKDTree

from timing import Row, seconds, times, use

M, K = 500, 15
SEEDS = 3

Array = NDArray[np.float64]
Random = np.random.Generator


@dataclass(frozen=True)
class Paper:
    """Two classes. `draw` gives points and whether each is of the first class."""

    title: str
    problem: str
    draw: Callable[[Random, int], tuple[Array, Array]]
    posterior: Callable[[Array], Array]
    noise: float = 0


def by_class(
    first: Callable[[Random, int], Array], second: Callable[[Random, int], Array]
) -> Callable[[Random, int], tuple[Array, Array]]:
    def draw(random: Random, count: int) -> tuple[Array, Array]:
        firsts = random.binomial(count, 0.5)
        points = np.vstack([first(random, firsts), second(random, count - firsts)])
        return points, (np.arange(count) < firsts).astype(float)

    return draw


def by_posterior(
    title: str, problem: str, points: Callable[[Random, int], Array], eta: Callable[[Array], Array]
) -> Paper:
    def draw(random: Random, count: int) -> tuple[Array, Array]:
        x = points(random, count)
        return x, (random.random(count) < eta(x)).astype(float)

    return Paper(title, problem, draw, eta)


def logistic(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * odds))


def in_shell(x: Array) -> NDArray[np.bool_]:
    squares = np.einsum("ij,ij->i", x, x)
    return np.asarray((squares > 22.4) & (squares < 40))


SHELL = stats.chi2.cdf(40, 10) - stats.chi2.cdf(22.4, 10)


def shell(random: Random, count: int) -> Array:
    kept = np.empty((0, 10))
    while len(kept) < count:
        x = random.standard_normal((int((count - len(kept) + 8) / SHELL), 10))
        kept = np.vstack([kept, x[in_shell(x)]])
    return kept[:count]


def circle(random: Random, count: int) -> Array:
    angle = random.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angle), np.sin(angle), np.sin(2 * angle)])


def bimodal(random: Random, count: int) -> Array:
    return np.asarray(random.standard_normal((count, 2)) + 3 * random.integers(0, 2, (count, 2)))


def bimodal_odds(x: Array) -> Array:
    first = np.logaddexp(-(x**2) / 2, -((x - 3) ** 2) / 2) - math.log(2 * math.sqrt(2 * np.pi))
    return logistic((first + np.abs(x - 1.5) + math.log(2)).sum(1))


PAPERS = [
    Paper(
        "Cauchy axes, n = 4",
        'kind = "independent"\ndimension = 4\n'
        'class = [{ marginals = "cauchy(0, 1)" }, { marginals = "cauchy(1, 1)" }]',
        by_class(
            lambda r, n: r.standard_cauchy((n, 4)), lambda r, n: r.standard_cauchy((n, 4)) + 1
        ),
        lambda x: logistic(np.log((1 + (x - 1) ** 2) / (1 + x**2)).sum(1)),
    ),
    Paper(
        "Mixtures against Laplace axes, n = 2",
        'kind = "independent"\ndimension = 2\nclass = [{ marginals = '
        '"mixture(0.5, normal(0, 1), 0.5, normal(3, 1))" }, { marginals = "laplace(1.5, 1)" }]',
        by_class(bimodal, lambda r, n: r.laplace(1.5, 1, (n, 2))),
        bimodal_odds,
    ),
    by_posterior(
        "A logistic posterior on t axes, n = 5",
        'kind = "posterior"\ndimension = 5\nmarginals = "t(5)"\n'
        'class = [{ posterior = "1/(1 + exp(-sum(x[i]/i)))" }, {}]',
        lambda r, n: r.standard_t(5, (n, 5)),
        lambda x: logistic(x @ (1 / np.arange(1, 6))),
    ),
    Paper(
        "Ten normals, one class in a shell",
        'kind = "gaussian"\ndimension = 10\nclass = [{}, { where = "22.4 < sum(x[i]^2) < 40" }]',
        by_class(lambda r, n: r.standard_normal((n, 10)), shell),
        lambda x: np.where(in_shell(x), SHELL / (1 + SHELL), 1),
    ),
    by_posterior(
        "A closed curve in space",
        'kind = "posterior"\ndimension = 3\nmarginals = "uniform(0, 2*pi)"\n'
        'map = ["cos(t1)", "sin(t1)", "sin(2*t1)"]\nclass = [{ posterior = "(1 + x1)/2" }, {}]',
        circle,
        lambda x: (1 + x[:, 0]) / 2,
    ),
    Paper(
        "Normals with noisy reference labels, n = 5",
        'kind = "normals"\nlabel_noise = 0.2',
        by_class(
            lambda r, n: r.standard_normal((n, 5)) - np.eye(5)[0],
            lambda r, n: r.standard_normal((n, 5)) + np.eye(5)[0],
        ),
        lambda x: logistic(-2 * x[:, 0]),
        noise=0.2,
    ),
]


def script(paper: Paper, duration: float) -> tuple[Array, float]:
    """Each sample's share of errors and its regret, and the time that they took."""
    random, start, results = np.random.default_rng(0), time.process_time(), []
    while time.process_time() - start < duration:
        (points, labels), (tests, truths) = paper.draw(random, M), paper.draw(random, M)
        if paper.noise:
            labels = np.abs(labels - (random.random(M) < paper.noise))
        says_first = labels[cKDTree(points).query(tests, K)[1]].mean(1) > 0.5
        eta = paper.posterior(tests)
        regrets = np.abs(2 * eta - 1) * (says_first != (eta > 0.5))
        results.append([np.mean(says_first != truths), regrets.mean()])
    return np.array(results), time.process_time() - start


def first_cell(text: str) -> tuple[dict[str, str], float]:
    """The first row of `risk.csv`, and the whole command's CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e.toml").write_text(text)
        spent = use("repro run e.toml", Path(folder)).cpu
        rows = csv.DictReader(Path(folder, "results/e/risk.csv").read_text().splitlines())
        return next(rows), spent


def paper_rows() -> Iterator[Row]:
    for paper in PAPERS:
        results, their_time = script(paper, 4)
        means, variances = results.mean(0), results.var(0, ddof=1) / len(results)
        grid = f"[problem]\n{paper.problem}\n[rule]\nk = {K}\n[sampling]\nm = {M}\nprecision = 1e-9"
        # The script has no theory or figures to compare with ours.
        _, fixed = first_cell(f"{grid}\nmax_trials = 1\n")
        for doublings in range(18, 31):
            row, spent = first_cell(f"{grid}\nmax_trials = {2**doublings}\n")
            if spent > fixed + 1:
                break
        for name, mean, variance in zip(("risk", "regret"), means, variances):
            spread = math.sqrt(variance + float(row[f"{name}_std_error"]) ** 2)
            if abs(float(row[name]) - mean) > 5 * spread:
                raise RuntimeError(f"{paper.title}: numpy's {name} is {mean}, and ours {row[name]}")
        ours = float(row["regret_std_error"]) ** 2 * (spent - fixed)
        theirs = variances[1] * their_time
        needs = [f"{seconds(cost / (0.01 * means[1]) ** 2)} to 1%" for cost in (ours, theirs)]
        figures = f"{needs[0]}, after {seconds(fixed)} of set-up and theory"
        yield Row(paper.title, figures, "numpy", needs[1], times(theirs / ours), "10×")


LIKE_PROBLEMS = {
    2: (
        ("exp(2*x1 + 0.5*x1*x2)", "1.3 + cos(4*x2 + x1)"),
        ("exp(cos(2*pi*x1) + 0.25*sin(2*pi*(x1 + x2)))", "1.3 + cos(2*pi*(x2 + x1))"),
    ),
    3: (
        ("exp(x1 - x2*x3)", "2 + sin(2*x2 + x1) + x3"),
        (
            "exp(0.5*cos(2*pi*x1) - 0.5*sin(2*pi*x2)*sin(2*pi*x3))",
            "2 + sin(2*pi*(x2 + x1)) + 0.5*cos(2*pi*x3)",
        ),
    ),
}


def box_rows() -> Iterator[Row]:
    def spent(dimension: int, periodic: bool) -> float:
        first, second = LIKE_PROBLEMS[dimension][periodic]
        text = (
            f'[problem]\nkind = "expression"\ndimension = {dimension}\n'
            f"periodic = {str(periodic).lower()}\n"
            f'class = [{{ density = "{first}" }}, {{ density = "{second}" }}]\n'
            "[rule]\nk = [1, 3]\n[metric]\np = [1.5, 2]\n"
            "[sampling]\nm = [1e4, 1e6, 1e8]\nprecision = 1e-3\n"
        )
        return sum(first_cell(f"seed = {seed}\n{text}")[1] for seed in range(SEEDS)) / SEEDS

    for dimension in LIKE_PROBLEMS:
        box, torus = spent(dimension, False), spent(dimension, True)
        title = f"12 cells of a smooth box to 10⁻³, n = {dimension}"
        against = "a torus", seconds(torus), f"costs {times(box / torus)}"
        yield Row(title, seconds(box), *against, "at most 20×")


def rows() -> Iterator[Row]:
    yield from paper_rows()
    yield from box_rows()
