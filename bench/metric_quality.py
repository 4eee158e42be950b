"""Measures how the learned metric approaches the best A, on problems whose H is known.

    python3 bench/metric_quality.py

bench/classifier.py measures it on real tables.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timing import use

Array = NDArray[np.float64]

# Two classes with opposite waves have a uniform f, and H ∝ Σ amplitude² · frequency frequencyᵀ.
WAVES = [
    [([2, 1], 0.5), ([0, 1], 0.4)],
    [([2, 1, 0], 0.4), ([0, 1, 0], 0.3), ([0, 1, 1], 0.25)],
]


def learned(path: Path) -> Array:
    output = use(f"repro learn-metric {path.name} --json", path.parent, threads=0).output
    return np.array(json.loads(output)["matrix"])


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
    print("| n | A = I | 1,000 rows | 10,000 rows | 100,000 rows |\n" + "| --- " * 5 + "|")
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        approach(Path(scratch) / "table.csv")
