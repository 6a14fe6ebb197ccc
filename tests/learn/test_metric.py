import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import metric as naive
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import warpseek as ws
from warpseek.inputs.collections import Collection
from warpseek.kernels.metric import apply_ldml_steps
from warpseek.learn import lmnn, metric

learners = pytest.mark.parametrize("learner", [ws.LDML, ws.LMNN])


def one_telling_channel(seed, loudness, channels=4, noise=0.1, count=90):
    """Channel 1 holds one, two or three waves. The others hold noise."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 3
    X = rng.normal(size=(count, 30, channels)) * loudness
    phases = np.linspace(0, 2 * np.pi, 30) * (y[:, None] + 1) + rng.uniform(0, 0.5, (count, 1))
    X[:, :, 1] = np.sin(phases) + noise * rng.normal(size=(count, 30))
    return X, y


def accuracy(transformer, *problem):
    model = make_pipeline(transformer, ws.KNeighborsClassifier()).fit(*one_telling_channel(0, *problem))
    return model.score(*one_telling_channel(1, *problem, count=300))


@learners
@pytest.mark.parametrize("loudness", [10, 1e6])
def test_the_telling_channel_is_found_among_loud_ones(learner, loudness):
    assert accuracy("passthrough", loudness) < 0.45
    assert accuracy(learner(), loudness) > 0.98
    weights = np.linalg.norm(learner().fit(*one_telling_channel(0, loudness)).components_, axis=0)
    assert weights.argmax() == 1


@learners
def test_learning_does_more_than_even_out_the_channels(learner):
    problem = 1, 16, 0.7  # Every channel has a deviation of 1 already.
    assert accuracy(learner(), *problem) > accuracy(FunctionTransformer(), *problem) + 0.1


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), window=st.sampled_from([None, 0, 2, 0.2]))
def test_ldml_steps_follow_the_formula(seed, window):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(length, 3)) for length in rng.integers(1, 40, 5)]
    training = metric.MetricTraining(Collection.join(X), np.zeros(5, int), window, 1)
    triplets = np.array([rng.permutation(5)[:3] for _ in range(6)])
    inverse, root = np.eye(3) * 3, np.eye(3) / np.sqrt(3)
    apply_ldml_steps(training.new_aligner(), triplets, 0.3, inverse, root, np.empty((4, 3, 3)))
    assert_allclose(root @ root.T, naive.ldml_steps(list(training.cases), triplets, 0.3, window), atol=1e-10)


def test_ldml_follows_the_paper_through_whole_cycles():
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    X = rng.normal(size=(20, 4, 3)) + y[:, None, None] * [0.7, 0, 0]
    X /= X.std(axis=(0, 1))
    components = ws.LDML(triplet_factor=4, max_iter=4).fit(X, y).components_
    assert_allclose(components.T @ components / 3, naive.ldml(X, y, 4, 2, 4), atol=1e-10)


@pytest.mark.parametrize(("count", "tolerance"), [(30, 1e-9), (300, 0.05)])
def test_lmnn_loss_is_the_sum_over_all_impostors_or_close_to_it(count, tolerance):
    X, y = one_telling_channel(0, 1, count=count)
    training, transposed = metric.MetricTraining(Collection.join(X), y, None, 1), np.eye(4) / 10
    pairs = lmnn._choose_pairs(training, transposed, 3)
    costs = lmnn._scatters(training, pairs, transposed) @ (transposed @ transposed.T).ravel()
    expected = naive.lmnn_loss(ws.pairwise([x / 10 for x in training.cases]) ** 2, y, 3, 0.4)
    assert lmnn._loss(costs.reshape(count, -1), pairs, 0.4)[0] == pytest.approx(expected, rel=tolerance)


@learners
def test_threads_and_blocks_change_nothing(learner, monkeypatch):
    X, y = one_telling_channel(0, 3, count=30)
    expected = learner(n_jobs=1).fit(X, y).components_
    monkeypatch.setattr(metric, "_HELD_DISTANCES", 200)
    monkeypatch.setattr(metric, "CALL_EFFORT", 1_000_000)
    assert_array_equal(learner(n_jobs=3).fit(X, y).components_, expected)


@learners
@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
def test_scale_changes_nothing(learner, scale):
    X, y = one_telling_channel(0, 3, count=30)
    assert_array_equal(learner().fit(X * scale, y).components_, learner().fit(X, y).components_)


@learners
def test_transform_maps_the_channels_and_keeps_the_layout(learner):
    X, y = one_telling_channel(0, 3, count=12)
    model = learner().fit(X, y)
    expected = X @ model.components_.T
    assert_allclose(model.transform(X), expected, atol=1e-12)
    assert_allclose(model.transform([X[0, :7], X[1]])[0], expected[0, :7], atol=1e-12)
    assert_allclose(learner(channels_first=True).fit_transform(X.mT, y), expected.mT, atol=1e-12)
    assert_array_equal(learner().fit_transform(X[:, :, 0], y), X[:, :, 0], strict=True)


@learners
@pytest.mark.parametrize("y", ["aaaaaa", "abcdef", "aaaaab", "aabbcd", "ababab"])
@pytest.mark.parametrize("kind", ["noise", "flat", "flat channel", "twin channels", "twin cases"])
def test_degenerate_sets_give_a_usable_map(learner, y, kind):
    X = np.random.default_rng(0).normal(size=(6, 8, 2))
    X = {
        "noise": X,
        "flat": X * 0 + 0.1,
        "flat channel": X * [1, 0] + 7,
        "twin channels": X[:, :, [0, 0]],
        "twin cases": X[[0, 0, 1, 1, 2, 2]],
    }[kind]
    assert np.sum(learner().fit(X, list(y)).components_ ** 2) == pytest.approx(2)


@learners
def test_errors_name_their_cause(learner):
    X, y = one_telling_channel(0, 3, count=12)
    with pytest.raises(NotFittedError):
        learner().transform(X)
    with pytest.raises(ValueError, match=r"3 channels, but .* fitted on 4"):
        learner().fit(X, y).transform(X[:, :, :3])
    with pytest.raises(ValueError, match="12 cases but y has 11"):
        learner().fit(X, y[1:])
    with pytest.raises(ValueError, match="narrower window"):
        learner().fit(np.zeros((3, 50_000, 2)), [0, 0, 1])
    for name in learner().get_params().keys() - {"channels_first", "n_jobs"}:
        with pytest.raises(ValueError, match=name):
            learner(**{name: -1}).fit(X, y)


@pytest.mark.parametrize("levels", [3, 400, 10**9])
def test_impostors_that_tie_are_ranked_by_position(levels):
    costs, ranks = np.random.default_rng(0).integers(levels, size=500).astype(float), np.array([0, 7, 250, 499])
    in_order = sorted(range(500), key=costs.__getitem__)
    assert lmnn._at_ranks(costs, ranks).tolist() == [in_order[rank] for rank in ranks]


def test_values_that_overflow_when_mapped_are_an_error():
    X = np.random.default_rng(0).normal(size=(20, 10, 2))
    X[10:, :, 0] += 1
    with pytest.raises(ValueError, match="overflow float64 when mapped"):
        ws.LMNN().fit(X, [0] * 10 + [1] * 10).transform(np.full((1, 10, 2), 1.7e308) * [1, 0])
