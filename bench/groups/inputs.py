"""Labelled sets and gaps."""

from pathlib import Path

import numpy as np

from bench.results import Target
from bench.signals import cut_query, read, scratch_folder, walk, walk_query, walk_seed

LOADTXT = Target("Time of `read_dataset` over that of `numpy.loadtxt`", at_most=1.5, summary="worst")
AEON = Target("Time of `read_dataset` over that of aeon's loader", at_most=1, summary="worst")
FILLING = Target("Time of a search with `fill=3` and 2% of samples missing over that of the clean search")
RECOVERED = Target("The clean top ten found with 2% of samples missing, with `fill=3`", unit="%")
UNFILLED = Target("The clean top ten found with 2% of samples missing, without `fill`", unit="%")

SETS = ("ucr/FiftyWords_TEST.tsv", "ucr/ItalyPowerDemand_TEST.tsv", "uea/ERing_TEST.ts", "uea/PenDigits_TRAIN.ts")
LOGS = ("nyc_taxi.csv", "power_data.txt", "PJME_hourly.csv.gz")
MISSING, QUERY_LENGTH, SLACK = 0.02, 48, 2


def ours(path):
    import warpseek as ws

    return lambda: ws.read_dataset(path)[0]


def loadtxt(path):
    return lambda: np.loadtxt(path)[:, 1:, None]


def aeon(path):
    from aeon import datasets

    load = datasets.load_from_ts_file if path.suffix == ".ts" else datasets.load_from_tsv_file
    return lambda: load(str(path))[0].transpose(0, 2, 1)


def reading(bench, name, path):
    peers = {AEON: bench.timer(aeon, path, on="peers")}
    if path.suffix == ".tsv":
        peers[LOADTXT] = bench.timer(loadtxt, path)
    mine, *others = bench.in_turns(bench.timer(ours, path), *peers.values())
    for target, peer in zip(peers, others, strict=True):
        bench.agree(name, mine.answer, peer.answer)
        bench.ratio(target, name, mine, peer)


def with_gaps(values, seed):
    return np.where(np.random.default_rng(seed).random(values.shape) < MISSING, np.nan, values)


def filled_search(query, seed, length, fill):
    import warpseek as ws

    series = with_gaps(walk(seed, length), seed) if fill else walk(seed, length)
    return lambda: ws.search(query, series, fill=fill, threads=1).starts


def recovered(queries, series, seed):
    """The share of the clean top ten that start within `SLACK` samples of a match, without `fill` and with it."""
    import warpseek as ws

    def starts(series, **options):
        return [matches.starts for matches in ws.search_many(queries, series, k=10, threads=1, **options)]

    clean, shares = starts(series), []
    for fill in None, 3:
        pairs = zip(clean, starts(with_gaps(series, seed), fill=fill), strict=True)
        shares.append(100 * np.mean([np.abs(best[:, None] - found).min(axis=1) <= SLACK for best, found in pairs]))
    return shares


def run(bench):
    for relative in SETS[: 1 if bench.quick else None]:
        if path := bench.data(relative):
            reading(bench, path.name, path)
    for cases, length in [(500, 500)] if bench.quick else [(2000, 1000), (50, 20_000)]:
        with scratch_folder() as folder:
            table, path = bench.rng(cases).normal(size=(cases, 1 + length)), Path(folder, "set.tsv")
            table[:, 0] = np.arange(cases) % 5
            np.savetxt(path, table, "%.8g", "\t")
            reading(bench, f"{cases:,} cases of {length:,}", path)

    seed, query, length = walk_seed(bench), walk_query(bench), 10**6 if bench.quick else 10**7
    filled, clean = bench.in_turns(*(bench.timer(filled_search, query, seed, length, fill) for fill in (3, None)))
    bench.ratio(FILLING, "random walk", filled, clean)
    for name in LOGS[: 1 if bench.quick else None]:
        if (values := read(bench, f"long/sensors/{name}")) is not None:
            series, spare = np.split(values[:, 0], [len(values) * 9 // 10])
            queries = [cut_query(bench, f"{name} {number}", spare, QUERY_LENGTH) for number in range(40)]
            shares = bench.call(recovered, queries, series, seed)
            for target, share in zip((UNFILLED, RECOVERED), shares, strict=True):
                bench.record(target, name, share, note=f"40 queries of {QUERY_LENGTH}; starts within {SLACK} samples")
