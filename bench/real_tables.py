"""Runs `evaluate` and `curve` on real tables as pandas saves them, and checks what they state.

    python3 bench/datasets.py FOLDER
    python3 bench/real_tables.py FOLDER [NAME ...]

Each table gets only `--label`, and the first answer to any question that the command asks. Every
limit that `curve` states is held against gradient boosting's cross-validated error.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import KFold, cross_val_predict

from datasets import SOURCES, Source
from timing import BUILD

REPRO = BUILD / "repro"


def run(command: str, path: Path, flags: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [REPRO, command, path, "--json", *flags], capture_output=True, text=True, check=False
    )


def boosting_error(source: Source, folder: Path) -> float:
    frame = source.read(folder)
    labels = frame.pop(source.label).astype(str).to_numpy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        frame[column] = frame[column].astype("category").cat.codes
    model = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    folds = KFold(5, shuffle=True, random_state=0)
    return float(np.mean(cross_val_predict(model, frame, labels, cv=folds) != labels))


def least_bayes_risk(limit: float, classes: int) -> float:
    """The least Bayes risk that Cover and Hart's inequality allows beside a k-NN rule's limit."""
    chance = 1 - 1 / classes
    return float(chance * (1 - np.sqrt(max(1 - limit / chance, 0))))


def row(source: Source, folder: Path) -> tuple[list[str], bool]:
    """A line of the printed table, and whether all is well."""
    path, flags = source.path(folder), ["--label", source.label]
    done = run("evaluate", path, flags)
    answer = re.search(r"give (--group \S+)", done.stderr) if done.returncode else None
    if answer:
        flags += answer[1].split()
        done = run("evaluate", path, flags)
    if done.returncode:
        return [path.stem, done.stderr.strip()], False
    found: dict[str, Any] = json.loads(done.stdout)
    curve: dict[str, Any] = json.loads(run("curve", path, flags).stdout)
    limits = curve["limit_risk"]
    cells = [
        path.stem,
        answer[1] if answer else "",
        f"{found['majority_error']:.1%}",
        f"{min(rule['deleted_error'] for rule in found['rules']):.1%}",
        f"{curve['bayes_risk']['high']:.1%}",
        ", ".join(f"k = {it['k']}: {it['low']:.1%} to {it['high']:.1%}" for it in limits),
    ]
    if not limits:
        return [*cells, ""], True
    implied = max(least_bayes_risk(it["low"], len(found["classes"])) for it in limits)
    boosting = boosting_error(source, folder)
    return [*cells, f"{boosting:.1%}, against {implied:.1%}"], boosting >= implied


def main(folder: Path, names: list[str]) -> int:
    print(
        "| Table | Answer | Majority | Best k | Bayes risk, at most | R∞ "
        "| Boosting, against the least Bayes risk that R∞ implies |"
    )
    print("| --- " * 7 + "|")
    faults = 0
    for source in SOURCES:
        if not names or source.name in names:
            cells, is_well = row(source, folder)
            print("| " + " | ".join(cells) + " |" + ("" if is_well else " FAULT"), flush=True)
            faults += not is_well
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
