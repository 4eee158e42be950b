"""Splits of the real tables, and what scikit-learn's classifiers make of them."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from datasets import Source, Table

# A split holds out a quarter of the rows, or all but MOST_TRAINING up to MOST_HELD_OUT.
MOST_TRAINING, MOST_HELD_OUT = 1500, 2500
# Splits are drawn until about this many rows have been held out.
ENOUGH_HELD_OUT, MOST_SPLITS = 2000, 8


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    label: str

    def numeric(self) -> tuple[Table, Table]:
        """Both parts with categories as indicators, gaps filled and every column standardised."""
        encoder = make_column_transformer(
            (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False),
        )
        steps = make_pipeline(encoder, StandardScaler()).fit(self.train.drop(columns=self.label))
        train, test = (
            Table("", steps.transform(part.drop(columns=self.label)), part[self.label].to_numpy())
            for part in (self.train, self.test)
        )
        return train, test


def splits(source: Source, folder: Path) -> Iterator[Split]:
    frame = source.read(folder)
    training = min(len(frame) * 3 // 4, MOST_TRAINING)
    held_out = min(len(frame) - training, MOST_HELD_OUT)
    count = min(round(ENOUGH_HELD_OUT / held_out), MOST_SPLITS)
    splitter = ShuffleSplit(count, train_size=training, test_size=held_out, random_state=1)
    for train, test in splitter.split(frame):
        yield Split(frame.iloc[train], frame.iloc[test], source.label)


def classifier(name: str, columns: int) -> Any:
    grid = {"C": [0.1, 1, 10, 100], "gamma": np.array([0.03, 0.2, 1, 5]) / columns}
    return {
        "forest": RandomForestClassifier(200, random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
        "svm": GridSearchCV(SVC(), grid, cv=3),
        "nca": make_pipeline(
            NeighborhoodComponentsAnalysis(random_state=0), KNeighborsClassifier(5)
        ),
        "standardised": KNeighborsClassifier(5),
    }[name]


def score(name: str, source: Source, folder: Path) -> tuple[float, float]:
    """A peer's mean held-out error, and the mean CPU seconds of a fit."""
    found = []
    # Rare classes and new categories draw warnings, and are part of the test.
    with warnings.catch_warnings(action="ignore"):
        for train, test in map(Split.numeric, splits(source, folder)):
            start = time.process_time()
            fitted = classifier(name, train.points.shape[1]).fit(train.points, train.labels)
            spent = time.process_time() - start
            found.append((1 - fitted.score(test.points, test.labels), spent))
    error, spent = np.mean(found, axis=0)
    return float(error), float(spent)
