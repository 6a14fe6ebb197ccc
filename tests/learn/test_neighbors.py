"""The neighbours are those of the whole `pairwise` matrix, to the bit, ties included."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.compare import listed
from warpseek.inputs.collections import as_collection
from warpseek.learn.neighbors import filter as neighbor_filter
from warpseek.learn.neighbors import finder, index
from warpseek.measures import Measure


class Undeclared(Measure):
    """DTW on the values' absolute sizes, which DTW on the values does not bound."""

    def describe(self, values, offsets):
        return np.abs(values)

    def __repr__(self):
        return f"{type(self).__name__}()"


class Halved(Undeclared):
    def describe(self, values, offsets):
        return values / 2

    def dtw_factor(self, length):
        return 0.5


MEASURES = [
    Undeclared(),
    Halved(),
    "dtw",
    "euclidean",
    "dtw_independent",
    "ddtw",
    "mdc",
    ws.DTW(guide=0),
    ws.DDTW(score="values"),
    ws.MDC(context=4, score="descriptors"),
    ws.MDC(context=19, score="descriptors"),
    ws.Described(np.abs),
    ws.Described(np.abs, score="descriptors"),
]
seeds = st.integers(0, 2**32)
windows = st.sampled_from([None, 0, 1, 2, 5, 0.1, 0.5])


def make_cases(rng, count, lengths, channels, kind):
    sizes = rng.integers(*lengths, endpoint=True, size=count)
    if kind == "ties":
        return [rng.integers(0, 3, (size, channels)).astype(float) for size in sizes]
    if kind == "walks":
        return [rng.normal(size=(size, channels)).cumsum(axis=0) for size in sizes]
    # Cases that float32 cannot tell apart.
    return [np.sin(np.arange(size))[:, None] + 1e-7 * rng.normal(size=(size, channels)) for size in sizes]


def make_problem(seed, least_length=1, ragged=True):
    rng = np.random.default_rng(seed)
    shortest = rng.integers(least_length, 25)
    lengths = shortest, shortest + ragged * rng.choice([0, 0, 2, 25])
    shape = lengths, rng.choice([1, 1, 2, 3]), rng.choice(["ties", "walks", "alike"])
    X = make_cases(rng, rng.integers(1, 70), *shape)
    return X, [*make_cases(rng, 5, *shape), X[-1]], int(min(len(X), rng.choice([1, 1, 3, 20])))


def assert_exact(X, queries, count, n_jobs=1, **options):
    options["channels_first"] = False
    matrix = ws.pairwise(queries, X, **options)
    expected = np.argsort(matrix, axis=1, kind="stable")[:, :count]
    model = ws.KNeighborsClassifier(count, n_jobs=n_jobs, **options).fit(X, np.arange(len(X)))
    distances, cases = model.kneighbors(queries)
    assert_array_equal(cases, expected)
    assert_array_equal(distances, np.take_along_axis(matrix, expected, axis=1))
    # Voting skips the exact kernels where it can. With a class for each case, the votes show the neighbours.
    assert_array_equal(np.nonzero(model.predict_proba(queries))[1].reshape(-1, count), np.sort(expected))


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: str(measure)[:40])
@given(seed=seeds, window=windows, normalize=st.sampled_from([False, True, "center"]))
def test_every_measure(measure, seed, window, normalize):
    problem = make_problem(seed, least_length=3, ragged=measure != "euclidean")
    assert_exact(*problem, measure=measure, window=window, normalize=normalize)


@given(seed=seeds, window=windows)
def test_lengths_from_one(seed, window):
    rng = np.random.default_rng(seed)
    X, queries = (make_cases(rng, count, (1, 6), 1, "ties") for count in (40, 6))
    assert_exact(X, queries, 2, window=window)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("length", [1, 2, 3, 20, 21])
@pytest.mark.parametrize("longer", [0, 3])
def test_no_warping_among_cases_that_are_all_or_mostly_of_one_length(channels, length, longer):
    rng = np.random.default_rng(0)
    X, queries = (make_cases(rng, count, (length, length), channels, "walks") for count in (64, 20))
    X += make_cases(rng, longer, (30, 40), channels, "walks")
    for count in 1, 2:
        assert_exact(X, queries, count, window=0)


@given(
    seed=seeds, scale=st.sampled_from([1e-300, 1e-160, 1e-30, 1e-9, 1, 1e30, 1e200]), offset=st.sampled_from([0, 1e9])
)
def test_any_scale_and_offset(seed, scale, offset):
    X, queries, count = make_problem(seed)
    assert_exact([(x + offset) * scale for x in X], [(query + offset) * scale for query in queries], count, window=3)


@given(seed=seeds, spike=st.sampled_from([1e6, 1e11, 1e25, 1e100]), measure=st.sampled_from(["dtw", "mdc"]))
def test_spikes(seed, spike, measure):
    X, queries, count = make_problem(seed, least_length=3)
    for series in X[0], X[len(X) // 2], queries[0]:
        series[len(series) // 2] = spike
    assert_exact(X, queries, count, measure=measure)


@given(seed=seeds, window=windows)
def test_without_x_no_case_is_its_own_neighbour(seed, window):
    X = make_cases(np.random.default_rng(seed), 20, (3, 5), 1, "ties")
    matrix = ws.pairwise(X, window=window) + np.diag([np.inf] * 20)
    for measure in "dtw", ws.DTW(guide=0), Undeclared():
        found = ws.KNeighborsClassifier(3, measure=measure, window=window).fit(X, [0] * 20).kneighbors()[1]
        assert_array_equal(found, np.argsort(matrix, axis=1, kind="stable")[:, :3])


@pytest.mark.parametrize("measure", ["dtw", "dtw_independent", "mdc", Undeclared()], ids=str)
@pytest.mark.parametrize("effort", [100, 5_000, 100_000])
def test_any_split_into_blocks_calls_and_threads(monkeypatch, measure, effort):
    """At the least effort every pair counts as too long for a batch."""
    for module in listed, neighbor_filter:
        monkeypatch.setattr(module, "CALL_EFFORT", effort)
    monkeypatch.setattr(finder, "_MOST_LOWER_BOUNDS", 200)
    monkeypatch.setattr(index, "_MOST_DISTANCES", 200)
    rng = np.random.default_rng(0)
    X, queries = (make_cases(rng, count, (15, 30), 2, "walks") for count in (70, 9))
    for count in 1, 3:
        assert_exact(X, queries, count, n_jobs=3, measure=measure, window=4)


def run_filter(X, queries, window, *, lowers_threshold, threshold=np.inf):
    made = index.NeighborIndex(as_collection(X, "X", False), ws.DTW(), False)
    request, scale = made.request(as_collection(queries, "X", False), 1, False), made.filter.scale

    def task(worker, chosen):
        bounds = worker.unknown(chosen)._replace(thresholds=worker._scaled(np.full(len(chosen), threshold)))
        thresholds = yield from worker._tighten(window, bounds, lowers_threshold=lowers_threshold)
        return bounds.lower_bounds[:, made.filter.slots].astype(float) / scale, thresholds.astype(float) / scale

    return finder.map_query_blocks(task, request, np.arange(len(queries)), window, 1)[0]


@pytest.mark.kernels
@given(seed=seeds, window=windows, lowers_threshold=st.booleans(), threshold=st.sampled_from([0, 2, 10, np.inf]))
def test_lower_bounds_and_thresholds_never_rule_out_a_neighbour(seed, window, lowers_threshold, threshold):
    X, queries, _ = make_problem(seed)
    matrix = ws.pairwise(queries, X, window=window, channels_first=False)
    lower_bounds, thresholds = run_filter(X, queries, window, lowers_threshold=lowers_threshold, threshold=threshold)
    assert (lower_bounds <= matrix).all()
    assert (thresholds >= np.minimum(matrix.min(axis=1), threshold)).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_filter_leaves_little_but_the_neighbours(offset):
    rng = np.random.default_rng(0)
    X, queries = (rng.normal(size=(count, 60)).cumsum(axis=1) + offset for count in (300, 50))
    lower_bounds, thresholds = run_filter(X, queries, 6, lowers_threshold=True)
    assert 50 <= (lower_bounds <= thresholds[:, None]).sum() <= 52


def test_memory_does_not_hold_a_whole_matrix():
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(2, 6000, 8))
    model = ws.KNeighborsClassifier(n_jobs=1).fit(X, np.arange(6000) % 2)
    model.predict(X[:1])
    model.kneighbors(X[:1])
    tracemalloc.start()
    model.kneighbors(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000 / 4  # A quarter of a byte for each pair.
