import numpy as np
import pytest

from warpseek.inputs.pauses import PauseFinder

pd = pytest.importorskip("pandas")


def pauses_of(times, max_gap="auto", cuts=()):
    finder = PauseFinder(max_gap)
    return [at for part in np.split(np.asarray(times), cuts) for at in finder.feed(part).tolist()]


def bars(first, step, *sessions, days=40):
    clock = pd.date_range(first, periods=days * pd.Timedelta("1D") // pd.Timedelta(step), freq=step)
    clock = clock[clock.day_of_week < 5]
    return clock[np.sort(np.concatenate([clock.indexer_between_time(*hours) for hours in sessions]))].to_numpy()


def with_outages(step, outages, rows=6000):
    steps = np.full(rows, pd.Timedelta(step).to_timedelta64())
    for row, length in outages.items():
        steps[row] = pd.Timedelta(length).to_timedelta64()
    return np.datetime64("2024-01-01") + steps.cumsum()


NEW_YORK = ("09:30", "15:59")
UNBROKEN = {
    "business days": pd.bdate_range("2020", "2024").to_numpy(),
    "months": np.arange("1990-01", "2020-01", dtype="M8[M]"),
    "five-minute bars": bars("2024-01-01", "5min", NEW_YORK),
    "bars from a Friday afternoon": bars("2024-01-05 15:30", "5min", NEW_YORK),
    "one-minute bars": bars("2024-01-01", "1min", NEW_YORK),
    "bars with a lunch break": bars("2024-01-01", "1min", ("09:00", "11:29"), ("12:30", "14:59")),
    "bars in milliseconds since 1970": bars("2024-01-01", "5min", NEW_YORK).astype("M8[ms]").astype(np.int64),
    "hours of weekdays": bars("2024-01-01", "1h", ("00:00", "23:00"), days=400),
    "100 Hz in whole seconds": np.arange(37, 20_000) // 100,
    "2 kHz in whole seconds": (np.arange(100_000) // 2000).astype("M8[s]"),
    "random arrivals": np.random.default_rng(0).exponential(size=50_000).cumsum(),
    "nine samples dropped": np.delete(np.arange(9000) / 10, np.arange(5000, 5009)),
    "unsigned and restarting": np.tile(np.arange(200, dtype=np.uint8), 3),
}


@pytest.mark.parametrize("name", UNBROKEN)
def test_breaks_that_recur_jitter_and_coarse_stamps_are_no_pauses(name):
    assert pauses_of(UNBROKEN[name]) == []


@pytest.mark.parametrize(
    ("step", "outages"),
    [
        ("1h", {100: "180D"}),
        ("1h", {5: "180D", 100: "180D", 200: "30D"}),
        ("1h", {300: "2D", 5000: "11h"}),
        ("1min", {2000: "3h"}),
        ("10ms", {200: "1min", 4500: "2h"}),
    ],
)
def test_an_outage_is_a_pause(step, outages):
    assert pauses_of(with_outages(step, outages)) == list(outages)


def test_an_outage_among_market_nights_is_a_pause():
    times = bars("2024-01-01", "5min", NEW_YORK, days=200)
    assert pauses_of(np.delete(times, np.arange(5000, 8000))) == [5000]


def test_the_eight_long_gaps_of_a_real_log(data):
    times = pd.read_csv(next((data / "long/sensors").glob("ambient*")), parse_dates=["timestamp"]).timestamp.to_numpy()
    assert pauses_of(times) == pauses_of(times, 10 * 3600.0)
    assert len(pauses_of(times)) == 8


@pytest.mark.parametrize("seed", range(6))
def test_any_chunks_give_the_stated_rule(seed):
    random = np.random.default_rng(seed)
    scales = random.choice([1, 1, 30], 15).repeat(1000)
    steps = (random.pareto(0.6 + seed / 4, 15_000) * scales).astype(np.int64) + seed % 2
    found = pauses_of(steps.cumsum())
    assert found == pauses_of(steps.cumsum(), cuts=np.sort(random.integers(0, 15_000, 60)))
    forward = 1 + np.flatnonzero(steps[1:])
    stated = [
        at for i, at in enumerate(forward[4096:]) if steps[at] > 10.001 * np.sort(steps[forward[i : i + 4096]])[-10]
    ]
    assert [at for at in found if at >= forward[4096]] == stated


def test_overlapping_blocks_each_get_their_pauses():
    times, finder = with_outages("1h", {100: "180D", 130: "90D"}), PauseFinder()
    found = [finder.in_block(start, times[start : start + 70]).tolist() for start in (0, 50, 100, 150)]
    assert (found, finder.count) == ([[], [50], [30], []], 2)
