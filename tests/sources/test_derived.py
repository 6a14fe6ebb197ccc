import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from naive import filling as naive
from numpy.testing import assert_allclose, assert_array_equal

import warpseek as ws
from warpseek.inputs.filling import NO_LIMIT, Filler, as_fill
from warpseek.inputs.sources import Chunk, SeekableSource
from warpseek.sources import filled, resampled
from warpseek.sources.filled import FilledSource
from warpseek.sources.opening import open_source
from warpseek.sources.resampled import ResampledSource


class Cut(SeekableSource):
    """Samples that come in chunks of random sizes."""

    def __init__(self, values, times=None, rate=None, seekable=True, seed=0):
        self.whole, self.rate, self.seekable, self.seed = Chunk(values, times), rate, seekable, seed
        self.length, self.channel_count = values.shape

    def read(self, start, stop):
        return self.whole.cut(start, stop)

    def chunks(self):
        rng, start = np.random.default_rng(self.seed), 0
        while start < self.length:
            yield self.read(start, start := start + rng.choice([1, 1, 2, 5, 40]))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(filled, "_FIRST_LOOK", 2)
    monkeypatch.setattr(resampled, "_INDEX_SPACING", 3)
    for module in filled, resampled:
        monkeypatch.setattr(module, "CHUNK_VALUES", 24)


def gappy(rng, length=120, channels=2):
    values = rng.normal(size=(length, channels))
    for _ in range(rng.integers(0, 25)):
        start = rng.integers(-3, length)
        values[max(start, 0) : start + rng.choice([1, 1, 2, 3, 4, 30]) + 3 * (start < 0), rng.integers(channels)] = (
            np.nan
        )
    values[rng.integers(length), 0] = np.inf
    return values


def read_every_way(make, rng):
    """The whole of a derived source, once streams and reads by position are seen to agree to the bit."""
    source = make(seekable=True, seed=0)
    whole = source.read(0, 10**9)
    assert len(whole.values) == source.length
    for seekable, seed in (False, 1), (False, 2), (True, 3):
        streamed = Chunk.join(list(make(seekable=seekable, seed=seed).chunks()))
        assert_array_equal(streamed.values, whole.values)
        assert_array_equal(streamed.times, whole.times)
    for each in source, make(seekable=False, seed=4):
        for start, count in rng.integers(0, [source.length + 2, 20], (8, 2)):
            assert_array_equal(each.read(start, start + count).values, whole.values[start : start + count])
    return whole


@pytest.mark.parametrize("seed", range(40))
def test_fill_is_the_naive_one_however_it_is_read(seed, small_blocks):
    rng = np.random.default_rng(seed)
    values, limit = gappy(rng), [0, 1, 3, 30, NO_LIMIT][seed % 5]
    steps = np.where(rng.random(len(values)) < 0.04, 9, 1)
    whole = read_every_way(lambda **how: FilledSource(Cut(values, steps.cumsum(), **how), limit, 5.0), rng)
    assert_allclose(whole.values, naive.fill(values, limit, np.flatnonzero(steps > 5)), atol=1e-14)


@pytest.mark.parametrize("seed", range(40))
def test_resample_is_the_naive_one_however_it_is_read(seed, small_blocks):
    rng = np.random.default_rng(seed)
    values, step = gappy(rng), [2, 4, 5, 13, 60][seed % 5]
    ticks = rng.choice([0, 3, 4, 5, 20, 150], len(values), p=[0.04, 0.1, 0.7, 0.1, 0.03, 0.03]).cumsum() - 50
    times = ticks.astype("M8[s]") if seed % 2 else ticks
    whole = read_every_way(lambda **how: ResampledSource(Cut(values, times, **how), step, 100.0), rng)
    for channel in range(2):
        grid, expected = naive.resample(values[:, channel], ticks.tolist(), step, step > 8, 100)
        assert_allclose(whole.values[:, channel], expected, atol=1e-12)
        assert whole.times.astype(int).tolist() == grid


@pytest.mark.parametrize("step", [2, 4, 5, 10, 36])
def test_a_rate_serves_as_times_do(step, small_blocks):
    rng = np.random.default_rng(step)
    values = gappy(rng, channels=1)
    whole = read_every_way(lambda **how: ResampledSource(Cut(values, rate=250, **how), step / 1000), rng)
    assert whole.times is None
    assert_allclose(
        whole.values[:, 0], naive.resample(values[:, 0], range(0, 480, 4), step, step > 8, 9)[1], atol=1e-12
    )


def hourly(values, hours=None):
    hours = np.arange(len(values)) if hours is None else hours
    return pd.Series(values, pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h"), dtype=float)


def test_going_down_gives_the_means_of_pandas():
    series = hourly(np.random.default_rng(0).normal(size=200), np.arange(7, 207))
    values, times = ResampledSource(open_source(series, "series", None), 86400).read(0, 99)
    expected = series.resample("1D").mean()
    assert_allclose(values[:, 0], expected)
    assert_array_equal(times, expected.index)


def test_a_flat_stretch_stays_exactly_flat():
    times = np.random.default_rng(0).uniform(0.5, 1.5, 500).cumsum()
    for step in 0.3, 7.0:
        assert set(ResampledSource(Cut(np.full((500, 1), 0.1), times), step).read(0, 999).values.flat) == {0.1}


def test_decimal_times_keep_their_own_samples():
    values, times = np.arange(300.0)[:, None] ** 2, np.round(np.arange(3, 303) / 10, 1)
    found = ResampledSource(Cut(values, times), 0.1).read(0, 999)
    assert_array_equal(found.values, values)
    assert_array_equal(found.times, times)


@pytest.mark.parametrize("seekable", [True, False])
def test_fill_after_resample_bridges_nights_but_no_outage(seekable):
    days = np.r_[0:40, 400:420]
    hours = (days[:, None] * 24 + np.arange(9, 17)).ravel()
    source = ResampledSource(Cut(hours[:, None] * 1.0, hours.astype("M8[h]"), seekable=seekable), 3600)
    grid = np.arange(hours[0], hours[-1] + 1)
    assert_array_equal(source.read(0, 10**6).values[:, 0], np.where(np.isin(grid, hours), grid, np.nan))
    in_outage = (grid > 39 * 24 + 16) & (grid < 400 * 24 + 9)
    assert_allclose(FilledSource(source, NO_LIMIT).read(0, 10**6).values[:, 0], np.where(in_outage, np.nan, grid))


def test_fill_takes_a_duration_and_stops_at_an_outage():
    values = np.arange(200.0)
    values[[10, 11, 20, 21, 22, 99]] = np.nan
    series = open_source(hourly(values, np.r_[0:100, 5000:5100]), "series", None)
    assert np.flatnonzero(np.isnan(FilledSource(series, as_fill("2h")).read(0, 200).values)).tolist() == [
        20,
        21,
        22,
        99,
    ]


def test_fill_spans_the_whole_range_of_floats():
    values = np.array([[-1.5e308], [np.nan], [1.5e308]])
    assert FilledSource(Cut(values), 1).read(0, 3).values[1] == 0


def test_a_filler_can_be_copied_and_stored_between_pushes():
    values = gappy(np.random.default_rng(3))
    filler, buffer, parts = Filler(4, 2), np.empty((3, 2)), []
    for start in range(0, len(values), 3):
        copy.copy(filler).push(Chunk(np.full((2, 2), 9.0)))
        filler = Filler.from_state(pickle.loads(pickle.dumps(filler.state())))
        buffer[:] = values[start : start + 3]
        parts.append(filler.push(Chunk(buffer)).values.copy())
        assert start + 3 - sum(map(len, parts)) <= 4
    parts += [rest.values] if (rest := filler.flush()) else []
    assert_allclose(np.concatenate(parts), naive.fill(values, 4), atol=1e-14)


def test_derived_sources_pickle_and_their_settings_are_in_their_fingerprints(tmp_path):
    np.save(tmp_path / "a.npy", gappy(np.random.default_rng(1)))
    file = ws.read_series(tmp_path / "a.npy", rate=10)
    sources = [FilledSource(file, 1), FilledSource(file, 2), FilledSource(file, 2, None), ResampledSource(file, 2)]
    assert len({source.fingerprint() for source in [file, *sources]}) == 5
    for source in sources:
        assert source.is_portable()
        assert source.paths == file.paths
        assert_array_equal(pickle.loads(pickle.dumps(source)).read(2, 50).values, source.read(2, 50).values)


@pytest.mark.parametrize("fill", [-1, 1.5, True, "cubic", "3"])
def test_a_bad_fill_is_refused(fill):
    with pytest.raises(ValueError, match="fill must be the longest gap to fill"):
        as_fill(fill)


def test_resample_needs_times_or_a_rate():
    with pytest.raises(ValueError, match=r"resample='30min' cannot be done: series has no times and no rate"):
        ResampledSource(Cut(np.zeros((9, 1))), 1800)


def test_a_gap_in_a_query_points_to_fill_unless_that_was_given():
    with pytest.raises(ValueError, match=r"at sample 1\..*pass fill='linear'"):
        ws.search([0, np.nan, 2, 1], np.arange(9.0))
    with pytest.raises(ValueError, match=r"at sample 0\. Fill it in or cut it out first\.$"):
        ws.search([np.nan, 0, 2, 1], np.arange(9.0), fill="linear")


def test_a_summary_gives_the_step_of_a_resampled_recording_once(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(100.0))
    summary = ws.read_series(tmp_path / "x.npy", rate=1).resample("7s").summary()
    assert summary.endswith("15 rows, 1 channel, resampled every 7s (positions count on that grid)")
