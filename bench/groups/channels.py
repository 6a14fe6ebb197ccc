"""Many channels, MDC search and many queries."""

import numpy as np

from bench.results import Target
from bench.sides import normalized, our_profile, our_search, places
from bench.signals import cut_query, ecg_file, read, recordings, split

CHANNELS = Target("2, 6 and 9 channels against a loop of dtaidistance's C DTW", at_least=200)
MDC = Target("MDC search against our own MDC `distance_profile`", at_least=8)
MANY = Target("`search_many` with 32 queries against 32 searches of an array", at_least=1)
SAMPLE = 500


def dtaidistance_loop(query, windows, radius):
    from dtaidistance import dtw_ndim

    return lambda: [dtw_ndim.distance_fast(query, window, window=radius + 1) for window in windows]


def together(queries, series):
    import warpseek as ws

    return lambda: np.vstack([places(matches) for matches in ws.search_many(queries, series, threads=1)])


def one_by_one(queries, series):
    searches = [our_search(query, series) for query in queries]
    return lambda: np.vstack([places(search()) for search in searches])


def against_loop(bench, name, query, series, radius):
    """The peer gets windows that are already normalised: ours first, then a random sample."""
    searches = [bench.timer(our_search, query, series, window=radius, on=cpu) for cpu in bench.cpus]
    count = len(series) - len(query) + 1
    starts = [searches[0]().answer.starts[0], *bench.rng(name).integers(count, size=SAMPLE - 1)]
    windows = [normalized(series[start : start + len(query)]) for start in starts]
    loop = bench.timer(dtaidistance_loop, normalized(query), windows, radius, on="peers")
    sample, *timings = bench.in_turns(loop, *searches)
    peer = sample._replace(seconds=sample.seconds * count / SAMPLE)
    for ours in timings:
        bench.agree(name, [ours.answer.distances[0]] * 2, [sample.answer[0], min(sample.answer)])
        bench.ratio(CHANNELS, name, peer, ours, note=f"the peer's time projected from {SAMPLE} windows")


def mdc(bench, name, query, series):
    for cpu in bench.cpus:
        profile = bench.time(our_profile, query, series, measure="mdc", on=cpu)
        ours = bench.time(our_search, query, series, measure="mdc", on=cpu)
        bench.agree(name, places(ours.answer), [[profile.answer.argmin(), profile.answer.min()]], tolerance=0)
        bench.ratio(MDC, f"{name}, MDC", profile, ours)


def many_channels(bench):
    files = [
        ("ECG", ecg_file(bench), 2),
        ("walk", "long/imu/short_walk.csv", 6),
        ("gait", "long/imu/S06R02E0.csv", 9),
    ]
    for signal, file, channels in files:
        values = read(bench, file, list(range(channels)))
        if values is None:
            continue
        series, spare = split(bench, values)
        for length in (128,) if bench.quick else (64, 128, 256):
            name, query = f"{signal}, {channels} channels, query of {length}", cut_query(bench, signal, spare, length)
            for percent in (5,) if bench.quick else (5, 10):
                against_loop(bench, f"{name}, {percent}% window", query, series, length * percent // 100)
            mdc(bench, name, query, series)


def many_queries(bench):
    for signal, series, spare in recordings(bench, ("ECG",) if bench.quick else ("ECG", "EEG", "DNA")):
        name = f"{signal}, 8 queries each of 64, 96, 128 and 256"
        lengths = (64, 96, 128, 256)
        queries = [cut_query(bench, (signal, index), spare, length) for length in lengths for index in range(8)]
        for cpu in bench.cpus:
            apart, ours = (bench.time(prepare, queries, series, on=cpu) for prepare in (one_by_one, together))
            bench.agree(name, ours.answer, apart.answer, tolerance=0)
            bench.ratio(MANY, name, apart, ours)


def run(bench):
    many_channels(bench)
    many_queries(bench)
