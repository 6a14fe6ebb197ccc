"""The GPU gives the CPU's results to the bit.

`make test-gpu` runs this file on a card. `make test-gpu-simulated` runs it in Numba's simulator, on tiny cases.
"""

import itertools
import re
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numba import cuda

import warpseek as ws
from warpseek.cli import main
from warpseek.compare import on_gpu as gpu_pairs
from warpseek.inputs.options import STANDARDIZED
from warpseek.kernels.gpu.jit import SIMULATED
from warpseek.kernels.gpu.window_bounds import DOUBTFUL
from warpseek.kernels.window_filter.state import STAGES
from warpseek.measures import NAMES
from warpseek.runners.gpu import GpuStream
from warpseek.sources import gpu_cases
from warpseek.sources.gpu_cases import GpuTable
from warpseek.subsequence import on_gpu as gpu_search
from warpseek.subsequence.gpu_filter import filter as gpu_filter
from warpseek.subsequence.gpu_filter.prepared_query import LONGEST_QUERY
from warpseek.subsequence.gpu_filter.trial import try_filter
from warpseek.subsequence.plan import Plan

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # The simulator's arithmetic is NumPy's, which warns.

SIZE, LENGTH = (70, 16) if SIMULATED else (300_000, 128)
KINDS = (
    *("walk", "noise", "offset", "huge offset", "spikes", "opposed spikes", "fill values", "flat stretches", "gaps"),
    *("infinities", "bursts", "int16", "float32", "bytes", "two values", "repeats", "faint"),
)
LIBRARIES = ["numba"] if SIMULATED else ["numba", "cupy", "torch"]
DTW_SETTINGS = [{"guide": 0}, {"cost": "manhattan"}, {"channel_weights": [2]}, {"diagonal": 2}, {"penalty": 1}]

if SIMULATED:
    sys.setswitchinterval(1e-4)  # Its barriers spin, and give way to the threads only so often.


def walks(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).cumsum(axis=min(1, len(shape) - 1))


def awkward_series(kind, size):
    rng, series = np.random.default_rng(size), walks(size)

    def spoiled(value, width):
        for start in rng.integers(0, size - width, 1 + size // 20_000):
            series[start : start + width] = series[start] if value is None else value
        return series

    return {
        "walk": lambda: series,
        "noise": lambda: rng.normal(size=size),
        "offset": lambda: series + 1e9,
        "huge offset": lambda: series + 1e15,
        "spikes": lambda: spoiled(1e9, 1),
        "opposed spikes": lambda: spoiled([1e18, -1e18], 2),
        "fill values": lambda: spoiled(1e308, 2),
        "flat stretches": lambda: spoiled(None, min(size // 2, 3000)),
        "gaps": lambda: spoiled(np.nan, 3),
        "infinities": lambda: spoiled(-np.inf, 1),
        "bursts": lambda: rng.normal(size=size) * 10 ** (4 * np.sin(np.arange(size) / 37)),
        "int16": lambda: (30_000 * np.sin(series / 50)).astype(np.int16),
        "float32": lambda: series.astype(np.float32),
        "bytes": lambda: (128 + 100 * np.sin(series / 9)).astype(np.uint8),
        "two values": lambda: rng.integers(0, 2, size).astype(np.int16),
        "repeats": lambda: np.resize(series[: min(size // 4, 701)], size),
        "faint": lambda: series[:4000] * 1e-200,
    }[kind]()


def assert_same_matrix(*cases, **options):
    expected = ws.pairwise(*cases, channels_first=False, **options)
    np.testing.assert_array_equal(ws.pairwise(*cases, channels_first=False, device="cuda", **options), expected)


def assert_same_matches(query, series, on_gpu=None, **options):
    expected = ws.search(query, series, **options)
    found = ws.search(query, series if on_gpu is None else on_gpu, device="cuda", **options)
    assert list(found) == list(expected)
    assert len(found)
    assert (found.stats.windows, found.stats.skipped) == (expected.stats.windows, expected.stats.skipped)
    return found


@pytest.mark.parametrize(
    ("length", "channels"),
    [(1, 1), (35, 1), (10, 3), (2, 150)]
    if SIMULATED
    else itertools.product((1, 2, 16, 33, 100, 257, 1024), (1, 2, 3, 12)),
)
def test_pairwise(length, channels):
    count = 3 if SIMULATED else 70
    even, lengths = walks(count, length, channels), np.random.default_rng(0).integers(1, length + 1, count + 1)
    ragged = [case[:stop] for case, stop in zip(walks(count + 1, length, channels), lengths, strict=True)]
    inputs = [(even,), (ragged,), (even + 1e9, [case + 1e9 for case in ragged]), (even.round().astype(np.int16),)]
    inputs += [(even[:3] * 1e200,), (even[:3] * 1e-200,)]
    windows = (None, 0.1, 1, 0.4, 0, 2)
    for number, (cases, window) in enumerate((zip if SIMULATED else itertools.product)(inputs, windows)):
        assert_same_matrix(*cases, window=window, normalize=number % 7 == 1)
    assert_same_matrix(even, even[::-1], measure="euclidean", normalize="center")
    assert_same_matrix(even[:1])


def test_a_matrix_is_tiled_past_the_memory(monkeypatch):
    count, length = (9, 5) if SIMULATED else (300, 100)
    cases, launches = [case[: length - number % 3] for number, case in enumerate(walks(count, length))], []
    assert_same_matrix(cases[:2], window=1)
    monkeypatch.setattr(gpu_pairs, "free_bytes", lambda: 6 * 8 * count * length)
    monkeypatch.setattr(GpuStream, "pauses", lambda _, pauses=GpuStream.pauses: launches.append(1) or pauses(_))
    assert_same_matrix(cases, window=1)
    assert len(launches) > 3
    assert_same_matrix(cases[:4], cases, window=1)


def test_a_distance_that_overflows_is_an_error():
    with pytest.raises(ValueError, match="overflows float64"):
        ws.pairwise([[1e308, 1e308], [-1e308, -1e308]], device="cuda")


@pytest.mark.parametrize("length", [LENGTH] if SIMULATED else [3, 16, 100, 128, 421, 1024, LONGEST_QUERY])
@pytest.mark.parametrize("kind", KINDS)
def test_search(kind, length):
    series, number = awkward_series(kind, SIZE), KINDS.index(kind)
    clean = series[np.abs(series.astype(np.float64)) < 1e300].astype(np.float64)
    query = clean[len(clean) // 3 :][:length]
    query = query + number % 2 * 0.3 * np.ptp(query) * np.random.default_rng(0).uniform(-0.5, 0.5, length)
    windows = [(0.2, 0, 0.1)[number % 3]] if SIMULATED else [0, 0.05, 0.1, None if length < 200 else 3]
    for window, exclusion in zip(windows, np.roll([None, 1, None, length], number), strict=False):
        options = {"window": window, "exclusion": exclusion, "measure": "euclidean" if window == 0 else "dtw"}
        best = ws.search(query, series, k=2 if SIMULATED else 10, **options)
        wanted = [{"k": 1}, {"k": len(best)}, {"max_distance": best.distances[-1]}]
        for limit in [wanted[number // 3 % 3]] if SIMULATED else wanted:
            assert_same_matches(query, series, **options, **limit)


@pytest.mark.parametrize("length", [34] if SIMULATED else [16, 128, 1024])
@pytest.mark.parametrize("kind", ["bursts", "gaps", "fill values"] if SIMULATED else KINDS)
def test_every_windows_bound_holds_after_every_stage(kind, length):
    series, query = awkward_series(kind, 50 if SIMULATED else 30_000), walks(length)
    exact = ws.distance_profile(query, series, window=0.2)
    plan = Plan((query[:, None],), (int(0.2 * length),), (1,), None, ws.DTW(), STANDARDIZED)
    stages = gpu_filter.GpuFilter(plan, np.zeros((1, len(STAGES)), np.int64))
    stages._reserve(len(exact))
    samples = stages._load(series[:, None], 0, len(series))
    part = gpu_filter._Part(stages._queries[0], samples, len(exact), 0, np.array([np.inf]))
    stages._bound_windows(part, np.empty((0, 2), np.int64))
    for width in (None, 16, 4, 1):
        if width:
            runs, threshold = stages._list_runs(part, width)
            list(stages._bound_all(part, runs, width, threshold))
        costs = stages._stream.download(stages._memory.windows.bounds)[: len(exact)]
        lower, upper = part.query.distance_bounds(costs)
        assert (lower <= exact).all()
    assert (exact <= upper)[costs != DOUBTFUL].all()
    np.testing.assert_array_equal(np.isinf(costs), np.isinf(exact))


def test_most_windows_are_discarded():
    stats = assert_same_matches(walks(LENGTH, seed=1), walks(2 * SIZE), window=0.2).stats
    assert stats.judged < stats.windows / 20
    assert stats.pruned["dtw"] > 0


@pytest.fixture
def small_blocks(monkeypatch):
    """A search then takes several blocks, of several parts, of several launches."""
    for name in ("_VIEWED_WINDOWS", "_READ_WINDOWS", "LARGEST_PART"):
        monkeypatch.setattr(gpu_search, name, SIZE // 2)
    monkeypatch.setattr(gpu_filter, "FIRST_PART", SIZE // 4)
    monkeypatch.setattr(gpu_filter, "_CELLS_A_LAUNCH", 1)


@pytest.mark.usefixtures("small_blocks")
def test_ignored_spans_gaps_and_pauses_on_threads():
    times = np.arange(SIZE) + 1000 * (np.arange(SIZE) > SIZE // 2)
    series = pd.Series(walks(SIZE), pd.to_datetime(times, unit="s"))
    query, series.iloc[-4] = series.to_numpy()[SIZE // 2 - 3 :][: LENGTH // 2].copy(), np.nan
    found = assert_same_matches(query, series, k=3, ignore=[(3, 5), (9, 12)], max_gap=10, threads=2)
    assert found.stats.pauses == 1


@pytest.mark.usefixtures("small_blocks")
def test_neighbours_in_two_parts_count_as_one_match():
    series, edge = np.random.default_rng(0).normal(size=SIZE), SIZE // 4
    series[edge - 1 : edge + LENGTH] = np.arange(LENGTH + 1)  # The windows on both sides of the edge are perfect.
    series[-LENGTH:] += np.arange(LENGTH)  # The second match is worse than they are, and comes later.
    found = assert_same_matches(np.arange(LENGTH), series, k=2, threads=1)
    assert found.starts[1] > SIZE // 2


@pytest.mark.usefixtures("small_blocks")
def test_queries_of_several_lengths_in_several_recordings():
    queries, recordings = [walks(LENGTH // 3), walks(LENGTH)], {"a": walks(SIZE // 2 + 9), "short": walks(LENGTH - 2)}
    expected = ws.search_many(queries, recordings, k=2)
    recordings["a"] = cuda.to_device(recordings["a"])
    found = ws.search_many(queries, recordings, k=2, device="cuda")
    assert list(map(list, found)) == list(map(list, expected))
    assert [each.stats.windows for each in found] == [each.stats.windows for each in expected]


def test_a_stream_and_a_strided_array():
    query, series = walks(LENGTH), walks(2 * SIZE)[::-2]
    assert_same_matches(query, series, iter(np.array_split(series, 5)))
    assert_same_matches(query, series)


def test_the_command_searches_a_file(tmp_path, capsys, monkeypatch):
    np.save(query := tmp_path / "query.npy", walks(LENGTH))
    np.save(series := tmp_path / "series.npy", walks(SIZE))
    outputs, tried = [], []
    monkeypatch.setattr(gpu_search, "try_filter", tried.append)
    for device in ("cpu", "cuda"):
        assert not main(["search", str(query), str(series), "-k", "2", "--format", "csv", "--device", device])
        outputs.append((capsys.readouterr().out, bool(tried)))
    assert outputs == [(outputs[0][0], False), (outputs[0][0], True)]


def test_a_checkpoint_serves_either_device(tmp_path):
    query, series = walks(LENGTH), walks(SIZE)
    found = ws.search(query, series, checkpoint=tmp_path / "saved", device="cuda")
    resumed = ws.search(query, series, checkpoint=tmp_path / "saved")
    assert list(found) == list(resumed) == list(ws.search(query, series))
    assert resumed.stats == found.stats


def to_gpu(library, values):
    if isinstance(values, list):
        return [to_gpu(library, each) for each in values]
    if isinstance(values, dict):
        return {key: to_gpu(library, each) for key, each in values.items()}
    if library == "numba":
        return cuda.to_device(values)
    module = pytest.importorskip(library)
    return module.asarray(values) if library == "cupy" else module.as_tensor(values, device="cuda")


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("library", LIBRARIES)
def test_arrays_on_the_gpu(library, monkeypatch):
    query, series = walks(LENGTH), walks(SIZE).astype(np.float32)
    expected = ws.search(query, series, k=2)
    try_filter(series.dtype)
    monkeypatch.delattr(GpuStream, "feed")  # The series is not to be copied to the GPU again.
    found = ws.search(to_gpu(library, query), to_gpu(library, series), k=2, device="cuda")
    assert list(found) == list(expected)
    assert found.align(0).distance == found.distances[0]


def spoiled_cases(place, value):
    cases = walks(3, 5, 2)
    cases[place] = value
    return cases


def collections_to_compare():
    count, length = (4, 6) if SIMULATED else (300, 100)
    even, wide = walks(count, length), walks(count, length, 3) + 1e9
    ragged = [case[: length - number * 7 % 3] for number, case in enumerate(wide)]
    padded = np.array([np.pad(case, ((0, length - len(case)), (0, 0)), constant_values=np.nan) for case in ragged])
    return {
        "float64": (even, None),
        "float32 by columns": (np.asfortranarray(even, np.float32), None),
        "int16": ((100 * even).astype(np.int16), None),
        "int64": ((2.0**45 * even).astype(np.int64), None),
        "bool": (even > 0, None),
        "flat and zero": (np.r_[even, np.full((1, length), 0.1), np.zeros((1, length))], None),
        "faint tails": (even * np.geomspace(1e-30, 1e-300, length), None),
        "padded": (padded, None),
        "channels first": (padded.transpose(0, 2, 1).copy(), True),
        "list": ([*ragged, padded[1]], None),
        "list with channels first": ([case.T.copy() for case in ragged], True),
        "dict of two dtypes": ({"a": even[0], "b": even[1, :4].astype(np.int16), "c": even[2, :1]}, None),
    }


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("kind", collections_to_compare())
def test_cases_on_the_gpu_stay_there(kind, library, monkeypatch):
    cases, channels_first = collections_to_compare()[kind]
    gpu_pairs._try_normalizing()
    monkeypatch.setattr(gpu_pairs, "_try_kernel", lambda *_: None)
    monkeypatch.delattr(GpuStream, "feed")
    monkeypatch.delattr(GpuTable, "__array__")
    monkeypatch.delattr(gpu_cases, "on_host")
    monkeypatch.setattr(gpu_pairs, "_MOST_ENTRIES", len(cases) ** 2 // 2)
    X = to_gpu(library, cases)
    for normalize in False, True, "center":
        options = {"window": 0.2, "normalize": normalize, "channels_first": channels_first}
        np.testing.assert_array_equal(ws.pairwise(X, X, device="cuda", **options), ws.pairwise(cases, **options))


@pytest.mark.parametrize("normalize", [False, True, "center"])
@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_cases_on_either_side_at_any_scale(scale, normalize):
    X, Y = np.r_[walks(2, 4), np.zeros((1, 4))], walks(2, 3) * scale
    for first, second in (X, Y), (Y, X):
        expected = ws.pairwise(first, second, normalize=normalize)
        found = ws.pairwise(cuda.to_device(first), second, normalize=normalize, device="cuda")
        np.testing.assert_array_equal(found, expected)
    found = ws.pairwise(cuda.to_device(Y), normalize=normalize, device="cuda")
    np.testing.assert_array_equal(found, ws.pairwise(Y, normalize=normalize))


@pytest.mark.parametrize(
    ("cases", "options"),
    [
        (spoiled_cases((1, 2), np.nan), {}),
        (spoiled_cases((1, -1, 0), np.nan), {}),
        (spoiled_cases((2, -1, 1), np.nan), {}),
        (spoiled_cases((2, -1), -np.inf), {}),
        (spoiled_cases(1, np.nan), {}),
        ({"a": walks(4), "b": np.array([1, np.nan, 2])}, {}),
        (np.array([[0, 1], [2**53 + 1, 0]]), {}),
        (walks(2, 3).astype(complex), {}),
        (walks(5), {}),
        (walks(2, 0), {}),
        (walks(2, 2, 3), {}),
        ([walks(2, 3), walks(1, 3)], {}),
        ([walks(4, 2), walks(4, 3)], {}),
        ([walks(4), walks(5)], {"measure": "euclidean"}),
        (walks(2, 3), {"window": "1s"}),
    ],
)
def test_wrong_cases_on_the_gpu_get_the_same_error(cases, options):
    with pytest.raises((TypeError, ValueError)) as expected:
        ws.pairwise(cases, **options)
    with pytest.raises(expected.type, match=re.escape(str(expected.value))):
        ws.pairwise(to_gpu("numba", cases), device="cuda", **options)


def test_pinned_memory():
    series = cuda.pinned_array(SIZE)
    series[:] = walks(SIZE)
    assert_same_matches(walks(LENGTH), series)


@pytest.mark.parametrize(
    ("query", "series", "options", "message"),
    [
        (walks(8), walks(40), {"normalize": False}, "only z-normalised windows.*normalize=False. Use device='cpu'"),
        (walks(8), walks(40), {"normalize": "center"}, "only z-normalised"),
        (walks(8), walks(40), {"measure": "mdc"}, "only plain DTW.*MDC"),
        (walks(8), walks(40), {"measure": ws.DTW(penalty=1)}, "only plain DTW"),
        (walks(8), walks(40), {"amplitude": (0.5, 2)}, "does not take amplitude"),
        (walks(8), walks(40), {"client": object()}, "takes no client"),
        (walks(8, 2), walks(40, 2), {}, "one channel, but query has 2"),
        (walks(2), walks(40), {}, "a query of 3 to"),
        (walks(LONGEST_QUERY + 1), walks(3000), {}, "a query of 3 to"),
    ],
)
def test_a_search_that_the_gpu_lacks_is_refused(query, series, options, message):
    with pytest.raises(ValueError, match=message):
        ws.search(query, series, device="cuda", **options)


@pytest.mark.parametrize("series", [walks(40, 2), np.arange(40)])
def test_an_array_that_the_kernels_cannot_read_is_refused(series):
    with pytest.raises(ValueError, match="series is on the GPU, so it must be one contiguous dimension"):
        ws.search(walks(8), cuda.to_device(series), device="cuda")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"measure": name}, "computes only plain DTW") for name in NAMES if name not in ("dtw", "euclidean")),
        *(({"measure": ws.DTW(**setting)}, "computes only plain DTW") for setting in DTW_SETTINGS),
        ({"relax": 1}, "does not take relax"),
        ({"window": ws.Itakura(2)}, "takes only a band"),
    ],
)
def test_a_matrix_that_the_gpu_lacks_is_refused(options, message):
    with pytest.raises(ValueError, match=f"device='cuda' {message}"):
        ws.pairwise(walks(3, 8), device="cuda", **options)


def test_a_gpu_that_differs_from_the_cpu_is_refused(monkeypatch):
    def download(stream, array, faithful=GpuStream.download):
        values = faithful(stream, array)
        errors = {"float64": np.spacing(values), "float32": values / 10} if values.dtype.kind == "f" else {}
        return values + errors.get(values.dtype.name, 0)

    monkeypatch.setattr(GpuStream, "download", download)
    gpu_pairs._try_kernel.cache_clear()
    gpu_pairs._try_normalizing.cache_clear()
    try_filter.cache_clear()
    with pytest.raises(ValueError, match="refuses this GPU"):
        gpu_pairs._try_normalizing()
    with pytest.raises(ValueError, match="refuses this GPU"):
        ws.pairwise(walks(2, 3), device="cuda")
    with pytest.raises(ValueError, match="refuses this GPU"):
        ws.search(walks(4), walks(9), device="cuda")


def test_sizes_reach_the_driver_as_python_integers(monkeypatch):
    kernel, stream = mock.MagicMock(), GpuStream()
    monkeypatch.setattr(cuda, "device_array", lambda shape, _: shape)
    stream.launch(kernel, np.int64(2))
    sizes = *stream.allocate(np.int64(3), np.float64), kernel.__getitem__.call_args.args[0][0]
    assert list(map(type, sizes)) == [int, int]


def test_too_little_memory_is_named(monkeypatch):
    error = cuda.cudadrv.driver.CudaAPIError(2, "CUDA_ERROR_OUT_OF_MEMORY")
    error.code = 2  # The simulator's has none.

    def allocate(*_):
        raise error

    monkeypatch.setattr(cuda, "device_array", allocate)
    with pytest.raises(ValueError, match="needs more of the GPU's memory"):
        ws.pairwise(walks(2, 3), device="cuda")
