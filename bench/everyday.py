"""`repro run` on grids of the size that papers use, against a numpy script."""

import csv
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import peer
from timing import BENCH, Row, seconds, times, use

KS = [1, 3, 5, 7, 9, 13, 17, 25, 35, 51]
FOUR_NORMALS = '[problem]\nkind = "gaussian"\ndimension = 4\n' + "".join(
    f"[[problem.class]]\nprior = 0.5\nmean = {mean}\ncovariance = {covariance}\n"
    for mean, covariance in ((0, 1), ([1.2, 0.6, 0, 0], [0.7, 1.3, 1, 0.8]))
)
HEAVY_TAILS = '[problem]\nkind = "independent"\ndimension = 2\n' + "".join(
    f'[[problem.class]]\nprior = 0.5\nmarginals = ["cauchy({shift}, 1)"]\n' for shift in (0, 1)
)


def grid(problem: str, ks: list[int], ms: list[int], more: str = "") -> str:
    return f"{problem}[rule]\nk = {ks}\n{more}[sampling]\nm = {ms}\n"


def random_normals(n: int, classes: int, parts: int = 1) -> str:
    """Correlated normals, or mixtures of round ones."""
    random, text = np.random.default_rng([n, classes, parts]), '[problem]\nkind = "gaussian"\n'

    def normal() -> str:
        mean = random.normal(0, 1.1 if parts > 1 else 1.4 / n**0.5, n).round(3).tolist()
        root = np.eye(n) + random.normal(0, 0.2 / n**0.5, (n, n))
        covariance = 0.4 if parts > 1 else (root @ root.T).round(3).tolist()
        return f"{{ weight = {1 / parts}, mean = {mean}, covariance = {covariance} }}"

    return f"{text}dimension = {n}\n" + "".join(
        f"[[problem.class]]\nprior = {1 / classes}\n"
        f"components = [{', '.join(normal() for _ in range(parts))}]\n"
        for _ in range(classes)
    )


def cube(n: int, *densities: str) -> str:
    return f'[problem]\nkind = "expression"\ndimension = {n}\ndomain = [0, 1]\n' + "".join(
        f'[[problem.class]]\nprior = 0.5\ndensity = "{density}"\n' for density in densities
    )


def grids() -> dict[str, str]:
    """The files in `everyday/`, and as many problems that nothing was tuned on."""
    files = {f"`{f.stem}`": f.read_text() for f in sorted((BENCH / "everyday").glob("*.toml"))}
    maximum_norm, checks = "[metric]\np = inf\n", "1 {} 0.6*(2*(x1 > 0.5) - 1)*(2*(x2 > 0.5) - 1)"
    return files | {
        "Two normals, n = 3": grid(random_normals(3, 2), KS, [100, 2000]),
        "Two normals, n = 8": grid(random_normals(8, 2), KS, [200, 1000]),
        "Two normals, n = 20": grid(random_normals(20, 2), KS, [100, 500]),
        "Four normals, n = 4": grid(random_normals(4, 4), KS[:6], [200, 1000]),
        "Mixtures of four, n = 2": grid(random_normals(2, 2, 4), KS, [200, 1000]),
        "Two normals, n = 3, p = ∞": grid(random_normals(3, 2), KS, [200, 1000], maximum_norm),
        "Smooth cube, n = 4": grid(cube(4, "1 + 3*x1*x2", "exp(x3 - 2*x1)"), KS, [200, 1000]),
        "Noisy chessboard": grid(cube(2, checks.format("-"), checks.format("+")), KS, [200, 1000]),
    }


def ours(text: str, doublings: int) -> tuple[peer.Array, peer.Array, float]:
    """Each cell's regret and its variance, and the CPU seconds of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e.toml").write_text(f"{text}precision = 1e-14\nmax_trials = {2**doublings}\n")
        spent = use("repro run e.toml", Path(folder)).cpu
        rows = list(csv.DictReader(Path(folder, "results/e/risk.csv").read_text().splitlines()))
    regrets, errors = np.array([[r["regret"], r["regret_std_error"]] for r in rows], float).T
    return regrets, errors**2, spent


def compare(
    title: str,
    text: str,
    rule: peer.Rule = peer.equal,
    their_text: str = "",
    tested: int | None = None,
) -> tuple[float, Row]:
    """The ratio of efficiencies, in the geometric mean over the cells, in a run of a second or two."""
    doublings, measured = 13, ours(text, 13)
    while measured[2] < 1.4:
        doublings += 2 if measured[2] < 0.4 else 1
        longer = ours(text, doublings)
        if longer[2] > 2 and measured[2] >= 1:
            break
        measured = longer
    theirs = peer.measure(tomllib.loads(their_text or text), rule, tested=tested)
    if np.any((measured[0] - theirs[0]) ** 2 > 36 * (measured[1] + theirs[1])):
        raise RuntimeError(f"{title}: numpy gives {theirs[0]}, and we {measured[0]}")
    errors = [
        np.exp(np.mean(np.log(np.sqrt(variance * spent) / measured[0])))
        for _, variance, spent in (measured, theirs)
    ]
    ratio, (mine, peers) = (errors[1] / errors[0]) ** 2, (f"± {100 * e:.2g}%" for e in errors)
    return ratio, Row(title, mine, "numpy", peers, times(ratio))


def rows() -> Iterator[Row]:
    ratios, each = zip(*(compare(title, text) for title, text in grids().items()), strict=True)
    mean = float(np.exp(np.mean(np.log(ratios))))
    yield Row(f"Geometric mean of the next {len(each)}", ratio=times(mean), target="100×")
    yield from each

    large = grid(FOUR_NORMALS, [1000], [10**6], 'ties = "random"\n')
    yield compare("Two normals, n = 4, k = 1,000, m = 10⁶", large, tested=1000)[1]
    every, one = (
        ours(grid(FOUR_NORMALS, ks, [5000]), 17)[2] for ks in (list(range(1, 1000, 2)), [999])
    )
    against = "k = 999 alone", seconds(one), f"costs {times(every / one)}"
    yield Row("Every odd k to 999, m = 5,000", seconds(every), *against, "at most 3×")


def rule_rows() -> Iterator[Row]:
    def ranks(distances: peer.Array) -> peer.Array:
        return np.arange(distances.shape[1])

    rules = {
        "Bagged weights": ([3, 9], 'votes = "bagged"\n', lambda k, d: (1 - 1 / k) ** ranks(d), 7),
        "Negative weights": (
            [15, 45],
            'votes = "k/1.3 - i"\n',
            lambda k, d: k / 1.3 - 1 - ranks(d),
            1,
        ),
        "Weights by distance": ([15, 45], 'votes = "distance"\n', lambda _, d: 1 / d, 1),
    }
    for title, (ks, keys, weigh, reach) in rules.items():
        yield compare(title, grid(FOUR_NORMALS, ks, [500], keys), peer.weighted(weigh, reach))[1]
    theirs = grid(FOUR_NORMALS, [128], [500])
    yield compare('`k = "cv"`', theirs.replace("[128]", '"cv"'), peer.chosen, theirs)[1]
    yield compare("DANN", grid(FOUR_NORMALS, [5], [500], 'metric = "dann"\n'), peer.dann)[1]
    yield compare("Cauchy classes", grid(HEAVY_TAILS, KS, [200, 1000]))[1]
