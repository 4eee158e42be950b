"""Wide tables of single-precision numbers, against faiss's exact `IndexFlatL2`.

Run as a script, this is the peer: it reads FILE.npz, standardises it and finds the K nearest others
of each row, as `repro evaluate` does. It prints the seconds that this took, without Python's start.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from timing import BENCH, Row, seconds, times, use

SHAPES = [(10_000, 784), (20_000, 512), (50_000, 384)]
# The largest k that `evaluate` tries by default, and a more usual one.
DEPTHS = (101, 10)
QUERIES, LONE_QUERIES = 1000, 100


def generated(rows: int, columns: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Ten overlapping classes, whose variance falls along the principal axes as embeddings' does."""
    random = np.random.default_rng(0)
    labels = random.integers(10, size=rows)
    centres = 0.15 * random.normal(size=(10, columns))
    points = (centres[labels] + random.normal(size=(rows, columns))).astype(np.float32)
    axes = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    return points @ (axes / np.arange(1, columns + 1)[:, None] ** 0.3).astype(np.float32), labels


def index_of(points: NDArray[np.float32]) -> faiss.IndexFlatL2:
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return index


def peer(path: Path, k: int) -> tuple[float, float]:
    """The CPU seconds of the peer, and the peak memory of its whole process."""
    script = [sys.executable, __file__, str(path), str(k)]
    command = [sys.executable, "-S", str(BENCH / "usage.py"), *script]
    search, _, _, mebibytes = subprocess.check_output(command, text=True).split()
    return float(search), float(mebibytes)


def blas_row() -> Row:
    """Shows whether faiss's BLAS has this processor's best kernel: it should be close to NumPy's."""
    points, spent = generated(4096, 1024)[0], []
    index = index_of(points)
    for work in (lambda: index.search(points, 1), lambda: points @ points.copy().T):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    faiss_rate, numpy_rate = (f"{2 * 4096**2 * 1024 / 1e9 / each:.0f} GFLOP/s" for each in spent)
    return Row("faiss's arithmetic", faiss_rate, "NumPy's product", numpy_rate)


def rows_of(count: int, columns: int, folder: Path) -> Iterator[Row]:
    points, labels = generated(count + QUERIES, columns)
    np.savez(folder / "t.npz", X=points[:count], y=labels[:count])
    np.savez(folder / "new.npz", X=points[count:], y=labels[count:])
    shape = f"{count:,} × {columns}"
    for k in DEPTHS:
        ours = use(f"repro evaluate t.npz {f'--k 1-{k}' * (k != DEPTHS[0])}", folder)
        theirs, mebibytes = peer(folder / "t.npz", k)
        yield Row(
            f"`evaluate`, {shape}, k to {k}",
            f"{seconds(ours.cpu)}, {ours.mebibytes:.0f} MiB",
            "faiss",
            f"{seconds(theirs)}, {mebibytes:.0f} MiB",
            times(theirs / ours.cpu),
            "2×",
        )

    fit = use("repro fit t.npz --out model --force", folder)
    yield Row(f"`fit`, {shape}", f"{seconds(fit.cpu)}, {fit.mebibytes:.0f} MiB")
    used = use("examples/library predict model --table new.npz", folder)
    *elapsed, depth = used.output.split()
    each = [float(spent) * used.cpu / used.elapsed for spent in elapsed]
    index, queries = index_of(points[:count]), points[count:]
    batches = {"one query": np.split(queries[:LONE_QUERIES], LONE_QUERIES), "a batch": [queries]}
    for (name, parts), spent in zip(batches.items(), each):
        start = time.process_time()
        for part in parts:
            index.search(part, int(depth))
        theirs = (time.process_time() - start) / sum(map(len, parts))
        ours_shown, theirs_shown = (f"{1e6 * time:.0f} µs a row" for time in (spent, theirs))
        work = f"A loaded model, {shape}, {name}"
        yield Row(work, ours_shown, "faiss", theirs_shown, times(theirs / spent), "1×")


def rows() -> Iterator[Row]:
    yield blas_row()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for shape in SHAPES:
            yield from rows_of(*shape, folder)
        for count, columns in [(5000, 384), (1000, 4096)]:
            points, labels = generated(count, columns)
            np.savez(folder / "t.npz", X=points, y=labels)
            used = use("repro learn-metric t.npz", folder)
            figures = f"{seconds(used.cpu)}, {used.mebibytes:.0f} MiB"
            yield Row(f"`learn-metric`, {count:,} × {columns:,}", figures)


if __name__ == "__main__":
    started = time.process_time()
    table = np.load(sys.argv[1])["X"]
    table -= table.mean(axis=0)
    table /= np.sqrt(np.einsum("ij,ij->j", table, table) / len(table))
    index_of(table).search(table, int(sys.argv[2]) + 1)
    print(time.process_time() - started, flush=True)
