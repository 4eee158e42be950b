"""What an earlier release pickled.

The sample holds estimators fitted to every third row of Fisher's irises, with what they gave then.
"""

import pickle
from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris


def test_pickles_of_an_earlier_release_give_what_they_gave() -> None:
    stored = pickle.loads(Path(__file__).with_name("stored").joinpath("0.3.0.pickle").read_bytes())
    X, y = load_iris(return_X_y=True)
    new = X[1::15]
    classifier = stored["classifier"]
    assert np.allclose(classifier.predict_proba(new), stored["probabilities"], rtol=0, atol=1e-12)
    assert "Expect an error" in str(classifier.report_)
    assert np.allclose(stored["metric"].transform(new), stored["images"], rtol=1e-12)
    assert stored["condenser"].fit_resample(X[::3], y[::3])[0].tolist() == stored["kept"]

    result = stored["result"]
    assert list(result.tables["risk"]["m"]) == [5, 9]
    assert "k = 1" in result.figures["excess"].svg
