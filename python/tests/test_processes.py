"""Threads, forks and signals."""

import _thread
import io
import multiprocessing
import signal
import subprocess
import sys
from typing import Any

import numpy as np
import pytest

import knn_risk

ENDLESS = {
    "problem": {"kind": "ripples"},
    "sampling": {"m": 1000, "engine": "direct", "precision": 1e-6, "max_trials": 1e13},
}


def work(_: object = None) -> Any:
    points = np.random.default_rng(0).random((20_000, 4))
    result = knn_risk.run({"problem": {"kind": "ripples"}, "sampling": {"m": 1e4}})
    return knn_risk.NeighborIndex(points).query()[1].tolist(), dict(result)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_works_after_the_parent_has_used_threads(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RAYON_NUM_THREADS", "3")
    wanted = work()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(work, range(2)).get(timeout=120) == [wanted] * 2
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    assert work() == wanted


def test_a_long_call_shows_progress_frees_the_gil_and_stops_on_ctrl_c(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    class Terminal(io.StringIO):
        """At the first progress, another Python thread presses Ctrl-C."""

        def isatty(self) -> bool:
            return True

        def write(self, text: str) -> int:
            if not self.getvalue():
                _thread.start_new_thread(_thread.interrupt_main, ())
            return super().write(text)

    # A process that was started in the background ignores Ctrl-C, and would then run for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(KeyboardInterrupt):
        knn_risk.run(ENDLESS)
    assert "experiment [" in terminal.getvalue() and terminal.getvalue().endswith(" \r")
    work()


def test_the_command_refuses_with_status_2_and_imports_no_library() -> None:
    command = [sys.executable, "-X", "importtime", "-m", "knn_risk", "run", "absent.toml"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "error: cannot read absent.toml" in done.stderr
    assert "numpy" not in done.stderr
