"""The time of one distance under MDC-DTW and LDML-DTW, against the number of channels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...compare.pairwise import pairwise
from ...measures import MDC
from ..clock import timed
from ..journal import Journal
from ..report import Claim, Record, Section, duration, figures, pivot, verdict, where
from .figures import draw_times
from .literal import literal_ldml, literal_mdc

CONTEXT = 5
LENGTH = 128
CASES = 32


def time_distances(channels: int, at_least: float) -> dict[str, float]:
    """Seconds for one distance. A map's values do not change the time, so a random one stands for a learned one."""
    generator = np.random.default_rng(0)
    X, Y = generator.standard_normal((2, CASES, LENGTH, channels)).cumsum(axis=2)
    mapping = generator.standard_normal((channels, channels))
    ours = partial(pairwise, threads=1, channels_first=False)
    calls: dict[str, tuple[Callable[[], Any], int]] = {
        "MDC-DTW, literal": (partial(literal_mdc, X[0], Y[0], CONTEXT), 1),
        "LDML-DTW, literal": (partial(literal_ldml, X[0], Y[0], mapping.T @ mapping), 1),
        "MDC-DTW d, warpseek": (partial(ours, X, Y, measure=MDC(CONTEXT, score="descriptors")), CASES**2),
        "MDC-DTW v, warpseek": (partial(ours, X, Y, measure=MDC(CONTEXT, score="values")), CASES**2),
        "LDML-DTW, warpseek": (lambda: ours(X @ mapping.T, Y @ mapping.T), CASES**2),
    }
    for call, _ in calls.values():
        call()  # Compiles.
    return {name: timed(call, at_least)[0] / pairs for name, (call, pairs) in calls.items()}


def timing(timings: Journal, channels: Sequence[int], at_least: float) -> Section:
    records: list[Record] = [
        {"channels": count, "method": method, "seconds": seconds}
        for count in channels
        for method, seconds in timings.keep(time_distances, count, at_least).items()
    ]
    widest = {record["method"]: record["seconds"] for record in where(records, channels=channels[-1])}
    literal = widest["LDML-DTW, literal"] / widest["MDC-DTW, literal"]
    d, v = (widest["LDML-DTW, warpseek"] / widest[f"MDC-DTW {score}, warpseek"] for score in "dv")
    claim = Claim(
        "As literally defined, MDC-DTW is faster than LDML-DTW on many channels",
        f"{figures(literal)}× as fast on {channels[-1]} channels; as warpseek computes both, "
        f"{figures(d)}× (MDC{CONTEXT} d) or {figures(v)}× (MDC{CONTEXT} v)",
        verdict(literal > 1),
    )
    text = (
        f"Time for one distance between series of {LENGTH} samples, with L = {CONTEXT}, no window and one thread. "
        f"warpseek's times are shares of a {CASES} × {CASES} matrix. LDML's training is left out."
    )
    grid = pivot(records, "channels", "method", lambda record: duration(record["seconds"]))
    return Section("time", "Time against LDML-DTW", text, records, grid, [claim], partial(draw_times, records))
