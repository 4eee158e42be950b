"""Reports on a labelled table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from . import _native
from ._columns import Codes, Costs, Counts, Names, as_table, counts, labelled, prices
from ._reports import Report

if TYPE_CHECKING:
    from ._estimators import LearnedMetric

Scale = Literal["standard", "none", "cosine"]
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


@dataclass
class Rules:
    k: list[int] | None
    votes: str
    p: float
    scale: str
    metric: _native.Metric | None


def rules(
    k: Counts | None, votes: str, p: float, scale: str, metric: "LearnedMetric | None"
) -> Rules:
    if metric is not None and not hasattr(metric, "_metric"):
        raise TypeError("metric must be a LearnedMetric that is fitted or loaded")
    return Rules(counts("k", k), votes, p, scale, None if metric is None else metric._metric)


def evaluate(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    k: Counts | None = None,
    votes: str = "equal",
    p: float = 2,
    scale: Scale = "standard",
    metric: "LearnedMetric | None" = None,
    choose_by: Measure | None = None,
    costs: Costs | None = None,
    **roles: Unpack[Roles],
) -> Report:
    """Estimates the error of k-NN rules on a table and recommends k, as ``repro evaluate`` does.

    Parameters
    ----------
    X : array or data frame
        Numbers, dates, categories and gaps.
    y : array
        The class of each row.
    groups : array or name of a column, optional
        Rows with the same value, such as a patient's, are held out together.
    k : int or ints, optional
        The numbers of neighbours. By default up to 13 values from 1 to 101 are tried.
    votes : str
        How the neighbours vote, such as "equal", "distance" or "samworth".
    p : float
        The exponent of the norm, from 1 to inf.
    scale : {"standard", "none", "cosine"}
    metric : LearnedMetric, optional
        Replaces ``scale``. One that has seen these rows is learned again for each fold.
    choose_by : {"error", "balanced", "auc"}, optional
    costs : dict, optional
        ``{"ill": 5}`` prices each missed row of a class, and ``{("ill", "well"): 5}`` one mistake.
    ignore, keep, categorical : names or indices of columns
        Columns to leave out; to use though they look like identifiers; or whose numbers are names.
    missing : values, or dict from column to value
        More ways to write "no value", such as -999.
    independent, drop_incomplete, exact_labels : bool
        As the command's flags.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> report = evaluate(*load_wine(return_X_y=True), k=[1, 5, 15])
    >>> report.tables["rules"]["k"].tolist()
    [1, 5, 15]
    >>> report["corrected_error"]["high"] < 0.1
    True
    """
    table, given = labelled(as_table(X), y, groups, **roles), rules(k, votes, p, scale, metric)
    return Report(_native.evaluate(table, given, choose_by, prices(costs)))


def curve(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    m: Counts | None = None,
    to: Counts | None = None,
    k: Counts | None = None,
    votes: str = "equal",
    p: float = 2,
    scale: Scale = "standard",
    metric: "LearnedMetric | None" = None,
    **roles: Unpack[Roles],
) -> Report:
    """Shows how the error falls with more rows, as ``repro curve`` does.

    The other parameters are those of `evaluate`, but k is 1 and 5 by default.

    Parameters
    ----------
    m : int or ints, optional
        Numbers of reference rows. By default there are nine, up to all the rows but one.
    to : int or ints, optional
        Numbers of rows to extrapolate to. By default they are twice and ten times the table's.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> report = curve(*load_wine(return_X_y=True), k=1, m=[10, 100])
    >>> report.tables["curve"]["risk"].is_monotonic_decreasing
    True
    """
    table, given = labelled(as_table(X), y, groups, **roles), rules(k, votes, p, scale, metric)
    shown, figure = _native.curve(table, given, counts("m", m), counts("to", to))
    return Report(shown, [figure])
