"""Reports on a labelled table."""

from typing import TYPE_CHECKING, Any, Unpack

from . import _native
from ._columns import as_table
from ._options import Costs, Counts, Learning, Measure, Roles, Scale, checked
from ._reports import Report
from ._request import Request

if TYPE_CHECKING:
    from ._estimators import LearnedMetric


def evaluate(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    k: Counts | None = None,
    votes: str = "equal",
    p: float = 2,
    scale: Scale = "standard",
    metric: "Learning | LearnedMetric | None" = None,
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
    scale : {"standard", "none", "ranks", "cosine"}
    metric : {"plain", "weights", "matrix"} or LearnedMetric, optional
        What is learned for each fold: nothing, a weight for each column, or a whole matrix. A
        LearnedMetric replaces ``scale``, and is learned again if it has seen these rows.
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
    options: dict[str, Any] = {"k": k, "votes": votes, "p": p, "scale": scale, "metric": metric}
    request = Request(
        as_table(X), y, groups, choose_by=choose_by, costs=costs, **options, **checked(roles)
    )
    return Report(_native.evaluate(request))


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
    metric: "Learning | LearnedMetric | None" = None,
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
    options: dict[str, Any] = {"k": k, "votes": votes, "p": p, "scale": scale, "metric": metric}
    request = Request(as_table(X), y, groups, m=m, to=to, **options, **checked(roles))
    shown, figure = _native.curve(request)
    return Report(shown, [figure])
