"""Arrays and data frames, in the form that the compiled module reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d


@dataclass
class Texts:
    """A column that is not of plain numbers. A negative code is a missing cell."""

    place: int
    name: str
    is_categorical: bool
    values: list[str]
    codes: NDArray[np.intp]


@dataclass
class Columns:
    """The columns of numbers as one block, with their names, and then the others."""

    rows: int
    names: list[str]
    numbers: NDArray[np.floating[Any]]
    texts: list[Texts] = field(default_factory=list)

    def add(self, name: str, cells: Any) -> str:
        """Appends a column. It gives the column's name, which no other has."""
        if len(cells) != self.rows:
            raise ValueError(f"X has {self.rows} rows, but there are {len(cells)} of {name!r}")
        taken = {*self.names, *(column.name for column in self.texts)}
        while name in taken:
            name += "_"
        self.texts.append(_texts(len(self.names) + len(self.texts), name, cells))
        return name


def as_table(X: Any) -> Any:
    """X as a data frame or an array of two dimensions, with at least one row and column."""
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    is_ready = isinstance(X, pd.DataFrame) or (type(X) is np.ndarray and X.dtype.kind in "fiub")
    if is_ready and X.ndim == 2 and X.size > 0:
        return X
    if np.ma.isMaskedArray(X):
        return as_table(pd.DataFrame(X))
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "fiub":
        return array
    # numpy would turn the numbers in a list into text, if any cell is text.
    return pd.DataFrame(X if isinstance(X, list) else array).infer_objects()


def as_vector(y: Any) -> Any:
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    is_ready = isinstance(y, pd.Series) or (type(y) is np.ndarray and y.ndim == 1)
    return y if is_ready else column_or_1d(y, warn=True)


def headings(table: Any) -> list[str] | None:
    """The names of the columns. As in scikit-learn, numbers are no names."""
    names = list(getattr(table, "columns", []))
    return list(map(str, names)) if any(isinstance(name, str) for name in names) else None


def column_names(table: Any) -> list[str]:
    return headings(table) or [f"x{index}" for index in range(table.shape[1])]


def columns(table: Any, names: Sequence[str]) -> Columns:
    """The columns of what `as_table` gave. One with an empty name is known by its place."""
    if not isinstance(table, pd.DataFrame):
        precision = np.float32 if table.dtype == np.float32 else np.float64
        return Columns(len(table), list(names), np.require(table, precision, ["C", "A"]))
    kinds = [dtype.kind for dtype in table.dtypes]
    if "c" in kinds:
        raise ValueError("Complex data not supported")
    plain = [place for place, kind in enumerate(kinds) if kind in "fiu"]
    block = table if len(plain) == len(kinds) else table.iloc[:, plain]
    precision = np.float32 if all(dtype == np.float32 for dtype in block.dtypes) else np.float64
    others = (place for place, kind in enumerate(kinds) if kind not in "fiu")
    return Columns(
        len(table),
        [names[place] for place in plain],
        np.ascontiguousarray(block.to_numpy(precision, na_value=np.nan)),
        [_texts(place, names[place], table.iloc[:, place]) for place in others],
    )


def _texts(place: int, name: str, cells: Any) -> Texts:
    if cells.dtype.kind == "m":
        cells = pd.Series(cells).dt.total_seconds()
    elif isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        message = f"in {name!r}, each argument must be a string, a date or a number: {error}"
        raise TypeError(message) from None
    is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    return Texts(place, name, is_categorical, list(map(spelled, values)), codes)


def spelled(value: Any) -> str:
    """A cell as a file would hold it."""
    if (
        isinstance(value, float | np.floating)
        and float(value).is_integer()
        and -1e15 < value < 1e15
    ):
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
