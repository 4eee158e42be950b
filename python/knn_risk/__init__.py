"""The risk of the k-nearest-neighbour classifier, by simulation and on your own tables.

Experiments
    `run`, `theory` and `load`. A `Problem` is your own pair of functions.
Tables
    `evaluate` and `curve`; `NeighborsClassifier`, `LearnedMetric` and `Condenser` for scikit-learn.
Search
    `NeighborIndex`.

Long calls release the GIL, show their progress and stop on Ctrl-C. They use every core, unless
``RAYON_NUM_THREADS`` or ``OMP_NUM_THREADS`` is set. No result depends on the number of threads.
"""

import importlib
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from ._estimators import Condenser, LearnedMetric, NeighborsClassifier
    from ._experiments import load, run, theory
    from ._reports import Figure, Report, Result
    from ._search import NeighborIndex
    from ._supplied import Problem
    from ._tables import curve, evaluate
else:
    # pandas and scikit-learn take a second to import, which the command `repro` must not wait for.
    _HOMES = {
        "_estimators": ["Condenser", "LearnedMetric", "NeighborsClassifier"],
        "_experiments": ["load", "run", "theory"],
        "_reports": ["Figure", "Report", "Result"],
        "_search": ["NeighborIndex"],
        "_supplied": ["Problem"],
        "_tables": ["curve", "evaluate"],
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f".{home}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Condenser",
    "Figure",
    "LearnedMetric",
    "NeighborIndex",
    "NeighborsClassifier",
    "Problem",
    "Report",
    "Result",
    "__version__",
    "curve",
    "evaluate",
    "load",
    "run",
    "theory",
]
