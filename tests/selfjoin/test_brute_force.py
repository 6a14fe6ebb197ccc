"""Profiles, motifs and discords equal brute force to the bit, however the work is divided and whatever is seeded."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import search as naive_search
from naive import selfjoin as naive
from numpy.lib.stride_tricks import sliding_window_view

import warpseek as ws
from warpseek.selfjoin import bands, farthest, seeds, shortlist

KINDS = ("walk", "noise", "ties", "flats", "gaps", "spikes", "periodic", "sine", "constant", "offset", "tiny", "huge")
MEASURES = ("dtw", "dtw", "euclidean", "mdc", "ddtw")  # DTW only bounds the fourth, and not even that the last.


def signal(kind, size, channels, seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(size, channels))
    walk, places = noise.cumsum(axis=0), rng.integers(size, size=3)
    for place in places:
        if kind == "flats":
            walk[place : place + size // 6] = walk[place]
        elif kind == "gaps":
            walk[place : place + rng.integers(1, 4), -1] = rng.choice([np.nan, np.inf])
        elif kind == "spikes":
            walk[place] *= 1e9
    others = {
        "noise": noise,
        "ties": rng.integers(3, size=noise.shape) * 1.0,
        "periodic": noise[np.arange(size) % rng.integers(2, min(size, 40) + 1)],
        "sine": np.sin(np.arange(size)[:, None] * np.pi / 10 + noise[0]),
        "constant": np.full_like(noise, 0.1),
        "offset": walk + 1e12,
        "tiny": walk * 1e-170,
        "huge": walk * 1e170,
    }
    return others.get(kind, walk)


def windows_of(series, length):
    windows = sliding_window_view(series, length, axis=0).transpose(0, 2, 1)
    return windows, np.isfinite(windows).all(axis=(1, 2)), (windows == windows[:, :1]).all(axis=(1, 2))


def check(series, length, *, other=None, exclusion=None, k=3, n_neighbors=1, threads=1, **settings):
    (xs, whole, flat), (ys, other_whole, other_flat) = (
        windows_of(s, length) for s in (series, (other, series)[other is None])
    )
    matrix, gap, shift = np.full((len(xs), len(ys)), np.inf), exclusion or length, 0
    if whole.any() and other_whole.any():
        matrix[np.ix_(whole, other_whole)] = ws.pairwise(xs[whole], ys[other_whole], channels_first=False, **settings)
    if other is None:
        matrix = naive.without_trivial_matches(matrix, gap)
    else:
        shift, flat = len(flat) + gap, np.r_[flat, np.ones(gap, bool), other_flat]
    options = {"other": other, "exclusion": exclusion, "threads": threads, "channels_first": False, **settings}

    def rows(result):
        return [(row.start, row.neighbor, row.distance) for row in result]

    profile = ws.matrix_profile(series, length, **options)
    np.testing.assert_array_equal([profile.distances, profile.neighbors], naive.profile(matrix))
    assert rows(ws.motifs(series, length, k=k, **options)) == naive.motifs(matrix, flat, gap, k, shift)
    discords = ws.discords(series, length, k=k, n_neighbors=n_neighbors, **options)
    assert rows(discords) == naive.discords(matrix, gap, k, n_neighbors)


def shrink_the_work(patch):
    """Make a small join take the paths of a large one."""
    patch.setattr(seeds, "_SEEDING_CELLS", 0)
    patch.setattr(seeds, "_COMPILING_CELLS", 0)
    patch.setattr(shortlist, "_ENOUGH", 64)
    patch.setattr(shortlist, "_FEWEST_HELD", 1)
    patch.setattr(farthest, "_FIRST_BLOCK", 16)
    patch.setattr(farthest, "_FIRST_STRETCH", 4)
    patch.setattr(farthest, "_SHARED_SECONDS", 0)
    patch.setattr(farthest, "_STARTS_A_PEAK", 8)


@settings(max_examples=70)
@given(seed=st.integers(0, 2**32))
def test_small_joins(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    kind, length, channels = pick(*KINDS), pick(3, 4, 7, 16, 33), pick(1, 1, 2)
    size = length + rng.integers(25 if kind in ("tiny", "huge") else 100)
    series, cut = signal(kind, size + length + 9, channels, seed), pick(None, None, size)
    with pytest.MonkeyPatch.context() as patch:
        if pick(False, True):
            shrink_the_work(patch)
        if pick(False, False, False, True):  # As before the filter is compiled.
            patch.setattr(bands, "repays_filter", lambda join: False)
        check(
            series[:size],
            length,
            other=cut and series[cut:],
            exclusion=pick(None, None, 1, 2, 2 * length, 1000),
            k=pick(1, 3, 50),
            n_neighbors=pick(1, 1, 2, 3),
            threads=pick(1, 3),
            measure=pick(*MEASURES),
            window=pick(1, 0.2, None),
            normalize=pick(True, "center", False),
        )


@pytest.mark.parametrize("measure", ["euclidean", "dtw"])
@pytest.mark.parametrize(
    ("kind", "normalize"), [("spikes", True), ("flats", True), ("gaps", False), ("noise", "center")]
)
def test_joins_of_several_bands(monkeypatch, kind, normalize, measure):
    shrink_the_work(monkeypatch)
    check(signal(kind, 1200, 1, 5), 32, measure=measure, window=2, normalize=normalize, threads=2)


@pytest.mark.kernels
def test_euclidean_profile_is_that_of_the_textbook():
    series = signal("gaps", 150, 1, 1)
    rows = [
        naive_search.profile(w, series, 0) if np.isfinite(w).all() else np.full(139, np.inf)
        for w in windows_of(series, 12)[0]
    ]
    distances, neighbors = naive.profile(naive.without_trivial_matches(np.array(rows), 12))
    profile = ws.matrix_profile(series, 12, measure="euclidean")
    np.testing.assert_allclose(profile.distances, distances, rtol=1e-12)
    np.testing.assert_array_equal(profile.neighbors, neighbors)


def test_flat_windows():
    profile = ws.matrix_profile([3, 3, 3, 3, 1, 6, 2, 8, 7, 7, 7, 7], 4, exclusion=2, measure="euclidean")
    assert profile.distances == pytest.approx([0, 2, 1.35422, 1.37774, 1.35422, 1.37774, 1.62336, 2, 0], abs=1e-5)


RAW = {"measure": "euclidean", "normalize": False}


def test_a_gap_is_no_discord():
    series = [0, 2, 1, 0, 2, 1, np.nan, 0, 2, 1, 0, 9, 1, 0, 2, 1]
    expected = [0, 0, 0, 0, np.inf, np.inf, np.inf, 0, 0, 7, 7, 7, 0, 0]
    assert ws.matrix_profile(series, 3, exclusion=2, **RAW).distances.tolist() == expected
    assert ws.discords(series, 3, exclusion=2, **RAW).starts[0] == 9


def test_a_shifted_motif_is_not_another():
    motifs = ws.motifs([0, 1, 2, 3, 4, 5, 20, 9, 30, 7, 20, 9, 33], 3, **RAW)
    assert (motifs.starts[0].tolist(), motifs.distances[0]) == ([5, 9], 2)
    assert [6, 10] not in motifs.starts.tolist()


@pytest.mark.parametrize(("n_neighbors", "start", "distance"), [(1, 15, 2), (2, 3, 6)])
def test_twin_anomalies(n_neighbors, start, distance):
    series = [0, 1, 0, 1, 0, 9, 0, 1, 0, 1, 0, 9, 0, 1, 0, 1, 0, 3, 0, 1, 0, 1]
    top = ws.discords(series, 3, n_neighbors=n_neighbors, **RAW)[0]
    assert (top.start, top.distance) == (start, distance)
