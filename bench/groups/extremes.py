"""Comparing at the extremes: short series, long lists and many channels."""

from functools import partial

from bench.groups.compare import aeon_alignment, our_alignment, ours, time_last, walks
from bench.results import Target

MDC = Target("`pairwise` MDC within 64 series of 143, against aeon's `shape_dtw`", at_least=20)
LIST = Target(
    "Time of `pairwise` of one series against a list of 10,000, over that for an array", at_most=3, summary="worst"
)
SHORT_ALIGN = Target("`align` of 10 to 24 samples, against aeon", at_least=1, summary="worst")
NORMALIZED = Target(
    "Time of `distance` of 10 to 24 samples with `normalize` over that without", at_most=2, summary="worst"
)
CHANNEL = Target("A channel's cost at 96 to 768 channels over that at 40", at_most=1.25)

CALLS = 1000  # A clock's own cost would hide that of one short call.


def aeon_shapes(X, window):
    from aeon.distances import shape_dtw_pairwise_distance

    function, X = partial(shape_dtw_pairwise_distance, window=window, reach=2, n_jobs=1), time_last(X)
    function(X[:2])
    return partial(function, X)


def repeated(prepare, *args, **options):
    call = prepare(*args, **options)
    return lambda: [call() for _ in range(CALLS)][-1]


def one_against_many(Y, as_list):
    """Each case of the list has memory of its own, as cases that were read one by one do."""
    return ours("pairwise", Y[:1], [case.copy() for case in Y] if as_list else Y, None, threads=1)


def shapes(bench, cpu):
    X = walks(bench, "shapes", 64, 143)
    for window in [0.1] if bench.quick else [None, 0.1]:
        mdc = bench.timer(ours, "pairwise", X, None, window, measure="mdc", threads=1, on=cpu)
        bench.ratio(MDC, f"window {window}", *bench.in_turns(bench.timer(aeon_shapes, X, window, on="peers"), mdc))


def lists(bench, cpu):
    for shape in [(10,)] if bench.quick else [(10,), (24,), (64,), (24, 3)]:
        Y = walks(bench, "list", 10_000, *shape)
        listed, array = bench.in_turns(*(bench.timer(one_against_many, Y, each, on=cpu) for each in (True, False)))
        bench.agree(f"a list of shape {shape}", listed.answer, array.answer, tolerance=0)
        bench.ratio(LIST, f"cases of shape {shape}", listed, array)


def short_calls(bench, cpu):
    for length in [10] if bench.quick else [10, 16, 24]:
        x, y = walks(bench, "short", 2, length)
        theirs = bench.timer(repeated, aeon_alignment, x, y, None, on="peers")
        peer, timing = bench.in_turns(theirs, bench.timer(repeated, our_alignment, x, y, None, on=cpu))
        bench.agree(f"`align` of {length}", timing.answer, peer.answer)
        bench.ratio(SHORT_ALIGN, f"`align` of {length}, {CALLS:,} times", peer, timing)
        sides = (bench.timer(repeated, ours, "distance", x, y, None, normalize=each, on=cpu) for each in (True, False))
        bench.ratio(NORMALIZED, f"`distance` of {length}, {CALLS:,} times", *bench.in_turns(*sides))


def channels(bench, cpu):
    counts = [40, 768] if bench.quick else [40, 96, 256, 768]
    for name, shape, options in ("distance", (1000,), {}), ("pairwise", (16, 100), {"threads": 1}):
        pairs = (walks(bench, name, 2, *shape, count) for count in counts)
        timers = [bench.timer(ours, name, *pair, None, channels_first=False, on=cpu, **options) for pair in pairs]
        few, *many = (
            timing._replace(seconds=timing.seconds / count)
            for timing, count in zip(bench.in_turns(*timers), counts, strict=True)
        )
        for count, timing in zip(counts[1:], many, strict=True):
            bench.ratio(CHANNEL, f"`{name}`, {count} channels", timing, few)


def run(bench):
    for part in shapes, lists, short_calls, channels:
        for cpu in bench.cpus:
            part(bench, cpu)
