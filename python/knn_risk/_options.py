"""Keyword arguments as text, which the compiled module parses as the command does its flags."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._columns import spelled

# A column is given by its name or, in an array, by its index from 0.
Names: TypeAlias = str | int | Iterable[str | int]
Codes: TypeAlias = str | float | Iterable[str | float] | Mapping[str | int, str | float]
Costs: TypeAlias = Mapping[Any, float]
Counts: TypeAlias = int | Iterable[int]
Scale = Literal["standard", "none", "ranks", "cosine"]
Learning = Literal["plain", "weights", "matrix"]
Measure = Literal["error", "balanced", "auc"]


class Roles(TypedDict, total=False):
    """What the columns and rows are, as the command's flags of the same names say."""

    ignore: Names
    keep: Names
    categorical: Names
    missing: Codes
    independent: bool
    drop_incomplete: bool
    exact_labels: bool


def checked(roles: Roles) -> Roles:
    """Refuses a keyword that ``**roles`` caught, and that is no role."""
    if unknown := roles.keys() - Roles.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return roles


def keywords(names: Sequence[str], **options: Any) -> list[tuple[str, str | None]]:
    """A pair for each value of each option, for a table whose columns have these names."""
    pairs: list[tuple[str, str | None]] = []
    for keyword, value in options.items():
        if value is not None:
            pairs.extend((keyword, text) for text in _texts(keyword, value, names))
    return pairs


def _texts(keyword: str, value: Any, names: Sequence[str]) -> Sequence[str | None]:
    match keyword:
        case "independent" | "drop_incomplete" | "exact_labels":
            return [None] if value else []
        case "ignore" | "keep" | "categorical":
            return [_name(column, names) for column in _listed(value)]
        case "missing":
            return missing_codes(value, names)
        case "costs":
            return _prices(value)
        case _:
            return [",".join(map(spelled, _listed(value)))]


def _listed(some: Any) -> list[Any]:
    return list(some) if isinstance(some, Iterable) and not isinstance(some, str) else [some]


def _name(column: str | int, names: Sequence[str]) -> str:
    if isinstance(column, str):
        return column
    if not -len(names) <= column < len(names):
        raise ValueError(f"X has {len(names)} columns, so none has the index {column}")
    return names[column]


def missing_codes(missing: Codes, names: Sequence[str]) -> list[str]:
    if isinstance(missing, Mapping):
        return [f"{_name(column, names)}={spelled(code)}" for column, code in missing.items()]
    return list(map(spelled, _listed(missing)))


def _prices(costs: Costs) -> list[str]:
    if not isinstance(costs, Mapping):
        raise TypeError("costs is a dict, such as {'ill': 5} or {('ill', 'well'): 5}")
    return [f"{':'.join(map(spelled, _listed(mistake)))}={cost}" for mistake, cost in costs.items()]
