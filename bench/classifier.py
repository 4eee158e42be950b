"""Measures `repro fit` and `repro learn-metric` on real tables, beside scikit-learn.

    python3 bench/datasets.py FOLDER
    python3 bench/classifier.py FOLDER [--half tuning|unseen] [--cache FILE]

Everything runs on one thread. --cache keeps the peers' errors and times, which take about ten minutes.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import peers
from datasets import SOURCES, Source
from timing import use

PEERS = ("forest", "boosting", "svm", "nca")


def of_fit(split: peers.Split, folder: Path) -> dict[str, float]:
    """`repro fit` with its defaults, on the table as pandas saves it."""
    split.train.to_csv(folder / "train.csv", index=False)
    split.test.drop(columns=split.label).to_csv(folder / "test.csv", index=False)
    # The peers take the rows as independent too.
    fit = use(
        f"repro fit train.csv --label {split.label} --independent --out m --force --json", folder
    )
    use("repro predict m test.csv --out p.csv --force", folder)
    answers = pd.read_csv(folder / "p.csv", dtype={"predicted": str}, keep_default_na=False)
    # A wholly empty row gets no answer, which counts as an error.
    truths = split.test[split.label].astype(str).to_numpy()
    # A label such as "-10)" is marked as text, for spreadsheets.
    predicted = answers["predicted"].str.removeprefix("'")
    error = 1 - float(np.sum(predicted == truths[answers["line"] - 2])) / len(truths)
    quoted = json.loads(fit.output)["held_out"]["error"]
    return {"fit": error, "seconds": fit.cpu, "quoted": quoted["value"]} | {
        end: quoted[end] for end in ("low", "high")
    }


def of_metric(split: peers.Split, folder: Path) -> float:
    """The error of 5-NN under the learned matrix, on the very columns that NCA gets."""
    train, test = split.numeric()
    train.save(folder / "numbers.csv")
    every = ",".join(f"x{j}" for j in range(train.points.shape[1]))
    command = f"repro learn-metric numbers.csv --independent --keep {every} --json"
    matrix = np.array(json.loads(use(command, folder).output)["matrix"])
    rule = KNeighborsClassifier(5).fit(train.points @ matrix.T, train.labels)
    return float(1 - rule.score(test.points @ matrix.T, test.labels))


def measure(
    source: Source, tables: Path, known: dict[str, dict[str, list[float]]]
) -> dict[str, float]:
    theirs = known.setdefault(source.name, {})
    for peer in PEERS:
        theirs[peer] = theirs.get(peer) or list(peers.score(peer, source, tables))
    with tempfile.TemporaryDirectory() as scratch:
        each = pd.DataFrame(
            of_fit(split, Path(scratch)) | {"matrix": of_metric(split, Path(scratch))}
            for split in peers.splits(source, tables)
        )
    # One table's interval, as a user would get it, against the error over all the held-out rows.
    covers = each["low"][0] <= each["fit"].mean() <= each["high"][0]
    speed = theirs["svm"][1] / each["seconds"].mean()
    errors = {name: float(each[name].mean()) for name in ("fit", "quoted", "matrix")}
    return errors | {peer: theirs[peer][0] for peer in PEERS} | {"covers": covers, "speed": speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("tuning", "unseen"), default="unseen")
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    known = (
        json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    )
    errors = ["fit", "quoted", "forest", "boosting", "svm", "matrix", "nca"]
    print(f"| Table | {' | '.join(errors)} | covers | speed over svm |\n" + "| --- " * 10 + "|")
    rows = []
    for source in (source for source in SOURCES if source.half == options.half):
        rows.append(row := measure(source, options.folder, known))
        cells = " | ".join(f"{row[name]:.1%}" for name in errors)
        print(
            f"| {source.name} | {cells} | {bool(row['covers'])} | {row['speed']:.1f}× |", flush=True
        )
        if options.cache:
            options.cache.write_text(json.dumps(known))

    table = pd.DataFrame(rows).astype(float)
    means, speed = table.mean(), np.exp(np.log(table["speed"]).mean())
    cells = " | ".join(f"{means[name]:.2%}" for name in errors)
    print(f"| Mean | {cells} | {table['covers'].sum():.0f} of {len(table)} | {speed:.1f}× |\n")
    for ours, theirs in [("fit", means[list(PEERS[:3])].idxmin()), ("matrix", "nca")]:
        gap = (table[ours] - table[theirs]) / means[theirs]
        print(f"{ours} against {theirs}: {gap.mean():+.1%} ± {gap.sem():.1%}")


if __name__ == "__main__":
    main()
