"""The labelled tables that the benchmarks use."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits, make_classification


@dataclass(frozen=True)
class Table:
    name: str
    points: NDArray[np.float64]
    labels: NDArray[Any]

    @property
    def title(self) -> str:
        return f"{self.name}, {len(self.labels):,} × {self.points.shape[1]}"

    def take(self, rows: NDArray[np.intp]) -> "Table":
        return Table(self.name, self.points[rows], self.labels[rows])

    def at_most(self, rows: int) -> "Table":
        return self.take(np.random.default_rng(0).permutation(len(self.labels))[:rows])

    def save(self, path: Path) -> Path:
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*(f"x{j}" for j in range(self.points.shape[1])), "class"])
            writer.writerows(
                [*x, y] for x, y in zip(map(np.ndarray.tolist, self.points), self.labels)
            )
        return path


def load(path: Path) -> Table:
    """Reads a plain CSV file with the class last, without its `Id` column and incomplete rows."""
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    cells = np.array([row for row in rows if all(row)])
    columns = [j for j, name in enumerate(header[:-1]) if name != "Id"]
    return Table(path.stem, cells[:, columns].astype(np.float64), cells[:, -1])


def digits() -> Table:
    return Table("digits", *load_digits(return_X_y=True))


def generated(rows: int, columns: int) -> Table:
    points, labels = make_classification(
        rows, columns, n_informative=columns // 2, n_classes=3, random_state=0
    )
    return Table("generated", points.round(6), labels)
