"""Runs the benchmarks, and rewrites their rows in the table of docs/speed.md.

    python3 bench/all.py [--tables FOLDER] [GROUP ...]

FOLDER may hold satellite.csv. Without it, the real table is scikit-learn's digits.
"""

import argparse
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import datasets
import embeddings
import everyday
import problems
import python
import search
import simulations
import tables
from timing import ROOT, Row

PAGE = ROOT / "docs" / "speed.md"


def groups(real: datasets.Table) -> dict[str, tuple[str, Iterable[Row]]]:
    """Each group's heading and rows. Nothing is measured until the rows are read."""
    threads = simulations.thread_rows(), search.thread_rows(), tables.thread_rows()
    return {
        "everyday": ("Everyday grids", everyday.rows()),
        "rules": ("Other rules and problems", everyday.rule_rows()),
        "excess": ("Excess risk", simulations.excess_rows()),
        "grids": ("Grids and large m", simulations.grid_rows()),
        "problems": ("Problems and boxes", problems.rows()),
        "threads": ("Two threads", itertools.chain(*threads)),
        "tables": ("Your own table", tables.rows(real)),
        "embeddings": ("Embeddings", embeddings.rows()),
        "search": ("Exact search", search.rows(real)),
        "python": ("Python", python.rows()),
        "features": ("Experiments", simulations.feature_rows()),
    }


def rewrite(heading: str, rows: Iterable[Row]) -> None:
    """Replaces the rows from a heading to the next, or to the end of the page."""
    fresh = []
    for row in rows:
        print(row, flush=True)
        fresh.append(str(row))
    lines = PAGE.read_text().splitlines()
    start = lines.index(str(Row(f"**{heading}**"))) + 1
    old = list(itertools.takewhile(lambda line: not line.startswith("| **"), lines[start:]))
    lines[start : start + len(old)] = fresh
    PAGE.write_text("\n".join([*lines, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path)
    parser.add_argument("group", nargs="*", help=", ".join(groups(datasets.digits())))
    options = parser.parse_args()
    real = datasets.load(options.tables / "satellite.csv") if options.tables else datasets.digits()
    known = groups(real)
    for name in options.group or known:
        rewrite(*known[name])


if __name__ == "__main__":
    main()
