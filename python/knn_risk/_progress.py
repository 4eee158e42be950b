"""Progress, on one line of a terminal or a notebook. The compiled module calls this."""

import math
import sys

BAR_WIDTH = 30
TASK_WIDTH = 32


class Line:
    def __init__(self) -> None:
        in_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._is_seen = in_terminal or type(sys.stderr).__module__.startswith("ipykernel")
        self._text = ""

    def show(self, task: str, fraction: float) -> None:
        fraction = min(fraction, 1.0) if math.isfinite(fraction) else 0.0
        name = "".join(filter(str.isprintable, task))[:TASK_WIDTH]
        self._write(f"{name} [{'=' * int(BAR_WIDTH * fraction):{BAR_WIDTH}}] {fraction:.0%}")

    def clear(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        if self._is_seen and text != self._text:
            print(f"\r{text:{len(self._text)}}", end="\r", file=sys.stderr, flush=True)
            self._text = text
