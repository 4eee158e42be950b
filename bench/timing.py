"""What every benchmark shares: running our programs, and the rows of the table."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
BUILD = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


class Row(NamedTuple):
    work: str
    ours: str = ""
    against: str = ""
    theirs: str = ""
    ratio: str = ""
    target: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self[:-1])} |"


@dataclass(frozen=True)
class Usage:
    cpu: float
    elapsed: float
    mebibytes: float
    output: str


def use(command: str, folder: Path, threads: int = 1) -> Usage:
    """Runs one of our programs in `folder`."""
    program, *arguments = command.split()
    done = subprocess.run(
        [sys.executable, "-S", BENCH / "usage.py", BUILD / program, *arguments],
        cwd=folder,
        env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    cpu, elapsed, mebibytes = map(float, figures.split())
    return Usage(cpu, elapsed, mebibytes, output)


def rounded(number: float, digits: int = 3) -> str:
    return f"{float(f'{number:.{digits}g}'):,g}"


def seconds(time: float) -> str:
    return f"{rounded(time)} s"


def times(ratio: float) -> str:
    """A ratio, to three digits while it is small, and as a power of ten once it is large."""
    if ratio < 1e4:
        return f"{rounded(ratio, 3 if ratio < 3 else 2)}×"
    mantissa, exponent = f"{ratio:.1e}".split("e")
    raised = str(int(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{mantissa.removesuffix('.0')}·10{raised}×".removeprefix("1·")


def two_threads(work: str, one: float, two: float) -> Row:
    return Row(work, seconds(two), "one thread", seconds(one), times(one / two), "1.8×")
