"""Exact neighbour search."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


class NeighborIndex:
    """A copy of some points, arranged for exact search.

    Parameters
    ----------
    points : array of shape (m, n)
    p : float
        The exponent of the norm, from 1 to inf.
    periods : n floats, optional
        The sides of a torus, around which distances then wrap.

    Examples
    --------
    >>> index = NeighborIndex([[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]])
    >>> index.query([[3.0, 0.0]], k=2)
    (array([[3., 4.]]), array([[0, 1]]))
    """

    def __init__(
        self, points: ArrayLike, *, p: float = 2, periods: Sequence[float] | None = None
    ) -> None:
        array = _matrix("points", points)
        if array.size == 0:
            raise ValueError(f"points has the shape {array.shape}; give at least one point")
        precision = np.float32 if array.dtype == np.float32 else np.float64
        sides = None if periods is None else list(periods)
        self._index = _native.Index(np.require(array, precision, ["C", "A"]), p, sides)
        self._width = array.shape[1]

    def query(
        self, queries: ArrayLike | None = None, k: int = 1
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The distances and indices of each query's k nearest points, by distance and then index.

        Without queries, it gives the k nearest other points to each point.
        """
        if operator.index(k) < 1:
            raise ValueError(f"k must be 1 or more, not {k}")
        if queries is None:
            return self._index.query(None, k)
        array = _matrix("queries", queries)
        if array.shape[1] != self._width:
            raise ValueError(f"queries have {array.shape[1]} columns, but the points {self._width}")
        return self._index.query(np.require(array, np.float64, ["C", "A"]), k)


def _matrix(name: str, given: ArrayLike) -> NDArray[np.generic]:
    array = np.asarray(given)
    if array.ndim != 2 or array.dtype.kind not in "fiubO":
        raise ValueError(
            f"{name} must be real numbers in rows and columns, not {array.dtype} {array.shape}"
        )
    return array
