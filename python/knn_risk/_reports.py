"""What the functions return."""

import base64
import html
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from . import _native


class Figure:
    """A figure, drawn when it is first wanted. A notebook shows it."""

    def __init__(self, content: str) -> None:
        self._content = content
        figure = json.loads(content)
        self.name: str = figure["name"]
        self.title: str = figure["title"]
        self.caption: str = figure["caption"]

    @cached_property
    def _picture(self) -> tuple[str, bytes]:
        return _native.draw(self._content)

    @property
    def svg(self) -> str:
        """The text of an SVG file."""
        return self._picture[0]

    @property
    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._picture[1]

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.title}>"

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        image = f'<img src="{source}" alt="{html.escape(self.title)}" style="max-width: 100%">'
        return f"<figure>{image}<figcaption>{html.escape(self.caption)}</figcaption></figure>"


class Report(Mapping[str, Any]):
    """What a command finds. It prints as the command's text, and maps the keys of its ``--json``.

    Attributes
    ----------
    tables : dict of str to DataFrame
        Each list of records, such as ``"rules"``, as a data frame.
    figures : dict of str to Figure
    """

    def __init__(self, shown: tuple[str, str], figures: Sequence[str] = ()) -> None:
        self._text, content = shown
        self._content: dict[str, Any] = json.loads(content)
        self._figures = figures

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {figure.name: figure for figure in map(Figure, self._figures)}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        lists = {key: value for key, value in self.items() if value and isinstance(value, list)}
        return {
            key: pd.json_normalize(records, sep="_")
            for key, records in lists.items()
            if isinstance(records[0], dict)
        }

    def __getitem__(self, key: str) -> Any:
        return self._content[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._content)

    def __len__(self) -> int:
        return len(self._content)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        figures = "".join(figure._repr_html_() for figure in self.figures.values())
        return f"<pre>{html.escape(self._text)}</pre>{figures}"


class Result(Report):
    """A finished experiment. It prints its findings, and maps the keys of ``result.json``.

    Attributes
    ----------
    tables : dict of str to DataFrame
        The command's CSV files, by name: ``"risk"``, ``"rules"`` and so on.
    figures : dict of str to Figure
    """

    # A pickle may lack them. Its figures are then drawn as they were stored.
    _stored_figures: Sequence[str] = ()

    def __init__(self, shown: tuple[str, str], drawn: Sequence[str], stored: Sequence[str]) -> None:
        super().__init__(shown, drawn)
        self._stored_figures = stored

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table["name"]: _data_frame(table) for table in self["tables"]}

    def __getitem__(self, key: str) -> Any:
        if key == "figures":
            return list(map(json.loads, self._stored_figures or self._figures))
        return self._content[key]


def _data_frame(table: dict[str, Any]) -> pd.DataFrame:
    def column(index: int) -> list[Any]:
        cells = [row[index] for row in table["rows"]]
        # JSON has no infinity and no NaN.
        numbers = {"inf": float("inf"), "-inf": float("-inf"), None: float("nan")}
        has_text = any(isinstance(cell, str) and cell not in numbers for cell in cells)
        return cells if has_text else [numbers.get(cell, cell) for cell in cells]

    return pd.DataFrame({each["name"]: column(at) for at, each in enumerate(table["columns"])})
