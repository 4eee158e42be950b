"""Reports on a labelled table."""

from typing import TYPE_CHECKING, Any, Unpack

from . import _native
from ._columns import Labelled, as_table, column_names, labelled
from ._options import Costs, Counts, Measure, Roles, Scale, checked, keywords
from ._reports import Report

if TYPE_CHECKING:
    from ._estimators import LearnedMetric


def _request(
    X: Any, y: Any, groups: Any, metric: "LearnedMetric | None", **options: Any
) -> tuple[Labelled, object]:
    """The table and the keywords, as the compiled module takes them."""
    if metric is not None and not hasattr(metric, "_metric"):
        raise TypeError("metric must be a LearnedMetric that is fitted or loaded")
    table = as_table(X)
    learned = None if metric is None else metric._metric
    return labelled(table, y, groups, learned), keywords(column_names(table), **options)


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
    options = {"k": k, "votes": votes, "p": p, "scale": scale, **checked(roles)}
    request = _request(X, y, groups, metric, choose_by=choose_by, costs=costs, **options)
    return Report(_native.evaluate(*request))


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
    options = {"k": k, "votes": votes, "p": p, "scale": scale, **checked(roles)}
    shown, figure = _native.curve(*_request(X, y, groups, metric, m=m, to=to, **options))
    return Report(shown, [figure])
