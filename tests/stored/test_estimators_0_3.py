"""Estimators that release 0.3.0 pickled. A change to the ridge classifier's views would silently spoil its weights."""

import pickle
from pathlib import Path

from numpy.testing import assert_allclose
from stored import samples


def test_each_estimator_gives_what_it_gave():
    stored = pickle.loads((Path(__file__).parent / "0.3.0/estimators.pickle").read_bytes())
    assert len(stored) == 5
    for model, method, expected in stored:
        assert_allclose(getattr(model, method)(samples.cases()[0][::-1, ::-1]), expected, atol=1e-4)
