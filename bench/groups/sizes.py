"""Tiny and long series, and two threads."""

import time

import numpy as np

from bench.environments import CORES
from bench.results import Target
from bench.sides import check_against_ucr, our_profile, our_search, our_walk_search, places, ucr_search
from bench.signals import cut_query, power, recordings, walk, walk_query, walk_seed

TINY = Target("A search of 1,000 points, checks included, against `ucrdtw`", at_least=1)
SUM = Target("Time of searching a long random walk over that of `numpy.sum`", at_most=3)
THREADS = Target("Two threads against one", at_least=1.7)
SERIAL = Target(
    "Share of an easy search's time outside the kernels, which one thread at a time can run", at_most=1, unit="%"
)
LINEAR = Target("Time for ten times the points", at_most=12, summary="worst")


def numpy_sum(seed, length):
    series = walk(seed, length)
    return lambda: np.sum(series)


def our_envelope(query, series):
    import warpseek as ws

    return lambda: ws.envelope(series, window=len(query))


def unanswered(prepare, query, seed, length, **options):
    """A job on a long walk, whose answer is too large to send back."""
    call = prepare(query, walk(seed, length), **options)
    return lambda: call() is None


def tiny(bench):
    for signal, series, spare in recordings(bench, ("random walk", "ECG", "speech")):
        for length in (64,) if bench.quick else (16, 64, 128):
            name, job = f"{signal}, query of {length}", (cut_query(bench, signal, spare, length), series[:1000])
            radius = length // 20
            peer = bench.time(ucr_search, *job, radius, on="ucr")
            for cpu in bench.cpus:
                ours = bench.time(our_search, *job, window=radius, on=cpu)
                check_against_ucr(bench, name, *job, radius, ours.answer, peer.answer)
                bench.ratio(TINY, name, peer, ours)


def easy_queries(bench):
    """One query takes twice as long as another, so a single one would measure the seed."""
    return enumerate(bench.rng("easy queries").normal(size=(1 if bench.quick else 6, 128)).cumsum(axis=1), 1)


def long_walk(bench, points):
    seed = walk_seed(bench)
    (floor,) = bench.in_turns(bench.timer(numpy_sum, seed, points))
    for number, query in easy_queries(bench):
        for cpu in bench.cpus:
            ours = bench.time(our_walk_search, query, seed, points, on=cpu)
            name = f"{power(points)} points, query {number} of length 128, 5% window"
            bench.ratio(SUM, name, ours, floor._replace(on=cpu), note=f"{ours.seconds / points * 1e9:.2f} ns a point")


def threads(bench):
    if len(CORES) < 2:
        bench.skip("two threads, which need two cores")
        return
    for points, length in [(10**7, 128)] if bench.quick else [(10**7, 128), (10**7, 1024), (10**8, 128), (10**8, 512)]:
        name = f"random walk of {power(points)} points, query of {length:,}"
        job = walk_query(bench, length), walk_seed(bench), points
        one, two = bench.in_turns(*(bench.timer(our_walk_search, *job, threads=count, cores=count) for count in (1, 2)))
        bench.agree(name, places(two.answer), places(one.answer), tolerance=0)
        bench.ratio(THREADS, name, one, two)


def serial_share(query, seed, points, threads):
    """All the CPU time that is not spent in the filter's kernels is taken to hold the GIL."""
    from warpseek.subsequence.cpu_filter import filter as cpu_filter
    from warpseek.subsequence.filter_choice import compile_filter

    def timed(kernel):
        def call(*arguments):
            began = time.thread_time()
            answer = kernel(*arguments)
            in_kernels.append(time.thread_time() - began)
            return answer

        return call

    compile_filter()
    search, shares = our_walk_search(query, seed, points, threads=threads), []
    search()
    cpu_filter.filter_block = timed(cpu_filter.filter_block)
    for _ in range(5):
        in_kernels, began = [], time.process_time()
        search()
        shares.append(1 - sum(in_kernels) / (time.process_time() - began))
    return 100 * np.median(shares)


def serial(bench, points):
    for number, query in easy_queries(bench):
        share = bench.call(serial_share, query, walk_seed(bench), points, 2, cores=2, fresh=True)
        bench.record(SERIAL, f"random walk of {power(points)} points, query {number} of length 128, two threads", share)


def linear(bench, points):
    """Both sizes are beyond the caches, which would otherwise be what is measured."""
    query, seed = walk_query(bench), walk_seed(bench)
    jobs = {
        "DTW search": (our_search, points, {}),
        "Euclidean search": (our_search, points, {"measure": "euclidean"}),
        "MDC search": (our_search, points, {"measure": "mdc"}),
        "search with k=100": (our_search, points, {"k": 100}),
        "DTW profile": (our_profile, points // 10, {}),
        "Euclidean profile": (our_profile, points, {"measure": "euclidean"}),
        "envelope": (our_envelope, points, {}),
    }
    for name, (prepare, most, options) in jobs.items():
        sizes = (bench.timer(unanswered, prepare, query, seed, count, **options) for count in (most, most // 10))
        large, small = bench.in_turns(*sizes)
        bench.ratio(LINEAR, f"{name}, {power(most // 10)} to {power(most)} points", large, small)


def run(bench):
    tiny(bench)
    long_walk(bench, 10**7 if bench.quick else 10**8)
    threads(bench)
    serial(bench, 10**7 if bench.quick else 10**8)
    linear(bench, 10**6 if bench.quick else 10**8)
