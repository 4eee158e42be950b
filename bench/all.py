"""Prints the benchmarks, and rewrites the main rows in the table of docs/speed.md.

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


def is_shown(group: str, row: Row) -> bool:
    """Whether a row is a comparison that a user would make. The others are only printed."""
    if group in ("search", "python"):
        return "geometric mean" in row.work.lower()
    return group not in ("grids", "threads", "features") and bool(row.ratio)


def rewrite(group: str, heading: str, rows: Iterable[Row]) -> None:
    """Replaces the rows from a heading to the next, or to the end of the page."""
    fresh = []
    for row in rows:
        print(row, f"target {row.target}" if row.target else "", flush=True)
        fresh += [str(row)] if is_shown(group, row) else []
    lines, title = PAGE.read_text().splitlines(), str(Row(f"**{heading}**"))
    if fresh:
        lines += [] if title in lines else [title]
        start = lines.index(title) + 1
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
        rewrite(name, *known[name])


if __name__ == "__main__":
    main()
