"""`repro run`: against an expert's scipy script, against its own parts, and alone."""

import csv
import itertools
import math
import os
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import baseline
from timing import ROOT, Row, Usage, seconds, times, two_threads, use

SEEDS = 30
SHEAR = [[1.25, 0.5], [0.5, 1.0]]
COMMAND, LIBRARY = "repro run e.toml", "examples/library run e.toml"

Matrix = list[list[float]]


def run(text: str, command: str = COMMAND, threads: int = 1) -> Usage:
    """Runs a command on `e.toml` in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e.toml").write_text(text)
        return use(command, Path(folder), threads)


def excess_of(text: str) -> tuple[float, float]:
    """The excess of an experiment's first cell, and its standard error."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e.toml").write_text(text)
        use(COMMAND, Path(folder))
        row = next(csv.DictReader(Path(folder, "results/e/risk.csv").read_text().splitlines()))
        return float(row["excess"]), float(row["std_error"])


def bundled(name: str) -> str:
    return (ROOT / "experiments" / f"{name}.toml").read_text()


def problem_of(name: str) -> str:
    text = bundled(name)
    return text[text.index("[problem]") : text.index("[rule]")]


def random_waves(dimension: int, classes: int) -> str:
    random = np.random.default_rng(dimension)
    text = f'[problem]\nkind = "fourier"\ndimension = {dimension}\n'
    for _ in range(classes):
        waves = ", ".join(
            f"{{ frequency = {random.choice([-1, 1, 2], dimension).tolist()}, amplitude = 0.3,"
            f" phase = {random.uniform(0, 6):.2f} }}"
            for _ in range(3)
        )
        text += f"[[problem.class]]\nprior = {1 / classes}\nwaves = [{waves}]\n"
    return text


def random_normals(dimension: int, classes: int) -> str:
    random, covariance = np.random.default_rng(dimension), np.eye(dimension).tolist()
    text = f'[problem]\nkind = "gaussian"\ndimension = {dimension}\n'
    for _ in range(classes):
        mean = random.normal(0, 1.5 / dimension**0.5, dimension).round(3).tolist()
        text += f"[[problem.class]]\nprior = {1 / classes}\nmean = {mean}\n"
        text += f"covariance = {covariance}\n"
    return text


def trials(doublings: int) -> str:
    return f"precision = 1e-14\nmax_trials = {2**doublings}"


@dataclass(frozen=True)
class Grid:
    problem: str
    ks: list[int]
    ps: list[float]
    matrices: list[Matrix | None]
    ms: list[int]

    def text(self, sampling: str, seed: int = 0) -> str:
        weights = ", ".join(
            f'{{ name = "a{number}", matrix = {matrix} }}' if matrix else '"identity"'
            for number, matrix in enumerate(self.matrices)
        )
        return (
            f"seed = {seed}\n{self.problem}[rule]\nk = {self.ks}\n[metric]\np = {self.ps}\n"
            f"weights = [{weights}]\n[sampling]\nm = {self.ms}\n{sampling}\n"
        )

    def cells(self) -> Iterator["Grid"]:
        for k, p, matrix, m in itertools.product(self.ks, self.ps, self.matrices, self.ms):
            yield Grid(self.problem, [k], [p], [matrix], [m])


@dataclass(frozen=True)
class Cell:
    title: str
    problem: str
    m: int
    k: int = 1
    p: float = 2
    matrix: Matrix | None = None
    target: float | None = None
    peer_problem: str | None = None

    def text(self, sampling: str, seed: int = 0) -> str:
        return Grid(self.problem, [self.k], [self.p], [self.matrix], [self.m]).text(sampling, seed)

    def for_a_second(self) -> tuple[str, float]:
        """The `[sampling]` keys that make the whole command take one to two seconds, and that time."""
        doublings = 15
        while (spent := run(self.text(trials(doublings))).cpu) < 1:
            doublings += 1
        return trials(doublings), spent


PLANE = Cell("`plane`, k = 1, p = 2, m = 10⁴", problem_of("plane"), 10**4, target=1e12)
SPACE = Cell("`space`, k = 1, m = 10⁴", problem_of("space"), 10**4, target=1e6)
CELLS = [
    PLANE,
    replace(PLANE, title="`plane`, k = 3, p = 1.5, sheared", k=3, p=1.5, matrix=SHEAR, target=1e8),
    replace(
        PLANE,
        title="`plane` as formulas",
        problem=problem_of("plane-formulas"),
        target=1e8,
        peer_problem=PLANE.problem,
    ),
    replace(PLANE, title="`plane`, k = 15", k=15, target=1e6),
    SPACE,
    Cell("`eight`, k = 1, m = 10⁶", problem_of("eight"), 10**6, target=1e6),
    Cell("`normals`, k = 1, m = 10⁵", problem_of("normals"), 10**5, target=2e4),
    Cell("Random waves, n = 4, C = 5, k = 3, p = 3, m = 10⁵", random_waves(4, 5), 10**5, 3, 3),
    Cell("Random waves, n = 3, C = 2, k = 5, p = 1, m = 300", random_waves(3, 2), 300, 5, 1),
    Cell("Random normals, n = 7, C = 3, k = 3, m = 10⁵", random_normals(7, 3), 10**5, 3),
    Cell("Random normals, n = 14, C = 2, k = 5, m = 500", random_normals(14, 2), 500, 5),
]


def excess_rows() -> Iterator[Row]:
    for cell in CELLS:
        problem = baseline.Problem(tomllib.loads(cell.peer_problem or cell.problem)["problem"])
        matrix = np.array(cell.matrix) if cell.matrix else None
        theirs, their_excess = baseline.efficiency(problem, cell.m, cell.k, cell.p, matrix)
        sampling, spent = cell.for_a_second()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            texts = [cell.text(sampling, seed) for seed in range(SEEDS)]
            excesses, errors = np.array(list(pool.map(excess_of, texts))).T
        excess, variance = excesses.mean(), np.mean(errors**2)
        if abs(their_excess - excess) > 10 / math.sqrt(theirs):
            raise RuntimeError(f"{cell.title}: scipy gives {their_excess}, and we {excess}")
        ours, spread = 1 / (variance * spent), excesses.std(ddof=1) / math.sqrt(variance)
        digits = [f"{math.log10(abs(excess) * one**0.5):.1f} digits" for one in (ours, theirs)]
        # The spread over seeds, divided by the reported error, should be 0.97 ± 0.13.
        aim = f"{times(cell.target) if cell.target else 'none'}; spread {spread:.2f}"
        yield Row(cell.title, digits[0], "scipy", digits[1], times(ours / theirs), aim)


def grid_rows() -> Iterator[Row]:
    ps, stretch = [1, 1.5, 2, 3, math.inf], [[0.8, 0], [0, 1.25]]
    local = Grid(PLANE.problem, [1, 3], ps, [None, SHEAR, stretch], [10**3, 10**4, 10**6])
    direct = Grid(random_normals(14, 2), [1, 3, 5, 7, 9], [1, 2], [None], [100, 300, 1000])
    for title, grid in (("90 cells of `plane`", local), ("30 cells of normals, n = 14", direct)):
        for way, command, target in (("command", COMMAND, "3×"), ("library", LIBRARY, "")):
            whole = run(grid.text(trials(19)), command).cpu
            apart = sum(run(cell.text(trials(19)), command).cpu for cell in grid.cells())
            against = "one at a time", seconds(apart), times(apart / whole)
            yield Row(f"{title}, by the {way}", seconds(whole), *against, target)

    near, far = (
        min(run(replace(SPACE, m=m).text("precision = 1e-3")).cpu for _ in range(9))
        for m in (10**4, 10**12)
    )
    against = "m = 10⁴", seconds(near), f"costs {times(far / near)}"
    yield Row("`space` to 10⁻³ at m = 10¹²", seconds(far), *against, "at most 1.5×")


def thread_rows() -> Iterator[Row]:
    texts = {"One cell of `plane`": PLANE.text(trials(27))}
    texts |= {f"`{name}`": bundled(name) for name in ("finding", "published-twonorm", "noise")}
    for title, text in texts.items():
        one, two = (min(run(text, threads=t).elapsed for _ in range(2)) for t in (1, 2))
        yield two_threads(title, one, two)


def feature_rows() -> Iterator[Row]:
    def sweep(points: int) -> str:
        return (
            f"{PLANE.problem}[rule]\nk = 1\n[metric]\np = {{ from = 1, to = 4, points = {points} }}\n"
            "[sampling]\nm = { from = 1e4, to = 1e12, points = 50 }\n"
        )

    def figures(used: Usage) -> str:
        return f"{seconds(used.cpu)}, {used.mebibytes:.0f} MiB"

    features = {"A sweep of 1,000 cells": sweep(20), "A sweep of 10,000 cells": sweep(200)}
    for file in sorted((ROOT / "experiments").glob("*.toml")):
        features[f"`{file.stem}`"] = file.read_text()
    for title, text in features.items():
        yield Row(title, f"{figures(run(text))}; library {seconds(run(text, LIBRARY).cpu)}")
    theory = run(Cell("", random_waves(8, 5), 10**12, 15).text(""), "repro theory e.toml")
    yield Row("`repro theory`, n = 8, C = 5, k = 15", figures(theory))
