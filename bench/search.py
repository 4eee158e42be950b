"""Exact neighbour search, against kiddo, pykdtree, scipy and scikit-learn.

Every tool gets the same points, and must report the same distances.
"""

import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from datasets import Table
from timing import BENCH, Row, rounded, times, two_threads

Array = NDArray[np.float64]
PACKAGE = BENCH / "search"
PEER_SECONDS = 0.2
OUR_SECONDS = 1.0
PROBE = 64


@dataclass(frozen=True)
class Case:
    name: str
    data: Array
    """Indexed by sample, then 0 for points or 1 for queries, then row, then axis."""
    k: int
    p: float = 2.0
    torus: bool = False

    @property
    def m(self) -> int:
        return int(self.data.shape[2])

    @property
    def title(self) -> str:
        return f"{self.name}, n = {self.data.shape[3]}, m = {self.m:,}, k = {self.k}"


@dataclass(frozen=True)
class Timing:
    building: float
    searching: float
    elapsed: float
    total_distance: float


Tool = Callable[[Case, int], Timing]


def compile_programs() -> None:
    """Builds kiddo for this very processor, and our search as it is shipped."""
    for feature, flags in (("knn", ""), ("kiddo", "-C target-cpu=native")):
        command = f"cargo build -q --release --features {feature} --target-dir target/{feature}"
        environment = {**os.environ, "RUSTFLAGS": flags}
        subprocess.run(command.split(), cwd=PACKAGE, env=environment, check=True)


def program(path: str, case: Case, queries: int, batch: bool = False, threads: int = 1) -> Timing:
    with tempfile.NamedTemporaryFile() as file:
        for points, asked in case.data:
            file.write(np.concatenate([points, asked[:queries]]).astype("<f8").tobytes())
        file.flush()
        numbers = [case.data.shape[3], case.m, queries, case.k, case.p]
        command = [str(PACKAGE / "target" / path), file.name, *map(str, numbers)]
        output = subprocess.check_output(
            command + ["--torus"] * case.torus + ["--batch"] * batch,
            env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
        )
    return Timing(*map(float, output.split()))


ours = partial(program, "knn/release/ours")


def in_python(
    build: Callable[[Case, Array], Any], search: Callable[[Case, Any, Array], Array]
) -> Tool:
    def tool(case: Case, queries: int) -> Timing:
        building = searching = total = 0.0
        for points, asked in case.data:
            start = time.process_time()
            index = build(case, points)
            built = time.process_time()
            distances = search(case, index, asked[:queries])
            building += built - start
            searching += time.process_time() - built
            total += distances.reshape(queries, -1)[:, -1].sum()
        return Timing(building, searching, building + searching, total)

    return tool


def peers(case: Case) -> dict[str, list[Tool]]:
    """Each peer's ways of doing the job. Its fastest counts."""

    def scipy_tree(case: Case, points: Array) -> Any:
        return cKDTree(points, balanced_tree=False, boxsize=1 if case.torus else None)

    scipy = in_python(scipy_tree, lambda case, tree, x: tree.query(x, case.k, p=case.p)[0])
    if case.torus or case.p != 2:
        return {"scipy": [scipy]}
    pykdtree = in_python(lambda _, x: KDTree(x), lambda case, tree, x: tree.query(x, case.k)[0])
    brute = in_python(
        lambda case, x: NearestNeighbors(n_neighbors=case.k, algorithm="brute").fit(x),
        lambda _, model, x: model.kneighbors(x)[0],
    )
    return {
        "kiddo": [partial(program, "kiddo/release/kiddo", batch=batch) for batch in (False, True)],
        "pykdtree": [pykdtree],
        "scipy": [scipy],
        "scikit-learn": [brute],
    }


def probe(tool: Tool, case: Case) -> Timing:
    return tool(replace(case, data=case.data[:1]), PROBE)


def measure(tool: Tool, case: Case, seconds: float, expected: Timing) -> tuple[float, bool]:
    """The least of three timings, in microseconds for each point, and whether it was scaled up."""
    timing = probe(tool, case)
    if not math.isclose(timing.total_distance, expected.total_distance, rel_tol=1e-7):
        raise SystemExit(f"{case.title}: the tools disagree")
    # Small batches overstate the cost of a query, so the count grows in steps.
    queries, samples = PROBE, 1
    for _ in range(3):
        affordable = int(seconds * queries * samples / timing.searching)
        if affordable < 2 * queries * samples:
            break
        queries = min(case.m, affordable)
        samples = min(len(case.data), affordable // queries)
        timing = tool(replace(case, data=case.data[:samples]), queries)
        if (queries, samples) == (case.m, len(case.data)):
            break
    timings = [timing, *(tool(replace(case, data=case.data[:samples]), queries) for _ in range(2))]
    each = min(one.building / case.m + one.searching / queries for one in timings)
    return 1e6 * each / samples, queries < case.m


def uniform(n: int, m: int) -> Array:
    """Small samples come many at a time, so that no branch predictor can learn them."""
    return np.random.default_rng([n, m]).random((max(1, 50_000 // m), 2, m, n))


def grid(name: str, p: float, torus: bool) -> Iterator[Case]:
    for n in (2, 4, 8, 16, 64):
        for m in (1000, 100_000):
            yield from (Case(name, uniform(n, m), k, p, torus) for k in (1, 9))


def long_lists(table: Table) -> Iterator[Case]:
    points = scale(table.points)
    yield from (Case(table.name, np.array([[points, points]]), k) for k in (25, 100, 500))
    yield Case("p = 2", uniform(4, 100_000), 500)
    yield Case("p = 2", uniform(8, 1_000_000), 25)


def figure(microseconds: float, is_scaled: bool) -> str:
    return f"{rounded(microseconds)} µs{'†' * is_scaled}"


def compare(cases: Iterable[Case], target: str) -> Iterator[tuple[Row, float]]:
    for case in cases:
        expected = probe(ours, case)
        own = measure(ours, case, OUR_SECONDS, expected)
        tools = [(name, tool) for name, ways in peers(case).items() for tool in ways]
        best, name = min((measure(t, case, PEER_SECONDS, expected), name) for name, t in tools)
        ratio = best[0] / own[0]
        yield Row(case.title, figure(*own), name, figure(*best), times(ratio), target), ratio


def rows(real: Table) -> Iterator[Row]:
    compile_programs()
    for name, p, torus, each, overall in (
        ("p = 2", 2, False, "1×", "2×"),
        ("p = 3", 3, False, "5×", "5×"),
        ("Torus", 2, True, "5×", "5×"),
    ):
        compared = list(compare(grid(name, p, torus), each))
        mean = math.exp(np.log([ratio for _, ratio in compared]).mean())
        yield Row(f"{name}, geometric mean of 20", ratio=times(mean), target=overall)
        yield from (row for row, _ in compared)
    yield from (row for row, _ in compare(long_lists(real), ""))


def thread_rows() -> Iterator[Row]:
    compile_programs()
    for n, m in ((2, 1_000_000), (4, 1_000_000), (8, 100_000), (64, 20_000)):
        case = Case("Search", uniform(n, m)[:1], 9)
        one, two = (min(ours(case, m, threads=t).elapsed for _ in range(7)) for t in (1, 2))
        yield two_threads(case.title, one, two)
