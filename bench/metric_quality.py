"""Measures the learned metric: its held-out error beside NCA's, and its approach to the best A.

    python3 bench/metric_quality.py [FOLDER] [--splits N] [--cache FOLDER]

FOLDER holds CSV files with the class last; without it, scikit-learn's bundled and generated tables
are used. Each split holds out a quarter of at most 3,000 rows. --cache keeps NCA's matrices, which
take most of the time.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import StandardScaler

from datasets import Table, load
from timing import use

Array = NDArray[np.float64]

# Two classes with opposite waves have a uniform f, and H ∝ Σ amplitude² · frequency frequencyᵀ.
WAVES = [
    [([2, 1], 0.5), ([0, 1], 0.4)],
    [([2, 1, 0], 0.4), ([0, 1, 0], 0.3), ([0, 1, 1], 0.25)],
]


def bundled() -> list[Table]:
    patients, progress = datasets.load_diabetes(return_X_y=True)
    inputs, response = datasets.make_friedman1(800, noise=1, random_state=2)
    moons, sides = datasets.make_moons(600, noise=0.25, random_state=2)
    noise = np.random.default_rng(2).normal(size=(600, 8))
    clusters = datasets.make_classification(1000, n_informative=5, n_classes=3, random_state=2)
    return [
        Table("breast cancer, diagnostic", *datasets.load_breast_cancer(return_X_y=True)),
        Table("diabetes, above the median", patients, progress > np.median(progress)),
        Table("Friedman 1, above the median", inputs, response > np.median(response)),
        Table("moons and noise", np.hstack([moons, noise]), sides),
        Table("clusters and noise", *clusters),
        Table(
            "shells", *datasets.make_gaussian_quantiles(n_samples=600, n_features=6, random_state=2)
        ),
    ]


def nca(points: Array, labels: NDArray[Any]) -> Any:
    return NeighborhoodComponentsAnalysis(random_state=0).fit(points, labels).components_


def learned(path: Path) -> Array:
    output = use(f"repro learn-metric {path.name} --json", path.parent, threads=0).output
    return np.array(json.loads(output)["matrix"])


def errors(table: Table, splits: int, cache: Memory, path: Path) -> Array:
    """The mean held-out 5-NN error under standardising, NCA and the learned metric."""
    found = []
    splitter = StratifiedShuffleSplit(splits, test_size=0.25, random_state=1)
    for rows in splitter.split(table.points, table.labels):
        train, test = map(table.take, rows)
        scaler = StandardScaler().fit(train.points)
        matrices = [
            np.diag(1 / scaler.scale_),
            cache.cache(nca)(scaler.transform(train.points), train.labels) / scaler.scale_,
            learned(train.save(path)),
        ]
        for matrix in matrices:
            rule = KNeighborsClassifier(5).fit(train.points @ matrix.T, train.labels)
            found.append(1 - rule.score(test.points @ matrix.T, test.labels))
    return np.asarray(np.reshape(found, (splits, 3)).mean(axis=0), dtype=np.float64)


def compare(tables: list[Table], splits: int, cache: Memory, path: Path) -> None:
    def show(name: str, rates: Array) -> None:
        cells = " | ".join(f"{rate:.1%}" for rate in rates)
        print(f"| {name} | {cells} | {rates[2] / rates[1] - 1:+.0%} |", flush=True)

    print("| Table | Standardised | NCA | Learned | Against NCA |\n" + "| --- " * 5 + "|")
    rates = []
    for table in tables:
        rates.append(errors(table.at_most(3000), splits, cache, path))
        show(table.name, rates[-1])
    show("Mean", np.mean(rates, axis=0))


def experiment(waves: list[tuple[list[int], float]]) -> str:
    text = f"[sampling]\nm = [100]\n[problem]\nkind = 'fourier'\ndimension = {len(waves[0][0])}\n"
    for sign in (1, -1):
        terms = ", ".join(f"{{ frequency = {f}, amplitude = {sign * a} }}" for f, a in waves)
        text += f"[[problem.class]]\nprior = 0.5\nwaves = [{terms}]\n"
    return text


def over_best(h: Array, matrix: Array) -> float:
    """c2 under a matrix of determinant 1, over its least value."""
    least = len(h) * np.linalg.det(h) ** (1 / len(h))
    return float(np.trace(h @ np.linalg.inv(matrix.T @ matrix)) / least)


def approach(path: Path) -> None:
    print("\n| n | A = I | 1,000 rows | 10,000 rows | 100,000 rows |\n" + "| --- " * 5 + "|")
    for waves in WAVES:
        file = path.with_suffix(".toml")
        file.write_text(experiment(waves))
        h = np.sum([amplitude**2 * np.outer(f, f) for f, amplitude in waves], axis=0)
        cells = [over_best(h, np.eye(len(h)))]
        for rows in (1000, 10_000, 100_000):
            ratios = []
            for seed in range(3):
                options = f"--rows {rows} --seed {seed} --out {path.name} --force"
                use(f"repro sample {file.name} {options}", path.parent)
                ratios.append(over_best(h, learned(path)))
            cells.append(float(np.mean(ratios)))
        print(f"| {len(h)} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    tables = list(map(load, sorted(options.folder.glob("*.csv")))) if options.folder else bundled()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "table.csv"
        compare(tables, options.splits, Memory(options.cache, verbose=0), path)
        if not options.folder:
            approach(path)


if __name__ == "__main__":
    main()
