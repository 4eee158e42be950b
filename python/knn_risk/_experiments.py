"""Experiments, from a file or a dict."""

import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native
from ._reports import Report, Result
from ._supplied import CheckedClassifier, CheckedProblem, Problem

Path: TypeAlias = str | os.PathLike[str]


def run(
    experiment: Path | Mapping[str, Any],
    *,
    out: Path | None = None,
    seed: int | None = None,
    fresh: bool = False,
) -> Result:
    """Runs an experiment, and gives the results of ``repro run``, to the bit.

    Parameters
    ----------
    experiment : path or dict
        A TOML file, or a dict that is laid out like one. In a dict, ``"problem"`` may be a
        `Problem`, and any ``"rule"`` may be a scikit-learn classifier, or a dict with such a
        ``"classifier"`` and a ``"name"``.
    out : path, optional
        A folder for the results and the work so far. A run that was stopped continues from it, but
        your own functions and classifiers are always run afresh. Without it, nothing is written.
    seed : int, optional
        Replaces the experiment's seed.
    fresh : bool
        Whether to ignore the work in ``out``.

    Examples
    --------
    >>> result = run({"problem": {"kind": "ripples"}, "sampling": {"m": [1e3, 1e6]}})
    >>> result.tables["risk"]["m"].tolist()
    [1000, 1000000]
    """
    if seed is not None and not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
    return Result(*_native.run(_source(experiment), out, seed, fresh))


def theory(experiment: Path | Mapping[str, Any]) -> Report:
    """R*, R∞, H, the best A and c2, as ``repro theory`` gives them.

    Examples
    --------
    >>> report = theory({"problem": {"kind": "ripples"}, "sampling": {"m": 1e6}})
    >>> report["settings"][0]["theorem_applies"]
    True
    """
    return Report(_native.theory(_source(experiment)))


def load(folder: Path) -> Result:
    """The results that `run` or the command left in a folder."""
    return Result(*_native.load(folder))


@dataclass
class _Value:
    """An experiment as plain values, and the code that it names as "supplied"."""

    name: str = "experiment"
    value: Any = None
    problem: CheckedProblem | None = None
    rules: dict[str, CheckedClassifier] = field(default_factory=dict)

    def supply_problem(self, problem: Any) -> Any:
        if not isinstance(problem, Problem):
            return problem
        self.problem = CheckedProblem(problem)
        return {"kind": "supplied"}

    def supply_rule(self, rule: Any) -> Any:
        rule = {"classifier": rule} if hasattr(rule, "fit") else rule
        if not isinstance(rule, Mapping) or "classifier" not in rule:
            return rule
        table = dict(rule)
        classifier = table.pop("classifier")
        name = str(table.pop("name", type(classifier).__name__))
        if others := table.keys() - {"cost"}:
            raise ValueError(f"the rule {name!r} is a classifier, and takes no {min(others)!r}")
        self.rules[name] = CheckedClassifier(name, classifier)
        return {**table, "name": name, "votes": "supplied"}


def _source(experiment: Path | Mapping[str, Any]) -> Path | _Value:
    if isinstance(experiment, str | os.PathLike):
        return experiment
    if not isinstance(experiment, Mapping):
        raise TypeError(f"an experiment is a path or a dict, not {type(experiment).__name__}")
    source = _Value()
    tables = dict(experiment)
    tables["problem"] = source.supply_problem(tables.get("problem"))
    rules = tables.get("rule")
    are_several = isinstance(rules, list | tuple)
    tables["rule"] = (
        list(map(source.supply_rule, tables["rule"])) if are_several else source.supply_rule(rules)
    )
    source.value = _plain(tables, "")
    return source


def _plain(value: Any, key: str) -> Any:
    """The value in the types that TOML has. A key whose value is None is left out."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        given = ((str(name), item) for name, item in value.items() if item is not None)
        return {name: _plain(item, f"{key}.{name}") for name, item in given}
    if isinstance(value, list | tuple | range):
        return [_plain(item, f"{key}.{index}") for index, item in enumerate(value)]
    if isinstance(value, int | float | str):
        return value
    raise TypeError(
        f"{key[1:]}: found {type(value).__name__}, but expected a number, text, list or dict"
    )
