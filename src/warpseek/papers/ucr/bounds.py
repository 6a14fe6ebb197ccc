"""The experiments on why the cascade works: what each bound prunes, how tight it is, and the order of visits."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.stats import spearmanr

from ...inputs.arrays import Doubles
from ...inputs.options import as_radius
from ..clock import timed
from ..journal import Journal
from ..report import Claim, Record, Section, duration, pivot, verdict, where
from .figures import draw_pruning, draw_tightness
from .loops import DISTANCE, KEOGH_DATA, KEOGH_QUERY, KIM, Series, bound_all, new_work
from .program import TECHNIQUES, envelope_of, prepare, scalar_search, standardize
from .trials import SHORTEST_TIMING, WINDOW, random_walks

STAGES = (TECHNIQUES["lb_kim"], TECHNIQUES["lb_keogh_query"], TECHNIQUES["lb_keogh_data"], "DTW")
LENGTH = 128


def count_stages(points: int, length: int, seeds: int) -> list[int]:
    outcomes = [scalar_search(*random_walks(points, length, seed), window=WINDOW) for seed in range(seeds)]
    return np.sum([outcome.counts for outcome in outcomes], axis=0).tolist()


def pruning(results: Journal, points: int, lengths: Sequence[int], seeds: int) -> Section:
    records: list[Record] = []
    for length in lengths:
        counts = results.keep(count_stages, points, length, seeds)
        shares = zip(STAGES, np.divide(counts, sum(counts)).tolist(), strict=True)
        records += [{"query length": length, "stage": stage, "share": share} for stage, share in shares]
    reached = [record["share"] for record in where(records, stage="DTW")]
    measured = f"at most {max(reached):.2%} reach it, for queries of {lengths[0]} to {lengths[-1]:,}"
    claim = Claim("The bounds spare nearly every window its DTW", measured, verdict(max(reached) < 0.05))
    text = f"The share of windows that leave UCR-DTW at each stage, on {points:,} points. Seeds 0 to {seeds - 1}."
    grid = pivot(records, "query length", "stage", lambda record: f"{record['share']:.2%}")
    return Section("pruning", "What each bound prunes", text, records, grid, [claim], partial(draw_pruning, records))


def measure_bounds(count: int, seed: int) -> dict[str, tuple[float, float]]:
    """Each bound's mean share of the DTW distance and its seconds a window, never abandoning early."""
    pattern, series = random_walks(count * LENGTH, LENGTH, seed)
    query = prepare(pattern, as_radius(WINDOW, LENGTH), reordering=True)
    values = standardize(series.reshape(count, LENGTH))
    lower, upper = zip(*(envelope_of(window, query.radius) for window in values), strict=True)
    windows = Series(values.ravel(), np.concatenate(lower), np.concatenate(upper))

    def bound(stage: int, rows: int = 0) -> Doubles:
        return bound_all(windows, query, stage, rows, new_work(LENGTH))

    distances = np.sqrt(bound(DISTANCE, LENGTH))
    calls: dict[str, Callable[[], Doubles]] = {
        STAGES[KIM]: partial(bound, KIM),
        STAGES[KEOGH_QUERY]: partial(bound, KEOGH_QUERY),
        STAGES[KEOGH_DATA]: partial(bound, KEOGH_DATA),
        "the larger LB_Keogh": lambda: np.maximum(bound(KEOGH_QUERY), bound(KEOGH_DATA)),
        "DTW stopped halfway": partial(bound, DISTANCE, LENGTH // 2),
        "DTW": partial(bound, DISTANCE, LENGTH),
    }
    timings = {name: timed(call, SHORTEST_TIMING) for name, call in calls.items()}
    return {name: (fmean(np.sqrt(costs) / distances), seconds / count) for name, (seconds, costs) in timings.items()}


def tightness(timings: Journal, count: int, seeds: int) -> Section:
    trials = [timings.keep(measure_bounds, count, seed) for seed in range(seeds)]
    means = {name: np.mean([trial[name] for trial in trials], axis=0).tolist() for name in trials[0]}
    records: list[Record] = [{"bound": name, "tightness": t, "seconds": s} for name, (t, s) in means.items()]
    ladder = [means[name] for name in (STAGES[KIM], STAGES[KEOGH_QUERY], "the larger LB_Keogh", "DTW")]
    claim = Claim(
        "Each step of the cascade is tighter and costs more",
        ", ".join(f"{share:.2f} in {duration(seconds)}" for share, seconds in ladder),
        verdict(all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(ladder))),
    )
    text = (
        f"Tightness is a bound's mean share of the DTW distance, over {count:,} windows of {LENGTH} samples for each "
        f"of seeds 0 to {seeds - 1}. Times leave out building envelopes. Both DTW rows begin with LB_Keogh on the "
        "query's envelope, whose unspent part is added where DTW stops halfway."
    )
    grid = [["bound", "tightness", "time a window"], *([n, f"{t:.2f}", duration(s)] for n, (t, s) in means.items())]
    draw = partial(draw_tightness, records)
    return Section("tightness", "Tightness against cost", text, records, grid, [claim], draw)


def order_correlation(query: Doubles, windows: Doubles) -> float:
    """Spearman's correlation of the order by |z| with the best order, which is by mean squared difference."""
    pattern = standardize(query)
    return float(spearmanr(np.abs(pattern), np.mean((standardize(windows) - pattern) ** 2, axis=0)).statistic)


def correlate_orders(signal: str, count: int, seeds: int) -> list[float]:
    correlations = []
    for seed in range(seeds):
        generator = np.random.default_rng(seed)
        noise = generator.standard_normal(10 * count)
        series = noise.cumsum() if signal == "random walk" else gaussian_filter1d(noise, 3)
        windows = sliding_window_view(series, LENGTH)
        chosen = windows[generator.integers(len(windows), size=count + 1)]
        correlations.append(order_correlation(chosen[0], chosen[1:]))
    return correlations


def ordering(results: Journal, count: int, seeds: int) -> Section:
    found = {
        signal: results.keep(correlate_orders, signal, count, seeds) for signal in ("smoothed noise", "random walk")
    }
    records: list[Record] = [
        {"signal": signal, "seed": seed, "correlation": correlation}
        for signal, correlations in found.items()
        for seed, correlation in enumerate(correlations)
    ]
    close = [np.mean(correlations) > 0.95 for correlations in found.values()]
    claim = Claim(
        "Visiting positions by falling |z| is nearly the best order",
        "rank correlation " + ", ".join(f"{np.mean(row):.3f} on {signal}" for signal, row in found.items()),
        verdict(all(close), any(close)),
    )
    text = (
        f"Rank correlation of the order by |z| with the order by mean squared difference from {count:,} windows of "
        f"{LENGTH} samples, over seeds 0 to {seeds - 1}."
    )
    grid = [["signal", "mean", "least"], *([s, f"{np.mean(row):.3f}", f"{min(row):.3f}"] for s, row in found.items())]
    return Section("ordering", "The order of visits", text, records, grid, [claim])
