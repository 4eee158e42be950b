"""The notebooks, and the Python in the README and the manual, run as they are written."""

import ast
import json
import re
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parents[2]


def cells(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return ["".join(it["source"]) for it in json.loads(text)["cells"] if it["cell_type"] == "code"]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        "python/examples/experiments.ipynb",
        "python/examples/tables.ipynb",
    ],
)
def test_it_runs(name: str) -> None:
    names: dict[str, Any] = {}
    assert cells(ROOT / name)
    for cell in map(ast.parse, cells(ROOT / name)):
        last = cell.body.pop() if isinstance(cell.body[-1], ast.Expr) else None
        exec(compile(cell, name, "exec"), names)  # noqa: S102
        # A notebook shows the value of a cell's last line.
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), names)
            assert getattr(value, "_repr_html_", value.__repr__)()
