"""The commands on a user's table, against scikit-learn."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, ShuffleSplit, learning_curve
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import scale

from datasets import Table, generated
from timing import Row, Usage, seconds, times, two_threads, use

KS = list(range(1, 26, 2))
COMMANDS = ("evaluate", "curve", "learn-metric")
# NCA holds several rows × rows arrays. Past the first count it is timed on the second.
NCA_ROWS, NCA_SAMPLE = 6500, 3000


@contextmanager
def saved(table: Table) -> Iterator[Callable[..., Usage]]:
    """A way to run programs beside the table, which is saved as `t.csv`."""
    with tempfile.TemporaryDirectory() as folder:
        table.save(Path(folder, "t.csv"))
        yield partial(use, folder=Path(folder))


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of three runs, or of as many as start within twenty seconds."""
    spent: list[float] = []
    while len(spent) < 3 and sum(spent) < 20:
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def listed(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


def against_scikit_learn(table: Table, target: str) -> Iterator[Row]:
    count, points = len(table.labels), scale(table.points)
    labels = np.unique(table.labels, return_inverse=True)[1]
    sizes = [int(0.08 * step * count) for step in range(1, 11)]
    rule, splits = KNeighborsClassifier(5), ShuffleSplit(20, test_size=0.2, random_state=0)
    fitted = np.random.default_rng(0).permutation(count)[: NCA_SAMPLE if count > NCA_ROWS else None]
    search = partial(GridSearchCV(rule, {"n_neighbors": KS}, cv=5).fit, points, labels)
    curve = partial(learning_curve, rule, points, labels, train_sizes=sizes, cv=splits)
    nca = partial(NeighborhoodComponentsAnalysis().fit, points[fitted], labels[fitted])
    jobs = [
        ("evaluate", f"--k {listed(KS)}", "`GridSearchCV`", search, 1.0),
        ("curve", f"--k 5 --m {listed(sizes)}", "`learning_curve`", curve, 1.0),
        ("learn-metric", "--k 5", "NCA", nca, (count / len(fitted)) ** 2),
    ]
    with saved(table) as run:
        for command, options, peer, work, factor in jobs:
            theirs = factor * cpu_seconds(work)
            by_command = min(run(f"repro {command} t.csv {options}").cpu for _ in range(3))
            example = f"examples/library {command} t.csv {options}"
            by_library = min(float(run(example).output) for _ in range(3))
            yield Row(
                f"`{command}`, {table.title}",
                f"{seconds(by_command)}; library {seconds(by_library)}",
                peer,
                seconds(theirs) + "†" * (factor > 1),
                times(theirs / by_command),
                target,
            )


def rows(real: Table) -> Iterator[Row]:
    yield from against_scikit_learn(generated(20_000, 20), "50×")
    yield from against_scikit_learn(real, "20×" if real.name == "satellite" else "")
    with saved(generated(2_000, 8)) as run:
        few, many = (run(f"repro curve t.csv --k 1-{most}").cpu for most in (20, 200))
        figures = f"{seconds(many)}; `--k 1-20` {seconds(few)}"
        yield Row("`curve --k 1-200`, generated, 2,000 × 8", figures)
    for table in (generated(100_000, 8), generated(1_000_000, 8)):
        with saved(table) as run:
            for command in COMMANDS:
                used = run(f"repro {command} t.csv")
                figures = f"{seconds(used.cpu)}, {used.mebibytes:.0f} MiB"
                yield Row(f"`{command}`, {table.title}", figures)


def thread_rows() -> Iterator[Row]:
    table = generated(100_000, 20)
    with saved(table) as run:
        for command in COMMANDS:
            one, two = (
                min(run(f"repro {command} t.csv", threads=threads).elapsed for _ in range(3))
                for threads in (1, 2)
            )
            yield two_threads(f"`{command}`, {table.title}", one, two)
