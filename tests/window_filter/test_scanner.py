"""The filter may discard only windows that the judge would put past the limit.

The limits here are windows' own distances, so that a margin too small by one rounding loses a window.
"""

import ctypes
import mmap
import tracemalloc

import numpy as np
import pytest

from warpseek.inputs.options import CENTERED, RAW, STANDARDIZED
from warpseek.kernels.structs import Allocation
from warpseek.kernels.window_filter.shorts import LONGEST
from warpseek.kernels.window_filter.state import STAGES
from warpseek.measures import DTW, MDC
from warpseek.subsequence import filter_choice, filters
from warpseek.subsequence.cpu_filter import filter as filtering
from warpseek.subsequence.cpu_filter import prepared_query
from warpseek.subsequence.cpu_filter.fft import prepare_spectrum
from warpseek.subsequence.judge import Judge
from warpseek.subsequence.plan import Plan
from warpseek.subsequence.scanner import Scanner

pytestmark = pytest.mark.kernels

SHAPES = {
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "noise": lambda rng, n: rng.normal(size=n),
    "smooth": lambda rng, n: np.sin(rng.normal(0.1, 0.05, n).cumsum()) + rng.normal(0, 1e-3, n),
    "period": lambda rng, n: np.resize(rng.normal(size=rng.integers(2, 90)), n),
    "near period": lambda rng, n: np.resize(rng.normal(size=37).cumsum(), n) + rng.normal(0, 1e-6, n),
    "ramp": lambda rng, n: np.arange(n) * 0.1,
    "steps": lambda rng, n: np.repeat(rng.integers(0, 3, n), rng.geometric(0.03, n))[:n].astype(float),
    "bursts": lambda rng, n: rng.normal(size=n) * np.repeat(10.0 ** rng.integers(-7, 7, n), 150)[:n],
}


def disturbed(rng, signal):
    for _ in range(rng.integers(0, 4)):
        start = rng.integers(len(signal))
        stretch = slice(start, start + rng.choice([1, 1, 20, 400]))
        match rng.integers(4):
            case 0:
                signal[stretch] = rng.choice([np.nan, np.inf, -np.inf])
            case 1:
                signal[stretch] = signal[start]
            case 2:
                signal[start] = rng.choice([1e4, -1e9, 1e30])
            case 3:
                signal[start:] += rng.choice([300, 1e6])
    return signal * rng.choice([1, 1, 1, 1e-9, 1e60, 1e-60]) + rng.choice([0, 0, 0, 1e9])


def make_case(seed, sizes=(300, 1500, 5000), lengths=((1, 12), (12, 70), (70, 260)), euclidean=False):
    rng = np.random.default_rng(seed)
    size, channels = rng.choice(sizes), rng.choice([1, 1, 1, 2, 3])
    shapes = [SHAPES[name] for name in rng.choice(list(SHAPES), channels)]
    series = np.column_stack([disturbed(rng, shape(rng, size)) for shape in shapes])
    if rng.random() < 0.2:
        with np.errstate(over="ignore"):
            series = series.astype(np.float32)
    elif rng.random() < 0.2:
        series = np.nan_to_num(series * 20).clip(-32768, 32767).astype(np.int16)
    measure = MDC(context=3) if rng.random() < 0.1 and not euclidean else DTW()
    queries, radii = [], []
    for _ in range(rng.choice([1, 1, 3])):
        length = max(int(rng.integers(*rng.choice(lengths))), 1 if measure.is_dtw else 3)
        start = rng.integers(size - length)
        query = np.nan_to_num(series[start : start + length].astype(float), posinf=0, neginf=0)
        queries.append(query + rng.choice([0, 1e-4, 0.3]) * query.std(axis=0) * rng.normal(size=query.shape))
        radii.append(
            0
            if euclidean
            else min(length - 1, int(rng.choice([0, rng.integers(4), length // 10, length // 4, length])))
        )
    edges = np.sort(rng.choice(size, 2 * rng.integers(0, 3), replace=False)).reshape(-1, 2)
    breaks = np.array([(a, rng.choice([a, min(b, a + 200)])) for a, b in edges], np.int64).reshape(-1, 2)
    exclusions = tuple(int(rng.choice([1, 1, 1, 5, (len(query) + 1) // 2, 500])) for query in queries)
    k = rng.choice([None, None, 1, 4])
    normalization = int(rng.choice([STANDARDIZED, STANDARDIZED, CENTERED, RAW]))
    return rng, Plan(tuple(queries), tuple(radii), exclusions, k, measure, normalization), series, breaks


def judged_profile(plan, index, series, breaks):
    query = plan.queries[index]
    starts = np.arange(len(series) - len(query) + 1)
    usable = np.lib.stride_tricks.sliding_window_view(np.isfinite(series).all(axis=1), len(query)).all(axis=1)
    for start, stop in breaks:
        usable &= (starts >= stop) | (starts + len(query) <= start)
    profile = np.full(len(starts), np.nan)
    profile[usable] = Judge(query, plan.measure, plan.radii[index], plan.normalization).distances(
        series, starts[usable]
    )
    return profile


def kth_match(profile, k, exclusion):
    left, distance = np.nan_to_num(profile, nan=np.inf), np.inf
    for _ in range(k):
        best = left.argmin()
        distance = left[best]
        left[max(0, best - exclusion + 1) : best + exclusion] = np.inf
    return distance


def assert_nothing_is_lost(profile, found, limit, exclusion):
    """A window within the limit may be missing only if a better match excludes it."""
    within, excluded = np.flatnonzero(profile <= limit), np.zeros(len(profile), bool)
    for start in within[profile[within].argsort(kind="stable")].tolist():
        if not excluded[start]:
            assert start in found
            excluded[max(0, start - exclusion + 1) : start + exclusion] = True


def scan_in_blocks(plan, series, breaks, limits, block):
    scanner, longest = Scanner(plan), max(map(len, plan.queries))
    found = [{} for _ in plan.queries]
    for offset in range(0, len(series), block):
        values = series[offset : offset + block + longest - 1]
        for part in scanner.scan(values, offset=offset, count=block, breaks=breaks - offset, thresholds=limits):
            assert np.all(np.diff([max(found[part.query], default=-1), *part.starts, np.inf]) > 0)
            assert np.all(part.starts < part.stop)
            found[part.query].update(zip(part.starts.tolist(), part.distances.tolist(), strict=True))
    return found, scanner.take_counts()


@pytest.fixture(autouse=True)
def always_filtered(monkeypatch):
    monkeypatch.setattr(filter_choice, "PREPARING_CELLS", 0)


@pytest.fixture(autouse=True)
def poisoned_memory(monkeypatch):
    """Memory that the filter is given unset holds NaN, infinity or large numbers, as it might by chance."""
    allocate, poisons = Allocation._allocate, np.array([np.nan, -np.nan, np.inf, -1e30, 7.0])

    def poisoned(self, layout, scalars):
        allocate(self, layout, scalars)
        for name, (count, _) in layout.places.items():
            if name not in layout.contents and self.array(name).dtype.kind == "f":
                self.array(name)[:20000] = np.resize(poisons, min(count, 20000))

    monkeypatch.setattr(Allocation, "_allocate", poisoned)


def check_case(rng, plan, series, breaks):
    profiles = [judged_profile(plan, index, series, breaks) for index in range(len(plan.queries))]
    ranks = rng.choice([0, 3, 40, 10**9] if plan.k is None else [40, 10**9, 10**9], len(profiles))
    given = [
        np.append(np.sort(p[p >= 0]), np.inf).take(rank, mode="clip") for p, rank in zip(profiles, ranks, strict=True)
    ]
    limits = np.array(given)
    found, counts = scan_in_blocks(plan, series, breaks, limits, int(rng.choice([97, 1111, 10**6])))
    for index, profile in enumerate(profiles):
        safe = given[index] if plan.k is None else min(given[index], kth_match(profile, plan.k, plan.exclusions[index]))
        assert safe <= limits[index] <= given[index]
        assert_nothing_is_lost(profile, found[index], limits[index], plan.exclusions[index])
        assert all(profile[start] == distance <= given[index] for start, distance in found[index].items())
        assert counts[index].sum() == len(profile)
        assert counts[index, STAGES.index("skipped")] == np.isnan(profile).sum()


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_no_window_within_the_limit_is_lost(first_seed):
    for seed in range(first_seed, first_seed + 100):
        check_case(*make_case(seed))


def test_no_window_is_lost_without_a_filter(monkeypatch):
    monkeypatch.setattr(filter_choice, "PREPARING_CELLS", np.inf)
    monkeypatch.setattr(filters, "_WINDOWS_AT_ONCE", 200)
    for seed in range(60):
        check_case(*make_case(seed, sizes=[300, 1500]))


def test_correlation_by_fft_loses_no_window(monkeypatch):
    prepared = []
    monkeypatch.setattr(
        prepared_query, "prepare_spectrum", lambda *args: prepared.append(prepare_spectrum(*args)) or prepared[-1]
    )
    for seed in range(250):
        check_case(*make_case(seed, sizes=[3000, 9000], lengths=[(96, 300), (300, 1100)], euclidean=True))
    # A transform leaves its mark on the buffer, which began poisoned.
    assert sum(not np.isnan(spectrum.array("buffer")).any() for spectrum in prepared) > 50


@pytest.mark.parametrize(
    ("shape", "length", "radius", "stage"),
    [
        ("walk", 200, 10, "lb_means"),
        ("noise", 40, 0, "lb_keogh"),
        ("walk", 300, 20, "lb_improved"),
        ("walk", 300, 15, "dtw"),
        ("walk", 1500, 15, "lb_improved"),
        ("noise", 100, 20, "dtw"),
        ("period", 30, 3, "judged"),
        ("bursts", 20, 2, "lb_keogh"),
    ],
)
def test_each_stage_is_exact_on_a_series_that_outgrows_the_pool(shape, length, radius, stage):
    signal = SHAPES[shape](np.random.default_rng(1), 250_000)[:, None]
    series, breaks = signal[:-length], np.empty((0, 2), np.int64)
    plan = Plan((signal[-length:],), (radius,), (length // 2,), 20, DTW(), STANDARDIZED)
    profile, limits = judged_profile(plan, 0, series, breaks), np.array([np.inf])
    (found,), (counts,) = scan_in_blocks(plan, series, breaks, limits, len(series))
    assert kth_match(profile, 20, length // 2) <= limits[0] < np.inf
    assert_nothing_is_lost(profile, found, limits[0], length // 2)
    assert counts.sum() == len(profile)
    assert counts[STAGES.index(stage)] > 1000


@pytest.mark.parametrize("lengths", [(2, 8), (8, 60), (100, 400), (770, 1100), (LONGEST - 1, LONGEST + 2)])
def test_16_bit_dtw_loses_no_window_at_the_limit(lengths):
    """A repeating signal puts hundreds of windows within a rounding of the limit, so that they fill its batches."""
    for seed in range(60):
        rng = np.random.default_rng(seed)
        period = SHAPES[("noise", "walk", "bursts")[seed % 3]](rng, 450)[: rng.choice([3, 7, 40, 450])]
        series = np.resize(period, (3000, 1)) * rng.normal(1, 1e-6, (3000, 1))
        length = int(rng.integers(*lengths))
        query = series[:length] + rng.choice([1e-5, 0.02, 1, 30]) * period.std() * rng.normal(size=(length, 1))
        radius, normalization = int(rng.integers(1, min(length, 20))), int(rng.choice([STANDARDIZED, CENTERED, RAW]))
        plan = Plan((query,), (radius,), (1,), None, DTW(), normalization)
        profile = judged_profile(plan, 0, series, [])
        for limit in np.quantile(profile, [0.001, 0.05, 0.5], method="lower"):
            (found,), _ = scan_in_blocks(plan, series, np.empty((0, 2), np.int64), np.array([limit]), len(series))
            assert list(found) == np.flatnonzero(profile <= limit).tolist()


def test_a_flat_stretch_is_judged_once(monkeypatch):
    judged, distances = [], Judge.distances
    monkeypatch.setattr(Judge, "distances", lambda *args: judged.extend(args[2]) or distances(*args))
    plan = Plan((np.arange(50.0)[:, None],), (5,), (25,), None, DTW(), STANDARDIZED)
    (found,), _ = scan_in_blocks(plan, np.ones((10_049, 1)), np.empty((0, 2), np.int64), np.array([10.0]), 10**6)
    assert len(judged) == 1
    assert list(found.values()) == [pytest.approx(50**0.5)] * 10_000


def fenced(array, at_end=True):
    """A copy that ends where a page that cannot be touched begins, or else begins where one ends."""
    if not hasattr(mmap, "PROT_READ"):
        pytest.skip("needs mprotect")
    page, spare = mmap.PAGESIZE, -array.nbytes % mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, array.nbytes + spare + 2 * page), np.uint8)
    for fence in (pages[:page], pages[-page:]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), ctypes.c_size_t(page), 0) == 0
    copy = pages[page + spare * at_end :][: array.nbytes].view(array.dtype)
    copy[:] = array
    return copy


@pytest.mark.parametrize("at_end", [True, False])
def test_kernels_stay_within_each_of_their_arrays(monkeypatch, at_end):
    allocate = Allocation._allocate

    def allocate_apart(self, layout, scalars):
        allocate(self, layout, scalars)
        arrays = {name: fenced(self.array(name), at_end) for name in layout.places}
        for name, array in arrays.items():
            self[name] = array.ctypes.data
        self.array = arrays.__getitem__

    monkeypatch.setattr(Allocation, "_allocate", allocate_apart)
    for seed in range(100):
        check_case(*make_case(seed))
    for seed in range(10):
        check_case(*make_case(seed, sizes=[2500], lengths=[(770, 900)]))


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2"])
def test_nothing_is_read_past_the_series(dtype):
    """The series ends where a page that cannot be read begins, as a memory map's might."""
    memory = fenced(np.random.default_rng(0).integers(-99, 99, 1080).astype(dtype))
    for size in range(1060, 1080):
        series = memory[-size:, None]
        plan = Plan((series[-33:].astype(float),), (4,), (17,), 1, DTW(), STANDARDIZED)
        (found,), _ = scan_in_blocks(plan, series, np.empty((0, 2), np.int64), np.array([np.inf]), size)
        assert found[size - 33] == 0


@pytest.mark.parametrize("seed", range(0, 300, 100))
def test_kernels_resume_wherever_they_were_interrupted(monkeypatch, seed):
    """Each call gets only a few cycles, so the next must pick up in the middle of a query's work."""
    monkeypatch.setattr(filtering, "_CYCLES_A_CALL", 300)
    for case in range(seed, seed + 100):
        check_case(*make_case(case))


@pytest.mark.parametrize("shape", ["walk", "smooth", "noise"])
@pytest.mark.parametrize("exclusion", [7, 75, 400])
def test_windows_that_a_match_excludes_are_not_judged(shape, exclusion):
    signal, breaks = SHAPES[shape](np.random.default_rng(2), 12_000)[:, None], np.empty((0, 2), np.int64)
    plan = Plan((signal[-150:],), (10,), (exclusion,), None, DTW(), STANDARDIZED)
    profile = judged_profile(plan, 0, signal, breaks)
    limit = np.quantile(profile, 0.7)
    (found,), (counts,) = scan_in_blocks(plan, signal, breaks, np.array([limit]), 5000)
    assert_nothing_is_lost(profile, found, limit, exclusion)
    assert counts[STAGES.index("judged")] < np.count_nonzero(profile <= limit)


def test_the_filter_itself_drops_excluded_windows_and_no_others():
    within = passed = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        signal = SHAPES[("walk", "smooth", "near period", "steps")[seed % 4]](rng, 8000)
        signal = (disturbed(rng, signal) if seed % 3 else signal)[:, None]
        query = SHAPES["walk"](rng, rng.integers(40, 200))[:, None]
        radius, exclusion = int(rng.choice([0, 2, 8, 15])), int(rng.integers(32, 150))
        plan = Plan((query,), (radius,), (exclusion,), None, DTW(), STANDARDIZED)
        profile = judged_profile(plan, 0, signal, [])
        limit = np.nanquantile(profile, rng.choice([0.1, 0.5, 0.9]))
        cpu_filter = filtering.CpuFilter(plan, plan.new_counts())
        batches = cpu_filter.scan(signal, 0, len(signal), filters.NO_SKIPS, np.array([limit]))
        starts = set()
        for (survivors,) in filter(None, batches):
            copies = np.ones_like(survivors.starts) if survivors.copies is None else survivors.copies
            starts.update(filters.expand(survivors.starts, copies).tolist())
        assert_nothing_is_lost(profile, starts, limit, exclusion)
        if seed % 4 < 2:
            within, passed = within + (profile <= limit).sum(), passed + len(starts)
    assert passed < 0.75 * within


def test_thousands_of_channels_need_little_memory():
    plan = Plan((np.random.default_rng(0).normal(size=(10, 5000)),), (1,), (5,), 1, DTW(), STANDARDIZED)
    tracemalloc.start()
    filtering.CpuFilter(plan, plan.new_counts())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6
