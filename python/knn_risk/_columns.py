"""Arrays, data frames and arguments, in the form that the compiled module reads."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d

# A column is given by its name or, in an array, by its index from 0.
Names: TypeAlias = str | int | Iterable[str | int]
Codes: TypeAlias = str | float | Iterable[str | float] | Mapping[str | int, str | float]
Costs: TypeAlias = Mapping[Any, float]
Counts: TypeAlias = int | Iterable[int]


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


@dataclass
class Labelled:
    columns: Columns
    label: str
    group: str | None
    ignore: list[str]
    keep: list[str]
    categorical: list[str]
    missing: list[str]
    independent: bool
    drop_incomplete: bool
    exact_labels: bool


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


def labelled(
    table: Any,
    y: Any,
    groups: Any,
    *,
    ignore: Names = (),
    keep: Names = (),
    categorical: Names = (),
    missing: Codes = (),
    independent: bool = False,
    drop_incomplete: bool = False,
    exact_labels: bool = False,
) -> Labelled:
    names = column_names(table)
    given = columns(table, names)

    def add(cells: Any, default: str) -> str:
        name = getattr(cells, "name", None)
        return given.add(
            (name.strip() if isinstance(name, str) else "") or default, as_vector(cells)
        )

    # A column of X that names the groups must not also be measured.
    group = groups if isinstance(groups, str | None) else getattr(groups, "name", "")
    if group is not groups and not (
        group in (headings(table) or []) and table[group].equals(groups)
    ):
        group = add(groups, "group")
    return Labelled(
        given,
        add(y, "label"),
        group,
        _named(ignore, names),
        _named(keep, names),
        _named(categorical, names),
        missing_codes(missing, names),
        bool(independent),
        bool(drop_incomplete),
        bool(exact_labels),
    )


def _listed(some: Any) -> list[Any]:
    return list(some) if isinstance(some, Iterable) and not isinstance(some, str) else [some]


def _named(some: Names, names: Sequence[str]) -> list[str]:
    def name(column: str | int) -> str:
        if not isinstance(column, str) and not -len(names) <= column < len(names):
            raise ValueError(f"X has {len(names)} columns, so none has the index {column}")
        return column if isinstance(column, str) else names[column]

    return [name(column) for column in _listed(some)]


def missing_codes(missing: Codes, names: Sequence[str]) -> list[str]:
    if isinstance(missing, Mapping):
        return [f"{_named(key, names)[0]}={spelled(code)}" for key, code in missing.items()]
    return list(map(spelled, _listed(missing)))


def prices(costs: Costs | None) -> list[str]:
    """The costs as the command's ``--costs`` takes them."""
    if not isinstance(costs, Mapping | None):
        raise TypeError("costs is a dict, such as {'ill': 5} or {('ill', 'well'): 5}")
    mistakes = (costs or {}).items()
    return [f"{':'.join(map(spelled, _listed(mistake)))}={cost}" for mistake, cost in mistakes]


def count(name: str, value: Any) -> int:
    if not (isinstance(value, numbers.Real) and 1 <= float(value) <= 1e15 and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number from 1 to 1e15, not {value!r}")
    return int(float(value))


def counts(name: str, values: Counts | None) -> list[int] | None:
    """One count or several, ascending and without repeats."""
    if values is None:
        return None
    if not (listed := _listed(values)):
        raise ValueError(f"{name} is empty; give at least one number, or None")
    return sorted({count(name, value) for value in listed})
