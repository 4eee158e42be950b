"""The tests run against the installed wheel, and its command `repro`."""

import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def repro() -> Callable[[str], str]:
    """Runs a command line that must succeed, and gives its output."""

    def output(line: str) -> str:
        command = [str(Path(sysconfig.get_path("scripts"), "repro")), *line.split()]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    return output


@pytest.fixture
def trees() -> pd.DataFrame:
    """Numbers, categories, truths and dates in mixed order, with gaps. It is also in trees.csv."""
    rng, rows = np.random.default_rng(1), 240
    soil, height = rng.choice(["clay", "sand", "peat"], rows), rng.normal(20, 5, rows)
    is_oak = height + 6 * (soil == "clay") + rng.normal(0, 2, rows) > 22
    table = pd.DataFrame(
        {
            "soil": pd.Series(soil).mask(rng.random(rows) < 0.05),
            "height": pd.Series(height).mask(rng.random(rows) < 0.05),
            "shaded": rng.random(rows) < 0.5,
            "girth": rng.normal(2, 0.3, rows),
            "planted": pd.Timestamp("2001-01-01")
            + pd.to_timedelta(rng.integers(0, 9000, rows), "D"),
            "kind": np.where(is_oak, "oak", "elm"),
        }
    )
    table.to_csv("trees.csv", index=False)
    return table
